"""SENCE's matrix arithmetic against the processor's peak: what more tuning could gain."""

import time
import warnings
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any
from unittest.mock import patch

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.measuring import first_fold, print_row
from sence_bench import SENCE
from sence_bench.model.inner_folds import FoldData
from sence_bench.solvers import gaussian

_CORELS_LABELS = slice(None, None, 12)  # a sample, since each label is fitted alone
# Each routine, and its floating-point operations from its arguments.
_ROUTINES: list[tuple[Any, str, Callable[..., float]]] = [
    (gaussian, "inverse_factor", lambda matrix, **_: 2 * len(matrix) ** 3 / 3),
    (gaussian, "times_lower", lambda lower, matrix, **_: len(lower) * matrix.size),
    (gaussian, "add_square", lambda _, factor, target: len(target) * factor.size),
    (gaussian.ByMembers, "products", lambda g, rows: 2 * len(rows) * g.width * len(g._to_mean)),
    (gaussian.ByFeatures, "products", lambda g, rows: 2 * len(rows) * g._features.size),
]


def sence_bound() -> None:
    """SENCE's EM in float32 operations, and its time if those ran at the peak"""
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        peak = max(_speed_of_a_large_product() for _ in range(5))
        print(f"The peak, in a large float32 product, is {peak / 1e9:.0f} GFLOP/s.\n")
        header = "Data set", "Seconds", "In matrix routines", "GFLOP", "Share of the peak"
        print_row(*header, "Speed-up at the peak", header=True)
        for name in ("medical", "enron", "corel5k"):
            data = first_fold(name)
            if name == "corel5k":
                data = FoldData(data.X_train, data.Y_train[:, _CORELS_LABELS], data.X_test)
            SENCE(random_state=0).fit(data.X_train, data.Y_train[:, :3])  # loads the kernels
            whole, inside, operations = _counted_fit(data)
            at_peak = whole - inside + operations / peak
            cells = f"{whole:.1f}", f"{inside / whole:.0%}", f"{operations / 1e9:.0f}"
            print_row(name, *cells, f"{operations / inside / peak:.0%}", f"{whole / at_peak:.2f}×")


def _counted_fit(data: FoldData) -> tuple[float, float, float]:
    """The seconds of a fit, those of them in the routines, and the routines' operations."""
    totals = {"seconds": 0.0, "operations": 0.0}

    def counted(routine: Any, cost: Callable[..., float]) -> Any:
        def wrapper(*arguments: Any, **options: Any) -> Any:
            before = totals["seconds"]
            started = time.perf_counter()
            result = routine(*arguments, **options)
            totals["seconds"] = before + time.perf_counter() - started  # one may call another
            totals["operations"] += cost(*arguments, **options)
            return result

        return wrapper

    with ExitStack() as stack:
        for owner, name, cost in _ROUTINES:
            stack.enter_context(patch.object(owner, name, counted(getattr(owner, name), cost)))
        started = time.perf_counter()
        SENCE(random_state=0).fit(data.X_train, data.Y_train)
        return time.perf_counter() - started, totals["seconds"], totals["operations"]


def _speed_of_a_large_product(size: int = 2000) -> float:
    matrix, other = np.random.default_rng(0).random((2, size, size), np.float32)
    started = time.perf_counter()
    np.matmul(matrix, other)
    return 2 * size**3 / (time.perf_counter() - started)
