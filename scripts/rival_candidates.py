"""The fits from which each rival's settings are read. One fit gives up to 14 settings."""

from typing import Any, NamedTuple

from scripts.rival_fits import Setting
from sence_bench import LightGBM


class Rival(NamedTuple):
    estimator: type
    library: Setting  # without the calibration, these are the library's own defaults
    others: list[Setting]
    is_tuned: bool = True


def _fits(names: str, *rows: tuple[Any, ...]) -> list[Setting]:
    return [dict(zip(names.split(), row, strict=True)) for row in rows]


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

RIVALS = {
    "lightgbm": Rival(LightGBM, _BOOSTING[0], _BOOSTING[1:]),
}
