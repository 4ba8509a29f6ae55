"""``limits.csv``: the configurations that ran out of time or memory, one row each.

A row is that of the fold which passed the limit, as folds.csv would have it but without metrics.
"""

from collections.abc import Collection, Sequence
from pathlib import Path

from sence_bench.results.files import locked
from sence_bench.results.folds_file import LIMITS_FILE, Fold, folds_file, read_rows, rewrite
from sence_bench.results.merging import configuration_of

TIME, MEMORY = "time", "memory"


def read_limits(paths: Sequence[Path]) -> list[Fold]:
    """The rows of every limits.csv that lies beside one of the folds.csv files."""
    return [
        {**row, "from": str(path)}
        for path in paths
        for row in read_rows(folds_file(path).with_name(LIMITS_FILE))
    ]


def with_limits(folds: Sequence[Fold], limits: Sequence[Fold]) -> list[Fold]:
    """A limit takes the place of the folds that its configuration has in the same directory."""
    if not limits:
        return list(folds)
    over = {(row["from"], configuration_of(row)) for row in limits}
    return [*(f for f in folds if (f["from"], configuration_of(f)) not in over), *limits]


def update_limits(file: Path, new: Sequence[Fold], finished: Collection[tuple[str, ...]]) -> None:
    """Add rows, and drop those of the finished configurations. No rows, no file."""

    def merged(old: list[Fold]) -> list[Fold]:
        rows = {configuration_of(row): row for row in (*old, *new)}
        return [rows[name] for name in sorted(rows) if name not in finished]

    rewrite(file, merged)
    with locked(file):
        if not read_rows(file):
            file.unlink(missing_ok=True)
