"""A whole model from unprocessed training rows."""

import time
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit
from sklearn import config_context
from threadpoolctl import threadpool_limits

from sence_bench.model.building import Config, with_values
from sence_bench.model.calibration import fit_sigmoids, out_of_fold_scores
from sence_bench.model.method import FittedMethod, fit_method
from sence_bench.model.rows import Preprocessor, Rows, preprocess
from sence_bench.model.thresholds import best_thresholds
from sence_bench.model.tuning import Winner, search


@dataclass(frozen=True)
class ModelConfig:
    """What to fit."""

    estimator: Config
    tuning: Config | None = None
    scaling: str = "none"
    thresholds: str | None = None  # the rule that sets them; by default the method's own are used
    probabilities: bool = False  # whether a method that has none is to be calibrated
    copies: str = "together"  # as cv.copies


@dataclass(frozen=True)
class Model:
    """A fitted model. Its methods take rows that the ``preprocessor`` has transformed."""

    preprocessor: Preprocessor
    method: FittedMethod
    tuned: dict[str, Any]  # the parameters that won the search, if there was one
    seconds: float  # of all fits, the inner ones included
    sigmoids: np.ndarray | None = None
    thresholds: np.ndarray | None = None

    def scores(self, X: Any) -> np.ndarray:
        return self.method.scores(X)

    def probabilities(self, X: Any) -> np.ndarray:
        if self.sigmoids is None:
            return self.method.probabilities(X)
        slopes, offsets = self.sigmoids
        return expit(slopes * self.scores(X) + offsets)

    def labels(self, X: Any, scores: np.ndarray | None = None) -> np.ndarray:
        """``scores`` are those of ``X``, if the caller has them already."""
        if self.thresholds is None:
            return self.method.labels(X, scores)
        return (self.scores(X) if scores is None else scores) > self.thresholds


def fold_seed(seed: int, repeat: int, fold: int) -> int:
    """The ``random_state`` of one fold's fits."""
    return int(np.random.SeedSequence([seed, repeat, fold]).generate_state(1)[0] >> 1)


def fit_model(config: ModelConfig, rows: Rows, seed: int) -> Model:
    """Tune, fit, calibrate and set thresholds, as far as the config asks, on these rows alone."""
    # Threads change the order of sums, and so the last bits of a result.
    with threadpool_limits(1), config_context(transform_output="default"):
        return _fit_model(config, rows, seed)


def _fit_model(config: ModelConfig, rows: Rows, seed: int) -> Model:
    preprocessor, X = preprocess(rows, config.scaling)
    started = time.perf_counter()
    winner = Winner({})
    if config.tuning:
        keep_scores = config.probabilities or config.thresholds is not None
        winner = search(config.estimator, config.tuning, rows, X, config.scaling, seed, keep_scores)
    seconds = time.perf_counter() - started

    estimator = with_values(config.estimator, winner.point)
    method = fit_method(estimator, seed, X, rows.Y, rows.groups)
    seconds += method.seconds
    needs_sigmoids = config.probabilities and not hasattr(method.estimator, "predict_proba")
    if not needs_sigmoids and config.thresholds is None:
        return Model(preprocessor, method, winner.point, seconds)

    started = time.perf_counter()
    scores = winner.out_of_fold_scores
    if scores is None:
        scores = out_of_fold_scores(estimator, config.tuning, rows, config.scaling, seed)
    sigmoids = None if method.has_calibrated_scores(X) else fit_sigmoids(scores, rows.Y)
    thresholds = None
    if config.thresholds:
        thresholds = best_thresholds(config.thresholds, scores, rows.Y, sigmoids)
    seconds += time.perf_counter() - started
    kept_sigmoids = sigmoids if needs_sigmoids else None
    return Model(preprocessor, method, winner.point, seconds, kept_sigmoids, thresholds)
