"""The one place where rows are held out: for the outer folds, and for every split within one."""

from functools import cached_property

import numpy as np


class Splitter:
    """Splits rows so that no group is on both sides. Without groups, each row is its own.

    Every split is drawn over the groups, and then handed down to their rows.
    """

    def __init__(self, n_rows: int, groups: np.ndarray | None = None) -> None:
        self.n_groups, self._group_of_row = n_rows, np.arange(n_rows)
        if groups is not None:
            names, self._group_of_row = np.unique(groups, return_inverse=True)
            self.n_groups = len(names)
        self.groups = None if groups is None else self._group_of_row

    def take(self, rows: np.ndarray | slice) -> "Splitter":
        """The splitter of some of the rows, given as a mask, as positions or as a slice."""
        groups = self._group_of_row[rows]
        return Splitter(len(groups), None if self.groups is None else groups)

    @cached_property
    def larger_groups(self) -> list[np.ndarray]:
        """The rows of each group that has more than one."""
        sizes = np.bincount(self._group_of_row)
        members = np.split(np.argsort(self._group_of_row, kind="stable"), np.cumsum(sizes)[:-1])
        return [rows for rows in members if len(rows) > 1]

    def bootstrap(self, generator: np.random.RandomState) -> np.ndarray:
        """How often each row is in a sample of the groups that is drawn with replacement."""
        drawn = generator.randint(self.n_groups, size=self.n_groups)
        return np.bincount(drawn, minlength=self.n_groups)[self._group_of_row]

    def folds(
        self,
        n_folds: int,
        generator: np.random.RandomState,
        shuffle: bool = True,
        stratify: np.ndarray | None = None,
    ) -> list[np.ndarray]:
        """Each fold's sorted test rows. ``stratify`` holds the labels to share out evenly.

        Unstratified, these are the folds of scikit-learn's ``KFold``.
        """
        order = np.arange(self.n_groups)
        if shuffle:
            generator.shuffle(order)
        if stratify is None:
            parts = np.array_split(order, n_folds)
        else:
            from iterstrat.ml_stratifiers import IterativeStratification

            # The library's own classes take no seed without shuffling, yet break ties at random.
            shares = np.full(n_folds, 1 / n_folds)
            labels = self._any_in_group(stratify)[order]
            fold_of = IterativeStratification(labels, shares, generator)
            parts = [order[fold_of == fold] for fold in range(n_folds)]
        return [np.flatnonzero(np.isin(self._group_of_row, part)) for part in parts]

    def fold_numbers(self, n_folds: int, seed: int) -> np.ndarray:
        """Each row's fold, dealt out at random as LIBSVM does for Platt's sigmoid."""
        fold_of = np.random.default_rng(seed).permutation(self.n_groups) % n_folds
        return fold_of[self._group_of_row]

    def held_out(self, share: float, generator: np.random.RandomState) -> np.ndarray:
        """A mask of about that share of the rows."""
        is_held = generator.permutation(self.n_groups) < round(share * self.n_groups)
        return is_held[self._group_of_row]

    def held_out_by_class(
        self, share: float, y: np.ndarray, generator: np.random.RandomState
    ) -> np.ndarray:
        """A mask of that share of each class of ``y``, rounded up, but never of a whole class."""
        is_positive = self._any_in_group(y)
        is_held = np.zeros(self.n_groups, dtype=bool)
        for members in (np.flatnonzero(is_positive), np.flatnonzero(~is_positive)):
            count = min(int(np.ceil(share * len(members))), len(members) - 1)
            is_held[generator.permutation(members)[:count]] = True
        return is_held[self._group_of_row]

    def _any_in_group(self, labels: np.ndarray) -> np.ndarray:
        """A group has a label if one of its rows has."""
        found = np.zeros((self.n_groups, *labels.shape[1:]), dtype=bool)
        rows, *columns = np.nonzero(labels)
        found[(self._group_of_row[rows], *columns)] = True
        return found


def rows_where(mask: np.ndarray) -> np.ndarray | slice:
    """An index of the rows in a mask, which copies nothing if that is all of them."""
    return slice(None) if mask.all() else np.flatnonzero(mask)


def other_rows(n_rows: int, test_rows: np.ndarray) -> np.ndarray:
    """The training rows of a fold."""
    return np.delete(np.arange(n_rows), test_rows)
