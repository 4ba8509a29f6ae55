"""A whole model from unprocessed training rows."""

import time
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import expit
from sklearn import config_context
from threadpoolctl import threadpool_limits

from sence_bench.algorithms.adapter import FittedMethod
from sence_bench.algorithms.inputs import input_of
from sence_bench.model.building import Config, build, with_values
from sence_bench.model.inner_folds import HeldOutScores, InnerFolds
from sence_bench.model.method import fit_method
from sence_bench.model.out_of_fold import OutOfFold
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
    near_copies: bool = False  # whether near copies stay together too
    unknown: str | None = None  # "negative" lets a method train on unknown labels as 0


@dataclass(frozen=True)
class Model:
    """A fitted model. Its methods take rows that the ``preprocessor`` has transformed."""

    preprocessor: Preprocessor
    method: FittedMethod
    tuned: dict[str, Any]  # the parameters that won the search, if there was one
    seconds: float  # of the fit and the search
    sigmoids: np.ndarray | None = None  # only if the method has no probabilities of its own
    thresholds: np.ndarray | None = None
    out_of_fold: OutOfFold | None = None
    out_of_fold_seconds: float = 0.0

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
        if scores is None:
            scores = self.scores(X)
        return scores > self.thresholds

    def with_thresholds(self, rule: str | None) -> "Model":
        """The same fit, with the cuts that the rule chooses on its out-of-fold scores."""
        if rule is None:
            return replace(self, thresholds=None)
        assert self.out_of_fold is not None
        return replace(self, thresholds=best_thresholds(rule, self.out_of_fold))


def fold_seed(seed: int, repeat: int, fold: int) -> int:
    """The ``random_state`` of one fold's fits."""
    return int(np.random.SeedSequence([seed, repeat, fold]).generate_state(1)[0] >> 1)


def fit_model(config: ModelConfig, rows: Rows, seed: int) -> Model:
    """Tune, fit and calibrate, as far as the config asks, on these rows alone.

    The model keeps the out-of-fold scores that the config's thresholds need. Setting those
    thresholds is a step of its own.
    """
    # Threads change the order of sums, and so the last bits of a result.
    with threadpool_limits(1), config_context(transform_output="default"):
        return _fit_model(config, rows, seed)


def _fit_model(config: ModelConfig, rows: Rows, seed: int) -> Model:
    if config.near_copies:  # sought among these rows alone, so that no test row has a say
        rows = rows.with_near_copies()
    wanted = input_of(build(config.estimator, seed))
    n_folds = config.tuning["folds"] if config.tuning else _N_INNER_FOLDS
    folds = InnerFolds(rows, n_folds, config.scaling, wanted, seed)
    preprocessor, X = preprocess(rows, config.scaling, wanted)
    keeps_scores = config.probabilities or config.thresholds is not None

    started = time.perf_counter()
    winner = Winner({})
    if config.tuning:
        winner = search(config.estimator, config.tuning, folds, X, keeps_scores)
    search_seconds = time.perf_counter() - started

    estimator = with_values(config.estimator, winner.point)
    method = fit_method(estimator, seed, X, rows.Y, **preprocessor.facts_about(rows))
    model = Model(preprocessor, method, winner.point, search_seconds + method.seconds)
    if not keeps_scores:
        return model

    started = time.perf_counter()
    needs_sigmoids = config.probabilities and not hasattr(method.estimator, "predict_proba")
    held_out = winner.held_out or _free_scores(method, X, rows)
    if held_out is None:
        if not needs_sigmoids and config.thresholds is None:
            return model
        held_out = folds.scores(estimator)
    out_of_fold = OutOfFold.of(held_out, rows)
    return replace(
        model,
        sigmoids=out_of_fold.sigmoids if needs_sigmoids else None,
        out_of_fold=out_of_fold,
        out_of_fold_seconds=time.perf_counter() - started,
    )


def _free_scores(method: FittedMethod, X: Any, rows: Rows) -> HeldOutScores | None:
    """The out-of-fold scores that a method has made in its own fit, if it has."""
    if rows.times is not None:  # the method's own splits do not follow time
        return None
    scores = method.out_of_fold_scores()
    if scores is None:
        return None
    return HeldOutScores(scores, method.has_calibrated_scores(X))
