"""DataFrames, and Parquet files through them."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from sence_bench._utils.errors import InputError, library_errors
from sence_bench.data.cells import is_declared
from sence_bench.data.limits import check_shape
from sence_bench.data.readers.source import ROW_IDENTIFIER, Part, Source, check_names


def to_pandas(rows: Any) -> Any:
    """A table or a column of polars or pyarrow as one of pandas. Anything else stays as it is."""
    if not hasattr(rows, "to_pandas"):
        return rows
    with library_errors(Path("the table"), "a table of polars or pyarrow"):
        return _without_nested_dtypes(rows).to_pandas()


def as_frame(rows: Any) -> pd.DataFrame | None:
    """A table of pandas, polars or pyarrow as a DataFrame; None for anything else."""
    rows = to_pandas(rows)
    return rows if isinstance(rows, pd.DataFrame) else None


def read_frame(frame: pd.DataFrame, part: Part | None = None) -> Source:
    """The frame is not changed, and its index is not a column."""
    part = part or Part(Path("the DataFrame"), frame.index, "row")
    check_shape(part.path, len(frame), len(frame.columns), dense=True)
    names = [str(name) for name in frame.columns]
    check_names(names, part.path)
    table = frame.set_axis(names, axis=1).reset_index(drop=True)
    left_out = {}
    ordered = {}
    for name, dtype in zip(names, table.dtypes, strict=True):
        if dtype.kind in "mM" or isinstance(dtype, pd.PeriodDtype):
            left_out[name] = "a date or time"
        elif dtype.kind == "O" and is_declared(table[name]):
            ordered[name] = table[name].cat.remove_unused_categories()
    source = Source(names, [part], table, left_out=left_out, form="a DataFrame", is_typed=True)
    return source.with_columns(ordered)


def read_parquet(path: Path) -> Source:
    """A named index, which pandas saves with the columns, becomes a row identifier."""
    with library_errors(path, "a Parquet file"):
        from pyarrow import parquet

        metadata = parquet.read_metadata(path)
        if not metadata.num_rows:
            raise InputError(f"{path}: there are no rows of data")
        check_shape(path, metadata.num_rows, metadata.num_columns, dense=True)
        table = parquet.read_table(path)
        frame = _without_nested_dtypes(table).to_pandas(integer_object_nulls=True)
    # pyarrow restores only the categories that are text.
    for column in (table.schema.pandas_metadata or {}).get("columns", []):
        if column["pandas_type"] == "categorical" and column["name"] in frame:
            frame[column["name"]] = frame[column["name"]].astype("category")
    levels = [name for name in frame.index.names if name is not None and name not in frame]
    frame = frame.reset_index(levels) if levels else frame
    source = read_frame(frame, Part(path, range(1, len(frame) + 1), "row"))
    left_out = source.left_out | dict.fromkeys(source.names[: len(levels)], ROW_IDENTIFIER)
    return replace(source, left_out=left_out, form="Parquet", n_index_columns=len(levels))


def _without_nested_dtypes(table: Any) -> Any:
    """A pyarrow table that no longer asks for dtypes such as ``list<item: string>[pyarrow]``.

    pandas saves such a name with the table, but cannot parse it. The cells become plain objects.
    """
    saved = getattr(getattr(table, "schema", None), "pandas_metadata", None)
    if not saved:
        return table
    for column in saved["columns"]:
        if "<" in str(column["numpy_type"]):
            column["numpy_type"] = "object"
    return table.replace_schema_metadata({"pandas": json.dumps(saved)})
