"""The outer folds. They depend on the data and the split's own seed, and never on the method."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from sence_bench._utils.errors import InputError
from sence_bench._utils.hashing import digest, digest_arrays
from sence_bench._utils.wording import counted
from sence_bench.experiment.job import Job
from sence_bench.model.rows import Rows, training_share
from sence_bench.protocol import Protocol
from sence_bench.splitting import Fold, Splitter

if TYPE_CHECKING:
    from sence_bench.data.dataset import Dataset

_STREAM = 2  # keeps the draw of a share apart from that of the noise


@dataclass(frozen=True)
class Split:
    folds: list[list[Fold]]  # by repeat and fold
    hash: str  # of the data and the folds, whatever cv.train_share is
    note: str = ""  # on training rows that were left out


def outer_folds(protocol: Protocol, rows: Rows) -> list[list[Fold]]:
    """Cross-validation, by repeat and fold.

    Unstratified, the folds are those of scikit-learn's ``RepeatedKFold(random_state=cv_seed)``.
    """
    splitter = rows.splitter
    generator = np.random.RandomState(protocol.cv_seed)
    stratify = rows.Y if protocol.stratified else None
    return [
        splitter.folds(protocol.n_folds, generator, protocol.shuffle, stratify)
        for _ in range(protocol.n_repeats)
    ]


def make_split(job: Job, dataset: "Dataset", rows: Rows, data_hash: str) -> Split:
    """The job's folds, or a refusal if the data cannot be split so."""
    protocol = job.protocol
    if dataset.n_train is None:
        _check_enough_for_folds(job, dataset, rows)
        folds = outer_folds(protocol, rows)
    else:
        # A published split stays as it is, with whatever copies it has.
        splitter = Splitter(len(rows)) if job.is_catalogue_set else rows.splitter
        given = splitter.fold_testing(np.arange(dataset.n_train, len(rows)))
        folds = [[given]] * protocol.n_repeats
    _check_none_is_empty(job, dataset, folds)
    split_hash = _hash(data_hash, folds[0], len(rows))
    note = _left_out_note(dataset, folds[0])
    if protocol.train_share < 1:
        folds = [_with_share(protocol, rows, own, repeat) for repeat, own in enumerate(folds)]
    return Split(folds, split_hash, note)


def trains_on_all_others(folds: list[Fold], n_rows: int) -> bool:
    return all(len(fold.train) + len(fold.test) == n_rows for fold in folds)


def _with_share(protocol: Protocol, rows: Rows, folds: list[Fold], repeat: int) -> list[Fold]:
    splitter = rows.splitter
    smaller = []
    for number, fold in enumerate(folds):
        seed = [protocol.cv_seed, repeat, number, _STREAM]
        kept = training_share(splitter.take(fold.train), protocol.train_share, seed)
        smaller.append(Fold(fold.train[kept], fold.test))
    return smaller


def _hash(data_hash: str, folds: list[Fold], n_rows: int) -> str:
    """The first repeat's folds stand for all: the same generator goes on to draw the others."""
    arrays = [fold.test for fold in folds]
    if not trains_on_all_others(folds, n_rows):
        arrays += [fold.train for fold in folds]
    return digest(data_hash, digest_arrays(*arrays))


def _check_enough_for_folds(job: Job, dataset: "Dataset", rows: Rows) -> None:
    n_folds = job.protocol.n_folds
    most = rows.splitter.most_folds
    if n_folds <= most:
        return
    if rows.times is not None:
        raise InputError(
            f"{job.dataset} has only {counted(most + 1, 'distinct time')}, and {n_folds} folds by "
            f"dataset.time need {n_folds + 1}; lower cv.folds"
        )
    n_declared = Splitter(len(rows), dataset.groups).n_groups
    if n_declared < n_folds:
        raise InputError(
            f"{job.dataset} has only {counted(n_declared, 'group')}, too few for {n_folds} folds; "
            f"use fewer folds, with cv.folds={max(most, 2)}"
        )
    raise InputError(
        f"{job.dataset} has only {most} distinct rows or groups of rows, too few for {n_folds} "
        "folds; lower cv.folds, or let copies of a row into different folds with cv.copies=apart"
    )


def _check_none_is_empty(job: Job, dataset: "Dataset", folds: list[list[Fold]]) -> None:
    every_fold = [fold for repeat in folds for fold in repeat]
    if not all(len(fold.test) for fold in every_fold):
        raise InputError(
            f"stratifying {job.dataset} leaves one of {job.protocol.n_folds} folds empty; "
            "lower cv.folds or set cv.stratified=false"
        )
    if all(len(fold.train) for fold in every_fold):
        return
    if dataset.groups is None:
        cause = "is a copy of a test row; if new rows will repeat these, set cv.copies=apart"
    else:
        cause = (
            "shares a group with a test row; if new rows will be of the same groups, leave that "
            "column out with dataset.drop instead of dataset.groups"
        )
    raise InputError(f"{job.dataset}: a fold has nothing to train on, as each training row {cause}")


def _left_out_note(dataset: "Dataset", folds: list[Fold]) -> str:
    """Only a given split and folds by time can have training rows that give a test row away."""
    if dataset.n_train is not None:
        n_left_out = dataset.n_train - len(folds[0].train)
        found = f"left out {n_left_out:,} of the {dataset.n_train:,} training rows, which"
        cause = "are copies of test rows; cv.copies=apart keeps them"
    elif dataset.times is not None:
        times = dataset.times
        n_earlier = sum(np.count_nonzero(times < times[fold.test].min()) for fold in folds)
        n_left_out = int(n_earlier) - sum(len(fold.train) for fold in folds)
        found = f"over all folds, left out {n_left_out:,} of {n_earlier:,} training rows, which"
        cause = "share a group or a copy with a test row"
    else:
        return ""
    return f"{found} {cause}" if n_left_out else ""
