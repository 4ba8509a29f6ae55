"""One fit and its scores, timed on one thread in a process of its own."""

import copy
import multiprocessing
import threading
import time
import warnings
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import psutil
from threadpoolctl import threadpool_limits

from sence_bench.config.files import Configs
from sence_bench.config.request import Request
from sence_bench.config.resolution import resolve
from sence_bench.data.loading import load_from_config
from sence_bench.experiment.splits import outer_folds
from sence_bench.experiment.workers.warm_up import n_compiled
from sence_bench.model.inner_folds import FoldData, fold_data
from sence_bench.model.rows import Rows

MIB = 2**20
_LEAST_SECONDS = 2  # a shorter fit is repeated, and the median taken


@dataclass(frozen=True)
class Cost:
    seconds: float
    mebibytes: float  # how far the process's resident memory rose

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.mebibytes:.0f} MiB"


def first_fold(name: str, algorithm: str = "") -> FoldData:
    """Fold 0 of ten, scaled as the catalogue says for this algorithm."""
    request = Request(sweep={"dataset": [name], "algorithm": [algorithm or "sence"]})
    (job,) = resolve(request, Configs()).jobs
    data = load_from_config(job.dataset_config)
    fold = outer_folds(job.protocol, Rows.of(data))[0][0]
    return fold_data(Rows.of(data), fold, job.protocol.scaling)


def measure(model: Any, data: FoldData) -> Cost:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(_measure, model, data).result()


def print_row(*cells: object, header: bool = False) -> None:
    """One line of a Markdown table, as soon as it is known."""
    print("|", " | ".join(map(str, cells)), "|", flush=True)
    if header:
        print("|" + "---|" * len(cells))


@contextmanager
def memory_rises() -> Iterator[list[float]]:
    """Samples of how far resident memory has risen, in MiB.

    The kernel's own peak will not do, since a process inherits its parent's.
    """
    process = psutil.Process()
    done = threading.Event()
    before = process.memory_info().rss
    rises = [0.0]

    def watch() -> None:
        while not done.wait(0.01):
            rises.append((process.memory_info().rss - before) / MIB)

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield rises
    finally:
        done.set()


def _measure(model: Any, data: FoldData) -> Cost:
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        rng = np.random.default_rng(0)
        toy = rng.random((80, 30))
        _run(model, FoldData(toy, rng.integers(2, size=(80, 4)), toy))
        with memory_rises() as rises:
            compiled = n_compiled()
            times = [_run(model, data)]
        if n_compiled() > compiled:  # a kernel that the toy fit did not need
            times = [_run(model, data)]
        while sum(times) < _LEAST_SECONDS:
            times.append(_run(model, data))
    return Cost(float(np.median(times)), max(rises))


def _run(model: Any, data: FoldData) -> float:
    model = copy.deepcopy(model)
    started = time.perf_counter()
    model.fit(data.X_train, data.Y_train).decision_function(data.X_test)
    return time.perf_counter() - started
