"""RELIAB: Li, Zhang and Geng, "Leveraging implicit relative labeling-importance information for
effective multi-label learning", ICDM 2015."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from sence_bench._utils.rules import COUNT, NON_NEGATIVE, POSITIVE, Number, Rule
from sence_bench.algorithms.base import MultiLabelEstimator
from sence_bench.algorithms.feature_scale import Scale
from sence_bench.solvers.kernels import GaussianKernel


@dataclass(eq=False, repr=False)
class RELIAB(MultiLabelEstimator):
    """Relative labelling-importance aware multi-label learning. A reconstruction.

    A virtual label 0 separates the relevant labels from the irrelevant. Label propagation gives
    each training row a distribution μ over the q + 1 labels, and f(x) = softmax(Θᵀx) is fitted by

        Σᵢ KL(μᵢ ‖ fᵢ) − λ Σᵢ [ Σ_relevant (fᵢⱼ − fᵢ₀) + rᵢ Σ_irrelevant (fᵢ₀ − fᵢⱼ) ],

    where rᵢ is the ratio of row i's relevant to its irrelevant labels. The scores are fⱼ(x), and a
    label is predicted where fⱼ(x) > f₀(x).

    Parameters
    ----------
    virtual_importance : float
        τ, the virtual label's importance, where a relevant label has 1. It acts as the threshold,
        so tune it by an F1 measure and not by a ranking metric.
    ranking_penalty : float
        λ.
    propagation : float
        α, the share of a row's importances that comes from similar rows.
    sigma : float
        The width of the Gaussian similarity, in the features' units.
    max_iter : int
        The most L-BFGS steps. Θ has no penalty, so this limit is part of the model, and reaching
        it gives no warning.

    Notes
    -----
    We had neither the paper's text nor its code. The constant feature, the start at Θ = 0, the
    stopping rule and the defaults of τ and λ are ours.
    """

    _needs_unit_range = True
    _reconstruction = True
    _sensitive_to = Scale.BALANCE | Scale.SIZE
    _rules: ClassVar[Mapping[str, Rule]] = {
        "virtual_importance": POSITIVE,
        "ranking_penalty": NON_NEGATIVE,
        "propagation": Number(0, 0.99),
        "sigma": POSITIVE,
        "max_iter": COUNT,
    }

    virtual_importance: float = 0.3
    ranking_penalty: float = 0.1
    propagation: float = 0.5
    sigma: float = 1.0
    max_iter: int = 500

    def _fit(self, X: np.ndarray, Y: np.ndarray) -> None:
        initial = np.column_stack([np.full(len(Y), self.virtual_importance), Y])
        self.importances_ = propagate(X, initial, self.propagation, self.sigma)
        # The constant feature absorbs any origin, but L-BFGS stalls if it is far from the rows.
        origin = X.min(axis=0)
        design = np.column_stack([X - origin, np.ones(len(X))])
        result = minimize(
            objective,
            np.zeros(design.shape[1] * initial.shape[1]),
            args=(design, self.importances_, self.ranking_penalty * ranking_costs(Y)),
            method="L-BFGS-B",
            jac=True,
            options={"maxiter": self.max_iter, "ftol": 1e-9},
        )
        theta = result.x.reshape(design.shape[1], -1)
        self.coef_ = theta[:-1].T
        self.intercept_ = theta[-1] - origin @ theta[:-1]
        self.n_iter_ = int(result.nit)
        self.converged_ = bool(result.success)
        self.diagnostics_.update(steps=self.n_iter_, converged=self.converged_)

    def _scores(self, X: np.ndarray) -> np.ndarray:
        return softmax(self._logits(X), axis=1)[:, 1:]

    def _labels(self, X: np.ndarray) -> np.ndarray:
        logits = self._logits(X)
        return logits[:, 1:] > logits[:, :1]

    def _logits(self, X: np.ndarray) -> np.ndarray:
        return X @ self.coef_.T + self.intercept_

    def _peak_bytes(self, n_samples: int, n_features: int, n_labels: int) -> int:
        per_row = 9 * n_samples + 24 * n_features + 80 * (n_labels + 1)
        return n_samples * per_row + 400 * (n_features + 1) * (n_labels + 1)


def propagate(X: np.ndarray, initial: np.ndarray, alpha: float, sigma: float) -> np.ndarray:
    """The rows of (1 − α)(I − αN)⁻¹·``initial``, scaled to sum to 1. N = D^(−½) S D^(−½).

    N has norm at most 1, so each sweep of F ← αNF + (1 − α)·initial cuts the error by α.
    """
    _, similarity = GaussianKernel.fit_transform(X, sigma, relative=False)
    np.fill_diagonal(similarity, 0)
    # A row far from all others has similarities that underflow; it then keeps its own labels.
    scale = 1 / np.sqrt(np.maximum(similarity.sum(axis=1), 1e-300))
    for row, line in enumerate(similarity):
        line *= scale[row] * scale
        line[line < 1e-100] = 0  # arithmetic on subnormal numbers is very slow
    spread = initial
    for _ in range(math.ceil(math.log(1e-9, alpha)) if alpha else 0):
        spread = alpha * (similarity @ spread) + (1 - alpha) * initial
    return spread / spread.sum(axis=1, keepdims=True)


def ranking_costs(Y: np.ndarray) -> np.ndarray:
    """c, rows by q + 1 labels, such that the objective's second term is λ Σᵢ cᵢ·fᵢ."""
    ratio = Y.sum(axis=1, keepdims=True) / np.maximum((~Y).sum(axis=1, keepdims=True), 1)
    costs = np.where(Y, -1.0, ratio)
    return np.column_stack([-costs.sum(axis=1), costs])


def objective(
    theta: np.ndarray, design: np.ndarray, importances: np.ndarray, costs: np.ndarray
) -> tuple[float, np.ndarray]:
    """The value and the gradient at a flat Θ; ``costs`` includes λ."""
    log_f = log_softmax(design @ theta.reshape(design.shape[1], -1), axis=1)
    f = np.exp(log_f)
    expected = np.einsum("ij,ij->i", costs, f)[:, np.newaxis]
    divergence = np.vdot(importances, np.log(np.maximum(importances, 1e-300)) - log_f)
    gradient = design.T @ (f - importances + f * (costs - expected))
    return float(divergence + expected.sum()), gradient.ravel()
