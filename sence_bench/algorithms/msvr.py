"""Multi-output support vector regression: alone, and as the last step of MLFE, LLRD and ML2."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from sence_bench._utils.rules import NON_NEGATIVE, POSITIVE, Rule
from sence_bench.algorithms.base import MultiLabelEstimator
from sence_bench.algorithms.feature_scale import Scale
from sence_bench.solvers.enrichment import Enrichment
from sence_bench.solvers.kernels import GaussianKernel
from sence_bench.solvers.msvr import fit_msvr


class LabelRegressor(MultiLabelEstimator):
    """Regresses the targets that ``_enrich`` makes of the ±1 labels on the features alone."""

    _needs_unit_range = True
    _sensitive_to = Scale.BALANCE
    _rules: ClassVar[Mapping[str, Rule]] = {
        "fit_penalty": POSITIVE,
        "sign_penalty": NON_NEGATIVE,
        "kernel_width": POSITIVE,
    }
    fit_penalty: float
    sign_penalty: float
    count_penalty: float = 0.0
    kernel_width: float

    def _enrich(self, X: np.ndarray, signs: np.ndarray) -> Enrichment:
        raise NotImplementedError

    def _fit(self, X: np.ndarray, Y: np.ndarray) -> None:
        enriched = self._enrich(X, np.where(Y, 1.0, -1.0))
        self.targets_ = enriched.targets
        self.kernel_, K = GaussianKernel.fit_transform(X, self.kernel_width, relative=True)
        fitted = fit_msvr(K, self.targets_, self.fit_penalty, self.sign_penalty, self.count_penalty)
        self.dual_coef_ = fitted.coefficients
        self.intercept_ = fitted.bias
        self.n_iter_ = fitted.n_iter
        self.converged_ = fitted.converged and enriched.converged
        self.diagnostics_.update(
            regression_steps=fitted.n_iter,
            enrichment_steps=enriched.n_iter,
            enriched_share=float(np.mean(np.abs(self.targets_) > 1 + 1e-6)),
            converged=self.converged_,
        )
        if not self.converged_:
            stage = "label enrichment" if fitted.converged else "regression"
            message = f"{type(self).__name__}: the {stage} stopped at its limit of steps"
            warnings.warn(message, ConvergenceWarning, stacklevel=3)

    def _scores(self, X: np.ndarray) -> np.ndarray:
        return self.kernel_.weighted_sums(X, self.dual_coef_) + self.intercept_

    def _labels(self, X: np.ndarray) -> np.ndarray:
        return self._scores(X) >= 0

    def _peak_bytes(self, n_samples: int, n_features: int, n_labels: int) -> int:
        return n_samples * (9 * n_samples + 24 * n_features + 144 * n_labels)


@dataclass(eq=False, repr=False)
class MSVR(LabelRegressor):
    """Multi-output support vector regression of the ±1 labels, with a Gaussian kernel.

    This is MLFE or LLRD without label enrichment, and so the control that shows what enrichment
    adds. For targets T, labels Y and outputs P = f(X) it minimises

        ½‖f‖² + C₁ Σᵢ ‖Tᵢ − Pᵢ‖² + C₂ Σᵢⱼ (−YᵢⱼPᵢⱼ)₊ + C₃ Σᵢ (Σⱼ Pᵢⱼ)₊.

    The scores are f(x), and a label is predicted where its score is at least 0.

    Parameters
    ----------
    fit_penalty : float
        C₁, on the squared error.
    sign_penalty : float
        C₂, on outputs of the wrong sign.
    count_penalty : float
        C₃, on rows whose outputs sum to more than 0.
    kernel_width : float
        The kernel's σ, as a multiple of the mean distance between training rows.

    Attributes
    ----------
    targets_ : array, rows by labels
        T.
    dual_coef_, intercept_
        f(x) = Σᵢ k(x, xᵢ)·``dual_coef_[i]`` + ``intercept_``.
    n_iter_, converged_
        The steps of the regression, and whether every stage met its tolerance.

    Notes
    -----
    The published code ignores errors below ε = 0.001; we take ε = 0, which needs one factorisation
    instead of one a round.

    We stop at a relative duality gap of 10⁻⁴. The first two penalties follow the code of ML2's
    authors. The third is our recollection of the MLFE paper, whose regressor is missing from the
    available code.

    MSVR, MLFE, LLRD and ML2 use a kernel, while RELIAB, RAkEL and CLR are linear. So a gap between
    the two groups says nothing about label enrichment.
    """

    _rules: ClassVar[Mapping[str, Rule]] = {**LabelRegressor._rules, "count_penalty": NON_NEGATIVE}

    fit_penalty: float = 2.0
    sign_penalty: float = 10.0
    count_penalty: float = 1.0
    kernel_width: float = 1.0

    def _enrich(self, X: np.ndarray, signs: np.ndarray) -> Enrichment:
        return Enrichment(signs, n_iter=0, converged=True)
