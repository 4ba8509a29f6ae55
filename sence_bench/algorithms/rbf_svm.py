"""Binary relevance with LIBSVM's Gaussian-kernel machine."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from scipy import sparse
from sklearn.svm import SVC
from sklearn.utils import gen_batches

from sence_bench._utils.rules import FLAG, POSITIVE, Number
from sence_bench.algorithms.base_learner import LOG_ODDS_BOUND
from sence_bench.algorithms.feature_scale import Scale
from sence_bench.algorithms.standardising import Standardising, weighted
from sence_bench.solvers.distances import Anchors, stays_sparse
from sence_bench.solvers.shared_calibration import varying_labels
from sence_bench.splitting import Splitter, rows_where

_QUERY_BLOCK = 1024


class _Gamma:
    def accepts(self, value: Any) -> bool:
        return value == "scale" if isinstance(value, str) else POSITIVE.accepts(value)

    def __str__(self) -> str:
        return f"{POSITIVE}, or 'scale'"


@dataclass(eq=False, repr=False)
class RBFSVM(Standardising):
    """An SVM for each label, on one kernel matrix that they share.

    Parameters
    ----------
    C : float
        The weight of the hinge loss.
    gamma : float or "scale"
        The kernel is exp(−gamma·‖x − x′‖² / the mean of that square over the training rows).
        "scale" is scikit-learn's default kernel instead.
    calibrate : bool
        As in ``Logistic``. Without it, scores are margins and there is no ``predict_proba``.
    random_state : int, RandomState or None
    standardise : float
        As in ``Logistic``.

    Notes
    -----
    Memory grows with the square of the rows.
    """

    _takes_sparse = True
    _leaves_out_unknown = True
    _sensitive_to = Scale.BALANCE
    _rules: ClassVar = {
        "C": POSITIVE,
        "gamma": _Gamma(),
        "calibrate": FLAG,
        "standardise": Number(0, 1),
    }

    C: float = 3.0
    gamma: float | str = 1.0
    calibrate: bool = True
    random_state: Any = None
    standardise: float = 1.0

    def _fit_model(self, X: Any, Y: np.ndarray, splitter: Splitter, known: np.ndarray) -> None:
        self.scale_ = self._feature_weights(X)
        X = weighted(X, self.scale_)
        self.anchors_ = Anchors(X)
        squared = self.anchors_.squared_distances()
        if isinstance(self.gamma, str):
            self.gamma_ = 1 / (X.shape[1] * _variance_of_all_values(X) or 1)
        else:
            self.gamma_ = self.gamma / (squared.mean(dtype=float) or 1)
        kernel = self._kernel(squared)
        self.dual_coef_ = np.zeros(Y.shape)
        self.intercept_ = np.where(Y.any(axis=0), LOG_ODDS_BOUND, -LOG_ODDS_BOUND)
        for label in np.flatnonzero(varying_labels(Y, known)):
            rows = rows_where(known[:, label])
            # LIBSVM's own cap, which scikit-learn lifts: rounding can make it cycle for ever.
            model = SVC(C=self.C, kernel="precomputed", max_iter=10**7)
            model.fit(kernel[rows][:, rows], Y[rows, label])
            support = np.flatnonzero(known[:, label])[model.support_]
            self.dual_coef_[support, label] = model.dual_coef_[0]
            self.intercept_[label] = model.intercept_[0]

    def _margins(self, X: Any) -> np.ndarray:
        X = weighted(X, self.scale_)
        blocks = gen_batches(X.shape[0], _QUERY_BLOCK)
        kernels = (self._kernel(self.anchors_.squared_distances_to(X[rows])) for rows in blocks)
        return np.vstack([kernel.T @ self.dual_coef_ for kernel in kernels]) + self.intercept_

    @property
    def _probabilities(self) -> Any:  # type: ignore[override]
        if not self.calibrate:
            raise AttributeError("an SVM has probabilities only with calibrate=True")
        return super()._probabilities

    def _kernel(self, squared: np.ndarray) -> np.ndarray:
        kernel = np.multiply(squared, -self.gamma_, dtype=float)
        return np.exp(kernel, out=kernel)

    def _peak_bytes(self, n_samples: int, n_features: int, n_labels: int) -> int:
        kernels = 28 * n_samples * (n_samples + _QUERY_BLOCK)  # with copies of the known rows
        return kernels + n_samples * (24 * n_features + 64 * n_labels)

    def _sparse_peak_bytes(
        self, n_samples: int, n_features: int, n_labels: int, n_stored: int
    ) -> int:
        if stays_sparse(n_samples, n_features, n_stored):
            return self._peak_bytes(n_samples, 0, n_labels) + 48 * n_stored
        return self._peak_bytes(n_samples, n_features, n_labels)


def _variance_of_all_values(X: Any) -> float:
    return X.multiply(X).mean() - X.mean() ** 2 if sparse.issparse(X) else X.var()
