"""Checks of what ``fit`` takes beside the features: the labels, their mask and the groups."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import check_array

from sence_bench._utils.errors import InputError


def checked_labels(
    y: Any, known: Any = None, names: list[Any] | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The labels, False where unknown, and the mask of the known ones.

    A table's columns are put in the order of ``names``.
    """
    if y is None:
        raise InputError("fit requires y to be passed, but the target y is None")
    Y = _matrix(y, "Y", names)
    mask = np.ones(Y.shape, bool) if known is None else _matrix(known, "known", column_names(y))
    if mask.shape != Y.shape:
        raise InputError(f"known must have the shape of Y, {Y.shape}, not {mask.shape}")
    mask = _as_boolean(mask, "known")
    return _as_boolean(np.where(mask, Y, False), "Y"), mask


def checked_groups(groups: Any, n_rows: int) -> np.ndarray | None:
    """Each row's group as a number."""
    if groups is None:
        return None
    if np.shape(groups) != (n_rows,):
        raise InputError(f"groups must hold one value for each of the {n_rows} rows")
    numbers, _ = pd.factorize(pd.Series(groups))
    if numbers.min() < 0:
        raise InputError(f"groups has no value at position {numbers.argmin()}")
    return numbers


def column_names(table: Any) -> list[Any] | None:
    """The column names of a table of pyarrow, pandas or polars."""
    names = getattr(table, "column_names", getattr(table, "columns", None))
    return None if names is None else list(names)


def _matrix(values: Any, title: str, names: list[Any] | None) -> np.ndarray:
    own_names = column_names(values)
    if sparse.issparse(values):
        values = values.toarray()
    elif isinstance(values, pd.DataFrame):  # whose columns may be sparse, or hold pd.NA
        values = values.to_numpy(dtype=float, na_value=np.nan)
    matrix = check_array(values, ensure_2d=False, ensure_all_finite=False, input_name=title)
    if matrix.ndim != 2:
        raise InputError(
            f"{title} must be rows by labels; for a single label pass y.reshape(-1, 1)"
        )
    if names is None or own_names is None or own_names == names:
        return matrix
    if set(own_names) == set(names) and len(set(names)) == len(names) == len(own_names):
        return matrix[:, [own_names.index(name) for name in names]]
    if list(range(len(names))) in (
        names,
        own_names,
    ):  # as pandas names unnamed columns
        return matrix
    raise InputError(f"{title} has the columns {own_names}, but the labels are {names}")


def _as_boolean(values: np.ndarray, title: str) -> np.ndarray:
    others = values[(values != 0) & (values != 1)]
    if others.size:
        raise InputError(f"{title} must hold only 0 and 1, not {others[0]:g}")
    return np.ascontiguousarray(values, dtype=bool)
