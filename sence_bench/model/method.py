"""Fitting any scikit-learn-style estimator, and getting rows by labels out of it."""

import sys
import time
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import expit

from sence_bench._utils.arrays import dense
from sence_bench._utils.errors import InputError
from sence_bench.model.building import Config, build, is_ours
from sence_bench.model.inputs import Input, can_use, input_of
from sence_bench.model.seeding import seed_global_generators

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

    def has_calibrated_scores(self, X: Any) -> bool:
        """Whether its scores are its own probabilities, or their log-odds, on these rows."""
        if not hasattr(self.estimator, "predict_proba"):
            return False
        scores, probabilities = self.scores(X[:20]), self.probabilities(X[:20])
        forms = scores.clip(0, 1), expit(scores)
        return any(np.allclose(probabilities, form, atol=1e-6) for form in forms)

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
            return self._numbers(method, getattr(X, "iloc", X)[[*range(n_samples), 0]])[:-1]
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


def fit_method(
    config: Config, seed: int, X: Any, Y: np.ndarray, known: np.ndarray | None = None, **facts: Any
) -> FittedMethod:
    """Fit a new estimator on rows that are preprocessed already.

    It gets ``known``, and each of the ``facts`` such as ``groups``, if it can use them.
    """
    only_class = np.where((Y[0] == Y).all(axis=0), Y[0], _VARIES)
    varying = only_class == _VARIES

    def fit(labels: np.ndarray) -> FittedMethod:
        mask = None if known is None else known[:, labels]
        estimator, seconds = _fit(config, seed, X, Y[:, labels], {"known": mask, **facts})
        return FittedMethod(estimator, only_class, labels, seconds)

    if varying.all() or not varying.any() or is_ours(build(config, seed)):
        return fit(np.ones_like(varying))
    try:
        method = fit(np.ones_like(varying))
        sample = X[:10]  # some methods fail on such a label only when they predict
        method.labels(sample, method.scores(sample))
    except ValueError:
        # Many of scikit-learn's classifiers refuse a label with one class, as rare ones often are.
        method = fit(varying)
        warnings.warn(
            "the method refuses labels with one class in the training fold, so those were left "
            "out of the fit and predicted as that class",
            stacklevel=2,
        )
    return method


def _fit(
    config: Config, seed: int, X: Any, Y: np.ndarray, facts: dict[str, Any]
) -> tuple[Any, float]:
    """The fitted estimator, and the seconds that its fit took."""
    had_torch = "torch" in sys.modules
    seed_global_generators(seed)  # a constructor may draw a network's weights
    estimator = build(config, seed)
    arguments = {
        name: value.copy()
        for name, value in facts.items()
        if value is not None and can_use(estimator, name)
    }
    features, labels = _own_copy(estimator, X), np.array(Y, dtype=np.int64, order="C")
    seed_global_generators(seed)
    started = time.perf_counter()
    estimator.fit(features, labels, **arguments)
    if not had_torch and "torch" in sys.modules and not is_ours(estimator):
        return _fit(config, seed, X, Y, facts)  # it imported PyTorch too late for the seed
    return estimator, time.perf_counter() - started


def _own_copy(estimator: Any, X: Any) -> Any:
    """A method that is not ours may write to its input, which the next call needs unchanged."""
    if is_ours(estimator):
        return X
    return dense(X) if sparse.issparse(X) and input_of(estimator) is Input.DENSE else X.copy()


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
