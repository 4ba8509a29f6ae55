"""Thresholds with the best F1 on out-of-fold scores. Each lies midway between two scores."""

import numpy as np

from sence_bench.model.out_of_fold import OutOfFold

# With fewer positives, or with positives in fewer groups, a label's own best cut is mostly noise.
_FEWEST_POSITIVES = 10
_FEWEST_GROUPS = 3


def best_thresholds(rule: str, out_of_fold: OutOfFold) -> np.ndarray:
    """For each label, the score above which it is predicted.

    ``micro_f1`` cuts all labels at one probability. ``f1`` gives each label that is not rare its
    own cut, but never one that marks over twice as many rows as have the label.
    """
    Y = out_of_fold.Y
    known = np.ones(Y.shape, bool) if out_of_fold.known is None else out_of_fold.known
    slopes, offsets = (1.0, 0.0) if out_of_fold.sigmoids is None else out_of_fold.sigmoids
    comparable = slopes * out_of_fold.scores + offsets  # ranks all labels alike

    common_cut = _best_cut(comparable[known], Y[known], most=Y.size)
    cuts = np.full(Y.shape[1], common_cut)
    if rule == "f1":
        for label in _labels_that_are_not_rare(out_of_fold):
            rows = known[:, label]
            y = Y[rows, label]
            cuts[label] = _best_cut(comparable[rows, label], y, most=2 * y.sum())
    # Where the slope is 0, the label is predicted for every row or for none.
    constant = np.where(offsets > cuts, -np.inf, np.inf)
    return np.divide(cuts - offsets, slopes, out=constant, where=slopes != 0)


def _labels_that_are_not_rare(out_of_fold: OutOfFold) -> list[int]:
    labels = []
    for label, y in enumerate(out_of_fold.Y.T):
        positives = np.flatnonzero(y)
        groups = positives if out_of_fold.groups is None else out_of_fold.groups[positives]
        if len(positives) >= _FEWEST_POSITIVES and len(np.unique(groups)) >= _FEWEST_GROUPS:
            labels.append(label)
    return labels


def _best_cut(scores: np.ndarray, y: np.ndarray, most: int) -> float:
    """The cut with the best F1 among those that mark at most so many rows; of equals, the top."""
    values, positions, sizes = np.unique(-scores, return_inverse=True, return_counts=True)
    n_marked = sizes.cumsum()
    n_hits = np.bincount(positions, y).cumsum()
    f1 = np.where(n_marked <= most, 2 * n_hits / (n_marked + n_hits[-1]), 0)
    if not f1.any():
        return float(scores.max())
    last = f1.argmax()
    if last + 1 == len(values):
        return -np.inf
    return float(-values[last : last + 2].mean())
