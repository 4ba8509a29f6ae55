"""A warning, before the fit, for features on a scale that spoils a method's result or speed."""

import warnings
from enum import Flag, auto
from typing import Any

import numpy as np
from scipy import sparse

# Generous, so that features scaled in any of the usual ways pass.
_NARROWEST = 0.1
_WIDEST = 100
_MOST_WIDTH_RATIO = 100
_MOST_WIDTHS_FROM_ZERO = 5


class Scale(Flag):
    """The changes of the features that a method is sensitive to."""

    NONE = 0
    BALANCE = auto()  # stretching one feature: any method that uses distances or one penalty
    SIZE = auto()  # stretching all features: one with a penalty or width in their units
    ORIGIN = auto()  # adding a constant: one without a bias, or whose solver then stalls
    ROUNDING = auto()  # shrinking all features: one that takes very close values for equal
    ALL = BALANCE | SIZE | ORIGIN


def warn_of_scale(method: str, X: Any, sensitive_to: Scale) -> None:
    problem = _problem(X, sensitive_to) if sensitive_to else None
    if problem:
        warnings.warn(
            f"{method} may be slow or inaccurate, since {problem}; scale the features first "
            "(MinMaxScaler in Python, scaling=minmax in a run)",
            stacklevel=3,
        )


def _problem(X: Any, sensitive_to: Scale) -> str | None:
    low = X.min(axis=0)
    high = X.max(axis=0)
    if sparse.issparse(X):
        low = low.toarray().ravel()
        high = high.toarray().ravel()
    widths = high - low
    from_zero = np.abs(np.clip(0, low, high))
    widest = widths.max()
    if widest == 0:
        return None
    typical = np.quantile(widths[widths > 0], 0.5, method="lower")
    if sparse.issparse(X):  # a word's weight is small, but a text has many of them
        typical = max(typical, _NARROWEST)
    if Scale.BALANCE in sensitive_to and widest > _MOST_WIDTH_RATIO * typical:
        return f"column {widths.argmax()} has over {_MOST_WIDTH_RATIO} times the typical range"
    if Scale.SIZE in sensitive_to and not _NARROWEST <= widest <= _WIDEST:
        return f"the widest feature's range is far {'above' if widest > 1 else 'below'} 1"
    if Scale.ROUNDING in sensitive_to and widest < _NARROWEST:
        return "the widest feature's range is far below 1"
    if Scale.ORIGIN in sensitive_to and from_zero.max() > _MOST_WIDTHS_FROM_ZERO * widest:
        return f"column {from_zero.argmax()} lies far from 0"
    return None
