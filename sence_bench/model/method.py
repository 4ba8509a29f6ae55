"""From a method's config to its fitted estimator: seeded, and spared labels that it refuses."""

import sys
import warnings
from typing import Any

import numpy as np

from sence_bench.algorithms.adapter import VARIES, FittedMethod, only_class_of
from sence_bench.algorithms.inputs import is_ours
from sence_bench.model.building import Config, build
from sence_bench.model.seeding import seed_global_generators


def fit_method(
    config: Config, seed: int, X: Any, Y: np.ndarray, known: np.ndarray | None = None, **facts: Any
) -> FittedMethod:
    """Fit a new estimator on rows that are preprocessed already.

    It gets ``known``, and each of the ``facts`` such as ``groups``, if it can use them.
    """

    def fit(labels: np.ndarray) -> FittedMethod:
        had_torch = "torch" in sys.modules
        seed_global_generators(seed)  # a constructor may draw a network's weights
        estimator = build(config, seed)
        seed_global_generators(seed)
        method = FittedMethod.fit(estimator, X, Y, labels, known, **facts)
        if not had_torch and "torch" in sys.modules and not is_ours(estimator):
            return fit(labels)  # it imported PyTorch itself, whose generator was thus not seeded
        return method

    varying = only_class_of(Y) == VARIES
    every_label = np.ones_like(varying)
    if varying.all() or not varying.any() or is_ours(build(config, seed)):
        return fit(every_label)

    # Many of scikit-learn's classifiers refuse a label with one class, as rare ones often are.
    try:
        method = fit(every_label)
        sample = X[:10]  # some fail on such a label only when they predict
        method.labels(sample, method.scores(sample))
    except ValueError:
        method = fit(varying)
        warnings.warn(
            "the method refuses labels with one class in the training fold, so those were left "
            "out of the fit and predicted as that class",
            stacklevel=2,
        )
    return method
