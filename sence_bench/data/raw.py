"""What every reader returns: a file's columns, before some are chosen as labels."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import TypeAlias

import numpy as np
from scipy import sparse

from sence_bench._utils.errors import InputError
from sence_bench.data.readers.options import Dialect
from sence_bench.data.words import listed

Matrix: TypeAlias = np.ndarray | sparse.csr_matrix
ROW_IDENTIFIER = "a row identifier"


@dataclass(frozen=True, slots=True)
class Column:
    name: str
    values: tuple[str, ...] | None = None  # None if numeric; otherwise the cells index these
    is_typed: bool = False  # no header declares the values, so their spelling may waver
    unusable: str = ""  # why it is left out of the features
    fault: str = ""  # why the file is refused if this column is to be a feature
    remark: str = ""  # what to note if it is


@dataclass(frozen=True)
class Part:
    """The rows that came from one file, or from one of a file's matrices."""

    path: Path
    positions: Sequence[int]
    unit: str = "line"

    def where(self, row: int) -> str:
        return f"{self.path}, {self.unit} {self.positions[row]}"


@dataclass(frozen=True)
class RawData:
    columns: list[Column]
    cells: np.ndarray | sparse.csc_matrix  # float64, with NaN for a missing value
    parts: list[Part]
    declared_labels: list[int] | None = None  # the columns that the file itself calls labels
    notes: list[str] = field(default_factory=list)
    form: str = ""  # the format and dialect, in words
    dialect: Dialect = field(default_factory=Dialect)
    is_named: bool = True  # False if the reader made the columns' names up
    is_matrix: bool = False  # the source is one bare matrix
    n_index_columns: int = 0  # leading columns that a count of labels passes over

    @property
    def n_rows(self) -> int:
        return self.cells.shape[0]

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def path(self) -> Path:
        return self.parts[0].path

    def column(self, index: int) -> np.ndarray:
        cells = self.cells[:, index]
        return cells.toarray().ravel() if sparse.issparse(cells) else cells  # type: ignore[union-attr]

    def coded(self, index: int) -> tuple[Sequence[str], np.ndarray]:
        """A column's values as text and each row's code among them, even if it is numeric."""
        values, cells = self.columns[index].values, self.column(index)
        if values is not None:
            return values, cells
        numbers, codes = np.unique(cells, return_inverse=True)
        texts = [repr(number).removesuffix(".0") for number in numbers.tolist()]
        return texts, np.where(np.isnan(cells), np.nan, codes)

    def texts(self, index: int) -> np.ndarray:
        """Each row's value as text, which is empty if it is missing."""
        values, codes = self.coded(index)
        return np.array([*values, ""], dtype=object)[np.nan_to_num(codes, nan=-1).astype(int)]

    def value_counts(self, index: int) -> dict[str, int]:
        """How many rows have each value of a nominal column."""
        values, codes = self.columns[index].values or (), self.column(index)
        counts = np.bincount(codes[~np.isnan(codes)].astype(int), minlength=len(values))
        return dict(zip(values, counts.tolist(), strict=True))

    def where(self, row: int) -> str:
        """The file and line of a row."""
        for part in self.parts:
            if row < len(part.positions):
                break
            row -= len(part.positions)
        return part.where(row)


@dataclass(frozen=True)
class Labels:
    Y: np.ndarray
    names: list[str]
    origin: str  # where they were found, in words
    notes: list[str] = field(default_factory=list)


def find_name(names: list[str], reserved: Collection[str] = ()) -> Callable[[str], int | None]:
    """A function that finds the position of a name, or else of the only one spelled nearly so.

    The ``reserved`` names are never taken for another.
    """
    exact = {name: index for index, name in enumerate(names)}

    @cache
    def near() -> dict[str, set[int]]:
        found = defaultdict(set)
        for name in exact.keys() - reserved:
            for outline in _outlines(name):
                found[outline].add(exact[name])
        return found

    def find(name: str) -> int | None:
        if name in exact:
            return exact[name]
        alike = {index for outline in _outlines(name) for index in near().get(outline, ())}
        return alike.pop() if len(alike) == 1 else None

    return find


def _outlines(name: str) -> set[str]:
    """The name in lower case, and as a Latin-1 file shows it when it is read as UTF-8."""
    return {name.strip().lower(), name.strip().encode("ascii", "backslashreplace").decode().lower()}


def counted_labels(count: int, n_columns: int, where: object) -> list[int]:
    """MEKA's convention: 6 means the first six columns, and -6 the last six."""
    if not 0 < abs(count) < n_columns:
        raise InputError(
            f"{where}: the number of labels must be from 1 to {n_columns - 1}, as there are "
            f"{n_columns} columns, but is given as {count}"
        )
    return list(range(count) if count > 0 else range(n_columns + count, n_columns))


def check_names(columns: Sequence[Column], where: object) -> None:
    counts = Counter(column.name for column in columns)
    if repeated := [name for name, count in counts.items() if count > 1]:
        raise InputError(f"{where}: more than one column is named {listed(repeated)}")


def join(first: RawData, second: RawData) -> RawData:
    """The rows of both, with columns matched by name and nominal values by their text."""
    names = [column.name for column in first.columns]
    position = {column.name: index for index, column in enumerate(second.columns)}
    if unshared := sorted(set(names) ^ set(position)):
        raise InputError(
            f"{first.path} and {second.path} must have the same columns, "
            f"but only one has {listed(unshared)}"
        )
    order = [position[name] for name in names]
    columns, recoded = [], {}
    for index, (ours, place) in enumerate(zip(first.columns, order, strict=True)):
        theirs = second.columns[place]
        if (ours.values is None) != (theirs.values is None):
            raise InputError(
                ours.fault
                or theirs.fault
                or f"{ours.name!r} is numeric in only one of {first.path} and {second.path}"
            )
        if ours.values is not None and theirs.values is not None and ours != theirs:
            codes = {v: code for code, v in enumerate(dict.fromkeys(ours.values + theirs.values))}
            recoded[index] = look_up([codes[v] for v in theirs.values], second.column(place))
            ours = replace(ours, values=tuple(codes), fault=ours.fault or theirs.fault)
        columns.append(ours)
    cells = _stack(first.cells, second.cells[:, order], recoded)
    parts, notes = first.parts + second.parts, first.notes + second.notes
    return replace(first, columns=columns, cells=cells, parts=parts, notes=notes)


def look_up(meanings: Sequence[float] | np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Each code's meaning; a missing code stays missing."""
    return np.append(meanings, np.nan)[np.nan_to_num(codes, nan=-1).astype(int)]


def _stack(
    top: np.ndarray | sparse.csc_matrix,
    bottom: np.ndarray | sparse.csc_matrix,
    recoded: dict[int, np.ndarray],
) -> np.ndarray | sparse.csc_matrix:
    if recoded:
        bottom = bottom if isinstance(bottom, np.ndarray) else bottom.tolil()
        for index, codes in recoded.items():
            bottom[:, [index]] = codes[:, None]
    if sparse.issparse(top) or sparse.issparse(bottom):
        return sparse.vstack([sparse.csc_matrix(top), sparse.csc_matrix(bottom)], format="csc")
    return np.vstack([top, bottom])
