"""A whole model from raw training rows. A benchmark's fold and ``train`` both make it here."""

import time
from dataclasses import dataclass
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from sence_bench.experiment.fold.building import Config, with_values
from sence_bench.experiment.fold.fitting import FittedMethod, fit_method
from sence_bench.experiment.fold.scaling import Scaler
from sence_bench.experiment.fold.tuning import best_point


@dataclass(frozen=True)
class Model:
    scaler: Scaler
    method: FittedMethod
    tuned: dict[str, Any]  # the parameters that won the search, if there was one
    seconds: float  # of the search and the fit


def fold_seed(seed: int, repeat: int, fold: int) -> int:
    """The ``random_state`` of one fold's fits."""
    return int(np.random.SeedSequence([seed, repeat, fold]).generate_state(1)[0] >> 1)


def fit_model(
    config: Config, tuning: Config | None, X: Any, Y: np.ndarray, scaling: str, seed: int
) -> Model:
    # Threads change the order of sums, and so the last bits of a result.
    with threadpool_limits(1):
        started = time.perf_counter()
        tuned = best_point(config, tuning, X, Y, scaling, seed) if tuning else {}
        search_seconds = time.perf_counter() - started
        scaler = Scaler(X, scaling)
        method = fit_method(with_values(config, tuned), seed, scaler.transform(X), Y)
    return Model(scaler, method, tuned, search_seconds + method.seconds)
