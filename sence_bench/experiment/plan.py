"""From jobs to fold tasks, each with the key of its record."""

import platform
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from math import ceil
from typing import Any

from sence_bench._utils.errors import InputError
from sence_bench._utils.hashing import digest
from sence_bench.data.dataset import DatasetUnavailable
from sence_bench.experiment.code_identity import Code, CodeIndex
from sence_bench.experiment.datasets import Datasets
from sence_bench.experiment.job import DataSummary, Job, Method, PlannedJob, Task
from sence_bench.experiment.variables import variables_of
from sence_bench.model.groups import copies_note
from sence_bench.model.preprocessing import N_TEXT_COMPONENTS
from sence_bench.model.suitability import (
    gets_reduced_text,
    leaves_out_unknown,
    reduction_note,
    unknown_labels_refusal,
)
from sence_bench.model.tuning import suitable_points
from sence_bench.protocol import SETTINGS
from sence_bench.results.records import Store
from sence_bench.threshold_rules import ThresholdRule


@dataclass
class Plan:
    tasks: list[list[Task]] = field(default_factory=list)  # job by job
    skipped: dict[str, str] = field(default_factory=dict)  # data set or method -> why
    notes: list[str] = field(default_factory=list)


def make_plan(jobs: list[Job], datasets: Datasets, from_python: bool = False) -> Plan:
    """``from_python`` says that the caller may have changed the variables of its modules."""
    plan = Plan()
    index = CodeIndex()
    summaries: dict[str, DataSummary] = {}  # by the data set's name
    codes: dict[str, dict[str, Any]] = {}  # by the method, as text
    distinct: dict[str, list[Task]] = {}
    for job in jobs:
        method = job.method
        if method.missing:
            plan.skipped[method.algorithm] = method.missing
            continue
        try:
            data = datasets.summary(job)
        except DatasetUnavailable as reason:
            plan.skipped[job.dataset] = str(reason)
            continue
        if job.dataset not in summaries:
            summaries[job.dataset] = data
            plan.notes.extend(f"{job.dataset}: {note}" for note in _notes(job, data))
        elif summaries[job.dataset].fingerprint != data.fingerprint:
            raise InputError(
                f"two different data sets are both called {job.dataset}; "
                "run them one by one, each with its own dataset.name"
            )
        if repr(method) not in codes:
            codes[repr(method)] = _code_of(method, index, datasets.store, from_python)
        if method.config and gets_reduced_text(method.config, data.n_tfidf):
            plan.notes.append(f"{job.dataset}: {reduction_note(method.description)}")
        job = _fitted_to(_with_rule_for_unknown(job, data), data)
        if repr(job) not in distinct:
            needs_scores = _needs_out_of_fold(job, data)
            planned = PlannedJob(len(distinct), job, data, needs_scores, **codes[repr(method)])
            distinct[repr(job)] = _tasks(planned)
    if not distinct:
        raise InputError(next(iter(plan.skipped.values())))
    plan.tasks = list(distinct.values())
    return plan


def _code_of(method: Method, index: CodeIndex, store: Store, from_python: bool) -> dict[str, Any]:
    """The fields of a ``PlannedJob`` that depend on its method alone."""
    code = index.of_method(method.config, method.tuning) if method.config else Code()
    source_hash = digest(code.hash, method.unlisted)
    ours = {"python": platform.python_version(), "sence-bench": version("sence-bench")}
    return {
        "code": code,
        "source_hash": source_hash,
        "code_hash": store.recall(source_hash) or source_hash,  # see recheck.py
        "versions": ours | code.libraries,
        "variables": variables_of(code.users_modules) if from_python else {},
    }


