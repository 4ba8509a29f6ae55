"""Grid search by cross-validation within a training fold."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np

from sence_bench.errors import InputError
from sence_bench.experiment.fold.building import Config, build, with_values
from sence_bench.experiment.fold.fitting import fit_and_predict
from sence_bench.experiment.fold.scaling import prepare
from sence_bench.experiment.fold.splits import Split, held_out_rows
from sence_bench.metric_table import METRICS
from sence_bench.metrics import evaluate
from sence_bench.solvers.reuse import reusing


def best_point(
    config: Config, tuning: Config, X: Any, Y: np.ndarray, scaling: str, seed: int
) -> dict[str, Any]:
    """The grid point with the best mean over the inner folds; of equals, the first.

    ``X`` and ``Y`` are the raw training rows: each inner fold is imputed and scaled anew. Ties
    between scores are always judged by the strict rule, so that the run's rule changes no fit.
    """
    (inner_folds,) = held_out_rows(Split(folds=tuning["folds"], seed=seed), Y)
    n_train = len(Y) - len(inner_folds[0])
    points = feasible_points(config, tuning["grid"], (n_train, X.shape[1], Y.shape[1]))
    if len(points) == 1:
        return points[0]
    metric = METRICS[tuning["metric"]]
    values = np.empty((len(inner_folds), len(points)))
    for fold, rows in enumerate(inner_folds):
        data = prepare(X, Y, rows, scaling)
        with reusing():
            for index, point in enumerate(points):
                result = fit_and_predict(with_values(config, point), seed, data)
                values[fold, index] = evaluate(Y[rows], result.scores, result.labels)[metric.name]
    # Whether a metric is defined depends on the fold's labels, so all points lose the same folds.
    totals = np.nansum(values, axis=0)
    return points[int(totals.argmax() if metric.higher_is_better else totals.argmin())]


def grid_points(grid: Mapping[str, Sequence[Any]]) -> list[dict[str, Any]]:
    """Every combination, with the names in alphabetical order and the last changing fastest."""
    names = sorted(grid)
    combinations = product(*(grid[name] for name in names))
    return [dict(zip(names, values, strict=True)) for values in combinations]


def feasible_points(
    config: Config, grid: Mapping[str, Sequence[Any]], size: tuple[int, int, int]
) -> list[dict[str, Any]]:
    """The points that the method accepts for so many rows, features and labels; at least one."""
    points, refusals = [], []
    for point in grid_points(grid):
        estimator = build(with_values(config, point), seed=0)
        try:
            if hasattr(estimator, "_check_size"):
                estimator._check_size(*size)
        except InputError as refusal:
            refusals.append(refusal)
        else:
            points.append(point)
    if not points:
        raise refusals[0]
    return points
