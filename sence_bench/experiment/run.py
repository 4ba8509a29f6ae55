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
from sence_bench.experiment.recording import with_thresholds
from sence_bench.experiment.rows import columns_of_job, limit_row, row_of, with_metrics
from sence_bench.experiment.workers.capacity import out_of_memory
from sence_bench.experiment.workers.messages import Failure
from sence_bench.experiment.workers.pool import Outcome, Pool
from sence_bench.model.rows import labels_per_row
from sence_bench.protocol import n_planned
from sence_bench.results.files import FileInUse, write_atomically
from sence_bench.results.folds_file import (
    FOLDS_FILE,
    LIMITS_FILE,
    FoldRow,
    configuration_of,
    read_rows,
)
from sence_bench.results.merging import add_folds, update_limits
from sence_bench.results.records import DamagedRecord, Record, Store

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
        self.jobs = jobs
        self.output = output
        self.store = store
        self.observer = observer
        self.limits = limits or Limits()
        self.folds_path = output / FOLDS_FILE
        self.limits_path = output / LIMITS_FILE
        self.failures: dict[str, str] = {}  # by key
        self.labels_per_row: dict[str, tuple[float, float]] = {}  # predicted and true, by key
        self._rows: dict[tuple[int, int, int], FoldRow] = {}  # by the task's place
        self._over_limit: dict[int, FoldRow] = {}  # by the job's number
        self._columns: dict[int, FoldRow] = {}  # likewise
        self._served_by: dict[str, list[Task]] = defaultdict(list)  # by the key of their fit
        for task in self._tasks():
            self._served_by[task.fit_key].append(task)
            if task.planned.number not in self._columns:
                self._columns[task.planned.number] = columns_of_job(task.planned)
        self._said: set[str] = set()
        self._published_at = time.monotonic()
        self._n_published = 0
        self._check_folds_file()

    def rows(self, tasks: list[Task]) -> list[FoldRow]:
        return [self._rows[task.place] for task in tasks if task.place in self._rows]

    def rows_with_limits(self) -> list[FoldRow]:
        """As a reader of the output gets them: a passed limit stands for its job's folds."""
        rows = []
        for tasks in self.jobs:
            limit = self._over_limit.get(tasks[0].planned.number)
            rows += [limit] if limit else self.rows(tasks)
        return rows

    def take_stock(self, read_only: bool = False) -> None:
        """Read the records that are there already."""
        for task in self._tasks():
            self._collect(task, read_only)

    def remaining(self, datasets: Datasets, check_sizes: bool = True) -> list[Task]:
        """One task for each fit to make, largest first. One that cannot fit fails here and now."""
        remaining: dict[str, Task] = {}  # by the key of the fit
        for tasks in self.jobs:
            unfinished = [t for t in tasks if t.place not in self._rows and t.record is None]
            if not unfinished:
                continue
            planned = tasks[0].planned
            try:
                peak = peak_bytes(planned) if check_sizes else 0
            except InputError as refusal:
                self._refuse(unfinished, refusal, datasets)
                continue
            # The split is made now, so that a bad one is refused before any fit.
            split = datasets.split(planned.job, planned.data.fingerprint)
            if split.note:
                self.observer.say("note", f"{planned.job.dataset}: {split.note}")
            for task in unfinished:
                if planned.needs_out_of_fold or task.fit_key not in remaining:
                    remaining[task.fit_key] = replace(task, peak_bytes=peak)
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
        ready = [task for task in self._tasks() if task.record]
        for task in self._unfinished(ready):
            assert task.record
            self.store.write(task.key, with_metrics(task.record))
            if not self._collect(task):
                raise OSError(f"{self.store.path(task.key)} could not be read back; check the disk")
        return len({task.key for task in ready})

    def follow(self, tasks: list[Task]) -> None:
        """Take note of what other processes have done with these tasks since the last call."""
        for task in self._unfinished(tasks):
            if task.key in self.failures or self._finish(task):
                continue
            with suppress(FileNotFoundError):
                _, message, *_ = self.failure_path(task).read_text("utf-8").splitlines()
                self._fail(task, message)
        self._keep_up()

    def give_up(self, tasks: list[Task], message: str) -> None:
        """Fail all that still waits for these tasks' fits, unless it has failed already."""
        for task in tasks:
            for waiting in self._waiting_for(task):
                self.failures.setdefault(waiting.key, message)

    def publish(self) -> None:
        """Bring folds.csv and limits.csv up to date."""
        self._published_at = time.monotonic()
        rows = list(self._rows.values())
        if len(rows) > self._n_published:
            add_folds(self.folds_path, rows)
            self._n_published = len(rows)
        if self._over_limit or self.limits_path.exists():
            n_finished = Counter(number for number, _, _ in self._rows)
            finished = {
                configuration_of(columns)
                for number, columns in self._columns.items()
                if n_finished[number] == n_planned(columns)
            }
            update_limits(self.limits_path, list(self._over_limit.values()), finished)

    def accepted_failures(self) -> set[str]:
        """With ``accept_limits``, the keys of the folds whose failure limits.csv has recorded.

        The file is asked because a launcher's jobs may have written it.
        """
        rows = read_rows(self.limits_path) if self.limits.accept_limits else []
        recorded = {(configuration_of(row), row["cause"]) for row in rows}
        accepted = set()
        for task in self._tasks():
            configuration = configuration_of(self._columns[task.planned.number])
            if (configuration, self.failures.get(task.key)) in recorded:
                accepted.add(task.key)
        return accepted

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
        return self.output / "failures" / f"{task.fit_key}.txt"

    def _tasks(self) -> list[Task]:
        return [task for tasks in self.jobs for task in tasks]

    def _unfinished(self, tasks: list[Task]) -> list[Task]:
        return [task for task in tasks if task.place not in self._rows]

    def _waiting_for(self, task: Task) -> list[Task]:
        """The unfinished tasks that this one's fit serves, under other names or thresholds too."""
        return self._unfinished(self._served_by[task.fit_key])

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

    def _collect(self, task: Task, read_only: bool = False) -> bool:
        """Make the task's row, if the store has its record or a fit that gives one."""
        record = self._read(self.store, task.key, read_only)
        if record is None:
            record = self._record_from_fit(task, read_only)
        if record is None:
            return False
        self._rows[task.place] = row_of(self._columns[task.planned.number], record)
        self.labels_per_row[task.key] = (
            labels_per_row(record.predictions, record.known),
            labels_per_row(record.truth, record.known),
        )
        for text in record.meta["warnings"]:
            without_numbers = re.sub(r"[\d.e+-]*\d", "", text)
            topic = task.job.method.algorithm + without_numbers
            self._say_once("warning", f"{task.job.description}: {text}", topic)
        return True

    def _record_from_fit(self, task: Task, read_only: bool) -> Record | None:
        plain = None
        if task.key != task.fit_key:
            plain = self._read(self.store, task.fit_key, read_only)
        fit = self._read(self.store.fits, task.fit_key, read_only)
        if fit is not None and plain is not None:
            # The same fit was made before, without thresholds. One fit has one time in all rows.
            times = {name: plain.meta[name] for name in ("fit_seconds", "predict_seconds")}
            fit = replace(fit, meta=fit.meta | times)
        if fit is None and not task.planned.needs_out_of_fold:
            fit = plain
        if fit is None:
            return None
        record = with_metrics(with_thresholds(fit, task))
        record.meta["key"] = task.key
        if not read_only:
            self.store.write(task.key, record)
        return record

    def _read(self, store: Store, key: str, read_only: bool) -> Record | None:
        try:
            return store.read(key)
        except DamagedRecord as path:
            self.observer.say("warning", f"the record {path} is damaged; its fold will be refitted")
            if not read_only:
                store.path(key).unlink(missing_ok=True)
            return None

    def _finish(self, task: Task) -> bool:
        """Collect all that this task's fit serves. False if the fit is not in the store."""
        for waiting in self._waiting_for(task):
            self._collect(waiting)
        if task.place not in self._rows:
            return False
        self.failure_path(task).unlink(missing_ok=True)
        row = self._rows[task.place]
        self.observer.advance(task, row["fit_seconds"] + row["predict_seconds"])
        return True

    def _refuse(self, tasks: list[Task], refusal: InputError, datasets: Datasets) -> None:
        """Fail a job's tasks before any fit. If it is the run's only job, that is an error."""
        message = f"{tasks[0].job.description}: {refusal}"
        is_too_large = isinstance(refusal, TooLarge)
        if is_too_large:
            self._note_limit(tasks[0], out_of_memory(str(refusal)), datasets)
        if len(self.jobs) == 1 and not (is_too_large and self.limits.accept_limits):
            raise InputError(message) from refusal
        self.observer.say("refused", message)
        self.failures.update({task.key: str(refusal) for task in tasks})

    def _note_limit(self, task: Task, failure: Failure, datasets: Datasets) -> None:
        if not failure.over_limit:
            return
        for waiting in self._waiting_for(task):
            number = waiting.planned.number
            if number not in self._over_limit:
                self._over_limit[number] = limit_row(waiting, failure, datasets)

    def _write_failure(self, task: Task, failure: Failure) -> None:
        text = f"{task.description}\n{failure.message}\n\n{failure.details}"
        write_atomically(self.failure_path(task), text.encode(errors="replace"))

    def _fail(self, task: Task, message: str) -> None:
        for waiting in self._waiting_for(task):
            self.failures[waiting.key] = message
        self._say_once("failed", f"{task.description}: {message}", task.job.description + message)
        self.observer.advance(task, None)

    def _say_once(self, kind: str, message: str, topic: str) -> None:
        if topic not in self._said:
            self._said.add(topic)
            self.observer.say(kind, message)
