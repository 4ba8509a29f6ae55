"""ARFF files, dense or sparse, in the dialects of Weka, Mulan, MEKA and KEEL.

liac-arff splits lists of values for us, but its own header parser refuses several published files.
"""

import math
import re
from array import array
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import arff
import numpy as np
from scipy import sparse

from sence_bench._utils.errors import InputError
from sence_bench._utils.text_file import read_lines
from sence_bench.data.limits import MAX_COLUMNS, max_cells
from sence_bench.data.raw import Column, Part, RawData, check_names, counted_labels
from sence_bench.data.readers.options import TextChoice
from sence_bench.data.words import listed

_MISSING = (None, "?", "", "<null>")
_WEIGHT = re.compile(r",\s*\{[\d.]+\}$")
_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_QUOTED_OR_COMMENT = re.compile(rf"({_QUOTED})|(?<![^\s,}}])%.*")
_QUOTED_OR_ANY_COMMENT = re.compile(rf"({_QUOTED})|%.*")
_QUOTED_OR_SPACE = re.compile(rf"({_QUOTED})|\s+")
_DECLARATION = re.compile(r"@(\w+)\s*(.*)")
_ATTRIBUTE = re.compile(rf"({_QUOTED}|[^\s{{]+)\s*(.*)")
_NUMERIC = re.compile(r"(numeric|real|integer)\s*([\[(].*[\])])?(%.*)?", re.IGNORECASE)
_MEKA_COUNT = re.compile(r"""(?<![^\s:'"])-[Cc]\s*(-?\d{1,18})""")
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t", "x": "\\x"}


def read_arff(path: Path, encoding: str, choose_text: TextChoice) -> RawData:
    """The table is sparse if any row is. An omitted nominal is its first declared value."""
    stripped = map(_without_comment, read_lines(path, encoding))
    lines = ((number, line) for number, line in enumerate(stripped, 1) if line)
    columns, labels = _read_header(path, lines)
    as_text = choose_text([column.name for column in columns])
    rows, numbers, limit = _Rows(columns, as_text), array("q"), max_cells()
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
    return RawData(
        rows.final_columns(), rows.matrix(), [Part(path, numbers)], labels, notes, "ARFF"
    )


class _Strings(dict[Any, int]):
    """Codes for an attribute that declares no values, given out as they appear."""

    def __missing__(self, value: str | None) -> int:
        if value in (None, "?"):
            raise KeyError(value)
        return self.setdefault(value, len(self))


class _Rows:
    """Collects rows as packed numbers: only a sparse file pays for column indices."""

    def __init__(self, columns: list[Column], as_text: Collection[int]) -> None:
        self.columns = columns
        self.strings = {i: _Strings({"": 0}) for i, c in enumerate(columns) if c.values == ()}
        self.strings |= {i: _Strings({"0": 0}) for i in as_text if columns[i].values is None}
        self.converters = [self._converter(index) for index in range(len(columns))]
        self.values, self.indices, self.ends = array("d"), array("i"), array("q", [0])
        self.is_sparse = False

    def add(self, line: str) -> None:
        """A % that touches a value is part of it if it can be, as in 10%; else it is a comment."""
        try:
            self._add(line)
        except ValueError:
            if "%" not in line:
                raise
            self._add(_QUOTED_OR_ANY_COMMENT.sub(r"\1", line))

    def _add(self, line: str) -> None:
        width = len(self.columns)
        if line.endswith("}") and _WEIGHT.search(line):
            raise ValueError("the row ends in an instance weight, and weights are not supported")
        if line.startswith("{") and not line.endswith("}"):
            raise ValueError("the sparse row is cut short: expected '}', found the end of the line")
        row = _split_values(line if line.startswith("{") else _with_commas(line))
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
        if index in self.strings:
            return self.strings[index].__getitem__
        if values is None:
            return float
        return {value: code for code, value in enumerate(values)}.__getitem__


def _without_comment(line: str) -> str:
    return (_QUOTED_OR_COMMENT.sub(r"\1", line) if "%" in line else line).strip()


def _with_commas(line: str) -> str:
    """A dense row with plain commas. Weka also allows spaces or tabs, and a comma at the end."""
    if "," in line and ("\t" not in line or "," in _QUOTED_OR_SPACE.sub("", line)):
        return line.removesuffix(",")
    return _QUOTED_OR_SPACE.sub(lambda match: match[1] or ",", line)


