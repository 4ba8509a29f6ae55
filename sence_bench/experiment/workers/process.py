"""The parent's handle on a worker process.

Each worker is a plain child process with its own pair of pipes. The usual process pools fail every
running fold when one worker is killed, let workers outlive a killed parent, and run a user's script
again if it lacks ``if __name__ == "__main__"``.
"""

import json
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psutil

from sence_bench.experiment.workers.messages import Signal

KILLED = (
    "its worker was killed, most likely for lack of memory; "
    "lower n_jobs, or use fewer rows or a machine with more memory"
)
_ONE_THREAD = dict.fromkeys(
    (
        *("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"),
        *("NUMBA_NUM_THREADS", "LOKY_MAX_CPU_COUNT"),
    ),
    "1",
)
# The program that a worker runs. It first moves the pipes off the standard streams, so that what a
# method prints cannot corrupt a message.
# Collecting garbage during the imports would only slow them down.
_START = """
import gc, json, os, sys
sys.path[:] = json.loads(sys.argv[1])
requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
os.dup2(2, 1)
gc.disable()
from sence_bench.experiment.workers.worker import serve
gc.freeze()
gc.enable()
serve(requests, replies, is_early=sys.argv[2] == "early")
"""
_started_early: list["WorkerProcess"] = []


class WorkerProcess:
    def __init__(self, environment: dict[str, str], is_early: bool = False) -> None:
        self._thread: threading.Thread | None = None
        import_path = json.dumps([str(place) for place in sys.path])
        self._process: Any = subprocess.Popen(
            [sys.executable, "-c", _START, import_path, "early" if is_early else "late"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, **_ONE_THREAD, "PYTHONHASHSEED": "0", **environment},
            **_own_group(),
        )

    def send(self, message: Any, on_reply: Callable[[Any], None]) -> None:
        """Returns at once. A thread sends the message, and calls ``on_reply`` with each reply."""
        self._thread = threading.Thread(target=self._talk, args=(message, on_reply), daemon=True)
        self._thread.start()

    def cause_of_death(self) -> str:
        """Why the worker has ended, or "" while it lives.

        This asks for its exit status, since a child of a dead worker may keep the pipes open.
        """
        status = self._process.poll()
        if status is None:
            return ""
        if status == -9:
            return KILLED
        cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        return f"its worker crashed ({cause}); try the method on its own in Python to find out why"

    def resident_bytes(self) -> int:
        try:
            return psutil.Process(self._process.pid).memory_info().rss
        except psutil.NoSuchProcess:
            return 0

    def stop(self) -> None:
        # Where there are process groups, even a dead worker's children can still be reached.
        if self._process.returncode is None or hasattr(os, "killpg"):
            end_with_children(self._process.pid)
        self._process.wait()
        if self._thread:
            self._thread.join(1)
        if not (self._thread and self._thread.is_alive()):  # closing would wait for the thread
            for pipe in (self._process.stdin, self._process.stdout):
                with suppress(OSError):
                    pipe.close()

    def _talk(self, message: Any, on_reply: Callable[[Any], None]) -> None:
        try:
            pickle.dump(message, self._process.stdin, pickle.HIGHEST_PROTOCOL)
            self._process.stdin.flush()
            while True:
                reply = pickle.load(self._process.stdout)
                on_reply(reply)
                if reply not in (Signal.COMPILING, Signal.FITTING):
                    return
        except Exception:  # the pipe broke, or what came through it is cut short
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(5)
            self._process.kill()


def _own_group() -> dict[str, Any]:
    """The arguments of ``Popen`` that put a worker in a process group of its own.

    Ctrl-C then reaches only the parent, and one signal kills the worker with its children.
    """
    if sys.platform == "win32":
        return {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
    # A new session does that too, but Linux may then schedule it without regard to `nice`.
    return {"process_group": 0} if sys.version_info >= (3, 11) else {"start_new_session": True}


def start_worker(environment: dict[str, str]) -> WorkerProcess:
    """A new worker, or the one that was started early if it has the right environment."""
    if _started_early and not environment:
        return _started_early.pop()
    return WorkerProcess(environment)


@contextmanager
def one_worker_early() -> Iterator[None]:
    """Let the first worker import its libraries while the parent imports its own."""
    _started_early.append(WorkerProcess({}, is_early=True))
    try:
        yield
    finally:
        while _started_early:
            _started_early.pop().stop()


def end_with_children(pid: int) -> None:
    """Kill a worker and all that it started."""
    family = []
    with suppress(psutil.Error):
        worker = psutil.Process(pid)
        family = worker.children(recursive=True)
        if not hasattr(os, "killpg"):
            family.append(worker)
    for process in family:
        with suppress(psutil.Error):
            process.kill()
    if hasattr(os, "killpg"):  # this also reaches the children of a worker that is dead already
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)
