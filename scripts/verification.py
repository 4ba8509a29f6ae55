"""Whether the committed results still describe the code: refit some folds, and compare.

With the processor and the libraries that made a row, the refit must give the same numbers.
Elsewhere rounding differs, and can send a fit another way. Then a small difference passes, and
after a larger one all folds of that configuration are refitted and their means compared.

In a neural network that difference grows with each epoch, until it moves even the mean. So the fold
that stopped earliest is refitted first. If it differs, all are, and the median difference counts.
"""

import math
import re
import tempfile
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean, median_low
from typing import Any

from scripts.contributions import contributed_jobs
from sence_bench._utils.errors import InputError
from sence_bench._utils.wording import counted
from sence_bench.analysis.trials import ROUNDING
from sence_bench.api.progress import Display
from sence_bench.config.files import Configs
from sence_bench.config.request import Request
from sence_bench.config.resolution import resolve
from sence_bench.experiment.datasets import Datasets
from sence_bench.experiment.job import Job
from sence_bench.experiment.plan import make_plan
from sence_bench.experiment.run import Run
from sence_bench.experiment.workers.capacity import granted_cores
from sence_bench.metrics import METRICS
from sence_bench.results.folds_file import FOLDS_FILE, FoldRow, configuration_of, read_rows
from sence_bench.results.records import Store
from sence_bench.results.shipped import contributed_to

_SAME = 1e-6
_SMALL_ROWS = 1000
_SMALL_SECONDS = 1.0
_MOST_SECONDS = 8.0  # a slower fold is refitted only on request


@dataclass(frozen=True)
class _Check:
    study: str
    job: Job
    rows: list[FoldRow]  # the committed folds to refit
    all_rows: list[FoldRow]  # of the same configuration


def verify(
    results: Path, configs: Configs, large: bool = False, algorithms: Collection[str] = ()
) -> list[str]:
    """A line for each fault in ``results/<study>`` and its contributions; none if all is well."""
    faults = []
    checks = []
    studies = [file.parent for file in sorted(results.glob(f"*/{FOLDS_FILE}"))]
    contributions = [directory for study in studies for directory in contributed_to(study)]
    for directory in studies + [d for d in contributions if d.name in algorithms or not algorithms]:
        study = directory.relative_to(results).as_posix()
        rows = read_rows(directory / FOLDS_FILE)
        if directory in studies:
            described = resolve(Request(experiments=[study]), configs).jobs
            rows = [row for row in rows if row["algorithm"] in algorithms or not algorithms]
        else:
            try:
                described = contributed_jobs(directory, contributions, configs)
            except InputError as fault:
                faults.append(f"{study}: {fault}")
                continue
        if any(job.method.files for job in described):
            faults.append(f"{study}: imported scores cannot be refitted, and so not verified")
            continue
        jobs = {_configuration(job): job for job in map(_as_planned, described)}
        groups = _grouped(rows, configuration_of)
        strays = [own[0] for name, own in groups.items() if name not in jobs]
        faults += [f"{study}: its config does not describe {_place(row)}" for row in strays]
        chosen = [
            min(own, key=_best_epoch)
            for name, own in groups.items()
            if name in jobs and not _draws_from_last_bits(own[0], jobs[name])
        ]
        for row in _sample(chosen, large):
            name = configuration_of(row)
            checks.append(_Check(study, jobs[name], [row], groups[name]))
    if not (checks or faults):
        raise InputError(f"{results} holds no results to verify")
    n_rounded = 0
    while checks:
        doubtful = []
        for check, new in _refit(checks):
            gap, text = (math.inf, new) if isinstance(new, str) else _difference(check.rows, new)
            elsewhere = math.isfinite(gap) and not _made_alike(check.rows[0], new[0])
            if gap <= (ROUNDING if elsewhere else _SAME):
                n_rounded += gap > _SAME
            elif elsewhere and len(check.rows) < len(check.all_rows):
                doubtful.append(replace(check, rows=check.all_rows))
            else:
                faults.append(f"{check.study}: {_place(check.rows[0])}: {text}")
        checks = doubtful
    if n_rounded:
        print(
            f"{n_rounded} of them may come from another processor, and differ by under {ROUNDING}."
        )
    return faults


def _configuration(job: Job) -> tuple[str, ...]:
    return configuration_of(
        {"dataset": job.dataset, **vars(job.method), **job.protocol.by_column()}
    )


def _as_planned(job: Job) -> Job:
    is_given = any(job.dataset_config.get(key) for key in ("given_split", "test_path"))
    return replace(job, protocol=job.protocol.for_a_given_split()) if is_given else job


