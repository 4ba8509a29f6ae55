"""Label enrichment: turn ±1 labels into real numbers of the same signs.

Given weights W that rebuild each row's features from the other rows, the numbers are chosen so
that the same weights also rebuild each row's labels, as nearly as possible.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from sence_bench.solvers.jit import kernel

_MAX_STEPS = 20_000


@dataclass(frozen=True)
class Enrichment:
    targets: np.ndarray
    n_iter: int
    converged: bool


def enrich(
    weights: sparse.csr_array, signs: np.ndarray, low: float, high: float, tol: float = 1e-6
) -> Enrichment:
    """Minimise ‖U − WU‖² subject to ``low`` ≤ ``signs`` ∘ U ≤ ``high``, from U = ``low``·``signs``.

    The authors of MLFE and ML2 call a QP solver for each label. We run FISTA with gradient restarts
    for all labels side by side, and stop a label once no entry moves by ``tol``·``low``. A row that
    helps to rebuild many others has a large diagonal entry in M = (I − W)ᵀ(I − W), so each row's
    step is divided by that entry: one such hub then does not slow down all the rest.
    """
    error = sparse.csr_array(sparse.eye_array(len(signs)) - weights)
    error.sum_duplicates()  # now, since SciPy would later reorder the entries in place
    factors = [
        (matrix.indptr.astype(np.int64), matrix.indices.astype(np.uint32), matrix.data)
        for matrix in (error, error.T.tocsr())
    ]

    def curvature(values: np.ndarray) -> np.ndarray:
        return _product(*factors[1], _product(*factors[0], values))

    lengths = _step_lengths(curvature, error.power(2).sum(axis=0))
    targets = low * signs
    signs = np.ascontiguousarray(signs)
    labels = np.arange(signs.shape[1])
    paces = np.ones(signs.shape[1])
    point = targets.copy()
    ahead = targets.copy()
    n_iter = 0
    while len(labels) and n_iter < _MAX_STEPS:
        n_iter += 1
        moves = _step(point, ahead, paces, curvature(ahead), lengths, signs, low, high)
        going = moves >= tol * low
        if not going.all():
            targets[:, labels] = point
            labels = labels[going]
            paces = paces[going]
            point, ahead, signs = (each.compress(going, axis=1) for each in (point, ahead, signs))
    targets[:, labels] = point
    return Enrichment(targets, n_iter, converged=not len(labels))


def _step_lengths(
    curvature: Callable[[np.ndarray], np.ndarray], diagonal: np.ndarray
) -> np.ndarray:
    """1/(L·diagonal), with L the top eigenvalue of M scaled to a unit diagonal."""
    scale = 1 / np.sqrt(diagonal)[:, np.newaxis]
    vector = np.random.default_rng(0).standard_normal(scale.shape)
    eigenvalue = 1.0
    for _ in range(50):
        vector = scale * curvature(scale * vector / np.linalg.norm(vector))
        eigenvalue = float(np.linalg.norm(vector))
    # Power iteration comes from below. The steps are stable up to 4/3 of the true length.
    return 1 / (1.05 * eigenvalue * diagonal)


@kernel
def _step(
    point: np.ndarray,
    ahead: np.ndarray,
    paces: np.ndarray,
    gradient: np.ndarray,
    lengths: np.ndarray,
    signs: np.ndarray,
    low: float,
    high: float,
) -> np.ndarray:
    """One FISTA step. Returns each label's largest move from ``ahead``.

    It updates in place the iterate ``point``, the extrapolated point ``ahead``, and ``paces``,
    which holds FISTA's t for each label.
    """
    n_samples, n_labels = point.shape
    moves = np.zeros(n_labels)
    agreement = np.zeros(n_labels)
    for i in range(n_samples):
        for j in range(n_labels):
            magnitude = signs[i, j] * (ahead[i, j] - lengths[i] * gradient[i, j])
            new = signs[i, j] * min(max(magnitude, low), high)
            move = new - ahead[i, j]
            progress = new - point[i, j]
            moves[j] = max(moves[j], abs(move))
            agreement[j] += move * progress / lengths[i]
            point[i, j] = new
            ahead[i, j] = progress
    momentum = np.empty(n_labels)
    for j in range(n_labels):
        pace = paces[j] if agreement[j] >= 0 else 1.0
        paces[j] = (1 + np.sqrt(1 + 4 * pace * pace)) / 2
        momentum[j] = (pace - 1) / paces[j]
    for i in range(n_samples):
        for j in range(n_labels):
            ahead[i, j] = point[i, j] + momentum[j] * ahead[i, j]
    return moves


@kernel
def _product(
    starts: np.ndarray, columns: np.ndarray, entries: np.ndarray, values: np.ndarray
) -> np.ndarray:
    """A square CSR matrix times ``values``. Four entries at a time makes it faster than SciPy's."""
    result = np.zeros(values.shape)
    for i in range(len(values)):
        at = starts[i]
        end = starts[i + 1]
        while at + 4 <= end:
            a = columns[at]
            b = columns[at + 1]
            c = columns[at + 2]
            d = columns[at + 3]
            p = entries[at]
            q = entries[at + 1]
            r = entries[at + 2]
            s = entries[at + 3]
            for j in range(values.shape[1]):
                result[i, j] += (
                    p * values[a, j] + q * values[b, j] + r * values[c, j] + s * values[d, j]
                )
            at += 4
        for rest in range(at, end):
            a = columns[rest]
            p = entries[rest]
            for j in range(values.shape[1]):
                result[i, j] += p * values[a, j]
    return result
