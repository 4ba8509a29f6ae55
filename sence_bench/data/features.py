"""Which of the training data's columns are features, and of what kind each one is."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import is_string_dtype
from scipy import sparse

from sence_bench._utils.errors import InputError
from sence_bench.data.cells import (
    as_categories,
    as_numbers,
    as_text_column,
    distinct,
    is_declared,
    is_numeric,
)
from sence_bench.data.dates import DateColumn, has_date_type, is_date, read_dates
from sence_bench.data.encoder import Encoder
from sence_bench.data.identifiers import is_identifier, screen_numbers
from sence_bench.data.labels import find_columns
from sence_bench.data.nominal import MANY_VALUES, categories_of, gaps_among, spellings_in
from sence_bench.data.readers.source import ROW_IDENTIFIER, ReadOptions, Source
from sence_bench.data.recipe import Recipe
from sence_bench.data.tags import items_of, parse_list
from sence_bench.data.words import (
    IDENTIFIER_NAME,
    MISSING,
    is_number_or_gap,
    quoted,
    respelling_notes,
)

_KINDS = ("number", "declared", "nominal", "list", "text", "date")
_MOST_DENSE_VALUES = 200  # with more one-hot columns than this, X is sparse
_MOLECULES = re.compile(r"(.*[\W_])?smiles", re.IGNORECASE)  # the usual name of such a column
# Thai, Lao, Burmese, Khmer, Japanese and Chinese have no spaces, and short words.
_WORD_BREAK = re.compile(r"\s+|[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff]{3}")
_STRUCTURE = re.compile(r"\[\s*([\[{]|null|-?\d+\.\d*([,\s].*)?\]$)|\{[\"'][^:]*:", re.DOTALL)
_WEB_ADDRESS = re.compile(r"([a-z]+://|www\.)\S*", re.IGNORECASE)
_DATE_OR_TIME = re.compile(
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d\d(\d\d)?|\d\d?[- ][a-z]{3,9}[- ,]+\d{2,4}"
    r"|[a-z]{3,9} \d\d?, \d{4}|(-?\d+ days?,? )?\d\d?:\d\d)([T :].*)?",
    re.IGNORECASE,
)
_DRESSED_NUMBER = re.compile(r"[-+−(]?[$€£¥]?\s?[-+−]?[.,]?\d[\d.,'’\s]*[$€£¥%)-]?")
_STARTS_AS_NUMBER = re.compile(r"[\W\s]*\d")
_CODE = re.compile(r"0\d+")


class _Column(NamedTuple):
    kind: str  # one of _KINDS, or else why the column is no feature
    cells: pd.Series | None = None  # if they had to be converted
    notes: Sequence[str] = ()
    separator: str | None = None  # between the items of a list
    date: DateColumn | None = None


class Roles(NamedTuple):
    """The columns that the options name, spelled as in the source."""

    labels: list[str]
    dropped: set[str]
    kept: set[str]
    text: set[str]
    features: set[str]  # empty unless dataset.features is given
    groups: str | None
    time: str | None

    def excluded(self) -> dict[str, str]:
        """The columns that the options rule out as features, and why."""
        reasons = {}
        if self.time is not None and self.time not in self.kept:
            reasons[self.time] = "it is dataset.time, and not in dataset.keep"
        if self.groups is not None:
            reasons[self.groups] = "it is dataset.groups"
        reasons |= dict.fromkeys(self.dropped, "it is in dataset.drop, or joins the labels' file")
        return reasons | dict.fromkeys(self.labels, "it is a label")


def column_roles(source: Source, recipe: Recipe, labels: list[str], keys: list[str]) -> Roles:
    """Find the columns that the options name, and refuse options that contradict each other."""

    def columns(names: list[str], key: str) -> set[str]:
        return set(find_columns(source, names, key))

    def column(name: str | None, key: str) -> str | None:
        return None if name is None else columns([name], key).pop()

    roles = Roles(
        labels,
        dropped=columns(recipe.drop, "drop") | columns(keys, "the labels' file"),
        kept=columns(recipe.keep, "keep"),
        text=columns(recipe.text, "text"),
        features=columns(recipe.features, "features"),
        groups=column(recipe.groups, "groups"),
        time=column(recipe.time, "time"),
    )
    if roles.time in set(labels) - roles.dropped:
        raise InputError(f"{source.path}: {roles.time!r} cannot be both dataset.time and a label")
    excluded = roles.excluded()
    for name in sorted(roles.kept | roles.text | roles.features):
        if name in excluded:
            raise InputError(f"{source.path}: {name!r} cannot be a feature: {excluded[name]}")
        if roles.features and name not in roles.features:
            key = "keep" if name in roles.kept else "text"
            raise InputError(
                f"{source.path}: {name!r} is in dataset.{key}, but not in dataset.features"
            )
    return roles


def choose_features(
    source: Source, roles: Roles, recipe: Recipe, options: ReadOptions
) -> tuple[Source, Encoder, list[str]]:
    """The source with its features typed, their encoder, and notes on what is left out or merged.

    The encoder has seen no rows yet.
    """
    candidates = (roles.features or set(source.names)) - roles.excluded().keys()
    counters = screen_numbers(source).whole
    features: dict[str, _Column] = {}
    left_out: dict[str, str] = {}
    for name in filter(candidates.__contains__, source.names):
        if name in roles.text:
            column = _Column("text")
        else:
            column = _examine(source, name, name in roles.kept, name in counters)
        if column.kind in _KINDS:
            features[name] = column
        else:
            left_out[name] = column.kind
    _refuse_named_but_left_out(source, roles, left_out)

    notes = [f"left out {quoted([name])}: {reason}" for name, reason in left_out.items()]
    if not features:
        notes.append("dataset.text names columns of text, and dataset.keep other features")
        raise InputError("; ".join([f"{source.path}: no column is left to be a feature", *notes]))
    notes += [note for column in features.values() for note in column.notes]
    texts = [name for name, column in features.items() if column.kind == "text"]
    if recipe.embed and not texts:
        raise InputError(f"{source.path}: dataset.embed needs a column of text; give dataset.text")
    typed = {name: column.cells for name, column in features.items() if column.cells is not None}
    typed |= {name: as_text_column(source.column(name)) for name in texts}
    source = source.with_columns(typed)

    encoder = Encoder(
        list(features),
        identifiers=_identifiers(source, roles, features, left_out),
        labels=roles.labels,
        columns=source.names,
        is_named=source.is_named,
        options=options,
        nominal=recipe.nominal,
        text=texts,
        embed=recipe.embed,
        dates=tuple(column.date for column in features.values() if column.date),
        groups=roles.groups,
        time=roles.time,
        **_encodings(source, features, recipe.nominal),
    )
    return source, encoder, notes


def _refuse_named_but_left_out(source: Source, roles: Roles, left_out: dict[str, str]) -> None:
    for name, reason in left_out.items():
        if name in roles.kept:
            raise InputError(f"{source.path}: {name!r} cannot be a feature: {reason}")
        if name in roles.features:
            raise InputError(
                f"{source.path}: {name!r} is in dataset.features, but would be left out "
                f"({reason}); take it out, or name it in dataset.keep or dataset.text too"
            )


def _identifiers(
    source: Source, roles: Roles, features: dict[str, _Column], left_out: dict[str, str]
) -> list[str]:
    """The columns that are no features, but are handed back with the predictions for new rows."""
    named = {*roles.dropped, roles.groups, roles.time}
    reasons = source.left_out | left_out
    used = {*features, *roles.labels}
    unused = [name for name in source.names if name not in used]
    return [
        name
        for name in unused
        if name in named or reasons.get(name) == ROW_IDENTIFIER or IDENTIFIER_NAME.fullmatch(name)
    ]


def _encodings(source: Source, features: dict[str, _Column], nominal: str) -> dict[str, Any]:
    """The encoder's fields that say how the features become numbers."""
    is_sparse = sparse.issparse(source.matrix)
    declared = {}
    learned = []
    lists = {}
    width = 0
    for name, column in features.items():
        if column.kind in ("number", "text", "date"):
            continue
        values = source.column(name).cat.categories.tolist()
        is_one_hot = nominal == "one_hot" and len(values) > 2
        is_pooled = is_one_hot and len(values) > MANY_VALUES and not is_sparse
        if column.kind == "list":
            lists[name] = column.separator
            values = {item for cell in values for item in items_of(cell, column.separator)}
        elif column.kind == "declared" and not is_pooled:
            declared[name] = categories_of(values, nominal)
        else:
            learned.append(name)
        if is_one_hot or name in lists:
            width += len(values)
    has_text = any(column.kind == "text" for column in features.values())
    is_sparse = is_sparse or has_text or width > _MOST_DENSE_VALUES
    return {"is_sparse": is_sparse, "categories": declared, "learned": learned, "lists": lists}


