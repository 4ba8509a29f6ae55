"""Fitting folds on as many workers as the cores and the memory allow."""

import time
from collections.abc import Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass

from filelock import BaseFileLock

from sence_bench.experiment.datasets import Datasets
from sence_bench.experiment.job import Task
from sence_bench.experiment.workers.capacity import WORKER_BYTES, memory_budget
from sence_bench.experiment.workers.process import WorkerProcess
from sence_bench.experiment.workers.worker import Failure, Request
from sence_bench.hashing import digest, digest_arrays
from sence_bench.results.store import Record, Store

_POLL_SECONDS = 0.5


@dataclass(frozen=True)
class Outcome:
    task: Task
    failure: Failure | None = None  # None: its record is in the store


@dataclass
class _Slot:
    worker: WorkerProcess
    data: str = ""  # the fingerprint of the data set that it holds


@dataclass(frozen=True)
class _Running:
    task: Task
    slot: _Slot
    claim: BaseFileLock


class Pool:
    def __init__(self, tasks: list[Task], n_workers: int, store: Store, datasets: Datasets) -> None:
        self._waiting, self._n_workers = list(tasks), n_workers
        self._store, self._datasets = store, datasets
        self._methods = {task.planned.code_hash: task.job.method for task in tasks}
        self._environment = _numba_environment(tasks, store)
        self._budget = memory_budget()
        self._idle: list[_Slot] = []
        self._running: dict[Future[Record | Failure], _Running] = {}
        self._alone: set[str] = set()  # keys of folds whose worker was killed once

    def run(self) -> Generator[Outcome | str | None, None, None]:
        """Yields each fold's outcome, remarks for the user, and None now and then while waiting."""
        with ThreadPoolExecutor(self._n_workers) as threads:
            try:
                while self._waiting or self._running:
                    yield from self._start_what_fits(threads)
                    if self._running:
                        for future in wait(self._running, _POLL_SECONDS, FIRST_COMPLETED).done:
                            yield self._finish(future)
                    elif self._waiting:
                        yield "another run is fitting the remaining folds; waiting for it"
                        time.sleep(_POLL_SECONDS)
                    yield None
            finally:
                for running in self._running.values():
                    running.slot.worker.stop()
                    self._store.release(running.claim)
                for slot in self._idle:
                    slot.worker.stop()

    def _start_what_fits(self, threads: ThreadPoolExecutor) -> Iterator[Outcome | str]:
        position = 0
        while position < len(self._waiting) and len(self._running) < self._n_workers:
            task = self._waiting[position]
            beside = [running.task for running in self._running.values()]
            if beside and any(other.key in self._alone for other in (task, *beside)):
                return
            if beside and sum(t.peak_bytes + WORKER_BYTES for t in (task, *beside)) > self._budget:
                yield f"fewer workers run at once on {task.job.dataset}, to stay within memory"
                return
            if (claim := self._store.claim(task.key)) is None:
                position += 1
                continue
            del self._waiting[position]
            if self._store.path(task.key).exists():  # another run has just finished it
                self._store.release(claim)
                yield Outcome(task)
                continue
            if task.key in self._alone:  # idle workers hold memory too
                while self._idle:
                    self._idle.pop().worker.stop()
            slot = self._idle.pop() if self._idle else self._new_slot()
            future = threads.submit(slot.worker.run, self._request(task, slot))
            self._running[future] = _Running(task, slot, claim)

    def _new_slot(self) -> _Slot:
        return _Slot(WorkerProcess(self._methods, self._environment))

    def _request(self, task: Task, slot: _Slot) -> Request:
        files = task.planned.data.fingerprint
        dataset, rows = (
            self._datasets.load(task.job, files),
            self._datasets.test_rows(task.job, files),
        )
        data = None if slot.data == files else (dataset.X, dataset.Y)
        slot.data = files
        # The first repeat's folds stand for all: the same generator goes on to draw the others.
        split_hash = digest(files, digest_arrays(*rows[0]))
        return Request(task, rows[task.repeat][task.fold], split_hash, data)

    def _finish(self, future: "Future[Record | Failure]") -> Outcome | str:
        running, result = self._running[future], future.result()
        task = running.task
        if isinstance(result, Record):
            self._store.write(task.key, result)
        del self._running[future]
        self._store.release(running.claim)
        if isinstance(result, Failure) and result.killed:
            running.slot.worker.stop()
            if task.key not in self._alone:
                self._alone.add(task.key)
                self._waiting.insert(0, task)
                return f"{task.title}: {result.message}. Trying it once more, on its own"
        else:
            self._idle.append(running.slot)
        return Outcome(task, result if isinstance(result, Failure) else None)


def _numba_environment(tasks: list[Task], store: Store) -> dict[str, str]:
    """numba's cache misses edits to a callee in another file, so key it on the user's code."""
    hashes = sorted({task.planned.code_hash for task in tasks if task.planned.foreign_numba})
    return {"NUMBA_CACHE_DIR": str(store.directory / "numba" / digest(hashes))} if hashes else {}
