"""Columns of label values, such as 0/1, no/yes or ``oak``/``elm``, as a matrix of 0 and 1."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from sence_bench._utils.errors import InputError
from sence_bench.data.cells import distinct, is_declared, look_up
from sence_bench.data.limits import check_shape
from sence_bench.data.readers.source import Source
from sence_bench.data.recipe import Recipe
from sence_bench.data.words import (
    MISSING,
    MISSING_NUMBER,
    number_or_nan,
    quoted,
    sort_key,
    spelling_key,
    truth,
    usual_spellings,
)

_CODE = re.compile(r"[A-Z]{2,5}")
_YES_OF_LETTER = {"n": "y", "f": "t"}
_MARKS = r"\s/\\+#&^~*:、，；｜·•・"
# Only marks that stand between two words count, so c# and c++ stay whole.
_BETWEEN_WORDS = re.compile(rf"(?<=\S)[{_MARKS}]+(?=[^{_MARKS}.-])")
_JOINING_MARK = re.compile(rf"[{_MARKS},._-]")

ValueKey = float | str


class Labels(NamedTuple):
    Y: np.ndarray
    names: list[str]
    origin: str  # where they were found, in words
    notes: list[str]
    known: np.ndarray  # like Y


class _Column(NamedTuple):
    """A label column. Each array has one flag for each row."""

    has_value: dict[str, np.ndarray]  # a column of yes and no has one entry, "", for yes
    is_blank: np.ndarray
    is_unknown: np.ndarray  # the cell has a value of dataset.unknown


def column_labels(source: Source, chosen: dict[str, str], recipe: Recipe) -> Labels:
    """A label for each column of yes and no, and one for each value of a column of words.

    ``chosen`` maps each column to the name of its label.
    """
    if recipe.negative or recipe.unknown:
        texts = {text for column in chosen for text in distinct(source.column(column))[1]}
        check_values_occur(source, recipe, texts)
    check_shape(source.path, source.n_rows, len(chosen), dense=True)
    relevant: list[np.ndarray] = []
    names, known, notes = [], [], []
    for column, name in chosen.items():
        has_value, is_blank, is_unknown = _read_column(source, column, recipe, len(chosen) == 1)
        is_gap = is_blank | is_unknown
        never_says_no = any(rows.any() and (rows | is_gap).all() for rows in has_value.values())
        if is_blank.any() and never_says_no and not recipe.blanks:
            raise blanks_error(source, column, is_blank)
        if "NA" in has_value and not is_declared(source.column(column)):
            notes.append(na_note(column))
        is_known = ~is_unknown if recipe.blanks == "negative" else ~is_gap
        names += [f"{name}={value}" if value else name for value in has_value]
        relevant += has_value.values()
        known += [is_known] * len(has_value)
    origin = "the columns" if len(chosen) > 1 else "the column"
    Y = np.array(relevant).T.astype(int, order="C")
    return Labels(Y, names, origin, notes, np.array(known).T)


def meaning(text: str) -> float:
    """1, 0 or -1 for a spelling of yes or no, with any decimal mark; otherwise NaN."""
    return truth(text.replace(",", ".").replace("−", "-"))


def value_key(text: str) -> ValueKey:
    """The same for all spellings of a value: for 1 and 1.0, or for Oak and oak."""
    number = number_or_nan(text.replace(",", "."))
    return spelling_key(text) if np.isnan(number) else number


def value_keys(texts: Iterable[str]) -> set[ValueKey]:
    return set(map(value_key, texts))


def check_values_occur(source: Source, recipe: Recipe, texts: Iterable[str]) -> None:
    """Refuse a value of ``negative`` or ``unknown`` that no cell has, since it may be a typo."""
    present = value_keys(texts)
    unknown = value_keys(recipe.unknown)
    if both := [value for value in recipe.negative if value_key(value) in unknown]:
        raise InputError(f"{quoted(both)} is in both dataset.negative and dataset.unknown")
    # Among numbers, the reader has already turned the words for a missing value into NaN.
    unknown_words = [value for value in recipe.unknown if value.lower() not in MISSING_NUMBER]
    for option, values in (("negative", recipe.negative), ("unknown", unknown_words)):
        if absent := [value for value in values if value_key(value) not in present]:
            raise InputError(
                f"{source.path}: no label column has the {option} {quoted(absent)}; "
                f"fix dataset.{option}"
            )


def is_na_a_code(values: Iterable[str]) -> bool:
    """Whether the other values are codes such as EU and AS, so that NA is one too."""
    others = [value for value in values if value.lower() not in MISSING]
    codes = [value for value in others if _CODE.fullmatch(value) and np.isnan(meaning(value))]
    return 2 * len(codes) > len(others)


def na_note(column: str) -> str:
    return f"in {column!r}, read 'NA' as a value; if it is a gap, give dataset.unknown=[NA]"


def blanks_error(source: Source, name: str, is_blank: np.ndarray) -> InputError:
    return InputError(
        f"{source.where(int(is_blank.argmax()))}: the label {name!r} is missing in "
        f"{is_blank.sum():,} of {len(is_blank):,} rows, and no row says no; give "
        "dataset.blanks=negative if a blank means no, or else dataset.blanks=unknown"
    )


def _read_column(source: Source, name: str, recipe: Recipe, is_alone: bool) -> _Column:
    column = source.column(name)
    if column.dtype in (int, float) and not (recipe.negative or recipe.unknown):
        cells = column.to_numpy()
        if ((cells == 1) | (cells == 0)).all():  # the usual case needs no look at spellings
            no_rows = np.zeros(len(cells), bool)
            return _Column({"": cells == 1}, no_rows, no_rows)
    codes, texts = distinct(column)

    def rows_of(wanted: Collection[str]) -> np.ndarray:
        return look_up([text in wanted for text in texts], codes, missing=False)

    def refuse(odd: Collection[str], fault: str) -> InputError:
        where = source.where(int(rows_of(odd).argmax()))
        return InputError(f"{where}: the label {name!r} has the values {quoted(counts)}; {fault}")

    unknown_keys = value_keys(recipe.unknown)
    unknown = {text for text in texts if value_key(text) in unknown_keys}
    blank = _blank_texts(column, [text for text in texts if text not in unknown], recipe)
    is_unknown = rows_of(unknown)
    is_blank = rows_of(blank) | (codes < 0)
    _check_gap_words(source, name, recipe, is_blank)
    n_rows = np.bincount(codes[~(is_blank | is_unknown)], minlength=len(texts))
    counts = {text: count for text, count in zip(texts, n_rows, strict=True) if count}

    def yes_where(values: Collection[str]) -> _Column:
        return _Column({"": rows_of(values)}, is_blank, is_unknown)

    meanings = {meaning(text) for text in counts}
    is_yes_no = meanings <= {0, 1} or meanings <= {-1, 1}  # beside 0, -1 may well mean unknown
    negative = value_keys(recipe.negative)
    if negative and (not is_yes_no or negative & value_keys(counts)):
        positive = [text for text in counts if value_key(text) not in negative]
        if noes := _words_for_no(positive):
            fault = f"{quoted(noes)} would mean yes; add it to dataset.negative or dataset.unknown"
            raise refuse(noes, fault)
        return yes_where(set(positive))
    if is_yes_no:
        return yes_where({text for text in counts if meaning(text) == 1})
    is_one_word = len(set(map(str.casefold, counts))) == 1 and np.isnan(number_or_nan(min(counts)))
    if is_one_word and (is_blank | is_unknown).any():  # a mark such as x, beside blanks
        return yes_where(counts)
    if fault := _why_not_words(counts, is_alone):
        joined = {text for text in counts if joins_others(text, counts, is_alone)}
        raise refuse(joined or {text for text in counts if meaning(text) not in (0, 1)}, fault)
    spellings = usual_spellings(counts)
    values = sorted(set(spellings.values()), key=sort_key)
    check_shape(source.path, len(codes), len(values), dense=True)
    place_of_text = pd.Index(values).get_indexer([spellings.get(text) for text in texts])
    places = look_up(place_of_text, codes, missing=-1)
    has_value = {value: places == place for place, value in enumerate(values)}
    return _Column(has_value, is_blank, is_unknown)


def _blank_texts(column: pd.Series, texts: list[str], recipe: Recipe) -> set[str]:
    """The texts that stand for a missing value in this column."""
    if is_declared(column):
        return {""}
    negative = value_keys(recipe.negative)
    blank = {text for text in texts if text.lower() in MISSING and value_key(text) not in negative}
    # With dataset.negative, a value that it does not list would mean yes.
    if not negative and is_na_a_code(texts):
        blank.discard("NA")
    return blank


def _check_gap_words(source: Source, name: str, recipe: Recipe, is_blank: np.ndarray) -> None:
    """Among a file's numbers, ``none`` or ``NA`` is NaN by now, so no option can single it out."""
    if source.is_typed or name not in source.table or name not in source.numeric:
        return
    option = "unknown" if recipe.blanks == "negative" else "negative"
    words = [value for value in getattr(recipe, option) if value.lower() in MISSING_NUMBER]
    if words and is_blank.any():
        raise InputError(
            f"{source.where(int(is_blank.argmax()))}: among the numbers of the label {name!r}, "
            f"{quoted(words)} cannot be told from a blank; write a number in its place, and list "
            f"that in dataset.{option}"
        )


