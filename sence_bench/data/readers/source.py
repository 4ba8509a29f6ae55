"""What a reader is told about a file, and what it returns."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from sence_bench._utils.errors import InputError
from sence_bench.data.cells import (
    as_array,
    as_numbers,
    as_texts,
    distinct,
    is_declared,
    is_numeric,
    look_up,
    side_by_side,
)
from sence_bench.data.limits import check_shape
from sence_bench.data.words import is_number_or_gap, quoted

ROW_IDENTIFIER = "a row identifier"
# Given a file's column names, the positions of those to keep as text, whatever they look like.
TextChoice = Callable[[list[str]], Collection[int]]


@dataclass(frozen=True)
class Dialect:
    """How a file turned out to be written."""

    has_header: bool | None = True  # None for a format that never names its columns
    decimal_comma: bool = False
    sheet: str | None = None
    variables: tuple[str, ...] = ()
    is_transposed: bool = False  # a matrix held features by rows
    first_index: int | None = None  # of the features in LIBSVM text


@dataclass(frozen=True)
class ReadOptions:
    """The user's options. docs/files.md explains them."""

    encoding: str = "utf-8-sig"
    header: bool | None = None
    decimal: str | None = None
    multiline: bool | None = None
    sheet: str | None = None
    variables: tuple[str, ...] = ()
    # For a file of test rows, of labels or of new rows: the training file's dialect, which
    # settles what this file leaves in doubt.
    like: Dialect | None = None


@dataclass(frozen=True)
class Part:
    """The rows that came from one file, or from one of a file's matrices."""

    path: Path
    positions: Sequence[Any] | np.ndarray | pd.Index  # where each row is, for messages
    unit: str = "line"  # what the positions count
    row_numbers: np.ndarray | None = None  # see Source.row_numbers; None stands for 1, 2, 3...

    @property
    def index(self) -> pd.Index:
        """A DataFrame's own index, or the one that ``pandas.read_csv`` gives a file's rows."""
        if isinstance(self.positions, pd.Index):
            return self.positions.copy()
        if self.row_numbers is None:
            return pd.RangeIndex(len(self.positions))
        return pd.Index(self.row_numbers - 1)


