"""How a report's time grows with the number of data sets."""

import contextlib
import io
import tempfile
import time
from pathlib import Path

from benchmarks.measuring import print_row
from sence_bench.api.results import Results
from sence_bench.results.folds_file import FoldRow
from sence_bench.results.shipped import with_shipped

_METHODS = ("mlknn", "llsf", "kernel_ridge", "binary_relevance")
_SIZES = (8, 80)


def reports(sizes: tuple[int, int] = _SIZES) -> None:
    """A whole report on four methods and ten folds, as the data sets grow tenfold"""
    shipped, _ = with_shipped([], "core")
    rows = [row for row in shipped if row["algorithm"] in _METHODS]
    _report(_copied(rows, 2))  # so that neither size pays for imports and fonts
    print_row("Data sets", "Seconds", "Files", "Times the first", header=True)
    times = []
    for n_datasets in sizes:
        seconds, n_files = _report(_copied(rows, n_datasets))
        times.append(seconds)
        print_row(n_datasets, f"{seconds:.1f}", n_files, f"{seconds / times[0]:.1f}")


def _copied(rows: list[FoldRow], n_datasets: int) -> list[FoldRow]:
    """The rows of so many data sets, which are the stored ones in turn under new names."""
    names = list(dict.fromkeys(row["dataset"] for row in rows))
    copies = []
    for number in range(n_datasets):
        original = names[number % len(names)]
        name = f"{original}_{number}"
        identity = {"dataset": name, "data_hash": name, "content_hash": name}
        copies += [row | identity for row in rows if row["dataset"] == original]
    return copies


def _report(rows: list[FoldRow]) -> tuple[float, int]:
    """The seconds that a report takes, and its number of files."""
    with tempfile.TemporaryDirectory() as directory, contextlib.redirect_stdout(io.StringIO()):
        started = time.perf_counter()
        Results(rows, [], []).report(output=directory)
        seconds = time.perf_counter() - started
        return seconds, len(list(Path(directory).rglob("*.*")))
