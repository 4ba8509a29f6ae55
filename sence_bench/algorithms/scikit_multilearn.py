"""An adapter that gives scikit-multilearn's estimators the interface of ours."""

import inspect
import math
import random
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass
from importlib import import_module
from typing import Any, ClassVar

import numpy as np
from sklearn.utils import check_random_state
from sklearn.utils.metaestimators import available_if
from skmultilearn.problem_transform import LabelPowerset

from sence_bench._utils.arrays import dense
from sence_bench._utils.errors import InputError
from sence_bench._utils.rules import COUNT, OneOf
from sence_bench.algorithms.base import MultiLabelEstimator
from sence_bench.algorithms.base_learner import SIGMOID, BaseLearnerRule, learner_bytes
from sence_bench.algorithms.feature_scale import Scale
from sence_bench.algorithms.guarded_learners import UNKNOWN, BinaryLearner, PatternLearner
from sence_bench.splitting import Splitter

_HOMES = {
    "BinaryRelevance": "problem_transform",
    "ClassifierChain": "problem_transform",
    "LabelPowerset": "problem_transform",
    "RakelD": "ensemble",
    "RakelO": "ensemble",
    "LabelSpacePartitioningClassifier": "ensemble",
    "MajorityVotingClassifier": "ensemble",
}
_BROKEN = ("MLkNN", "BRkNNaClassifier", "BRkNNbClassifier", "MLARAM", "MLTSVM")
_PER_LABEL = ("BinaryRelevance", "ClassifierChain")
_WITHOUT_SCORES = ("RakelO", "MajorityVotingClassifier")
# The chance that a draw covers all labels falls exponentially with this number.
_MOST_UNCOVERED = 5
# More label sets than the catalogue's data have. The learner checks the true number in the fit.
_SETS_PER_LABEL = 100


