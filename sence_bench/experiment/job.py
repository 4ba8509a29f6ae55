"""A job is one configuration, fully resolved; a task is one fold of it."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from sence_bench.experiment.fold.building import Config
from sence_bench.protocol import Protocol

if TYPE_CHECKING:
    from sence_bench.experiment.code_identity import Code


@dataclass(frozen=True)
class Method:
    algorithm: str
    title: str  # as tables show it
    base_learner: str  # empty if the algorithm has none
    config: Config  # builds the estimator, base learner included
    tuning: Config | None
    params: Config  # as written to folds.csv
    variant: str
    unlisted: Config  # what is in ``config`` but not in ``params``
    missing: str = ""  # what to install, if the method cannot run without it

    @property
    def description(self) -> str:
        learner = "" if self.base_learner in ("", "svm") else self.base_learner
        details = ", ".join(filter(None, [learner, self.variant]))
        return f"{self.algorithm} ({details})" if details else self.algorithm


@dataclass(frozen=True)
class Job:
    dataset: str
    dataset_config: Config  # for a Dataset given in Python, "in_memory" holds its arrays' hash
    method: Method
    protocol: Protocol
    stability: bool  # whether its records keep the clusters, to be compared between seeds

    @property
    def description(self) -> str:
        return f"{self.method.description} on {self.dataset}"


@dataclass(frozen=True)
class Limits:
    """What one fold may take. The fields are named as the run's keys are."""

    timeout: float | None = None
    memory_gib: float | None = None
    accept_limits: bool = False


@dataclass(frozen=True)
class DataSummary:
    """What planning and folds.csv need to know of a data set, so that neither has to load it."""

    fingerprint: str  # of the files and the recipe
    arrays: str  # of every bit of the arrays that came of them
    content: str  # the same, but for the bits that depend on the processor
    statistics: dict[str, Any]
    label_names: list[str]
    n_train: int | None
    n_stored: int | None  # the values in X, if it is sparse
    n_bytes: int
    reading: str  # how its source was understood
    notes: list[str]

    @property
    def shape(self) -> tuple[int, int, int]:
        return self.statistics["rows"], self.statistics["features"], self.statistics["labels"]


@dataclass(frozen=True)
class PlannedJob:
    job: Job
    data: DataSummary
    code_hash: str
    versions: dict[str, str]
    code: "Code" = field(repr=False)  # the files behind ``code_hash``, for a worker to check


@dataclass(frozen=True)
class Task:
    planned: PlannedJob
    repeat: int
    fold: int
    key: str  # names the record
    peak_bytes: int = 0

    @property
    def job(self) -> Job:
        return self.planned.job

    @property
    def description(self) -> str:
        repeat = f" of repeat {self.repeat}" if self.job.protocol.n_repeats > 1 else ""
        return f"{self.job.description}, fold {self.fold}{repeat}"
