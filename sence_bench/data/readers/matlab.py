"""MATLAB files: SciPy reads those up to v7, and h5py those of v7.3."""

import inspect
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from scipy.io import loadmat, matlab, whosmat
from scipy.io.matlab._mio5 import varmats_from_mat  # not yet public in SciPy 1.13

from sence_bench._utils.errors import InputError, library_errors
from sence_bench.data.limits import check_shape
from sence_bench.data.readers.matrices import MatrixFile, Variable

_OCTAVE_MARKS = (b"# Created by Octave", b"# name:", b"Octave-1-", b"\x89HDF")
_INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
_KINDS = {
    # A logical matrix may be sparse, but SciPy does not tell, so it is measured as if dense.
    **dict.fromkeys(("double", "single", "logical", *_INTEGERS), "dense"),
    **dict.fromkeys(("char", "string"), "text"),
}


def open_matlab(path: Path) -> MatrixFile:
    with library_errors(path, "a MATLAB file"), path.open("rb") as file:
        if file.read(32).startswith(_OCTAVE_MARKS):
            raise InputError(
                f"{path} is in one of Octave's own formats; save it again with save -v7"
            )
        if matlab.matfile_version(file)[0] == 2:
            return MatrixFile(path, "MATLAB v7.3", _list_v73(path), lambda n: _load_v73(path, n))
        return MatrixFile(path, "MATLAB", _list(file), lambda names: _load(path, names))


def _list(file: Any) -> dict[str, Variable]:
    try:
        found = whosmat(file)
    except TypeError:  # SciPy cannot list an object, such as a string or a table, so go one by one
        found = []
        for _, variable in varmats_from_mat(file):
            with suppress(TypeError):
                found += whosmat(variable)
    return {
        name: Variable(shape, _KINDS.get(kind, kind))
        for name, shape, kind in found
        if not name.startswith("__")  # MATLAB's own store for objects
    }


def _load(path: Path, names: list[str]) -> dict[str, Any]:
    # SciPy takes this argument from 1.15, and warns without it from 1.18.
    options = {"spmatrix": False} if "spmatrix" in inspect.signature(loadmat).parameters else {}
    with library_errors(path, "a MATLAB file"):
        matrices = loadmat(str(path), appendmat=False, variable_names=names, **options)
        return {name: matrices[name] for name in names}


def _list_v73(path: Path) -> dict[str, Variable]:
    """HDF5 holds a dense matrix transposed, and a sparse one as a group of its CSC arrays."""
    import h5py

    variables = {}
    with h5py.File(path, "r") as file:
        for name, item in file.items():
            kind = np.asarray(item.attrs.get("MATLAB_class", "double")).astype(str).item()
            if "MATLAB_sparse" in item.attrs:
                shape = (int(item.attrs["MATLAB_sparse"]), len(item["jc"]) - 1)
                check_shape(f"{path}, {name}", 1, 1, dense=False, n_stored=len(item.get("ir", ())))
                variables[name] = Variable(shape, "sparse")
            elif isinstance(item, h5py.Dataset):
                shape = (0, 0) if item.attrs.get("MATLAB_empty") else item.shape[::-1]
                variables[name] = Variable(shape, _KINDS.get(kind, kind))
            elif not name.startswith("#"):  # MATLAB's own store for cells and objects
                variables[name] = Variable((), "struct")
    return variables


def _load_v73(path: Path, names: list[str]) -> dict[str, Any]:
    import h5py

    with library_errors(path, "a MATLAB file"), h5py.File(path, "r") as file:
        return {name: _matrix_v73(file[name]) for name in names}


def _matrix_v73(item: Any) -> Any:
    if "MATLAB_sparse" not in item.attrs:
        return item[()].T
    values, rows, starts = (np.asarray(item.get(key, [])) for key in ("data", "ir", "jc"))
    matrix = sparse.csc_matrix(
        (values, rows.astype(np.int64), starts.astype(np.int64)),
        shape=(int(item.attrs["MATLAB_sparse"]), len(starts) - 1),
    )
    matrix.check_format()
    return matrix
