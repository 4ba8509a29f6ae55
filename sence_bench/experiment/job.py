"""A job is one configuration, fully resolved; a task is one fold of it."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from sence_bench.model.building import Config
from sence_bench.model.fitting import ModelConfig
from sence_bench.protocol import Protocol, gets_tuned_timeout

if TYPE_CHECKING:
    from sence_bench.experiment.code_identity import Code
    from sence_bench.results.records import Record, Store


@dataclass(frozen=True)
class ScoreFiles:
    """A directory of scores that were computed elsewhere, with a file for each data set."""

    path: str
    threshold: float | None


@dataclass(frozen=True)
class Method:
    """Where a job's scores come from: an estimator to fit, or else ``files``."""

    algorithm: str
    title: str  # as tables show it
    params: Config  # as written to folds.csv
    variant: str  # the parameters that differ from the defaults, in words
    marks: dict[str, bool]  # columns of folds.csv, such as "reconstruction"
    base_learner: str = ""
    config: Config = field(default_factory=dict)  # builds the estimator, base learner included
    tuning: Config | None = None
    unlisted: Config = field(default_factory=dict)  # what is in ``config`` but not in ``params``
    missing: str = ""  # what to install, if the method cannot run without it
    files: ScoreFiles | None = None

    @property
    def description(self) -> str:
        learner = "" if self.base_learner == "svm" else self.base_learner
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

    @property
    def is_catalogue_set(self) -> bool:
        """Whether its rows come from the catalogue alone. Their folds must never change."""
        config = self.dataset_config
        has_users_rows = any(config.get(key) for key in ("in_memory", "path", "test_path"))
        return config.get("standing") not in (None, "user") and not has_users_rows

    @property
    def model_config(self) -> ModelConfig:
        return ModelConfig(
            estimator=self.method.config,
            tuning=self.method.tuning,
            scaling=self.protocol.scaling,
            thresholds=self.protocol.thresholds,
            copies=self.protocol.copies,
            near_copies=self.protocol.copies == "together" and not self.is_catalogue_set,
            unknown=self.protocol.unknown,
        )


@dataclass(frozen=True)
class Limits:
    """What one fold may take. The fields are named as the run's keys are."""

    timeout: float | None = None
    memory_gib: float | None = None
    accept_limits: bool = False
    tuned_timeout: float | None = None

    def time_for(self, method: Method) -> tuple[str, float | None]:
        """The key that limits the seconds of this method's folds, and its value."""
        if self.tuned_timeout and gets_tuned_timeout(method.algorithm, bool(method.tuning)):
            return "tuned_timeout", self.tuned_timeout
        return "timeout", self.timeout


@dataclass(frozen=True)
class DataSummary:
    """What planning and folds.csv need to know of a data set, so that neither has to load it."""

    fingerprint: str  # of the files and the recipe
    exact: str  # of every bit that a fold starts from
    content: str  # of the arrays, but for the bits that depend on the processor
    statistics: dict[str, Any]
    label_names: list[str]
    n_train: int | None
    n_stored: int | None  # the values in X, if it is sparse
    n_bytes: int
    n_with_copies: int  # the rows whose features another row has too
    has_unknown: bool
    has_times: bool
    n_tfidf: int  # the columns of X that are TF-IDF
    reading: str  # how its source was understood
    notes: list[str]

    @property
    def shape(self) -> tuple[int, int, int]:
        return self.statistics["rows"], self.statistics["features"], self.statistics["labels"]


@dataclass(frozen=True)
class PlannedJob:
    number: int  # its place in the plan
    job: Job
    data: DataSummary
    needs_out_of_fold: bool
    source_hash: str  # of the method's code and libraries
    code_hash: str  # the same, unless the method was seen to change without them
    versions: dict[str, str]
    code: "Code" = field(repr=False)  # the files behind the hashes, for a worker to check
    # What the variables of the user's modules hold in the calling program, by module.
    variables: dict[str, dict[str, str]] = field(default_factory=dict, repr=False)


@dataclass(frozen=True)
class Task:
    planned: PlannedJob
    repeat: int
    fold: int
    key: str  # names the record
    fit_key: str  # names the fit, which serves every rule of thresholds
    peak_bytes: int = 0
    record: "Record | None" = field(default=None, repr=False)  # if it takes no fit to make

    @property
    def job(self) -> Job:
        return self.planned.job

    @property
    def place(self) -> tuple[int, int, int]:
        """Tells the tasks of a plan apart. Their keys do not: two names may share a record."""
        return self.planned.number, self.repeat, self.fold

    def store_of_fit(self, store: "Store") -> "Store":
        """Where its fit goes, under ``fit_key``."""
        return store.fits if self.planned.needs_out_of_fold else store

    @property
    def description(self) -> str:
        repeat = f" of repeat {self.repeat}" if self.job.protocol.n_repeats > 1 else ""
        return f"{self.job.description}, fold {self.fold}{repeat}"
