"""``folds.csv``: one current row per configuration and fold, whoever else is writing to it."""

import csv
import io
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from filelock import FileLock

from sence_bench.errors import InputError
from sence_bench.experiment.rows import Row
from sence_bench.folds_format import COLUMNS, FORMAT_VERSION
from sence_bench.results.files import write_atomically, writing

_CONFIGURATION = (
    *("dataset", "algorithm", "base_learner", "params", "seed"),
    *("n_folds", "cv_seed", "shuffle", "stratified", "scaling"),
)
# The rows of one configuration must agree in these, or their mean would mean nothing.
_EDITION = ("data_hash", "code_hash", "split", "ties")
_COUNTS = ("repeat", "fold", "n_folds", "n_repeats", "format_version")

Folds = dict[tuple[int, int], Row]


def read_rows(path: Path, columns: Sequence[str] = COLUMNS) -> list[Row]:
    """The rows so far. A file that we could not write back without loss is refused."""
    if not path.exists():
        return []
    remedy = "move it away or choose another output; finished folds come back from their records"
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            reader = csv.DictReader(file)
            rows = [(reader.line_num, row) for row in reader if any(row.values())]
    except (UnicodeDecodeError, csv.Error) as error:
        raise InputError(f"{path} is damaged ({error}); {remedy}") from error
    if rows and set(reader.fieldnames or ()) != set(columns):
        raise InputError(f"{path}, line 1: not the columns of format {FORMAT_VERSION}; {remedy}")
    for line, row in rows:
        if None in row or not all((row[name] or "").isdecimal() for name in _COUNTS):
            raise InputError(f"{path}, line {line}: the row is damaged; {remedy}")
        if int(row["format_version"]) != FORMAT_VERSION:
            raise InputError(f"{path}, line {line}: format {row['format_version']}; {remedy}")
    return [row for _, row in rows]


def update_folds_file(path: Path, new_rows: Iterable[Row]) -> None:
    """Add rows, in the place of those that they supersede."""

    def merged(old_rows: list[Row]) -> list[Row]:
        table = _by_configuration(old_rows)
        for name, folds in _by_configuration(new_rows).items():
            table[name] = _merged(table[name], folds)
        return [table[name][fold] for name in sorted(table) for fold in sorted(table[name])]

    rewrite(path, COLUMNS, merged)


def rewrite(path: Path, columns: Sequence[str], change: Callable[[list[Row]], list[Row]]) -> None:
    """Read, change and replace a file of rows, while no other process can."""
    with writing(path), FileLock(path.with_name(f".{path.name}.lock")):
        old_rows = read_rows(path, columns)
        if (rows := change(old_rows)) != old_rows:
            text = io.StringIO()
            writer = csv.DictWriter(text, columns, lineterminator="\n")
            writer.writeheader()
            writer.writerows(rows)
            write_atomically(path, text.getvalue().encode())


def _configuration_of(row: Row) -> tuple[str, ...]:
    # A spreadsheet writes True back as TRUE.
    flags = {name: row[name].capitalize() for name in ("shuffle", "stratified")}
    return tuple(flags.get(name, row[name]) for name in _CONFIGURATION)


def _by_configuration(rows: Iterable[Row]) -> dict[tuple[str, ...], Folds]:
    table: dict[tuple[str, ...], Folds] = defaultdict(dict)
    for row in rows:
        table[_configuration_of(row)][int(row["repeat"]), int(row["fold"])] = row
    return table


def _merged(old: Folds, new: Folds) -> Folds:
    """Rows of other code, data or tie rule give way all at once, when the new ones are complete."""
    sample = max(new.values(), key=lambda row: int(row["n_repeats"]))
    if any(row[name] != sample[name] for row in old.values() for name in _EDITION):
        complete = len(new) == int(sample["n_folds"]) * int(sample["n_repeats"])
        return new if complete or new.keys() >= old.keys() else old
    folds = {**old, **new}
    n_repeats = max([int(sample["n_repeats"]), *(repeat + 1 for repeat, _ in folds)])
    return {fold: {**row, "n_repeats": str(n_repeats)} for fold, row in folds.items()}
