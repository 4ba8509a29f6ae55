"""One fit and its predictions."""

import random
import time
import warnings
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np
from sklearn.utils import get_tags

from sence_bench.experiment.building import Config, build, is_ours
from sence_bench.experiment.outputs import labels_of, scores_of
from sence_bench.experiment.preparation import FoldData, dense

_CERTAIN = 1e30


@dataclass(frozen=True)
class Prediction:
    scores: np.ndarray
    labels: np.ndarray
    fit_seconds: float
    predict_seconds: float
    diagnostics: dict[str, Any]
    partitions: np.ndarray | None  # labels by training rows, from a method that clusters


def fit_and_predict(config: Config, seed: int, data: FoldData) -> Prediction:
    """Fit a new estimator on the training rows and apply it to the test rows."""
    model = build(config, seed)
    try:
        return _fit_and_predict(model, seed, data)
    except ValueError:
        varying = data.Y_train.any(axis=0) & ~data.Y_train.all(axis=0)
        if is_ours(model) or varying.all() or not varying.any():
            raise
    # Many of scikit-learn's classifiers refuse a label with one class, which rare labels often are.
    reduced = replace(data, Y_train=data.Y_train[:, varying])
    partial = _fit_and_predict(build(config, seed), seed, reduced)
    warnings.warn(
        "the method refuses labels with one class in the training fold, so those were left out "
        "of the fit and predicted as that class",
        stacklevel=2,
    )
    labels = np.tile(data.Y_train[0].astype(bool), (len(partial.labels), 1))
    scores = np.where(labels, _CERTAIN, -_CERTAIN)
    labels[:, varying], scores[:, varying] = partial.labels, partial.scores
    partitions = partial.partitions
    if partitions is not None:
        partitions = np.zeros(data.Y_train.T.shape, partitions.dtype)
        partitions[varying] = partial.partitions
    return replace(partial, scores=scores, labels=labels, partitions=partitions)


def _fit_and_predict(model: Any, seed: int, data: FoldData) -> Prediction:
    X_train, Y_train, X_test = data.X_train, data.Y_train.astype(np.int64), data.X_test
    random.seed(seed)  # for a method or a base learner that draws from the global generators
    np.random.seed(seed)  # noqa: NPY002
    if not is_ours(model):  # it may write to arrays that a grid search goes on to use
        X_train, X_test = X_train.copy(), X_test.copy()
        if not _takes_sparse(model):
            X_train, X_test = dense(X_train), dense(X_test)
    started = time.perf_counter()
    model.fit(X_train, Y_train)
    fitted = time.perf_counter()
    scores = scores_of(model, X_test, Y_train.shape[1])
    scored = time.perf_counter()
    labels = labels_of(model, X_test, scores)
    seconds = fitted - started, scored - fitted
    return Prediction(scores, labels, *seconds, _diagnostics(model), _partitions(model, Y_train))


def _takes_sparse(model: Any) -> bool:
    try:
        return get_tags(model).input_tags.sparse
    except AttributeError:  # it, or a part of it, is not built on scikit-learn's BaseEstimator
        return False


def _diagnostics(model: Any) -> dict[str, Any]:
    reported = getattr(model, "diagnostics_", None)
    return {
        str(name): value.item() if isinstance(value, np.generic) else value
        for name, value in (reported.items() if isinstance(reported, dict) else ())
        if isinstance(value, Real | np.bool_ | str)
    }


def _partitions(model: Any, Y_train: np.ndarray) -> np.ndarray | None:
    partitions = getattr(model, "partitions_", None)
    if not isinstance(partitions, np.ndarray) or partitions.dtype.kind not in "iu":
        return None
    return partitions if partitions.shape == Y_train.T.shape else None
