"""What runs inside a worker process: one fold after another, until the parent goes away."""

import os
import pickle
import queue
import sys
import threading
import traceback
import warnings
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from typing import Any, BinaryIO

import numpy as np

from sence_bench.errors import InputError
from sence_bench.experiment.agreement import signed_clusters
from sence_bench.experiment.code_identity import CodeIndex
from sence_bench.experiment.fold.recording import fold_seed, run_fold
from sence_bench.experiment.fold.splits import training_rows
from sence_bench.experiment.job import Method, Task
from sence_bench.experiment.plan import code_hash
from sence_bench.experiment.rows import metrics_to_store
from sence_bench.experiment.workers.warm_up import n_compiled, warm_up
from sence_bench.results.store import Record

_MAX_WARNINGS = 20
_WORTH_RETIMING = 60  # seconds; in a longer fit, compiling is a small part
_DEVELOPERS_ONLY = (DeprecationWarning, PendingDeprecationWarning, ImportWarning, ResourceWarning)


@dataclass(frozen=True)
class Request:
    task: Task
    test_rows: np.ndarray
    split_hash: str
    data: tuple[Any, np.ndarray] | None  # X and Y; None if they are those of the last request


@dataclass(frozen=True)
class Failure:
    message: str
    details: str = ""
    killed: bool = False


class FoldRunner:
    """Imports every method of the run at the start, so that later edits cannot slip in."""

    def __init__(self, methods: dict[str, Method]) -> None:
        self._data: Any = None
        self._warm: set[str] = set()
        self._current: set[str] = set()
        index = CodeIndex()
        for expected, method in methods.items():
            with suppress(Exception):  # it could be imported a moment ago, so it was edited since
                if code_hash(method, index.of_method(method.config, method.tuning)) == expected:
                    self._current.add(expected)

    def run(self, request: Request) -> Record | Failure:
        self._data = request.data or self._data
        task = request.task
        if task.planned.code_hash not in self._current:
            return Failure("its source code or a library changed after the run had started")
        if task.planned.code_hash not in self._warm:
            self._warm.add(task.planned.code_hash)
            warm_up(task.job.method.config)
        try:
            compiled, record = n_compiled(), self._record(request)
            # Some kernels serve only large data, which the warm-up does not reach.
            if n_compiled() > compiled and record.meta["fit_seconds"] < _WORTH_RETIMING:
                record = self._record(request)
            return record
        except (Exception, SystemExit) as error:
            kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
            return Failure(" ".join(f"{kind}{error}".split()), traceback.format_exc())

    def _record(self, request: Request) -> Record:
        task, rows, (X, Y) = request.task, request.test_rows, self._data
        job, seed = task.job, fold_seed(task.job.seed, task.repeat, task.fold)
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            result, winners = run_fold(
                job.method.config, job.method.tuning, X, Y, rows, job.scaling, seed
            )
        meta = {
            "job": asdict(job),
            "repeat": task.repeat,
            "fold": task.fold,
            "random_state": seed,
            "fit_seconds": result.fit_seconds,
            "predict_seconds": result.predict_seconds,
            "diagnostics": result.diagnostics,
            "tuned": winners,
            "warnings": _distinct(caught),
            "split": request.split_hash,
            "data_hash": task.planned.data.fingerprint,
            "code_hash": task.planned.code_hash,
            "versions": task.planned.versions,
        }
        clusters = None
        if job.stability and result.partitions is not None:
            clusters = signed_clusters(result.partitions, Y[training_rows(len(Y), rows)])
        record = Record(rows, Y[rows].astype(bool), result.scores, result.labels, meta, clusters)
        return replace(record, meta={**meta, "metrics": metrics_to_store(record)})


def serve(requests: BinaryIO, replies: BinaryIO) -> None:
    inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, inbox), daemon=True).start()
    runner = FoldRunner(inbox.get())
    while True:
        reply = runner.run(inbox.get())
        sys.stdout.flush()
        try:
            pickle.dump(reply, replies)
            replies.flush()
        except BrokenPipeError:
            os._exit(0)


def _listen(requests: BinaryIO, inbox: "queue.SimpleQueue[Any]") -> None:
    """The pipe closes however the parent ends, and this process then ends too, even in a fit."""
    try:
        while True:
            inbox.put(pickle.load(requests))
    finally:
        os._exit(0)


def _distinct(caught: list[warnings.WarningMessage]) -> list[str]:
    texts = (
        " ".join(f"{warning.category.__name__}: {warning.message}".split())
        for warning in caught
        if not issubclass(warning.category, _DEVELOPERS_ONLY)
    )
    return list(dict.fromkeys(texts))[:_MAX_WARNINGS]
