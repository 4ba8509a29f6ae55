"""Scores and labels as rows by labels, from any of scikit-learn's output shapes."""

from typing import Any

import numpy as np

from sence_bench.errors import InputError
from sence_bench.experiment.preparation import dense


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
