"""Whether the stored folds of a user's method are still what it gives.

No key can cover all that a method reads, such as a file or an environment variable. So one stored
fold is fitted again before the others are served.
"""

import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np

from sence_bench._utils.errors import InputError
from sence_bench._utils.hashing import digest, digest_arrays
from sence_bench.experiment.datasets import Datasets
from sence_bench.experiment.job import Task
from sence_bench.experiment.run import Observer, Run
from sence_bench.results.records import Store


def folds_to_recheck(run: Run) -> list[Task]:
    """For each of the user's methods its oldest stored fold, which predates any change."""
    stored: dict[str, list[Task]] = defaultdict(list)  # by the method, as text
    for tasks in run.jobs:
        if tasks[0].planned.code.is_users:
            stored[repr(tasks[0].job.method)] += [task for task in tasks if run.rows([task])]
    return [
        min(tasks, key=lambda task: run.store.path(task.key).stat().st_mtime_ns)
        for tasks in stored.values()
        if tasks
    ]


def retire_changed(tasks: list[Task], datasets: Datasets, n_workers: int) -> list[Task]:
    """Fit these folds again, and return those whose scores differ.

    Their methods get a new edition, which is part of every key. So no earlier fold is served
    again, on any data set, and none is deleted.
    """
    changed = []
    with tempfile.TemporaryDirectory() as directory:
        trial = Run([[task] for task in tasks], Path(directory), Store(Path(directory)), Observer())
        trial.fit(trial.remaining(datasets, check_sizes=False), n_workers, datasets)
        for task in tasks:
            old = datasets.store.read(task.key)
            new = trial.store.read(task.key)
            if old is None or new is None:
                raise InputError(
                    f"{task.description} was fitted again as a check, and failed: "
                    f"{trial.failures.get(task.key)}. To use the stored folds, set recheck=false"
                )
            is_same = np.allclose(old.scores, new.scores, rtol=1e-9, atol=0)
            if not is_same or not np.array_equal(old.predictions, new.predictions):
                edition = digest(task.planned.code_hash, digest_arrays(new.scores))
                datasets.store.remember(task.planned.source_hash, edition)
                changed.append(task)
    return changed
