"""A run's state: which folds are finished, which failed, and what folds.csv has been told."""

import re
import time
from collections import Counter, defaultdict
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

from sence_bench._utils.errors import InputError, TooLarge
from sence_bench.experiment.datasets import Datasets
from sence_bench.experiment.job import Limits, Task
from sence_bench.experiment.plan import peak_bytes, work
from sence_bench.experiment.rows import columns_of_job, limit_row, measure, metrics_code, row_of
from sence_bench.experiment.workers.capacity import out_of_memory
from sence_bench.experiment.workers.messages import Failure
from sence_bench.experiment.workers.pool import Outcome, Pool
from sence_bench.model.rows import labels_per_row
from sence_bench.protocol import n_planned
from sence_bench.results.files import FileInUse, write_atomically
from sence_bench.results.folds_file import (
    FOLDS_FILE,
    LIMITS_FILE,
    Fold,
    configuration_of,
    read_rows,
)
from sence_bench.results.merging import add_folds, update_limits
from sence_bench.results.records import DamagedRecord, Store

_PUBLISH_SECONDS = 5.0


class Observer:
    """Hears of a run's progress. This one keeps quiet, as a launcher's jobs do."""

    def say(self, kind: str, message: str) -> None:
        """``kind`` is note, warning, failed or refused."""

    def advance(self, task: Task, seconds: float | None) -> None:
        """A fold has finished or, without ``seconds``, failed."""

    def tick(self) -> None:
        """Called about twice a second."""


