"""Files of named matrices, MATLAB's and NumPy's: which hold the data, and which are transposed."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from sence_bench._utils.arrays import dense
from sence_bench._utils.errors import InputError
from sence_bench.data.limits import check_shape
from sence_bench.data.readers.source import Dialect, Part, ReadOptions, Source, join
from sence_bench.data.words import quoted

_PAIRS = (("data", "target"), ("data", "targets"), ("x", "y"), ("features", "labels"))
_PARTS = (
    *(("train_{}", "test_{}"), ("{}_train", "{}_test"), ("{}train", "{}test"), ("{}", "{}t")),
    *(("{}",), ("train_{}",), ("test_{}",), ("{}_train",), ("{}_test",)),
)


@dataclass(frozen=True)
class Variable:
    shape: tuple[int, ...]
    kind: str  # "dense" or "sparse" for real numbers; otherwise what it is, such as "text"


@dataclass(frozen=True)
class MatrixFile:
    """A file's table of contents. No matrix is read until its size has been checked."""

    path: Path
    form: str
    variables: dict[str, Variable]
    load: Callable[[list[str]], dict[str, Any]]
    is_rows_first: bool = False  # whether a square matrix counts as a row for each example


def read_pairs(file: MatrixFile, options: ReadOptions) -> Source:
    """Features and labels, or a training and a test pair of them, which become two parts."""
    names = _given(file, options) or _usual_names(file.variables, (0, 1))
    if len(names) not in (2, 4):
        raise InputError(
            f"{file.path}: expected the variables data and target (or X and Y), or train_data, "
            f"train_target, test_data and test_target; found {quoted(file.variables) or 'none'}; "
            "name the features and the labels, as in dataset.variables=[X,Y] or [X,Y,Xtest,Ytest]"
        )
    check_matrices(file, names)
    flip_data, flip_target = _orientation(file, names)
    matrices = load_matrices(file, names)
    sources = [
        _labelled(
            matrices[data].T if flip_data else matrices[data],
            matrices[target].T if flip_target else matrices[target],
            Part(file.path, range(1, matrices[data].shape[flip_data] + 1), f"{data} row"),
        )
        for data, target in zip(names[::2], names[1::2], strict=True)
    ]
    return _described(reduce(join, sources), file, names, bool(flip_data))


def read_features(file: MatrixFile, options: ReadOptions, widths: Collection[int] = ()) -> Source:
    """Features alone, as rows by features unless only the other way gives one of ``widths``."""
    names = _given(file, options)[::2] or _usual_names(file.variables, (0,))
    names = names or _only_matrix(file, "features")
    check_matrices(file, names)
    was_transposed = options.like and options.like.is_transposed
    sources = []
    for name, X in load_matrices(file, names).items():
        if X.shape[0] in widths and (X.shape[1] not in widths or was_transposed):
            X = X.T
        sources.append(bare_matrix(X, Part(file.path, range(1, X.shape[0] + 1), f"{name} row")))
    return _described(reduce(join, sources), file, names, False)


def read_labels(file: MatrixFile, n_rows: int) -> Source:
    """Labels alone, for features of ``n_rows`` rows."""
    names = _usual_names(file.variables, (1,))
    names = names if len(names) == 1 else _only_matrix(file, "labels")
    check_matrices(file, names)
    (Y,) = load_matrices(file, names).values()
    if Y.shape == (n_rows, n_rows) and not file.is_rows_first:
        raise InputError(f"{file.path}: the orientation is ambiguous, as {names[0]} is square")
    Y = Y.T if Y.shape[0] != n_rows == Y.shape[1] else Y
    source = bare_matrix(Y, Part(file.path, range(1, Y.shape[0] + 1), f"{names[0]} row"))
    return _described(source, file, names, False)


def bare_matrix(X: Any, part: Part) -> Source:
    cells = sparse.csc_matrix(X, dtype=float) if sparse.issparse(X) else np.asarray(X, dtype=float)
    names = [f"feature_{index + 1}" for index in range(X.shape[1])]
    return Source(names, [part], matrix=cells, matrix_names=names, is_bare=True)


def _given(file: MatrixFile, options: ReadOptions) -> list[str]:
    if unknown := [name for name in options.variables if name not in file.variables]:
        raise InputError(
            f"{file.path} has no variable {quoted(unknown)}; it has {quoted(file.variables, 12)}"
        )
    usual = options.like.variables if options.like else ()
    if not options.variables and usual and usual[0] in file.variables:
        return [name for name in usual if name in file.variables]
    return list(options.variables)


