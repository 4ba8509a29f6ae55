"""The work of one fold. Stored results are keyed on this module and all that it imports."""

import time
from dataclasses import replace
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from sence_bench.experiment.fold.building import Config, with_values
from sence_bench.experiment.fold.fitting import Prediction, fit_and_predict
from sence_bench.experiment.fold.scaling import prepare
from sence_bench.experiment.fold.splits import training_rows
from sence_bench.experiment.fold.tuning import best_point


def fold_seed(seed: int, repeat: int, fold: int) -> int:
    """The ``random_state`` of one fold's fits."""
    return int(np.random.SeedSequence([seed, repeat, fold]).generate_state(1)[0] >> 1)


def run_fold(
    config: Config,
    tuning: Config | None,
    X: Any,
    Y: np.ndarray,
    test_rows: np.ndarray,
    scaling: str,
    seed: int,
) -> tuple[Prediction, dict[str, Any]]:
    """The predictions for ``test_rows``, and the parameters that won the search, if any."""
    # Threads change the order of sums, and so the last bits of a result.
    with threadpool_limits(1):
        winners, tuning_seconds = {}, 0.0
        if tuning:
            started, rows = time.perf_counter(), training_rows(len(Y), test_rows)
            winners = best_point(config, tuning, X[rows], Y[rows], scaling, seed)
            tuning_seconds = time.perf_counter() - started
        data = prepare(X, Y, test_rows, scaling)
        result = fit_and_predict(with_values(config, winners), seed, data)
    return replace(result, fit_seconds=result.fit_seconds + tuning_seconds), winners
