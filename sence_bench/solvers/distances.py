"""Squared distances between rows: the one matrix that serves every label and every clustering.

It is the Gram matrix in a form that does not depend on the origin, and so survives rounding to
float32. For a centre c = Σ wₐxₐ with Σ wₐ = 1,

    ‖x − c‖² = Σ wₐ‖x − xₐ‖² − ½ ΣΣ wₐw_b‖xₐ − x_b‖²,

so no later step depends on the number of features.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import row_norms, safe_sparse_dot

from sence_bench._utils.errors import InputError
from sence_bench.solvers.jit import kernel

_BLOCK = 512
_SPARSE_BELOW = 0.03
_WIDEST_DENSE = 10_000
_MANY_FULL_COLUMNS = 32
# Beyond this, sums of squared distances overflow float32.
_LARGEST_NORM = 1e14


def stays_sparse(n_samples: int, n_features: int, n_stored: int) -> bool:
    """Dense products are faster, unless nearly all entries are zero. Text is too wide for them."""
    return n_features > _WIDEST_DENSE or n_stored <= _SPARSE_BELOW * n_samples * n_features


class Anchors:
    """The training rows, from which all distances are measured."""

    def __init__(self, X: Any) -> None:
        if sparse.issparse(X) and not stays_sparse(X.shape[0], X.shape[1], X.nnz):
            X = X.toarray()
        self._origin = None if sparse.issparse(X) else X.mean(axis=0)
        self.X = X.copy() if self._origin is None else X - self._origin
        self._norms = _checked_norms(self.X)

    def squared_distances(self) -> np.ndarray:
        """The squared distances among the anchors: symmetric, and exactly 0 for duplicates."""
        n_samples = self.X.shape[0]
        squared = np.empty((n_samples, n_samples), np.float32)
        for start in range(0, n_samples, _BLOCK):
            block = slice(start, start + _BLOCK)
            earlier = slice(0, start)
            rows = self.X[block]
            norms = self._norms[block]
            own = _squared(rows, norms, rows, norms)
            squared[block, block] = np.maximum(own, own.T)
            if start:
                across = _squared(rows, norms, self.X[earlier], self._norms[earlier])
                squared[block, earlier] = across
                squared[earlier, block] = across.T
        return squared

    def squared_distances_to(self, queries: Any) -> np.ndarray:
        """The squared distances, anchors by queries."""
        if self._origin is not None:
            queries = (queries.toarray() if sparse.issparse(queries) else queries) - self._origin
        return _squared(self.X, self._norms, queries, _checked_norms(queries))


@dataclass(frozen=True)
class Points:
    """Some rows of a data set: point i has row and column ``rows[i]`` of ``squared``."""

    squared: np.ndarray
    rows: np.ndarray

    @classmethod
    def select(cls, squared: np.ndarray, rows: np.ndarray) -> "Points":
        # The kernels read whole rows of the matrix, so a smaller copy is faster, unless it would
        # hold nearly all of them.
        if len(rows) > 0.85 * len(squared):
            return cls(squared, rows)
        return cls(submatrix(squared, rows), np.arange(len(rows)))

    def __len__(self) -> int:
        return len(self.rows)

    def to_centre(self) -> np.ndarray:
        """Each point's squared distance from the mean of all."""
        to_all = _cluster_sums(self.squared, self.rows, np.zeros_like(self.rows), 1)[0, self.rows]
        return (to_all - to_all.mean() / 2) / len(self)


def with_one_hot(points: Points, partitions: np.ndarray) -> Points:
    """The points with each partition (runs by points) joined to their features, coded one-hot."""
    squared = submatrix(points.squared, points.rows)
    _add_disagreement(squared, partitions.astype(np.int32))
    return Points(squared, np.arange(len(points)))


