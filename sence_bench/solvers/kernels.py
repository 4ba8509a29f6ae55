"""Gaussian similarities between rows, in float64 and with one n × n array at a time."""

from dataclasses import dataclass

import numpy as np

_BLOCK = 512


@dataclass(frozen=True)
class GaussianKernel:
    """k(x, x′) = exp(−‖x − x′‖²/(2σ²)) between any rows and the training rows."""

    origin: np.ndarray
    rows: np.ndarray  # less the origin
    sigma: float

    @classmethod
    def fit_transform(
        cls, X: np.ndarray, width: float, relative: bool
    ) -> tuple["GaussianKernel", np.ndarray]:
        """The kernel and its matrix on ``X``. σ is ``width``, times the mean distance if relative.

        The mean is over distinct pairs, and is taken as 1 where all rows are equal.
        """
        # Near the data, so that little is lost in ‖x‖² + ‖x′‖² − 2x·x′; nothing for equal rows.
        origin = np.median(X, axis=0)
        rows = X - origin
        squared = _squared_distances(rows, rows)
        np.fill_diagonal(squared, 0)
        total = sum(np.sqrt(line).sum() for line in squared) if relative else 0
        if total:
            width *= total / (len(X) * (len(X) - 1))
        kernel = cls(origin, rows, float(width))
        return kernel, kernel._similarities(squared)

    def weighted_sums(self, queries: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Σᵢ k(x, xᵢ)·``weights``ᵢ for each query x."""
        sums = np.empty((len(queries), weights.shape[1]))
        for start in range(0, len(queries), _BLOCK):
            squared = _squared_distances(queries[start : start + _BLOCK] - self.origin, self.rows)
            sums[start : start + _BLOCK] = self._similarities(squared) @ weights
        return sums

    def _similarities(self, squared: np.ndarray) -> np.ndarray:
        squared *= -0.5 / self.sigma**2
        return np.exp(squared, out=squared)


def _squared_distances(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    squared = A @ B.T
    squared *= -2
    squared += np.einsum("ij,ij->i", A, A)[:, np.newaxis]
    squared += np.einsum("ij,ij->i", B, B)
    return np.maximum(squared, 0, out=squared)
