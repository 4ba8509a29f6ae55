"""Platt scaling: from a classifier's margins to log-odds."""

from collections.abc import Callable

import numpy as np
from scipy.special import logit

from sence_bench.solvers.jit import kernel
from sence_bench.splitting import Splitter

_N_FOLDS = 5
# Too small to change a probability visibly, yet far above the rounding of the log-odds in float64.
_LEAST_SLOPE = 1e-3


def held_out_margins(
    refit: Callable[[np.ndarray], np.ndarray], y: np.ndarray, splitter: Splitter, seed: int
) -> np.ndarray:
    """Each row's margin under a model that has not seen it, from five random folds.

    ``refit(mask)`` fits without the masked rows and returns their margins. As in LIBSVM, the
    folds are not stratified, and where the other rows have one class the margin is ±1.
    There must be two groups or more.
    """
    fold = splitter.fold_numbers(_N_FOLDS, seed)
    margins = np.empty(len(y))
    for index in range(min(_N_FOLDS, splitter.n_groups)):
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

    If the margins are known only to within ``error``, the slope is penalised by the loss that noise
    of that size would add. That matters only where they hardly differ, and keeps it below 1/error.

    As in LIBSVM, the slope may be negative.
    """
    n_positive = y.sum()
    n_negative = (~y).sum()
    centre = margins.mean()
    penalty = float(error**2 * n_positive * n_negative / len(y))
    start = float(np.log((n_positive + 1) / (n_negative + 1)))
    centred = np.subtract(margins, centre, dtype=float)
    slope, offset = _newton(centred, _targets(y), penalty, start)
    return slope, float(offset - slope * centre)


def fit_rising_sigmoid(
    margins: np.ndarray, y: np.ndarray, error: float = 0.0
) -> tuple[float, float]:
    """``fit_sigmoid`` with a positive slope, so that the log-odds keep the order of the margins.

    Held-out margins of a rare label often run against it: a fold that holds more of the positives
    is scored by a model that saw fewer. The best slope is then negative, and would rank new rows
    backwards. It gives way to a tiny positive one, with log-odds near the label's frequency.
    """
    slope, offset = fit_sigmoid(margins, y, error)
    least = _LEAST_SLOPE / max(float(margins.std()), 1.0)
    if slope >= least:
        return slope, offset
    return least, float(logit(_targets(y).mean()) - least * margins.mean())


def _targets(y: np.ndarray) -> np.ndarray:
    n_positive = y.sum()
    n_negative = (~y).sum()
    return np.where(y, (n_positive + 1) / (n_positive + 2), 1 / (n_negative + 2))


@kernel
def _newton(
    margins: np.ndarray, targets: np.ndarray, penalty: float, offset: float
) -> tuple[float, float]:
    slope = 0.0
    loss, gradient, hessian = _cross_entropy(margins, targets, penalty, slope, offset)
    for _ in range(100):
        g_slope, g_offset = gradient
        h_slope, h_both, h_offset = hessian
        if max(abs(g_slope), abs(g_offset)) < 1e-5:
            break
        determinant = h_slope * h_offset - h_both**2
        d_slope = (h_offset * g_slope - h_both * g_offset) / determinant
        d_offset = (h_slope * g_offset - h_both * g_slope) / determinant
        while True:
            trial = _cross_entropy(margins, targets, penalty, slope - d_slope, offset - d_offset)
            promised = g_slope * d_slope + g_offset * d_offset
            if trial[0] <= loss - 1e-4 * promised:
                break
            if not 2e-14 * loss <= promised < np.inf:  # what is left to gain is below rounding
                return slope, offset
            d_slope = d_slope / 2
            d_offset = d_offset / 2
        slope -= d_slope
        offset -= d_offset
        loss, gradient, hessian = trial
    return slope, offset


@kernel
def _cross_entropy(
    margins: np.ndarray, targets: np.ndarray, penalty: float, slope: float, offset: float
) -> tuple[float, tuple[float, float], tuple[float, float, float]]:
    """The penalised loss, and its first and second derivatives by the slope and the offset."""
    loss = penalty * slope**2 / 2
    g_slope = penalty * slope
    g_offset = 0.0
    h_slope = penalty + 1e-12
    h_both = 0.0
    h_offset = 1e-12
    for row in range(len(margins)):
        margin = margins[row]
        log_odds = slope * margin + offset
        small = np.exp(-abs(log_odds))
        probability = (1 if log_odds > 0 else small) / (1 + small)
        miss = probability - targets[row]
        weight = probability * (1 - probability)
        loss += max(log_odds, 0) + np.log1p(small) - targets[row] * log_odds
        g_slope += miss * margin
        g_offset += miss
        h_slope += weight * margin**2
        h_both += weight * margin
        h_offset += weight
    return loss, (g_slope, g_offset), (h_slope, h_both, h_offset)
