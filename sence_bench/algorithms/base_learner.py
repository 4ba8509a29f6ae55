"""Base learners: their names, their memory, and how any of them gives one label's log-odds."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.utils.validation import has_fit_parameter

from sence_bench._utils.rules import OneOf
from sence_bench.algorithms.linear_svm import LinearSVM
from sence_bench.solvers.platt import fit_rising_sigmoid, fit_sigmoid, held_out_margins
from sence_bench.splitting import Splitter

# A probability of 0 or 1 maps here, and so does a label with one class in training.
LOG_ODDS_BOUND = 50.0

_NAMES = ("svm", "libsvm", "knn", "cart", "cart_merged", "logistic", "forest")

# The values of a method's ``sigmoid``. LIBSVM's rule is there to reproduce published results.
_SIGMOID_FITS = {"rising": fit_rising_sigmoid, "libsvm": fit_sigmoid}
SIGMOID = OneOf(*_SIGMOID_FITS)


def gives_scores(value: Any) -> bool:
    """Whether it is a scikit-learn estimator with probabilities or margins."""
    scores = hasattr(value, "predict_proba") or hasattr(value, "decision_function")
    return scores and hasattr(value, "get_params") and not isinstance(value, type)


class BaseLearnerRule:
    """What a ``base_learner`` parameter accepts."""

    def accepts(self, value: Any) -> bool:
        return value in _NAMES if isinstance(value, str) else gives_scores(value)

    def as_estimator(self, value: Any) -> Any:
        """A new learner for one of the names, and anything else as it is."""
        return _as_estimator(value)

    def __str__(self) -> str:
        return f"one of {', '.join(_NAMES)}, or a scikit-learn classifier that gives scores"


def _as_estimator(base_learner: Any) -> Any:
    # Each is imported when it is asked for, since all of them would slow the start of every run.
    match base_learner:
        case "svm":
            return LinearSVM()
        case "libsvm":
            from sklearn.svm import SVC

            # LIBSVM's own cap, which scikit-learn lifts: rounding can make it cycle for ever.
            return SVC(kernel="linear", max_iter=10**7)
        case "knn":
            from sklearn.neighbors import KNeighborsClassifier

            return KNeighborsClassifier(n_neighbors=10)
        case "cart":
            from sklearn.tree import DecisionTreeClassifier

            return DecisionTreeClassifier()
        case "cart_merged":
            from sence_bench.algorithms.merged_tree import MergedTree

            return MergedTree(min_samples_split=10)
        case "logistic":
            from sklearn.linear_model import LogisticRegression

            return LogisticRegression(max_iter=1000)
        case "forest":
            from sklearn.ensemble import RandomForestClassifier

            return RandomForestClassifier()
    return base_learner


def fresh_learner(base_learner: Any, n_samples: int, seed: int) -> Any:
    """An unfitted copy. It gets ``seed`` if it has none, and at most ``n_samples`` neighbours."""
    learner = clone(_as_estimator(base_learner))
    for name, value in learner.get_params().items():
        if name.endswith("random_state") and value is None:
            learner.set_params(**{name: seed})
        elif name.endswith("n_neighbors") and value is not None and value > n_samples:
            learner.set_params(**{name: n_samples})
    return learner


@dataclass(frozen=True)
class BinaryModel:
    """One label's model, which gives log-odds.

    With no ``learner`` they are the constant ``offset``. With a ``slope`` they are
    ``slope * margin + offset``. Otherwise they come from the learner's own probabilities.
    """

    learner: Any = None
    slope: float | None = None
    offset: float = 0.0

    def log_odds(self, X: Any) -> np.ndarray:
        if self.learner is None:
            return np.full(X.shape[0], self.offset)
        if type(self.learner) is LinearSVM:
            scores = self.learner._log_odds(X)
        elif self.slope is not None:
            scores = self.slope * self.learner.decision_function(X) + self.offset
        else:
            with np.errstate(divide="ignore"):
                log_probability = np.log(self.learner.predict_proba(X))
            scores = log_probability[:, 1] - log_probability[:, 0]
        # Just inside the bound, so that a label never seen ranks strictly last.
        return np.clip(scores, 1 - LOG_ODDS_BOUND, LOG_ODDS_BOUND - 1)


def fit_learner(learner: Any, X: Any, y: np.ndarray, splitter: Splitter) -> Any:
    """Fit a classifier, and hand it the groups if its ``fit`` names them."""
    if splitter.groups is not None and has_fit_parameter(learner, "groups"):
        learner.fit(X, y, groups=splitter.groups)
    else:
        learner.fit(X, y)
    return learner


def fit_binary(
    base_learner: Any, X: Any, y: np.ndarray, splitter: Splitter, seed: int, sigmoid: str = "rising"
) -> BinaryModel:
    """Fit one boolean label. A learner without probabilities gets Platt's sigmoid."""
    if y.all() or not y.any():
        return BinaryModel(offset=LOG_ODDS_BOUND if y.any() else -LOG_ODDS_BOUND)
    learner = fresh_learner(base_learner, len(y), seed)
    calibrate = _SIGMOID_FITS[sigmoid]
    # Checking the input again for each label would take longer than the fit of a rare one.
    if type(learner) is LinearSVM and isinstance(X, np.ndarray):
        if getattr(base_learner, "random_state", None) is not None:
            seed = learner._drawn_seed()
        return BinaryModel(learner._fit(X, y.astype(bool), splitter, seed, calibrate))
    fit_learner(learner, X, y.astype(int), splitter)
    if hasattr(learner, "predict_proba"):
        return BinaryModel(learner)

    def refit(held_out: np.ndarray) -> np.ndarray:
        rest = ~held_out
        model = fit_learner(clone(learner), X[rest], y[rest].astype(int), splitter.take(rest))
        return model.decision_function(X[held_out])

    if splitter.n_groups > 1:
        margins = held_out_margins(refit, y, splitter, seed)
    else:
        margins = learner.decision_function(X)
    slope, offset = calibrate(margins, y)
    return BinaryModel(learner, slope, offset)


def learner_bytes(base_learner: Any, n_samples: int, n_features: int, n_models: int) -> int:
    """The memory that ``n_models`` fits on all the features need.

    It is on the high side for the named learners, and only a guess for any other.
    """
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.svm import SVC

    learner = fresh_learner(base_learner, n_samples, seed=0)
    rows = 8 * n_samples * n_features
    small_models = n_models * (8 * n_features + 64 * n_samples)
    if isinstance(learner, LinearSVM):
        # Its float32 inner products, while they move to a larger matrix.
        return 3 * rows + small_models + 8 * n_samples**2
    if isinstance(learner, SVC):
        cache = min(4 * n_samples**2, int(learner.cache_size * 2**20))
        return (3 + n_models) * rows + small_models + cache
    if isinstance(learner, KNeighborsClassifier):
        return (3 + n_models) * rows + small_models
    if isinstance(learner, RandomForestClassifier):
        # A tree has up to 0.7 nodes of 80 bytes for each row.
        return 3 * rows + n_models * learner.n_estimators * 56 * n_samples
    return 3 * rows + small_models