@dataclass(frozen=True)
class Centres:
    """The cluster means of a partition of the anchors. An anchor marked −1 is in no cluster."""

    clusters: np.ndarray
    sizes: np.ndarray
    spreads: np.ndarray  # each cluster's mean squared distance from its centre

    @classmethod
    def fit_transform(
        cls, squared: np.ndarray, clusters: np.ndarray
    ) -> tuple["Centres", np.ndarray]:
        """The centres of ``clusters``, and the anchors' own distances to them."""
        clusters = clusters.astype(np.int64)
        members = np.flatnonzero(clusters >= 0)
        sizes = np.bincount(clusters[members])
        sums = _cluster_sums(squared, np.arange(len(squared)), clusters, len(sizes))
        within = np.bincount(clusters[members], sums[clusters[members], members])
        centres = cls(clusters, sizes, within / (2.0 * sizes**2))
        return centres, _roots(sums, sizes, centres.spreads).T

    def transform(self, squared: np.ndarray) -> np.ndarray:
        """Euclidean distances, queries by centres, from squared ones, anchors by queries."""
        sums = _cluster_sums(squared, np.arange(len(squared)), self.clusters, len(self.sizes))
        return _roots(sums, self.sizes, self.spreads).T


def _checked_norms(X: Any) -> np.ndarray:
    norms = row_norms(X, squared=True)
    if norms.max() > _LARGEST_NORM**2:
        raise InputError(f"features beyond {_LARGEST_NORM:g} in size must be scaled first")
    return norms


def _squared(A: Any, a_norms: np.ndarray, B: Any, b_norms: np.ndarray) -> np.ndarray:
    return _from_products(np.ascontiguousarray(_products(A, B)), a_norms, b_norms)


def _products(A: Any, B: Any) -> np.ndarray:
    """ABᵀ. Full columns among sparse ones, such as embeddings beside words, are left to BLAS."""
    if sparse.issparse(A) and sparse.issparse(B):
        full = np.bincount(A.indices, minlength=A.shape[1]) > A.shape[0] / 2
        if full.sum() >= _MANY_FULL_COLUMNS:
            products = A[:, full].toarray() @ B[:, full].toarray().T
            return products + safe_sparse_dot(A[:, ~full], B[:, ~full].T, dense_output=True)
    return safe_sparse_dot(A, B.T, dense_output=True)


@kernel
def _from_products(products: np.ndarray, a_norms: np.ndarray, b_norms: np.ndarray) -> np.ndarray:
    squared = np.empty(products.shape, np.float32)
    for a in range(len(a_norms)):
        for b in range(len(b_norms)):
            both = a_norms[a] + b_norms[b]
            value = both - 2 * products[a, b]
            squared[a, b] = value if value > 1e-13 * both else 0.0  # less is rounding error
    return squared


@kernel
def submatrix(squared: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """``squared[rows][:, rows]``."""
    result = np.empty((len(rows), len(rows)), np.float32)
    for a in range(len(rows)):
        source = squared[rows[a]]
        for b in range(len(rows)):
            result[a, b] = source[np.uint32(rows[b])]
    return result


@kernel
def _add_disagreement(squared: np.ndarray, partitions: np.ndarray) -> None:
    for a in range(len(squared)):
        row = squared[a]
        for run in range(len(partitions)):
            clusters = partitions[run]
            own = partitions[run, a]
            for b in range(len(row)):
                row[b] += np.float32(2) if clusters[b] != own else np.float32(0)


@kernel
def _cluster_sums(
    squared: np.ndarray, rows: np.ndarray, clusters: np.ndarray, n_clusters: int
) -> np.ndarray:
    # In float64: a rare label's SVM looks for small differences between sums of thousands.
    sums = np.zeros((n_clusters, squared.shape[1]))
    for anchor in range(len(clusters)):
        if clusters[anchor] < 0:
            continue
        target = sums[clusters[anchor]]
        source = squared[rows[anchor]]
        for query in range(len(source)):
            target[query] += source[query]
    return sums


@kernel
def _roots(sums: np.ndarray, sizes: np.ndarray, spreads: np.ndarray) -> np.ndarray:
    """Turn cluster sums into distances, in place."""
    for cluster in range(len(sizes)):
        row = sums[cluster]
        share = 1 / sizes[cluster]
        spread = spreads[cluster]
        for query in range(len(row)):
            row[query] = np.sqrt(max(row[query] * share - spread, 0.0))
    return sums
