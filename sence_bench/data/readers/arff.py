"""ARFF files, dense or sparse, in the dialects of Weka, Mulan, MEKA and KEEL.

pandas parses dense rows. liac-arff splits sparse and quoted ones, but its own header parser
refuses several published files.
"""

import io
import math
import re
from array import array
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import arff
import numpy as np
import pandas as pd
from scipy import sparse

from sence_bench._utils.errors import InputError
from sence_bench._utils.table_file import csv_line
from sence_bench._utils.text_file import read_lines
from sence_bench.data.cells import distinct, is_numeric, look_up
from sence_bench.data.limits import check_shape
from sence_bench.data.readers.delimited import parse_rows
from sence_bench.data.readers.source import Part, Source, TextChoice, check_names
from sence_bench.data.words import quoted

_GAP = "<null>"  # KEEL's word for a missing value. Unlike ?, it means the same inside quotes.
_FLAG = ("0", "1")  # an attribute with just these values is read as numbers
_WEIGHT = re.compile(r",\s*\{[\d.]+\}$")
_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_QUOTED_OR_COMMENT = re.compile(rf"({_QUOTED})|(?<![^\s,}}])%.*")
_QUOTED_OR_ANY_COMMENT = re.compile(rf"({_QUOTED})|%.*")
_QUOTED_OR_SPACE = re.compile(rf"({_QUOTED})|\s+")
_DECLARATION = re.compile(r"@(\w+)\s*(.*)")
_ATTRIBUTE = re.compile(rf"({_QUOTED}|[^\s{{]+)\s*(.*)")
_NUMERIC = re.compile(r"(numeric|real|integer)\s*([\[(].*[\])])?(%.*)?", re.IGNORECASE)
_MEKA_COUNT = re.compile(r"""(?<![^\s:'"])-C\s*(-?\d{1,18})""")
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t", "x": "\\x"}


@dataclass
class _Header:
    # Each attribute's declared values: None for a number, and () for a string or a date.
    values: dict[str, tuple[str, ...] | None] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)
    date_patterns: dict[str, str] = field(default_factory=dict)
    labels: list[str] | None = None
    notes: list[str] = field(default_factory=list)


class _Codes(dict[Any, float]):
    """Maps an attribute's cell to a number: itself, or its position among the declared values.

    If ``is_open``, as for a string attribute, a new value gets the next position.
    """

    def __init__(self, name: str, values: tuple[str, ...] | None, is_open: bool = False) -> None:
        super().__init__({value: code for code, value in enumerate(values or ())})
        self.name = name
        self.declared = values
        self.is_open = is_open

    def __missing__(self, text: str | None) -> float:
        if text in (None, "?", "", _GAP):
            return math.nan
        if self.is_open:
            return self.setdefault(text, len(self))
        if self.declared is not None:
            expected = f"one of {quoted(self.declared)}"
            raise ValueError(f"{self.name!r} must be {expected}, not {quoted([text])}")
        try:
            return float(str(text))
        except ValueError:
            raise ValueError(f"{self.name!r} must be a number, not {quoted([text])}") from None


def read_arff(path: Path, encoding: str, choose_text: TextChoice) -> Source:
    """A table; or a sparse matrix, if any row is sparse."""
    stripped = (_without_comment(line, _QUOTED_OR_COMMENT) for line in read_lines(path, encoding))
    lines = ((number, line) for number, line in enumerate(stripped, 1) if line)
    header = _read_header(path, lines)
    names = list(header.values)
    rows = dict(lines)
    # A % that touches a value starts a comment too, unless values such as 10% are possible.
    if not any(values == () or "%" in "".join(values or ()) for values in header.values.values()):
        rows = {n: _without_comment(line, _QUOTED_OR_ANY_COMMENT) for n, line in rows.items()}
    if not rows:
        raise InputError(f"{path}: there are no rows of data")
    as_text = {names[index] for index in choose_text(names)}
    source = Source(
        names,
        [Part(path, list(rows))],
        declared_labels=header.labels,
        left_out=header.left_out,
        date_patterns=header.date_patterns,
        notes=header.notes,
        form="ARFF",
    )
    is_sparse = any(line.startswith("{") for line in rows.values())
    return (_read_sparse if is_sparse else _read_dense)(source, header, rows, as_text)


