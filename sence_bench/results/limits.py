"""``limits.csv``: the configurations that ran out of time or memory, one row each.

A row is that of the fold which passed the limit, as folds.csv would have it but without metrics.
"""

from collections.abc import Collection, Sequence
from pathlib import Path

from sence_bench.results.files import locked
from sence_bench.results.folds_file import (
    LIMITS_FILE,
    Fold,
    folds_file,
    read_folds,
    read_rows,
    rewrite,
)
from sence_bench.results.merging import configuration_of

TIME, MEMORY = "time", "memory"


def read_with_limits(paths: Sequence[Path]) -> list[Fold]:
    """Like ``read_folds``, but a limit takes the place of its configuration's folds."""
    rows = []
    for path in paths:
        folds, limits = read_folds([path]), read_rows(folds_file(path).with_name(LIMITS_FILE))
        if over := set(map(configuration_of, limits)):
            folds = [fold for fold in folds if configuration_of(fold) not in over]
        rows += folds + [{**row, "from": str(path)} for row in limits]
    return rows


def update_limits(file: Path, new: Sequence[Fold], finished: Collection[tuple[str, ...]]) -> None:
    """Add rows, and drop those of the finished configurations. No rows, no file."""

    def merged(old: list[Fold]) -> list[Fold]:
        rows = {configuration_of(row): row for row in (*old, *new)}
        return [rows[name] for name in sorted(rows) if name not in finished]

    rewrite(file, merged)
    with locked(file):
        if not read_rows(file):
            file.unlink(missing_ok=True)
