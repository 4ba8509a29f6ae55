"""Feature columns as numbers."""

import math
import re
from collections.abc import Collection
from itertools import groupby
from typing import TypeAlias

import numpy as np
from scipy import sparse

from sence_bench.data.labels import truth
from sence_bench.data.limits import check_shape
from sence_bench.data.raw import Column, RawData, look_up
from sence_bench.data.words import listed, respelling_notes, sort_key, usual_spellings
from sence_bench.errors import InputError

Matrix: TypeAlias = np.ndarray | sparse.csr_matrix

_IDENTIFIER = re.compile(r"(?i:(.*[\W_])?id|index|idx|row(name)?s?|unnamed: ?0)|.*[a-z]I[dD]")
# With fewer rows, the values of a true category may all differ by chance.
_ROWS_TO_TELL_AN_IDENTIFIER = 5
_MOST_SINGLETON_CATEGORIES = 50


def feature_matrix(
    raw: RawData, skipped: Collection[int], nominal: str
) -> tuple[Matrix, list[str], list[str]]:
    """X, the features' names, and notes on what was left out or is missing."""
    kept, notes = [], []
    for index, column in enumerate(raw.columns):
        if index in skipped:
            continue
        if reason := column.unusable or _why_not_a_feature(raw, index):
            notes.append(f"left out {listed([column.name])}: {reason}")
        else:
            kept.append(index)
    if not kept:
        raise InputError("; ".join([f"{raw.path}: no column is left to be a feature", *notes]))
    X, names, coding_notes = _assemble(raw, kept, nominal)
    _check_finite(raw, X, names)
    return X, names, notes + coding_notes


def _why_not_a_feature(raw: RawData, index: int) -> str:
    column, n_rows = raw.columns[index], raw.cells.shape[0]
    is_named_so = _IDENTIFIER.fullmatch(column.name) is not None
    is_category = len(column.values or ()) > 2
    if column.fault and not is_named_so:
        raise InputError(column.fault)
    if not is_named_so and not is_category:
        return ""
    distinct, counts = np.unique(raw.column(index), return_counts=True)
    is_sure = is_named_so or n_rows >= _ROWS_TO_TELL_AN_IDENTIFIER
    if len(distinct) == n_rows > 2 and is_sure and (is_category or not (distinct % 1).any()):
        return "a row identifier"
    if is_category and (counts == 1).sum() > max(n_rows / 2, _MOST_SINGLETON_CATEGORIES):
        return "free text, with a value of its own in most rows"
    if column.fault:
        raise InputError(column.fault)
    return ""


def _assemble(raw: RawData, kept: list[int], nominal: str) -> tuple[Matrix, list[str], list[str]]:
    """Runs of neighbouring columns that need no recoding are copied as blocks."""
    is_sparse, n_rows = sparse.issparse(raw.cells), raw.cells.shape[0]
    blocks, names, notes, n_missing = [], [], [], 0
    runs = groupby(enumerate(kept), lambda at: (at[1] - at[0], _is_ready(raw.columns[at[1]])))
    for (_, is_ready), run in runs:
        indices = [index for _, index in run]
        if is_ready:
            blocks.append(raw.cells[:, indices[0] : indices[-1] + 1])
            names += [raw.columns[index].name for index in indices]
            n_missing += np.isnan(blocks[-1].data if is_sparse else blocks[-1]).sum()
            continue
        for index in indices:
            name = raw.columns[index].name
            codes, values, respellings = _categories(raw, index)
            notes += respellings
            n_missing += np.isnan(codes).sum()
            if nominal == "one_hot" and len(values) > 2:
                names += [f"{name}={value}" for value in values]
                check_shape(f"{raw.path}, {name!r} one-hot", n_rows, len(names), not is_sparse)
                block = _one_hot(codes, len(values))
            else:
                names.append(name)
                block = sparse.csc_matrix(look_up(_numbers(values), codes)[:, None])
            blocks.append(block if is_sparse else block.toarray())
    if n_missing:
        notes.append(
            f"missing feature values: {n_missing:,}; a run fills each with the training fold's mean"
        )
    return _side_by_side(blocks), names, notes


def _side_by_side(blocks: list[Matrix]) -> Matrix:
    if not sparse.issparse(blocks[0]):
        return np.ascontiguousarray(np.hstack(blocks))
    X = sparse.hstack(blocks, format="csc").tocsr()
    X.eliminate_zeros()
    return X


def _is_ready(column: Column) -> bool:
    """Whether the cells are the feature already, as those of ``{0,1}`` and ``{no,yes}`` are."""
    if column.values is None:
        return True
    return not column.is_typed and all(column.values) and _numbers(list(column.values)) == [0, 1]


def _categories(raw: RawData, index: int) -> tuple[np.ndarray, list[str], list[str]]:
    """A nominal column's codes and values, and a note. An empty cell is missing, not a category."""
    column = raw.columns[index]
    spellings = {value: value for value in column.values or () if value}
    values = list(spellings)
    if column.is_typed:
        counts = raw.value_counts(index)
        spellings = usual_spellings({value: counts[value] for value in values})
        # Sorted, so that the order of the rows cannot change the features.
        values = sorted(set(spellings.values()), key=lambda text: (sort_key(text.casefold()), text))
    position = {value: code for code, value in enumerate(values)}
    meanings = [position[spellings[value]] if value else math.nan for value in column.values or ()]
    return look_up(meanings, raw.column(index)), values, respelling_notes(spellings, column.name)


def _numbers(values: list[str]) -> list[float]:
    """Yes and no by their meaning, integer codes as they are, anything else by position."""
    if len(values) <= 2:
        meanings = [truth(value) for value in values]
        if not np.isnan(meanings).any() and (len(values) < 2 or meanings.count(1) == 1):
            return [float(meaning == 1) for meaning in meanings]
    elif all(re.fullmatch(r"-?\d{1,15}", value) for value in values):
        return [float(value) for value in values]
    return list(range(len(values)))


def _one_hot(codes: np.ndarray, n_values: int) -> sparse.csc_matrix:
    """A missing value is missing in every column, so that it is filled with their frequencies."""
    known, missing = np.flatnonzero(~np.isnan(codes)), np.flatnonzero(np.isnan(codes))
    rows = np.concatenate([known, np.repeat(missing, n_values)])
    columns = np.concatenate([codes[known].astype(int), np.tile(np.arange(n_values), len(missing))])
    cells = np.where(np.arange(len(rows)) < len(known), 1.0, np.nan)
    return sparse.csc_matrix((cells, (rows, columns)), shape=(len(codes), n_values))


def _check_finite(raw: RawData, X: Matrix, names: list[str]) -> None:
    if np.isinf(X if isinstance(X, np.ndarray) else X.data).any():
        rows, columns = (abs(X) == np.inf).nonzero()
        raise InputError(f"{raw.where(int(rows[0]))}: {names[columns[0]]!r} is infinite")
