"""Nominal columns as numbers: one column for each value, or one column of codes; and lists."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.feature_extraction.text import CountVectorizer

from sence_bench.data.cells import distinct, look_up
from sence_bench.data.tags import items_of
from sence_bench.data.words import (
    MISSING,
    number_or_nan,
    sort_key,
    spelling_key,
    truth,
    usual_spellings,
)

UNSEEN = -math.inf  # stands for a value that the training rows did not have
MANY_VALUES = 30  # a column with more gives a column only to its frequent values
_FEWEST_ROWS = 5  # that make a value frequent
_MOST_COLUMNS = 1000  # for one feature
_CAPITAL_CODES = re.compile(r"[A-Z][A-Z\d]{1,4}(\s*[|;,]\s*[A-Z][A-Z\d]{1,4})*")  # EU, or EU|APAC


@dataclass(frozen=True)
class Categories:
    """The values of a nominal column."""

    names: tuple[str, ...]
    numbers: tuple[float, ...] | None  # each value's number, or None for a column for each value
    is_yes_no: bool = False
    is_pooled: bool = False  # the last column takes every rare, unseen or missing value

    @property
    def values(self) -> tuple[str, ...]:
        """The names, without that of the column for all other values."""
        return self.names[:-1] if self.is_pooled else self.names

    def encoded_names(self, column: str) -> list[str]:
        return [f"{column}={name}" for name in self.names] if self.numbers is None else [column]

    def meanings(self, column: pd.Series) -> np.ndarray:
        """Each row's number, or its position among one-hot columns; or else NaN or UNSEEN."""
        codes, texts = distinct(column)
        known = dict(zip(self.names, self.numbers or range(len(self.names)), strict=True))
        if others := [text for text in texts if text not in known]:
            # Another row may spell a value otherwise: Calm for calm, 2.0 for 2, True for yes.
            respelled = _by(spelling_key, known)
            renumbered = _by(number_or_nan, known)
            for text in others:
                found = respelled.get(spelling_key(text), renumbered.get(number_or_nan(text)))
                if found is None and self.is_yes_no and not math.isnan(truth(text)):
                    found = float(truth(text) == 1)
                known[text] = UNSEEN if found is None else found
        meanings = look_up([known[text] for text in texts], codes, missing=np.nan)
        if self.is_pooled:
            meanings[~np.isfinite(meanings)] = len(self.names) - 1
        return meanings

    def encode(self, column: pd.Series) -> Any:
        """A gap is missing in every one-hot column, so that it is filled with their frequencies."""
        meanings = self.meanings(column)
        if self.numbers is not None:
            return np.where(meanings == UNSEEN, np.nan, meanings)[:, None]
        width = len(self.names)
        # A row for each value, then one for a gap, then an empty one for an unseen value.
        values = np.repeat([1, np.nan], width)
        columns = np.tile(np.arange(width), 2)
        patterns = sparse.csr_matrix((values, columns, [*range(width + 1), 2 * width, 2 * width]))
        rows = np.nan_to_num(meanings, nan=width, neginf=width + 1).astype(int)
        return patterns[rows] if width > MANY_VALUES else patterns.toarray().T.take(rows, axis=1).T


class NominalEncoder(TransformerMixin, BaseEstimator):
    """Encodes nominal columns, and learns from the rows the values that were not declared.

    Unlike OneHotEncoder, it keeps a gap missing, and matches values without regard to case.
    """

    def __init__(self, declared: dict[str, Categories], nominal: str) -> None:
        self.declared = declared
        self.nominal = nominal

    def fit(self, table: pd.DataFrame, y: Any = None) -> "NominalEncoder":
        self.categories_ = {
            name: self.declared.get(name) or _learned(table[name], self.nominal)
            for name in table.columns
        }
        self.names_ = {name: found.encoded_names(name) for name, found in self.categories_.items()}
        return self

    def transform(self, table: pd.DataFrame) -> Any:
        blocks = [found.encode(table[name]) for name, found in self.categories_.items()]
        return sparse.hstack(blocks) if any(map(sparse.issparse, blocks)) else np.hstack(blocks)


