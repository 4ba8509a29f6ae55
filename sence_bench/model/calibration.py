"""Probabilities for a method that has none, from the scores of rows that it has not seen."""

import numpy as np

from sence_bench.algorithms.adapter import CERTAIN
from sence_bench.solvers.platt import fit_sigmoid


def fit_sigmoids(scores: np.ndarray, Y: np.ndarray, known: np.ndarray | None = None) -> np.ndarray:
    """Each label's slope and offset, from scores to log-odds; 2 by labels."""
    lines = []
    for label in range(Y.shape[1]):
        rows = slice(None) if known is None else known[:, label]
        own, relevant = scores[rows, label], Y[rows, label].astype(bool)
        usable = np.abs(own) < CERTAIN  # the others stand for a label with one class in that fold
        slope = offset = 0.0
        spread = own[usable].std() if usable.any() else 0.0
        if spread:
            slope, offset = fit_sigmoid(own[usable] / spread, relevant[usable])
            slope /= spread
        if slope <= 0:  # the scores say nothing, and the label's frequency is the best guess
            slope, offset = 0.0, np.log((relevant.sum() + 0.5) / ((~relevant).sum() + 0.5))
        lines.append((slope, offset))
    return np.transpose(lines)
