"""One logistic model that turns the margins of all labels into comparable log-odds."""

from dataclasses import dataclass

import numpy as np
from scipy.special import logit

from sence_bench.solvers.offset_logistic import fit_offset_logistic

_PENALTY = 1.0
_LEAST_WEIGHT = 1e-3
_MARGIN_OF_CERTAINTY = 0.01


@dataclass(frozen=True)
class Baseline:
    """For each label in the training rows: its log-odds, its mean margin, and whether it varies."""

    log_odds: np.ndarray
    mean_margins: np.ndarray
    varies: np.ndarray

    @classmethod
    def of(cls, margins: np.ndarray, Y: np.ndarray, known: np.ndarray) -> "Baseline":
        shares = (Y.sum(axis=0) + 0.5) / (known.sum(axis=0) + 1)
        return cls(logit(shares), margins.mean(axis=0), varying_labels(Y, known))

    def inputs(self, margins: np.ndarray) -> np.ndarray:
        """What the calibration weighs, as inputs by rows by labels. The margin comes first."""
        return np.array(np.broadcast_arrays(margins, self.log_odds, self.mean_margins, 1.0))


def fit_calibration(inputs: np.ndarray, Y: np.ndarray, usable: np.ndarray) -> np.ndarray:
    """The inputs' weights in the log-odds. With few usable pairs, the margins stay as they are.

    The margin's weight is kept positive, so that a label's rows keep the order of their margins.
    """
    design = inputs[:, usable]
    weights = fit_offset_logistic(design, Y[usable], design[0], _PENALTY)
    weights[0] += 1
    if weights[0] < _LEAST_WEIGHT:
        weights[0] = _LEAST_WEIGHT
        offset = _LEAST_WEIGHT * design[0]
        weights[1:] = fit_offset_logistic(design[1:], Y[usable], offset, _PENALTY)
    return weights


def varying_labels(Y: np.ndarray, known: np.ndarray) -> np.ndarray:
    """A mask of the labels that have both classes. ``Y`` is False where it is not known."""
    return Y.any(axis=0) & (known & ~Y).any(axis=0)


def as_margins(probabilities: np.ndarray) -> np.ndarray:
    """Log-odds that stay finite where all of a forest's trees agree."""
    return logit(_MARGIN_OF_CERTAINTY + (1 - 2 * _MARGIN_OF_CERTAINTY) * probabilities)
