"""The one reader and the one writer of ``folds.csv``, ``limits.csv`` and ``stability.csv``."""

import csv
import io
import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from sence_bench._utils.errors import InputError
from sence_bench._utils.hashing import canonical_json
from sence_bench.metrics import METRICS
from sence_bench.protocol import SETTINGS
from sence_bench.results.columns import (
    FOLD_COLUMNS,
    FORMAT_VERSION,
    LIMIT_COLUMNS,
    NUMBER,
    STABILITY_COLUMNS,
    UNKNOWN,
    Kind,
)
from sence_bench.results.files import locked, write_atomically
from sence_bench.results.migrations import ADDED_COLUMNS, migrated
from sence_bench.results.records import DamagedRecord, Record, stores_of

FoldRow = dict[str, Any]  # one row, by column

FOLDS_FILE, LIMITS_FILE, STABILITY_FILE = "folds.csv", "limits.csv", "stability.csv"
# Settings added since the first release. A file has such a column only if some row needs it.
_LATER_SETTINGS = {setting.column: setting.default for setting in SETTINGS if "." in setting.column}
_WHERE_THEY_APPLY = ("imported", "chooses_settings", "own_metrics")
_OPTIONAL = {*METRICS, *_LATER_SETTINGS, *ADDED_COLUMNS, *_WHERE_THEY_APPLY}
_CONFIGURATION = (
    *("dataset", "algorithm", "base_learner", "params"),
    *(setting.column for setting in SETTINGS if setting.changes_fit),
)
_LONGEST_CELL = 2**30  # the csv module's own limit is too short for thousands of labels' names


def folds_file(path: Path) -> Path:
    """A directory's folds.csv, or the path itself. It is absent if every fold passed a limit."""
    file = path if path.is_file() else path / FOLDS_FILE
    if not file.is_file() and not file.with_name(LIMITS_FILE).is_file():
        raise InputError(f"{file} does not exist; `sence-bench run ... output={path}` writes it")
    return file


def read_folds(paths: Sequence[Path]) -> list[FoldRow]:
    """The rows of every folds.csv, each with the path that it came ``from``.

    A row of limits.csv takes the place of its configuration's folds.
    """
    rows = []
    for path in paths:
        file = folds_file(path)
        folds = read_rows(file)
        limits = read_rows(file.with_name(LIMITS_FILE))
        if not folds and not limits:
            raise InputError(f"{file} holds no finished fold")
        if over := set(map(configuration_of, limits)):
            folds = [fold for fold in folds if configuration_of(fold) not in over]
        rows += [{**row, "from": str(path)} for row in folds + limits]
    return rows


def configuration_of(row: FoldRow) -> tuple[str, ...]:
    def as_text(value: object) -> str:
        if isinstance(value, dict):
            return canonical_json(value)
        return str(int(value) if isinstance(value, float) and value.is_integer() else value)

    return tuple(as_text(row[name]) for name in _CONFIGURATION)


def records_of(folds: Sequence[FoldRow]) -> list[Record] | None:
    """The record behind each row, or None unless all of them are at hand."""
    stores = [
        store
        for path in dict.fromkeys(fold["from"] for fold in folds)
        for store in stores_of(folds_file(Path(path)).parent)
    ]
    records = []
    for fold in folds:
        found = (store.read(fold["record"]) for store in stores if fold["record"].isalnum())
        try:
            records.append(next(filter(None, found)))
        except StopIteration:
            return None
        except DamagedRecord as path:
            raise InputError(f"the record {path} is damaged; run its study again") from None
    return records


def read_stability(paths: Sequence[Path]) -> list[FoldRow]:
    """The rows of every stability.csv that lies beside one of the folds.csv files."""
    return [row for path in paths for row in read_rows(folds_file(path).with_name(STABILITY_FILE))]


def read_rows(file: Path) -> list[FoldRow]:
    """A file's rows in the present format; none if there is no file."""
    if not file.exists():
        return []
    csv.field_size_limit(_LONGEST_CELL)
    with file.open(encoding="utf-8-sig", newline="") as stream:
        reader = csv.reader(stream)
        try:
            lines = [(reader.line_num, cells) for cells in reader if any(map(str.strip, cells))]
        except (UnicodeDecodeError, csv.Error) as error:
            raise InputError(f"{file} is not a UTF-8 CSV file: {error}") from error
    if not lines:
        return []
    (header_line, header), *body = lines
    for line, cells in body:
        _check_version(f"{file}, line {line}", dict(zip(header, cells, strict=False)))
    columns = _columns_of(file)
    _check_header(f"{file}, line {header_line}", header, columns)
    rows = [_parse(f"{file}, line {line}", header, cells, columns) for line, cells in body]
    names = {_data_of(row): row["label_names"] for row in rows if row.get("label_names")}
    for row in rows:
        if _data_of(row) in names:
            row["label_names"] = names[_data_of(row)]
    return rows


