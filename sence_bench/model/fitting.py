"""A whole model from unprocessed training rows."""

import time
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import expit, logit
from sklearn import config_context
from threadpoolctl import threadpool_limits

from sence_bench._utils.errors import InputError
from sence_bench.algorithms.adapter import FittedMethod
from sence_bench.algorithms.inputs import input_of
from sence_bench.model.building import Config, build, with_values
from sence_bench.model.inner_folds import HeldOutScores, InnerFolds
from sence_bench.model.method import fit_method
from sence_bench.model.out_of_fold import OutOfFold
from sence_bench.model.preprocessing import Preprocessor, preprocess
from sence_bench.model.rows import Rows
from sence_bench.model.thresholds import as_scores, best_thresholds
from sence_bench.model.tuning import Winner, search
from sence_bench.threshold_rules import ThresholdRule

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

    @property
    def needs_out_of_fold(self) -> bool:
        """For a rule to choose thresholds on, or to give probabilities to a method without."""
        if self.thresholds is not None and not ThresholdRule.parse(self.thresholds).is_given:
            return True
        needs_probabilities = self.probabilities or self.thresholds is not None
        return needs_probabilities and not hasattr(build(self.estimator, seed=0), "predict_proba")


@dataclass(frozen=True)
class Model:
    """A fitted model. Its methods take rows that the ``preprocessor`` has transformed."""

    preprocessor: Preprocessor
    method: FittedMethod
    tuned: dict[str, Any]  # the parameters that won the search, if there was one
    seconds: float  # of the fit and the search
    sigmoids: np.ndarray | None = None  # only if the method has no probabilities of its own
    thresholds: np.ndarray | None = None  # on the scores, if a rule has chosen them
    given_cuts: np.ndarray | None = None  # on the probabilities, if the user has given them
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
        if self.given_cuts is not None:
            return self.probabilities(X) > self.given_cuts
        if self.thresholds is None:
            return self.method.labels(X, scores)
        if scores is None:
            scores = self.scores(X)
        return scores > self.thresholds

    def given_cuts_as_scores(self, X: Any) -> np.ndarray | None:
        """None if the rows ``X`` show that the probabilities do not follow from the scores."""
        assert self.given_cuts is not None
        meaning = self.method.meaning_of_scores(X)
        if self.sigmoids is not None or meaning == "log_odds":
            return as_scores(logit(self.given_cuts), self.sigmoids)
        return self.given_cuts if meaning == "probabilities" else None

    def with_thresholds(self, thresholds: str | None, label_names: list[str]) -> "Model":
        """The same fit with other cuts; with None, those of the method itself."""
        plain = replace(self, thresholds=None, given_cuts=None)
        if thresholds is None:
            return plain
        rule = ThresholdRule.parse(thresholds)
        if rule.is_given:
            return replace(plain, given_cuts=np.array(rule.given_cuts(label_names)))
        if self.out_of_fold is None:
            raise InputError(
                f"this model has no out-of-fold scores to choose thresholds on; give numbers, or "
                f"fit it with train(thresholds={thresholds!r}), after which any rule can be set"
            )
        return replace(plain, thresholds=best_thresholds(rule, self.out_of_fold, label_names))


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
    needs_scores = config.needs_out_of_fold
    # A model for new rows also keeps the scores that cost nothing, for thresholds set later.
    keeps_scores = needs_scores or config.probabilities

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
    has_probabilities = hasattr(method.estimator, "predict_proba")
    held_out = winner.held_out or _free_scores(method, X, rows)
    if held_out is None:
        if has_probabilities and not needs_scores:
            return model
        held_out = folds.scores(estimator)
    out_of_fold = OutOfFold.of(held_out, rows)
    return replace(
        model,
        sigmoids=None if has_probabilities else out_of_fold.sigmoids,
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
