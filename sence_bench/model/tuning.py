"""Grid search by cross-validation within a training fold."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from scipy import sparse

from sence_bench._utils.errors import InputError, TooLarge
from sence_bench.metrics import METRICS, evaluate
from sence_bench.model.building import Config, build, with_values
from sence_bench.model.method import fit_method
from sence_bench.model.rows import Rows, inner_folds
from sence_bench.solvers.reuse import reusing

# If the scores of all points take more than this, the winner's are computed again instead.
_MAX_KEPT_BYTES = 2**29


@dataclass(frozen=True)
class Winner:
    point: dict[str, Any]
    out_of_fold_scores: np.ndarray | None = None  # rows by labels, if they were kept


def search(
    estimator: Config,
    tuning: Config,
    rows: Rows,
    X: Any,
    scaling: str,
    seed: int,
    keep_scores: bool,
) -> Winner:
    """The grid point with the best mean over the inner folds; of equally good ones, the first.

    Each inner fold is preprocessed anew; ``X``, the matrix of all rows, only tells its size. Ties
    between scores are always judged by the strict rule, so that the run's rule changes no fit.
    """
    n_train = len(rows) - math.ceil(len(rows) / tuning["folds"])
    size = n_train, X.shape[1], rows.Y.shape[1], X.nnz if sparse.issparse(X) else None
    points = [point for point, _ in suitable_points(estimator, tuning["grid"], size)]
    if len(points) == 1:
        return Winner(points[0])
    kept = None
    if keep_scores and 8 * len(points) * rows.Y.size <= _MAX_KEPT_BYTES:
        kept = np.empty((len(points), *rows.Y.shape))
    metric, by_fold = METRICS[tuning["metric"]], []
    for test_rows, fold in inner_folds(rows, tuning["folds"], scaling, seed):
        by_point = []
        with reusing():
            for index, point in enumerate(points):
                config = with_values(estimator, point)
                method = fit_method(config, seed, fold.X_train, fold.Y_train, fold.groups)
                scores = method.scores(fold.X_test)
                labels = method.labels(fold.X_test, scores)
                measured = evaluate(rows.Y[test_rows], scores, labels, metrics=[metric.name])
                by_point.append(measured[metric.name])
                if kept is not None:
                    kept[index, test_rows] = scores
        by_fold.append(by_point)
    if np.isnan(by_fold).all():
        raise InputError(
            f"{metric.name} is undefined on these labels; choose another tuning.metric"
        )
    # Whether a metric is defined depends on the fold's labels, so all points lose the same folds.
    totals = np.nansum(by_fold, axis=0)
    best = int(totals.argmax() if metric.higher_is_better else totals.argmin())
    return Winner(points[best], None if kept is None else kept[best].copy())


def grid_points(grid: Mapping[str, Sequence[Any]]) -> list[dict[str, Any]]:
    """Every combination, with the names in alphabetical order and the last changing fastest."""
    names = sorted(grid)
    combinations = product(*(grid[name] for name in names))
    return [dict(zip(names, values, strict=True)) for values in combinations]


def suitable_points(
    config: Config, grid: Mapping[str, Sequence[Any]], size: tuple[int, int, int, int | None]
) -> list[tuple[dict[str, Any], int | None]]:
    """The points that suit so many rows, features, labels and stored values; at least one.

    Each comes with the method's estimate of its memory, if it gives one. A point that is only too
    large for this machine is an error: leaving it out would let the machine choose the winner.
    """
    points, refusals = [], []
    for point in grid_points(grid):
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
