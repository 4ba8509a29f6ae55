"""Real-valued labels that the weights which rebuild the rows rebuild as well as possible."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from sence_bench.solvers.momentum import accelerated

_MAX_STEPS = 5000


@dataclass(frozen=True)
class Enrichment:
    targets: np.ndarray
    n_iter: int
    converged: bool


def enrich(
    weights: sparse.csr_array, signs: np.ndarray, low: float, high: float, tol: float = 1e-6
) -> Enrichment:
    """Minimise ‖U − WU‖² subject to ``low`` ≤ ``signs`` ∘ U ≤ ``high``, from U = ``low``·``signs``.

    The authors of MLFE and ML2 call a QP solver for each label. We take projected gradient steps
    for all labels together, until none moves an entry by more than ``tol``·``low``. A row that
    helps to rebuild many others has a large diagonal entry in M = (I − W)ᵀ(I − W), so each row's
    step is divided by that entry: one such hub then does not slow down all the rest.
    """
    error = sparse.csr_array(sparse.eye_array(len(signs)) - weights)
    error_transposed = error.T.tocsr()

    def curvature(values: np.ndarray) -> np.ndarray:
        return error_transposed @ (error @ values)

    lengths = _step_lengths(curvature, error.power(2).sum(axis=0))[:, np.newaxis]
    lower, upper = np.where(signs > 0, low, -high), np.where(signs > 0, high, -low)

    def step(targets: np.ndarray) -> np.ndarray:
        return np.clip(targets - lengths * curvature(targets), lower, upper)

    for n_iter, (targets, move) in enumerate(accelerated(step, low * signs), start=1):
        converged = bool(np.abs(move).max() < tol * low)
        if converged or n_iter == _MAX_STEPS:
            return Enrichment(targets, n_iter, converged)
    raise AssertionError("the steps have no end")


def _step_lengths(
    curvature: Callable[[np.ndarray], np.ndarray], diagonal: np.ndarray
) -> np.ndarray:
    """1/(L·diagonal), with L the top eigenvalue of M scaled to a unit diagonal."""
    scale = 1 / np.sqrt(diagonal)
    vector, eigenvalue = np.random.default_rng(0).standard_normal(len(diagonal)), 1.0
    for _ in range(50):
        vector = scale * curvature(scale * vector / np.linalg.norm(vector))
        eigenvalue = float(np.linalg.norm(vector))
    # Power iteration comes from below. The steps are stable up to 4/3 of the true length.
    return 1 / (1.05 * eigenvalue * diagonal)
