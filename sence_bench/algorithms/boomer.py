"""Gradient-boosted multi-label rules, by their authors' library."""

from typing import Any, ClassVar

import numpy as np
from scipy.special import expit
from sklearn.utils import check_array, check_random_state

from sence_bench.algorithms.base import MultiLabelEstimator
from sence_bench.algorithms.feature_scale import Scale
from sence_bench.algorithms.parameters import COUNT, NON_NEGATIVE, Number


class BOOMER(MultiLabelEstimator):
    """BOOMER (Rapp, Loza Mencía, Fürnkranz, Nguyen and Hüllermeier, ECML PKDD 2020).

    This is ``mlrl-boomer`` at its defaults, on one thread. It minimises each label's logistic
    loss, so the scores are log-odds.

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
    """

    _extra = ("boosting", "mlrl.boosting")
    _sensitive_to = Scale.ROUNDING | Scale.ORIGIN  # it works in float32
    _rules: ClassVar = {
        "max_rules": COUNT,
        "shrinkage": Number(0, 1, strict=True),
        "l2_regularization_weight": NON_NEGATIVE,
    }

    def __init__(
        self,
        max_rules: int = 1000,
        shrinkage: float = 0.3,
        l2_regularization_weight: float = 1.0,
        random_state: Any = None,
    ) -> None:
        self.max_rules = max_rules
        self.shrinkage = shrinkage
        self.l2_regularization_weight = l2_regularization_weight
        self.random_state = random_state

    def _fit(self, X: np.ndarray, Y: np.ndarray) -> None:
        from mlrl.boosting import BoomerClassifier

        self.estimator_ = BoomerClassifier(
            random_state=int(check_random_state(self.random_state).randint(1, 2**31 - 1)),
            max_rules=self.max_rules,
            shrinkage=self.shrinkage,
            l2_regularization_weight=self.l2_regularization_weight,
            parallel_rule_refinement="false",
            parallel_statistic_update="false",
            parallel_prediction="false",
        ).fit(check_array(X, dtype=np.float32), Y.astype(np.uint8))

    def _scores(self, X: np.ndarray) -> np.ndarray:
        scores = self.estimator_.predict(check_array(X, dtype=np.float32), predict_scores=True)
        return np.array(scores, dtype=np.float64).reshape(len(X), self.n_labels_)

    def _probabilities(self, X: np.ndarray) -> np.ndarray:
        return expit(self._scores(X))

    def _peak_bytes(self, n_samples: int, n_features: int, n_labels: int) -> int:
        return n_samples * (32 * n_features + 48 * n_labels)
