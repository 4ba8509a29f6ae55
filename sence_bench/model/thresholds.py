"""Thresholds with the best F1 on out-of-fold scores. Each lies midway between two scores."""

import numpy as np

# With fewer positives, a label's own best threshold is mostly noise.
_FEW_POSITIVES = 10


def best_thresholds(
    rule: str,
    scores: np.ndarray,
    Y: np.ndarray,
    sigmoids: np.ndarray | None = None,
    known: np.ndarray | None = None,
) -> np.ndarray:
    """For each label, the score above which it is predicted.

    ``micro_f1`` cuts all labels at one probability. ``f1`` gives each label that is not rare its
    own cut, but never one that marks over twice as many rows as have the label.

    The scores must rank all labels alike, as probabilities do. If they do not, ``sigmoids`` holds
    the slopes and offsets that turn them into log-odds.
    """
    slopes, offsets = (1.0, 0.0) if sigmoids is None else sigmoids
    comparable = slopes * scores + offsets
    known = np.ones(Y.shape, bool) if known is None else known
    cuts = np.full(Y.shape[1], _best_cut(comparable[known], Y[known], most=Y.size))
    if rule == "f1":
        for label in np.flatnonzero(Y.sum(axis=0) >= _FEW_POSITIVES):
            rows = known[:, label]
            y = Y[rows, label]
            cuts[label] = _best_cut(comparable[rows, label], y, most=2 * y.sum())
    # Where the slope is 0, the label is predicted for every row or for none.
    constant = np.where(offsets > cuts, -np.inf, np.inf)
    return np.divide(cuts - offsets, slopes, out=constant, where=slopes != 0)


def _best_cut(scores: np.ndarray, y: np.ndarray, most: int) -> float:
    """The cut with the best F1 among those that mark at most so many rows; of equals, the top."""
    values, positions, sizes = np.unique(-scores, return_inverse=True, return_counts=True)
    n_marked, hits = sizes.cumsum(), np.bincount(positions, y).cumsum()
    f1 = np.where(n_marked <= most, 2 * hits / (n_marked + hits[-1]), 0)
    if not f1.any():
        return float(scores.max())
    last = f1.argmax()
    return float(-values[last : last + 2].mean()) if last + 1 < len(values) else -np.inf
