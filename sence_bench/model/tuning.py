"""The search for the best parameters, by cross-validation within a training fold."""

import math
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from scipy import sparse

from sence_bench._utils.errors import InputError, TooLarge
from sence_bench.algorithms.adapter import FittedMethod
from sence_bench.metrics.definitions import METRICS, Metric
from sence_bench.metrics.outputs import Outputs, with_nan_for_unknown
from sence_bench.model.building import Config, build, with_values
from sence_bench.model.inner_folds import HeldOutScores, InnerFolds
from sence_bench.model.probabilities import checked_probabilities
from sence_bench.model.rows import Rows
from sence_bench.solvers.reuse import reusing

# If the scores of all points take more than this, the winner's are computed again instead.
_MAX_KEPT_BYTES = 2**29


@dataclass(frozen=True)
class Winner:
    point: dict[str, Any]
    held_out: HeldOutScores | None = None  # its scores in the search, if they were kept


def search(
    estimator: Config, tuning: Config, folds: InnerFolds, X: Any, keep_scores: bool
) -> Winner:
    """The point with the best mean over the inner folds; of equally good ones, the first.

    ``X``, the matrix of all rows, only tells the size of a fit. Ties between scores are always
    judged by the strict rule, so that the run's rule changes no fit.
    """
    rows = folds.rows
    n_train = len(rows) - math.ceil(len(rows) / folds.n_folds)
    size = n_train, X.shape[1], rows.Y.shape[1], X.nnz if sparse.issparse(X) else None
    points = [point for point, _ in suitable_points(estimator, tuning, size)]
    if len(points) == 1:
        return Winner(points[0])
    kept = []
    if keep_scores and 8 * len(points) * rows.Y.size <= _MAX_KEPT_BYTES:
        kept = [HeldOutScores.empty(rows) for _ in points]
    metric = METRICS[tuning["metric"]]
    labels = with_nan_for_unknown(rows.Y, rows.known)
    by_fold = []
    for fold, data in folds:
        test = rows.take(fold.test)
        Y_train = labels[fold.train]
        by_point = []
        with reusing():
            for index, point in enumerate(points):
                method = data.fit(with_values(estimator, point), folds.seed)
                scores = method.scores(data.X_test)
                by_point.append(_measure(metric, method, data.X_test, scores, test, Y_train))
                if kept:
                    kept[index].add(fold, method, data.X_test, scores)
        by_fold.append(by_point)
    if np.isnan(by_fold).all():
        raise InputError(
            f"{metric.name} is undefined on these labels; choose another tuning.metric"
        )
    # Whether a metric is defined depends on the fold's labels, so all points lose the same folds.
    totals = np.nansum(by_fold, axis=0)
    best = int(totals.argmax() if metric.higher_is_better else totals.argmin())
    return Winner(points[best], kept[best] if kept else None)


def _measure(
    metric: Metric,
    method: FittedMethod,
    X_test: Any,
    scores: np.ndarray,
    test: Rows,
    Y_train: np.ndarray,
) -> float:
    """One fit's value of the metric, on the held-out rows that it gave these ``scores``."""
    labels = method.labels(X_test, scores)
    probabilities = None
    if "probabilities" in metric.needs:
        if not hasattr(method.estimator, "predict_proba"):
            raise InputError(
                f"{metric.name} needs probabilities, and {type(method.estimator).__name__} has no "
                "predict_proba; choose another tuning.metric"
            )
        probabilities = checked_probabilities(method, X_test, scores)
    truth = test.Y.astype(bool)
    outputs = Outputs(truth, scores, labels, test.known, "strict", probabilities, Y_train)
    return metric.measure(outputs)


def points_of(tuning: Config | None) -> list[dict[str, Any]]:
    """Each of the listed settings with every combination of the grid's values.

    The grid's names go in alphabetical order, and the last changes fastest.
    """
    tuning = tuning or {}
    settings = tuning.get("settings", [{}])
    grid = tuning.get("grid", {})
    names = sorted(grid)
    combinations = list(product(*(grid[name] for name in names)))
    return [
        setting | dict(zip(names, values, strict=True))
        for setting in settings
        for values in combinations
    ]


def suitable_points(
    config: Config, tuning: Config | None, size: tuple[int, int, int, int | None]
) -> list[tuple[dict[str, Any], int | None]]:
    """The points that suit so many rows, features, labels and stored values; at least one.

    Each comes with the method's estimate of its memory, if it gives one. A point that is only too
    large for this machine is an error: leaving it out would let the machine choose the winner.
    """
    points = []
    refusals = []
    for point in points_of(tuning):
        check = getattr(build(with_values(config, point), seed=0), "_check_size", None)
        try:
            points.append((point, check(*size) if check else None))
        except TooLarge as error:
            raise TooLarge(f"at the grid's point {point}, {error}") if point else error from None
        except InputError as refusal:
            refusals.append(refusal)
    if not points:
        raise refusals[0]
    return points
