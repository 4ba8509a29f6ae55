"""LLSF: label-specific features by sparse linear regression."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from sence_bench._utils.rules import COUNT, FLAG, NON_NEGATIVE, POSITIVE
from sence_bench.algorithms.base import MultiLabelEstimator
from sence_bench.algorithms.feature_scale import Scale
from sence_bench.solvers.gram import gram_bytes
from sence_bench.solvers.sparse_regression import coupled_lasso


@dataclass(eq=False, repr=False)
class LLSF(MultiLabelEstimator):
    """Learning label-specific features (Huang, Li, Huang and Wu, ICDM 2015).

    Descends ½‖XW − Y‖² + (α/2)·tr(W R Wᵀ) + β‖W‖₁, where R holds the cosine distances between the
    label columns. The scores are XW, and a label is predicted from 0.5 up.

    Parameters
    ----------
    alpha : float
        α, the weight of the label-correlation term.
    beta : float
        β, the weight of the sparsity term.
    gamma : float
        γ, the ridge penalty of the starting point.
    unit_rows : bool
        Add machine epsilon to X and scale each row to unit length, as the authors' driver does.
    max_iter : int
        The number of steps. It is part of the method: R is indefinite, so the objective often
        has no minimum, and more steps give worse models.
    tol : float
        Stop when the authors' stopping value changes by no more than this.

    Attributes
    ----------
    coef_ : array, labels by features
        Wᵀ. The non-zeros of a row are that label's features.
    n_iter_, converged_
        The steps taken, and whether the stopping rule rather than ``max_iter`` ended them.

    Notes
    -----
    The model has no bias, so it fails on centred features. Scale them to [0, 1].

    Without the epsilon, a sparse row would score exactly 0 for every label that uses none of its
    features, and such ties count as ranking errors. The authors add it if their data set has a row
    of zeros. Here it is always added, so that a row's scores do not depend on the other rows.

    The defaults are the SENCE paper's. The authors' demo has α = 2⁻⁵, β = 2⁻³ and γ = 0.1.

    Most of their settings for single data sets have α of 256 or more, which ``llsf_tuned`` tries
    too.
    """

    _needs_unit_range = True  # it has no bias, and fails on centred features
    _sensitive_to = Scale.ALL
    _rules: ClassVar = {
        "alpha": NON_NEGATIVE,
        "beta": NON_NEGATIVE,
        "gamma": POSITIVE,
        "unit_rows": FLAG,
        "max_iter": COUNT,
        "tol": NON_NEGATIVE,
    }

    alpha: float = 0.5
    beta: float = 0.5
    gamma: float = 0.5
    unit_rows: bool = True
    max_iter: int = 100
    tol: float = 1e-4

    def _fit(self, X: np.ndarray, Y: np.ndarray) -> None:
        self._shift = np.finfo(float).eps
        solution = coupled_lasso(
            self._rows(X),
            Y.astype(float),
            self.alpha * _cosine_distances(Y),
            sparsity=self.beta,
            start_penalty=self.gamma,
            max_iter=self.max_iter,
            tol=self.tol,
        )
        self.coef_ = solution.weights.T
        self.n_iter_ = solution.n_iter
        self.converged_ = solution.converged
        self.diagnostics_ = {
            "n_iter": self.n_iter_,
            "features_kept": float(np.mean(self.coef_ != 0)),
        }

    def _scores(self, X: np.ndarray) -> np.ndarray:
        return self._rows(X) @ self.coef_.T

    def _labels(self, X: np.ndarray) -> np.ndarray:
        return self._scores(X) >= 0.5

    def _rows(self, X: np.ndarray) -> np.ndarray:
        return _unit_rows(X + self._shift) if self.unit_rows else X

    def _peak_bytes(self, n_samples: int, n_features: int, n_labels: int) -> int:
        per_label = 4 * n_samples + 12 * n_features + 4 * n_labels
        cells = 3 * n_samples * n_features + n_labels * per_label
        return 8 * cells + gram_bytes(n_samples, n_features)


def _unit_rows(rows: np.ndarray) -> np.ndarray:
    # scikit-learn's normalize would take a row of ε for a row of zeros, and leave it unscaled.
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    return rows / np.where(lengths > 0, lengths, 1)


def _cosine_distances(Y: np.ndarray) -> np.ndarray:
    # As in the authors' code, ε points a label without positives along the all-ones vector.
    columns = Y + np.finfo(float).eps
    columns /= np.linalg.norm(columns, axis=0)
    return 1 - columns.T @ columns
