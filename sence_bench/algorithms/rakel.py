"""RAkEL: Tsoumakas, Katakis and Vlahavas, "Random k-labelsets for multilabel classification",
IEEE TKDE 2011."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from sklearn.utils import check_random_state, get_tags

from sence_bench._utils.rules import COUNT, Number, Rule
from sence_bench.algorithms.base import MultiLabelEstimator, check_model_count
from sence_bench.algorithms.base_learner import (
    BaseLearnerRule,
    fit_binary,
    fit_learner,
    fresh_learner,
)
from sence_bench.algorithms.feature_scale import Scale
from sence_bench.splitting import Splitter


@dataclass(eq=False, repr=False)
class RAkEL(MultiLabelEstimator):
    """Random k-labelsets: label powerset on small, overlapping, random subsets of the labels.

    Each subset's model votes for its likeliest pattern. A label's score is the share of its
    subsets that vote for it, or 0 if it is in none, and it is predicted from ½ up, as in Mulan.

    Parameters
    ----------
    subset_size : int
        The paper's k. At most all labels are used.
    n_subsets : int or None
        The paper's m. None is twice the number of labels. At most all subsets are used.
    base_learner : str or classifier
        Learns a subset's patterns as classes; one against the rest, if it is binary only.
    random_state : int, RandomState or None
        Draws the subsets and seeds the base learner.

    Notes
    -----
    This follows Mulan, except that Mulan refuses a subset as large as the label set. The LLRD paper
    names no base learner. The scores are coarse, so ranking metrics depend heavily on the rule for
    ties.
    """

    _needs_unit_range = True
    _sensitive_to = Scale.ALL
    _rules: ClassVar[Mapping[str, Rule]] = {
        "subset_size": COUNT,
        "n_subsets": Number(1, whole=True, optional=True),
        "base_learner": BaseLearnerRule(),
    }

    subset_size: int = 3
    n_subsets: int | None = None
    base_learner: Any = "logistic"
    random_state: Any = None

    def _fit(self, X: np.ndarray, Y: np.ndarray, splitter: Splitter) -> None:
        random = check_random_state(self.random_state)
        size, count = self._shape_for(Y.shape[1])
        drawn: set[tuple[int, ...]] = set()
        while len(drawn) < count:
            drawn.add(tuple(sorted(random.choice(Y.shape[1], size, replace=False))))
        self.subsets_ = np.array(sorted(drawn))
        self.models_ = [
            _Powerset(self.base_learner, X, Y[:, subset], splitter, random.randint(2**31 - 1))
            for subset in self.subsets_
        ]
        self.diagnostics_["uncovered_labels"] = Y.shape[1] - len(np.unique(self.subsets_))

    def _scores(self, X: np.ndarray) -> np.ndarray:
        votes = np.zeros((len(X), self.n_labels_))
        for subset, model in zip(self.subsets_, self.models_, strict=True):
            votes[:, subset] += model.predict(X)
        return votes / np.maximum(np.bincount(self.subsets_.ravel(), minlength=self.n_labels_), 1)

    def _labels(self, X: np.ndarray) -> np.ndarray:
        return self._scores(X) >= 0.5

    def _shape_for(self, n_labels: int) -> tuple[int, int]:
        size = min(self.subset_size, n_labels)
        return size, min(self.n_subsets or 2 * n_labels, math.comb(n_labels, size))

    def _check_shape(self, n_samples: int, n_features: int, n_labels: int) -> None:
        check_model_count(self, self._shape_for(n_labels)[1], "lower n_subsets")

    def _peak_bytes(self, n_samples: int, n_features: int, n_labels: int) -> int:
        size, count = self._shape_for(n_labels)
        n_classes = min(2**size, n_samples)
        fitting = n_samples * (24 * n_features + 48 * n_classes) + 400 * n_classes * n_features
        return fitting + count * (8 * n_classes * n_features + 4000)


class _Powerset:
    """A classifier whose classes are the label patterns seen in training."""

    def __init__(
        self, base_learner: Any, X: np.ndarray, Y: np.ndarray, splitter: Splitter, seed: int
    ) -> None:
        self._patterns, classes = np.unique(Y, axis=0, return_inverse=True)
        classes = classes.ravel()
        n_classes = len(self._patterns)
        learner = fresh_learner(base_learner, len(X), seed)
        tags = get_tags(learner).classifier_tags
        self._learner = None
        if n_classes == 2 or (n_classes > 2 and (tags is None or tags.multi_class)):
            self._learner = fit_learner(learner, X, classes, splitter)
        else:
            self._rivals = [
                fit_binary(base_learner, X, classes == c, splitter, seed) for c in range(n_classes)
            ]

    def predict(self, X: np.ndarray) -> np.ndarray:
        if self._learner is not None:
            return self._patterns[self._learner.predict(X)]
        return self._patterns[np.argmax([model.log_odds(X) for model in self._rivals], axis=0)]