@dataclass(eq=False, repr=False)
class ScikitMultilearn(MultiLabelEstimator):
    """An estimator of scikit-multilearn, given any base learner and a seed.

    Unlike the bare library, it takes labels that are constant in training and learners without
    probabilities, and returns dense arrays. The scores are the library's probabilities or, for a
    method that has none, its 0/1 predictions. Binary relevance and chains have ``predict_proba``.

    Parameters
    ----------
    method : str
        The name of the library's class: "BinaryRelevance", "ClassifierChain", "LabelPowerset",
        "RakelD", "RakelO", "LabelSpacePartitioningClassifier" or "MajorityVotingClassifier".
    options : dict or None
        Further arguments of that class, such as ``{"labelset_size": 4}``.
    base_learner : str or classifier
        "svm", "libsvm", "knn", "cart", "logistic", or a scikit-learn classifier. Where the classes
        are label sets, a learner that is binary or has no probabilities (both SVMs) is fitted to
        each set against the rest.
    random_state : int, RandomState or None
        Seeds the base learner and the library's own draws.
    sigmoid : "rising" or "libsvm"
        How Platt's sigmoid turns a base learner's margins into log-odds. "rising" keeps their
        order. "libsvm" may reverse it for a label, as the papers' programs do.

    Attributes
    ----------
    estimator_
        The library's fitted estimator.

    Notes
    -----
    Label powerset predicts the most probable set, and scores a label by the total probability of
    the sets that hold it. RakelO and MajorityVotingClassifier have no probabilities. RakelD fails
    on sets of unequal size, so its labels are padded with empty ones. The library's MLkNN, BRkNN,
    MLARAM and MLTSVM do not run with today's scikit-learn and SciPy, and are refused.
    """

    _sensitive_to = Scale.ALL
    _rules: ClassVar = {
        "method": OneOf(*_HOMES),
        "base_learner": BaseLearnerRule(),
        "sigmoid": SIGMOID,
    }

    method: str = "BinaryRelevance"
    options: Mapping[str, Any] | None = None
    base_learner: Any = "svm"
    random_state: Any = None
    sigmoid: str = "rising"

    @property
    def _leaves_out_unknown(self) -> bool:
        return self.method == "BinaryRelevance" and "classifier" not in (self.options or {})

    def _fit(self, X: np.ndarray, Y: np.ndarray, splitter: Splitter, known: np.ndarray) -> None:
        seed = int(check_random_state(self.random_state).randint(2**31 - 1))
        self.estimator_ = self._unfitted(seed, splitter.groups)
        Y = np.where(known, Y, UNKNOWN)
        if self.method == "RakelD":
            # The library fails on label sets of unequal size, so empty labels fill the gaps.
            Y = np.pad(Y, [(0, 0), (0, -Y.shape[1] % self.estimator_.labelset_size)])
        with _seeded_draws(seed):
            self.estimator_.fit(X.copy(), Y)

    def _scores(self, X: np.ndarray) -> np.ndarray:
        if self.method in _WITHOUT_SCORES:
            return self._labels(X).astype(float)
        if self.method == "LabelPowerset":
            return self._powerset_marginals(X)
        return self._in_label_order(self.estimator_.predict_proba(X.copy()))

    def _labels(self, X: np.ndarray) -> np.ndarray:
        return self._in_label_order(self.estimator_.predict(X.copy())) > 0

    # The other methods predict the likeliest label set, which need not be the labels above ½.
    @available_if(lambda self: self.method in _PER_LABEL)
    def _probabilities(self, X: np.ndarray) -> np.ndarray:
        return self._scores(X)

    def _powerset_marginals(self, X: np.ndarray) -> np.ndarray:
        """The library's ``predict_proba``, whose loop over rows and sets is one matrix product."""
        n_sets = len(self.estimator_.reverse_combinations_)
        sets = self.estimator_.inverse_transform(np.arange(n_sets)).tocsr()
        return self.estimator_.classifier.predict_proba(X) @ sets

    def _in_label_order(self, output: Any) -> np.ndarray:
        output = dense(output).astype(float, copy=False)
        # A chain returns its columns in its own order.
        order = getattr(self.estimator_, "order", None)
        if order is not None:
            return output[:, np.argsort(list(order))]
        return output[:, : self.n_labels_]

    def _unfitted(self, seed: int, groups: np.ndarray | None = None) -> Any:
        library_class = self._library_class()
        wrapper = BinaryLearner if self.method in _PER_LABEL else PatternLearner
        learner = wrapper(self.base_learner, seed, groups, self.sigmoid)
        names = inspect.signature(library_class).parameters
        if "clusterer" in names:
            learner = LabelPowerset(learner)
        injected = {name: learner for name in ("classifier", "base_classifier") if name in names}
        return library_class(**injected | deepcopy(dict(self.options or {})))

    def _library_class(self) -> Any:
        return getattr(import_module(f"skmultilearn.{_HOMES[self.method]}"), self.method)

    def _check_parameters(self) -> None:
        if self.method in _BROKEN:
            raise InputError(
                f"scikit-multilearn's {self.method} does not run with today's scikit-learn and "
                "SciPy; for a nearest-neighbour method use algorithm=mlknn"
            )
        super()._check_parameters()
        if not isinstance(self.options, Mapping | None):
            raise InputError(f"{self.method}: options must be a mapping, not {self.options!r}")
        options = self.options or {}
        names = inspect.signature(self._library_class()).parameters
        if unknown := [name for name in options if name not in names]:
            raise InputError(f"{self.method} has no option {unknown[0]}; it has {', '.join(names)}")
        for name in ("clusterer", "model_count"):
            if name in names and options.get(name) is None:
                raise InputError(f"{self.method} needs the option {name}")
        for name in ("labelset_size", "model_count"):
            value = options.get(name, 1)
            if not COUNT.accepts(value):
                raise InputError(f"{self.method}: {name} must be {COUNT}, not {value!r}")

    def _check_shape(self, n_samples: int, n_features: int, n_labels: int) -> None:
        order = (self.options or {}).get("order")
        if order is not None and sorted(np.ravel(order)) != list(range(n_labels)):
            raise InputError(
                f"{self.method}: order must list each label from 0 to {n_labels - 1} once"
            )
        if self.method == "RakelO" and not _can_draw_label_sets(self._unfitted(0), n_labels):
            raise InputError(
                f"RakelO cannot draw enough distinct label sets to cover {n_labels} labels; "
                "change model_count or labelset_size, or use algorithm=rakel"
            )

    def _peak_bytes(self, n_samples: int, n_features: int, n_labels: int) -> int:
        width = n_features + n_labels
        # The library goes back and forth between dense and sparse copies.
        copies = 80 * n_samples * width
        if self.method == "LabelPowerset":
            n_sets = min(n_samples, 2**n_labels, _SETS_PER_LABEL * n_labels)
            return copies + PatternLearner(self.base_learner).peak_bytes(n_samples, width, n_sets)
        return copies + learner_bytes(self.base_learner, n_samples, width, n_models=n_labels)


def _can_draw_label_sets(rakel: Any, n_labels: int) -> bool:
    """Whether RakelO can finish drawing its label sets.

    It draws model_count + 1 distinct ordered sets, again and again until they cover all labels.
    """
    n_sets = rakel.model_count + 1
    size = rakel.labelset_size
    if n_sets > math.perm(n_labels, size) or n_sets * size < n_labels:
        return False
    expected_uncovered = n_labels * (1 - size / n_labels) ** n_sets
    return expected_uncovered < _MOST_UNCOVERED


@contextmanager
def _seeded_draws(seed: int) -> Iterator[None]:
    """Seed Python's global generator, which the library draws from, and restore it afterwards."""
    state = random.getstate()
    random.seed(seed)
    try:
        yield
    finally:
        random.setstate(state)
