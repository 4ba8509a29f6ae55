"""Read and check folds.csv and stability.csv."""

import csv
import json
import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from sence_bench.errors import InputError
from sence_bench.folds_format import (
    COLUMNS,
    FORMAT_VERSION,
    STABILITY_COLUMNS,
    STABILITY_FILE,
    from_text_cell,
)
from sence_bench.metric_table import METRICS

Fold = dict[str, Any]


def folds_file(path: Path) -> Path:
    """The folds.csv that a directory holds, or the path itself if it is a file."""
    file = path if path.is_file() else path / "folds.csv"
    if not file.is_file():
        raise InputError(f"{file} does not exist; `sence-bench run ... output={path}` writes it")
    return file


def read_folds(paths: Sequence[Path]) -> list[Fold]:
    """The rows of every file, each with the path that it came ``from``."""
    return [{**fold, "from": str(path)} for path in paths for fold in _read(folds_file(path))]


def read_stability(paths: Sequence[Path]) -> list[Fold]:
    """The rows of every stability.csv that lies beside one of the folds.csv files."""
    files = [folds_file(path).with_name(STABILITY_FILE) for path in paths]
    return [row for file in files if file.exists() for row in _read(file, STABILITY_FILE)]


def _read(file: Path, kind: str = "folds.csv") -> list[Fold]:
    with file.open(encoding="utf-8-sig", newline="") as stream:
        reader = csv.reader(stream)
        try:
            lines = [(reader.line_num, cells) for cells in reader if any(map(str.strip, cells))]
        except (UnicodeDecodeError, csv.Error) as error:
            raise InputError(f"{file} is not a UTF-8 CSV file: {error}") from error
    if len(lines) < 2:
        raise InputError(f"{file} holds no finished fold")
    (header_line, header), *rows = lines
    _check_version(file, header, *rows[0])
    columns = STABILITY_COLUMNS if kind == STABILITY_FILE else COLUMNS
    if absent := [column for column in columns if column not in header]:
        raise InputError(
            f"{file}, line {header_line}: no column {absent[0]!r}, so this is not a {kind} as "
            "`sence-bench run` writes it, with commas; for other tables use `sence-bench compare`"
        )
    return [_parse(f"{file}, line {line}", header, cells) for line, cells in rows]


def _check_version(file: Path, header: list[str], line: int, cells: list[str]) -> None:
    version = dict(zip(header, cells, strict=False)).get("format_version", "")
    if version.isdecimal() and int(version) > FORMAT_VERSION:
        raise InputError(
            f"{file}, line {line}: format version {version} is newer than this program's "
            f"{FORMAT_VERSION}; upgrade sence-bench"
        )


def _parse(place: str, header: list[str], cells: list[str]) -> Fold:
    if len(cells) != len(header):
        raise InputError(f"{place}: expected {len(header)} cells, found {len(cells)}")
    fold = {}
    for column, cell in zip(header, cells, strict=True):
        convert, kind = _COLUMN_TYPES.get(column, (from_text_cell, "text"))
        try:
            fold[column] = convert(cell)
        except ValueError:
            raise InputError(f"{place}: {column} must be {kind}, not {cell[:40]!r}") from None
    if not (0 <= fold["fold"] < fold["n_folds"] and 0 <= fold["repeat"] < fold["n_repeats"]):
        raise InputError(f"{place}: fold and repeat must be below n_folds and n_repeats")
    return fold


def _number_or_nan(cell: str) -> float:
    number = float(cell.strip() or "nan")
    if math.isinf(number):
        raise ValueError(cell)
    return number


def _boolean(cell: str) -> bool:
    return bool(["false", "true"].index(cell.strip().lower()))


def _mapping(cell: str) -> dict[str, Any]:
    value = json.loads(cell or "{}")
    if not isinstance(value, dict):
        raise ValueError(cell)
    return value


def _whole_numbers(cell: str) -> list[int]:
    return [int(word) for word in cell.split()]


_COLUMN_TYPES: dict[str, tuple[Callable[[str], Any], str]] = {
    "seeds": (_whole_numbers, "whole numbers with spaces between them"),
    **dict.fromkeys(["agreement", "score_spread", "flips"], (_number_or_nan, "a number")),
    **dict.fromkeys([*METRICS, "fit_seconds", "predict_seconds"], (_number_or_nan, "a number")),
    **dict.fromkeys(["cardinality", "density", "label_set_share"], (float, "a number")),
    **dict.fromkeys(["repeat", "fold", "n_folds", "n_repeats"], (int, "a whole number")),
    **dict.fromkeys(["rows", "features", "labels", "label_sets"], (int, "a whole number")),
    **dict.fromkeys(["n_train", "n_test"], (int, "a whole number")),
    **dict.fromkeys(["reconstruction", "shuffle", "stratified"], (_boolean, "True or False")),
    **dict.fromkeys(["params", "versions"], (_mapping, "a JSON object")),
}
