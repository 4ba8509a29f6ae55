"""The rows that are passed to a trained model's ``fit``, checked and put in a fit's form."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from sence_bench._utils.errors import InputError
from sence_bench.data.dataset import Dataset
from sence_bench.data.dates import time_ranks
from sence_bench.data.encoder import Encoder
from sence_bench.model.fitting import ModelConfig
from sence_bench.model.rows import Rows


def training_rows(
    encoder: Encoder,
    label_names: list[str],
    config: ModelConfig,
    X: Any,
    y: Any,
    known: Any,
    groups: Any,
    times: Any,
) -> Rows:
    table = encoder.as_table(X)
    if table is None:
        matrix = encoder.transform(X)
    else:
        encoder, matrix = encoder.fit_encode(table)
    n_rows = matrix.shape[0]
    Y, known = label_matrix(y, known, label_names, n_rows)
    for name, values in {"groups": groups, "times": times}.items():
        if values is not None and (np.size(values) != n_rows or np.any(pd.isna(values))):
            raise InputError(f"{name} must have one value for each of the {n_rows} rows")
    if encoder.projection is None:
        names = encoder.encoded_names()
    else:
        names = [f"pc_{column + 1}" for column in range(matrix.shape[1])]
    dataset = Dataset(
        "y",
        matrix,
        Y,
        names,
        label_names,
        encoder=encoder,
        table=table,
        groups=encoder.groups_of(X) if groups is None else pd.factorize(np.ravel(groups))[0],
        known=None if known.all() else known,
        times=encoder.times_of(X) if times is None else time_ranks(times, "times"),
    )
    return Rows.of(dataset, config.copies)


def label_matrix(y: Any, known: Any, names: list[str], n_rows: int) -> tuple[Any, Any]:
    """The labels as 0/1, with 0 where they are unknown; and the mask of the known ones."""
    shape = n_rows, len(names)
    values = _in_order(y, names)
    is_known = ~pd.isna(values)
    if known is not None:
        mask = _in_order(known, names)
        if mask.shape != values.shape or not np.isin(mask, (0, 1)).all():
            raise InputError("known must be true or false for each value of y")
        is_known &= mask.astype(bool)
    Y = np.where(is_known, values, 0)
    if Y.shape != shape or not np.isin(Y, (0, 1)).all():
        raise InputError(f"y must be 0/1, or NaN if unknown; {n_rows} rows by {len(names)} labels")
    return Y.astype(np.int64), is_known


def _in_order(table: Any, names: list[str]) -> np.ndarray:
    """A table's columns are matched by name, if they have the labels' names."""
    own_names = getattr(table, "column_names", getattr(table, "columns", ()))
    by_text = {str(name): name for name in own_names}
    if by_text.keys() >= set(names):
        return np.column_stack([table[by_text[name]] for name in names])
    return table.toarray() if sparse.issparse(table) else np.asarray(table)
