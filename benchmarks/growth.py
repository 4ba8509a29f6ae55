"""How SENCE's and LIFT's costs grow with the rows and the features, on synthetic data."""

from typing import Any

import numpy as np

from benchmarks.measuring import MIB, measure, print_row
from sence_bench import LIFT, SENCE
from sence_bench.model.inner_folds import FoldData

_SHARES = np.array([0.2, 0.05, 0.01])  # of the rows, that have each label
_N_FACTORS = 20


class _GramMatrix:
    """XXᵀ for the training rows, and its counterpart for the test rows."""

    def fit(self, X: np.ndarray, Y: np.ndarray) -> "_GramMatrix":
        self.X_, self.gram_ = X, X @ X.T
        return self

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        return X @ self.X_.T


def synthetic(n_samples: int, n_features: int, shares: np.ndarray = _SHARES) -> FoldData:
    """The same hidden factors and labels for any number of features, at the same distances."""
    rng = np.random.default_rng(0)
    factors = rng.normal(size=(n_samples + n_samples // 9, _N_FACTORS))
    alone, first, second = (
        factors[:, (np.arange(len(shares)) + shift) % _N_FACTORS] for shift in (0, 3, 6)
    )
    strength = alone + first * second + rng.normal(size=alone.shape)
    Y = (strength > np.quantile(strength, 1 - shares, axis=0).diagonal()).astype(int)
    mixing = rng.normal(size=(_N_FACTORS, n_features)) / _N_FACTORS**0.5
    X = (factors @ mixing + 0.5 * rng.normal(size=(len(factors), n_features))) / n_features**0.5
    return FoldData(X[:n_samples], Y[:n_samples], X[n_samples:])


def _methods() -> list[Any]:
    return [LIFT(random_state=0), SENCE(random_state=0)]


def features() -> None:
    """1,000 rows and three labels, as the features grow"""
    print_row("Features", "Gram matrix", "LIFT", "SENCE", header=True)
    for n_features in (100, 500, 2000, 10_000):
        data = synthetic(1000, n_features)
        print_row(f"{n_features:,}", *(measure(m, data) for m in [_GramMatrix(), *_methods()]))


def rows() -> None:
    """100 features and three labels, as the rows grow"""
    print_row("Rows", "LIFT", "Its estimate", "SENCE", "Its estimate", header=True)
    for n_samples in (2400, 7500, 24_000):
        data = synthetic(n_samples, 100)
        cells: list[object] = []
        for method in _methods():
            cells += measure(method, data), f"{method._peak_bytes(n_samples, 100, 3) / MIB:.0f} MiB"
        print_row(f"{n_samples:,}", *cells)
