"""Probabilities for a method that has none, from the scores of rows that it has not seen."""

import numpy as np

from sence_bench.algorithms.adapter import CERTAIN
from sence_bench.solvers.platt import fit_rising_sigmoid


def fit_sigmoids(scores: np.ndarray, Y: np.ndarray, known: np.ndarray | None = None) -> np.ndarray:
    """Each label's slope and offset, from scores to log-odds; 2 by labels."""
    lines = []
    for label in range(Y.shape[1]):
        rows = slice(None) if known is None else known[:, label]
        lines.append(_line(scores[rows, label], Y[rows, label].astype(bool)))
    return np.transpose(lines)


def _line(scores: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    usable = np.abs(scores) < CERTAIN  # the others stand for a label with one class in that fold
    spread = scores[usable].std() if usable.any() else 0.0
    if not spread:  # the scores say nothing, and the label's frequency is the best guess
        return 0.0, np.log((y.sum() + 0.5) / ((~y).sum() + 0.5))
    slope, offset = fit_rising_sigmoid(scores[usable] / spread, y[usable])
    return slope / spread, offset
