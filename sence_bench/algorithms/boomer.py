"""Gradient-boosted multi-label rules, by their authors' library."""

import sys
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from sklearn.utils import check_array, check_random_state

from sence_bench._utils.rules import COUNT, NON_NEGATIVE, Number
from sence_bench.algorithms.base import MultiLabelEstimator
from sence_bench.algorithms.feature_scale import Scale


@dataclass(eq=False, repr=False)
class BOOMER(MultiLabelEstimator):
    """BOOMER (Rapp, Loza Mencía, Fürnkranz, Nguyen and Hüllermeier, ECML PKDD 2020).

    This is ``mlrl-boomer`` at its defaults, on one thread. It minimises each label's logistic
    loss. The scores are its probabilities.

    Parameters
    ----------
    max_rules : int
        The number of rules, for all labels together.
    shrinkage : float
        The learning rate.
    l2_regularization_weight : float
        The penalty on a rule's scores.
    random_state : int, RandomState or None

    Attributes
    ----------
    estimator_
        The library's fitted ``BoomerClassifier``.

    Notes
    -----
    Features that are constant in training are left out. The library stops learning once a rule's
    random choice of features holds no other kind.
    """

    _extra = ("boosting", "mlrl.boosting")
    _sensitive_to = Scale.ROUNDING | Scale.ORIGIN  # it works in float32
    _threshold = 0.5
    _rules: ClassVar = {
        "max_rules": COUNT,
        "shrinkage": Number(0, 1, strict=True),
        "l2_regularization_weight": NON_NEGATIVE,
    }

    max_rules: int = 1000
    shrinkage: float = 0.3
    l2_regularization_weight: float = 1.0
    random_state: Any = None

    @classmethod
    def _lacking(cls) -> str:
        if sys.version_info < (3, 11):
            return "Python 3.11 or later, as its library mlrl-boomer does"
        return super()._lacking()

    def _fit(self, X: np.ndarray, Y: np.ndarray) -> None:
        from mlrl.boosting import BoomerClassifier

        # A rule chooses among a few random features. If all of those are constant, the library
        # silently stops learning.
        varying = np.flatnonzero(np.ptp(check_array(X, dtype=np.float32), axis=0))
        # Later releases refuse fewer than two features, so one is then given twice.
        self._columns = varying if len(varying) > 1 else np.full(2, next(iter(varying), 0))
        self.estimator_ = BoomerClassifier(
            random_state=int(check_random_state(self.random_state).randint(1, 2**31 - 1)),
            max_rules=self.max_rules,
            shrinkage=self.shrinkage,
            l2_regularization_weight=self.l2_regularization_weight,
            parallel_rule_refinement="false",
            parallel_statistic_update="false",
            parallel_prediction="false",
        ).fit(self._as_read(X), Y.astype(np.uint8))

    def _scores(self, X: np.ndarray) -> np.ndarray:
        # Its releases differ in how they give log-odds, but not probabilities. A single label
        # gets two columns, of which the last is its own.
        probabilities = self.estimator_.predict_proba(self._as_read(X))
        return np.array(probabilities[:, -self.n_labels_ :], dtype=np.float64)

    def _probabilities(self, X: np.ndarray) -> np.ndarray:
        return self._scores(X)

    def _as_read(self, X: np.ndarray) -> np.ndarray:
        return check_array(X[:, self._columns], dtype=np.float32)

    def _peak_bytes(self, n_samples: int, n_features: int, n_labels: int) -> int:
        return n_samples * (32 * n_features + 48 * n_labels)
