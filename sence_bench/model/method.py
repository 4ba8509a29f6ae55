"""Fitting any scikit-learn-style estimator, and getting rows by labels out of it."""

import random
import time
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.utils import get_tags

from sence_bench._utils.errors import InputError
from sence_bench.model.building import Config, build, is_ours
from sence_bench.model.scaling import dense

CERTAIN = 1e30  # the score of a label that was left out of the fit
_VARIES = -1


@dataclass(frozen=True)
class FittedMethod:
    estimator: Any
    only_class: np.ndarray  # for each label, its one class in training, or _VARIES
    fitted: np.ndarray  # which labels the estimator was given
    seconds: float = 0.0

    def scores(self, X: Any) -> np.ndarray:
        """Finite scores from ``decision_function`` or, failing that, ``predict_proba``."""
        has_margins = hasattr(self.estimator, "decision_function")
        scores = self._numbers("decision_function" if has_margins else "predict_proba", X)
        return self._for_all_labels(scores, -CERTAIN, CERTAIN)

    def probabilities(self, X: Any) -> np.ndarray:
        return self._for_all_labels(self._numbers("predict_proba", X), 0.0, 1.0)

    def labels(self, X: Any, scores: np.ndarray | None = None) -> np.ndarray:
        """The method's own predictions, or else its scores above 0 or its probabilities above ½."""
        if not hasattr(self.estimator, "predict"):
            scores = self.scores(X) if scores is None else scores
            return scores > (0.0 if hasattr(self.estimator, "decision_function") else 0.5)
        output = dense(self.estimator.predict(_own_copy(self.estimator, X)))
        labels = _rows_by_labels(output, (X.shape[0], int(self.fitted.sum())), "predict")
        others = labels[~np.isin(labels, (-1, 0, 1))]
        if others.size:
            raise InputError(f"predict returned {others[0]}; it must return 0 or 1 for each label")
        return self._for_all_labels(labels > 0, False, True)

    def _numbers(self, method: str, X: Any) -> np.ndarray:
        n_samples, only_class = X.shape[0], self.only_class[self.fitted]
        output = getattr(self.estimator, method)(_own_copy(self.estimator, X))
        if n_samples == len(only_class) and _is_one_array_per_label(output, n_samples):
            # These arrays could be rows as well as labels. One more row tells which.
            return self._numbers(method, X[[*range(n_samples), 0]])[:-1]
        if _is_one_array_per_label(output, len(only_class)):
            output = np.column_stack([_last_class(part) for part in output])
        elif len(only_class) == 1:  # it may have been taken for a binary problem
            output = _last_class(output)
        values = _rows_by_labels(dense(output).astype(float), (n_samples, len(only_class)), method)
        if method == "predict_proba":
            # For a label that no training row has, scikit-learn's only column is that of class 0.
            values[:, (only_class == 0) & (values == 1).all(axis=0)] = 0
        if n_bad := np.count_nonzero(~np.isfinite(values)):
            raise InputError(
                f"{method} returned NaN or infinity for {n_bad} of {values.size} scores; "
                "it must return finite numbers"
            )
        return values

    def _for_all_labels(self, values: np.ndarray, never: Any, always: Any) -> np.ndarray:
        if self.fitted.all():
            return values
        whole = np.tile(np.where(self.only_class == 1, always, never), (len(values), 1))
        whole[:, self.fitted] = values
        return whole


def fit_method(config: Config, seed: int, X: Any, Y: np.ndarray) -> FittedMethod:
    """Fit a new estimator on rows that are scaled already."""
    only_class = np.where((Y[0] == Y).all(axis=0), Y[0], _VARIES)
    estimator, varying = build(config, seed), only_class == _VARIES
    if is_ours(estimator) or varying.all() or not varying.any():
        return _fit(estimator, seed, X, Y, only_class, np.ones_like(varying))
    try:
        method = _fit(estimator, seed, X, Y, only_class, np.ones_like(varying))
        sample = X[:10]  # some methods fail on such a label only when they predict
        method.labels(sample, method.scores(sample))
    except ValueError:
        # Many of scikit-learn's classifiers refuse a label with one class, as rare ones often are.
        method = _fit(build(config, seed), seed, X, Y, only_class, varying)
        warnings.warn(
            "the method refuses labels with one class in the training fold, so those were left "
            "out of the fit and predicted as that class",
            stacklevel=2,
        )
    return method


def _fit(
    estimator: Any, seed: int, X: Any, Y: np.ndarray, only_class: np.ndarray, chosen: np.ndarray
) -> FittedMethod:
    X, Y = _own_copy(estimator, X), np.ascontiguousarray(Y[:, chosen], dtype=np.int64)
    random.seed(seed)  # for a method or a base learner that draws from the global generators
    np.random.seed(seed)  # noqa: NPY002
    started = time.perf_counter()
    estimator.fit(X, Y)
    return FittedMethod(estimator, only_class, chosen, time.perf_counter() - started)


def _own_copy(estimator: Any, X: Any) -> Any:
    """A method that is not ours may write to its input, which the next call needs unchanged."""
    if is_ours(estimator):
        return X
    try:
        takes_sparse = get_tags(estimator).input_tags.sparse
    except AttributeError:  # it, or a part of it, is not built on scikit-learn's BaseEstimator
        takes_sparse = False
    return X.copy() if takes_sparse or isinstance(X, np.ndarray) else dense(X)


def _is_one_array_per_label(output: Any, n_labels: int) -> bool:
    if isinstance(output, np.ndarray):
        return output.ndim == 3 and len(output) == n_labels
    if not isinstance(output, list | tuple) or len(output) != n_labels:
        return False
    return not any(isinstance(part, list) for part in output)  # nested lists are rows


def _last_class(values: Any) -> np.ndarray:
    """One label's scores, from a column for each class that training saw."""
    values = dense(values)
    return values[:, -1] if values.ndim == 2 and values.shape[1] <= 2 else values


def _rows_by_labels(values: np.ndarray, shape: tuple[int, ...], method: str) -> np.ndarray:
    if values.ndim == 1 and shape[1] == 1:
        values = values[:, None]
    if values.shape != shape:
        raise InputError(
            f"{method} returned shape {values.shape}; it must return rows by labels, {shape}"
        )
    return values
