"""Kernel ridge regression of the labels: a plain, strong control that uses no label structure."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from scipy.linalg import eigh
from sklearn.metrics.pairwise import euclidean_distances

from sence_bench._utils.rules import POSITIVE
from sence_bench.algorithms.base import MultiLabelEstimator
from sence_bench.algorithms.copies import without_artificial_copies
from sence_bench.algorithms.feature_scale import Scale
from sence_bench.splitting import Splitter

_QUERY_BLOCK = 1024


class _Penalties:
    def accepts(self, value: Any) -> bool:
        listed = isinstance(value, Sequence) or np.ndim(value) == 1
        return listed and len(value) > 0 and all(map(POSITIVE.accepts, value))

    def __str__(self) -> str:
        return "a list of numbers above 0"


@dataclass(eq=False, repr=False)
class KernelRidge(MultiLabelEstimator):
    """Ridge regression of the centred 0/1 labels with the kernel exp(−‖x − x′‖ / width).

    The width is the mean distance between training rows. One penalty serves all labels, chosen by
    the squared leave-one-out error on the training rows. A label is predicted above 0.5.
    Groups and copies of rows are treated as in ``LOOStack``.

    Parameters
    ----------
    alphas : sequence of float
        The ridge penalties λ to choose from.

    Attributes
    ----------
    alpha_, width_ : float
        The chosen penalty, and the kernel's width.
    loo_errors_ : array
        The mean squared leave-one-out error of each of ``alphas``.
    dual_coef_, intercept_
        The scores are ``kernel @ dual_coef_ + intercept_``.

    Notes
    -----
    Time grows with the cube of the rows, and memory with their square.
    """

    _threshold = 0.5
    _chooses_settings = True  # the penalty
    _sensitive_to = Scale.BALANCE
    _rules: ClassVar = {"alphas": _Penalties()}

    alphas: Sequence[float] = (0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0)

    def _fit(self, X: np.ndarray, Y: np.ndarray, splitter: Splitter) -> None:
        rows, splitter = without_artificial_copies(X, Y, np.ones_like(Y), splitter)
        X = X[rows]
        Y = Y[rows]
        # Distances come from inner products, which lose precision far from the origin.
        self.centre_ = X.mean(axis=0)
        self.X_ = X - self.centre_
        distances = euclidean_distances(self.X_)
        total = float(distances.sum())
        self.width_ = total / (len(X) * (len(X) - 1)) if total > 0 else 1.0
        self.intercept_ = Y.mean(axis=0)
        targets = Y - self.intercept_
        # The transpose is the same matrix in the order that LAPACK can overwrite.
        values, vectors = eigh(self._kernel(distances).T, driver="evd", overwrite_a=True)
        inverses = 1 / (np.maximum(values, 0)[:, np.newaxis] + np.array(list(self.alphas)))
        rotated = vectors.T @ targets

        def coefficients(choice: int) -> np.ndarray:
            return vectors @ (inverses[:, [choice]] * rotated)

        # With A = (K + λI)⁻¹, leaving out row i makes its residual (AY)ᵢ / Aᵢᵢ, and leaving out
        # a group G makes its residuals (A_GG)⁻¹(AY)_G.
        diagonals = vectors**2 @ inverses

        def error(choice: int) -> float:
            dual = coefficients(choice)
            residuals = dual / diagonals[:, [choice]]
            for group in splitter.larger_groups:
                block = (vectors[group] * inverses[:, choice]) @ vectors[group].T
                residuals[group] = np.linalg.solve(block, dual[group])
            return np.mean(residuals**2)

        self.loo_errors_ = np.array([error(choice) for choice in range(len(self.alphas))])
        best = int(self.loo_errors_.argmin())
        self.alpha_ = float(self.alphas[best])
        self.dual_coef_ = coefficients(best)
        self.diagnostics_ = {"alpha": self.alpha_}

    def _scores(self, X: np.ndarray) -> np.ndarray:
        blocks = np.split(X - self.centre_, range(_QUERY_BLOCK, len(X), _QUERY_BLOCK))
        kernels = (self._kernel(euclidean_distances(block, self.X_)) for block in blocks)
        return np.vstack([kernel @ self.dual_coef_ for kernel in kernels]) + self.intercept_

    def _kernel(self, distances: np.ndarray) -> np.ndarray:
        """The kernel's values, computed in the memory of ``distances``."""
        distances /= -self.width_
        return np.exp(distances, out=distances)

    def _peak_bytes(self, n_samples: int, n_features: int, n_labels: int) -> int:
        return n_samples * (28 * n_samples + 24 * n_features + 56 * n_labels + 1024)
