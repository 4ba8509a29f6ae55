"""From jobs to fold tasks, each with the key of its record."""

import platform
from dataclasses import asdict, dataclass, field, replace
from importlib.metadata import version
from math import ceil

from sence_bench.data.dataset import DatasetUnavailable
from sence_bench.errors import InputError
from sence_bench.experiment.code_identity import Code, CodeIndex
from sence_bench.experiment.datasets import Datasets
from sence_bench.experiment.fold.building import build, locate, with_values
from sence_bench.experiment.fold.tuning import feasible_points
from sence_bench.experiment.job import DataSummary, Job, Method, PlannedJob, Task
from sence_bench.hashing import digest


@dataclass
class Plan:
    tasks: list[list[Task]] = field(default_factory=list)  # job by job
    unavailable: dict[str, str] = field(default_factory=dict)  # data set -> why
    notes: list[str] = field(default_factory=list)


def make_plan(jobs: list[Job], datasets: Datasets) -> Plan:
    plan, index, summaries = Plan(), CodeIndex(), {}
    codes: dict[int, Code] = {}
    distinct: dict[str, list[Task]] = {}
    ours = {"python": platform.python_version(), "sence-bench": version("sence-bench")}
    for job in jobs:
        try:
            data = datasets.summary(job)
        except DatasetUnavailable as reason:
            plan.unavailable[job.dataset] = str(reason)
            continue
        if job.dataset not in summaries:
            summaries[job.dataset] = data
            plan.notes.extend(f"{job.dataset}: {note}" for note in _notes(data))
        elif summaries[job.dataset].fingerprint != data.fingerprint:
            raise InputError(
                f"two different data sets are both called {job.dataset}; "
                "run them one by one, each with its own dataset.name"
            )
        if id(job.method) not in codes:
            codes[id(job.method)] = index.of_method(job.method.config, job.method.tuning)
        code = codes[id(job.method)]
        planned = PlannedJob(
            job=_fitted_to(job, data),
            data=data,
            code_hash=code_hash(job.method, code),
            versions={**ours, **code.libraries},
            reconstruction=getattr(locate(job.method.config["_target_"]), "_reconstruction", False),
            foreign_numba=code.foreign_numba,
        )
        distinct.setdefault(repr(planned.job), _tasks(planned))
    if not distinct:
        raise InputError(next(iter(plan.unavailable.values())))
    plan.tasks = list(distinct.values())
    return plan


def code_hash(method: Method, code: Code) -> str:
    return digest(code.hash, method.unlisted)


def peak_bytes(planned: PlannedJob) -> int:
    """An estimate of one fold's memory. Raises ``InputError`` if the method refuses the size."""
    job, (rows, features, labels) = planned.job, planned.data.shape
    size = (job.split.n_train or rows - rows // job.split.folds, features, labels)
    grid = job.method.tuning["grid"] if job.method.tuning else {}
    estimators = [
        build(with_values(job.method.config, point), seed=0)
        for point in feasible_points(job.method.config, grid, size)
    ]
    # Of a method that gives no estimate we know only that it may get dense copies of the data.
    unknown = 3 * 8 * rows * features
    fit = max(e._peak_bytes(*size) if hasattr(e, "_peak_bytes") else unknown for e in estimators)
    return int(fit) + 3 * planned.data.n_bytes


def work(task: Task) -> float:
    """A rough measure of a fold's cost, for ordering tasks and guessing the time left."""
    rows, features, labels = task.planned.data.shape
    return rows**1.5 * (labels + features / 100)


def _fitted_to(job: Job, data: DataSummary) -> Job:
    """The job with the split that comes with the data, if any; refused if rows are too few."""
    rows, split, tuning = data.shape[0], job.split, job.method.tuning
    if data.n_train is not None:
        split = replace(split, folds=1, shuffle=False, stratified=False, n_train=data.n_train)
    elif rows < split.folds:
        raise InputError(
            f"{job.dataset} has {rows} rows, too few for {split.folds} folds; lower cv.folds"
        )
    n_train = split.n_train or rows - ceil(rows / split.folds)
    if tuning and n_train < tuning["folds"]:
        raise InputError(
            f"{job.dataset} has {n_train} training rows, too few for {tuning['folds']} inner "
            "folds; lower algorithm.tuning.folds"
        )
    return replace(job, split=split)


def _tasks(planned: PlannedJob) -> list[Task]:
    job, data, split = planned.job, planned.data, planned.job.split
    # A fold is the same however many repeats follow, and whatever seed an unshuffled split has.
    is_random = split.shuffle or split.stratified
    cut = {**asdict(split), "repeats": None, "seed": split.seed if is_random else None}
    method = [job.method.config, job.method.tuning, planned.code_hash]
    if job.stability:  # only these records hold the clusters
        method.append("clusters")
    common = digest(data.fingerprint, data.content, cut, job.scaling, method, job.seed)
    return [
        Task(planned, repeat, fold, digest(common, repeat, fold))
        for repeat in range(split.repeats)
        for fold in range(split.folds)
    ]


def _notes(data: DataSummary) -> list[str]:
    notes = list(data.notes)
    if data.n_train is not None:
        tested = data.shape[0] - data.n_train
        notes.append(
            f"the given split ({data.n_train} training and {tested} test rows) replaces CV"
        )
    return notes
