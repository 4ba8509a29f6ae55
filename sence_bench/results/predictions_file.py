"""``predictions.csv``: for each new row, what identifies it, its labels and their probabilities."""

import csv
import io
from pathlib import Path

import numpy as np
import pandas as pd

from sence_bench.results.columns import as_text_cell
from sence_bench.results.files import write_atomically
from sence_bench.results.replacing import check_replaceable


def check_may_write(file: Path) -> None:
    check_replaceable(file, _holds_predictions, "an earlier file of predictions", "output")


def write_predictions(
    file: Path,
    identifiers: pd.DataFrame,
    label_names: list[str],
    labels: np.ndarray,
    probabilities: np.ndarray,
) -> None:
    """``identifiers`` holds text, and its index counts the input's rows from 0."""
    keys = {name: list(map(as_text_cell, column)) for name, column in identifiers.items()}
    if not _tells_rows_apart(identifiers):
        name = "row"
        while name in keys or name in label_names:
            name += "_"
        keys = {name: list(identifiers.index + 1), **keys}
    header = [*keys, *label_names, *(f"P({name})" for name in label_names)]
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(as_text_cell, header))
    for *key, flags, chances in zip(*keys.values(), labels, probabilities, strict=True):
        writer.writerow([*key, *flags.tolist(), *(f"{chance:.6g}" for chance in chances.tolist())])
    write_atomically(file, text.getvalue().encode())


def _tells_rows_apart(identifiers: pd.DataFrame) -> bool:
    return any(column.is_unique and all(column) for _, column in identifiers.items())


def _holds_predictions(file: Path) -> bool:
    with file.open(encoding="utf-8", newline="") as stream:
        header = next(csv.reader(stream))
    return header[-1].startswith("P(")
