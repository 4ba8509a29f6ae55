"""Grid search by cross-validation within a training fold."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
from scipy import sparse

from sence_bench._utils.errors import InputError, TooLarge
from sence_bench.experiment.fold.building import Config, build, with_values
from sence_bench.experiment.fold.fitting import fit_method
from sence_bench.experiment.fold.scaling import scaled_fold
from sence_bench.experiment.fold.splits import held_out_rows
from sence_bench.metrics import METRICS, evaluate
from sence_bench.protocol import Protocol
from sence_bench.solvers.reuse import reusing


def best_point(
    config: Config, tuning: Config, X: Any, Y: np.ndarray, scaling: str, seed: int
) -> dict[str, Any]:
    """The grid point with the best mean over the inner folds; of equals, the first.

    ``X`` and ``Y`` are the raw training rows: each inner fold is imputed and scaled anew. Ties
    between scores are always judged by the strict rule, so that the run's rule changes no fit.
    """
    (inner_folds,) = held_out_rows(Protocol(n_folds=tuning["folds"], cv_seed=seed), Y)
    n_train = len(Y) - len(inner_folds[0])
    n_stored = X.nnz if sparse.issparse(X) and scaling != "standard" else None
    size = n_train, X.shape[1], Y.shape[1], n_stored
    points = [point for point, _ in suitable_points(config, tuning["grid"], size)]
    if len(points) == 1:
        return points[0]
    metric = METRICS[tuning["metric"]]
    values = np.empty((len(inner_folds), len(points)))
    for fold, rows in enumerate(inner_folds):
        data = scaled_fold(X, Y, rows, scaling)
        with reusing():
            for index, point in enumerate(points):
                method = fit_method(with_values(config, point), seed, data.X_train, data.Y_train)
                scores = method.scores(data.X_test)
                labels = method.labels(data.X_test, scores)
                measured = evaluate(Y[rows], scores, labels, metrics=[metric.name])
                values[fold, index] = measured[metric.name]
    if np.isnan(values).all():
        raise InputError(
            f"{metric.name} is undefined on these labels; choose another tuning.metric"
        )
    # Whether a metric is defined depends on the fold's labels, so all points lose the same folds.
    totals = np.nansum(values, axis=0)
    return points[int(totals.argmax() if metric.higher_is_better else totals.argmin())]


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
