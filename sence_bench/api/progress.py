"""The progress of a whole run: a bar on a terminal, and a line now and then in a log."""

import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn
from rich.text import Text

from sence_bench.experiment.job import Task
from sence_bench.experiment.plan import work
from sence_bench.experiment.run import Observer

_LINE_SECONDS = 30.0
_STYLES = {"note": "cyan", "warning": "yellow", "failed": "red", "refused": "red"}


class TimeLeft:
    """Prices a fold by the finished folds of its job, else of its algorithm, else of the run."""

    def __init__(self, tasks: list[Task]) -> None:
        self._left: dict[tuple[str, str], float] = defaultdict(float)
        self._seconds: dict[object, float] = defaultdict(float)
        self._work: dict[object, float] = defaultdict(float)
        for task in tasks:
            self._left[task.job.description, task.job.method.algorithm] += work(task)

    def advance(self, task: Task, seconds: float | None) -> None:
        job = task.job.description, task.job.method.algorithm
        self._left[job] -= work(task)
        if seconds is not None:
            for level in (job, job[1], None):
                self._seconds[level] += seconds
                self._work[level] += work(task)

    def seconds(self, n_workers: int) -> float | None:
        if not self._work:
            return None
        total = 0.0
        for job, left in self._left.items():
            level = next(level for level in (job, job[1], None) if level in self._work)
            total += left * self._seconds[level] / self._work[level]
        return max(total, 0) / n_workers


class Display(Observer):
    """Shows messages at once, and progress while ``following``."""

    def __init__(self) -> None:
        # Rich's own display for notebooks needs ipywidgets, but they can show a terminal's bar.
        in_notebook = Console().is_jupyter
        self._console = Console(force_jupyter=False, force_terminal=in_notebook or None)
        self._bar: Progress | None = None
        self._time_left = TimeLeft([])
        self._done = self._total = self._failed = 0
        self._n_workers = 1
        self._said: set[str] = set()
        self._started = self._last_line = time.monotonic()

    def say(self, kind: str, message: str) -> None:
        if message in self._said:
            return
        self._said.add(message)
        if self._bar:
            line = Text.assemble((f"{kind}: ", _STYLES.get(kind, "")), message)
            self._console.print(line, soft_wrap=True)
        else:
            print(f"{kind}: {message}", file=sys.stderr, flush=True)

    @contextmanager
    def following(self, tasks: list[Task], n_stored: int, n_workers: int) -> Iterator[None]:
        self._time_left = TimeLeft(tasks)
        self._n_workers = n_workers
        self._done = n_stored
        self._total = n_stored + len(tasks)
        self._started = self._last_line = time.monotonic()
        if not self._console.is_terminal:
            yield
            return
        columns = BarColumn(bar_width=24), TextColumn("{task.description}", markup=False)
        bar = Progress(*columns, console=self._console, transient=True, refresh_per_second=2)
        with bar as self._bar:
            self._bar.add_task(self._status(), total=self._total, completed=self._done)
            try:
                yield
            finally:
                self._bar = None

    def advance(self, task: Task, seconds: float | None) -> None:
        self._time_left.advance(task, seconds)
        self._done += 1
        self._failed += seconds is None

    def tick(self) -> None:
        if self._bar:
            self._bar.update(
                self._bar.task_ids[0], completed=self._done, description=self._status()
            )
        elif time.monotonic() - self._last_line >= _LINE_SECONDS:
            self._last_line = time.monotonic()
            print(self._status(), flush=True)

    def _status(self) -> str:
        parts = [f"{self._done}/{self._total} folds"]
        if self._failed:
            parts.append(f"{self._failed} failed")
        parts.append(f"{timedelta(seconds=round(time.monotonic() - self._started))} elapsed")
        left = self._time_left.seconds(self._n_workers)
        if left is not None:
            parts.append(f"about {timedelta(seconds=round(left))} left")
        return ", ".join(parts)
