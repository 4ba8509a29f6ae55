"""New rows in Python's own containers, as a DataFrame: texts, a dict, or a list of dicts."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray
from pandas.api.types import is_list_like

from sence_bench._utils.errors import InputError
from sence_bench.data.words import find_name, quoted

_SEQUENCES = (list, tuple, range, np.ndarray, pd.Series, pd.Index, ExtensionArray)
_UNAMBIGUOUS = "give a list of dicts, one for each row, or a DataFrame"


def frame_of_dict(given: Mapping[Any, Any], features: list[str], lists: list[str]) -> pd.DataFrame:
    """A dict is one row, or else its values are columns. ``lists`` are features of many items."""
    if _is_one_row(given, features, lists):
        return pd.DataFrame([dict(given)])
    columns = {key: _column(key, value) for key, value in given.items()}
    first, *others = columns
    for key in others:
        if len(columns[key]) != len(columns[first]):
            raise InputError(
                f"the dict's columns differ in length: {first!r} has {len(columns[first]):,} "
                f"values, and {key!r} has {len(columns[key]):,}"
            )
    indexes = [column.index for column in columns.values() if isinstance(column, pd.Series)]
    if not all(index.equals(indexes[0]) for index in indexes):
        raise InputError(f"the dict's columns have different indexes; {_UNAMBIGUOUS}")
    return pd.DataFrame(columns)


def frame_of_sequence(rows: Any, features: list[str], text: list[str]) -> pd.DataFrame | None:
    """Dicts or texts, one for each row. None for anything else, such as a matrix of numbers."""
    if not _is_sequence(rows):
        return None
    index = rows.index if isinstance(rows, pd.Series) else None
    if not len(rows):
        return pd.DataFrame(index=index, columns=features)
    cells = list(rows)
    if any(isinstance(cell, Mapping) for cell in cells):
        return pd.DataFrame(_records(cells), index=index)
    if index is not None and not set(features).isdisjoint(index):
        raise InputError(
            "this Series is indexed by a feature's name, so it may be one row; "
            "give a row as row.to_dict(), or texts as a list"
        )
    if not _are_texts(cells):
        return None
    if len(features) > 1 or not text:
        raise InputError(
            "texts alone will do only if one column of text is the only feature, but the "
            f"training data had {quoted(features)}; {_UNAMBIGUOUS}"
        )
    return pd.DataFrame({text[0]: cells}, index=index, dtype=object)


def _is_one_row(given: Mapping[Any, Any], features: list[str], lists: list[str]) -> bool:
    """Only the features decide, since a row may also have a list of tags."""
    values = {str(key): value for key, value in given.items()}
    find = find_name(list(values))
    of_lists = {find(name) for name in lists}
    present = [name for name in map(find, features) if name is not None] or list(values)
    single = [name for name in present if not is_list_like(values[name])]
    # A flat list may be one cell of a feature of many items. A list of lists cannot.
    columns = [
        name
        for name in present
        if name not in single and (name not in of_lists or _is_nested(values[name]))
    ]
    if single and columns:
        raise InputError(
            f"the dict has one value for {single[0]!r} and a list for {columns[0]!r}, so it is "
            f"neither a row nor columns; {_UNAMBIGUOUS}"
        )
    if present and not single and not columns:
        raise InputError(
            f"the dict's {present[0]!r} may be one row's items, or a value for each row; "
            f"{_UNAMBIGUOUS}"
        )
    return not columns


def _column(key: Any, value: Any) -> Any:
    if isinstance(value, Mapping):  # as DataFrame.to_dict() writes a column
        return pd.Series(dict(value))
    if not _is_sequence(value):
        raise InputError(
            f"the dict's features are columns, so {key!r} must be a list with a value for each "
            f"row, not {type(value).__name__}"
        )
    return value


def _records(cells: list[Any]) -> list[dict[Any, Any]]:
    for position, cell in enumerate(cells):
        if not isinstance(cell, Mapping):
            raise InputError(
                f"item {position:,} of the rows must be a dict like the others, "
                f"not {type(cell).__name__}"
            )
    return [dict(cell) for cell in cells]


def _is_sequence(value: Any) -> bool:
    return isinstance(value, _SEQUENCES) and getattr(value, "ndim", 1) == 1


def _is_nested(value: Collection[Any]) -> bool:
    return _is_sequence(value) and any(map(is_list_like, value))


def _are_texts(cells: list[Any]) -> bool:
    """Texts may have gaps among them, and numbers, as a spreadsheet's column does."""
    if any(map(is_list_like, cells)):
        return False
    return any(isinstance(cell, str) for cell in cells) or all(map(pd.isna, cells))
