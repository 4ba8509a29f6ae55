"""A file of scores that another program wrote.

It has ``scores`` and ``fold``, and perhaps ``predictions`` and ``probabilities``.
"""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from sence_bench._utils.arrays import dense
from sence_bench._utils.errors import InputError
from sence_bench.data.readers.delimited import read_table
from sence_bench.data.readers.matlab import open_matlab
from sence_bench.data.readers.matrices import MatrixFile, check_matrices, load_matrices
from sence_bench.data.readers.numpy_arrays import open_numpy
from sence_bench.data.readers.source import ReadOptions
from sence_bench.data.words import quoted

# R writes a matrix's columns as scores.1 or scores.Y_name, and MATLAB as scores_1.
_COLUMN = re.compile(
    r"(score|prediction|probabilit)(?:s|y|ies)?(?:[_. ]|(?=\d)|$)(?:Y_)?(.*)", re.IGNORECASE | re.S
)
_MATRICES = {"score": "scores", "prediction": "predictions", "probabilit": "probabilities"}

Shapes = dict[str, tuple[int, ...]]


def read_scores(path: Path, n_rows: int, label_names: Sequence[str]) -> dict[str, np.ndarray]:
    """The matrices by name, each with a row for each of the data set's. ``fold`` has one column."""
    whole = n_rows, len(label_names)
    wanted: Shapes = {"scores": whole, "fold": (n_rows, 1)}
    wanted |= {"predictions": whole, "probabilities": whole}
    if path.suffix == ".csv":
        return _read_table(path, wanted, label_names)
    return _read_matrices((open_matlab if path.suffix == ".mat" else open_numpy)(path), wanted)


def _read_matrices(file: MatrixFile, wanted: Shapes) -> dict[str, np.ndarray]:
    shapes = {name: variable.shape for name, variable in file.variables.items()}
    if shapes.get("fold") == wanted["fold"][::-1]:
        shapes["fold"] = wanted["fold"]
    names = [name for name in wanted if name in shapes]
    check_matrices(file, names)
    _check_shapes(file.path, shapes, wanted)
    matrices = {}
    for name, matrix in load_matrices(file, names).items():
        values = dense(matrix)
        matrices[name] = values.astype(float).reshape(wanted[name])
    return matrices


def _read_table(path: Path, wanted: Shapes, label_names: Sequence[str]) -> dict[str, np.ndarray]:
    source = read_table(path, ReadOptions(header=True))
    columns: dict[str, list[str]] = {}
    for title in source.names:
        match = _COLUMN.fullmatch(title)
        name = _MATRICES[match[1].lower()] if match else title.lower()
        columns.setdefault(name, []).append(title)
    _check_shapes(path, {name: (source.n_rows, len(own)) for name, own in columns.items()}, wanted)
    for name in set(_MATRICES.values()) & set(columns):
        _check_order(path, name, columns[name], label_names)
    return {
        name: np.column_stack([source.as_numbers(title) for title in columns[name]]).astype(float)
        for name in wanted
        if name in columns
    }


def _check_order(path: Path, name: str, titles: list[str], label_names: Sequence[str]) -> None:
    """Columns are matched to labels by position, so refuse titles that show another order."""
    endings = [_COLUMN.sub(r"\2", title) for title in titles]
    numbers = ([str(first + k) for k in range(len(titles))] for first in (0, 1))
    orders = [list(label_names), *numbers]
    if endings not in orders and sorted(endings) in map(sorted, orders):
        raise InputError(f"{path}: the {name} must be in the order of Y, not {quoted(titles)}")


def _check_shapes(path: Path, shapes: Shapes, wanted: Shapes) -> None:
    if absent := [name for name in ("scores", "fold") if name not in shapes]:
        raise InputError(
            f"{path} has no {absent[0]}; expected scores, fold and optionally predictions, but "
            f"found {quoted(shapes) or 'nothing'}"
        )
    for name, shape in wanted.items():
        found = shapes.get(name, shape)
        if found != shape:
            kind = "one number for each row" if name == "fold" else "rows by labels"
            advice = "; transpose it" if found == shape[::-1] else ""
            raise InputError(
                f"{path}: {name} must have the shape {shape}, {kind}, not {found}{advice}"
            )
