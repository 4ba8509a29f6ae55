"""ARFF files, dense or sparse."""

import math
import re
from array import array
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from sence_bench.data.arff_header import read_header, split_values, with_commas, without_comment
from sence_bench.data.limits import max_cells
from sence_bench.data.table import Column, Part, Table, counted_labels
from sence_bench.data.text import listed
from sence_bench.errors import InputError
from sence_bench.text_file import read_lines

_MISSING = (None, "?", "", "<null>")
_WEIGHT = re.compile(r",\s*\{[\d.]+\}$")


def read_arff(path: Path, encoding: str) -> Table:
    """The table is sparse if any row is. An omitted nominal is its first declared value."""
    stripped = map(without_comment, read_lines(path, encoding))
    lines = ((number, line) for number, line in enumerate(stripped, 1) if line)
    columns, labels = read_header(path, lines)
    rows, numbers, limit = _Rows(columns), array("q"), max_cells()
    for number, line in lines:
        try:
            rows.add(line)
        except ValueError as error:
            raise InputError(f"{path}, line {number}: {error}") from error
        numbers.append(number)
        if len(rows.values) > limit:
            raise InputError(f"{path}, line {number}: past the limit of {limit:,} values")
    notes = []
    if isinstance(labels, int) and not 0 < abs(labels) < len(columns):
        # A count that cannot be right is no fault if the labels are named elsewhere.
        labels, notes = None, [f"ignored -C {labels}, as there are {len(columns)} columns"]
    elif isinstance(labels, int):
        labels = counted_labels(labels, len(columns), path)
    return Table(rows.final_columns(), rows.matrix(), [Part(path, numbers)], labels, notes)


class _Strings(dict[Any, int]):
    """Codes for an attribute that declares no values, given out as they appear."""

    def __missing__(self, value: str | None) -> int:
        if value in (None, "?"):
            raise KeyError(value)
        return self.setdefault(value, len(self))


class _Rows:
    """Collects rows as packed numbers: only a sparse file pays for column indices."""

    def __init__(self, columns: list[Column]) -> None:
        self.columns = columns
        self.strings = {i: _Strings({"": 0}) for i, c in enumerate(columns) if c.values == ()}
        self.converters = [self._converter(index) for index in range(len(columns))]
        self.values, self.indices, self.ends = array("d"), array("i"), array("q", [0])
        self.is_sparse = False

    def add(self, line: str) -> None:
        width = len(self.columns)
        if line.endswith("}") and _WEIGHT.search(line):
            raise ValueError("the row ends in an instance weight, and weights are not supported")
        if line.startswith("{") and not line.endswith("}"):
            raise ValueError("the sparse row is cut short: expected '}', found the end of the line")
        row = split_values(line if line.startswith("{") else with_commas(line))
        if isinstance(row, dict):
            self._add_sparse(row, line)
        elif len(row) != width:
            raise ValueError(f"expected {width} values, found {len(row)}")
        else:
            self._convert(range(width), row)
            if self.is_sparse:
                self.indices.extend(range(width))
        self.ends.append(len(self.values))

    def matrix(self) -> np.ndarray | sparse.csc_matrix:
        shape = (len(self.ends) - 1, len(self.columns))
        if not self.is_sparse:
            return np.asarray(self.values).reshape(shape)
        return sparse.csr_matrix((self.values, self.indices, self.ends), shape=shape).tocsc()

    def final_columns(self) -> list[Column]:
        return [
            replace(column, values=tuple(self.strings[index])) if index in self.strings else column
            for index, column in enumerate(self.columns)
        ]

    def _add_sparse(self, row: dict[int, str | None], line: str) -> None:
        width = len(self.columns)
        if row and max(row) >= width:
            raise ValueError(f"index {max(row)} is past the last attribute, {width - 1}")
        commas_in_values = sum(value.count(",") for value in row.values() if value)
        if row and line.count(",") - commas_in_values >= len(row):
            raise ValueError("an index is given twice")
        if not self.is_sparse:
            self.is_sparse = True
            self.indices = array("i", range(width)) * (len(self.ends) - 1)
        self._convert(list(row), list(row.values()))
        self.indices.extend(row)

    def _convert(self, indices: Sequence[int], texts: list[str | None]) -> None:
        converters = self.converters
        try:
            row = [converters[index](text) for index, text in zip(indices, texts, strict=True)]
        except (KeyError, TypeError, ValueError):
            row = [self._value(index, text) for index, text in zip(indices, texts, strict=True)]
        self.values.fromlist(row)

    def _value(self, index: int, text: str | None) -> float:
        try:
            return self.converters[index](text)
        except (KeyError, TypeError, ValueError):
            if text in _MISSING:
                return math.nan
        column = self.columns[index]
        expected = "a number" if column.values is None else f"one of {listed(column.values)}"
        raise ValueError(f"{column.name!r} must be {expected}, not {listed([text])}")

    def _converter(self, index: int) -> Callable[[Any], float]:
        values = self.columns[index].values
        if values is None:
            return float
        if index in self.strings:
            return self.strings[index].__getitem__
        return {value: code for code, value in enumerate(values)}.__getitem__
