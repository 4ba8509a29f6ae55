"""The ADMM of MLFE's authors for the lasso in ``reconstruction``, many rows at a time.

They solve row by row with ρ = 1 and relaxation ½, each row with a factorisation of its own. We get
the same iterates from one. With R = (ZZᵀ + I)⁻¹ and the scaled multipliers D, the least-squares
step of row i without the constraint wᵢ = 0 is

    (ZZᵀ + W − D)ᵢ R = eᵢ + (W − D − I)ᵢ R,

and the constraint's multiplier adds whatever multiple of Rᵢ makes entry i zero. With the thin SVD
Z = UΣVᵀ and E = UΣ(Σ² + I)^(−½), R = I − EEᵀ, so a step costs O(n·min(n, d)) a row.
"""

import numpy as np
from scipy import linalg, sparse

from sence_bench.solvers.jit import kernel

BLOCK = 256
_RELAXATION = 0.5
_ABSOLUTE_TOL = 1e-4
_RELATIVE_TOL = 1e-2
_MAX_STEPS = 1000
# Rᵢᵢ ≥ 1/(1 + ‖zᵢ‖²) is found by a subtraction from 1, which float32 bears for short rows only.
_SHORT_ROW = 1e3


def admm_weights(Z: np.ndarray, penalties: np.ndarray) -> tuple[sparse.csr_array, int]:
    """The weights, and the number of rows that had not met the stopping rule at the last step."""
    left, singular, _ = linalg.svd(Z, full_matrices=False)
    short = np.einsum("ij,ij->i", Z, Z).max() < _SHORT_ROW
    basis = left * (singular / np.hypot(singular, 1))
    basis = np.ascontiguousarray(basis, dtype=np.float32 if short else np.float64)
    blocks = [
        _solve_block(basis, np.arange(start, min(start + BLOCK, len(Z))), penalties)
        for start in range(0, len(Z), BLOCK)
    ]
    weights = sparse.vstack([block for block, _ in blocks], format="csr", dtype=np.float64)
    return weights, sum(n_unfinished for _, n_unfinished in blocks)


def _solve_block(
    basis: np.ndarray, block: np.ndarray, penalties: np.ndarray
) -> tuple[sparse.csr_array, int]:
    result = np.zeros((len(block), len(basis)), basis.dtype)
    rows = block[penalties[block] > 0]  # the others are orthogonal to every row
    inverse = -basis[rows] @ basis.T
    inverse[np.arange(len(rows)), rows] += 1
    weights = np.zeros_like(inverse)
    multipliers = np.zeros_like(inverse)
    for _ in range(_MAX_STEPS):
        if not len(rows):
            break
        projected = ((weights - multipliers) @ basis) @ basis.T
        done = _step(weights, multipliers, projected, inverse, rows, penalties.astype(basis.dtype))
        if done.any():
            result[rows[done] - block[0]] = weights[done]
            rows = rows[~done]
            inverse = inverse[~done]
            weights = weights[~done]
            multipliers = multipliers[~done]
    result[rows - block[0]] = weights
    return sparse.csr_array(result), len(rows)


@kernel
def _step(
    weights: np.ndarray,
    multipliers: np.ndarray,
    projected: np.ndarray,
    inverse: np.ndarray,
    rows: np.ndarray,
    penalties: np.ndarray,
) -> np.ndarray:
    """Advance W and D, given (W − D)EEᵀ and the rows of R. Returns which rows may stop."""
    number = weights.dtype.type
    relaxation = number(_RELAXATION)
    floor = _ABSOLUTE_TOL * np.sqrt(weights.shape[1] - 1)
    done = np.empty(len(rows), np.bool_)
    for slot, row in enumerate(rows):
        w = weights[slot]
        d = multipliers[slot]
        p = projected[slot]
        r = inverse[slot]
        penalty = penalties[row]
        share = number((p[row] - 1) / max(r[row], 1e-12))
        primal = dual = v_norm = w_norm = d_norm = number(0)
        for j in range(len(w)):
            v = number(0) if j == row else w[j] - d[j] - p[j] + share * r[j]
            mixed = w[j] + relaxation * (v - w[j]) + d[j]
            clipped = min(max(mixed, -penalty), penalty)
            shrunk = mixed - clipped if abs(mixed) > penalty else number(0)
            primal += (v - shrunk) * (v - shrunk)
            dual += (shrunk - w[j]) * (shrunk - w[j])
            v_norm += v * v
            w_norm += shrunk * shrunk
            d_norm += clipped * clipped
            w[j] = shrunk
            d[j] = clipped
        feasible = np.sqrt(primal) < floor + _RELATIVE_TOL * np.sqrt(max(v_norm, w_norm))
        done[slot] = feasible and np.sqrt(dual) < floor + _RELATIVE_TOL * np.sqrt(d_norm)
    return done