def _place(row: FoldRow) -> str:
    details = ", ".join(filter(None, [row["base_learner"], row["variant"]]))
    method = f"{row['algorithm']} ({details})" if details else row["algorithm"]
    return f"{method} on {row['dataset']}"


def _best_epoch(row: FoldRow) -> int:
    """0 unless the method is a network."""
    return row["diagnostics"].get("best_epoch", 0)


def _draws_from_last_bits(row: FoldRow, job: Job) -> bool:
    """LPLC seeds its jitter by a row's bits, and a PCA's differ between processors."""
    has_jitter = row["diagnostics"].get("block_variant") == 0
    return has_jitter and bool(job.dataset_config.get("pca_variance"))


def _sample(rows: list[FoldRow], large: bool) -> Iterator[FoldRow]:
    """For each kind of fit, its smallest set and one more small one; if ``large``, all its sets.

    Fits that differ only in the value of a number, as in a sweep, are of one kind.
    """

    def kind(row: FoldRow) -> tuple[str, ...]:
        variant = re.sub(r"=[-+.e\d]+", "", row["variant"])
        return row["algorithm"], row["base_learner"], variant, row["noise.kind"]

    for own in _grouped(rows, kind).values():
        firsts = [same[0] for same in _grouped(own, lambda row: row["dataset"]).values()]
        smallest, *others = sorted(firsts, key=lambda row: row["rows"] * row["labels"])
        small = [
            row
            for row in others
            if row["rows"] < _SMALL_ROWS
            and row["fit_seconds"] < _SMALL_SECONDS
            and row["diagnostics"].get("converged", True)  # else rounding decides where it stops
        ]
        quick = [row for row in [smallest, *small[-1:]] if row["fit_seconds"] < _MOST_SECONDS]
        yield from [smallest, *others] if large else quick


def _refit(checks: list[_Check]) -> Iterator[tuple[_Check, Any]]:
    """Each check that can be run here, with its new rows or else the cause of their failure."""
    with tempfile.TemporaryDirectory() as directory:
        store = Store(Path(directory, "records"))
        display = Display()
        datasets = Datasets(store, {})
        plan = make_plan([check.job for check in checks], datasets)
        for name, reason in plan.skipped.items():
            display.say("note", f"{name} is not verified: {reason}")
        planned = {(repr(t.job), t.repeat, t.fold): t for tasks in plan.tasks for t in tasks}
        wanted = [
            (check, [planned[repr(check.job), row["repeat"], row["fold"]] for row in check.rows])
            for check in checks
            if (repr(check.job), 0, 0) in planned
        ]
        distinct = {task.place: [task] for _, tasks in wanted for task in tasks}
        run = Run(list(distinct.values()), Path(directory), store, display)
        remaining = run.remaining(datasets)
        n_workers = granted_cores()
        print(f"Refitting {len(remaining)} of the committed folds.", flush=True)
        with display.following(remaining, 0, n_workers):
            run.fit(remaining, n_workers, datasets)
    for check, tasks in wanted:
        failures = [run.failures[task.key] for task in tasks if task.key in run.failures]
        yield check, failures[0] if failures else run.rows(tasks)


def _made_alike(old: FoldRow, new: Any) -> bool:
    return (old["machine"], old["versions"]) == (new["machine"], new["versions"])


def _difference(old: list[FoldRow], new: list[FoldRow]) -> tuple[float, str]:
    """The largest change in a metric's mean over the folds, as a number and in words."""
    if len(old) > 1 and _best_epoch(old[0]):
        return median_low(_difference([a], [b]) for a, b in zip(old, new, strict=True))
    for name in ("data_hash", "split", "content_hash"):
        if old[0][name] not in ("", new[0][name]):
            return math.inf, f"the data or the folds are not the same ({name})"
    gaps = []
    for name in METRICS:
        pairs = zip(
            (row.get(name, math.nan) for row in old), (row[name] for row in new), strict=True
        )
        if defined := [pair for pair in pairs if not math.isnan(pair[0])]:
            before, now = map(fmean, zip(*defined, strict=True))
            text = f"{name} was {before:.7f} and is {now:.7f}, over {counted(len(old), 'fold')}"
            gaps.append((math.inf if math.isnan(now) else abs(now - before), text))
    return max(gaps)


def _grouped(rows: list[FoldRow], key: Callable[[FoldRow], Any]) -> dict[Any, list[FoldRow]]:
    groups: dict[Any, list[FoldRow]] = {}
    for row in rows:
        groups.setdefault(key(row), []).append(row)
    return groups
