"""The base class of the rivals whose scores may get one calibration for all labels."""

from copy import copy
from typing import Any, ClassVar

import numpy as np
from scipy.special import expit
from sklearn.utils import check_random_state

from sence_bench.algorithms.base import MultiLabelEstimator
from sence_bench.algorithms.base_learner import LOG_ODDS_BOUND
from sence_bench.algorithms.copies import without_artificial_copies
from sence_bench.solvers.shared_calibration import Baseline, fit_calibration
from sence_bench.splitting import Splitter

HELD_OUT = 1 / 3
MOST_LABELS = 24  # refitted for the calibration; enough to learn its four weights


class Calibrated(MultiLabelEstimator):
    """A subclass writes ``_fit_model``, and ``_margins``, which are 0 at the model's threshold.

    With ``calibrate``, a second model is fitted without a third of the rows. Its margins for them
    teach one logistic regression to turn the first model's margins into log-odds.
    """

    _most_calibration_labels: ClassVar[int | None] = MOST_LABELS
    calibrate: bool = False
    random_state: Any

    def _fit(self, X: Any, Y: np.ndarray, splitter: Splitter, known: np.ndarray) -> None:
        # The second model comes first, so that the two are never in memory together.
        self.calibration_ = self._calibration(X, Y, splitter, known) if self.calibrate else None
        self._fit_model(X, Y, splitter, known)
        if self.calibrate:
            self.baseline_ = Baseline.of(self._margins(X), Y, known)

    def _calibration(self, X: Any, Y: np.ndarray, splitter: Splitter, known: np.ndarray) -> Any:
        rows, splitter = without_artificial_copies(X, Y, known, splitter)
        X = X[rows]
        Y = Y[rows]
        known = known[rows]
        labels = labels_to_calibrate(Y, self._most_calibration_labels or Y.shape[1])
        Y = Y[:, labels]
        known = known[:, labels]
        held = splitter.held_out(HELD_OUT, check_random_state(self.random_state))
        second = copy(self)
        second._fit_model(X[~held], Y[~held], splitter.take(~held), known[~held])
        margins = second._margins(X)
        baseline = Baseline.of(margins[~held], Y[~held], known[~held])
        usable = known[held] & baseline.varies
        return fit_calibration(baseline.inputs(margins[held]), Y[held], usable)

    def _scores(self, X: Any) -> np.ndarray:
        margins = self._margins(X)
        if self.calibration_ is None:
            return margins
        log_odds = np.tensordot(self.calibration_, self.baseline_.inputs(margins), 1)
        return bounded(log_odds, self.baseline_)

    def _probabilities(self, X: Any) -> np.ndarray:
        return expit(self._scores(X))

    def _fit_model(self, X: Any, Y: np.ndarray, splitter: Splitter, known: np.ndarray) -> None:
        raise NotImplementedError

    def _margins(self, X: Any) -> np.ndarray:
        raise NotImplementedError


def labels_to_calibrate(Y: np.ndarray, most: int = MOST_LABELS) -> np.ndarray:
    """The positions of up to ``most`` labels, evenly spread from the rarest to the commonest."""
    by_frequency = np.argsort(Y.sum(axis=0), kind="stable")
    places = np.linspace(0, Y.shape[1] - 1, min(Y.shape[1], most)).round().astype(int)
    return np.sort(by_frequency[places])


def bounded(log_odds: np.ndarray, baseline: Baseline) -> np.ndarray:
    """A label that was constant in training is certain, and the others stay just short of that."""
    certain = np.where(baseline.log_odds > 0, LOG_ODDS_BOUND, -LOG_ODDS_BOUND)
    return np.where(baseline.varies, log_odds.clip(1 - LOG_ODDS_BOUND, LOG_ODDS_BOUND - 1), certain)
