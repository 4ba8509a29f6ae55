"""What a column's cells hold: texts, numbers or categories.

A column has far fewer distinct cells than rows, so each function looks at those.
"""

import json
import operator
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd

from sence_bench.data.words import number_or_nan

_COLLECTIONS = (list, tuple, set, frozenset, dict, np.ndarray)


def is_numeric(dtype: Any) -> bool:
    return dtype.kind in "iuf"


def is_declared(column: pd.Series) -> bool:
    """Whether the source lists the column's values in order, as an ARFF header does."""
    return isinstance(column.dtype, pd.CategoricalDtype) and bool(column.dtype.ordered)


def is_whole(column: pd.Series) -> bool:
    return is_numeric(column.dtype) and bool((column.dropna() % 1 == 0).all())


def distinct(column: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Each row's code, which is -1 if its cell is missing, and the text that each code means."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes = column.array.codes
        cells = column.dtype.categories.tolist()
    else:
        try:
            codes, found = column.array.factorize()
            cells = found.tolist()
        except (TypeError, NotImplementedError):  # lists cannot be hashed
            return distinct(column.map(_text, na_action="ignore"))
    texts = [cell.strip() if isinstance(cell, str) else _text(cell) for cell in cells]
    if is_numeric(column.dtype):
        texts = [text.removesuffix(".0") for text in texts]
    if all(map(operator.is_, texts, cells)):  # nothing was rewritten, so they still all differ
        return codes, texts
    merged, unique = pd.factorize(np.array(texts, dtype=object))
    return look_up(merged, codes, missing=-1), unique.tolist()


def look_up(meanings: Sequence[Any] | np.ndarray, codes: np.ndarray, missing: Any) -> np.ndarray:
    """``meanings[code]`` for each of the codes from `distinct`, and ``missing`` for -1."""
    return np.append(meanings, missing).astype(type(missing)).take(codes)


def as_texts(column: pd.Series, missing: str | None = "") -> np.ndarray:
    codes, texts = distinct(column)
    return np.array([*texts, missing], dtype=object)[codes]


def as_text_column(column: pd.Series) -> pd.Series:
    """Plain strings, as any vectorizer takes them. A gap is an empty text."""
    return pd.Series(as_texts(column), dtype=object)


def as_array(column: pd.Series) -> np.ndarray:
    """A column of numbers, with NaN for a gap. Plain integers stay integers, to spare a copy."""
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iu":
        return column.to_numpy()
    return column.to_numpy(float, na_value=np.nan)


def side_by_side(columns: list[np.ndarray], n_rows: int) -> np.ndarray:
    """The columns as a matrix, filled in blocks of rows that stay in the processor's cache."""
    X = np.empty((n_rows, len(columns)))
    step = 1024
    for start in range(0, n_rows if columns else 0, step):
        rows = slice(start, start + step)
        np.stack([cells[rows] for cells in columns], axis=1, out=X[rows])
    return X


def as_numbers(codes: np.ndarray, texts: list[str], decimal_comma: bool) -> pd.Series:
    """A numeric column, with NaN for every text that is not a number."""
    numbers = [number_or_nan(text, decimal_comma) for text in texts]
    return pd.Series(look_up(numbers, codes, missing=np.nan))


def as_categories(codes: np.ndarray, texts: list[str], gaps: Collection[str]) -> pd.Series:
    """A categorical column, in which a text is missing if its lower case is among ``gaps``."""
    column = pd.Categorical.from_codes(codes, pd.Index(texts, dtype=object))
    if missing := [text for text in texts if text.lower() in gaps]:
        column = column.set_categories(column.categories.drop(missing))
    return pd.Series(column)


def _text(cell: Any) -> str:
    """A list becomes JSON, which is one of the ways in which a file's cell holds tags."""
    if isinstance(cell, _COLLECTIONS):
        return json.dumps(cell, default=_plain, ensure_ascii=False, skipkeys=True)
    return str(cell).strip()


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, set | frozenset):
        return sorted(value, key=str)
    return None  # any other object becomes null, which is refused as a tag
