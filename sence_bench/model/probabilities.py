"""A method's own probabilities for rows that it has just scored."""

import warnings
from typing import Any

import numpy as np
from scipy.special import expit

from sence_bench._utils.errors import InputError
from sence_bench.algorithms.adapter import FittedMethod

_N_SAMPLE_ROWS = 8
_ROUNDING = 1e-6  # enough for a method that computes in single precision


def own_probabilities(method: FittedMethod, X: Any, scores: np.ndarray) -> np.ndarray | None:
    """What ``predict_proba`` gives for ``X``, whose ``scores`` are at hand; None without it.

    If it fails, or leaves 0 to 1, the result is None with a warning: the scores are still of use.
    """
    if not hasattr(method.estimator, "predict_proba"):
        return None
    try:
        return checked_probabilities(method, X, scores)
    except Exception as error:  # the user's code may raise anything
        cause = f"predict_proba raised {type(error).__name__}: {error}"
        if isinstance(error, InputError):
            cause = str(error)
        warnings.warn(f"the metrics that need probabilities are missing: {cause}", stacklevel=2)
        return None


def checked_probabilities(method: FittedMethod, X: Any, scores: np.ndarray) -> np.ndarray:
    """The same for a caller that cannot do without them, and so wants the error."""
    probabilities = _probabilities(method, X, scores)
    if probabilities.min() < -_ROUNDING or probabilities.max() > 1 + _ROUNDING:
        raise InputError("predict_proba returned values outside 0 to 1")
    return probabilities.clip(0, 1)


def _probabilities(method: FittedMethod, X: Any, scores: np.ndarray) -> np.ndarray:
    """Predict all rows again only if a sample shows that the scores do not give the answer."""

    def as_they_are(values: np.ndarray) -> np.ndarray:
        return np.where(method.fitted, values, values > 0)  # a label left out has ±CERTAIN

    if not hasattr(method.estimator, "decision_function"):
        return as_they_are(scores)
    if len(scores) <= 2 * _N_SAMPLE_ROWS:
        return method.probabilities(X)
    sample = getattr(X, "iloc", X)[_sample_rows(scores[:, method.fitted])]
    sample_scores = method.scores(sample)
    sample_probabilities = method.probabilities(sample)
    conversions = [
        convert
        for convert in (as_they_are, expit)
        if np.allclose(convert(sample_scores), sample_probabilities, rtol=_ROUNDING, atol=0)
    ]
    return conversions[0](scores) if conversions else method.probabilities(X)


def _sample_rows(scores: np.ndarray) -> np.ndarray:
    """Evenly spaced rows, and those with the extreme scores, where any clipping would show."""
    spaced = np.linspace(0, len(scores) - 1, _N_SAMPLE_ROWS, dtype=int)
    lowest = scores.min(axis=1).argmin()
    highest = scores.max(axis=1).argmax()
    return np.unique([*spaced, lowest, highest])
