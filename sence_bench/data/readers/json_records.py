"""JSON lines, and a JSON list of records. A record is a row, and its keys are the columns."""

import json
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from sence_bench._utils.errors import InputError
from sence_bench._utils.text_file import plain_path, read_lines
from sence_bench.data.limits import check_shape
from sence_bench.data.readers.frame import read_frame
from sence_bench.data.readers.source import Part, Source

_EXPECTED = 'expected a record such as {"text": "hello", "tags": ["a"]}'
_LIST = re.compile(rb"\s*\[")
_ESCAPED_SURROGATE = re.compile(rb"\\u[dD][89a-fA-F]")


def read_json(path: Path, encoding: str) -> Source:
    """The records as a DataFrame, in which every value keeps its JSON type.

    The standard library parses the text, since pandas' parser cannot name the line of an error.
    """
    lines = read_lines(path, encoding)
    if _LIST.match(lines.text):
        records = _parse(path, lines.text.decode(), first_line=1)
        part = Part(path, range(1, len(records) + 1), "record")
        form = "a JSON list"
    else:
        filled = {number: line for number, line in enumerate(lines, 1) if line.strip()}
        records = [_parse(path, line, number) for number, line in filled.items()]
        part = Part(path, list(filled))
        form = "JSON lines"
    _check_records(part, records)
    if _ESCAPED_SURROGATE.search(lines.text):
        _check_characters(part, records)
    is_json_suffix = plain_path(path).suffix.lower() == ".json"
    if is_json_suffix and form == "JSON lines" and len(records) == 1:
        _refuse_table_of_columns(path, records[0])
    return replace(read_frame(pd.DataFrame(records), part), form=form)


def _parse(path: Path, text: str, first_line: int) -> Any:
    try:
        return json.loads(text.rstrip())
    except json.JSONDecodeError as error:
        where = f"{path}, line {first_line + error.lineno - 1}"
        if text.startswith("\\x", error.pos):  # how read_lines shows a byte that it cannot decode
            raise InputError(
                f"{where}: cannot be decoded; give the option encoding, such as latin-1"
            ) from error
        raise InputError(
            f"{where}: not valid JSON at character {error.colno} ({error.msg}); "
            f"{_EXPECTED} on each line, or one list of them"
        ) from error
    except (RecursionError, ValueError) as error:
        raise InputError(
            f"{path}, line {first_line}: a value is nested too deeply, or has too many digits"
        ) from error


def _check_records(part: Part, records: list[Any]) -> None:
    keys: set[str] = set()
    for position, record in zip(part.positions, records, strict=True):
        if not isinstance(record, dict):
            found = json.dumps(record)[:40]
            raise InputError(f"{part.path}, {part.unit} {position}: {_EXPECTED}, found {found}")
        keys.update(record)
    if not keys:
        raise InputError(f"{part.path}: there are no rows of data")
    check_shape(part.path, len(records), len(keys), dense=True)


def _check_characters(part: Part, records: list[Any]) -> None:
    """JSON can spell half of an emoji, as in a text that was cut short. pandas cannot hold one."""
    for position, record in zip(part.positions, records, strict=True):
        try:
            json.dumps(record, ensure_ascii=False).encode()
        except UnicodeEncodeError as error:
            half = json.dumps(error.object[error.start])
            raise InputError(
                f"{part.path}, {part.unit} {position}: {half} is half of a character; delete it"
            ) from error


def _refuse_table_of_columns(path: Path, record: dict[str, Any]) -> None:
    """By default, pandas writes a whole table as one object, which would pass for one row."""
    if all(isinstance(value, dict | list) for value in record.values()):
        raise InputError(
            f"{path}: expected a list of records, found one object; "
            'in pandas, save it with to_json(orient="records")'
        )
