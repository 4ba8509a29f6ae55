"""The forms in which the ensemble's members see the features. None of them reads a label."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.preprocessing import QuantileTransformer, normalize

from sence_bench._utils.arrays import dense

_N_QUANTILES = 200


@dataclass(frozen=True)
class Columns:
    """Some of the columns."""

    positions: np.ndarray | None = None  # None for all

    def transform(self, X: Any) -> Any:
        return X if self.positions is None else X[:, self.positions]


class Quantiles:
    """Replaces each value by its quantile in its column, which no skew or outlier distorts.

    Columns of 0 and 1 stay as they are, and so do any that are not among ``columns``.
    """

    def __init__(self, X: Any, columns: np.ndarray | None = None) -> None:
        is_numeric = _has_values_besides_0_and_1(X)
        self._columns = np.flatnonzero(is_numeric if columns is None else is_numeric & columns)
        self._quantiles = QuantileTransformer(
            n_quantiles=min(_N_QUANTILES, X.shape[0]), subsample=None
        )
        if len(self._columns):
            self._quantiles.fit(dense(X[:, self._columns]))

    def transform(self, X: Any) -> Any:
        n_replaced = len(self._columns)
        if not n_replaced:
            return X
        quantiles = self._quantiles.transform(dense(X[:, self._columns]))
        if not sparse.issparse(X):
            replaced = X.copy()
            replaced[:, self._columns] = quantiles
            return replaced
        others = sparse.csr_matrix(X, copy=True)
        others.data[np.isin(others.indices, self._columns)] = 0
        new = sparse.csr_matrix(quantiles)
        return others + sparse.csr_matrix(
            (new.data, self._columns[new.indices], new.indptr), X.shape
        )


class Ranks:
    """The features' quantiles, centred, in rows of unit length.

    A column is divided by the square root of its standard deviation, so that a rare word counts
    for more.
    """

    def __init__(self, X: np.ndarray) -> None:
        self._quantiles = Quantiles(X)
        ranks = self._quantiles.transform(X)
        self._centre = ranks.mean(axis=0)
        deviations = ranks.std(axis=0)
        self._weights = 1 / np.sqrt(np.where(deviations > 0, deviations, np.inf))

    def transform(self, X: np.ndarray) -> np.ndarray:
        return normalize((self._bounded(X) - self._centre) * self._weights)

    def uncentred(self, X: np.ndarray) -> np.ndarray:
        """The weighted quantiles alone, in which zeros stay zeros."""
        return self._bounded(X) * self._weights

    def _bounded(self, X: np.ndarray) -> np.ndarray:
        # A new row may have a 3 where the training rows had only 0 and 1.
        return self._quantiles.transform(X).clip(0, 1)


@dataclass(frozen=True)
class WeightedRanks:
    """Uncentred ranks, with a factor for each column."""

    ranks: Ranks
    factors: np.ndarray

    def transform(self, X: np.ndarray) -> np.ndarray:
        return self.ranks.uncentred(X) * self.factors


def _has_values_besides_0_and_1(X: Any) -> np.ndarray:
    if not sparse.issparse(X):
        return ((X != 0) & (X != 1)).any(axis=0)
    is_other = (X.data != 0) & (X.data != 1)
    return np.bincount(X.indices[is_other], minlength=X.shape[1]) > 0
