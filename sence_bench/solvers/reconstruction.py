"""Weights W that rebuild each row of a matrix from the other rows. W is n × n with diag(W) = 0."""

import warnings

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

from sence_bench.solvers.active_set import exact_weights
from sence_bench.solvers.admm import BLOCK, admm_weights

_REMEDIES = {
    "admm": "solver=exact reaches the optimum, and on such data is often much faster",
    "exact": "raise sparsity, or use solver=admm",
}


def sparse_weights(Z: np.ndarray, sparsity: float, solver: str) -> sparse.csr_array:
    """Row i minimises ½‖zᵢ − Σⱼ wⱼzⱼ‖² + λᵢ‖w‖₁, with λᵢ = ``sparsity`` · max_{j≠i} |zᵢ·zⱼ|.

    The ``solver`` "admm" stops where the code of MLFE's authors does, short of the optimum.
    "exact" reaches the optimum, in a time that grows with the cube of a row's non-zeros.
    """
    solve = {"admm": admm_weights, "exact": exact_weights}[solver]
    weights, n_unfinished = solve(Z, sparsity * _largest_products(Z))
    if n_unfinished:
        warnings.warn(
            f"the sparse reconstruction (solver={solver}) did not converge for {n_unfinished} of "
            f"{len(Z)} rows; {_REMEDIES[solver]}",
            ConvergenceWarning,
            stacklevel=2,
        )
    return weights


def sparse_weights_bytes(n_samples: int, n_features: int, solver: str) -> int:
    """The memory that finding the weights and then using them needs, on the high side."""
    rank = min(n_samples, n_features)
    if solver == "exact":
        solving = 12 * n_samples**2 + 8 * rank**2
    else:
        solving = 64 * BLOCK * n_samples + 48 * rank**2
    return solving + 32 * n_samples * n_features + 48 * n_samples * rank


def local_weights(X: np.ndarray, neighbours: np.ndarray, ridge: float = 1e-3) -> sparse.csr_array:
    """The weights of locally linear embedding: on each row's ``neighbours``, and summing to 1.

    With Γ the Gram matrix of the offsets xⱼ − xᵢ, they are proportional to (Γ/tr Γ + ridge·I)⁻¹1.
    """
    n_samples, k = neighbours.shape
    weights = np.empty((n_samples, k))
    for row, near in enumerate(neighbours):
        offsets = X[near] - X[row]
        gram = offsets @ offsets.T
        solution = np.linalg.solve(gram / (gram.trace() or 1) + ridge * np.eye(k), np.ones(k))
        weights[row] = solution / solution.sum()
    starts = k * np.arange(n_samples + 1)
    return sparse.csr_array((weights.ravel(), neighbours.ravel(), starts), (n_samples, n_samples))


def _largest_products(Z: np.ndarray) -> np.ndarray:
    largest = np.empty(len(Z))
    for start in range(0, len(Z), BLOCK):
        products = np.abs(Z[start : start + BLOCK] @ Z.T)
        np.fill_diagonal(products[:, start:], 0)
        largest[start : start + BLOCK] = products.max(axis=1)
    return largest
