"""A member of an ensemble: any multi-label estimator, with its scores as bounded margins."""

from typing import Any

import numpy as np

from sence_bench._utils.errors import InputError
from sence_bench.algorithms.adapter import FittedMethod
from sence_bench.algorithms.base_learner import LOG_ODDS_BOUND, gives_scores
from sence_bench.algorithms.stacks import Stack
from sence_bench.solvers.shared_calibration import Baseline, as_margins, varying_labels
from sence_bench.splitting import Splitter


class MembersRule:
    """What the parameter ``members`` accepts."""

    def accepts(self, value: Any) -> bool:
        if not isinstance(value, list | tuple):
            return value is None
        return len(value) > 0 and all(map(gives_scores, value))

    def __str__(self) -> str:
        return "None, or a list of scikit-learn estimators that give scores for all labels"


class Member:
    """An estimator that is given only the labels that have both classes.

    Its margins are scores that are 0 at its threshold. Those of the other labels are all 0.
    """

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator
        self.method: FittedMethod | None = None  # stays None if no label has both classes

    def fit(self, X: Any, Y: np.ndarray, splitter: Splitter, known: np.ndarray) -> "Member":
        self.labels = varying_labels(Y, known)
        if self.labels.any():
            mask = None if known.all() else known
            self.method = FittedMethod.fit(
                self.estimator, X, Y, self.labels, mask, groups=splitter.groups
            )
        self.baseline = Baseline.of(self.training_margins(X), Y, known)
        return self

    def training_margins(self, X: Any) -> np.ndarray:
        """The margins of the training rows. A stack made each without that row's own labels."""
        if self.method is not None and isinstance(self.estimator, Stack):
            return self._for_all_labels(self.estimator.left_out_)
        return self.margins(X)

    def out_of_fold_margins(self) -> np.ndarray | None:
        """Those of an estimator whose scores are margins, if it has kept them."""
        scores = None if self.method is None else self.method.out_of_fold_scores()
        return None if scores is None else self._for_all_labels(scores[:, self.labels])

    def margins(self, X: Any) -> np.ndarray:
        if self.method is None:
            return np.zeros((X.shape[0], len(self.labels)))
        try:
            if _scores_are_probabilities(self.estimator):
                margins = as_margins(self.method.probabilities(X))
            else:
                margins = self.method.scores(X)
        except InputError as error:
            raise InputError(f"the member {type(self.estimator).__name__}: {error}") from error
        return self._for_all_labels(margins[:, self.labels])

    def _for_all_labels(self, margins: np.ndarray) -> np.ndarray:
        whole = np.zeros((len(margins), len(self.labels)))
        whole[:, self.labels] = margins.clip(-LOG_ODDS_BOUND, LOG_ODDS_BOUND)
        return whole


def _scores_are_probabilities(estimator: Any) -> bool:
    """Whether it has only probabilities or, like our forests, gives them as its scores too."""
    if not hasattr(estimator, "decision_function"):
        return True
    return hasattr(estimator, "predict_proba") and getattr(estimator, "_threshold", 0) == 0.5