def _read_dense(
    source: Source, header: _Header, rows: dict[int, str], as_text: Collection[str]
) -> Source:
    names = source.names
    lines = []
    for number, line in rows.items():
        is_plain = not any(mark in line for mark in "'\"{?\t") and not line.endswith(",")
        if not is_plain or line.count(",") != len(names) - 1:
            try:
                cells = _row(line, len(names)).values()
            except ValueError as error:
                raise InputError(f"{source.path}, line {number}: {error}") from error
            line = csv_line(_GAP if cell is None else cell for cell in cells)
        lines.append(line)
    is_text = [name in as_text or values is not None for name, values in header.values.items()]
    text = io.BytesIO("\n".join([*lines, ""]).encode())
    shape = (len(lines), len(names))
    table = parse_rows(source.path, text, shape, np.flatnonzero(is_text).tolist(), _GAP)
    table.columns = pd.Index(names)
    typed = {}
    for (name, values), dtype in zip(header.values.items(), table.dtypes, strict=True):
        is_text_to_keep = values == () or (values is None and name in as_text)
        if is_text_to_keep or is_numeric(dtype):
            continue
        codes, texts = distinct(table[name])
        stripped = values and tuple(value.strip() for value in values)
        meaning = _Codes(name, stripped)
        meanings = []
        for code, cell in enumerate(texts):
            try:
                meanings.append(meaning[cell])
            except ValueError as error:
                raise InputError(
                    f"{source.where(int(np.argmax(codes == code)))}: {error}"
                ) from None
        typed[name] = _column(look_up(meanings, codes, np.nan), values)
    return replace(source, table=table).with_columns(typed)


def _read_sparse(
    source: Source, header: _Header, rows: dict[int, str], as_text: Collection[str]
) -> Source:
    """Sparse rows. A nominal attribute that a row omits has its first declared value."""
    meanings = []
    for name, values in header.values.items():
        if values == () or (values is None and name in as_text):
            meanings.append(_Codes(name, ("0",) if values is None else ("",), is_open=True))
        else:
            meanings.append(_Codes(name, values))
    cells = array("d")
    indices = array("i")
    ends = [0]
    for number, line in rows.items():
        try:
            row = _row(line, len(meanings))
            cells.fromlist([meanings[index][text] for index, text in row.items()])
        except ValueError as error:
            raise InputError(f"{source.path}, line {number}: {error}") from error
        indices.extend(row)
        ends.append(len(cells))
    check_shape(source.path, len(rows), len(meanings), dense=False, n_stored=len(cells))
    matrix = sparse.csr_matrix((cells, indices, ends), shape=(len(rows), len(meanings))).tocsc()
    is_number = [not meaning.is_open and meaning.declared in (None, _FLAG) for meaning in meanings]
    check_shape(source.path, len(rows), is_number.count(False), dense=True)
    columns = {
        meaning.name: _column(matrix[:, index].toarray().ravel(), tuple(meaning))
        for index, meaning in enumerate(meanings)
        if not is_number[index]
    }
    return replace(
        source,
        table=pd.DataFrame(columns),
        matrix=matrix[:, is_number],
        matrix_names=[name for name in source.names if name not in columns],
    )


def _column(codes: np.ndarray, values: tuple[str, ...] | None) -> pd.Series:
    if values is None or values == _FLAG:
        return pd.Series(codes)
    whole = np.nan_to_num(codes, nan=-1).astype(int)
    return pd.Series(pd.Categorical.from_codes(whole, dtype=_declared_type(values)))


@lru_cache(16)  # a file may have thousands of attributes with the same values
def _declared_type(values: tuple[str, ...]) -> pd.CategoricalDtype:
    return pd.CategoricalDtype(pd.Index(values, dtype=object), ordered=True)


