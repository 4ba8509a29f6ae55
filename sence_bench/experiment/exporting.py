"""Data sets with their folds, as files that other languages can read."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from scipy.io import savemat, whosmat

from sence_bench._utils.arrays import dense
from sence_bench._utils.errors import InputError, check_not_an_input
from sence_bench._utils.hashing import digest
from sence_bench.data.dataset import Dataset
from sence_bench.data.limits import check_shape
from sence_bench.experiment.datasets import Datasets, files_of
from sence_bench.experiment.job import Task
from sence_bench.experiment.splits import trains_on_all_others
from sence_bench.results.files import write_atomically
from sence_bench.results.replacing import check_replaceable

FORMATS = ("mat", "npz", "csv")

_PLAIN_NAME = re.compile(r"\w[\w.-]{0,59}", re.ASCII)
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


@dataclass(frozen=True)
class Export:
    file: Path
    dataset: Dataset
    fold: np.ndarray
    train: np.ndarray | None  # a mask of rows by folds, unless each fold trains on all other rows
    scaling: str  # what a method gets here, fitted on each fold's training rows; X has none

    @property
    def Y(self) -> np.ndarray:
        """With NaN where a label is unknown."""
        Y = self.dataset.Y.astype(np.int64)
        known = self.dataset.known
        return Y if known is None else np.where(known, Y, np.nan)

    def has_the_folds_of(self, other: "Export") -> bool:
        if self.train is None or other.train is None:
            trains_alike = self.train is other.train
        else:
            trains_alike = np.array_equal(self.train, other.train)
        return trains_alike and np.array_equal(self.fold, other.fold)

    def write(self) -> None:
        writers = {".mat": _as_matlab, ".npz": _as_numpy, ".csv": _as_csv}
        write_atomically(self.file, writers[self.file.suffix](self))


def plan_exports(
    jobs: list[list[Task]], datasets: Datasets, directory: Path, format: str
) -> list[Export]:
    """One export for each data set. Whatever must be refused is, before anything is written."""
    exports: dict[str, Export] = {}
    names: dict[str, str] = {}
    sources = {path for tasks in jobs for path in files_of(tasks[0].job.dataset_config)}
    for tasks in jobs:
        job, data = tasks[0].job, tasks[0].planned.data
        file = directory / f"{file_stem(job.dataset)}.{format}"
        check_not_an_input(file, sources)
        check_replaceable(file, _is_export, "an export", "output")
        other = names.setdefault(file.name.lower(), job.dataset)
        if other != job.dataset:
            raise InputError(
                f"{other} and {job.dataset} would share a file on some systems; give one of them "
                "another dataset.name"
            )
        if data.n_tfidf:
            raise InputError(
                f"{job.dataset} has text, whose encoding differs from fold to fold, so one X "
                "cannot hold it; leave the text out with dataset.drop"
            )
        if format != "mat":
            check_shape(f"{job.dataset} with format={format}", *data.shape[:2], dense=True)
        export = Export(
            file,
            datasets.load(job, data.fingerprint),
            fold_vector(tasks, datasets),
            _training_mask(tasks, datasets),
            job.protocol.scaling,
        )
        first = exports.setdefault(job.dataset, export)
        if not (first.has_the_folds_of(export) and first.scaling == export.scaling):
            raise InputError(
                f"{job.dataset} has several splits or scalings here, but its file holds one; "
                "give seed, scaling and the keys of cv one value each"
            )
    return list(exports.values())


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
    (folds,) = datasets.split(job, data.fingerprint).folds
    numbers = np.zeros(data.shape[0], int)
    for task in tasks:
        numbers[folds[task.fold].test] = task.fold + 1
    return numbers


def _training_mask(tasks: Sequence[Task], datasets: Datasets) -> np.ndarray | None:
    data = tasks[0].planned.data
    n_rows = data.shape[0]
    (folds,) = datasets.split(tasks[0].job, data.fingerprint).folds
    if trains_on_all_others(folds, n_rows):
        return None
    mask = np.zeros((n_rows, len(tasks)), dtype=bool)
    for task in tasks:
        mask[folds[task.fold].train, task.fold] = True
    return mask


def _is_export(file: Path) -> bool:
    """Scores are saved under the same file names as exports, and must not be taken for one."""
    if file.suffix == ".csv":
        with file.open(encoding="utf-8", newline="") as stream:
            header = next(csv.reader(stream))
        return header[0] == "fold" and header[-1].startswith("X_")
    if file.suffix == ".mat":
        names = {name for name, _, _ in whosmat(file)}
    else:
        with np.load(file) as archive:
            names = set(archive.files)
    return names - {"train"} == {"X", "Y", "fold", "scaling", "label_names"}


def _as_matlab(export: Export) -> bytes:
    """All numbers are doubles, since MATLAB does no linear algebra on integers."""
    data = export.dataset
    variables = {
        "X": sparse.csc_matrix(data.X, dtype=float) if sparse.issparse(data.X) else data.X * 1.0,
        "Y": export.Y.astype(float),
        "fold": export.fold.astype(float),
        "scaling": export.scaling,
        "label_names": np.array(data.label_names, dtype=object),
    }
    if export.train is not None:
        variables["train"] = export.train  # logical, so that it can index the rows
    content = io.BytesIO()
    savemat(content, variables, do_compression=True, oned_as="column")
    return content.getvalue()


def _as_numpy(export: Export) -> bytes:
    data = export.dataset
    arrays: dict[str, Any] = {
        "X": dense(data.X),
        "Y": export.Y,
        "fold": export.fold,
        "scaling": export.scaling,
        "label_names": np.array(data.label_names, dtype=str),
    }
    if export.train is not None:
        arrays["train"] = export.train
    content = io.BytesIO()
    np.savez_compressed(content, **arrays)
    return content.getvalue()


def _as_csv(export: Export) -> bytes:
    """The prefixes tell labels from features, and keep a spreadsheet from running a name."""
    data = export.dataset
    train = np.empty((len(export.fold), 0)) if export.train is None else export.train
    header = ["fold"]
    header += [f"train_{number + 1}" for number in range(train.shape[1])]
    header += [f"Y_{name}" for name in data.label_names]
    header += [f"X_{name}" for name in data.feature_names]
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(header)
    for row in np.column_stack([export.fold, train, export.Y, dense(data.X)]):
        writer.writerow(map(_as_cell, row.tolist()))
    return text.getvalue().encode()


def _as_cell(number: float) -> str:
    return repr(number).removesuffix(".0").replace("nan", "NaN")
