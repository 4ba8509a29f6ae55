"""Fitting folds on as many worker processes as the cores and the memory allow.

The pool runs in the parent process. It gives each idle worker one fold, stores the record that
comes back, and stops a worker that exceeds a limit of time or memory. If a worker dies, its fold
is tried once more with no other worker running, since the cause is usually a lack of memory.
"""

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
from sence_bench.experiment.job import Limits, PlannedJob, Task
from sence_bench.experiment.workers.capacity import WORKER_BYTES, memory_budget, out_of_memory
from sence_bench.experiment.workers.messages import Failure, Request, Setup, Signal
from sence_bench.experiment.workers.process import KILLED, WorkerProcess, start_worker
from sence_bench.model.rows import Rows
from sence_bench.results.columns import MEMORY, TIME
from sence_bench.results.records import Record, Store

_POLL_SECONDS = 0.25
_MOST_FAILED_STARTS = 3  # the run ends when so many workers in a row die before they are ready


@dataclass(frozen=True)
class Outcome:
    """How a fold ended. If there is no failure, its record is in the store."""

    task: Task
    failure: Failure | None = None


@dataclass(eq=False)
class _Worker:
    process: WorkerProcess
    is_ready: bool = False  # whether it has imported the methods
    rows: Rows | None = None  # the data that it was last sent, which need not be sent again
    task: Task | None = None  # the fold that it is fitting
    claim: BaseFileLock | None = None  # keeps other runs from fitting the same fold
    deadline: float = math.inf  # when the fold's time is up, by time.monotonic


