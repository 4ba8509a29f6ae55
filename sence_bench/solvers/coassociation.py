"""LIFTACE's consensus matrices and their leading singular vectors, without forming one per label.

For label j, A_ab = Σₗ w_jl [zₗ(a) = zₗ(b)], where zₗ is label l's partition and w_jl ∝ exp(−γδ_jl).
With nₗ positives of n rows, and n_jl in common, δ_jl = 2(n_j + nₗ − 2n_jl)/n. So for labels that
never occur with j, w_jl is a factor of j times a factor of l, and one matrix serves them all.
"""

import warnings
from functools import partial
from typing import Any

import numpy as np
from scipy import linalg, sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import normalize

from sence_bench.solvers.jit import kernel

_TOL = 1e-3  # on an eigenvector's residual, relative to its eigenvalue
_NULL = 1e-12  # an eigenvalue this far below the largest is rounding error
_MAX_SWEEPS = 300


class Coassociation:
    """``partitions`` is labels by rows and ``Y`` is boolean, rows by labels."""

    def __init__(self, partitions: np.ndarray, Y: np.ndarray, gamma: float) -> None:
        self._partitions = partitions.astype(np.int32)
        self._together = Y.T.astype(float) @ Y
        counts = self._together.diagonal()
        rate = 2 * gamma / len(Y)
        self.weights = np.exp(-rate * (counts[:, None] + counts - 2 * self._together))
        totals = self.weights.sum(axis=1)
        self.weights /= totals[:, None]
        self._rarity = np.exp(-rate * counts)
        self._scales = self._rarity / totals
        self._shared = _weighted_agreement(self._partitions, self._rarity.astype(np.float32))

        # Each label's largest cluster is left out and found by subtraction: it is most of the rows.
        sizes = partitions.max(axis=1) + 1
        largest = np.array([np.bincount(clusters).argmax() for clusters in partitions])
        labels, rows = np.nonzero(partitions != largest[:, None])
        columns = partitions[labels, rows] + (sizes.cumsum() - sizes)[labels]
        shape = len(Y), sizes.sum()
        self._indicators = sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape)
        self._owners = np.repeat(np.arange(len(sizes)), sizes)
        self._first_clusters = sizes.cumsum() - sizes

    def embed(
        self, label: int, rows: np.ndarray, count: int, rng: np.random.Generator
    ) -> np.ndarray:
        """The spectral embedding of ``rows`` for one label, with each row scaled to unit length.

        It holds the ``count`` leading left singular vectors of A, after A is cut down to ``rows``
        and its columns are scaled to unit length. There are fewer if its rank is lower.
        """
        times = partial(self._times, self._indicators[rows], self.weights[label, :, None])
        squared_norms = self._squared_column_norms(label, rows)[:, None]
        width = min(count + max(8, count // 2), len(rows))
        images = rng.standard_normal((len(rows), width))
        # Subspace iteration: unlike Lanczos's method, it finds every copy of a repeated value.
        for _ in range(_MAX_SWEEPS):
            basis = np.ascontiguousarray(linalg.qr(images, mode="economic", check_finite=False)[0])
            images = times(times(basis) / squared_norms)
            values, rotation = np.linalg.eigh(basis.T @ images)
            wanted = np.flatnonzero(values > _NULL * values[-1])[-count:]
            values = values[wanted]
            rotation = rotation[:, wanted]
            vectors = basis @ rotation
            if (np.linalg.norm(images @ rotation - vectors * values, axis=0) < _TOL * values).all():
                break
        else:
            warnings.warn(
                "the spectral embedding did not converge", ConvergenceWarning, stacklevel=2
            )
        return normalize(vectors)

    def _times(self, indicators: Any, weights: np.ndarray, vectors: np.ndarray) -> np.ndarray:
        """A @ vectors: sum the vectors over each cluster, weigh the sums, and hand them back."""
        sums = indicators.T @ vectors
        of_largest = weights * (vectors.sum(axis=0) - np.add.reduceat(sums, self._first_clusters))
        differences = weights[self._owners] * sums - of_largest[self._owners]
        return indicators @ differences + of_largest.sum(axis=0)

    def _squared_column_norms(self, label: int, rows: np.ndarray) -> np.ndarray:
        related = np.flatnonzero(self._together[label])
        extra = self.weights[label, related] - self._scales[label] * self._rarity[related]
        inside = np.zeros(len(self._shared), np.float32)
        inside[rows] = 1
        scale = np.float32(self._scales[label])
        partitions = self._partitions[related]
        return _row_norms(self._shared, scale, partitions, extra.astype(np.float32), rows, inside)


@kernel
def _add_agreement(
    partitions: np.ndarray, weights: np.ndarray, row: int, total: np.ndarray
) -> None:
    for label in range(len(partitions)):
        clusters = partitions[label]
        own = partitions[label, row]
        weight = weights[label]
        for column in range(len(total)):
            total[column] += weight if clusters[column] == own else np.float32(0)


@kernel
def _weighted_agreement(partitions: np.ndarray, weights: np.ndarray) -> np.ndarray:
    agreement = np.zeros((partitions.shape[1], partitions.shape[1]), np.float32)
    for row in range(len(agreement)):
        _add_agreement(partitions, weights, row, agreement[row])
    return agreement


@kernel
def _row_norms(
    shared: np.ndarray,
    scale: np.float32,
    partitions: np.ndarray,
    weights: np.ndarray,
    rows: np.ndarray,
    inside: np.ndarray,
) -> np.ndarray:
    norms = np.empty(len(rows))
    entries = np.empty(len(shared), np.float32)
    for position in range(len(rows)):
        source = shared[rows[position]]
        total = np.float32(0)
        for column in range(len(entries)):
            entries[column] = scale * source[column]
        _add_agreement(partitions, weights, rows[position], entries)
        for column in range(len(entries)):
            total += inside[column] * entries[column] * entries[column]
        norms[position] = total
    return norms
