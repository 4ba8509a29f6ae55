"""The inverse of a Cholesky factor, and products with it, in float32.

The wrappers in ``scipy.linalg.blas`` hold Python's global lock, so threads would take turns, and
they copy any block of a larger matrix. So the kernels here call SciPy's routines directly.
"""

from typing import Any

import numpy as np
from llvmlite import binding
from numba import types
from numba.extending import get_cython_function_address

from sence_bench.solvers.jit import kernel

_LEAF = 64


def inverse_factor(matrix: np.ndarray, overwrite: bool = False) -> np.ndarray:
    """L⁻¹ for ``matrix`` = LLᵀ, of which only the lower triangle is read.

    Working by halves puts nearly all the arithmetic into matrix products. At a few hundred rows
    that is faster than OpenBLAS's ``potrf`` and ``trtri``.
    """
    inverse = (np.asarray if overwrite else np.array)(matrix, np.float32, order="F")
    if not _invert(inverse):
        raise np.linalg.LinAlgError("the matrix is not positive definite")
    return inverse


def times_lower(lower: np.ndarray, matrix: np.ndarray, transposed: bool = False) -> np.ndarray:
    """``lower @ matrix``, or ``lower.T @ matrix``, in the place of ``matrix``.

    ``lower`` comes from ``inverse_factor``, and ``matrix`` is float32 and contiguous.
    """
    if matrix.flags.f_contiguous:
        _multiply(_LEFT, _TRANSPOSED if transposed else _PLAIN, 1.0, lower, matrix)
    else:
        _multiply(_RIGHT, _PLAIN if transposed else _TRANSPOSED, 1.0, lower, matrix.T)
    return matrix


@kernel
def _invert(matrix: np.ndarray) -> bool:
    """[[A, Bᵀ], [B, C]] becomes [[V, 0], [−WBVᵀV, W]] in place. False if it is not definite.

    V is the result for A, and W that for C − BVᵀVBᵀ. A list of pending steps takes the place of
    recursion, which numba cannot cache safely.
    """
    pending = [(0, len(matrix), 0)]
    while pending:
        start, stop, n_halves_done = pending.pop()
        if stop - start <= _LEAF:
            if not _invert_leaf(matrix[start:stop, start:stop]):
                return False
            continue
        middle = start + (stop - start + 16) // 32 * 16
        first = matrix[start:middle, start:middle]
        second = matrix[middle:stop, middle:stop]
        corner = matrix[middle:stop, start:middle]
        if n_halves_done == 0:
            pending += [(start, stop, 1), (start, middle, 0)]
        elif n_halves_done == 1:
            _multiply(_RIGHT, _TRANSPOSED, 1.0, first, corner)
            add_square(-1.0, corner, second)
            pending += [(start, stop, 2), (middle, stop, 0)]
        else:
            _multiply(_RIGHT, _PLAIN, -1.0, first, corner)
            _multiply(_LEFT, _PLAIN, 1.0, second, corner)
            for column in range(middle, stop):
                matrix[start:middle, column] = 0
    return True


@kernel
def _invert_leaf(matrix: np.ndarray) -> bool:
    """Gaussian elimination turns [M, I] into [Lᵀ, L⁻¹]. False if a pivot is not positive."""
    size = len(matrix)
    both = np.zeros((size, 2 * _LEAF), np.float32)
    for a in range(size):
        both[a, _LEAF + a] = 1
        for b in range(a, size):
            both[a, b] = matrix[b, a]
    for a in range(size):
        pivot = both[a]
        if not pivot[a] > 0:
            return False
        scale = np.float32(1 / np.sqrt(pivot[a]))
        for column in range(len(pivot)):
            pivot[column] *= scale
        for b in range(a + 1, size):
            row = both[b]
            share = pivot[b]
            for column in range(len(row)):
                row[column] -= share * pivot[column]
    for a in range(size):
        for b in range(size):
            matrix[b, a] = both[b, _LEAF + a]
    return True


def _blas(name: str, n_arguments: int) -> Any:
    """A routine that kernels can call. They find it by name, and so can be cached on disk."""
    symbol = f"sence_bench_{name}"
    binding.add_symbol(symbol, get_cython_function_address("scipy.linalg.cython_blas", name))
    return types.ExternalFunction(symbol, types.void(*[types.voidptr] * n_arguments))


_STRMM = _blas("strmm", 11)
_SSYRK = _blas("ssyrk", 10)
_LEFT, _RIGHT, _LOWER, _PLAIN, _TRANSPOSED = b"LRLNT"


@kernel
def _multiply(side: int, form: int, scale: float, lower: np.ndarray, other: np.ndarray) -> None:
    """Multiply ``other`` by ``scale`` and by a triangle. Both are float32 and stored by columns."""
    # Fortran takes every argument by address, so even the scalars go into arrays.
    letters = np.empty(4, np.uint8)
    sizes = np.empty(4, np.int32)
    number = np.empty(1, np.float32)
    letters[0] = side
    letters[1] = _LOWER
    letters[2] = form
    letters[3] = _PLAIN
    number[0] = scale
    sizes[0], sizes[1] = other.shape
    sizes[2] = _spacing(lower)
    sizes[3] = _spacing(other)
    _STRMM(
        letters.ctypes, letters[1:].ctypes, letters[2:].ctypes, letters[3:].ctypes,
        sizes.ctypes, sizes[1:].ctypes, number.ctypes,
        lower.ctypes, sizes[2:].ctypes, other.ctypes, sizes[3:].ctypes,
    )  # fmt: skip


@kernel
def add_square(scale: float, factor: np.ndarray, target: np.ndarray) -> None:
    """``target += scale * factor @ factor.T`` in the lower triangle; float32, stored by columns."""
    letters = np.empty(2, np.uint8)
    sizes = np.empty(4, np.int32)
    numbers = np.empty(2, np.float32)
    letters[0] = _LOWER
    letters[1] = _PLAIN
    numbers[0] = scale
    numbers[1] = 1
    sizes[0], sizes[1] = factor.shape
    sizes[2] = _spacing(factor)
    sizes[3] = _spacing(target)
    _SSYRK(
        letters.ctypes, letters[1:].ctypes, sizes.ctypes, sizes[1:].ctypes,
        numbers.ctypes, factor.ctypes, sizes[2:].ctypes,
        numbers[1:].ctypes, target.ctypes, sizes[3:].ctypes,
    )  # fmt: skip


@kernel
def _spacing(matrix: np.ndarray) -> int:
    """BLAS's leading dimension. NumPy may give a single column any stride."""
    return max(matrix.strides[1] // 4, len(matrix), 1)
