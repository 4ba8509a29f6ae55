"""What runs inside a worker process: one fold after another, until the parent goes away."""

import importlib.metadata
import os
import pickle
import queue
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any, BinaryIO

from sence_bench._utils.errors import InputError, TooLarge
from sence_bench.experiment.code_identity import Code, read_source, stamp_of, targets_in
from sence_bench.experiment.job import PlannedJob
from sence_bench.experiment.provenance import provenance
from sence_bench.experiment.recording import record_fold
from sence_bench.experiment.rows import metrics_code, with_metrics
from sence_bench.experiment.variables import changed_variable
from sence_bench.experiment.workers.capacity import out_of_memory
from sence_bench.experiment.workers.messages import Failure, Request, Setup, Signal
from sence_bench.experiment.workers.process import end_with_children
from sence_bench.experiment.workers.warm_up import n_compiled, on_compiling, prepare_numba, warm_up
from sence_bench.model.building import constructor_of, import_target
from sence_bench.results.records import Record

_WORTH_RETIMING = 60  # seconds; in a longer fit, compiling is a small part
_EDITED = "its source code or a library changed after the run had started"


class _Watch:
    """Whether the code that this process runs is the code that the run was planned with.

    A module is safe once it has been imported from a file that nobody wrote to meanwhile.
    """

    def __init__(self, code: Code) -> None:
        self._pending = dict(code.sources)
        self._is_same = all(importlib.metadata.version(n) == v for n, v in code.libraries.items())
        for module, planned in code.sources.items():
            if stamp_of(planned.path) != planned.stamp:  # perhaps only a comment was edited
                self._pending[module] = now = read_source(module) or planned
                self._is_same &= now.hash == planned.hash

    def is_same(self) -> bool:
        for module, source in list(self._pending.items()):
            imported = module in sys.modules
            self._is_same &= source.path.exists() and stamp_of(source.path) == source.stamp
            if imported:
                del self._pending[module]
        return self._is_same


class FoldRunner:
    def __init__(self, setup: Setup) -> None:
        self._rows: Any = None
        self._warm: set[str] = set()
        self._watches: dict[str, _Watch] = {}
        self._changed_variables: dict[str, str | None] = {}
        self._provenance = provenance()
        metrics_code()  # hashed now, while the files are still those that were imported
        for planned in setup.jobs:
            self._import(planned)

    def run(self, request: Request, tell: Callable[[Signal], None]) -> Record | Failure:
        if request.rows is not None:
            self._rows = request.rows
        watch = self._watches.get(request.task.planned.code_hash)
        if watch is None or not watch.is_same():
            return Failure(_EDITED)
        if variable := self._changed_variables.get(request.task.planned.code_hash):
            return Failure(
                f"{variable} has another value in your program than in its file, which is what "
                "the workers import; make it a parameter of the estimator, or set it in the file "
                "and reload the module"
            )
        try:
            with on_compiling(lambda: tell(Signal.COMPILING)):
                record = self._timed_record(request, tell)
            record = with_metrics(record)
        except (Exception, SystemExit) as error:
            kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
            failure = out_of_memory if isinstance(error, TooLarge | MemoryError) else Failure
            return failure(" ".join(f"{kind}{error}".split()), traceback.format_exc())
        if not watch.is_same():
            return Failure(_EDITED)
        return replace(record, meta={**record.meta, **self._provenance})

    def _import(self, planned: PlannedJob) -> None:
        """Import each method now, so that the user may go on editing during a long run."""
        method = planned.job.method
        with suppress(OSError, ImportError):  # a file or a library has gone
            self._watches[planned.code_hash] = watch = _Watch(planned.code)
            with suppress(Exception):  # the fold will meet the same error, and report it
                constructor_of(method.config)
                for target in targets_in([method.config, method.tuning]):
                    import_target(target)
                self._changed_variables[planned.code_hash] = changed_variable(planned.variables)
            watch.is_same()

    def _timed_record(self, request: Request, tell: Callable[[Signal], None]) -> Record:
        planned = request.task.planned
        if planned.code_hash not in self._warm and "numba" in planned.versions:
            self._warm.add(planned.code_hash)
            warm_up(planned.job.method.config)
        for _ in range(2):
            compiled = n_compiled()
            tell(Signal.FITTING)
            record = record_fold(request.task, self._rows, request.fold, request.split_hash)
            # Some kernels serve only large data, which the warm-up does not reach.
            if n_compiled() == compiled or record.meta["fit_seconds"] > _WORTH_RETIMING:
                break
        return record


def serve(requests: BinaryIO, replies: BinaryIO, is_early: bool) -> None:
    def reply(message: Any) -> None:
        sys.stdout.flush()
        pickle.dump(message, replies)
        replies.flush()

    inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, inbox), daemon=True).start()
    try:
        if is_early:  # the parent is still planning, so this time is free
            prepare_numba()
        setup = inbox.get()
        sys.path[:] = setup.import_path
        # Cached bytecode could hide a quick edit to a module that a method imports within its fit.
        sys.dont_write_bytecode = True
        runner = FoldRunner(setup)
        reply(Signal.READY)
        while True:
            reply(runner.run(inbox.get(), reply))
    except BrokenPipeError:
        end_with_children(os.getpid())


def _listen(requests: BinaryIO, inbox: "queue.SimpleQueue[Any]") -> None:
    """The pipe closes however the parent ends, and this process then ends too, even in a fit."""
    try:
        while True:
            inbox.put(pickle.load(requests))
    finally:
        end_with_children(os.getpid())
        os._exit(0)
