"""An ARFF file's declarations, in the dialects of Weka, Mulan, MEKA and KEEL.

liac-arff splits lists of values for us, but its own header parser refuses several published files.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import arff

from sence_bench.data.limits import MAX_COLUMNS
from sence_bench.data.table import Column, check_names
from sence_bench.data.text import listed
from sence_bench.errors import InputError

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_QUOTED_OR_COMMENT = re.compile(rf"({_QUOTED})|(?<![^\s,}}])%.*")
_QUOTED_OR_SPACE = re.compile(rf"({_QUOTED})|\s+")
_DECLARATION = re.compile(r"@(\w+)\s*(.*)")
_ATTRIBUTE = re.compile(rf"({_QUOTED}|[^\s{{]+)\s*(.*)")
_NUMERIC = re.compile(r"(numeric|real|integer)\s*([\[(].*[\])])?", re.IGNORECASE)
_MEKA_COUNT = re.compile(r"""(?<![^\s:'"])-C\s*(-?\d{1,18})""")
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t", "x": "\\x"}


def without_comment(line: str) -> str:
    return (_QUOTED_OR_COMMENT.sub(r"\1", line) if "%" in line else line).strip()


def with_commas(line: str) -> str:
    """A dense row with plain commas. Weka also allows spaces or tabs, and a comma at the end."""
    if "," in line and ("\t" not in line or "," in _QUOTED_OR_SPACE.sub("", line)):
        return line.removesuffix(",")
    return _QUOTED_OR_SPACE.sub(lambda match: match[1] or ",", line)


def split_values(text: str) -> list[str | None] | dict[int, str | None]:
    """A dense or sparse row's values, unquoted. Raises ValueError if it is malformed."""
    if "'" not in text and '"' not in text and "{" not in text:
        return [value.strip() for value in text.split(",")]
    if "\\x" in text:  # no escape in ARFF, so it stands for itself
        text = re.sub(_QUOTED, lambda quoted: re.sub(r"(\\\\)|\\(?=x)", r"\\\\", quoted[0]), text)
    try:
        return arff._parse_values(text)
    except arff.ArffException as error:
        raise ValueError("a quote or a brace is out of place") from error


def read_header(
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
            count = int(found[1]) if (found := _MEKA_COUNT.search(rest)) else None
        elif keyword == "attribute":
            columns.append(_attribute(rest, where))
            if len(columns) > MAX_COLUMNS:
                raise InputError(f"{where}: past the limit of {MAX_COLUMNS:,} columns")
        elif keyword in ("input", "inputs", "output", "outputs"):
            roles[keyword.rstrip("s")] = _positions(rest, columns, where)
        elif keyword == "data" and columns and not rest:
            check_names(columns, path)
            return _with_roles(columns, roles), roles.get("output", count)
        else:
            expected = "@attribute or @data" if columns else "@relation or @attribute"
            raise InputError(f"{where}: expected {expected}, found {listed([line])}")
    raise InputError(f"{path}: the file ends before its @data line")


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
    raise InputError(
        f"{where}: the type of {name!r} must be numeric, {{a list of values}}, string or date, "
        f"not {listed([kind])}; a name with spaces needs quotes"
    )


def _names(text: str, where: str) -> list[str]:
    try:
        values = split_values(text.strip())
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
