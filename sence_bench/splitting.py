"""The one place where rows are held out: for the outer folds, and for every split within one."""

from functools import cached_property
from typing import NamedTuple

import numpy as np


class Fold(NamedTuple):
    """The sorted positions of the rows to train on and to test on. A row may be in neither."""

    train: np.ndarray
    test: np.ndarray


class Splitter:
    """Splits rows so that no group is on both sides. Without groups, each row is its own.

    With ``times``, a fold trains only on rows that are earlier than all its test rows.
    """

    def __init__(
        self, n_rows: int, groups: np.ndarray | None = None, times: np.ndarray | None = None
    ) -> None:
        self.n_groups = n_rows
        self._group_of_row = np.arange(n_rows)
        if groups is not None:
            names, self._group_of_row = np.unique(groups, return_inverse=True)
            self.n_groups = len(names)
        self.groups = None if groups is None else self._group_of_row
        self.times = times

    def take(self, rows: np.ndarray | slice) -> "Splitter":
        """The splitter of some of the rows, given as a mask, as positions or as a slice."""
        groups = self._group_of_row[rows]
        times = None if self.times is None else self.times[rows]
        return Splitter(len(groups), None if self.groups is None else groups, times)

    @property
    def most_folds(self) -> int:
        """A fold needs a group of its own to test on or, by time, a time after the first."""
        return self.n_groups if self.times is None else len(np.unique(self.times)) - 1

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
    ) -> list[Fold]:
        """Folds for cross-validation. ``stratify`` holds the labels to share out evenly.

        Unstratified and without times, these are the folds of scikit-learn's ``KFold``. With
        times, nothing is drawn: each of ``n_folds + 1`` spans but the first is tested once.
        """
        if self.times is None:
            tested = self._dealt_out(n_folds, generator, shuffle, stratify)
        else:
            tested = _spans(self.times, n_folds + 1)[1:]
        return [self.fold_testing(rows) for rows in tested]

    def fold_testing(self, test_rows: np.ndarray) -> Fold:
        """The fold that tests these rows, and trains on all that cannot give them away."""
        is_tested = np.zeros(self.n_groups, dtype=bool)
        is_tested[self._group_of_row[test_rows]] = True
        may_train = ~is_tested[self._group_of_row]
        if self.times is not None:
            may_train &= self.times < self.times[test_rows].min()
        return Fold(np.flatnonzero(may_train), test_rows)

    def share_of_rows(self, share: float, generator: np.random.Generator) -> np.ndarray:
        """The positions of whole groups, whose rows come as near to that share as they can.

        The groups are taken in one random order, so a smaller share is part of a larger one.
        """
        order = generator.permutation(self.n_groups)
        n_rows_so_far = np.bincount(self._group_of_row)[order].cumsum()
        last = np.abs(n_rows_so_far - share * n_rows_so_far[-1]).argmin()
        return np.flatnonzero(np.isin(self._group_of_row, order[: last + 1]))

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

    def _dealt_out(
        self,
        n_folds: int,
        generator: np.random.RandomState,
        shuffle: bool,
        stratify: np.ndarray | None,
    ) -> list[np.ndarray]:
        """Each fold's test rows. The groups are dealt out, and take their rows with them."""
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

    def _any_in_group(self, labels: np.ndarray) -> np.ndarray:
        """A group has a label if one of its rows has."""
        found = np.zeros((self.n_groups, *labels.shape[1:]), dtype=bool)
        rows, *columns = np.nonzero(labels)
        found[(self._group_of_row[rows], *columns)] = True
        return found


def rows_where(mask: np.ndarray) -> np.ndarray | slice:
    """An index of the rows in a mask, which copies nothing if that is all of them."""
    return slice(None) if mask.all() else np.flatnonzero(mask)


def _spans(times: np.ndarray, n_spans: int) -> list[np.ndarray]:
    """The rows of consecutive spans of time, as equal in size as they can be.

    Rows with the same time are in the same span.
    """
    _, place_of_row, counts = np.unique(times, return_inverse=True, return_counts=True)
    spans = []
    start = 0
    for n_left in range(n_spans, 0, -1):
        wanted_size = counts[start:].sum() / n_left
        latest_end = len(counts) - (n_left - 1)  # each later span needs a time of its own
        sizes = counts[start:latest_end].cumsum()
        end = start + int(np.abs(sizes - wanted_size).argmin()) + 1
        spans.append(np.flatnonzero((start <= place_of_row) & (place_of_row < end)))
        start = end
    return spans
