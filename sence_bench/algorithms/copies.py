"""Tells copies of a row that oversampling made from rows that recur by nature.

A method that scores a training row by leaving it out still sees that row's copies, which give its
labels away. That is fair where rows recur by nature, as on a checklist of a few yes/no questions,
since new rows will have copies in training too. After oversampling they will not, and the method
would trust its scores too much. So such copies are dropped.

Nature explains a row's copy if their labels differ, since oversampling copies the labels too. It
explains as many more as would have a copy if the rows' left and right halves were paired at random.
If most copies are unexplained, rows with the same features and labels count once. A table that was
repeated as a whole loses its repeats first.

Near copies are not sought here. They arrive as groups, which are left out together.
"""

from typing import Any

import numpy as np
import pandas as pd

from sence_bench._utils.hashing import hash_rows
from sence_bench.splitting import Splitter, rows_where

# If the median distinct row occurs more often than this, the table is taken for a checklist.
_MOST_OVERSAMPLING = 10
_HARMLESS = 0.02  # the share of rows with copies that is too small to matter
# Far below the chance of a copy on a checklist, and far above that among measurements or texts.
_NO_CHANCE = 0.01
_NEARLY_ALL = 0.9


def without_artificial_copies(
    X: Any, Y: np.ndarray, known: np.ndarray, splitter: Splitter
) -> tuple[np.ndarray | slice, Splitter]:
    """The rows to learn from, and their splitter, whose groups are to be left out together."""
    rows = _hashes(X, Y, known)
    chance = 1.0
    if rows.features.value_counts().median() <= _MOST_OVERSAMPLING:
        rows = _without_repeats_of_the_table(rows)
        chance = _chance_of_a_copy(X, rows)
    if _is_oversampled(rows, chance):
        rows = rows.drop_duplicates()
    kept = rows_where(np.isin(np.arange(len(Y)), rows.index))
    splitter = splitter.take(kept)
    recurs_by_nature = chance > _NO_CHANCE
    if splitter.n_groups == 1 or (recurs_by_nature and _groups_are_only_copies(splitter, rows)):
        return kept, Splitter(len(rows))
    return kept, splitter


def stand_ins(X: Any, Y: np.ndarray, known: np.ndarray, kept: np.ndarray | slice) -> np.ndarray:
    """For each row, the position among the kept rows of itself or, if it was dropped, of a copy."""
    if isinstance(kept, slice):
        return np.arange(len(Y))
    kinds = _hashes(X, Y, known).groupby(["features", "labels"]).ngroup().to_numpy()
    _, first_kept_of_kind = np.unique(kinds[kept], return_index=True)
    positions = first_kept_of_kind[kinds]
    positions[kept] = np.arange(len(kept))
    return positions


def keeps_groups_apart(
    splitter: Splitter, kept: np.ndarray | slice, kept_splitter: Splitter, positions: np.ndarray
) -> bool:
    """Whether a kept row's left-out score is free of the group of each row that it stands in for.

    It is not if the groups were ignored, or if a row's copy is in another group.
    """
    if splitter.groups is None:
        return True
    groups_left_out = splitter.groups[kept][positions]
    return kept_splitter.groups is not None and bool((groups_left_out == splitter.groups).all())


def _hashes(X: Any, Y: np.ndarray, known: np.ndarray) -> pd.DataFrame:
    """A hash of each row's features and one of its labels. The index is the row's position."""
    labels = np.where(known, Y, -1.0)
    return pd.DataFrame({"features": hash_rows(X), "labels": hash_rows(labels)})


def _is_oversampled(rows: pd.DataFrame, chance: float) -> bool:
    """Whether nature fails to explain most of the rows that have a copy."""
    # Oversampling copies the labels too, so copies whose labels differ are natural.
    n_differing = (rows.groupby("features").labels.transform("nunique") > 1).sum()
    n_natural = n_differing + chance * (len(rows) - n_differing)
    n_with_copies = rows.features.duplicated(keep=False).sum()
    return bool(n_with_copies - n_natural > max(n_natural, _HARMLESS * len(rows)))


def _without_repeats_of_the_table(rows: pd.DataFrame) -> pd.DataFrame:
    """Keeps one of several copies of the whole table.

    If the distinct rows occur 2, 4 and 10 times, say, their common factor shows two copies of it.
    Equal counts show nothing, since a planned experiment has those too.
    """
    equal = rows.groupby(["features", "labels"])
    counts = equal.size()
    n_repeats = np.gcd.reduce(counts) if counts.nunique() > 1 else 1
    n_to_keep = equal.labels.transform("size") // n_repeats
    return rows[equal.cumcount() < n_to_keep]


def _chance_of_a_copy(X: Any, rows: pd.DataFrame) -> float:
    """The share of rows that would have a copy if the two halves of the columns were independent.

    If l of the n rows share a row's left half, and r its right half, then about l·r/n would share
    both, and the chance of at least one is 1 − exp(−l·r/n). The row's actual copies are not counted
    in l and r, so that oversampling cannot explain itself.
    """
    middle = X.shape[1] // 2
    n_equal = _n_equal(rows.features)
    if middle == 0 or n_equal.max() == 1:
        return 0.0
    left = _n_equal(hash_rows(X[:, :middle])[rows.index]) - n_equal
    right = _n_equal(hash_rows(X[:, middle:])[rows.index]) - n_equal
    return float(np.mean(1 - np.exp(-left * right / len(rows))))


def _n_equal(values: Any) -> np.ndarray:
    """For each position, how often its value occurs."""
    _, kinds, counts = np.unique(values, return_inverse=True, return_counts=True)
    return counts[kinds]


def _groups_are_only_copies(splitter: Splitter, rows: pd.DataFrame) -> bool:
    """Whether each group is one row's exact copies, or copies have chained most groups into one."""
    if splitter.groups is None:
        return False
    groups = rows.features.groupby(splitter.groups)
    return groups.nunique().max() == 1 or groups.size().max() > _NEARLY_ALL * len(rows)