def rewrite(file: Path, change: Callable[[list[FoldRow]], list[FoldRow]]) -> None:
    """Read, change and replace a file's rows, while no other process can."""
    with locked(file):
        content = _as_text(change(read_rows(file)), _columns_of(file)).encode()
        if not file.exists() or content != file.read_bytes():
            write_atomically(file, content)


def columns_in_use(
    rows: Sequence[FoldRow], columns: dict[str, Kind] = FOLD_COLUMNS
) -> dict[str, Kind]:
    """The columns that these rows need, in the file's order."""
    present = dict.fromkeys(name for row in rows for name in row)
    for name, default in _LATER_SETTINGS.items():
        if all(row.get(name, default) == default for row in rows):
            present.pop(name, None)
    kinds = {name: kind for name, kind in columns.items() if name in present}
    return kinds | {name: UNKNOWN for name in present if name not in columns}


def _as_text(rows: Sequence[FoldRow], columns: dict[str, Kind]) -> str:
    kinds = columns_in_use(rows, columns)
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(kinds)
    for row in _with_label_names_once(rows):
        writer.writerow("" if row.get(n) is None else k.write(row[n]) for n, k in kinds.items())
    return text.getvalue()


def _with_label_names_once(rows: Sequence[FoldRow]) -> list[FoldRow]:
    """Keep the label names in a data set's first row only, as they would fill most of the file."""
    first = {_data_of(row): row for row in reversed(rows) if row.get("label_names")}
    return [row if row is first.get(_data_of(row)) else {**row, "label_names": []} for row in rows]


def _data_of(row: FoldRow) -> tuple[Any, ...]:
    return row["dataset"], row.get("data_hash"), row.get("content_hash")


def _columns_of(file: Path) -> dict[str, Kind]:
    others = {STABILITY_FILE: STABILITY_COLUMNS, LIMITS_FILE: LIMIT_COLUMNS}
    return others.get(file.name, FOLD_COLUMNS)


def _check_version(place: str, cells: dict[str, str]) -> None:
    version = cells.get("format_version", "")
    if version.isdecimal() and int(version) > FORMAT_VERSION:
        raise InputError(
            f"{place}: format version {version} is newer than this program's {FORMAT_VERSION}; "
            "upgrade sence-bench"
        )


def _check_header(place: str, header: list[str], columns: dict[str, Kind]) -> None:
    if absent := [name for name in columns if name not in header and name not in _OPTIONAL]:
        raise InputError(
            f"{place}: no column {absent[0]!r}, so this is not a file as `sence-bench run` writes "
            "it, with commas; for other tables use `sence-bench compare`"
        )
    if twice := [name for name in header if header.count(name) > 1]:
        raise InputError(f"{place}: there are two columns {twice[0]!r}")
    # Rows that differ in a setting must never be averaged together.
    if settings := [name for name in header if "." in name and name not in columns]:
        raise InputError(
            f"{place}: {settings[0]!r} is a setting that this program does not know; upgrade "
            "sence-bench or, if the column is your own, give it a name without a dot"
        )


def _parse(place: str, header: list[str], cells: list[str], columns: dict[str, Kind]) -> FoldRow:
    if len(cells) != len(header):
        raise InputError(f"{place}: expected {len(header)} cells, found {len(cells)}")
    absent = {name: "" for name in _LATER_SETTINGS if name in columns}
    row = {}
    for name, cell in migrated(absent | dict(zip(header, cells, strict=True))).items():
        row[name] = _read_cell(place, name, cell, columns.get(name, UNKNOWN))
    for name in row.keys() & row.get("own_metrics", {}).keys():
        number = _read_cell(place, name, row[name], NUMBER)
        row[name] = None if math.isnan(number) else number
    if not (0 <= row["fold"] < row["n_folds"] and 0 <= row["repeat"] < row["n_repeats"]):
        raise InputError(f"{place}: fold and repeat must be below n_folds and n_repeats")
    return row


def _read_cell(place: str, name: str, cell: str, kind: Kind) -> Any:
    try:
        return kind.read(cell)
    except ValueError:
        raise InputError(f"{place}: {name} must be {kind.expected}, not {cell[:40]!r}") from None
