"""Weights that even out the features' spreads, for the rivals with one penalty or one distance.

After min-max scaling, a feature with a long tail varies far less than the others, and such a
method would hardly use it.
"""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.preprocessing import StandardScaler

from sence_bench._utils.arrays import dense


def standardising_weights(X: Any, power: float) -> np.ndarray:
    """Each feature's spread to the power of −``power``: all 1 for 0, and equal spreads for 1.

    The spread is two standard deviations or, for a feature with only two values, their distance.
    So a rare word or category is not blown up.
    """
    statistics = StandardScaler(with_mean=False).fit(X)
    low = dense(X.min(axis=0)).ravel()
    high = dense(X.max(axis=0)).ravel()
    # The variance reaches this bound only if every value is the lowest or the highest.
    greatest_variance = (high - statistics.mean_) * (statistics.mean_ - low)
    has_two_values = (high > low) & np.isclose(statistics.var_, greatest_variance, atol=0)
    spreads = np.where(has_two_values, high - low, 2 * statistics.scale_)
    return spreads**-power


def weighted(X: Any, weights: np.ndarray) -> Any:
    """``X`` with each column multiplied by its weight. A sparse matrix stays sparse."""
    return X @ sparse.diags(weights) if sparse.issparse(X) else X * weights
