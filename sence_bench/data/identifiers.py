"""Columns that say which row this is, or which group it belongs to.

As features they would leak: rows are often sorted by label, and the rows of a group are alike.
"""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from sence_bench._utils.errors import InputError
from sence_bench.data.cells import as_array, distinct, is_numeric, look_up
from sence_bench.data.nominal import gaps_among
from sence_bench.data.readers.source import Source
from sence_bench.data.words import IDENTIFIER_NAME, INDEX_NAME, spelling_key

# With fewer, a true feature's values may all differ, or count up, by chance.
_FEWEST_WORDS = 5
FEWEST_NUMBERS = 10
# If chance would have repeated this many values, the odds of no repeat are about 1 in 20,000.
_MANY_REPEATS = 10
_N_SCREENED_ROWS = 200


class Screened(NamedTuple):
    """The numeric columns that need a closer look, judged by a sample of the rows."""

    whole: set[str]  # they have many different whole numbers
    sorted: set[str]  # they have many different numbers, which rise or fall with the rows


def group_codes(source: Source, name: str) -> np.ndarray:
    """Each row's group as an integer. Values that differ only in spelling are one group."""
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


def screen_numbers(source: Source) -> Screened:
    """A quick look at all numeric columns at once, so that few need a pass over every row."""
    n_rows = min(source.n_rows, _N_SCREENED_ROWS)
    rows = np.sort(np.random.default_rng(0).choice(source.n_rows, n_rows, replace=False))
    blocks = []
    if names := [name for name in source.table if name in source.numeric]:
        blocks.append((names, source.table.iloc[rows][names].to_numpy(float, na_value=np.nan)))
    if source.matrix is not None:
        sample = sparse.csc_matrix(source.matrix[rows])
        filled = np.flatnonzero(sample.getnnz(axis=0) >= FEWEST_NUMBERS - 1)
        names = [source.matrix_names[index] for index in filled]
        blocks.append((names, sample[:, filled].toarray()))
    found = Screened(set(), set())
    for names, numbers in blocks:
        numbers = np.where(np.isfinite(numbers), numbers, np.nan)
        n_values = 1 + (np.diff(np.sort(numbers, axis=0), axis=0) > 0).sum(axis=0)
        is_varied = n_values >= FEWEST_NUMBERS
        has_decimals = (numbers % 1 > 0).any(axis=0)
        steps = np.diff(numbers, axis=0)
        n_against = np.minimum((steps > 0).sum(axis=0), (steps < 0).sum(axis=0))
        is_sorted = 5 * n_against < n_values
        found.whole.update(names[index] for index in np.flatnonzero(is_varied & ~has_decimals))
        found.sorted.update(names[index] for index in np.flatnonzero(is_varied & is_sorted))
    return found


def is_identifier(source: Source, name: str, column: pd.Series) -> bool:
    """Whether a column of numbers or categories tells the rows apart. One in doubt is refused."""
    is_number = is_numeric(column.dtype)
    if is_number and not has_only_integers(column):
        return False
    if IDENTIFIER_NAME.fullmatch(name):
        return _is_as_named(source, name, column.dropna())
    if not is_number:
        n_values = len(column.cat.categories)
        return n_values >= max(_FEWEST_WORDS, len(column) - 1) and column.is_unique
    numbers = as_array(column.dropna() if column.hasnans else column)
    if not len(numbers):
        return False
    least = float(numbers.min())
    most = float(numbers.max())
    if most - least + 1 < len(numbers) / 5:  # too few values for any rule
        return False
    is_small = max(-least, most) < 2**30  # then int32 holds any difference, and sorts faster
    numbers = numbers.astype(np.int32 if is_small else float)
    ascending = np.sort(numbers)
    values = ascending[np.append(True, ascending[1:] != ascending[:-1])]
    if _counts_rows(numbers, values):
        return True
    if _may_count_rows(numbers, values):
        raise InputError(
            f"{source.path}: the whole numbers in {name!r} may only number the rows, which could "
            "give the labels away; give dataset.drop to leave the column out, dataset.keep if it "
            "is a feature, dataset.time if they are times, or dataset.groups if rows with the "
            "same value belong together"
        )
    return False


