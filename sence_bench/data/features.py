"""Which of the training data's columns are features, and which values each nominal one has."""

import re
from collections.abc import Collection
from functools import cache

import numpy as np
from scipy import sparse

from sence_bench._utils.errors import InputError
from sence_bench.data.encoder import Categories, Encoder
from sence_bench.data.raw import ROW_IDENTIFIER, RawData
from sence_bench.data.readers.options import ReadOptions
from sence_bench.data.words import (
    IDENTIFIER_NAME,
    listed,
    respelling_notes,
    sort_key,
    truth,
    usual_spellings,
)

# With fewer rows, the values of a true category may all differ by chance.
_ROWS_TO_TELL_AN_IDENTIFIER = 5
_MOST_SINGLETON_CATEGORIES = 50
_FREE_TEXT = "free text, with a value of its own in most rows"


def fit_encoder(
    raw: RawData,
    labels: Collection[int],
    dropped: Collection[int],
    nominal: str,
    options: ReadOptions,
) -> tuple[Encoder, list[str]]:
    """The encoder of these columns, and notes on what it leaves out or merges."""
    features, identifiers, categories = [], [], {}
    left_out, notes = {}, []
    categories_of = cache(_categories)  # a file of words has thousands of columns of {0,1}
    for index, column in enumerate(raw.columns):
        if index in labels:
            continue
        if index in dropped:
            identifiers.append(column.name)
        elif reason := column.unusable or _why_not_a_feature(raw, index):
            left_out[column.name] = reason
            if reason == ROW_IDENTIFIER or IDENTIFIER_NAME.fullmatch(column.name):
                identifiers.append(column.name)
        else:
            features.append(column.name)
            if column.values is not None:
                values, respellings = _values(raw, index)
                categories[column.name] = categories_of(values, nominal)
                notes += [column.remark] * bool(column.remark) + respellings
    notes = [f"left out {listed([name])}: {reason}" for name, reason in left_out.items()] + notes
    if not features:
        advice = ["turn text into numbers first, by TF-IDF for instance"]
        causes = [*notes, *advice * (_FREE_TEXT in left_out.values())]
        raise InputError("; ".join([f"{raw.path}: no column is left to be a feature", *causes]))
    encoder = Encoder(
        features,
        sparse.issparse(raw.cells),
        categories,
        identifiers,
        labels=[raw.columns[index].name for index in labels],
        columns=raw.names,
        is_named=raw.is_named,
        options=options,
    )
    return encoder, notes


def _why_not_a_feature(raw: RawData, index: int) -> str:
    column, n_rows = raw.columns[index], raw.n_rows
    is_named_so = IDENTIFIER_NAME.fullmatch(column.name) is not None
    values = column.values or ()
    is_category = len(values) > 2
    if column.fault and not is_named_so:
        raise InputError(column.fault)
    if not is_named_so and not is_category:
        return ""
    distinct, counts = np.unique(raw.column(index), return_counts=True)
    is_sure = is_named_so or n_rows >= _ROWS_TO_TELL_AN_IDENTIFIER
    if len(distinct) == n_rows > 2 and is_sure and (is_category or not (distinct % 1).any()):
        is_prose = sum(value.count(" ") for value in values) > 2 * len(values)
        return _FREE_TEXT if is_prose else ROW_IDENTIFIER
    if is_category and (counts == 1).sum() > max(n_rows / 2, _MOST_SINGLETON_CATEGORIES):
        return _FREE_TEXT
    if column.fault:
        raise InputError(column.fault)
    return ""


def _values(raw: RawData, index: int) -> tuple[tuple[str, ...], list[str]]:
    """A nominal column's values, and a note. An empty cell is missing, not a category."""
    column = raw.columns[index]
    values = tuple(value for value in column.values or () if value)
    if not column.is_typed:
        return values, []
    counts = raw.value_counts(index)
    spellings = usual_spellings({value: counts[value] for value in values})
    # Sorted, so that the order of the rows cannot change the features.
    usual = sorted(set(spellings.values()), key=lambda text: (sort_key(text.casefold()), text))
    return tuple(usual), respelling_notes(spellings, column.name)


def _categories(values: tuple[str, ...], nominal: str) -> Categories:
    """In one column, yes and no go by meaning, integer codes stay, and the rest go by position."""
    if len(values) <= 2:
        meanings = [truth(value) for value in values]
        if not np.isnan(meanings).any() and (len(values) < 2 or meanings.count(1) == 1):
            return Categories(values, tuple(float(m == 1) for m in meanings), is_yes_no=True)
    elif nominal == "one_hot":
        return Categories(values, None)
    elif all(re.fullmatch(r"-?\d{1,15}", value) for value in values):
        return Categories(values, tuple(map(float, values)))
    return Categories(values, tuple(range(len(values))))
