"""Time and peak memory of load_dataset as a file grows to 100,000 rows and 300 features.

Both are linear in the file's size if the columns "per row" stay level.
"""

import multiprocessing
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from scipy.io import savemat

from benchmarks.measuring import Cost, memory_rises, print_row
from sence_bench.data.loading import load_dataset

ROWS = (25_000, 50_000, 100_000)
N_FEATURES, N_LABELS, BLOCK = 300, 10, 1000
FILES = ("dense.arff", "dense.csv", "dense.mat", "sparse.arff", "sparse.svm")


def write(path: Path, n_rows: int) -> None:
    """A block of random rows, repeated. In the sparse files a tenth of the values are not 0."""
    random = np.random.default_rng(0)
    X, Y = random.random((BLOCK, N_FEATURES)).round(6), random.integers(2, size=(BLOCK, N_LABELS))
    if path.stem == "sparse":
        X *= random.random(X.shape) < 0.1
    repeats = n_rows // BLOCK
    if path.suffix == ".mat":
        savemat(path, {"data": np.tile(X, (repeats, 1)), "target": np.tile(Y, (repeats, 1))})
        return
    names = [f"c{index}" for index in range(N_FEATURES + N_LABELS)]
    headers = {
        ".arff": "@relation r\n" + "".join(f"@attribute {n} numeric\n" for n in names) + "@data\n",
        ".csv": ",".join(names) + "\n",
        ".svm": "",
    }
    block = "".join(row_text(path, x, y) + "\n" for x, y in zip(X, Y, strict=True))
    with path.open("w") as file:
        file.writelines([headers[path.suffix], *[block] * repeats])


def row_text(path: Path, x: np.ndarray, y: np.ndarray) -> str:
    row = np.concatenate([x, y])
    if path.suffix == ".svm":
        return " ".join(
            [",".join(map(str, y.nonzero()[0])), *(f"{i}:{x[i]}" for i in x.nonzero()[0])]
        )
    if path.stem == "sparse":
        return "{" + ",".join(f"{i} {row[i]:g}" for i in row.nonzero()[0]) + "}"
    return ",".join(f"{value:g}" for value in row)


def measure(path: Path) -> Cost:
    with memory_rises() as rises:
        started = time.perf_counter()
        load_dataset(path, labels=-N_LABELS)
        return Cost(time.perf_counter() - started, max(rises))


def loading() -> None:
    """Reading files of up to 100,000 rows and 300 features"""
    print_row("File", "Rows", "Cost", "µs per row", "KiB per row", header=True)
    context = multiprocessing.get_context("spawn")
    for name in FILES:
        for n_rows in ROWS:
            with tempfile.TemporaryDirectory() as directory:
                path = Path(directory, name)
                write(path, n_rows)
                with ProcessPoolExecutor(1, context) as pool:
                    cost = pool.submit(measure, path).result()
            seconds, mebibytes = cost.seconds / n_rows, cost.mebibytes / n_rows
            print_row(name, f"{n_rows:,}", cost, f"{1e6 * seconds:.0f}", f"{1024 * mebibytes:.1f}")