def _examine(source: Source, name: str, is_kept: bool, may_count: bool) -> _Column:
    """What kind of feature a column is, or why it is none."""
    if is_kept and _has_dates(source, name):
        dates = read_dates(source, name)
        return _Column("date", pd.Series(dates.local), date=dates.described(name))
    reason = source.left_out.get(name)
    if reason == "a string attribute" and _is_prose(_typed(source, source.column(name))):
        return _Column("text")
    if reason and not (is_kept and reason == ROW_IDENTIFIER):
        return _Column(reason)
    is_named_so = not is_kept and IDENTIFIER_NAME.fullmatch(name) is not None
    if name in source.numeric and not (is_named_so or may_count):
        return _Column("number")
    cells = source.column(name)
    # A quick way out for a column of identifiers, whose cells need not be looked at.
    if is_named_so and len(cells) > 2 and is_string_dtype(cells) and cells.is_unique:
        return _Column(ROW_IDENTIFIER)
    column = cells if name in source.numeric else _typed(source, cells)
    converted = None if column is cells else column
    is_categorical = isinstance(cells.dtype, pd.CategoricalDtype)
    is_words = not (is_numeric(column.dtype) or is_categorical)
    notes = []
    if is_words and not is_named_so:
        found = _Column("text") if _MOLECULES.fullmatch(name) else _special_words(column)
        if found is not None:
            return found
        notes = _check_numbers_among_words(source, name, column)
    # A DataFrame's prose may have the type category. An ARFF header's values are never text.
    may_be_text = is_categorical and source.is_typed and not is_named_so
    if may_be_text and (_MOLECULES.fullmatch(name) or _is_prose(column)):
        return _Column("text")
    if not is_kept and is_identifier(source, name, column):
        return _Column(ROW_IDENTIFIER)
    if is_numeric(column.dtype):
        return _Column("number", converted)
    if is_declared(cells):
        return _Column("declared", converted)
    return _Column("nominal", column, notes + respelling_notes(spellings_in(column), name))


