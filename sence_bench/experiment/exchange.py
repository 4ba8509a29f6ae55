"""What exported folds and imported scores share: a data set's file name, and its fold vector."""

import re
from collections.abc import Sequence

import numpy as np

from sence_bench._utils.errors import InputError
from sence_bench._utils.hashing import digest
from sence_bench.experiment.datasets import Datasets
from sence_bench.experiment.job import Task

FORMATS = ("mat", "npz", "csv")

_PLAIN_NAME = re.compile(r"\w[\w.-]{0,59}", re.ASCII)
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


def file_stem(dataset: str) -> str:
    """The data set's name if that is harmless on every system; else its letters and a hash."""
    if _PLAIN_NAME.fullmatch(dataset) and not _WINDOWS_DEVICE.fullmatch(dataset):
        return dataset
    letters = "_".join(re.findall(r"[A-Za-z0-9]+", dataset))[:40]
    return f"{letters or 'data'}-{digest(dataset)[:8]}"


def fold_vector(tasks: Sequence[Task], datasets: Datasets) -> np.ndarray:
    """For each row, the fold of this job that tests it, counted from 1; 0 if none does."""
    job, data = tasks[0].job, tasks[0].planned.data
    if job.protocol.n_repeats > 1:
        raise InputError(
            f"{job.dataset}: one fold for each row cannot express cv.repeats="
            f"{job.protocol.n_repeats}; take one repeat at a time, each with its own cv.seed"
        )
    if job.protocol.noise_kind != "none":
        raise InputError(
            f"{job.dataset}: one Y cannot express noise.kind={job.protocol.noise_kind}, under "
            "which each fold trains on other labels; set noise.kind=none"
        )
    (test_rows,), fold = datasets.split(job, data.fingerprint), np.zeros(data.shape[0], int)
    for task in tasks:
        fold[test_rows[task.fold]] = task.fold + 1
    return fold