class ListEncoder(TransformerMixin, BaseEstimator):
    """Gives each frequent item of a column of lists a column of 0 and 1. A gap has no item."""

    def __init__(self, separators: dict[str, str | None]) -> None:
        self.separators = separators

    def fit(self, table: pd.DataFrame, y: Any = None) -> "ListEncoder":
        self.items_ = {}
        self.names_ = {}
        for name, separator in self.separators.items():
            counts: Counter[str] = Counter()
            for cell, n_rows in _counts(table[name]).items():
                counts.update(dict.fromkeys(items_of(cell, separator), n_rows))
            # The item "" is in no list, and keeps a column where there would be none.
            self.items_[name] = sorted(_frequent(counts)) or [""]
            self.names_[name] = [f"{name}={item}" for item in self.items_[name]]
        return self

    def transform(self, table: pd.DataFrame) -> Any:
        blocks = []
        for name, separator in self.separators.items():
            codes, cells = distinct(table[name])
            split = partial(items_of, separator=separator)
            flags = CountVectorizer(analyzer=split, vocabulary=self.items_[name], binary=True)
            blocks.append(flags.transform([*cells, ""])[codes])
        return sparse.hstack(blocks)


def gaps_among(texts: Iterable[str]) -> frozenset[str]:
    """The words that mean a gap among these categories. Beside codes such as EU, NA is a code."""
    others = [text for text in texts if text.lower() not in MISSING]
    n_codes = sum(_CAPITAL_CODES.fullmatch(text) is not None for text in others)
    is_yes_no = not any(math.isnan(truth(text)) for text in others)
    return MISSING - {"na"} if 2 * n_codes > len(others) and not is_yes_no else MISSING


def categories_of(values: Sequence[str], nominal: str) -> Categories:
    """The encoding of these values: one-hot, or else one column of numbers.

    In one column, no and yes are 0 and 1, integers stay, and other values get their position.
    """
    names = tuple(values)
    if len(names) <= 2:
        meanings = [truth(name) for name in names]
        if not np.isnan(meanings).any() and (len(names) < 2 or meanings.count(1) == 1):
            return Categories(names, tuple(float(m == 1) for m in meanings), is_yes_no=True)
    elif nominal == "one_hot":
        return Categories(names, None)
    elif all(re.fullmatch(r"-?\d{1,15}", name) for name in names):
        return Categories(names, tuple(map(float, names)))
    return Categories(names, tuple(range(len(names))))


def spellings_in(column: pd.Series) -> dict[str, str]:
    """The commonest spelling of each value that some row has."""
    return usual_spellings(_counts(column))


def _counts(column: pd.Series) -> dict[str, int]:
    codes, texts = distinct(column)
    counts = np.bincount(codes.astype(int) + 1, minlength=len(texts) + 1)[1:].tolist()
    return {text: n for text, n in zip(texts, counts, strict=True) if n}


def _learned(column: pd.Series, nominal: str) -> Categories:
    """The values are sorted, so that the order of the rows cannot change the features."""
    as_spelled = _counts(column)
    counts: Counter[str] = Counter()
    for text, usual in usual_spellings(as_spelled).items():
        counts[usual] += as_spelled[text]
    is_pooled = nominal == "one_hot" and len(counts) > MANY_VALUES
    values = _frequent(counts) if is_pooled else list(counts)
    values.sort(key=lambda text: (sort_key(text.casefold()), text))
    if is_pooled:
        return Categories((*values, "(any other)"), None, is_pooled=True)
    return categories_of(values, nominal)


def _frequent(counts: Mapping[str, int]) -> list[str]:
    fewest = _FEWEST_ROWS if len(counts) > MANY_VALUES else 1
    values = [value for value, n_rows in counts.items() if n_rows >= fewest]
    return sorted(values, key=lambda value: (-counts[value], value))[:_MOST_COLUMNS]


def _by(key: Callable[[str], Any], meanings: dict[str, Any]) -> dict[Any, float]:
    """The meanings by ``key(name)``. Names that have the same key are left out."""
    keys = {name: key(name) for name in meanings}
    counts = Counter(found for found in keys.values() if found == found)  # NaN is no key
    return {found: meanings[name] for name, found in keys.items() if counts[found] == 1}
