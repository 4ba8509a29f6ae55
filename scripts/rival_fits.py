"""The candidate settings of six rivals, and their scores on the suite `core`.

Settings that differ only in the rounds of boosting, in the rows that a split needs, or in the
calibration are all read off the same fits.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from sence_bench import MLP, RBFSVM, ExtraTrees, LightGBM, Logistic, RandomForest
from sence_bench._utils.arrays import dense
from sence_bench.algorithms.calibrated import HELD_OUT, bounded
from sence_bench.config.files import Configs
from sence_bench.config.request import Request
from sence_bench.config.resolution import resolve
from sence_bench.data.loading import load_from_config
from sence_bench.model.inner_folds import FoldData, fold_data
from sence_bench.model.rows import Rows
from sence_bench.solvers.shared_calibration import Baseline, as_margins, fit_calibration
from sence_bench.splitting import Splitter

Setting = dict[str, Any]
# A model's scores for the training rows and then the test rows, and those for the training rows
# of a second model, which was fitted without the held-out ones.
Scores = tuple[Setting, np.ndarray, np.ndarray]

_N_LABELS = 24
_ROUNDS = (60, 100)
_ROWS_TO_SPLIT = (2, 3, 5, 8, 12, 20)
_BOOSTING_COLUMNS = (
    *("learning_rate", "num_leaves", "min_child_samples"),
    *("feature_fraction", "extra_trees", "reg_lambda"),
)
_BOOSTING = [
    (0.08, 8, 3, 0.2, True, 1.0),
    (0.08, 16, 2, 0.1, True, 1.0),
    (0.06, 8, 5, 0.1, False, 1.0),
    (0.12, 4, 2, 0.3, True, 1.0),
    (0.05, 16, 2, 0.2, True, 0.3),
]
_FORESTS: list[Setting] = [{"max_features": "sqrt"}, {"max_features": 0.15}]
_MACHINES = [*product((1.0, 3.0), (0.5, 1.0, 2.0, 4.0)), (10.0, 0.5), (10.0, 4.0)]
_NETWORKS = product((1e-3, 3e-4, 3e-3), (1e-4, 3e-3, 3e-2))

# Each rival's estimator, and the settings with which it is fitted.
FITS: dict[str, tuple[Any, list[Setting]]] = {
    "lightgbm": (
        LightGBM(max_rounds=max(_ROUNDS), validation_fraction=0, max_bin=31, calibrate=False),
        [dict(zip(_BOOSTING_COLUMNS, row, strict=True)) for row in _BOOSTING],
    ),
    "random_forest": (RandomForest(100, min_samples_split=2, calibrate=False), _FORESTS),
    "extra_trees": (ExtraTrees(100, min_samples_split=2, calibrate=False), _FORESTS),
    "logistic": (
        Logistic(calibrate=False),
        [{"C": C} for C in (0.1, 0.3, 0.5, 1.0, 2.0, 3.0, 5.0, 10.0, 30.0, 100.0)],
    ),
    "rbf_svm": (RBFSVM(calibrate=False), [{"C": C, "gamma": gamma} for C, gamma in _MACHINES]),
    "mlp": (MLP(), [{"learning_rate": rate, "weight_decay": decay} for rate, decay in _NETWORKS]),
}


@dataclass(frozen=True)
class Fold:
    dataset: str
    data: FoldData
    Y_test: np.ndarray

    @property
    def held_out(self) -> np.ndarray:
        """The training rows on which the calibration is learnt."""
        return Splitter(len(self.data.Y_train)).held_out(HELD_OUT, np.random.RandomState(0))


def folds(rival: str) -> Iterator[Fold]:
    """Two of three folds of each set, with its commonest labels, scaled as for this rival."""
    request = Request(experiments=["core"], sweep={"algorithm": [rival]})
    for job in resolve(request, Configs()).jobs:
        data = load_from_config(job.dataset_config)
        commonest = np.argsort(-data.Y.sum(axis=0, dtype=int), kind="stable")[:_N_LABELS]
        rows = Rows(data.X, data.Y[:, commonest].astype(bool))
        for fold in rows.splitter.folds(3, np.random.RandomState(0))[:2]:
            seen = fold_data(rows, fold, job.protocol.scaling)
            yield Fold(data.name, seen, rows.Y[fold.test])


def fitted_scores(model: Any, fold: Fold) -> list[Scores]:
    """The scores of each stage of the model."""
    X = dense(fold.data.X_train)
    Y = fold.data.Y_train
    kept = ~fold.held_out
    whole = list(_stages(model.fit(X, Y), np.vstack([X, dense(fold.data.X_test)])))
    if isinstance(model, MLP):  # it has no calibration
        return [(stage, scores, np.empty(0)) for stage, scores in whole]
    second = _stages(model.fit(X[kept], Y[kept]), X)
    return [(stage, a, b) for (stage, a), (_, b) in zip(whole, second, strict=True)]


def variants(model: Any, fold: Fold, scores: Scores) -> Iterator[tuple[Setting, np.ndarray]]:
    """A stage's scores for the test rows, without the calibration and with it."""
    stage, whole, second = scores
    Y = fold.data.Y_train
    held = fold.held_out
    if isinstance(model, MLP):
        yield stage, whole[len(Y) :]
        return
    yield stage | {"calibrate": False}, whole[len(Y) :]
    if isinstance(model, RandomForest):
        whole = as_margins(whole)
        second = as_margins(second)
    known = np.ones_like(Y)
    baseline = Baseline.of(second[~held], Y[~held], known[~held])
    weights = fit_calibration(baseline.inputs(second[held]), Y[held], known[held] & baseline.varies)
    baseline = Baseline.of(whole[: len(Y)], Y, known)
    log_odds = np.tensordot(weights, baseline.inputs(whole[len(Y) :]), 1)
    yield stage | {"calibrate": True}, bounded(log_odds, baseline)


def _stages(model: Any, X: np.ndarray) -> Iterator[tuple[Setting, np.ndarray]]:
    if isinstance(model, LightGBM):
        for rounds in _ROUNDS:
            columns = [_margins_after(rounds, booster, X) for booster in model.boosters_]
            yield {"max_rounds": rounds}, np.column_stack(columns)
    elif isinstance(model, RandomForest):
        trees = [(tree.tree_, tree.apply(X.astype(np.float32))) for tree in model.forests_[0]]
        for rows in _ROWS_TO_SPLIT:
            total = sum(pruned_values(tree, rows)[leaves] for tree, leaves in trees)
            yield {"min_samples_split": rows}, np.divide(total, len(trees))
    else:
        yield {}, model.decision_function(X)


def _margins_after(rounds: int, booster: Any, X: np.ndarray) -> np.ndarray:
    if isinstance(booster, float):
        return np.full(len(X), booster)
    return booster.predict(X, num_iteration=rounds, raw_score=True, num_threads=1)


def pruned_values(tree: Any, rows_to_split: int) -> np.ndarray:
    """What each node would predict if no node of fewer rows had been split."""
    source = np.arange(tree.node_count)
    undone = np.flatnonzero((tree.n_node_samples < rows_to_split) & (tree.children_left >= 0))
    source[tree.children_left[undone]] = source[tree.children_right[undone]] = undone
    while (source != source[source]).any():
        source = source[source]
    return tree.value[source, :, 0]