@dataclass(frozen=True)
class Source:
    """A file's columns, before some are chosen as labels.

    A table's columns are all in ``table``. A matrix stays one: its columns are in ``matrix``,
    and only a sparse ARFF file's nominal and string attributes are in ``table`` beside it.
    """

    names: list[str]  # of all the columns, in order
    parts: list[Part]
    table: pd.DataFrame = field(default_factory=pd.DataFrame)
    matrix: Any = None  # a float64 array or CSC matrix, with a column for each of matrix_names
    matrix_names: list[str] = field(default_factory=list)
    declared_labels: list[str] | None = None  # the columns that the file itself calls labels
    left_out: dict[str, str] = field(default_factory=dict)  # why a column cannot be a feature
    date_patterns: dict[str, str] = field(default_factory=dict)  # as an ARFF header declares them
    notes: list[str] = field(default_factory=list)
    form: str = ""  # the format and dialect, in words
    dialect: Dialect = field(default_factory=Dialect)
    is_typed: bool = False  # as in a DataFrame, where a string is not a number or a gap by chance
    is_bare: bool = False  # the source is one matrix and nothing else
    n_index_columns: int = 0  # leading columns that a count of labels passes over

    @property
    def path(self) -> Path:
        return self.parts[0].path

    @property
    def n_rows(self) -> int:
        return sum(len(part.positions) for part in self.parts)

    @property
    def row_numbers(self) -> np.ndarray:
        """Each row's number among the file's rows of data, counting from 1.

        A row of empty cells is not read, but it is counted. So row ``n`` is row ``n - 1`` of
        what ``pandas.read_csv`` or ``read_excel`` gives. A second part carries on the count.
        """
        numbers: list[np.ndarray] = []
        for part in self.parts:
            own = part.row_numbers
            if own is None:
                own = np.arange(1, len(part.positions) + 1)
            n_before = numbers[-1].max(initial=0) if numbers else 0
            numbers.append(n_before + own)
        return np.concatenate(numbers)

    @property
    def index(self) -> pd.Index:
        """`Part.index` for all the rows. A second part carries on the count."""
        return self.parts[0].index if len(self.parts) == 1 else pd.Index(self.row_numbers - 1)

    @property
    def is_named(self) -> bool:
        """False if the reader made the columns' names up."""
        return bool(self.dialect.has_header)

    @cached_property
    def numeric(self) -> set[str]:
        """The columns that the reader found to be numbers."""
        in_table = [str(name) for name, dtype in self.table.dtypes.items() if is_numeric(dtype)]
        return {*in_table, *self.matrix_names}

    @cached_property
    def _in_matrix(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.matrix_names)}

    def where(self, row: int) -> str:
        """The file and line of a row."""
        for part in self.parts:
            if row < len(part.positions):
                break
            row -= len(part.positions)
        return f"{part.path}, {part.unit} {part.positions[row]}"

    def column(self, name: str) -> pd.Series:
        if name in self.table:
            return self.table[name]
        cells = self.matrix[:, self._in_matrix[name]]
        return pd.Series(cells.toarray().ravel() if sparse.issparse(cells) else cells)

    def frame(self, names: list[str]) -> pd.DataFrame:
        if self.matrix is None:
            return self.table[names]
        check_shape(self.path, self.n_rows, len(names), dense=True)
        return pd.DataFrame({name: self.column(name) for name in names}, index=range(self.n_rows))

    def numbers(self, names: list[str]) -> Any:
        """Numeric columns as a matrix, which is sparse if they are."""
        if self.matrix is not None and all(name in self._in_matrix for name in names):
            positions = [self._in_matrix[name] for name in names]
            if sparse.issparse(self.matrix):
                return self.matrix[:, positions]
            return self.matrix.take(positions, axis=1)
        check_shape(self.path, self.n_rows, len(names), dense=True)
        columns = [as_array(self.column(name)) for name in names]
        return side_by_side(columns, self.n_rows)

    def as_numbers(self, name: str) -> pd.Series:
        """A column that must hold numbers, or true and false."""
        if name in self.numeric:
            return self.column(name)
        codes, texts = distinct(self.column(name))
        texts = [{"true": "1", "false": "0"}.get(text.lower(), text) for text in texts]
        comma = self.dialect.decimal_comma
        is_word = look_up([not is_number_or_gap(text, comma) for text in texts], codes, False)
        if is_word.any():
            row = int(is_word.argmax())
            found = quoted([texts[codes[row]]])
            raise InputError(f"{self.where(row)}: {name!r} must be a plain number, not {found}")
        return as_numbers(codes, texts, comma)

    def renamed(self, names: list[str]) -> "Source":
        if names == self.names:
            return self
        new = dict(zip(self.names, names, strict=True))
        return replace(
            self,
            names=names,
            table=self.table.rename(columns=new),
            matrix_names=[new[name] for name in self.matrix_names],
        )

    def with_columns(self, columns: Mapping[str, pd.Series]) -> "Source":
        """The source with these columns in the place of those of the same names."""
        if not columns:
            return self
        changed = pd.DataFrame(columns)
        if all(name in columns for name in self.table.columns):
            return replace(self, table=changed)
        kept = self.table.drop(columns=list(columns), errors="ignore")
        return replace(self, table=pd.concat([kept, changed], axis=1))


def check_names(names: list[str], where: object) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"{where}: more than one column is named {quoted(repeated)}")


def join(first: Source, second: Source) -> Source:
    """The rows of both, with columns matched by name and nominal values by their text."""
    if unshared := sorted(set(first.names) ^ set(second.names)):
        raise InputError(
            f"{first.path} and {second.path} must have the same columns, "
            f"but only one has {quoted(unshared)}"
        )
    matrix = None
    in_matrix = []
    if first.matrix is not None or second.matrix is not None:
        numeric = first.numeric & second.numeric
        in_matrix = [name for name in first.names if name in numeric]
        blocks = [first.numbers(in_matrix), second.numbers(in_matrix)]
        if any(map(sparse.issparse, blocks)):
            matrix = sparse.vstack([sparse.csc_matrix(block) for block in blocks], format="csc")
        else:
            matrix = np.vstack(blocks)
    others = set(first.names) - set(in_matrix)
    columns = {name: _stacked(first, second, name) for name in first.names if name in others}
    return replace(
        first,
        parts=first.parts + second.parts,
        table=pd.DataFrame(columns),
        matrix=matrix,
        matrix_names=in_matrix,
        notes=first.notes + second.notes,
    )


def _stacked(first: Source, second: Source, name: str) -> pd.Series:
    top = first.column(name)
    bottom = second.column(name)
    if is_numeric(top.dtype) and is_numeric(bottom.dtype):
        return pd.concat([top, bottom], ignore_index=True)
    halves = []
    for column in (top, bottom):
        half = pd.Series(as_texts(column, missing=None), dtype=object)
        if is_numeric(column.dtype) and first.dialect.decimal_comma:
            half = half.replace(r"\.", ",", regex=True)
        halves.append(half)
    texts = pd.concat(halves, ignore_index=True)
    if not isinstance(top.dtype, pd.CategoricalDtype):
        return texts
    values = list(dict.fromkeys(distinct(top)[1] + distinct(bottom)[1]))
    return texts.astype(pd.CategoricalDtype(values, ordered=is_declared(top)))
