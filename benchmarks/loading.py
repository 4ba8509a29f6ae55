"""Time and peak memory of load_dataset as a file grows to 100,000 rows, and as text is encoded.

Both are linear in the file's size if the columns "per row" stay level. A CSV file's time is also
compared with that of pandas' read_csv, which only parses it.
"""

import importlib
import multiprocessing
import tempfile
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.io import savemat

from benchmarks.measuring import Cost, memory_rises, print_row
from sence_bench.data.loading import load_dataset

ROWS = (25_000, 50_000, 100_000)
TEXT_ROWS = (5_000, 15_000, 50_000)
N_FEATURES, N_LABELS, BLOCK = 300, 10, 1000
FILES = ("dense.arff", "dense.csv", "dense.mat", "sparse.arff", "sparse.svm")


def write(path: Path, n_rows: int) -> None:
    """A block of random rows, repeated. In the sparse files a tenth of the values are not 0."""
    random = np.random.default_rng(0)
    X = random.random((BLOCK, N_FEATURES)).round(6)
    Y = random.integers(2, size=(BLOCK, N_LABELS))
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
    importlib.import_module("sence_bench.data.reading")  # which is not to be measured
    with memory_rises() as rises:
        started = time.perf_counter()
        load_dataset(path, labels=-N_LABELS)
        return Cost(time.perf_counter() - started, max(rises))


def csv_tables() -> dict[str, pd.DataFrame]:
    """Tables whose last columns are labels. The mixed ones have gaps and quoted cells."""
    random = np.random.default_rng(0)
    n_rows = ROWS[-1]
    numbers = pd.DataFrame(random.random((n_rows, N_FEATURES)).round(6)).add_prefix("x")
    labels = pd.DataFrame(random.integers(2, size=(n_rows, N_LABELS))).add_prefix("y")
    mixed = numbers.iloc[:, :30].mask(random.random((n_rows, 30)) < 0.02)
    mixed.insert(0, "id", [f"row-{index}" for index in range(n_rows)])
    for n_values in (2, 3, 5, 8):
        mixed[f"kind{n_values}"] = random.choice([f"kind {k}" for k in range(n_values)], n_rows)
    mixed["place"] = random.choice(["Oslo", "Lima", "Pune", "Paris, Texas", ""], n_rows)
    tables = {"300 numbers": numbers, "30 numbers": numbers.iloc[:, :30]}
    tables["300 numbers, 5 categories, an identifier"] = mixed.join(numbers.iloc[:, 30:])
    tables["30 numbers, 5 categories, an identifier"] = mixed
    tables["100 numbers"] = numbers.iloc[:40_000, :100]
    integers = pd.DataFrame(random.integers(10**6, size=(40_000, 100))).add_prefix("x")
    tables["100 integers up to a million"] = integers
    return {title: table.join(labels) for title, table in tables.items()}


def processor_seconds(function: Callable[..., object], *arguments: object) -> float:
    started = time.process_time()
    function(*arguments)
    return time.process_time() - started


def against_read_csv() -> None:
    """The least processor time of three turns each."""
    print_row("Columns", "Rows", "read_csv", "load_dataset", "Ratio", header=True)
    for title, table in csv_tables().items():
        with tempfile.TemporaryDirectory() as directory, warnings.catch_warnings():
            warnings.simplefilter("ignore")  # the notes on gaps and on the identifier
            path = Path(directory, "table.csv")
            table.to_csv(path, index=False)
            turns = [
                (
                    processor_seconds(pd.read_csv, path),
                    processor_seconds(load_dataset, path, -N_LABELS),
                )
                for _ in range(3)
            ]
        theirs, ours = np.min(turns, axis=0)
        times = [f"{theirs:.2f} s", f"{ours:.2f} s"]
        print_row(title, f"{len(table):,}", *times, f"{ours / theirs:.1f}")


def random_texts(n_rows: int) -> list[str]:
    """Texts of 15 words, drawn by Zipf's law from 30,000 random ones."""
    random = np.random.default_rng(0)
    letters = np.array(list("abcdefghijklmnopqrstuvwxyz"))
    words = np.array(["".join(random.choice(letters, 2 + n % 8)) for n in range(30_000)])
    shares = 1 / np.arange(1, len(words) + 1)
    return list(map(" ".join, random.choice(words, (n_rows, 15), p=shares / shares.sum())))


def measure_text(n_rows: int) -> Cost:
    importlib.import_module("sence_bench.data.reading")
    labels = np.random.default_rng(0).integers(2, size=n_rows)
    table = pd.DataFrame({"text": random_texts(n_rows), "y": labels})
    with memory_rises() as rises:
        started = time.process_time()
        load_dataset(table, "y")
        return Cost(time.process_time() - started, max(rises))


def print_cost(name: str, n_rows: int, function: Callable[..., Cost], argument: object) -> None:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        cost = pool.submit(function, argument).result()
    seconds = cost.seconds / n_rows
    mebibytes = cost.mebibytes / n_rows
    print_row(name, f"{n_rows:,}", cost, f"{1e6 * seconds:.0f}", f"{1024 * mebibytes:.1f}")


def loading() -> None:
    """Reading files of up to 100,000 rows and 300 features"""
    against_read_csv()
    print()
    print_row("File", "Rows", "Cost", "µs per row", "KiB per row", header=True)
    for name in FILES:
        for n_rows in ROWS:
            with tempfile.TemporaryDirectory() as directory:
                path = Path(directory, name)
                write(path, n_rows)
                print_cost(name, n_rows, measure, path)
    for n_rows in TEXT_ROWS:
        print_cost("text, by TF-IDF", n_rows, measure_text, n_rows)
