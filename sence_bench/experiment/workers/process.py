"""The parent's handle on a worker process.

A shared process pool fails every fold in flight when one worker is killed, and its workers can
outlive a killed parent. So each worker is a plain child process with its own pair of pipes.
"""

import json
import os
import pickle
import signal
import subprocess
import sys
from contextlib import suppress
from typing import Any

from sence_bench.experiment.job import Method
from sence_bench.experiment.workers.worker import Failure, Request
from sence_bench.results.store import Record

_ONE_THREAD = dict.fromkeys(
    (
        *("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"),
        *("NUMBA_NUM_THREADS", "LOKY_MAX_CPU_COUNT"),
    ),
    "1",
)
# The pipes move off the standard streams first, so that a method may print what it likes.
_START = """
import json, os, sys
sys.path[:] = json.loads(sys.argv[1])
requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
os.dup2(2, 1)
from sence_bench.experiment.workers.worker import serve
serve(requests, replies)
"""


class WorkerProcess:
    def __init__(self, methods: dict[str, Method], environment: dict[str, str]) -> None:
        self._unsent: list[Any] = [methods]
        self._process = subprocess.Popen(
            [sys.executable, "-c", _START, json.dumps(sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, **_ONE_THREAD, "PYTHONHASHSEED": "0", **environment},
            start_new_session=True,  # Ctrl-C is for the parent to handle
        )

    def run(self, request: Request) -> Record | Failure:
        """Blocks until the fold is done or the process is dead."""
        requests, replies = self._process.stdin, self._process.stdout
        assert requests is not None
        assert replies is not None
        messages, self._unsent = [*self._unsent, request], []
        try:
            for message in messages:
                pickle.dump(message, requests, pickle.HIGHEST_PROTOCOL)
            requests.flush()
            return pickle.load(replies)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            return Failure(_cause_of_death(self._process.wait()), killed=True)

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()
        for pipe in filter(None, (self._process.stdin, self._process.stdout)):
            with suppress(OSError):
                pipe.close()


def _cause_of_death(status: int) -> str:
    if status == -9:
        return (
            "its worker was killed, most likely for lack of memory; "
            "lower n_jobs, or use fewer rows or a machine with more memory"
        )
    cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
    return f"its worker crashed ({cause}); try the method on its own in Python to find out why"
