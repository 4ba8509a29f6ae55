"""A whole model from unprocessed training rows."""

import time
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit
from sklearn import config_context
from threadpoolctl import threadpool_limits

from sence_bench.algorithms.adapter import FittedMethod
from sence_bench.algorithms.inputs import input_of
from sence_bench.model.building import Config, build, with_values
from sence_bench.model.calibration import fit_sigmoids
from sence_bench.model.inner_folds import InnerFolds
from sence_bench.model.method import fit_method
from sence_bench.model.preprocessing import Preprocessor, preprocess
from sence_bench.model.rows import Rows
from sence_bench.model.thresholds import best_thresholds
from sence_bench.model.tuning import Winner, search

_N_INNER_FOLDS = 5  # unless a search has its own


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
    wanted = input_of(build(config.estimator, seed))
    n_folds = config.tuning["folds"] if config.tuning else _N_INNER_FOLDS
    folds = InnerFolds(rows, n_folds, config.scaling, wanted, seed)
    preprocessor, X = preprocess(rows, config.scaling, wanted)

    started, winner = time.perf_counter(), Winner({})
    if config.tuning:
        keep_scores = config.probabilities or config.thresholds is not None
        winner = search(config.estimator, config.tuning, folds, X, keep_scores)
    seconds = time.perf_counter() - started

    estimator = with_values(config.estimator, winner.point)
    method = fit_method(estimator, seed, X, rows.Y, **preprocessor.facts_about(rows))
    seconds += method.seconds
    needs_sigmoids = config.probabilities and not hasattr(method.estimator, "predict_proba")
    if not needs_sigmoids and config.thresholds is None:
        return Model(preprocessor, method, winner.point, seconds)

    started, scores = time.perf_counter(), winner.out_of_fold_scores
    if scores is None:
        scores = folds.scores(estimator)
    sigmoids = None if method.has_calibrated_scores(X) else fit_sigmoids(scores, rows.Y, rows.known)
    thresholds = None
    if config.thresholds:
        thresholds = best_thresholds(config.thresholds, scores, rows.Y, sigmoids, rows.known)
    seconds += time.perf_counter() - started
    kept_sigmoids = sigmoids if needs_sigmoids else None
    return Model(preprocessor, method, winner.point, seconds, kept_sigmoids, thresholds)
