"""A job is one configuration, fully resolved; a task is one fold of it."""

from dataclasses import dataclass

from sence_bench.experiment.fold.building import Config
from sence_bench.experiment.fold.splits import Split


@dataclass(frozen=True)
class Method:
    algorithm: str
    base_learner: str  # empty if the algorithm has none
    config: Config  # builds the estimator, base learner included
    tuning: Config | None
    params: Config  # as written to folds.csv
    variant: str
    unlisted: Config  # what is in ``config`` but not in ``params``

    @property
    def title(self) -> str:
        learner = "" if self.base_learner in ("", "svm") else self.base_learner
        details = ", ".join(filter(None, [learner, self.variant]))
        return f"{self.algorithm} ({details})" if details else self.algorithm


@dataclass(frozen=True)
class Job:
    dataset: str
    dataset_config: Config
    method: Method
    seed: int
    split: Split
    scaling: str
    ties: str
    stability: bool  # whether its records keep the clusters, to be compared between seeds

    @property
    def title(self) -> str:
        return f"{self.method.title} on {self.dataset}"


@dataclass(frozen=True)
class DataSummary:
    """What planning and folds.csv need to know of a data set, so that neither has to load it."""

    fingerprint: str  # of the files and the recipe
    content: str  # of the arrays that came of them
    statistics: dict[str, float]
    n_train: int | None
    n_bytes: int
    notes: list[str]

    @property
    def shape(self) -> tuple[int, int, int]:
        rows, features, labels = (int(self.statistics[n]) for n in ("rows", "features", "labels"))
        return rows, features, labels


@dataclass(frozen=True)
class PlannedJob:
    job: Job
    data: DataSummary
    code_hash: str
    versions: dict[str, str]
    reconstruction: bool
    foreign_numba: bool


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
    def title(self) -> str:
        repeat = f" of repeat {self.repeat}" if self.job.split.repeats > 1 else ""
        return f"{self.job.title}, fold {self.fold}{repeat}"
