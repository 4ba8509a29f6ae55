"""MATLAB files, as the field's MATLAB packages save them."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from scipy import io, sparse

from sence_bench.data.limits import check_shape
from sence_bench.data.raw import Column, Part, RawData, join
from sence_bench.data.words import listed
from sence_bench.errors import InputError

_PAIRS = (("data", "target"), ("data", "targets"), ("x", "y"), ("features", "labels"))
_NOT_MATRICES = ("cell", "struct", "object", "char", "function", "opaque", "unknown")


def read_mat(path: Path) -> RawData:
    """``data`` and ``target``, or a training and a test pair of them, which become two parts."""
    contents = {name: (shape, kind) for name, shape, kind in _call(io.whosmat, path)}
    pairs = _find_pairs(list(contents), path)
    names = [name for pair in pairs for name in pair]
    for name in names:
        shape, kind = contents[name]
        if len(shape) != 2 or kind in _NOT_MATRICES or not math.prod(shape):
            raise InputError(f"{path}: {name} must be a matrix of numbers, not {kind} {shape}")
        # whosmat calls a sparse logical matrix "logical", so that is measured as if dense.
        check_shape(f"{path}, {name}", max(shape), min(shape), dense=kind != "sparse")
    flip_data, flip_target = _orientation(
        [(contents[data][0], contents[target][0]) for data, target in pairs], names, path
    )
    matrices = _call(io.loadmat, path, variable_names=names)
    if complex_names := [name for name in names if matrices[name].dtype.kind == "c"]:
        raise InputError(f"{path}: {complex_names[0]} holds complex numbers")
    raws = [
        _raw(
            matrices[data].T if flip_data else matrices[data],
            matrices[target].T if flip_target else matrices[target],
            Part(path, range(1, matrices[data].shape[flip_data] + 1), f"{data} row"),
        )
        for data, target in pairs
    ]
    return join(*raws) if len(raws) == 2 else raws[0]


def _call(function: Callable[..., Any], path: Path, **options: Any) -> Any:
    try:
        return function(str(path), appendmat=False, **options)
    except NotImplementedError as error:
        raise InputError(
            f"{path}: MATLAB's v7.3 format is not supported; save it again with save(..., '-v7')"
        ) from error
    except Exception as error:  # SciPy meets a damaged file with errors of a dozen types
        raise InputError(f"{path}: not a MATLAB file, or a damaged one: {error}") from error


def _find_pairs(names: list[str], path: Path) -> list[tuple[str, str]]:
    spelled = {name.lower(): name for name in names}
    for patterns in (
        ("train_{}", "test_{}"),
        ("{}_train", "{}_test"),
        ("{}",),
        ("train_{}",),
        ("test_{}",),
    ):
        for data, target in _PAIRS:
            pairs = [(pattern.format(data), pattern.format(target)) for pattern in patterns]
            if all(name in spelled for pair in pairs for name in pair):
                return [(spelled[first], spelled[second]) for first, second in pairs]
    raise InputError(
        f"{path}: expected the variables data and target (or X and Y), or train_data, "
        f"train_target, test_data and test_target; found {listed(names) or 'none'}"
    )


def _orientation(shapes: list[Any], names: list[str], path: Path) -> tuple[int, int]:
    """Which axis of the data and of the targets runs over the examples.

    Data is taken as features by rows only if it cannot be rows by features.
    """
    described = ", ".join(
        f"{name} is {shape[0]} by {shape[1]}"
        for name, shape in zip(names, (shape for pair in shapes for shape in pair), strict=True)
    )
    for data_axis in (0, 1):
        fitting = [
            axis
            for axis in (0, 1)
            if all(data[data_axis] == target[axis] for data, target in shapes)
            and len({(data[1 - data_axis], target[1 - axis]) for data, target in shapes}) == 1
        ]
        # Two like shapes, wider than they are tall, may be few examples or both lie transposed.
        is_doubtful = all(data == target and data[0] < data[1] for data, target in shapes)
        if len(fitting) == 1 and not (is_doubtful and len(shapes) == 1):
            return data_axis, fitting[0]
        if fitting:
            raise InputError(
                f"{path}: the orientation is ambiguous, as the targets could be rows by labels "
                f"or labels by rows ({described}); save the set as CSV or ARFF instead"
            )
    raise InputError(f"{path}: the numbers of rows or columns disagree: {described}")


def _raw(X: Any, Y: Any, part: Part) -> RawData:
    (n_rows, n_features), n_labels = X.shape, Y.shape[1]
    check_shape(part.path, n_rows, n_features + n_labels, dense=not sparse.issparse(X))
    check_shape(part.path, n_rows, n_labels, dense=True)
    if sparse.issparse(X):
        cells = sparse.hstack([sparse.csc_matrix(m, dtype=float) for m in (X, Y)], format="csc")
    else:
        cells = np.hstack([X, Y.toarray() if sparse.issparse(Y) else Y], dtype=float)
    columns = [Column(f"feature_{index + 1}") for index in range(n_features)]
    columns += [Column(f"label_{index + 1}") for index in range(n_labels)]
    return RawData(columns, cells, [part], list(range(n_features, len(columns))))
