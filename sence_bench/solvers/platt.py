"""Platt scaling: from a classifier's margins to log-odds."""

from collections.abc import Callable

import numpy as np
from scipy.special import expit

_N_FOLDS = 5


def held_out_margins(
    refit: Callable[[np.ndarray], np.ndarray], y: np.ndarray, seed: int
) -> np.ndarray:
    """Each row's margin under a model that has not seen it, from five random folds.

    ``refit(mask)`` fits without the masked rows and returns their margins. As in LIBSVM, the
    folds are not stratified, and where the other rows have one class the margin is ±1.
    """
    fold = np.random.default_rng(seed).permutation(len(y)) % _N_FOLDS
    margins = np.empty(len(y))
    for index in range(min(_N_FOLDS, len(y))):
        held_out = fold == index
        rest = y[~held_out]
        if rest.all() or not rest.any():
            margins[held_out] = 1.0 if rest[0] else -1.0
        else:
            margins[held_out] = refit(held_out)
    return margins


def fit_sigmoid(margins: np.ndarray, y: np.ndarray, error: float = 0.0) -> tuple[float, float]:
    """The slope and offset that make ``slope * margins + offset`` the log-odds of boolean ``y``.

    Newton's method with backtracking on the cross-entropy. The targets are Platt's, drawn in from
    0 and 1 by one pseudo-count each, which keeps the optimum finite for separable margins.

    Margins that are known only to within ``error`` add the loss that noise of that size would, to
    second order. That matters only where they hardly differ, and keeps the slope below 1/error.
    """
    n_positive, n_negative = y.sum(), (~y).sum()
    targets = np.where(y, (n_positive + 1) / (n_positive + 2), 1 / (n_negative + 2))
    centre = margins.mean()
    design = np.stack([margins - centre, np.ones(len(y))])
    penalty = np.array([error**2 * n_positive * n_negative / len(y), 0.0])

    def loss(line: np.ndarray) -> float:
        log_odds = line @ design
        softplus = np.maximum(log_odds, 0) + np.log1p(np.exp(-np.abs(log_odds)))
        return softplus.sum() - targets @ log_odds + penalty @ line**2 / 2

    line = np.array([0.0, np.log((n_positive + 1) / (n_negative + 1))])
    current = loss(line)
    for _ in range(100):
        probability = expit(line @ design)
        gradient = design @ (probability - targets) + penalty * line
        if np.abs(gradient).max() < 1e-5:
            break
        hessian = (design * (probability * (1 - probability))) @ design.T
        step = np.linalg.solve(hessian + np.diag(penalty + 1e-12), gradient)
        while (trial := loss(line - step)) > current - 1e-4 * (gradient @ step):
            step /= 2
            if gradient @ step < 1e-14 * current:  # what is left to gain is below rounding
                return float(line[0]), float(line[1] - line[0] * centre)
        line, current = line - step, trial
    return float(line[0]), float(line[1] - line[0] * centre)
