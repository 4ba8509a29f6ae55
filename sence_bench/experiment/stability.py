"""``stability.csv``: for each fold, how the fits that differ only in their seed compare."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from statistics import fmean

import numpy as np
from sklearn.metrics import adjusted_rand_score

from sence_bench._utils.errors import InputError
from sence_bench._utils.hashing import canonical_json
from sence_bench.experiment.job import Job, Task
from sence_bench.experiment.run import Run
from sence_bench.results.columns import STABILITY_COLUMNS
from sence_bench.results.folds_file import STABILITY_FILE, FoldRow, read_rows, rewrite

_IDENTITY = (
    *("dataset", "algorithm", "base_learner", "params", "split", "scaling"),
    *(column for column in STABILITY_COLUMNS if "." in column),
)


def check_stability(jobs: list[Job], output: Path) -> None:
    """Refuse before any fit what could not be compared, or not be written, after the last."""
    measured = [job for job in jobs if job.stability]
    if not measured:
        return
    seeds = defaultdict(set)
    for job in measured:
        seeds[_without_seed(job)].add(job.protocol.seed)
    for job in measured:
        if len(seeds[_without_seed(job)]) < 2:
            raise InputError(
                f"{job.description}: stability=true needs two or more seeds on one split, "
                "as with -m cv.seed=0 seed=0,1,2"
            )
    read_rows(output / STABILITY_FILE)


def publish_stability(run: Run) -> Path | None:
    """Write the configurations that have finished under all their seeds; keep all other rows."""
    siblings = defaultdict(list)
    for tasks in run.jobs:
        if tasks[0].job.stability:
            siblings[_without_seed(tasks[0].job)].append(tasks)
    finished = [jobs for jobs in siblings.values() if all(len(run.rows(t)) == len(t) for t in jobs)]
    new = [row for jobs in finished for row in _rows(run, jobs)]
    if not new:
        return None
    replaced = set(map(_identity, new))

    def merged(old: list[FoldRow]) -> list[FoldRow]:
        return sorted([row for row in old if _identity(row) not in replaced] + new, key=_identity)

    rewrite(run.output / STABILITY_FILE, merged)
    return run.output / STABILITY_FILE


def _rows(run: Run, jobs: list[list[Task]]) -> Iterator[FoldRow]:
    for tasks in zip(*sorted(jobs, key=lambda tasks: tasks[0].job.protocol.seed), strict=True):
        records = list(filter(None, (run.store.read(task.key) for task in tasks)))
        if len(records) < len(tasks):
            raise InputError(
                f"a record of {tasks[0].description} has gone; run the same command again"
            )
        clusters = [record.clusters for record in records if record.clusters is not None]
        measures = {
            "seeds": [task.job.protocol.seed for task in tasks],
            "agreement": cluster_agreement(clusters) if len(clusters) == len(records) else None,
            "score_spread": score_spread([record.scores for record in records]),
            "flips": flipped_share([record.predictions for record in records]),
        }
        row = run.rows(list(tasks))[0] | measures
        yield {column: row[column] for column in STABILITY_COLUMNS}


def _without_seed(job: Job) -> str:
    return repr(replace(job, protocol=replace(job.protocol, seed=0)))


def _identity(row: FoldRow) -> tuple[str, ...]:
    return tuple(canonical_json(row[column]) for column in _IDENTITY)


def cluster_agreement(fits: Sequence[np.ndarray]) -> float | None:
    """The mean adjusted Rand index over the pairs of fits and the sides of all labels.

    A side that no fit divides would agree by default, and is left out.
    """
    indices = []
    for clusters in np.stack(fits, axis=1):
        for side in (clusters[:, clusters[0] > 0], clusters[:, clusters[0] < 0]):
            if (side != side[:, :1]).any():
                indices += [adjusted_rand_score(*pair) for pair in combinations(side, 2)]
    return fmean(indices) if indices else None


def score_spread(fits: Sequence[np.ndarray]) -> float:
    """A score's deviation between fits, as a share of the deviation of all its label's scores.

    It is 0 if the fits agree, and near 1 if a score says nothing about its row. The mean is over
    the labels whose scores vary at all.
    """
    scores = np.stack(fits)
    scores = scores[:, :, np.ptp(scores, axis=(0, 1)) > 0]
    if not scores.size:
        return 0.0
    between = (scores - scores[0]).var(axis=0, ddof=1).mean(axis=0)
    return float(np.sqrt(between / scores.var(axis=(0, 1), ddof=1)).mean())


def flipped_share(fits: Sequence[np.ndarray]) -> float:
    """The share of predictions in which two fits differ, averaged over the pairs of fits."""
    return fmean((first != second).mean() for first, second in combinations(fits, 2))
