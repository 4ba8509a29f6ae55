"""Binary relevance with scikit-learn's logistic regression."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from sence_bench._utils.rules import FLAG, POSITIVE, Number
from sence_bench.algorithms.base_learner import LOG_ODDS_BOUND
from sence_bench.algorithms.feature_scale import Scale
from sence_bench.algorithms.standardising import Standardising, weighted
from sence_bench.solvers.shared_calibration import varying_labels
from sence_bench.splitting import Splitter, rows_where


@dataclass(eq=False, repr=False)
class Logistic(Standardising):
    """A logistic regression with a ridge penalty for each label. Scores are log-odds.

    Parameters
    ----------
    C : float
        The weight of the log-loss.
    calibrate : bool
        Whether the labels share a calibration, which is learnt on held-out rows.
    random_state : int, RandomState or None
        Draws those rows.
    standardise : float
        Each feature is first divided by its spread to this power, from 0 to 1. The spread is two
        standard deviations or, for a feature with only two values, their distance. Columns that
        ``fit`` is told are text stay as they are.
    unit_variance : bool
        Whether all features are then scaled alike, so that their variances sum to 1. Without it
        and with ``standardise=0``, ``C`` is scikit-learn's.

    Notes
    -----
    No spread counts as less than a hundredth of the widest.
    """

    _takes_sparse = True
    _leaves_out_unknown = True
    _sensitive_to = Scale.BALANCE
    _rules: ClassVar = {
        "C": POSITIVE,
        "calibrate": FLAG,
        "standardise": Number(0, 1),
        "unit_variance": FLAG,
    }

    C: float = 5.0
    calibrate: bool = True
    random_state: Any = None
    standardise: float = 1.0
    unit_variance: bool = True

    def _fit_model(self, X: Any, Y: np.ndarray, splitter: Splitter, known: np.ndarray) -> None:
        statistics = StandardScaler(with_mean=False).fit(X)
        scale = self._feature_weights(X)
        if self.unit_variance:
            scale /= np.sqrt(statistics.var_ @ scale**2 or 1)
        # Scaling the features by √C is the same as weighting the loss by C.
        scale *= np.sqrt(self.C)
        origin = np.zeros(X.shape[1]) if sparse.issparse(X) else statistics.mean_
        X = weighted(X if sparse.issparse(X) else X - origin, scale)
        self.coef_ = np.zeros((X.shape[1], Y.shape[1]))
        self.intercept_ = np.where(Y.any(axis=0), LOG_ODDS_BOUND, -LOG_ODDS_BOUND)
        for label in np.flatnonzero(varying_labels(Y, known)):
            rows = rows_where(known[:, label])
            model = LogisticRegression(solver="newton-cg").fit(X[rows], Y[rows, label])
            self.coef_[:, label] = scale * model.coef_[0]
            self.intercept_[label] = model.intercept_[0] - origin @ self.coef_[:, label]

    def _margins(self, X: Any) -> np.ndarray:
        return X @ self.coef_ + self.intercept_

    def _peak_bytes(self, n_samples: int, n_features: int, n_labels: int) -> int:
        return self._sparse_peak_bytes(n_samples, n_features, n_labels, n_samples * n_features)

    def _sparse_peak_bytes(
        self, n_samples: int, n_features: int, n_labels: int, n_stored: int
    ) -> int:
        return 48 * n_stored + (n_labels + 20) * (16 * n_features + 64 * n_samples)
