"""Regression through a shared embedding with sparse, correlated label weights: WRAP's problem."""

from dataclasses import dataclass

import numpy as np

from sence_bench.solvers.gram import Gram
from sence_bench.solvers.sparse_regression import soft_threshold

_PROXIMAL_STEPS = 20


@dataclass(frozen=True)
class Solution:
    embedding: np.ndarray
    weights: np.ndarray
    objective: list[float]
    converged: bool


def embedded_regression(
    X: np.ndarray,
    Y: np.ndarray,
    coupling: np.ndarray,
    *,
    rank: int,
    ridge: float,
    sparsity: float,
    max_iter: int,
    tol: float,
) -> Solution:
    """Minimise ½‖XVU − Y‖² + ½ tr(U · coupling · Uᵀ) + (ridge/2)‖V‖² + sparsity·‖U‖₁.

    V (features by rank) is the ``embedding`` and U (rank by labels) the ``weights``. ``coupling``
    must be positive semi-definite. The start splits the truncated ridge solution evenly between
    the two; each round then solves for V exactly and takes a few proximal steps on U.
    ``objective`` holds the value at the start and after each round.

    V is kept in the eigenbasis of XᵀX, where that matrix is the diagonal ``e``.
    """
    gram = Gram.of(X)
    total = np.vdot(Y, Y)
    e = gram.values[:, np.newaxis]
    B = gram.basis.T @ (X.T @ Y)
    coupling_norm = _largest_eigenvalue(coupling)

    def objective(V: np.ndarray, U: np.ndarray) -> float:
        W = V @ U
        smooth = (
            np.vdot(W, e * W - 2 * B) + total + np.vdot(U, U @ coupling) + ridge * np.vdot(V, V)
        )
        return float(smooth / 2 + sparsity * np.abs(U).sum())

    left, singular, right = np.linalg.svd(B / (e + ridge), full_matrices=False)
    root = np.sqrt(singular[:rank])
    V = left[:, :rank] * root
    U = root[:, np.newaxis] * right[:rank]
    history = [objective(V, U)]
    converged = False
    while len(history) <= max_iter and not converged:
        V = _best_embedding(e, B, U, ridge)
        H = V.T @ (e * V)
        lipschitz = _largest_eigenvalue(H) + coupling_norm
        if lipschitz > 0:
            U = _improved_weights(U, H, V.T @ B, coupling, sparsity, 1 / lipschitz)
        else:
            U = np.zeros_like(U)
        history.append(objective(V, U))
        converged = history[-2] - history[-1] <= tol * history[-2]
    return Solution(gram.basis @ V, U, history, converged)


def _best_embedding(e: np.ndarray, B: np.ndarray, U: np.ndarray, ridge: float) -> np.ndarray:
    """Solve diag(e)·V·UUᵀ + ridge·V = BUᵀ. In the eigenbasis of UUᵀ each entry stands alone."""
    s, P = np.linalg.eigh(U @ U.T)
    return (B @ (U.T @ P) / (e * np.maximum(s, 0) + ridge)) @ P.T


def _improved_weights(
    U: np.ndarray, H: np.ndarray, E: np.ndarray, coupling: np.ndarray, sparsity: float, step: float
) -> np.ndarray:
    """Proximal steps on U, whose gradient is HU − E + U · coupling."""
    decay = np.eye(len(H)) - step * H
    scaled_target = step * E
    scaled_coupling = step * coupling
    for _ in range(_PROXIMAL_STEPS):
        U = soft_threshold(decay @ U + scaled_target - U @ scaled_coupling, step * sparsity)
    return U


def _largest_eigenvalue(matrix: np.ndarray) -> float:
    return float(np.linalg.eigvalsh(matrix).max(initial=0))
