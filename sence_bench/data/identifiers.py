"""Columns that say which row this is, or which group it belongs to.

As features they would leak: rows are often sorted by label, and the rows of a group are alike.
"""

import numpy as np
import pandas as pd
from scipy import sparse

from sence_bench._utils.errors import InputError
from sence_bench.data.cells import distinct, is_numeric, is_whole, look_up
from sence_bench.data.nominal import gaps_among
from sence_bench.data.readers.source import Source
from sence_bench.data.words import IDENTIFIER_NAME, INDEX_NAME, spelling_key

# With fewer, a true feature's values may all differ, or count up, by chance.
_FEWEST_WORDS, _FEWEST_NUMBERS = 5, 10


def group_codes(source: Source, name: str) -> np.ndarray:
    """Values that differ only in their spelling are one group."""
    codes, texts = distinct(source.column(name))
    gaps = {""} if source.is_typed else gaps_among(texts)
    is_gap = look_up([text.lower() in gaps for text in texts], codes, missing=True)
    if is_gap.any():
        raise InputError(
            f"{source.where(int(is_gap.argmax()))}: the group {name!r} is missing, in "
            f"{is_gap.sum():,} of {len(codes):,} rows; a row that stands alone needs its own value"
        )
    keys = np.array([spelling_key(text) for text in texts], dtype=object)
    return pd.factorize(pd.factorize(keys)[0][codes])[0]


def possible_counters(source: Source) -> set[str]:
    """The numeric columns that start with many whole numbers. Only these need a closer look."""
    names = [name for name in source.table if name in source.numeric]
    blocks = [(names, source.table.head(100)[names].to_numpy(float, na_value=np.nan))]
    if source.matrix is not None:
        head = sparse.csc_matrix(source.matrix[:100])
        filled = np.flatnonzero(head.getnnz(axis=0) >= _FEWEST_NUMBERS - 1)
        blocks.append(([source.matrix_names[index] for index in filled], head[:, filled].toarray()))
    found = set()
    for names, numbers in blocks:
        numbers = np.sort(np.nan_to_num(numbers), axis=0)
        n_values = 1 + (numbers[1:] > numbers[:-1]).sum(axis=0)
        is_possible = (n_values >= _FEWEST_NUMBERS) & (numbers % 1 == 0).all(axis=0)
        found |= {names[index] for index in np.flatnonzero(is_possible)}
    return found


def is_identifier(source: Source, name: str, column: pd.Series) -> bool:
    """Whether a column of numbers or categories tells the rows apart. One in doubt is refused."""
    if is_numeric(column.dtype) and not is_whole(column):
        return False
    is_named_so = IDENTIFIER_NAME.fullmatch(name) is not None
    if not is_numeric(column.dtype) and not is_named_so:
        n_values = len(column.cat.categories)
        return n_values >= max(_FEWEST_WORDS, len(column) - 1) and column.is_unique
    values = column.dropna()
    n_rows, n_values = len(values), values.nunique()
    if n_values <= 2:
        return False
    is_counter = is_numeric(column.dtype) and _counts_rows(values.to_numpy(float), n_values)
    if is_named_so:
        # An index starts again where frames were joined, and a counter may have a slip or two.
        is_excused = INDEX_NAME.fullmatch(name) or n_rows - n_values <= 1 + n_rows / 100
        if n_values == n_rows or (is_counter and is_excused):
            return True
        raise InputError(
            f"{source.path}: {name!r} is named like an identifier, but has {n_values:,} values in "
            f"{n_rows:,} rows; give dataset.groups if rows with the same value belong together, "
            "dataset.drop to leave it out, or dataset.keep if it is a feature"
        )
    if not is_counter and _may_count_rows(values.to_numpy(float), n_values):
        raise InputError(
            f"{source.path}: the whole numbers in {name!r} may only number the rows, which could "
            "give the labels away; give dataset.drop to leave the column out, dataset.keep if it "
            "is a feature, or dataset.groups if rows with the same value belong together"
        )
    return is_counter


def _counts_rows(numbers: np.ndarray, n_values: int) -> bool:
    """Consecutive numbers in any order, or a few long runs of them. Months are many short runs."""
    if n_values < max(_FEWEST_NUMBERS, len(numbers) / 5):
        return False
    steps = np.diff(numbers)
    is_in_runs = max(np.mean(steps == 1), np.mean(steps == -1)) >= 0.8
    return is_in_runs or n_values == len(numbers) == np.ptp(numbers) + 1


def _may_count_rows(numbers: np.ndarray, n_values: int) -> bool:
    """Numbers that mostly differ and follow the rows' order, or a counter with some rows twice."""
    if n_values < max(_FEWEST_NUMBERS, len(numbers) / 2):
        return False
    steps = np.diff(numbers)
    if max(np.mean(steps >= 0), np.mean(steps <= 0)) >= 0.9:
        return True
    return n_values == np.ptp(numbers) + 1 and np.unique(numbers, return_counts=True)[1].max() == 2