def _has_dates(source: Source, name: str) -> bool:
    """Whether most values are dates. The others are then refused when the dates are read."""
    if name in source.numeric:
        return False
    column = source.column(name)
    if has_date_type(column) or name in source.date_patterns:
        return True
    values = [text for text in distinct(column)[1] if text.lower() not in MISSING]
    return bool(values) and _mostly(map(is_date, values[:: len(values) // 100 + 1]))


def _special_words(column: pd.Series) -> _Column | None:
    """The kind of a column of dates, addresses, lists or prose. None for any other words."""
    values = column.cat.categories.tolist()
    sample = values[:: len(values) // 1000 + 1]
    if all(map(_DATE_OR_TIME.fullmatch, values)):
        return _Column("a date or time")
    if _mostly(map(_WEB_ADDRESS.fullmatch, sample)):
        return _Column("web addresses")
    if _mostly(parse_list(cell) is not None and cell[0] in "[({" for cell in sample):
        return _Column("list", column)
    if _mostly(map(_STRUCTURE.match, sample)):
        return _Column("lists of other things than names")
    for separator in "|;,":
        if _are_lists(sample, separator):
            return _Column("list", column, separator=separator)
    return _Column("text") if _is_prose(column) else None


def _is_prose(column: pd.Series) -> bool:
    """Whether the values average over three words, and vary more than a survey's set answers."""
    if not isinstance(column.dtype, pd.CategoricalDtype):
        return False
    values = column.cat.remove_unused_categories().cat.categories.tolist()
    is_varied = len(values) > min(MANY_VALUES, max(column.count() / 2, 2))
    sample = values[:: len(values) // 1000 + 1]
    return is_varied and sum(len(_WORD_BREAK.findall(text)) for text in sample) > 2 * len(sample)


def _mostly(findings: Iterable[Any]) -> bool:
    return 2 * np.mean([bool(found) for found in findings]) > 1


def _are_lists(cells: list[str], separator: str) -> bool:
    """Lists are of short items that recur. "Paris, Texas" and "1,200" are not lists."""
    if separator != "|" and len({cell.count(separator) for cell in cells}) == 1:
        return False
    if separator == "," and any(map(_DRESSED_NUMBER.fullmatch, cells)):
        return False
    items = [item for cell in cells for item in items_of(cell, separator)]
    is_short = "".join(items).count(" ") < len(items)
    return is_short and len(items) > max(len(cells), 1.2 * len(set(items)))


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
    return as_categories(codes, texts, MISSING - {"na"} if source.is_typed else gaps_among(texts))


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
        return [f"read {quoted([name])} as categories, though it has some numbers"]
    text = dressed or words[0]
    raise InputError(
        f"{source.where(int((column == text).argmax()))}: {quoted([text])} is not a plain number, "
        f"in the column {name!r} of numbers; fix it, or leave the column out with dataset.drop"
    )
