"""Probabilities for a method that has none, from the scores of rows that it has not seen."""

import numpy as np

from sence_bench.model.building import Config
from sence_bench.model.method import CERTAIN, fit_method
from sence_bench.model.rows import Rows, inner_folds
from sence_bench.solvers.platt import fit_sigmoid

_N_FOLDS = 5


def out_of_fold_scores(
    estimator: Config, tuning: Config | None, rows: Rows, scaling: str, seed: int
) -> np.ndarray:
    """Each row's scores under a model that was fitted, preprocessing included, on other rows.

    A tuned method gets the folds of its search, and so the scores that the search would keep.
    """
    scores = np.empty(rows.Y.shape)
    for test_rows, fold in inner_folds(
        rows, tuning["folds"] if tuning else _N_FOLDS, scaling, seed
    ):
        method = fit_method(estimator, seed, fold.X_train, fold.Y_train, fold.groups)
        scores[test_rows] = method.scores(fold.X_test)
    return scores


def fit_sigmoids(scores: np.ndarray, Y: np.ndarray) -> np.ndarray:
    """Each label's slope and offset, from scores to log-odds; 2 by labels."""
    lines = []
    for own, relevant in zip(scores.T, Y.T.astype(bool), strict=True):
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