def peak_bytes(planned: PlannedJob) -> int:
    """An estimate of one fold's memory. Raises ``InputError`` if the method refuses the size."""
    job, data = planned.job, planned.data
    rows, features, labels = data.shape
    n_train = data.n_train or rows - rows // job.protocol.n_folds
    n_train = ceil(job.protocol.train_share * n_train)
    n_stored = data.n_stored if job.protocol.scaling != "standard" or data.n_tfidf else None
    if gets_reduced_text(job.method.config, data.n_tfidf):
        features, n_stored = features - data.n_tfidf + N_TEXT_COMPONENTS, None
    points = suitable_points(
        job.method.config, job.method.tuning, (n_train, features, labels, n_stored)
    )
    # Of a method that gives no estimate we know only that it may get dense copies of the data.
    unknown = 3 * 8 * rows * (features - data.n_tfidf if n_stored else features)
    return int(max(estimate or unknown for _, estimate in points)) + 3 * data.n_bytes


def work(task: Task) -> float:
    """A rough measure of a fold's cost, for ordering tasks and guessing the time left."""
    rows, features, labels = task.planned.data.shape
    return rows**1.5 * (labels + features / 100)


def _with_rule_for_unknown(job: Job, data: DataSummary) -> Job:
    """The job, with ``unknown=negative`` only if its method will really train that way."""
    config = job.method.config
    if not data.has_unknown or not config or leaves_out_unknown(config):
        return replace(job, protocol=replace(job.protocol, unknown=None))
    if job.protocol.unknown is None:
        raise unknown_labels_refusal(job.dataset, job.method.description)
    return job


def _needs_out_of_fold(job: Job, data: DataSummary) -> bool:
    """Also refuses thresholds for a label that the data set does not have."""
    if job.protocol.thresholds is None or job.method.files:
        return False
    ThresholdRule.parse(job.protocol.thresholds).check_labels(data.label_names)
    return job.model_config.needs_out_of_fold


def _fitted_to(job: Job, data: DataSummary) -> Job:
    """The job with the kind of split that the data asks for; refused if rows are too few."""
    rows = data.shape[0]
    protocol = job.protocol
    tuning = job.method.tuning
    if data.n_train is not None:
        protocol = protocol.for_a_given_split()
    elif data.has_times:
        protocol = protocol.for_folds_by_time()
    elif rows < protocol.n_folds:
        raise InputError(
            f"{job.dataset} has {rows} rows, too few for {protocol.n_folds} folds; lower cv.folds"
        )
    n_train = data.n_train or rows - ceil(rows / protocol.n_folds)
    if tuning and n_train < tuning["folds"]:
        raise InputError(
            f"{job.dataset} has {n_train} training rows, too few for {tuning['folds']} inner "
            "folds; lower algorithm.tuning.folds"
        )
    return replace(job, protocol=protocol)


def _tasks(planned: PlannedJob) -> list[Task]:
    job, data, protocol = planned.job, planned.data, planned.job.protocol
    before_thresholds = replace(protocol, thresholds=None)
    common = digest(
        [data.fingerprint, data.exact, data.n_train, job.is_catalogue_set],
        {s.key: getattr(before_thresholds, s.name) for s in SETTINGS if s.changes_fit},
        [job.method.config, job.method.tuning, job.method.files, planned.code_hash],
        job.stability,  # only then do the records hold the clusters
    )
    tasks = []
    for repeat in range(protocol.n_repeats):
        for fold in range(protocol.first_folds or protocol.n_folds):
            fit_key = digest(common, repeat, fold)
            key = fit_key if protocol.thresholds is None else digest(fit_key, protocol.thresholds)
            tasks.append(Task(planned, repeat, fold, key, fit_key))
    return tasks


def _notes(job: Job, data: DataSummary) -> list[str]:
    notes = list(data.notes)
    if data.n_train is not None:
        tested = data.shape[0] - data.n_train
        notes.append(
            f"the given split ({data.n_train} training and {tested} test rows) replaces CV"
        )
        return notes
    if data.has_times:
        notes.append("the folds follow time: each trains only on rows before those that it tests")
    if note := copies_note(data.n_with_copies, data.shape[0], job.protocol.copies):
        notes.append(note)
    return notes
