"""Which rows each fold tests on. A split depends on the labels and its own seed, not the method."""

import numpy as np

from sence_bench._utils.hashing import digest, digest_arrays
from sence_bench.protocol import Protocol

Split = list[list[np.ndarray]]  # the sorted test rows, by repeat and fold


def held_out_rows(protocol: Protocol, Y: np.ndarray, n_train: int | None = None) -> Split:
    """Cross-validation or, if ``n_train`` is given, a test on the rows after the first so many.

    Unstratified, the folds are those of scikit-learn's ``RepeatedKFold(random_state=cv_seed)``.
    """
    if n_train is not None:
        return [[np.arange(n_train, len(Y))]] * protocol.n_repeats
    generator = np.random.RandomState(protocol.cv_seed)
    return [_one_repeat(protocol, Y, generator) for _ in range(protocol.n_repeats)]


def training_rows(n_samples: int, test_rows: np.ndarray) -> np.ndarray:
    return np.delete(np.arange(n_samples), test_rows)


def split_hash(data_hash: str, split: Split) -> str:
    """The first repeat's folds stand for all: the same generator goes on to draw the others."""
    return digest(data_hash, digest_arrays(*split[0]))


def _one_repeat(
    protocol: Protocol, Y: np.ndarray, generator: np.random.RandomState
) -> list[np.ndarray]:
    order, n_folds = np.arange(len(Y)), protocol.n_folds
    if protocol.shuffle:
        generator.shuffle(order)
    if not protocol.stratified:
        return [np.sort(rows) for rows in np.array_split(order, n_folds)]

    from iterstrat.ml_stratifiers import IterativeStratification

    # The library's splitter classes take no seed without shuffling, yet break ties at random.
    shares = np.full(n_folds, 1 / n_folds)
    fold_of = IterativeStratification(Y[order].astype(bool), shares, generator)
    return [np.sort(order[fold_of == fold]) for fold in range(n_folds)]