def _row(line: str, width: int) -> dict[int, str | None]:
    """A dense or sparse row's values by their positions. Raises ValueError if it is malformed."""
    if line.endswith("}") and _WEIGHT.search(line):
        raise ValueError("the row ends in an instance weight, and weights are not supported")
    if line.startswith("{") and not line.endswith("}"):
        raise ValueError("the sparse row is cut short: expected '}', found the end of the line")
    row = _split_values(line if line.startswith("{") else _with_commas(line))
    if not isinstance(row, dict):
        if len(row) != width:
            raise ValueError(f"expected {width} values, found {len(row)}")
        return dict(enumerate(row))
    if row and max(row) >= width:
        raise ValueError(f"index {max(row)} is past the last attribute, {width - 1}")
    commas_in_values = sum(value.count(",") for value in row.values() if value)
    if row and line.count(",") - commas_in_values >= len(row):
        raise ValueError("an index is given twice")
    return row


def _without_comment(line: str, quoted_or_comment: re.Pattern[str]) -> str:
    return (quoted_or_comment.sub(r"\1", line) if "%" in line else line).strip()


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


def _read_header(path: Path, lines: Iterator[tuple[int, str]]) -> _Header:
    """Read up to ``@data``. MEKA's count or KEEL's outputs say which attributes are labels."""
    header = _Header()
    names = []
    count = None
    roles = {}
    for number, line in lines:
        where = f"{path}, line {number}"
        declaration = _DECLARATION.fullmatch(line)
        keyword, rest = (declaration[1].lower(), declaration[2]) if declaration else ("", "")
        if keyword == "relation":
            count = next(map(int, _MEKA_COUNT.findall(rest)), None)
        elif keyword == "attribute":
            names.append(_add_attribute(header, rest, where))
        elif keyword in ("input", "inputs", "output", "outputs"):
            roles[keyword.rstrip("s")] = set(_names(rest, where))
            if unknown := sorted(roles[keyword.rstrip("s")].difference(names)):
                raise InputError(f"{where}: no attribute is named {quoted(unknown)}")
        elif keyword == "data" and names and rest[:1] in ("", "%"):
            break
        else:
            expected = "@attribute or @data" if names else "@relation or @attribute"
            raise InputError(f"{where}: expected {expected}, found {quoted([line])}")
    else:
        raise InputError(f"{path}: the file ends before its @data line")
    check_names(names, path)
    if "output" in roles:
        header.labels = [name for name in names if name in roles["output"]]
        unused = set(names) - roles.get("input", set(names)) - roles["output"]
        header.left_out |= dict.fromkeys(unused, "not among the @inputs")
    elif count is not None and 0 < abs(count) < len(names):
        header.labels = names[:count] if count > 0 else names[count:]
    elif count is not None:  # which is no fault if the labels are named elsewhere
        header.notes.append(f"ignored -C {count}, as there are {len(names)} columns")
    return header


def _add_attribute(header: _Header, text: str, where: str) -> str:
    """Returns the attribute's name."""
    found = _ATTRIBUTE.fullmatch(text)
    name, kind = found.groups() if found else ("", "")
    name = _unquoted(name)
    word = re.split(r"\W", kind, maxsplit=1)[0].lower()
    if _NUMERIC.fullmatch(kind):
        header.values[name] = None
    elif kind.startswith("{") and kind.endswith("}"):
        header.values[name] = tuple(dict.fromkeys(_names(kind[1:-1], where)))
    elif word in ("string", "date"):
        header.values[name] = ()
        header.left_out[name] = f"a {word} attribute"
        pattern = kind[len(word) :].strip()
        if word == "date" and pattern:
            header.date_patterns[name] = _unquoted(pattern)
    elif word in ("hierarchical", "relational"):
        raise InputError(f"{where}: {name!r} is a {word} attribute, which is not supported")
    else:
        raise InputError(
            f"{where}: the type of {name!r} must be numeric, {{a list of values}}, string or date, "
            f"not {quoted([kind])}; a name with spaces needs quotes"
        )
    return name


def _unquoted(text: str) -> str:
    if len(text) < 2 or text[0] != text[-1] or text[0] not in "'\"":
        return text
    return re.sub(r"\\(.)", lambda match: _CONTROLS.get(match[1], match[1]), text[1:-1])


def _names(text: str, where: str) -> list[str]:
    try:
        values = _split_values(text.strip() if "," in text else _with_commas(text.strip()))
    except ValueError as error:
        raise InputError(f"{where}: {error}") from error
    if isinstance(values, dict):
        raise InputError(f"{where}: a brace is out of place")
    return ["?" if value is None else value for value in values]
