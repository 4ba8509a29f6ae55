"""Imputation and scaling, fitted on the training rows alone."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from sence_bench._utils.arrays import dense


class Scaler:
    """Fills gaps with the training means, and scales. Sparse rows stay sparse where they can."""

    def __init__(self, X: Any, scaling: str) -> None:
        self._means = _column_means(X)
        self._is_sparse = sparse.issparse(X)  # whether the output is
        self._scaler: Any = None
        if scaling == "none":
            return
        X = self._filled(X)
        if scaling == "minmax" and self._is_sparse:
            extremes = np.vstack([dense(X.min(axis=0)), dense(X.max(axis=0))])
            self._scaler = MinMaxScaler().fit(extremes)
            # Scaling keeps a column's zeros only if its least value is 0. The output stays sparse
            # if that holds for over nine tenths of the columns.
            self._is_sparse = np.count_nonzero(extremes[0]) < X.shape[1] / 10
        else:
            scaler = MinMaxScaler() if scaling == "minmax" else StandardScaler()
            self._scaler = scaler.fit(dense(X))
            self._is_sparse = False

    def transform(self, X: Any) -> Any:
        X = self._filled(X)
        if not self._is_sparse:
            return dense(X) if self._scaler is None else self._scaler.transform(dense(X))
        X = sparse.csr_matrix(X, copy=True)
        if self._scaler is not None:
            X.data *= self._scaler.scale_[X.indices]
            if self._scaler.min_.any():
                ones = sparse.csr_matrix(np.ones((X.shape[0], 1)))
                X = X + ones @ sparse.csr_matrix(self._scaler.min_)
        return X

    def _filled(self, X: Any) -> Any:
        gaps = np.isnan(X.data if sparse.issparse(X) else X)
        if not gaps.any():
            return X
        if not sparse.issparse(X):
            return np.where(gaps, self._means, X)
        X = X.copy()
        X.data[gaps] = self._means[X.indices[gaps]]
        return X


def _column_means(X: Any) -> np.ndarray:
    """Each column's mean, ignoring gaps. It is 0 for a column that has only gaps."""
    if sparse.issparse(X):
        gaps = np.isnan(X.data)
        n_features = X.shape[1]
        sums = np.bincount(X.indices, np.where(gaps, 0, X.data), n_features)
        n_gaps = np.bincount(X.indices[gaps], minlength=n_features)
    else:
        gaps = np.isnan(X)
        sums = X.sum(axis=0, where=~gaps)
        n_gaps = gaps.sum(axis=0)
    return sums / np.maximum(X.shape[0] - n_gaps, 1)
