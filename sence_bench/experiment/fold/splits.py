"""Which rows each fold tests on. A split depends on the labels and its own seed, not the method."""

from dataclasses import dataclass

import numpy as np
from iterstrat.ml_stratifiers import IterativeStratification


@dataclass(frozen=True)
class Split:
    """Cross-validation or, if ``n_train`` is given, a test on the rows after the first so many."""

    folds: int = 10
    repeats: int = 1
    shuffle: bool = True
    stratified: bool = False
    seed: int = 0
    n_train: int | None = None


def held_out_rows(split: Split, Y: np.ndarray) -> list[list[np.ndarray]]:
    """The sorted test rows, by repeat and fold.

    Unstratified, they are those of scikit-learn's ``RepeatedKFold(random_state=seed)``.
    """
    generator = np.random.RandomState(split.seed)
    return [_one_repeat(split, Y, generator) for _ in range(split.repeats)]


def training_rows(n_samples: int, test_rows: np.ndarray) -> np.ndarray:
    return np.delete(np.arange(n_samples), test_rows)


def _one_repeat(split: Split, Y: np.ndarray, generator: np.random.RandomState) -> list[np.ndarray]:
    order = np.arange(len(Y))
    if split.n_train is not None:
        return [order[split.n_train :]]
    if split.shuffle:
        generator.shuffle(order)
    if not split.stratified:
        return [np.sort(rows) for rows in np.array_split(order, split.folds)]
    # The library's splitter classes take no seed without shuffling, yet break ties at random.
    shares = np.full(split.folds, 1 / split.folds)
    fold_of = IterativeStratification(Y[order].astype(bool), shares, generator)
    return [np.sort(order[fold_of == fold]) for fold in range(split.folds)]
