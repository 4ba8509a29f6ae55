"""A weighted mean of several models' probabilities, all given as log-odds."""

import numpy as np
from scipy.special import expit

# A prior: each model starts with the credit for this many pairs, which evens out the weights.
PRIOR_PAIRS = 10.0
PRIOR_ROWS = 10.0  # likewise, a label starts with this many rows' credit at the shared weights
_MAX_STEPS = 500
_STEPS_FOR_A_LABEL = 100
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


def label_weights(
    log_odds: np.ndarray, Y: np.ndarray, usable: np.ndarray, shared: np.ndarray
) -> np.ndarray:
    """Each label's own weights, by EM from the ``shared`` ones. Both are models by labels.

    ``log_odds`` is models by rows by labels. A weight that is 0 stays so.
    """
    likelihoods = expit(np.where(Y, log_odds, -log_odds))
    weights = shared
    for _ in range(_STEPS_FOR_A_LABEL):
        means = np.einsum("ml,mrl->rl", weights, likelihoods)
        credit = weights * np.einsum("mrl,rl->ml", likelihoods, usable / means)
        credit += PRIOR_ROWS * shared
        weights = credit / credit.sum(axis=0)
    return weights


def mixed(log_odds: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The log-odds of the weighted mean of the probabilities. ``weights`` is models by labels."""
    positive = np.zeros(log_odds.shape[1:])
    negative = np.zeros(log_odds.shape[1:])
    for own_log_odds, own_weights in zip(log_odds, weights, strict=True):
        positive += own_weights * expit(own_log_odds)
        negative += own_weights * expit(-own_log_odds)
    return np.log(positive / negative)
