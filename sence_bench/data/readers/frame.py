"""DataFrames, and Parquet files through them. Text is read as a CSV file's text is."""

import json
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from sence_bench._utils.table_file import library_errors
from sence_bench.data.limits import check_shape
from sence_bench.data.raw import ROW_IDENTIFIER, Column, Part, RawData, check_names, look_up
from sence_bench.data.readers.options import TextChoice
from sence_bench.data.readers.typed_cells import infer_column
from sence_bench.data.words import number_or_nan

FRAME = Path("the DataFrame")  # stands in messages where a file's path would
_COLLECTIONS = (list, tuple, set, frozenset, dict, np.ndarray)


def column_names(frame: pd.DataFrame) -> list[str]:
    return [str(name) for name in frame.columns]


def read_frame(frame: pd.DataFrame, as_text: Collection[int], part: Part | None = None) -> RawData:
    """The frame is not changed, and its index is not a column."""
    part = part or Part(FRAME, frame.index, "row")
    check_shape(part.path, len(frame), len(frame.columns), dense=True)
    cells = np.empty(frame.shape, order="F")
    columns = [
        _column(str(name), series, cells[:, index], index in as_text, part)
        for index, (name, series) in enumerate(frame.items())
    ]
    check_names(columns, part.path)
    return RawData(columns, cells, [part], form="a DataFrame")


def read_parquet(path: Path, choose_text: TextChoice) -> RawData:
    """A named index, which pandas saves with the columns, becomes a row identifier."""
    with library_errors(path, "a Parquet file"):
        from pyarrow import parquet

        metadata = parquet.read_metadata(path)
        check_shape(path, metadata.num_rows, metadata.num_columns, dense=True)
        frame = parquet.read_table(path).to_pandas(integer_object_nulls=True)
    as_text = choose_text(column_names(frame))
    levels = [name for name in frame.index.names if name is not None and name not in frame]
    frame = frame.reset_index(levels) if levels else frame
    as_text = {*range(len(levels)), *(index + len(levels) for index in as_text)}
    raw = read_frame(frame, as_text, Part(path, range(1, len(frame) + 1), "row"))
    index = [replace(column, unusable=ROW_IDENTIFIER) for column in raw.columns[: len(levels)]]
    columns = index + raw.columns[len(levels) :]
    return replace(raw, columns=columns, form="Parquet", n_index_columns=len(levels))


def _column(name: str, series: pd.Series, cells: np.ndarray, as_text: bool, part: Part) -> Column:
    """Describe a column, and write its numbers or codes into ``cells``."""
    dtype = series.dtype
    if types.is_any_real_numeric_dtype(dtype) and not as_text:
        cells[:] = series.to_numpy(float, na_value=np.nan)
        return Column(name)
    is_category = isinstance(dtype, pd.CategoricalDtype)
    codes, distinct = _distinct(series, in_order=is_category and dtype.ordered)
    texts: dict[str, int] = {}
    cells[:] = look_up([texts.setdefault(_text(cell), len(texts)) for cell in distinct], codes)
    column = Column(name, tuple(texts), is_typed=not (is_category and dtype.ordered))
    if any(isinstance(cell, _COLLECTIONS) for cell in distinct):
        return replace(column, unusable="its cells hold lists")
    if dtype.kind in "mM" or isinstance(dtype, pd.PeriodDtype):
        return replace(column, unusable="a date or time")
    if as_text or is_category:
        return column
    # From here on as in a file: a column of numbers may be held as text or as objects.
    numbers = np.array([number_or_nan(text) for text in texts])
    is_word = np.isnan(numbers)
    rows = np.flatnonzero(look_up(is_word, cells) == 1)
    word_codes = (is_word.cumsum() - 1)[cells[rows].astype(int)]
    cells[:] = look_up(numbers, cells)
    words = [text for text, word in zip(texts, is_word, strict=True) if word]
    return infer_column(name, cells, rows, word_codes, words, part)


def _distinct(series: pd.Series, in_order: bool) -> tuple[np.ndarray, list[Any]]:
    """Each row's code, which is -1 if the cell is missing, and the cell that each code means."""
    try:
        codes, distinct = series.factorize(sort=in_order)
    except (TypeError, NotImplementedError):  # lists cannot be hashed, so each row gets a code
        return np.where(series.isna(), -1, np.arange(len(series))), series.tolist()
    return codes, distinct.tolist()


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
    return None  # no tag, and refused as one
