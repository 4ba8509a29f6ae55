"""Wrappers that give scikit-multilearn probabilities from any base learner, even on one class."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit, log_expit, softmax
from sklearn.base import BaseEstimator
from sklearn.utils import get_tags

from sence_bench._utils.errors import TooLarge
from sence_bench._utils.memory import GIB, memory_limit
from sence_bench.algorithms.base_learner import (
    fit_binary,
    fit_learner,
    fresh_learner,
    learner_bytes,
)
from sence_bench.splitting import Splitter, rows_where

# scikit-multilearn passes a learner no mask, so this value marks an unknown label in its column.
UNKNOWN = -1


@dataclass(eq=False, repr=False)
class _Guarded(BaseEstimator):
    base_learner: Any
    seed: int = 0
    groups: np.ndarray | None = None
    sigmoid: str = "rising"


class BinaryLearner(_Guarded):
    """A classifier of one 0/1 label, with two columns of probabilities even for one class."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> "BinaryLearner":
        rows = rows_where(y != UNKNOWN)
        splitter = Splitter(len(y), self.groups).take(rows)
        labels = y[rows] == 1
        self.model_ = fit_binary(
            self.base_learner, X[rows], labels, splitter, self.seed, self.sigmoid
        )
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return expit(np.outer(self.model_.log_odds(X), [-1, 1]))

    def predict(self, X: np.ndarray) -> np.ndarray:
        return (self.model_.log_odds(X) > 0).astype(int)


class PatternLearner(_Guarded):
    """A classifier whose classes 0, 1, … stand for label sets. There may be only one.

    A learner that is binary or gives no probabilities is fitted to each class against the rest,
    and the calibrated probabilities are scaled to sum to 1.
    """

    def fit(self, X: np.ndarray, y: np.ndarray) -> "PatternLearner":
        n_sets = int(y.max()) + 1
        needed = self.peak_bytes(len(y), X.shape[1], n_sets)
        if needed > memory_limit():
            raise TooLarge(
                f"{n_sets} distinct label sets need about {needed / GIB:.1f} GiB, which is more "
                "than is available; use algorithm=rakel or fewer rows"
            )
        self.joint_ = None
        self.models_ = []
        splitter = Splitter(len(y), self.groups)
        if n_sets > 1 and self._takes_all_classes():
            with warnings.catch_warnings():
                # Label sets are often nearly as many as rows, and are classes all the same.
                warnings.filterwarnings("ignore", "The number of unique classes")
                learner = fresh_learner(self.base_learner, len(y), self.seed)
                self.joint_ = fit_learner(learner, X, y, splitter)
        else:
            self.models_ = [
                fit_binary(self.base_learner, X, y == pattern, splitter, self.seed, self.sigmoid)
                for pattern in range(n_sets)
            ]
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        if self.joint_ is not None:
            return self.joint_.predict_proba(X)
        log_odds = np.column_stack([model.log_odds(X) for model in self.models_])
        return softmax(log_expit(log_odds), axis=1)

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.predict_proba(X).argmax(axis=1)

    def peak_bytes(self, n_samples: int, n_features: int, n_classes: int) -> int:
        if not self._takes_all_classes():
            return learner_bytes(self.base_learner, n_samples, n_features, n_models=n_classes)
        # L-BFGS keeps some 35 copies of the weights, and a tree up to 2n rows of class counts.
        per_class = 8 * (40 * n_features + 4 * n_samples)
        return n_classes * per_class + learner_bytes(self.base_learner, n_samples, n_features, 1)

    def _takes_all_classes(self) -> bool:
        learner = fresh_learner(self.base_learner, 1, self.seed)
        tags = get_tags(learner).classifier_tags
        return hasattr(learner, "predict_proba") and (tags is None or tags.multi_class)