def _split_values(text: str) -> list[str | None] | dict[int, str | None]:
    """A dense or sparse row's values, unquoted. Raises ValueError if it is malformed."""
    if "'" not in text and '"' not in text and "{" not in text:
        values: list[str | None] = [value.strip() for value in text.split(",")]
        return [None if value == "?" else value for value in values] if "?" in text else values
    if "\\x" in text:  # no escape in ARFF, so it stands for itself
        text = re.sub(_QUOTED, lambda quoted: re.sub(r"(\\\\)|\\(?=x)", r"\\\\", quoted[0]), text)
    try:
        return arff._parse_values(text)
    except arff.ArffException as error:
        raise ValueError("a quote or a brace is out of place") from error


def _read_header(
    path: Path, lines: Iterator[tuple[int, str]]
) -> tuple[list[Column], int | list[int] | None]:
    """Read up to ``@data``. Returns the columns, and MEKA's count or KEEL's outputs if given."""
    columns: list[Column] = []
    count, roles = None, {}
    for number, line in lines:
        where = f"{path}, line {number}"
        declaration = _DECLARATION.fullmatch(line)
        keyword, rest = (declaration[1].lower(), declaration[2]) if declaration else ("", "")
        if keyword == "relation":
            count = int(found[1]) if (found := _meka_count(rest)) else None
        elif keyword == "attribute":
            columns.append(_attribute(rest, where))
            if len(columns) > MAX_COLUMNS:
                raise InputError(f"{where}: past the limit of {MAX_COLUMNS:,} columns")
        elif keyword in ("input", "inputs", "output", "outputs"):
            roles[keyword.rstrip("s")] = _positions(rest, columns, where)
        elif keyword == "data" and columns and rest[:1] in ("", "%"):
            check_names(columns, path)
            return _with_roles(columns, roles), roles.get("output", count)
        else:
            expected = "@attribute or @data" if columns else "@relation or @attribute"
            raise InputError(f"{where}: expected {expected}, found {listed([line])}")
    raise InputError(f"{path}: the file ends before its @data line")


def _meka_count(relation: str) -> re.Match[str] | None:
    """MEKA takes -C, or else -c. Weka's filters write a -c of their own into the name."""
    found = list(_MEKA_COUNT.finditer(relation))
    upper = [match for match in found if "C" in match[0]]
    return next(iter(upper if upper or "weka.filters" in relation else found), None)


def _attribute(text: str, where: str) -> Column:
    name, kind = found.groups() if (found := _ATTRIBUTE.fullmatch(text)) else ("", "")
    if len(name) > 1 and name[0] == name[-1] and name[0] in "'\"":
        name = re.sub(r"\\(.)", lambda match: _CONTROLS.get(match[1], match[1]), name[1:-1])
    if _NUMERIC.fullmatch(kind):
        return Column(name)
    if kind.startswith("{") and kind.endswith("}"):
        return Column(name, tuple(dict.fromkeys(_names(kind[1:-1], where))))
    if found := re.match(r"(string|date)\b", kind, re.IGNORECASE):
        return Column(name, (), unusable=f"a {found[1].lower()} attribute")
    if found := re.match(r"(hierarchical|relational)\b", kind, re.IGNORECASE):
        raise InputError(
            f"{where}: {name!r} is a {found[1].lower()} attribute, which is not supported"
            + "; give each class of Clus's hierarchy a {0,1} attribute" * (kind[0] in "hH")
        )
    ends_in_type = re.search(r"\s(numeric|real|integer|string|date|\{)", kind, re.IGNORECASE)
    raise InputError(
        f"{where}: the type of {name!r} must be numeric, {{a list of values}}, string or date, "
        f"not {listed([kind])}" + "; a name with spaces needs quotes" * bool(ends_in_type)
    )


def _names(text: str, where: str) -> list[str]:
    try:
        values = _split_values(text.strip() if "," in text else _with_commas(text.strip()))
    except ValueError as error:
        raise InputError(f"{where}: {error}") from error
    if isinstance(values, dict):
        raise InputError(f"{where}: a brace is out of place")
    return ["?" if value is None else value for value in values]


def _positions(text: str, columns: list[Column], where: str) -> list[int]:
    position = {column.name: index for index, column in enumerate(columns)}
    names = _names(text, where)
    if unknown := [name for name in names if name not in position]:
        raise InputError(f"{where}: no attribute is named {listed(unknown)}")
    return sorted({position[name] for name in names})


def _with_roles(columns: list[Column], roles: dict[str, list[int]]) -> list[Column]:
    if len(roles) < 2:
        return columns
    used = {*roles["input"], *roles["output"]}
    return [
        column if index in used else replace(column, unusable="not among the @inputs")
        for index, column in enumerate(columns)
    ]
