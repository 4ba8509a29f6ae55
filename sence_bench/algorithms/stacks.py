"""The ensemble's own members: LOOStack with more learners at level one, for tables and for text."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from sklearn.preprocessing import QuantileTransformer, normalize
from sklearn.utils import check_random_state

from sence_bench.algorithms.logistic import Logistic
from sence_bench.algorithms.loo_stack import Learner, LeftOut, LOOStack, LOOStackForest, filled_in
from sence_bench.solvers.stacking import rebalanced
from sence_bench.splitting import Splitter

_N_QUANTILES = 200
_N_FOLDS = 3


class Stack(LOOStack):
    """Keeps the training rows' left-out log-odds, so the ensemble need not fit it a second time.

    Level two has seen those rows' labels, so ``left_out_`` is too good for choosing thresholds.
    ``out_of_fold_scores_`` is not.
    """

    def _fit(self, X: Any, Y: np.ndarray, splitter: Splitter, known: np.ndarray) -> None:
        # The ensemble has dropped the artificial copies already.
        learners = self._learners(X, Y, splitter, known)
        self.left_out_ = self._level_two(learners, Y, known)
        scores = [left_out for _, left_out in learners]
        self._left_out = LeftOut(scores, Y, known, splitter, np.arange(len(Y)))


class TableStack(Stack, LOOStackForest):
    """``LOOStackForest`` with two more ridges, on the features' ``Ranks``."""

    def _level_one(
        self, X: Any, Y: np.ndarray, splitter: Splitter, rng: np.random.RandomState
    ) -> list[Learner]:
        learners = super()._level_one(X, Y, splitter, rng)
        ranks = Ranks(X)
        ranked = ranks.transform(X)
        landmarks = self._landmarks(len(Y), rng)
        for penalty, gaussian in [(0.3, True), (3.0, False)]:
            ridge, scores = self._ridge(ranked, Y, splitter, landmarks, penalty, gaussian)
            learners.append((_OnView(ranks, ridge), scores))
        return learners

    def _peak_bytes(self, n_samples: int, n_features: int, n_labels: int) -> int:
        on_ranks = n_samples * (40 * n_features + 288 * n_labels)
        return on_ranks + super()._peak_bytes(n_samples, n_features, n_labels)


@dataclass(eq=False, repr=False)
class TextStack(Stack):
    """Level one has the kernel ridge and a logistic regression, each on its own columns."""

    _: KW_ONLY
    ridge_columns: Any = None
    logistic_columns: Any = None

    def _learners(
        self, X: Any, Y: np.ndarray, splitter: Splitter, known: np.ndarray
    ) -> list[Learner]:
        for_ridge = _Columns(self.ridge_columns)
        for_logistic = _Columns(self.logistic_columns)
        ((ridge, left_out),) = super()._learners(for_ridge.transform(X), Y, splitter, known)
        logistic, out_of_fold = self._logistic(for_logistic.transform(X), Y, splitter, known)
        return [
            (_OnView(for_ridge, ridge), left_out),
            (_OnView(for_logistic, logistic), out_of_fold),
        ]

    def _logistic(self, X: Any, Y: np.ndarray, splitter: Splitter, known: np.ndarray) -> Learner:
        """Logistic regression has no closed form for leaving a row out, so it uses inner folds."""

        def fitted(rows: Any) -> _Probabilities:
            model = Logistic(calibrate=False)
            model._fit(X[rows], Y[rows], splitter.take(rows), known[rows])
            return _Probabilities(model)

        n_folds = min(_N_FOLDS, splitter.n_groups)
        folds = splitter.folds(n_folds, check_random_state(self.random_state))
        scores = np.empty(Y.shape)
        for fold in folds:
            scores[fold.test] = fitted(fold.train).predict(X[fold.test])
        test_rows = [fold.test for fold in folds]
        return fitted(slice(None)), rebalanced(scores, filled_in(Y, known), test_rows)

    def _sparse_peak_bytes(
        self, n_samples: int, n_features: int, n_labels: int, n_stored: int
    ) -> int:
        shape = n_samples, n_features, n_labels, n_stored
        own = super()._sparse_peak_bytes(*shape) + 144 * n_samples * n_labels
        return own + Logistic()._sparse_peak_bytes(*shape)


class Ranks:
    """The features as ranks, which no skew or outlier distorts, in rows of unit length.

    A column is divided by the square root of its standard deviation, so that a rare word counts
    for more.
    """

    def __init__(self, X: np.ndarray) -> None:
        self._quantiles = QuantileTransformer(n_quantiles=min(_N_QUANTILES, len(X)), subsample=None)
        ranks = self._quantiles.fit_transform(X)
        self._centre = ranks.mean(axis=0)
        deviations = ranks.std(axis=0)
        self._weights = 1 / np.sqrt(np.where(deviations > 0, deviations, np.inf))

    def transform(self, X: np.ndarray) -> np.ndarray:
        return normalize((self._quantiles.transform(X) - self._centre) * self._weights)


@dataclass(frozen=True)
class _Columns:
    positions: np.ndarray | None  # None for all

    def transform(self, X: Any) -> Any:
        return X if self.positions is None else X[:, self.positions]


@dataclass(frozen=True)
class _OnView:
    """A regressor that was fitted on the features' ranks, or on some of their columns."""

    view: Ranks | _Columns
    regressor: Any

    def predict(self, X: Any) -> np.ndarray:
        return self.regressor.predict(self.view.transform(X))


@dataclass(frozen=True)
class _Probabilities:
    model: Logistic

    def predict(self, X: Any) -> np.ndarray:
        return self.model._probabilities(X)
