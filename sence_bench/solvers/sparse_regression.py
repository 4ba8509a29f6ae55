"""Least squares with an ℓ1 penalty, by the iterations that LLSF and MLSF prescribe."""

from dataclasses import dataclass

import numpy as np

from sence_bench.solvers.gram import Gram

_ADMM_ABSOLUTE_TOL = 1e-4
_ADMM_RELATIVE_TOL = 1e-2


@dataclass(frozen=True)
class Solution:
    weights: np.ndarray
    n_iter: int
    converged: bool


def soft_threshold(values: np.ndarray, threshold: float) -> np.ndarray:
    return values - np.clip(values, -threshold, threshold)


def coupled_lasso(
    X: np.ndarray,
    Y: np.ndarray,
    coupling: np.ndarray,
    *,
    sparsity: float,
    start_penalty: float,
    max_iter: int,
    tol: float,
) -> Solution:
    """Descend ½‖XW − Y‖² + ½ tr(W · coupling · Wᵀ) + sparsity·‖W‖₁ by accelerated proximal steps.

    The start is the ridge solution. The stopping value is the one in LLSF's code,
    J = ‖XW − Y‖² + tr(W · coupling · Wᵀ) + sparsity · (number of non-zeros).

    With A(W) = XᵀXW + W · coupling and B = XᵀY, the gradient is A(W) − B and the smooth part of J
    is ⟨W, A(W) − 2B⟩ + ‖Y‖². A is linear, so its value at the extrapolated point follows from the
    last two iterates, and a step applies it only once.
    """
    gram = Gram.of(X)
    B = X.T @ Y
    total = np.vdot(Y, Y)
    lipschitz = np.sqrt(2) * np.hypot(gram.norm, np.linalg.norm(coupling, 2))
    W = gram.ridge(B, start_penalty)
    if lipschitz == 0:
        return Solution(W, 0, True)
    gradient = gram.times(W) + W @ coupling - B
    descended = before = W - gradient / lipschitz
    t = 1.0
    t_before = 1.0
    value = 0.0
    for n_iter in range(1, max_iter + 1):
        momentum = (t_before - 1) / t
        W = soft_threshold(descended + momentum * (descended - before), sparsity / lipschitz)
        gradient = gram.times(W) + W @ coupling - B
        before = descended
        descended = W - gradient / lipschitz
        t_before = t
        t = (1 + np.sqrt(4 * t**2 + 1)) / 2
        previous = value
        value = np.vdot(W, gradient - B) + total + sparsity * np.count_nonzero(W)
        if abs(value - previous) <= tol or value <= 0:
            return Solution(W, n_iter, True)
    return Solution(W, max_iter, False)


def admm_lasso(
    X: np.ndarray, Z: np.ndarray, *, sparsity: float, rho: float, max_iter: int
) -> Solution:
    """Minimise ½‖XV − Z‖² + sparsity·‖V‖₁ by ADMM from zero, with the stopping rule of MLSF's code.

    The ridge step (G + ρI)⁻¹(XᵀZ + ρD) is computed as (G + ρI)⁻¹XᵀZ + D − G(G + ρI)⁻¹D, which
    needs only the non-zero part of G's spectrum.
    """
    gram = Gram.of(X)
    ridge = gram.ridge(X.T @ Z, rho)
    gains = gram.values / (gram.values + rho)
    V = dual = np.zeros_like(ridge)
    floor = _ADMM_ABSOLUTE_TOL * np.sqrt(X.shape[1])

    def small(residual: np.ndarray, *scales: np.ndarray) -> bool:
        scale = max(np.linalg.norm(matrix, 2) for matrix in scales)
        return bool(np.linalg.norm(residual, 2) < floor + _ADMM_RELATIVE_TOL * scale)

    for n_iter in range(1, max_iter + 1):
        Q = ridge + V - gram.filtered(gains, V - dual)
        before = V
        V = soft_threshold(Q, sparsity / rho)
        dual = Q - V
        if small(rho * (V - before), rho * dual) and small(dual, Q, V):
            return Solution(V, n_iter, True)
    return Solution(V, max_iter, False)
