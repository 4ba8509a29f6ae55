"""What many fits of a base learner on the whole feature matrix add to a method's memory."""

from typing import Any

from sklearn.ensemble import RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from sence_bench.algorithms.base_learner import fresh_learner
from sence_bench.algorithms.linear_svm import LinearSVM


def learner_bytes(base_learner: Any, n_samples: int, n_features: int, n_models: int) -> int:
    """On the high side for the named learners. Of any other, little can be known."""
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
