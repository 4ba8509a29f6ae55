"""CLR: Fürnkranz, Hüllermeier, Loza Mencía and Brinker, "Multilabel classification via calibrated
label ranking", Machine Learning 2008."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Any, ClassVar

import numpy as np
from scipy.special import expit
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.utils import check_random_state

from sence_bench._utils.rules import POSITIVE, OneOf, Rule
from sence_bench.algorithms.base import MultiLabelEstimator, check_model_count
from sence_bench.algorithms.base_learner import BaseLearnerRule, fit_binary, fresh_learner
from sence_bench.algorithms.feature_scale import Scale
from sence_bench.solvers.logistic import fit_logistic
from sence_bench.splitting import Splitter


@dataclass(eq=False, repr=False)
class CLR(MultiLabelEstimator):
    """Calibrated label ranking: one model for each pair of labels, and a virtual label.

    A pair's model learns from the rows where exactly one of the two is relevant, and votes for its
    winner. Each label also meets the virtual label, by a model of its relevance on all rows. A
    label's score is its votes over q; it is predicted if it has at least the virtual label's.

    Parameters
    ----------
    voting : {"hard", "soft"}
        Whether the winner takes a model's vote, or the two share it by their probabilities.
    base_learner : str or classifier
        Learns each of the q(q + 1)/2 binary problems.
    random_state : int, RandomState or None
        Seeds the base learner.

    Notes
    -----
    A pair with no rows casts no vote, and a pair with one class always votes for it. Plain L2
    logistic regression is fitted to its optimum by our own solver, since scikit-learn's checks
    take longer than the fit of a typical pair.

    This follows Mulan, except that after a pair with no rows Mulan drops all later pairs. More than
    200,000 models, or 632 labels, are refused before any fit.
    """

    _needs_unit_range = True
    _sensitive_to = Scale.BALANCE | Scale.SIZE
    _rules: ClassVar[Mapping[str, Rule]] = {
        "voting": OneOf("hard", "soft"),
        "base_learner": BaseLearnerRule(),
    }

    voting: str = "hard"
    base_learner: Any = "logistic"
    random_state: Any = None

    def _fit(self, X: np.ndarray, Y: np.ndarray, splitter: Splitter) -> None:
        seed = check_random_state(self.random_state).randint(2**31 - 1)
        C = _plain_logistic_cost(fresh_learner(self.base_learner, len(X), seed))
        by_label = np.ascontiguousarray(Y.T)
        virtual = Y.shape[1]
        self.models_: dict[tuple[int, int], Any] = {}
        for first, second in combinations(range(virtual + 1), 2):
            rows = slice(None) if second == virtual else by_label[first] != by_label[second]
            wins = by_label[first, rows]
            if not len(wins):
                continue
            if C is not None and 0 < wins.sum() < len(wins):
                self.models_[first, second] = _Logistic.fit(X[rows], wins, C)
            else:
                self.models_[first, second] = fit_binary(
                    self.base_learner, X[rows], wins, splitter.take(rows), seed
                )
        self.diagnostics_["models"] = len(self.models_)

    def _votes(self, X: np.ndarray) -> np.ndarray:
        """The votes for each label, rows by labels, with the virtual label last."""
        votes = np.zeros((self.n_labels_ + 1, len(X)))
        for (first, second), model in self.models_.items():
            log_odds = model.log_odds(X)
            if self.voting == "soft":
                share = expit(log_odds)
            else:
                share = log_odds > 0 if second == self.n_labels_ else log_odds >= 0
            votes[first] += share
            votes[second] += 1 - share
        return votes.T

    def _scores(self, X: np.ndarray) -> np.ndarray:
        return self._votes(X)[:, :-1] / self.n_labels_

    def _labels(self, X: np.ndarray) -> np.ndarray:
        votes = self._votes(X)
        return votes[:, :-1] >= votes[:, -1:]

    def _check_shape(self, n_samples: int, n_features: int, n_labels: int) -> None:
        remedy = f"with {n_labels} labels, use fewer or a method that does not compare all pairs"
        check_model_count(self, n_labels * (n_labels + 1) // 2, remedy)

    def _peak_bytes(self, n_samples: int, n_features: int, n_labels: int) -> int:
        n_models = n_labels * (n_labels + 1) // 2
        return n_models * (8 * n_features + 1500) + n_samples * (24 * n_features + 200)


@dataclass(frozen=True)
class _Logistic:
    coefficients: np.ndarray
    intercept: float

    @classmethod
    def fit(cls, X: np.ndarray, y: np.ndarray, C: float) -> "_Logistic":
        coefficients, intercept, converged = fit_logistic(X, y, C)
        if not converged:
            message = "logistic regression did not converge; scale the features (scaling=minmax)"
            warnings.warn(message, ConvergenceWarning, stacklevel=4)
        return cls(coefficients, intercept)

    def log_odds(self, X: np.ndarray) -> np.ndarray:
        return X @ self.coefficients + self.intercept


def _plain_logistic_cost(learner: Any) -> float | None:
    """The C of ``learner``, if it is scikit-learn's logistic regression with plain settings."""
    if type(learner) is not LogisticRegression:
        return None
    defaults = LogisticRegression().get_params()
    changed = {name: v for name, v in learner.get_params().items() if v != defaults[name]}
    # From scikit-learn 1.10 on, alpha = 1/C takes the place of C, unless that is set.
    cost = changed.pop("C", None)
    penalty = changed.pop("alpha", 1.0)
    if cost is None and POSITIVE.accepts(penalty):
        cost = 1 / penalty
    plain = set(changed) <= {"max_iter", "random_state"} and POSITIVE.accepts(cost)
    return float(cost) if plain else None
