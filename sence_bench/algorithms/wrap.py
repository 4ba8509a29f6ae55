"""WRAP: label-specific features learnt together with the linear models that use them."""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from sence_bench._utils.rules import COUNT, NON_NEGATIVE, POSITIVE, Number
from sence_bench.algorithms.base import MultiLabelEstimator
from sence_bench.algorithms.feature_scale import Scale
from sence_bench.solvers.embedding import embedded_regression
from sence_bench.solvers.gram import gram_bytes


@dataclass(eq=False, repr=False)
class WRAP(MultiLabelEstimator):
    """A reconstruction of linear WRAP (Yu and Zhang, TPAMI 2022).

    Neither the body of that paper nor its code was available, so this is not the authors' method
    in every detail. It minimises, over an embedding V, sparse weights U and a bias b,

        ½‖XVU + 1bᵀ − Y‖² + (λ1/2) Σ_{j<l} C_jl ‖u_j − u_l‖² + (λ2/2)‖V‖² + λ3‖U‖₁

    where C = YᵀY counts how often two labels occur together. A label is predicted above 0.5.

    Parameters
    ----------
    lambda1, lambda2, lambda3 : float
        The weights of the label-correlation, embedding and sparsity terms.
    alpha : float
        The embedding has ⌈α · min(features, labels)⌉ dimensions.
    max_iter : int
        The most rounds of alternating minimisation.
    tol : float
        Stop when a round lowers the objective by no more than this share of it.

    Attributes
    ----------
    coef_, intercept_
        (VU)ᵀ, labels by features, and b.
    objective_ : list of float
        The objective at the start and after each round.
    n_iter_, converged_
        The rounds run, and whether ``tol`` rather than ``max_iter`` ended them.

    Notes
    -----
    The model is recalled; the correlation term, the start and the solver are ours. The kernel form
    is left out.
    """

    _reconstruction = True
    _threshold = 0.5
    _sensitive_to = Scale.BALANCE | Scale.SIZE
    _rules: ClassVar = {
        "lambda1": NON_NEGATIVE,
        "lambda2": POSITIVE,
        "lambda3": NON_NEGATIVE,
        "alpha": Number(0, 1, strict=True),
        "max_iter": COUNT,
        "tol": NON_NEGATIVE,
    }

    lambda1: float = 0.5
    lambda2: float = 0.5
    lambda3: float = 0.1
    alpha: float = 0.9
    max_iter: int = 100
    tol: float = 1e-5

    def _fit(self, X: np.ndarray, Y: np.ndarray) -> None:
        Y = Y.astype(float)
        together = Y.T @ Y
        laplacian = np.diag(together.sum(axis=1)) - together
        centre = X.mean(axis=0)
        frequency = Y.mean(axis=0)
        solution = embedded_regression(
            X - centre,
            Y - frequency,
            self.lambda1 * laplacian,
            # Rounded first, since 0.28 · 25 comes out just above 7.
            rank=max(1, math.ceil(round(self.alpha * min(X.shape[1], Y.shape[1]), 9))),
            ridge=self.lambda2,
            sparsity=self.lambda3,
            max_iter=self.max_iter,
            tol=self.tol,
        )
        self.coef_ = (solution.embedding @ solution.weights).T
        self.intercept_ = frequency - self.coef_ @ centre
        self.objective_ = solution.objective
        self.converged_ = solution.converged
        self.n_iter_ = len(self.objective_) - 1
        self.diagnostics_ = {"n_iter": self.n_iter_, "converged": int(self.converged_)}

    def _scores(self, X: np.ndarray) -> np.ndarray:
        return X @ self.coef_.T + self.intercept_

    def _peak_bytes(self, n_samples: int, n_features: int, n_labels: int) -> int:
        per_label = 4 * n_samples + 14 * n_features + 12 * n_labels
        cells = 3 * n_samples * n_features + n_labels * per_label
        return 8 * cells + gram_bytes(n_samples, n_features)
