"""Fitting folds on as many workers as the cores and the memory allow."""

import math
import queue
import sys
import time
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from typing import Any

from filelock import BaseFileLock

from sence_bench._utils.hashing import digest
from sence_bench._utils.memory import GIB
from sence_bench.experiment.datasets import Datasets
from sence_bench.experiment.job import Limits, Task
from sence_bench.experiment.splits import split_hash
from sence_bench.experiment.workers.capacity import WORKER_BYTES, memory_budget, out_of_memory
from sence_bench.experiment.workers.messages import Failure, Request, Setup, Signal
from sence_bench.experiment.workers.process import KILLED, WorkerProcess, start_worker
from sence_bench.model.rows import Rows
from sence_bench.results.columns import MEMORY, TIME
from sence_bench.results.records import Record, Store

_POLL_SECONDS = 0.25
_MOST_FALSE_STARTS = 3


@dataclass(frozen=True)
class Outcome:
    task: Task
    failure: Failure | None = None  # None: its record is in the store


@dataclass(eq=False)
class _Worker:
    process: WorkerProcess
    is_ready: bool = False
    rows: Rows | None = None  # those that it holds
    task: Task | None = None
    claim: BaseFileLock | None = None
    deadline: float = math.inf


class Pool:
    def __init__(
        self,
        tasks: list[Task],
        n_workers: int,
        store: Store,
        datasets: Datasets,
        limits: Limits,
    ) -> None:
        self._waiting, self._n_workers, self._limits = list(tasks), n_workers, limits
        self._store, self._datasets = store, datasets
        jobs = {task.planned.code_hash: task.planned for task in tasks}
        self._setup = Setup(list(sys.path), list(jobs.values()))
        # numba's cache misses edits to a callee in another file, so key it on the user's code.
        foreign = sorted(name for name, job in jobs.items() if job.code.has_foreign_numba)
        numba_cache = str(store.directory / "numba" / digest(foreign))
        self._environment = {"NUMBA_CACHE_DIR": numba_cache} if foreign else {}
        self._budget = memory_budget()
        self._workers: list[_Worker] = []
        self._replies: queue.SimpleQueue[tuple[_Worker, Any]] = queue.SimpleQueue()
        self._alone: set[str] = set()  # keys of folds whose worker was killed once
        self._false_starts = 0

    def run(self) -> Generator[Outcome | str | None, None, None]:
        """Yields each fold's outcome, remarks for the user, and None now and then while waiting."""
        try:
            while self._waiting or self._running():
                yield from self._start_what_fits()
                if not (self._waiting or self._running()):
                    break
                try:
                    yield from self._hear(*self._replies.get(timeout=_POLL_SECONDS))
                except queue.Empty:
                    yield None
                if self._replies.empty():
                    yield from self._check_on_workers()
        finally:
            for worker in list(self._workers):
                self._dismiss(worker)

    def _running(self) -> list[Task]:
        return [worker.task for worker in self._workers if worker.task]

    def _start_what_fits(self) -> Iterator[Outcome | str]:
        position = 0
        while position < len(self._waiting) and len(self._running()) < self._n_workers:
            task, beside = self._waiting[position], self._running()
            if beside and any(other.key in self._alone for other in (task, *beside)):
                return
            if beside and sum(t.peak_bytes + WORKER_BYTES for t in (task, *beside)) > self._budget:
                yield f"fewer workers run at once on {task.job.dataset}, to stay within memory"
                return
            # A fold goes only to a worker that is ready, so a short run never waits for a slow one.
            idle = [worker for worker in self._workers if worker.is_ready and not worker.task]
            if not idle:
                self._hire(task)
                return
            claim = self._store.claim(task.key)
            if claim is None:
                position += 1
                continue
            del self._waiting[position]
            if self._store.path(task.key).exists():  # another run has just finished it
                self._store.release(claim)
                yield Outcome(task)
                continue
            worker = idle[0]
            worker.task, worker.claim = task, claim
            if task.key in self._alone:  # idle workers hold memory too
                for other in [other for other in self._workers if other is not worker]:
                    self._dismiss(other)
            self._send(worker, self._request(task, worker))
        if self._waiting and not self._running():
            yield "another run is fitting the remaining folds; waiting for it"

    def _hire(self, task: Task) -> None:
        affordable = (
            1 if task.key in self._alone else self._budget // (task.peak_bytes + WORKER_BYTES)
        )
        wanted = min(self._n_workers, len(self._running()) + min(len(self._waiting), affordable))
        while len(self._workers) < max(wanted, len(self._running()) + 1):
            worker = _Worker(start_worker(self._environment))
            self._workers.append(worker)
            self._send(worker, self._setup)

    def _dismiss(self, worker: _Worker) -> None:
        worker.process.stop()
        self._workers.remove(worker)
        self._release(worker)

    def _release(self, worker: _Worker) -> None:
        if worker.claim:
            self._store.release(worker.claim)
        worker.task, worker.claim, worker.deadline = None, None, math.inf

    def _send(self, worker: _Worker, message: Setup | Request) -> None:
        worker.process.send(message, lambda reply: self._replies.put((worker, reply)))

    def _request(self, task: Task, worker: _Worker) -> Request:
        files = task.planned.data.fingerprint
        split, rows = self._datasets.split(task.job, files), self._datasets.rows(task.job, files)
        is_new, worker.rows = worker.rows is not rows, rows
        test_rows = split[task.repeat][task.fold]
        return Request(task, test_rows, split_hash(files, split), rows if is_new else None)

    def _hear(self, worker: _Worker, reply: Signal | Record | Failure) -> Iterator[Outcome | str]:
        if reply is Signal.READY:
            worker.is_ready, self._false_starts = True, 0
        elif reply is Signal.COMPILING:
            yield "compiling the methods' inner loops; later runs start at once"
        elif reply is Signal.FITTING and worker.task:
            _, seconds = self._limits.time_for(worker.task.job.method)
            worker.deadline = time.monotonic() + (seconds or math.inf)
        elif task := worker.task:
            if isinstance(reply, Record):
                self._store.write(task.key, reply)
            self._release(worker)
            yield Outcome(task, reply if isinstance(reply, Failure) else None)

    def _check_on_workers(self) -> Iterator[Outcome | str]:
        for worker in list(self._workers):
            task, cause = worker.task, worker.process.cause_of_death()
            failure = self._passed_limit(worker, task) if task else None
            if task and failure:
                self._dismiss(worker)
                yield from self._give_up(task, failure)
            elif cause:
                self._dismiss(worker)
                self._false_starts += not worker.is_ready
                if self._false_starts >= _MOST_FALSE_STARTS:
                    raise OSError(f"no fold can start: {cause}")
                if task and task.key in self._alone:
                    yield Outcome(task, out_of_memory(cause) if cause == KILLED else Failure(cause))
                elif task:
                    self._alone.add(task.key)
                    self._waiting.insert(0, task)
                    yield f"{task.description}: {cause}. Trying it once more, on its own"

    def _passed_limit(self, worker: _Worker, task: Task) -> Failure | None:
        (key, seconds), gib = self._limits.time_for(task.job.method), self._limits.memory_gib
        if seconds and time.monotonic() > worker.deadline:
            return Failure(f"a fold took longer than {key}={seconds:g} seconds", "", TIME, seconds)
        if gib and worker.process.resident_bytes() > gib * GIB:
            return Failure(f"a fold took more than memory_gib={gib:g}", "", MEMORY, gib)
        return None

    def _give_up(self, task: Task, failure: Failure) -> Iterator[Outcome]:
        """The job's other folds are as large, so they are not started."""
        siblings = [other for other in self._waiting if other.planned is task.planned]
        self._waiting = [other for other in self._waiting if other.planned is not task.planned]
        yield from (Outcome(other, failure) for other in (task, *siblings))
