"""The ensemble's own members: LOOStack's second level over other learners, for tables and text."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from sence_bench.algorithms.logistic import Logistic
from sence_bench.algorithms.loo_stack import Learner, LeftOut, LOOStack, LOOStackForest, filled_in
from sence_bench.algorithms.views import Columns, Ranks, WeightedRanks
from sence_bench.solvers.relevance import MOST_ROWS, feature_weights
from sence_bench.solvers.stacking import rebalanced
from sence_bench.splitting import Splitter

N_FOLDS = 3


def plain_logistic() -> Logistic:
    """The ensemble's logistic regression, which does not follow that class's defaults."""
    return Logistic(C=2.0, calibrate=False, standardise=0.0, unit_variance=True)


class Stack(LOOStack):
    """LOOStack for rows whose artificial copies are gone. It keeps only its out-of-fold scores."""

    def _fit(self, X: Any, Y: np.ndarray, splitter: Splitter, known: np.ndarray) -> None:
        learners = self._learners(X, Y, splitter, known)
        self._level_two(learners, Y, known)
        scores = [left_out for _, left_out in learners]
        left_out = LeftOut(scores, Y, known, splitter, np.arange(len(Y)))
        self._out_of_fold = left_out.out_of_fold_log_odds(N_FOLDS)

    @property
    def out_of_fold_scores_(self) -> np.ndarray | None:
        return self._out_of_fold

    def _by_folds(
        self,
        fitted: Callable[[Any], Any],
        X: Any,
        Y: np.ndarray,
        splitter: Splitter,
        known: np.ndarray,
    ) -> Learner:
        """A learner that has no closed form for leaving a row out. ``fitted`` gets its rows."""
        targets = filled_in(Y, known)
        if splitter.n_groups == 1:
            return fitted(slice(None)), np.tile(targets.mean(axis=0), (len(Y), 1))
        n_folds = min(N_FOLDS, splitter.n_groups)
        folds = splitter.folds(n_folds, check_random_state(self.random_state))
        scores = np.empty(Y.shape)
        for fold in folds:
            scores[fold.test] = fitted(fold.train).predict(X[fold.test])
        test_rows = [fold.test for fold in folds]
        return fitted(slice(None)), rebalanced(scores, targets, test_rows)


class TableStack(Stack, LOOStackForest):
    """``LOOStackForest`` with two more ridges, on the features' ``Ranks``."""

    _n_learners = 5

    def _level_one(
        self, X: Any, Y: np.ndarray, splitter: Splitter, rng: np.random.RandomState
    ) -> list[Learner]:
        learners = super()._level_one(X, Y, splitter, rng)
        ranks = Ranks(X)
        landmarks = self._landmarks(len(Y), rng)
        kernels = [(0.3, True), (3.0, False)]
        for ridge, scores in self._ridges(ranks.transform(X), Y, splitter, landmarks, kernels):
            learners.append((_OnView(ranks, ridge), scores))
        return learners

    def _peak_bytes(self, n_samples: int, n_features: int, n_labels: int) -> int:
        on_ranks = 40 * n_samples * n_features
        return on_ranks + super()._peak_bytes(n_samples, n_features, n_labels)


class RelevanceStack(Stack):
    """Level one is a kernel ridge on the features' ranks, each weighted by its relevance.

    The weights are learnt from the labels, so the training rows' scores come from inner folds.
    """

    _takes_sparse = False

    def _learners(
        self, X: Any, Y: np.ndarray, splitter: Splitter, known: np.ndarray
    ) -> list[Learner]:
        rng = check_random_state(self.random_state)
        ranks = Ranks(X)
        ranked = ranks.uncentred(X)

        def fitted(rows: Any) -> _OnView:
            targets = filled_in(Y[rows], known[rows])
            factors = feature_weights(ranked[rows], targets, rng)
            landmarks = self._landmarks(len(targets), rng)
            no_groups = Splitter(len(targets))  # its own left-out scores are not used
            weighted = ranked[rows] * factors
            ((ridge, _),) = self._ridges(weighted, targets, no_groups, landmarks, [(0.3, False)])
            return _OnView(WeightedRanks(ranks, factors), ridge)

        return [self._by_folds(fitted, X, Y, splitter, known)]

    def _peak_bytes(self, n_samples: int, n_features: int, n_labels: int) -> int:
        on_ranks = 48 * n_samples * n_features + 24 * min(n_samples, MOST_ROWS) ** 2
        return on_ranks + super()._peak_bytes(n_samples, n_features, n_labels)


@dataclass(eq=False, repr=False)
class TextStack(Stack):
    """Level one has the kernel ridge and a logistic regression, each on its own columns."""

    _n_learners = 2

    _: KW_ONLY
    ridge_columns: Any = None
    logistic_columns: Any = None

    def _learners(
        self, X: Any, Y: np.ndarray, splitter: Splitter, known: np.ndarray
    ) -> list[Learner]:
        for_ridge = Columns(self.ridge_columns)
        ((ridge, left_out),) = super()._learners(for_ridge.transform(X), Y, splitter, known)

        for_logistic = Columns(self.logistic_columns)
        words = for_logistic.transform(X)

        def fitted(rows: Any) -> _Probabilities:
            model = plain_logistic()
            model._fit(words[rows], Y[rows], splitter.take(rows), known[rows])
            return _Probabilities(model)

        logistic, out_of_fold = self._by_folds(fitted, words, Y, splitter, known)
        return [
            (_OnView(for_ridge, ridge), left_out),
            (_OnView(for_logistic, logistic), out_of_fold),
        ]

    def _sparse_peak_bytes(
        self, n_samples: int, n_features: int, n_labels: int, n_stored: int
    ) -> int:
        shape = n_samples, n_features, n_labels, n_stored
        return super()._sparse_peak_bytes(*shape) + plain_logistic()._sparse_peak_bytes(*shape)


@dataclass(frozen=True)
class _OnView:
    """A regressor that was fitted on the features' ranks, or on some of their columns."""

    view: Ranks | WeightedRanks | Columns
    regressor: Any

    def predict(self, X: Any) -> np.ndarray:
        return self.regressor.predict(self.view.transform(X))


@dataclass(frozen=True)
class _Probabilities:
    model: Logistic

    def predict(self, X: Any) -> np.ndarray:
        return self.model._probabilities(X)
