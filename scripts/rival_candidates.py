"""The fits from which each rival's settings are read. One fit gives up to 14 settings."""

from typing import Any, NamedTuple

from scripts.rival_fits import Setting
from sence_bench import RBFSVM, ExtraTrees, LightGBM, Logistic, RandomForest


class Rival(NamedTuple):
    estimator: type
    library: Setting  # without the calibration, these are the library's own defaults
    others: list[Setting]
    is_tuned: bool = True


def _fits(names: str, *rows: tuple[Any, ...]) -> list[Setting]:
    return [dict(zip(names.split(), row, strict=True)) for row in rows]


def _forest(features: str) -> Setting:
    return {
        "n_estimators": 100,
        "max_features": features,
        "min_samples_split": 2,
        "calibrate": True,
    }


_BOOSTING = _fits(
    "learning_rate num_leaves min_child_samples feature_fraction bagging_fraction reg_lambda "
    "max_bin max_rounds calibrate",
    (0.1, 31, 20, 1.0, 1.0, 0.0, 255, 100, False),
    (0.05, 16, 2, 0.2, 1.0, 0.3, 31, 100, True),
    (0.05, 16, 2, "2sqrt", 0.8, 1.0, 255, 150, True),
    (0.05, 10, 5, "4sqrt", 0.8, 1.0, 255, 200, True),
    (0.08, 5, 2, "4sqrt", 0.7, 1.0, 255, 150, True),
    (0.05, 8, 5, "8sqrt", 0.7, 1.0, 255, 150, True),
    (0.04, 8, 5, "16sqrt", 0.5, 1.0, 255, 150, True),
)
_LINEAR = _fits(
    "C standardise unit_variance calibrate",
    (1.0, 0.0, False, True),
    (3.0, 0.0, True, True),
    *((C, 0.5, True, True) for C in (0.3, 3.0, 10.0)),
    *((C, 0.75, True, True) for C in (5.0, 30.0)),
    *((C, 1.0, True, True) for C in (1.0, 3.0, 5.0, 10.0, 300.0)),
)
_MACHINES = _fits(
    "C gamma standardise calibrate",
    (1.0, "scale", 0.0, True),
    (3.0, 1.0, 0.0, True),
    (1.0, 4.0, 0.5, True),
    (2.0, 2.0, 0.5, True),
    (3.0, 1.0, 0.5, True),
    (10.0, 0.5, 0.5, True),
    (1.0, 1.0, 1.0, True),
    (2.0, 2.0, 1.0, True),
    (3.0, 0.5, 1.0, True),
    (3.0, 1.0, 1.0, True),
    (10.0, 0.5, 1.0, True),
    (30.0, 0.1, 1.0, True),
)

RIVALS = {
    "lightgbm": Rival(LightGBM, _BOOSTING[0], _BOOSTING[1:]),
    "logistic": Rival(Logistic, _LINEAR[0], _LINEAR[1:]),
    "rbf_svm": Rival(RBFSVM, _MACHINES[0], _MACHINES[1:]),
    "extra_trees": Rival(ExtraTrees, _forest("sqrt"), [_forest("3sqrt"), _forest("6sqrt")]),
    "random_forest": Rival(
        RandomForest, _forest("sqrt"), [_forest("2sqrt"), _forest("4sqrt")], is_tuned=False
    ),
}
