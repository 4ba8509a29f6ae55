"""NumPy's .npz and .npy files, and SciPy's .npz of one sparse matrix. Nothing is unpickled."""

import zipfile
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy
from scipy import sparse

from sence_bench._utils.errors import library_errors
from sence_bench._utils.text_file import check_expanded_size
from sence_bench.data.readers.matrices import MatrixFile, Variable

_KINDS = dict.fromkeys("biuf", "dense") | {"U": "text", "S": "text", "O": "pickled objects"}
_ONLY = "matrix"  # the name of a matrix that is alone in its file


def open_numpy(path: Path) -> MatrixFile:
    with library_errors(path, "a NumPy file"):
        variables = _list(path)
    return MatrixFile(path, "NumPy", variables, lambda n: _load(path, n), is_rows_first=True)


def _list(path: Path) -> dict[str, Variable]:
    if path.suffix.lower() == ".npy":
        with path.open("rb") as file:
            return {_ONLY: _header(file)}
    variables = {}
    with zipfile.ZipFile(path) as archive:
        check_expanded_size(path, sum(entry.file_size for entry in archive.infolist()))
        for name in archive.namelist():
            with archive.open(name) as member:
                variables[name.removesuffix(".npy")] = _header(member)
    if {"format", "shape", "data"} <= set(variables):
        with np.load(path) as arrays:
            return {_ONLY: Variable(tuple(arrays["shape"].tolist()), "sparse")}
    return variables


def _header(file: IO[bytes]) -> Variable:
    is_first_version = npy.read_magic(file) == (1, 0)
    read = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
    shape, _, dtype = read(file)
    return Variable((*shape, 1) if len(shape) == 1 else shape, _KINDS.get(dtype.kind, dtype.name))


def _load(path: Path, names: list[str]) -> dict[str, Any]:
    with library_errors(path, "a NumPy file"):
        if path.suffix.lower() == ".npy":
            return {_ONLY: _as_matrix(np.load(path))}
        with np.load(path) as arrays:
            if names[0] in arrays:
                return {name: _as_matrix(arrays[name]) for name in names}
        return {_ONLY: sparse.load_npz(path)}


def _as_matrix(array: np.ndarray) -> np.ndarray:
    return array.reshape(len(array), -1)
