"""Columns whose type nobody declared: numbers, categories or dates, as their cells show."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sence_bench.data.raw import Column, Part, look_up
from sence_bench.data.words import MISSING, MISSING_NUMBER, listed

_DATE_OR_TIME = re.compile(
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d\d(\d\d)?|\d\d?[- ][a-z]{3,9}[- ,]+\d{2,4}"
    r"|[a-z]{3,9} \d\d?, \d{4}|\d\d?:\d\d)([T :].*)?",
    re.IGNORECASE,
)
_DRESSED_NUMBER = re.compile(r"[-+−(]?[$€£¥]?\s?[-+−]?[.,]?\d[\d.,'’\s]*[$€£¥%)-]?")
_STARTS_AS_NUMBER = re.compile(r"[\W\s]*\d")


def infer_column(
    name: str, cells: np.ndarray, rows: np.ndarray, codes: np.ndarray, texts: list[str], part: Part
) -> Column:
    """Make a column that holds words nominal, writing its codes into ``cells``.

    ``cells`` has the column's numbers. The ``rows`` that hold none have ``texts[codes]``.
    An empty cell stays a value of its own, because among tags it means "none", not "unknown".
    """
    if all(text.lower() in MISSING_NUMBER for text in texts):
        return Column(name)
    real = [text for text in texts if text.lower() not in MISSING]
    is_number = ~np.isnan(cells)
    numbers, number_codes = np.unique(cells[is_number], return_inverse=True)
    values = real + [""] * ("" in texts)
    position = {text: code + len(numbers) for code, text in enumerate(values)}
    cells[is_number] = number_codes
    cells[rows] = look_up([position.get(text, math.nan) for text in texts], codes)
    column = Column(name, (*(f"{number:.15g}" for number in numbers), *values), is_typed=True)
    if not len(numbers) and all(_DATE_OR_TIME.fullmatch(text) for text in real):
        return replace(column, unusable="a date or time")
    dressed = next(filter(_DRESSED_NUMBER.fullmatch, real), None)
    if not len(numbers) and not dressed:
        return column
    if _is_mostly_words(texts, np.bincount(codes), len(numbers), len(number_codes)):
        return replace(column, remark=f"read {listed([name])} as text, though it has some numbers")
    text = dressed or next(text for text in real if text.lower() not in MISSING_NUMBER)
    row = rows[np.argmax(codes == texts.index(text))]
    return replace(
        column,
        fault=f"{part.where(row)}: {listed([text])} is not a plain number, in the column "
        f"{name!r} of numbers; mend it, or leave the column out with dataset.drop",
    )


def _is_mostly_words(
    texts: Sequence[str], counts: np.ndarray, n_distinct_numbers: int, n_numbers: int
) -> bool:
    """Whether words outnumber numbers, both in rows and in distinct values, as in film titles."""
    is_known = np.array([text.lower() not in MISSING_NUMBER for text in texts])
    is_numeric = np.array([_STARTS_AS_NUMBER.match(text) is not None for text in texts])
    is_word = is_known & ~is_numeric
    return bool(
        is_word.sum() > is_numeric.sum() + n_distinct_numbers
        and counts[is_word].sum() > counts[is_numeric].sum() + n_numbers
    )
