"""Evens out the features' spreads, for the rivals with one penalty or one distance for all.

After min-max scaling, a feature with a long tail varies far less than the others, and such a
method would hardly use it.
"""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.preprocessing import StandardScaler

from sence_bench._utils.arrays import dense
from sence_bench._utils.errors import InputError
from sence_bench.algorithms.calibrated import Calibrated

_LEAST_SHARE = 0.01  # of the widest spread


class Standardising(Calibrated):
    """A method that divides each feature by its spread to the power ``standardise``."""

    standardise: float
    _is_text: np.ndarray | None = None  # by column, if `fit` was told

    def fit(
        self, X: Any, y: Any, groups: Any = None, known: Any = None, column_kinds: Any = None
    ) -> "Standardising":
        """As for any method. ``column_kinds`` has "table", "tfidf" or "embedding" by column."""
        self._is_text = None if column_kinds is None else np.asarray(column_kinds) != "table"
        super().fit(X, y, groups, known)
        return self

    def _feature_weights(self, X: Any) -> np.ndarray:
        weights = _spreads(X) ** -self.standardise
        if self._is_text is None:
            return weights
        if self._is_text.shape != weights.shape:
            raise InputError(f"column_kinds must name each of the {len(weights)} columns")
        # Thousands of standardised terms would drown the other columns.
        return np.where(self._is_text, 1.0, weights)


def weighted(X: Any, weights: np.ndarray) -> Any:
    """``X`` with each column multiplied by its weight. A sparse matrix stays sparse."""
    return X @ sparse.diags(weights) if sparse.issparse(X) else X * weights


def _spreads(X: Any) -> np.ndarray:
    """Two standard deviations or, for a feature with only two values, their distance.

    So a rare category is not blown up, and an even one has the same spread by either rule.
    """
    statistics = StandardScaler(with_mean=False).fit(X)
    low = dense(X.min(axis=0)).ravel()
    high = dense(X.max(axis=0)).ravel()
    # The variance reaches this bound only if every value is the lowest or the highest.
    greatest_variance = (high - statistics.mean_) * (statistics.mean_ - low)
    has_two_values = np.isclose(statistics.var_, greatest_variance, atol=0)
    spreads = np.where(has_two_values, high - low, 2 * np.sqrt(statistics.var_))
    varies = high > low
    widest = spreads[varies].max(initial=0) or 1.0
    # A feature that varies little or not at all here may vary more in new rows, and must not
    # then outweigh all others.
    return np.where(varies, np.maximum(spreads, _LEAST_SHARE * widest), 2 * widest)