class Pool:
    def __init__(
        self,
        tasks: list[Task],
        n_workers: int,
        store: Store,
        datasets: Datasets,
        limits: Limits,
    ) -> None:
        self._waiting = list(tasks)
        self._n_workers = n_workers
        self._store = store
        self._datasets = datasets
        self._limits = limits

        jobs_by_code = {task.planned.code_hash: task.planned for task in tasks}
        self._setup = Setup(list(sys.path), list(jobs_by_code.values()))
        self._environment = _worker_environment(jobs_by_code, store)
        self._memory_budget = memory_budget()
        self._workers: list[_Worker] = []
        self._replies: queue.SimpleQueue[tuple[_Worker, Any]] = queue.SimpleQueue()
        self._must_run_alone: set[str] = set()  # the keys of folds whose worker died once
        self._n_failed_starts = 0

    def run(self) -> Generator[Outcome | str | None, None, None]:
        """Yields each fold's outcome, remarks for the user, and None now and then while waiting."""
        try:
            while self._has_work():
                yield from self._start_folds()
                if not self._has_work():
                    break
                try:
                    worker, reply = self._replies.get(timeout=_POLL_SECONDS)
                except queue.Empty:
                    yield None
                else:
                    yield from self._handle_reply(worker, reply)
                # A worker that has replied in time must not be taken for late or dead.
                if self._replies.empty():
                    yield from self._check_workers()
        finally:
            for worker in list(self._workers):
                self._stop(worker)

    def _has_work(self) -> bool:
        return bool(self._waiting or self._running())

    def _running(self) -> list[Task]:
        return [worker.task for worker in self._workers if worker.task]

    def _start_folds(self) -> Iterator[Outcome | str]:
        """Start waiting folds in their order, until the workers or the memory are used up."""
        position = 0
        while position < len(self._waiting) and len(self._running()) < self._n_workers:
            task = self._waiting[position]
            together = [task, *self._running()]
            if len(together) > 1:
                if any(each.key in self._must_run_alone for each in together):
                    return
                if sum(map(_bytes_needed, together)) > self._memory_budget:
                    yield f"fewer workers run at once on {task.job.dataset}, to stay within memory"
                    return

            # A fold goes only to a worker that is ready, so it never waits for one that is starting
            # while another falls idle.
            idle = [worker for worker in self._workers if worker.is_ready and not worker.task]
            if not idle:
                self._start_workers(task)
                return

            claim = self._store.claim(task.fit_key)
            if claim is None:  # another run is fitting it
                position += 1
                continue
            del self._waiting[position]
            fit = task.store_of_fit(self._store).path(task.fit_key)
            if fit.exists():  # another run has just finished it
                self._store.release(claim)
                yield Outcome(task)
            else:
                self._assign(idle[0], task, claim)
        if self._waiting and not self._running():
            yield "another run is fitting the remaining folds; waiting for it"

    def _start_workers(self, task: Task) -> None:
        """Start a worker for this fold, and more if memory allows more folds of its size."""
        n_running = len(self._running())
        if task.key in self._must_run_alone:
            n_more = 1
        else:
            n_affordable = self._memory_budget // _bytes_needed(task)
            n_more = min(n_affordable, len(self._waiting), self._n_workers - n_running)
        while len(self._workers) < n_running + max(n_more, 1):
            worker = _Worker(start_worker(self._environment))
            self._workers.append(worker)
            self._send(worker, self._setup)

    def _assign(self, worker: _Worker, task: Task, claim: BaseFileLock) -> None:
        worker.task = task
        worker.claim = claim
        if task.key in self._must_run_alone:  # idle workers hold memory too
            for other in list(self._workers):
                if other is not worker:
                    self._stop(other)
        self._send(worker, self._request(task, worker))

    def _unassign(self, worker: _Worker) -> None:
        if worker.claim:
            self._store.release(worker.claim)
        worker.task = None
        worker.claim = None
        worker.deadline = math.inf

    def _stop(self, worker: _Worker) -> None:
        worker.process.stop()
        self._workers.remove(worker)
        self._unassign(worker)

    def _send(self, worker: _Worker, message: Setup | Request) -> None:
        worker.process.send(message, lambda reply: self._replies.put((worker, reply)))

    def _request(self, task: Task, worker: _Worker) -> Request:
        files = task.planned.data.fingerprint
        split = self._datasets.split(task.job, files)
        fold = split.folds[task.repeat][task.fold]
        rows = self._datasets.rows(task.job, files)
        rows_to_send = None if worker.rows is rows else rows
        worker.rows = rows
        return Request(task, fold, split.hash, rows_to_send)

    def _handle_reply(
        self, worker: _Worker, reply: Signal | Record | Failure
    ) -> Iterator[Outcome | str]:
        task = worker.task
        if reply is Signal.READY:
            worker.is_ready = True
            self._n_failed_starts = 0
        elif reply is Signal.COMPILING:
            yield "compiling the methods' inner loops; later runs start at once"
        elif task is None:  # the worker was stopped after it had sent this
            return
        elif reply is Signal.FITTING:
            _, seconds = self._limits.time_for(task.job.method)
            worker.deadline = time.monotonic() + (seconds or math.inf)
        elif isinstance(reply, Record):
            task.store_of_fit(self._store).write(task.fit_key, reply)
            self._unassign(worker)
            yield Outcome(task)
        else:
            self._unassign(worker)
            yield Outcome(task, reply)

    def _check_workers(self) -> Iterator[Outcome | str]:
        """Deal with the workers that have exceeded a limit, or have died."""
        for worker in list(self._workers):
            task = worker.task
            cause_of_death = worker.process.cause_of_death()
            failure = self._exceeded_limit(worker, task) if task else None
            if task and failure:
                self._stop(worker)
                yield from self._fail_whole_job(task, failure)
            elif cause_of_death:
                self._stop(worker)
                if not worker.is_ready:
                    self._n_failed_starts += 1
                if self._n_failed_starts >= _MOST_FAILED_STARTS:
                    raise OSError(f"no fold can start: {cause_of_death}")
                if task:
                    yield self._retry_or_fail(task, cause_of_death)

    def _exceeded_limit(self, worker: _Worker, task: Task) -> Failure | None:
        key, seconds = self._limits.time_for(task.job.method)
        if seconds and time.monotonic() > worker.deadline:
            return Failure(f"a fold took longer than {key}={seconds:g} seconds", "", TIME, seconds)
        gib = self._limits.memory_gib
        if gib and worker.process.resident_bytes() > gib * GIB:
            return Failure(f"a fold took more than memory_gib={gib:g}", "", MEMORY, gib)
        return None

    def _retry_or_fail(self, task: Task, cause_of_death: str) -> Outcome | str:
        """A fold whose worker has died gets one more try, with the machine to itself."""
        if task.key not in self._must_run_alone:
            self._must_run_alone.add(task.key)
            self._waiting.insert(0, task)
            return f"{task.description}: {cause_of_death}. Trying it once more, on its own"
        if cause_of_death == KILLED:
            return Outcome(task, out_of_memory(cause_of_death))
        return Outcome(task, Failure(cause_of_death))

    def _fail_whole_job(self, task: Task, failure: Failure) -> Iterator[Outcome]:
        """Fail the job's waiting folds too: they are as large, and would exceed the same limit."""
        same_job = [other for other in self._waiting if other.planned is task.planned]
        self._waiting = [other for other in self._waiting if other.planned is not task.planned]
        for failed in (task, *same_job):
            yield Outcome(failed, failure)


def _bytes_needed(task: Task) -> int:
    return task.peak_bytes + WORKER_BYTES


def _worker_environment(jobs_by_code: dict[str, PlannedJob], store: Store) -> dict[str, str]:
    """Give a user's numba code a cache directory that changes whenever that code does.

    numba's own cache does not notice an edit to a function that a kernel calls from another file.
    """
    code_hashes = sorted(key for key, job in jobs_by_code.items() if job.code.has_foreign_numba)
    if not code_hashes:
        return {}
    return {"NUMBA_CACHE_DIR": str(store.directory / "numba" / digest(code_hashes))}
