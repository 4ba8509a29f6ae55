"""Which copies of a row a method may see when it leaves that row out.

A copy that stays in gives the row's labels away. That is fair where rows recur by nature, as on a
checklist, since new rows will have copies in training too. After oversampling they will not.
"""

from typing import Any

import numpy as np
import pandas as pd

from sence_bench._utils.hashing import hash_rows
from sence_bench.splitting import Splitter, rows_where

_MOST_OVERSAMPLING = 10  # if the typical row stands more often, the table has few distinct rows
_HARMLESS = 0.02  # the share of rows with copies that is too small to matter
# Far below the chance of a copy on a checklist, and far above that among measurements or texts.
_NO_CHANCE = 0.01


def without_artificial_copies(
    X: Any, Y: np.ndarray, known: np.ndarray, splitter: Splitter
) -> tuple[np.ndarray | slice, Splitter]:
    """The rows to learn from, and their splitter, whose groups are to be left out together."""
    rows = pd.DataFrame({"features": hash_rows(X), "labels": hash_rows(np.where(known, Y, -1.0))})
    chance = 1.0
    if rows.features.value_counts().median() <= _MOST_OVERSAMPLING:
        rows = _unstacked(rows)
        chance = _chance_of_a_copy(X, rows)
    # Oversampling copies the labels too, so differing labels show a natural recurrence.
    n_differing = (rows.groupby("features").labels.transform("nunique") > 1).sum()
    n_natural = n_differing + chance * (len(rows) - n_differing)
    n_unexplained = rows.features.duplicated(keep=False).sum() - n_natural
    if n_unexplained > max(n_natural, _HARMLESS * len(rows)):
        rows = rows.drop_duplicates()
    kept = rows_where(np.isin(np.arange(len(Y)), rows.index))
    splitter = splitter.take(kept)
    if splitter.n_groups == 1 or (chance > _NO_CHANCE and _follows_copies(splitter, rows)):
        return kept, Splitter(len(rows))
    return kept, splitter


def _unstacked(rows: pd.DataFrame) -> pd.DataFrame:
    """Undo a stacking of the table on itself, which shows as a common factor of unequal counts."""
    equal = rows.groupby(["features", "labels"])
    counts = equal.size()
    times = np.gcd.reduce(counts) if counts.nunique() > 1 else 1
    return rows[equal.cumcount() < equal.labels.transform("size") // times]


def _chance_of_a_copy(X: Any, rows: pd.DataFrame) -> float:
    """The share of rows that would have a copy if their left and right halves met at random.

    A half's frequency is counted in the rows that differ, so a row's own copies do not raise it.
    """
    middle, n_equal = X.shape[1] // 2, _n_equal(rows.features)
    if middle == 0 or n_equal.max() == 1:
        return 0.0
    left = _n_equal(hash_rows(X[:, :middle])[rows.index]) - n_equal
    right = _n_equal(hash_rows(X[:, middle:])[rows.index]) - n_equal
    return float(np.mean(1 - np.exp(-left * right / len(rows))))


def _n_equal(values: Any) -> np.ndarray:
    _, kinds, counts = np.unique(values, return_inverse=True, return_counts=True)
    return counts[kinds]


def _follows_copies(splitter: Splitter, rows: pd.DataFrame) -> bool:
    """Whether the groups are only copies, or copies have chained nearly all rows into one."""
    if splitter.groups is None:
        return False
    groups = rows.features.groupby(splitter.groups)
    return groups.nunique().max() == 1 or groups.size().max() > 0.9 * len(rows)