def _usual_names(names: Collection[str], roles: Sequence[int]) -> list[str]:
    """The variables with the field's usual names for features (role 0) or labels (role 1)."""
    spelled = {name.lower(): name for name in names}
    for patterns in _PARTS:
        for pair in _PAIRS:
            wanted = [pattern.format(pair[role]) for pattern in patterns for role in roles]
            if all(name in spelled for name in wanted):
                return [spelled[name] for name in wanted]
    return []


def _only_matrix(file: MatrixFile, role: str) -> list[str]:
    names = [name for name, found in file.variables.items() if found.kind in ("dense", "sparse")]
    if len(names) != 1:
        raise InputError(
            f"{file.path}: expected one matrix of {role}, or one named "
            f"{'X' if role == 'features' else 'Y'}; found {quoted(file.variables) or 'none'}"
        )
    return names


def check_matrices(file: MatrixFile, names: list[str]) -> None:
    for name in names:
        shape = file.variables[name].shape
        kind = file.variables[name].kind
        if len(shape) != 2 or kind not in ("dense", "sparse") or not math.prod(shape):
            raise InputError(f"{file.path}: {name} must be a matrix of numbers, not {kind} {shape}")
        check_shape(f"{file.path}, {name}", max(shape), min(shape), dense=kind == "dense")


def load_matrices(file: MatrixFile, names: list[str]) -> dict[str, Any]:
    matrices = file.load(names)
    if complex_names := [name for name in names if matrices[name].dtype.kind not in "biuf"]:
        raise InputError(f"{file.path}: {complex_names[0]} holds complex numbers")
    return {name: matrices[name] for name in names}


def _described(source: Source, file: MatrixFile, names: list[str], is_transposed: bool) -> Source:
    unused = [
        name
        for name, variable in file.variables.items()
        if name not in names and variable.kind != "text"
    ]
    note = (
        f"did not use {quoted(unused, 12)} of {file.path.name}, only {quoted(names)}; "
        "dataset.variables chooses among them"
    )
    return replace(
        source,
        notes=[note] if unused else [],
        form=f"{file.form} ({', '.join(names)})",
        dialect=Dialect(None, variables=tuple(names), is_transposed=is_transposed),
    )


def _orientation(file: MatrixFile, names: list[str]) -> tuple[int, int]:
    """Which axis of the data and of the targets runs over the examples.

    Data is taken as features by rows only if it cannot be rows by features.
    """
    sizes = [file.variables[name].shape for name in names]
    shapes = list(zip(sizes[::2], sizes[1::2], strict=True))
    described = ", ".join(
        f"{name} is {size[0]} by {size[1]}" for name, size in zip(names, sizes, strict=True)
    )
    for data_axis in (0, 1):
        fitting = [
            axis
            for axis in (0, 1)
            if all(data[data_axis] == target[axis] for data, target in shapes)
            and len({(data[1 - data_axis], target[1 - axis]) for data, target in shapes}) == 1
        ]
        if file.is_rows_first and data_axis == 0 and 0 in fitting:
            return 0, 0
        # Two matrices of one shape, with more columns than rows, may both be transposed.
        is_doubtful = all(data == target and data[0] < data[1] for data, target in shapes)
        if len(fitting) == 1 and not (is_doubtful and len(shapes) == 1):
            return data_axis, fitting[0]
        if fitting:
            raise InputError(
                f"{file.path}: the orientation is ambiguous, as the targets could be rows by "
                f"labels or labels by rows ({described}); save the set as CSV or ARFF instead"
            )
    raise InputError(f"{file.path}: the numbers of rows or columns disagree: {described}")


def _labelled(X: Any, Y: Any, part: Part) -> Source:
    n_rows, n_features = X.shape
    n_labels = Y.shape[1]
    check_shape(part.path, n_rows, n_features + n_labels, dense=not sparse.issparse(X))
    check_shape(part.path, n_rows, n_labels, dense=True)
    if sparse.issparse(X):
        cells = sparse.hstack([sparse.csc_matrix(m, dtype=float) for m in (X, Y)], format="csc")
    else:
        cells = np.hstack([X, dense(Y)], dtype=float)
    labels = [f"label_{index + 1}" for index in range(n_labels)]
    names = [f"feature_{index + 1}" for index in range(n_features)] + labels
    return Source(names, [part], matrix=cells, matrix_names=names, declared_labels=labels)