class Run:
    def __init__(
        self,
        jobs: list[list[Task]],
        output: Path,
        store: Store,
        observer: Observer,
        limits: Limits | None = None,
    ):
        self.jobs, self.output, self.store, self.observer = jobs, output, store, observer
        self.limits = limits or Limits()
        self.folds_path, self.limits_path = output / FOLDS_FILE, output / LIMITS_FILE
        self._over_limit: dict[int, Fold] = {}  # by the planned job's id
        self.failures: dict[str, str] = {}  # by key
        self._rows: dict[int, Fold] = {}  # by the task's id: two names may share a record
        self.labels_per_row: dict[str, tuple[float, float]] = {}  # predicted and true, by key
        self._tasks: dict[str, list[Task]] = defaultdict(list)
        self._said: set[str] = set()
        self._published_at, self._n_published = time.monotonic(), 0
        for tasks in jobs:
            for task in tasks:
                self._tasks[task.key].append(task)
        planned = {id(task.planned): task.planned for tasks in jobs for task in tasks}
        self._columns = {number: columns_of_job(job) for number, job in planned.items()}
        self._check_folds_file()

    def rows(self, tasks: list[Task]) -> list[Fold]:
        return [self._rows[id(task)] for task in tasks if id(task) in self._rows]

    def rows_with_limits(self) -> list[Fold]:
        """As a reader of the output gets them: a passed limit stands for its job's folds."""
        rows = []
        for tasks in self.jobs:
            limit = self._over_limit.get(id(tasks[0].planned))
            rows += [limit] if limit else self.rows(tasks)
        return rows

    def take_stock(self, read_only: bool = False) -> None:
        """Read the records that are there already."""
        for key in self._tasks:
            self._collect(key, read_only)

    def remaining(self, datasets: Datasets, check_sizes: bool = True) -> list[Task]:
        """The folds to fit, largest first. Those that cannot fit are failed here and now."""
        remaining: dict[str, Task] = {}
        for tasks in self.jobs:
            unfinished = [t for t in tasks if id(t) not in self._rows and t.record is None]
            if not unfinished:
                continue
            planned, job = tasks[0].planned, tasks[0].job
            try:
                peak = peak_bytes(planned) if check_sizes else 0
            except InputError as refusal:
                is_too_large = isinstance(refusal, TooLarge)
                if is_too_large:
                    self._note_limit(unfinished[0], out_of_memory(str(refusal)), datasets)
                if len(self.jobs) == 1 and not (is_too_large and self.limits.accept_limits):
                    raise InputError(f"{job.description}: {refusal}") from refusal
                self.observer.say("refused", f"{job.description}: {refusal}")
                self.failures.update({task.key: str(refusal) for task in unfinished})
                continue
            datasets.split(job, planned.data.fingerprint)  # so that it is refused before any fit
            remaining.update({task.key: replace(task, peak_bytes=peak) for task in unfinished})
        # Within a data set every method gets its turn early, which shows failures and costs soon.
        return sorted(remaining.values(), key=lambda t: (-work(t), t.job.dataset, t.repeat, t.fold))

    def fit(self, tasks: list[Task], n_workers: int, datasets: Datasets) -> None:
        with closing(Pool(tasks, n_workers, self.store, datasets, self.limits).run()) as events:
            for event in events:
                if isinstance(event, str):
                    self._say_once("note", event, event)
                elif isinstance(event, Outcome) and event.failure:
                    self._note_limit(event.task, event.failure, datasets)
                    self._write_failure(event.task, event.failure)
                    self._fail(event.task, event.failure.message)
                elif isinstance(event, Outcome) and not self._finish(event.task):
                    self._fail(event.task, "its record could not be read back; check the disk")
                self._keep_up()

    def store_ready_records(self) -> int:
        """Store the records that came with their tasks, and say how many there are."""
        ready = {key: tasks[0].record for key, tasks in self._tasks.items() if tasks[0].record}
        for key, record in ready.items():
            if not self.rows(self._tasks[key]):
                metrics = {"code": metrics_code(), **measure(record)}
                self.store.write(key, replace(record, meta={**record.meta, "metrics": metrics}))
                if not self._collect(key):
                    raise OSError(f"{self.store.path(key)} could not be read back; check the disk")
        return len(ready)

    def follow(self, tasks: list[Task]) -> None:
        """Take note of what other processes have done with these tasks since the last call."""
        for task in tasks:
            if task.key in self.failures or self.rows(self._tasks[task.key]) or self._finish(task):
                continue
            with suppress(FileNotFoundError):
                self._fail(task, self.failure_path(task).read_text("utf-8").splitlines()[1])
        self._keep_up()

    def publish(self) -> None:
        """Bring folds.csv and limits.csv up to date."""
        self._published_at = time.monotonic()
        rows = list(self._rows.values())
        if len(rows) > self._n_published:
            add_folds(self.folds_path, rows)
            self._n_published = len(rows)
        if self._over_limit or self.limits_path.exists():
            counts = Counter(id(t.planned) for tasks in self.jobs for t in tasks if self.rows([t]))
            finished = {
                configuration_of(columns)
                for job, columns in self._columns.items()
                if counts[job] == n_planned(columns)
            }
            update_limits(self.limits_path, list(self._over_limit.values()), finished)

    def accepted_failures(self) -> set[str]:
        """With ``accept_limits``, the keys of the folds whose failure limits.csv has recorded.

        The file is asked because a launcher's jobs may have written it.
        """
        rows = read_rows(self.limits_path) if self.limits.accept_limits else []
        recorded = {(configuration_of(row), row["cause"]) for row in rows}
        return {
            key
            for key, cause in self.failures.items()
            if (configuration_of(self._columns[id(self._tasks[key][0].planned)]), cause) in recorded
        }

    def publish_unless_in_use(self) -> None:
        try:
            self.publish()
        except FileInUse:
            text = f"{self.folds_path} is open in another program; the run goes on, but close it"
            self._say_once("warning", text, text)

    def outdated(self) -> list[str]:
        """What folds.csv still holds from other editions of this run's data sets and methods."""
        data = {own["dataset"]: own for own in self._columns.values()}
        code = defaultdict(set)
        for tasks in self.jobs:
            method = tasks[0].job.method
            name = method.algorithm, method.base_learner, bool(method.tuning)
            code[name].add(tasks[0].planned.code_hash)
        titles = []
        for row in read_rows(self.folds_path):
            current = code.get((row["algorithm"], row["base_learner"], bool(row["tuned"])))
            own = data.get(row["dataset"], row)
            other_data = any(
                row[name] not in ("", own[name]) for name in ("data_hash", "content_hash")
            )
            if other_data or (current and row["code_hash"] not in current):
                titles.append(f"{row['algorithm']} on {row['dataset']}")
        return list(dict.fromkeys(titles))

    def failure_path(self, task: Task) -> Path:
        return self.output / "failures" / f"{task.key}.txt"

    def _check_folds_file(self) -> None:
        """Before any fit, refuse a file that we cannot add to, or whose rows we would displace."""
        try:
            rows = read_rows(self.folds_path)
            read_rows(self.limits_path)
        except InputError as error:
            raise InputError(
                f"{error}. Move the file away or choose another output; finished folds come back "
                "from their records"
            ) from error
        ours = {own["dataset"]: own for own in self._columns.values()}
        for row in rows:
            own = ours.get(row["dataset"], row)
            if row["origin"] not in ("", own["origin"]) and row["data_hash"] != own["data_hash"]:
                raise InputError(
                    f"{self.folds_path} already has other data called {row['dataset']} (another "
                    "file or frame, or other options); give these a dataset.name of their own, "
                    "or choose another output"
                )

    def _keep_up(self) -> None:
        self.observer.tick()
        if time.monotonic() - self._published_at > _PUBLISH_SECONDS:
            self.publish_unless_in_use()

    def _collect(self, key: str, read_only: bool = False) -> bool:
        try:
            record = self.store.read(key)
        except DamagedRecord as path:
            self.observer.say("warning", f"the record {path} is damaged; its fold will be refitted")
            if not read_only:
                self.store.path(key).unlink(missing_ok=True)
            return False
        if record is None:
            return False
        for task in self._tasks[key]:
            self._rows[id(task)] = row_of(self._columns[id(task.planned)], record)
        self.labels_per_row[key] = (
            labels_per_row(record.predictions, record.known),
            labels_per_row(record.truth, record.known),
        )
        for text in record.meta["warnings"]:
            kind = task.job.method.algorithm + re.sub(r"[\d.e+-]*\d", "", text)
            self._say_once("warning", f"{task.job.description}: {text}", kind)
        return True

    def _finish(self, task: Task) -> bool:
        if not self._collect(task.key):
            return False
        self.failure_path(task).unlink(missing_ok=True)
        row = self.rows(self._tasks[task.key])[0]
        self.observer.advance(task, row["fit_seconds"] + row["predict_seconds"])
        return True

    def _note_limit(self, task: Task, failure: Failure, datasets: Datasets) -> None:
        for named in self._tasks[task.key] if failure.over_limit else ():
            if id(named.planned) not in self._over_limit:
                self._over_limit[id(named.planned)] = limit_row(named, failure, datasets)

    def _write_failure(self, task: Task, failure: Failure) -> None:
        text = f"{task.description}\n{failure.message}\n\n{failure.details}"
        write_atomically(self.failure_path(task), text.encode(errors="replace"))

    def _fail(self, task: Task, message: str) -> None:
        self.failures[task.key] = message
        self._say_once("failed", f"{task.description}: {message}", task.job.description + message)
        self.observer.advance(task, None)

    def _say_once(self, kind: str, message: str, topic: str) -> None:
        if topic not in self._said:
            self._said.add(topic)
            self.observer.say(kind, message)
