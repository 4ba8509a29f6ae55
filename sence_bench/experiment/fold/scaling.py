"""Imputation and scaling, fitted on the training rows alone."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from sence_bench.experiment.fold.splits import training_rows

SCALINGS = ("minmax", "none", "standard")


@dataclass(frozen=True)
class FoldData:
    """All that a method gets to see. The test rows' labels are not part of it."""

    X_train: Any
    Y_train: np.ndarray
    X_test: Any


def prepare(X: Any, Y: np.ndarray, test_rows: np.ndarray, scaling: str) -> FoldData:
    """Cut out one fold, fill its gaps with the training means, and scale it."""
    train_rows = training_rows(len(Y), test_rows)
    train, test = X[train_rows], X[test_rows]
    if np.isnan(X.data if sparse.issparse(X) else X).any():
        imputer = SimpleImputer(keep_empty_features=True).fit(train)
        train, test = imputer.transform(train), imputer.transform(test)
    if scaling != "none":
        train, test = _scaled(train, test, scaling)
    return FoldData(train, Y[train_rows], test)


def dense(values: Any) -> np.ndarray:
    return values.toarray() if sparse.issparse(values) else np.asarray(values)


def _scaled(train: Any, test: Any, scaling: str) -> tuple[Any, Any]:
    if scaling == "minmax" and sparse.issparse(train):
        extremes = np.vstack([dense(train.min(axis=0)), dense(train.max(axis=0))])
        if not extremes[0].any():  # zeros stay zeros, so the matrices can stay sparse
            factors = MinMaxScaler().fit(extremes).scale_
            return _times(train, factors), _times(test, factors)
    train, test = dense(train), dense(test)
    scaler = (MinMaxScaler() if scaling == "minmax" else StandardScaler()).fit(train)
    return scaler.transform(train), scaler.transform(test)


def _times(X: Any, factors: np.ndarray) -> Any:
    X = X.tocsr(copy=True)
    X.data *= factors[X.indices]
    return X
