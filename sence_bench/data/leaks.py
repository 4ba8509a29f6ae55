"""Features that give the labels away in cross-validation, but would not help on new examples.

These checks look at the labels. They only ever refuse a data set, and never choose its features.
"""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from sence_bench._utils.errors import InputError
from sence_bench._utils.hashing import hash_rows
from sence_bench.data.cells import as_array, is_numeric
from sence_bench.data.checking import encoder_of
from sence_bench.data.dataset import Dataset
from sence_bench.data.identifiers import (
    FEWEST_NUMBERS,
    follows_rows,
    has_only_integers,
    screen_numbers,
)
from sence_bench.data.nominal import MANY_VALUES
from sence_bench.data.readers.source import Source

_MOST_PAIRS = 2000  # of rows whose labels are compared
_FEWEST_DIFFERENCES = 10  # that chance must lead one to expect, before their absence means anything
_FEWEST_SORTED_ROWS = 50
_TIME_NAME = re.compile(r"(.*[\W_])?(ts|(date)?time(stamp)?|date|epoch|at)", re.IGNORECASE)
_SMALLEST_TIMESTAMP = 1e8  # seconds since 1970, in the year 1973


def refuse_leaks(source: Source, dataset: Dataset, kept: Collection[str]) -> None:
    """Refuse a feature that looks like a group or a timestamp, unless it is among ``kept``."""
    encoder = encoder_of(dataset)
    nominal = {*encoder.categories, *encoder.learned}
    screened = screen_numbers(source)
    for name in encoder.features:
        if name in kept:
            continue
        may_be_group = False
        if name in nominal:
            may_be_group = len(source.column(name).cat.categories) > MANY_VALUES
        elif name in screened.whole:
            column = source.column(name)
            may_be_group = has_only_integers(column) and not _plainly_varies(column, dataset)
        if may_be_group and _is_group(source.column(name), dataset):
            raise InputError(
                f"{source.path}: rows with the same value of {name!r} have the same labels, which "
                "a method could look up; give dataset.groups if such rows belong together, "
                "dataset.drop to leave the column out, or dataset.keep if it is a feature"
            )
        if name in screened.sorted and _is_timestamp(name, source.column(name), dataset):
            raise InputError(
                f"{source.path}: the numbers in {name!r} follow the order of the rows, which could "
                "give the labels away; give dataset.time if they are times, dataset.drop to leave "
                "the column out, or dataset.keep if it is a feature"
            )


def _plainly_varies(column: pd.Series, dataset: Dataset) -> bool:
    """A quick test that clears most features: the labels often differ where numbers are equal."""
    all_numbers = as_array(column)
    for n_rows in (1000, 8000):
        numbers = all_numbers[:n_rows].astype(float)
        order = np.argsort(numbers)
        ascending = numbers[order]
        is_repeat = ascending[1:] == ascending[:-1]
        first_pairs = np.flatnonzero(np.diff(is_repeat, prepend=False) & is_repeat)  # one a value
        differs = _labels_differ(dataset, order[first_pairs], order[first_pairs + 1])
        if differs.sum() >= max(_FEWEST_DIFFERENCES, len(differs) / 4):
            return True
    return False


def _is_group(column: pd.Series, dataset: Dataset) -> bool:
    """Whether the column has many repeated values, within which the labels all but never vary."""
    is_number = is_numeric(column.dtype)
    codes = pd.factorize(column, sort=is_number)[0]
    rows = np.flatnonzero(codes >= 0)
    if not _labels_follow(codes, rows, dataset, is_number):
        return False
    # Copies of a row share a fold already, and so do the rows of a group. One of each is enough.
    for together in (hash_rows(dataset.X), dataset.groups):
        if together is not None:
            pairs = pd.DataFrame({"value": codes[rows], "together": together[rows]})
            rows = rows[~pairs.duplicated().to_numpy()]
    return _labels_follow(codes, rows, dataset, is_number)


def _labels_follow(codes: np.ndarray, rows: np.ndarray, dataset: Dataset, is_number: bool) -> bool:
    """Whether, among these rows, the labels vary within a twentieth as many values as by chance.

    Chance is the same count after a shuffle of the rows. Where the labels hardly vary at all, it
    is too low to prove anything. If neighbouring numbers have the same labels, as ages may, the
    labels must vary within no value at all.
    """
    values = codes[rows]
    is_repeated = np.bincount(values) > 1
    if is_repeated.sum() <= MANY_VALUES:
        return False
    # Compare each row with one other that has its value.
    representative = np.empty(len(is_repeated), dtype=int)
    representative[values] = rows
    compared = rows[representative[values] != rows]
    random = np.random.default_rng(0)
    compared = random.choice(compared, min(len(compared), _MOST_PAIRS), replace=False)
    values = codes[compared]
    differs = _labels_differ(dataset, compared, representative[values])

    strangers = random.choice(compared, len(is_repeated))
    by_chance = _labels_differ(dataset, random.permutation(compared), strangers[values])
    n_varying = len(np.unique(values[differs]))
    n_by_chance = len(np.unique(values[by_chance]))
    if n_by_chance < max(_FEWEST_DIFFERENCES, 20 * n_varying):
        return False
    if not (is_number and n_varying):
        return True
    ascending = representative[is_repeated]
    n_changes = _labels_differ(dataset, ascending[1:], ascending[:-1]).sum()
    return bool(4 * n_changes >= n_by_chance)


def _is_timestamp(name: str, column: pd.Series, dataset: Dataset) -> bool:
    """Whether numbers rise or fall with the rows, and either look like times or sort the labels."""
    numbers = column.dropna().to_numpy(float)
    if len(np.unique(numbers)) < max(FEWEST_NUMBERS, len(numbers) / 2) or not follows_rows(numbers):
        return False
    if _TIME_NAME.fullmatch(name) or numbers.min() >= _SMALLEST_TIMESTAMP:
        return True
    return len(numbers) >= _FEWEST_SORTED_ROWS and _is_sorted_by_labels(dataset)


def _is_sorted_by_labels(dataset: Dataset) -> bool:
    """Whether some label changes from one row to the next a quarter as often as by chance."""
    n_changes = (dataset.Y[1:] != dataset.Y[:-1]).sum(axis=0)
    frequency = dataset.Y.mean(axis=0)
    by_chance = 2 * frequency * (1 - frequency) * len(dataset.Y)
    return bool((by_chance >= np.maximum(2 * _FEWEST_DIFFERENCES, 4 * n_changes)).any())


def _labels_differ(dataset: Dataset, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """For each pair of rows, whether they differ in a label that is known for both."""
    differs = dataset.Y[rows] != dataset.Y[others]
    if dataset.known is not None:
        differs &= dataset.known[rows] & dataset.known[others]
    return differs.any(axis=1)
