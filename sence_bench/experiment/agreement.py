"""How far several fits of one fold, which differ only in their seed, agree with one another."""

from collections.abc import Sequence
from itertools import combinations
from statistics import fmean

import numpy as np


def cluster_agreement(fits: Sequence[np.ndarray]) -> float | None:
    """The mean adjusted Rand index over the pairs of fits and the sides of all labels.

    A side that no fit divides would agree by default, and is left out.
    """
    indices = []
    for clusters in np.stack(fits, axis=1):
        for side in (clusters[:, clusters[0] > 0], clusters[:, clusters[0] < 0]):
            if (side != side[:, :1]).any():
                indices += [_adjusted_rand(*pair) for pair in combinations(side, 2)]
    return fmean(indices) if indices else None


def score_spread(fits: Sequence[np.ndarray]) -> float:
    """A score's deviation between fits, as a share of the deviation of all its label's scores.

    It is 0 if the fits agree, and near 1 if a score says nothing about its row. The mean is over
    the labels whose scores vary at all.
    """
    scores = np.stack(fits)
    scores = scores[:, :, np.ptp(scores, axis=(0, 1)) > 0]
    if not scores.size:
        return 0.0
    between = (scores - scores[0]).var(axis=0, ddof=1).mean(axis=0)
    return float(np.sqrt(between / scores.var(axis=(0, 1), ddof=1)).mean())


def flipped_share(fits: Sequence[np.ndarray]) -> float:
    """The share of predictions in which two fits differ, averaged over the pairs of fits."""
    return fmean((first != second).mean() for first, second in combinations(fits, 2))


def _adjusted_rand(first: np.ndarray, second: np.ndarray) -> float:
    # scikit-learn's checks its input at ten times this cost, and a study makes 100,000 calls.
    joint = first.astype(np.int64) * 2**32 + second
    both, in_first, in_second = map(_pairs_together, (joint, first, second))
    if both == in_first == in_second:
        return 1.0
    by_chance = in_first * in_second / (len(first) * (len(first) - 1) / 2)
    return (both - by_chance) / ((in_first + in_second) / 2 - by_chance)


def _pairs_together(clusters: np.ndarray) -> float:
    sizes = np.unique(clusters, return_counts=True)[1]
    return float(sizes @ (sizes - 1)) / 2
