"""Nominal columns as numbers: one column for each value, or one column of codes."""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin

from sence_bench.data.cells import distinct, look_up
from sence_bench.data.words import number_or_nan, sort_key, spelling_key, truth, usual_spellings

UNSEEN = -math.inf  # stands for a value that the training rows did not have


@dataclass(frozen=True)
class Categories:
    """The values of a nominal column."""

    names: tuple[str, ...]
    numbers: tuple[float, ...] | None  # each value's number, or None for a column for each value
    is_yes_no: bool = False

    def encoded_names(self, column: str) -> list[str]:
        return [f"{column}={name}" for name in self.names] if self.numbers is None else [column]

    def meanings(self, column: pd.Series) -> np.ndarray:
        """Each row's number, or its position among one-hot columns; or else NaN or UNSEEN."""
        codes, texts = distinct(column)
        known = dict(zip(self.names, self.numbers or range(len(self.names)), strict=True))
        if others := [text for text in texts if text not in known]:
            # Another row may spell a value otherwise: Calm for calm, 2.0 for 2, True for yes.
            respelled, renumbered = _by(spelling_key, known), _by(number_or_nan, known)
            for text in others:
                found = respelled.get(spelling_key(text), renumbered.get(number_or_nan(text)))
                if found is None and self.is_yes_no and not math.isnan(truth(text)):
                    found = float(truth(text) == 1)
                known[text] = UNSEEN if found is None else found
        return look_up([known[text] for text in texts], codes, missing=np.nan)

    def encode(self, column: pd.Series) -> np.ndarray:
        """A gap is missing in every one-hot column, so that it is filled with their frequencies."""
        meanings = self.meanings(column)
        if self.numbers is not None:
            return np.where(meanings == UNSEEN, np.nan, meanings)[:, None]
        width = len(self.names)
        # A row for each value, then one for a gap, then an empty one for an unseen value.
        patterns = np.eye(width + 2, width)
        patterns[width] = np.nan
        return patterns.take(np.nan_to_num(meanings, nan=width, neginf=width + 1).astype(int), 0)


class NominalEncoder(TransformerMixin, BaseEstimator):
    """Encodes nominal columns, and learns from the rows the values that were not declared.

    Unlike OneHotEncoder, it keeps a gap missing, and matches values without regard to case.
    """

    def __init__(self, declared: dict[str, Categories], nominal: str) -> None:
        self.declared = declared
        self.nominal = nominal

    def fit(self, table: pd.DataFrame, y: Any = None) -> "NominalEncoder":
        self.categories_ = {
            name: self.declared.get(name) or categories_of(_values(table[name]), self.nominal)
            for name in table.columns
        }
        return self

    def transform(self, table: pd.DataFrame) -> np.ndarray:
        return np.hstack([found.encode(table[name]) for name, found in self.categories_.items()])


def categories_of(values: Sequence[str], nominal: str) -> Categories:
    """In one column, yes and no go by meaning, integer codes stay, and the rest go by position."""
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
    codes, texts = distinct(column)
    counts = np.bincount(codes[codes >= 0], minlength=len(texts)).tolist()
    return usual_spellings({text: n for text, n in zip(texts, counts, strict=True) if n})


def _values(column: pd.Series) -> list[str]:
    """Sorted, so that the order of the rows cannot change the features."""
    usual = set(spellings_in(column).values())
    return sorted(usual, key=lambda text: (sort_key(text.casefold()), text))


def _by(key: Callable[[str], Any], meanings: dict[str, Any]) -> dict[Any, float]:
    """The meanings under another key, but for those that would share one."""
    keys = {name: key(name) for name in meanings}
    counts = Counter(found for found in keys.values() if found == found)  # NaN is no key
    return {found: meanings[name] for name, found in keys.items() if counts[found] == 1}
