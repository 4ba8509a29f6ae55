"""Probabilities and thresholds for a trained model, from scores of rows that it has not seen."""

from typing import Any

import numpy as np

from sence_bench.experiment.fold.building import Config
from sence_bench.experiment.fold.fitting import CERTAIN
from sence_bench.experiment.fold.model import fit_model
from sence_bench.experiment.fold.splits import held_out_rows, training_rows
from sence_bench.protocol import Protocol
from sence_bench.solvers.platt import fit_sigmoid

_N_FOLDS = 5


def out_of_fold_scores(
    config: Config, X: Any, Y: np.ndarray, scaling: str, seed: int
) -> np.ndarray:
    """Each row's scores under a model that was fitted, scaling included, on the other folds."""
    scores = np.empty(Y.shape)
    (folds,) = held_out_rows(Protocol(n_folds=min(_N_FOLDS, len(Y)), cv_seed=seed), Y)
    for test_rows in folds:
        rows = training_rows(len(Y), test_rows)
        model = fit_model(config, None, X[rows], Y[rows], scaling, seed)
        scores[test_rows] = model.method.scores(model.scaler.transform(X[test_rows]))
    return scores


def fit_sigmoids(scores: np.ndarray, Y: np.ndarray) -> np.ndarray:
    """Each label's slope and offset, from scores to log-odds; 2 by labels."""
    lines = []
    for own, relevant in zip(scores.T, Y.T.astype(bool), strict=True):
        usable = np.abs(own) < CERTAIN  # the others stand for a label with one class in that fold
        slope = offset = 0.0
        if usable.any() and (spread := own[usable].std()):
            slope, offset = fit_sigmoid(own[usable] / spread, relevant[usable])
            slope /= spread
        if slope <= 0:  # the scores say nothing, and the label's frequency is the best guess
            slope, offset = 0.0, np.log((relevant.sum() + 0.5) / ((~relevant).sum() + 0.5))
        lines.append((slope, offset))
    return np.transpose(lines)


def f1_thresholds(scores: np.ndarray, Y: np.ndarray) -> np.ndarray:
    """For each label, the score above which its F1 is best; NaN if no row has the label.

    It lies midway between two scores. Of equally good thresholds it is the highest.
    """
    thresholds = np.full(Y.shape[1], np.nan)
    for label in np.flatnonzero(Y.any(axis=0)):
        values, groups, sizes = np.unique(
            -scores[:, label], return_inverse=True, return_counts=True
        )
        hits = np.bincount(groups, Y[:, label]).cumsum()
        last = (hits / (sizes.cumsum() + hits[-1])).argmax()
        thresholds[label] = -values[last : last + 2].mean() if last + 1 < len(values) else -np.inf
    return thresholds
