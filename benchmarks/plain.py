"""The yardsticks: LIFT and SENCE as one would write them with scikit-learn and SciPy."""

import math
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.metrics import pairwise_distances

from sence_bench.algorithms.base_learner import BinaryModel, fit_binary
from sence_bench.splitting import Splitter
from tests.reference import sence as literal


class PlainLIFT:
    """``KMeans(n_init=1)``, ``pairwise_distances``, and ``SVC`` with five-fold Platt scaling."""

    ratio = 0.4

    def fit(self, X: Any, Y: np.ndarray) -> "PlainLIFT":
        X = _dense(X)
        self.models_: list[tuple[np.ndarray, BinaryModel]] = []
        for y in Y.T.astype(bool):
            centres = X[:1]
            if n_clusters := math.ceil(self.ratio * min(y.sum(), (~y).sum())):
                centres = np.vstack([self._centres(X[side], n_clusters) for side in (y, ~y)])
            features = pairwise_distances(X, centres)
            self.models_.append(
                (centres, fit_binary("libsvm", features, y, Splitter(len(y)), seed=0))
            )
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        X = _dense(X)
        return np.column_stack(
            [model.log_odds(pairwise_distances(X, centres)) for centres, model in self.models_]
        )

    def _centres(self, X: np.ndarray, n_clusters: int) -> np.ndarray:
        return KMeans(n_clusters, n_init=1, random_state=0).fit(X).cluster_centers_


class LiteralSENCE(PlainLIFT):
    """The same, with five clusterings and the mixture's d × d covariances."""

    def _centres(self, X: np.ndarray, n_clusters: int) -> np.ndarray:
        if not 1 < n_clusters < len(X):
            return super()._centres(X, n_clusters)
        runs = [KMeans(n_clusters, n_init=1, random_state=run).fit_predict(X) for run in range(5)]
        start = literal.consensus(X, np.array(runs), n_clusters)
        clusters = literal.mixture(X, start, runs, reg=1, max_iter=30, tol=1e-3)[0].argmax(axis=1)
        return np.array([X[clusters == cluster].mean(axis=0) for cluster in np.unique(clusters)])


def _dense(X: Any) -> np.ndarray:
    return X.toarray() if sparse.issparse(X) else X
