"""A member of an ensemble: any multi-label estimator, with its scores as bounded margins."""

from typing import Any

import numpy as np

from sence_bench._utils.errors import InputError
from sence_bench.algorithms.adapter import FittedMethod
from sence_bench.algorithms.base_learner import LOG_ODDS_BOUND, gives_scores
from sence_bench.algorithms.inputs import can_use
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

    def fit(
        self,
        X: Any,
        Y: np.ndarray,
        splitter: Splitter,
        known: np.ndarray,
        wanted: np.ndarray | bool = True,
    ) -> "Member":
        """``wanted`` is a mask of the labels to learn."""
        self.labels = varying_labels(Y, known) & wanted
        if self.labels.any():
            mask = None if known.all() else known
            self.method = FittedMethod.fit(
                self.estimator, X, Y, self.labels, mask, groups=splitter.groups
            )
        self._kept = self._margins_kept_by_the_estimator(splitter)
        self.baseline = Baseline.of(self.margins(X) if self._kept is None else self._kept, Y, known)
        return self

    def hand_over_out_of_fold_margins(self) -> np.ndarray | None:
        """Those that the estimator made in its own fit, if it did. The member forgets them."""
        margins = self._kept
        self._kept = None
        return margins

    def _margins_kept_by_the_estimator(self, splitter: Splitter) -> np.ndarray | None:
        is_blind_to_groups = splitter.groups is not None and not can_use(self.estimator, "groups")
        if self.method is None or is_blind_to_groups:
            return None
        scores = self.method.out_of_fold_scores()
        if scores is None:
            return None
        scores = scores[:, self.labels]
        if _scores_are_probabilities(self.estimator):
            scores = as_margins(scores)
        return self._for_all_labels(scores)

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