def _words_for_no(values: list[str]) -> list[str]:
    """The values that usually mean no. N and F may be codes, unless Y or T stands beside them."""
    present = {value.lower() for value in values}
    codes = {letter for letter, yes in _YES_OF_LETTER.items() if yes not in present}
    return [value for value in values if meaning(value) in (0, -1) and value.lower() not in codes]


def _why_not_words(counts: dict[str, int], is_alone: bool) -> str:
    """Why a column with these counts of its values cannot give a label for each; "" if it can."""
    n_rows = sum(counts.values())
    others = [text for text in counts if np.isnan(meaning(text))]
    is_mostly_yes_no = 2 * sum(counts[text] for text in others) < n_rows
    has_yes_and_no = {1, 0} <= set(map(meaning, counts))
    has_numbers = not all(np.isnan(number_or_nan(text)) for text in counts)
    if has_numbers or len(counts) < 2 or (has_yes_and_no and (len(others) < 2 or is_mostly_yes_no)):
        return (
            "write 0/1, -1/1, no/yes or false/true, or list all that mean no in dataset.negative "
            "and all that mean unknown in dataset.unknown"
        )
    if _may_be_tags(counts, is_alone):
        return (
            "if this one column holds tags, name it alone as the labels and give "
            "dataset.tag_separator, such as space, '#' or '|'"
        )
    if len(counts) > max(10, n_rows / 2):
        return "most rows have a value of their own, so check dataset.labels"
    return ""


def joins_others(value: str, values: Collection[str], by_any_mark: bool) -> bool:
    """Whether the value is several of ``values`` with a # or a comma, or any mark, between them."""
    for mark in set(_JOINING_MARK.findall(value)):
        pieces = [piece.strip() for piece in value.split(mark) if piece]
        is_joined = len(pieces) > 1 and all(piece in values for piece in pieces)
        if is_joined and (by_any_mark or mark in "#,"):
            return True
    return False


def _may_be_tags(values: Collection[str], is_alone: bool) -> bool:
    """Whether some value looks like several tags, as "oak elm" does beside "oak"."""
    if any(re.search(r"[|;[]|><", value) for value in values):
        return True
    if any(joins_others(value, values, is_alone) for value in values):
        return True
    words: Counter[str] = Counter()
    for value in values:
        words.update(set(_BETWEEN_WORDS.split(value.lstrip("#"))))
    return is_alone and max(words.values()) > 1