def has_only_integers(column: pd.Series) -> bool:
    """Whether every number of a numeric column is whole. Gaps do not count."""
    if column.dtype.kind in "iu":
        return True
    numbers = column.to_numpy(float, na_value=0)
    return bool(np.isfinite(numbers).all() and (numbers == np.floor(numbers)).all())


def follows_rows(numbers: np.ndarray) -> bool:
    """Whether the numbers rise with the rows, or fall with them, in nine steps out of ten."""
    steps = np.diff(numbers)
    n_in_order = max(np.count_nonzero(steps >= 0), np.count_nonzero(steps <= 0))
    return bool(n_in_order >= 0.9 * len(steps))


def _is_as_named(source: Source, name: str, cells: pd.Series) -> bool:
    """Whether a column that is named like an identifier is one. A flag such as has_id is not."""
    n_rows = len(cells)
    n_values = cells.nunique()
    if n_values <= 2:
        return False
    if n_values == n_rows:
        return True
    # An index starts again where frames were joined, and a counter may have a slip or two.
    may_repeat = INDEX_NAME.fullmatch(name) or n_rows - n_values <= 1 + n_rows / 100
    if may_repeat and is_numeric(cells.dtype):
        numbers = cells.to_numpy(float)
        if _counts_rows(numbers, np.unique(numbers)):
            return True
    raise InputError(
        f"{source.path}: {name!r} is named like an identifier, but has {n_values:,} values in "
        f"{n_rows:,} rows; give dataset.groups if rows with the same value belong together, "
        "dataset.drop to leave it out, or dataset.keep if it is a feature"
    )


def _counts_rows(numbers: np.ndarray, values: np.ndarray) -> bool:
    """Whether whole numbers surely number the rows. ``values`` are the distinct ones, sorted.

    They do if they all differ although they lie close together, or if they count up in a few long
    runs, as the index of joined frames does. Months would be many short runs.
    """
    if len(values) < max(FEWEST_NUMBERS, len(numbers) / 5):
        return False
    if len(values) == len(numbers):
        has_no_gaps = len(values) == np.ptp(values) + 1
        if has_no_gaps or _repeats_by_chance(values) >= _MANY_REPEATS:
            return True
    steps = np.diff(numbers)
    n_counting = max(np.count_nonzero(steps == 1), np.count_nonzero(steps == -1))
    return bool(n_counting >= 0.8 * len(steps))


def _may_count_rows(numbers: np.ndarray, values: np.ndarray) -> bool:
    """Whether whole numbers follow the rows' order, or repeat far less than by chance."""
    if len(values) < max(FEWEST_NUMBERS, len(numbers) / 2):
        return False
    has_no_gaps = len(values) == values[-1] - values[0] + 1
    is_counter_twice = has_no_gaps and np.unique(numbers, return_counts=True)[1].max() == 2
    if is_counter_twice or follows_rows(numbers):
        return True
    # Row numbers may go up in tens, so the distances are counted in their greatest common unit.
    unit = math.gcd(*map(int, np.diff(values[:100])))
    n_repeats = len(numbers) - len(values)
    return _repeats_by_chance(values, unit) >= _MANY_REPEATS / 2 + 5 * n_repeats


def _repeats_by_chance(values: np.ndarray, unit: int = 1) -> float:
    """How many pairs of rows would share a value, had these sorted integers been measured.

    Under any smooth distribution, two draws are half as likely to be equal as to be 1 apart, or 2
    or 3 apart. So the pairs that are 1 to 3 apart are six times the expected number.
    """
    distances = [values[lag:] - values[:-lag] for lag in (1, 2, 3)]
    return sum(np.count_nonzero(apart <= 3.0 * unit) for apart in distances) / 6
