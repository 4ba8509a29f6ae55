"""Adding a run's rows to folds.csv and limits.csv, which keep only the current ones."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from sence_bench.protocol import SETTINGS, n_planned
from sence_bench.results.files import locked
from sence_bench.results.folds_file import FoldRow, configuration_of, read_rows, rewrite

# The rows of one configuration must agree in these, or their mean would mean nothing.
_EDITION = (
    *("data_hash", "content_hash", "code_hash", "split"),
    *(s.column for s in SETTINGS if not s.changes_fit and s.column != "n_repeats"),
)

_Folds = dict[tuple[int, int], FoldRow]  # by repeat and fold


def add_folds(file: Path, new_rows: Sequence[FoldRow]) -> None:
    """Add rows, in the place of those that they supersede."""
    origins = {(row["dataset"], row["data_hash"]): row["origin"] for row in new_rows}

    def by_configuration(rows: Iterable[FoldRow]) -> dict[tuple[str, ...], _Folds]:
        table: dict[tuple[str, ...], _Folds] = defaultdict(dict)
        for row in rows:
            # The same bytes are the same data, even if the file has moved since.
            origin = origins.get((row["dataset"], row["data_hash"]), str(row["origin"]))
            table[(*configuration_of(row), origin)][row["repeat"], row["fold"]] = row
        return table

    def merged(old_rows: list[FoldRow]) -> list[FoldRow]:
        table = by_configuration(old_rows)
        new = by_configuration(new_rows)
        for name, folds in new.items():
            # On data without copies, cv.copies=together cuts the same folds as cv.copies=apart.
            # The new rows then replace those, so that one result is not listed twice.
            sample = next(iter(folds.values()))
            (apart,) = by_configuration([{**sample, "cv.copies": "apart"}])
            is_same = all(row["split"] == sample["split"] for row in table[apart].values())
            if is_same and apart not in new and folds.keys() >= table[apart].keys():
                del table[apart]
            table[name] = _merged(table[name], folds)
        return [table[name][fold] for name in sorted(table) for fold in sorted(table[name])]

    rewrite(file, merged)


def _merged(old: _Folds, new: _Folds) -> _Folds:
    """If code, data or tie rule have changed, replace the old rows only when all new ones exist."""
    sample = max(new.values(), key=lambda row: row["n_repeats"])
    if any(row[name] != sample[name] for row in old.values() for name in _EDITION):
        complete = len(new) == n_planned(sample)
        return new if complete or new.keys() >= old.keys() else old
    folds = old | {place: _updated(old.get(place, {}), row) for place, row in new.items()}
    n_repeats = max([sample["n_repeats"], *(repeat + 1 for repeat, _ in folds)])
    return {place: {**row, "n_repeats": n_repeats} for place, row in folds.items()}


def _updated(old: FoldRow, new: FoldRow) -> FoldRow:
    """The new row, plus the old row's other columns, except own metrics of an earlier fit."""
    own_metrics = old.get("own_metrics") if old.get("record") != new.get("record") else None
    outdated = ["own_metrics", *own_metrics] if own_metrics else []
    return {name: value for name, value in old.items() if name not in outdated} | new


def update_limits(
    file: Path, new: Sequence[FoldRow], finished: Collection[tuple[str, ...]]
) -> None:
    """Add rows, and drop those of the finished configurations. An empty file is removed."""

    def merged(old: list[FoldRow]) -> list[FoldRow]:
        rows = {configuration_of(row): row for row in (*old, *new)}
        return [rows[name] for name in sorted(rows) if name not in finished]

    rewrite(file, merged)
    with locked(file):
        if not read_rows(file):
            file.unlink(missing_ok=True)
