"""Newton's method on the free vectors of an SVM, for when SMO crawls.

Distance features are nearly collinear, and SMO then zigzags for thousands of steps. With the
other rows held at their bounds the dual is a quadratic, which one factorisation solves.
"""

import numpy as np
from scipy.linalg import blas, lapack

from sence_bench.solvers.jit import kernel

_DAMPING = 1e-10  # relative to the kernel's trace; it makes a singular kernel factorisable


def optimise_free(
    X: np.ndarray, beta: np.ndarray, lower: np.ndarray, upper: np.ndarray, gradient: np.ndarray
) -> np.ndarray:
    """A better ``beta`` with the same sum, for rows ``X`` that are strictly inside their bounds."""
    products = blas.dsyrk(1.0, X.T, trans=1)
    products[np.diag_indices(len(X))] += _DAMPING * products.trace()
    factor, failed = lapack.dpotrf(products, overwrite_a=1, clean=0)
    moved = beta.copy()
    if not failed:  # it fails only if all the rows are zero
        _descend(factor.T, moved, lower, upper, gradient - gradient.mean())
    return moved


@kernel
def _descend(
    factor: np.ndarray, beta: np.ndarray, lower: np.ndarray, upper: np.ndarray, gradient: np.ndarray
) -> None:
    """Walk towards the optimum. A row that meets its bound stays there, and the walk turns.

    With K = LLᵀ, the step is L⁻ᵀr, where r is L⁻¹g less its parts along L⁻¹c for each constraint
    c·step = 0: first the sum, then one for each stopped row.
    """
    size = len(beta)
    residual = _forward(factor, gradient, 0)
    normals, moving = np.empty((size, size)), np.ones(size, np.bool_)
    constraint, first = np.ones(size), 0
    for n_stopped in range(size - 1):
        normal = _forward(factor, constraint, first)
        for earlier in range(n_stopped):
            _remove_part(normal, normals[earlier])
        scale = 1 / np.sqrt(_dot(normal, normal))
        for row in range(size):
            normals[n_stopped, row] = scale * normal[row]
        _remove_part(residual, normals[n_stopped])
        step = _backward(factor, residual)

        drift = 0.0
        for row in range(size):
            drift += step[row] / (size - n_stopped) if moving[row] else 0.0
        length, first = 1.0, -1
        for row in range(size):
            step[row] = step[row] - drift if moving[row] else 0.0
            room = (upper[row] if step[row] > 0 else lower[row]) - beta[row]
            if abs(room) < length * abs(step[row]):
                length, first = abs(room / step[row]), row
        for row in range(size):
            beta[row] = min(max(beta[row] + length * step[row], lower[row]), upper[row])
            residual[row] *= 1 - length
            constraint[row] = row == first
        if first < 0:
            return
        beta[first], moving[first] = upper[first] if step[first] > 0 else lower[first], False


@kernel
def _dot(a: np.ndarray, b: np.ndarray) -> float:
    total = 0.0
    for index in range(len(a)):
        total += a[index] * b[index]
    return total


@kernel
def _remove_part(vector: np.ndarray, unit: np.ndarray) -> None:
    part = _dot(vector, unit)
    for index in range(len(vector)):
        vector[index] -= part * unit[index]


@kernel
def _forward(factor: np.ndarray, right: np.ndarray, first: int) -> np.ndarray:
    """L⁻¹ right, where ``right`` is zero before ``first``."""
    result = np.zeros(len(right))
    for row in range(first, len(right)):
        known = _dot(factor[row, first:row], result[first:row])
        result[row] = (right[row] - known) / factor[row, row]
    return result


@kernel
def _backward(factor: np.ndarray, right: np.ndarray) -> np.ndarray:
    """L⁻ᵀ right."""
    result = right.copy()
    for row in range(len(right) - 1, -1, -1):
        value = result[row] = result[row] / factor[row, row]
        for column in range(row):
            result[column] -= value * factor[row, column]
    return result
