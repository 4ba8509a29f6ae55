"""One fit and its predictions."""

import random
import time
import warnings
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np
from sklearn.utils import get_tags

from sence_bench.errors import InputError
from sence_bench.experiment.fold.building import Config, build, is_ours
from sence_bench.experiment.fold.scaling import FoldData, dense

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


def scores_of(model: Any, X: Any, n_labels: int) -> np.ndarray:
    """Finite scores from ``decision_function`` or, failing that, ``predict_proba``."""
    method = "decision_function" if hasattr(model, "decision_function") else "predict_proba"
    output, n_samples = getattr(model, method)(X), X.shape[0]
    if _is_one_array_per_label(output, n_labels):
        classes: Any = getattr(model, "classes_", None)
        if not isinstance(classes, list | tuple) or len(classes) != n_labels:
            classes = [None] * n_labels
        output = np.column_stack(list(map(_positive_column, output, classes)))
    output = dense(output).astype(np.float64)
    if n_labels == 1 and output.shape == (n_samples, 2):  # it was taken for a binary problem
        output = output[:, 1]
    scores = _rows_by_labels(output, (n_samples, n_labels), method)
    if n_bad := np.count_nonzero(~np.isfinite(scores)):
        raise InputError(
            f"{method} returned NaN or infinity for {n_bad} of {scores.size} scores; "
            "it must return finite numbers"
        )
    return scores


def labels_of(model: Any, X: Any, scores: np.ndarray) -> np.ndarray:
    """The model's own predictions, or else its scores above 0 or its probabilities above ½."""
    if not hasattr(model, "predict"):
        return scores > (0.0 if hasattr(model, "decision_function") else 0.5)
    labels = _rows_by_labels(dense(model.predict(X)), scores.shape, "predict")
    if (others := labels[~np.isin(labels, (-1, 0, 1))]).size:
        raise InputError(f"predict returned {others[0]}; it must return 0 or 1 for each label")
    return labels > 0


def _is_one_array_per_label(output: Any, n_labels: int) -> bool:
    if isinstance(output, np.ndarray):
        return output.ndim == 3 and len(output) == n_labels
    if not isinstance(output, list | tuple) or len(output) != n_labels:
        return False
    return not any(isinstance(part, list) for part in output)  # nested lists are rows


def _positive_column(values: Any, classes: Any) -> np.ndarray:
    """One label's scores from a column per class. There is one if training saw one class."""
    values = dense(values)
    if values.ndim == 1:
        return values
    only_negatives = classes is not None and np.ravel(classes).tolist() == [0]
    return np.zeros(len(values)) if only_negatives else values[:, -1]


def _rows_by_labels(values: np.ndarray, shape: tuple[int, ...], method: str) -> np.ndarray:
    if values.ndim == 1 and shape[1] == 1:
        values = values[:, None]
    if values.shape != shape:
        raise InputError(
            f"{method} returned shape {values.shape}; it must return rows by labels, {shape}"
        )
    return values
