"""A weighted mean of several models' probabilities, all given as log-odds."""

import numpy as np
from scipy.special import expit

# A prior: each model starts with the credit for this many pairs, which evens out the weights.
PRIOR_PAIRS = 10.0
_MAX_STEPS = 500
_TOL = 1e-5


def mixture_weights(log_odds: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The weights, summing to 1, that minimise the mean's log-loss − PRIOR_PAIRS·Σ log w.

    ``log_odds`` is models by pairs of a row and a label. The problem is convex, and EM solves it.
    """
    likelihoods = expit(np.where(y, log_odds, -log_odds))
    weights = np.full(len(log_odds), 1 / len(log_odds))
    for _ in range(_MAX_STEPS):
        credit = weights * (likelihoods @ (1 / (weights @ likelihoods))) + PRIOR_PAIRS
        before = weights
        weights = credit / credit.sum()
        if np.abs(weights - before).max() < _TOL:
            break
    return weights


def mixed(log_odds: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The log-odds of the weighted mean, over the first axis, of the probabilities."""
    positive, negative = (np.tensordot(weights, expit(side), 1) for side in (log_odds, -log_odds))
    return np.log(positive / negative)
