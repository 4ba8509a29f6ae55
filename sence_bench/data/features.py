"""Which of the training data's columns are features, and of what kind each one is."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd
from scipy import sparse

from sence_bench._utils.errors import InputError
from sence_bench.data.cells import (
    as_categories,
    as_numbers,
    counts_rows,
    distinct,
    is_declared,
    is_numeric,
)
from sence_bench.data.encoder import Encoder
from sence_bench.data.limits import check_shape
from sence_bench.data.nominal import categories_of, spellings_in
from sence_bench.data.readers.source import ROW_IDENTIFIER, ReadOptions, Source
from sence_bench.data.words import (
    IDENTIFIER_NAME,
    MISSING,
    is_number_or_gap,
    quoted,
    respelling_notes,
)

# With fewer rows, the values of a true category may all differ by chance.
_ROWS_TO_TELL_AN_IDENTIFIER = 5
_MOST_SINGLETON_CATEGORIES = 50
_FREE_TEXT = "free text, with a value of its own in most rows"
_DATE = "a date or time"
_DATE_OR_TIME = re.compile(
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d\d(\d\d)?|\d\d?[- ][a-z]{3,9}[- ,]+\d{2,4}"
    r"|[a-z]{3,9} \d\d?, \d{4}|(-?\d+ days?,? )?\d\d?:\d\d)([T :].*)?",
    re.IGNORECASE,
)
_DRESSED_NUMBER = re.compile(r"[-+−(]?[$€£¥]?\s?[-+−]?[.,]?\d[\d.,'’\s]*[$€£¥%)-]?")
_STARTS_AS_NUMBER = re.compile(r"[\W\s]*\d")
_CODE = re.compile(r"0\d+")


def choose_features(
    source: Source, labels: list[str], dropped: Collection[str], nominal: str, options: ReadOptions
) -> tuple[Source, Encoder, list[str]]:
    """The source with its features typed, their encoder, and notes on what is left out or merged.

    The encoder has seen no rows yet.
    """
    others = {*labels, *dropped}
    features, typed, left_out, notes = [], {}, {}, []
    for name in source.names:
        if name in others:
            continue
        reason = source.left_out.get(name)
        if not reason and (name not in source.numeric or IDENTIFIER_NAME.fullmatch(name)):
            column, reason, remarks = _examine(source, name)
            if not reason and name not in source.numeric:
                typed[name] = column
                notes += remarks
        if reason:
            left_out[name] = reason
        else:
            features.append(name)
    notes = [f"left out {quoted([name])}: {reason}" for name, reason in left_out.items()] + notes
    if not features:
        if _FREE_TEXT in left_out.values():
            notes.append("turn text into numbers first, by TF-IDF for instance")
        raise InputError("; ".join([f"{source.path}: no column is left to be a feature", *notes]))

    values = {
        name: list(column.cat.categories)
        for name, column in typed.items()
        if not is_numeric(column.dtype)
    }
    declared = {name for name in values if is_declared(source.column(name))}
    is_sparse = sparse.issparse(source.matrix)
    if values and nominal == "one_hot":
        widest = max(values, key=lambda name: len(values[name]))
        width = len(features) + sum(len(found) - 1 for found in values.values() if len(found) > 2)
        where = f"{source.path}, with a column for each value of {quoted([widest])} and the like"
        check_shape(where, source.n_rows, width, dense=not is_sparse)
    identifiers = {*dropped} | {
        name
        for name, reason in left_out.items()
        if reason == ROW_IDENTIFIER or IDENTIFIER_NAME.fullmatch(name)
    }
    encoder = Encoder(
        features,
        is_sparse,
        {name: categories_of(values[name], nominal) for name in values if name in declared},
        [name for name in source.names if name in identifiers],
        labels,
        source.names,
        source.is_named,
        options,
        learned=[name for name in values if name not in declared],
        nominal=nominal,
    )
    return source.with_columns(typed), encoder, notes


def _examine(source: Source, name: str) -> tuple[pd.Series, str, list[str]]:
    """A column as numbers or categories; why it is no feature, if it is none; and notes on it."""
    cells = source.column(name)
    is_named_so = IDENTIFIER_NAME.fullmatch(name) is not None
    if is_named_so and cells.dtype.kind == "O" and len(cells) > 2 and cells.is_unique:
        return cells, ROW_IDENTIFIER, []
    column = cells if name in source.numeric else _typed(source, cells)
    if is_numeric(column.dtype):
        is_identifier = is_named_so and len(column) > 2 and counts_rows(column)
        return column, ROW_IDENTIFIER if is_identifier else "", []
    is_text = not isinstance(cells.dtype, pd.CategoricalDtype)
    if is_text and all(map(_DATE_OR_TIME.fullmatch, column.cat.categories)):
        return column, _DATE, []
    reason = _why_not_nominal(column, is_named_so)
    notes = []
    if is_text and not (reason and is_named_so):
        notes += _check_numbers_among_words(source, name, column)
    if not reason and not is_declared(cells):
        notes += respelling_notes(spellings_in(column), name)
    return column, reason, notes


def _typed(source: Source, column: pd.Series) -> pd.Series:
    """Numbers if every cell is one, unless the column is categorical; otherwise categories."""
    codes, texts = distinct(column)
    if is_declared(column) and "" not in texts and texts == column.dtype.categories.tolist():
        return column
    if isinstance(column.dtype, pd.CategoricalDtype):
        return as_categories(codes, texts, gaps={""})
    comma = source.dialect.decimal_comma
    is_numbers = all(is_number_or_gap(text, comma) for text in texts)
    # A DataFrame's string 01234 is a code, and its string NA may be Namibia.
    if is_numbers and not (source.is_typed and any(map(_CODE.fullmatch, texts))):
        return as_numbers(codes, texts, comma)
    return as_categories(codes, texts, MISSING - {"na"} if source.is_typed else MISSING)


def _why_not_nominal(column: pd.Series, is_named_so: bool) -> str:
    values, n_rows = column.cat.categories.tolist(), len(column)
    if len(values) <= 2:
        return ""
    counts = np.bincount(column.cat.codes.to_numpy(int) + 1)  # the gaps count as one value
    if counts.max() == 1 and (is_named_so or n_rows >= _ROWS_TO_TELL_AN_IDENTIFIER):
        is_prose = "".join(values).count(" ") > 2 * len(values)
        return _FREE_TEXT if is_prose else ROW_IDENTIFIER
    return _FREE_TEXT if (counts == 1).sum() > max(n_rows / 2, _MOST_SINGLETON_CATEGORIES) else ""


def _check_numbers_among_words(source: Source, name: str, column: pd.Series) -> list[str]:
    """A word among numbers is refused. A few numbers among words, as in film titles, are noted."""
    texts = column.cat.categories.tolist()
    numeric = set(filter(_STARTS_AS_NUMBER.match, texts))
    if not numeric:
        return []
    comma = source.dialect.decimal_comma
    words = [text for text in texts if not is_number_or_gap(text, comma)]
    dressed = next(filter(_DRESSED_NUMBER.fullmatch, words), None)
    if not words or (numeric.issubset(words) and not dressed):
        return []
    counts = column.value_counts()
    plain = [text for text in words if text not in numeric]
    if len(plain) > len(numeric) and counts[plain].sum() > counts[list(numeric)].sum():
        return [f"read {quoted([name])} as text, though it has some numbers"]
    text = dressed or words[0]
    raise InputError(
        f"{source.where(int((column == text).argmax()))}: {quoted([text])} is not a plain number, "
        f"in the column {name!r} of numbers; fix it, or leave the column out with dataset.drop"
    )
