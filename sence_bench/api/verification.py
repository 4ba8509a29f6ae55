"""Whether the committed results still describe the code: refit some folds, and compare."""

import math
import re
import tempfile
from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path

from sence_bench.api.progress import Display
from sence_bench.config.files import Configs
from sence_bench.config.overrides import Overrides
from sence_bench.config.resolution import resolve
from sence_bench.errors import InputError
from sence_bench.experiment.datasets import Datasets
from sence_bench.experiment.job import Job, Task
from sence_bench.experiment.plan import make_plan
from sence_bench.experiment.run import Run
from sence_bench.experiment.workers.capacity import granted_cores
from sence_bench.metrics import METRICS
from sence_bench.results.folds_file import FOLDS_FILE, Fold, read_rows
from sence_bench.results.merging import configuration_of
from sence_bench.results.records import Store

TOLERANCE = 1e-6
_N_SMALL_SETS = 2
_SMALL_SECONDS = 1.0


def verify(
    results: Path, configs: Configs, large: bool = False, algorithms: Collection[str] = ()
) -> list[str]:
    """What no longer holds of ``results/<study>/folds.csv``; nothing if all is well."""
    faults, samples = [], []
    for file in sorted(results.glob(f"*/{FOLDS_FILE}")):
        study = file.parent.name
        jobs = resolve(Overrides(experiments=[study]), configs).jobs
        described = {_configuration(job): job for job in jobs}
        rows = [row for row in read_rows(file) if row["algorithm"] in algorithms or not algorithms]
        known = [row for row in rows if configuration_of(row) in described]
        strays = {_place(row) for row in rows if configuration_of(row) not in described}
        faults += [f"{study}: its config does not describe {place}" for place in sorted(strays)]
        samples += [(study, row, described[configuration_of(row)]) for row in _sample(known, large)]
    if not samples and not faults:
        raise InputError(f"{results} holds no results to verify")
    refitted = _refit([(job, row["fold"]) for _, row, job in samples]) if samples else []
    for (study, row, _), new in zip(samples, refitted, strict=True):
        if fault := new if isinstance(new, str) else _difference(row, new):
            faults.append(f"{study}: {_place(row)}, fold {row['fold']}: {fault}")
    return faults


def _configuration(job: Job) -> tuple[str, ...]:
    return configuration_of(
        {"dataset": job.dataset, **vars(job.method), **job.protocol.by_column()}
    )


def _place(row: Fold) -> str:
    details = ", ".join(filter(None, [row["base_learner"], row["variant"]]))
    return f"{row['algorithm']}{f' ({details})' * bool(details)} on {row['dataset']}"


def _sample(rows: list[Fold], large: bool) -> Iterator[Fold]:
    """For each kind of fit, one fold of its quickest sets; if ``large``, of all its sets.

    Fits that differ only in the value of a number, as in a sweep, are of one kind.
    """
    kinds: dict[tuple[str, ...], dict[str, Fold]] = defaultdict(dict)
    for row in rows:
        variant = re.sub(r"=[-+.e\d]+", "", row["variant"])
        kind = row["algorithm"], row["base_learner"], variant, row["noise.kind"]
        if row["repeat"] == 0:
            kinds[kind].setdefault(row["dataset"], row)
    for by_dataset in kinds.values():
        quickest, *others = sorted(
            by_dataset.values(), key=lambda row: (row["rows"], row["fit_seconds"])
        )
        small = [
            row for row in others if row["fit_seconds"] < _SMALL_SECONDS and row["rows"] < 1000
        ]
        yield from [quickest, *(others if large else small[-(_N_SMALL_SETS - 1) :])]


def _refit(folds: list[tuple[Job, int]]) -> list[Fold | str]:
    """Each fold's new row, or why there is none. No stored fold is used."""
    with tempfile.TemporaryDirectory() as directory:
        store, display = Store(Path(directory, "records")), Display()
        datasets = Datasets(store, {})
        plan = make_plan([job for job, _ in folds], datasets)
        planned = {repr(tasks[0].job): tasks for tasks in plan.tasks}
        tasks: list[Task | None] = [
            planned[repr(job)][fold] if repr(job) in planned else None for job, fold in folds
        ]
        distinct = {id(task): [task] for task in tasks if task}
        run = Run(list(distinct.values()), Path(directory), store, display)
        remaining, n_workers = run.remaining(datasets), granted_cores()
        for name, reason in plan.skipped.items():
            display.say("note", f"{name} is not verified: {reason}")
        print(f"Refitting {len(remaining)} of the committed folds.", flush=True)
        with display.following(remaining, 0, n_workers):
            run.fit(remaining, n_workers, datasets, timeout=None)
    return [(run.failures.get(task.key) or run.rows([task])[0]) if task else "" for task in tasks]


def _difference(old: Fold, new: Fold) -> str:
    for name in ("data_hash", "split", "content_hash", "fold_hash"):
        if old[name] and old[name] != new[name]:
            return f"the data or the folds are not the same ({name})"
    return ", ".join(
        f"{name} was {old[name]:.7f} and is {new[name]:.7f}"
        for name in METRICS
        if not math.isnan(old.get(name, math.nan)) and not abs(old[name] - new[name]) <= TOLERANCE
    )
