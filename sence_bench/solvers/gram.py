"""The eigendecomposition of XᵀX, for linear models that multiply and solve with it many times."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh


@dataclass(frozen=True)
class Gram:
    """G = XᵀX = basis · diag(values) · basisᵀ, with at most min(n, d) orthonormal columns."""

    values: np.ndarray
    basis: np.ndarray

    @classmethod
    def of(cls, X: np.ndarray) -> "Gram":
        if X.shape[0] >= X.shape[1]:
            values, basis = eigh(X.T @ X, driver="evd", overwrite_a=True)
            return cls(np.maximum(values, 0), basis)
        # XXᵀa = e·a makes Xᵀa/√e a unit eigenvector of G, so no d×d matrix is needed.
        values, left = eigh(X @ X.T, driver="evd", overwrite_a=True)
        kept = values > np.finfo(float).eps * len(X) * values[-1]
        return cls(values[kept], X.T @ (left[:, kept] / np.sqrt(values[kept])))

    @property
    def norm(self) -> float:
        return float(self.values.max(initial=0))

    def times(self, M: np.ndarray) -> np.ndarray:
        """GM."""
        return self.filtered(self.values, M)

    def ridge(self, B: np.ndarray, penalty: float) -> np.ndarray:
        """(G + penalty·I)⁻¹B, for B of the form XᵀY."""
        return self.filtered(1 / (self.values + penalty), B)

    def filtered(self, gains: np.ndarray, M: np.ndarray) -> np.ndarray:
        """M scaled by ``gains`` along the basis; what lies outside it is dropped."""
        return self.basis @ (gains[:, np.newaxis] * (self.basis.T @ M))


def gram_bytes(n_samples: int, n_features: int) -> int:
    """The peak memory of ``Gram.of``, on the high side."""
    rank = min(n_samples, n_features)
    return 8 * rank * (5 * rank + n_features + 64)
