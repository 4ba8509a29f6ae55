"""Faster forms of ``distances.Anchors`` for rows that are mostly zeros, such as bags of words."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from sence_bench.solvers.distances import Anchors, _checked_norms, _from_products
from sence_bench.solvers.jit import kernel

_MOST_DENSITY = 0.1
_FEWEST_COLUMNS = 200
_MOST_COLUMNS = 10_000  # beyond this, the dense queries do not stay in the cache
_N_QUERIES = 128  # in a block
_FEW_QUERIES = 16


def anchors_of(X: Any) -> "Anchors | SparseAnchors":
    """The rows in the form from which distances are measured fastest."""
    n_rows, n_columns = X.shape
    if n_columns > _MOST_COLUMNS and sparse.issparse(X):
        return TextAnchors(X)
    n_stored = X.nnz if sparse.issparse(X) else np.count_nonzero(X)
    is_mostly_zeros = n_stored <= _MOST_DENSITY * n_rows * n_columns
    if is_mostly_zeros and _FEWEST_COLUMNS <= n_columns <= _MOST_COLUMNS:
        return SparseAnchors(X)
    return Anchors(X)


class TextAnchors(Anchors):
    """For a large vocabulary. A few queries read only the columns of their own words."""

    def squared_distances_to(self, queries: Any) -> np.ndarray:
        if queries.shape[0] > _FEW_QUERIES or not sparse.issparse(queries):
            return super().squared_distances_to(queries)
        products = (queries @ self._by_word).toarray()
        return _from_products(products.T.copy(), self._norms, _checked_norms(queries))

    @cached_property
    def _by_word(self) -> Any:
        return self.X.T.tocsr()

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_by_word"}


class SparseAnchors:
    """For up to some thousand columns.

    A block of queries is made dense, so that each stored value of an anchor meets all of them in
    one vectorised step. That is faster than a product of two dense matrices, or of two sparse ones.
    """

    def __init__(self, X: Any) -> None:
        self.X = _canonical(X)
        self._norms = _checked_norms(self.X)

    def squared_distances(self) -> np.ndarray:
        """The squared distances among the anchors: symmetric, and exactly 0 for duplicates."""
        return self._squared(self.X, self._norms, symmetric=True)

    def squared_distances_to(self, queries: Any) -> np.ndarray:
        """The squared distances, anchors by queries."""
        queries = _canonical(queries)
        return self._squared(queries, _checked_norms(queries), symmetric=False)

    def _squared(self, queries: Any, norms: np.ndarray, symmetric: bool) -> np.ndarray:
        squared = np.empty((len(self._norms), len(norms)), np.float32)
        anchors = _as_arrays(self.X, self._norms)
        _fill(squared, anchors, _as_arrays(queries, norms), self.X.shape[1], symmetric)
        return squared


def _canonical(X: Any) -> Any:
    """A copy in CSR format that has no two entries for one cell."""
    rows = sparse.csr_matrix(X, dtype=float, copy=True)
    rows.sum_duplicates()
    return rows


def _as_arrays(rows: Any, norms: np.ndarray) -> tuple[np.ndarray, ...]:
    return rows.indptr.astype(np.int64), rows.indices.astype(np.uint32), rows.data, norms


@kernel
def _fill(squared: np.ndarray, anchors: Any, queries: Any, n_columns: int, symmetric: bool) -> None:
    starts, columns, values, norms = anchors
    query_starts, query_columns, query_values, query_norms = queries
    dense = np.zeros((n_columns, _N_QUERIES))
    products = np.empty(_N_QUERIES)
    for first in range(0, len(query_norms), _N_QUERIES):
        count = min(_N_QUERIES, len(query_norms) - first)
        dense[:] = 0
        for query in range(count):
            for entry in range(query_starts[first + query], query_starts[first + query + 1]):
                dense[query_columns[entry], query] = query_values[entry]

        for anchor in range(first if symmetric else 0, len(norms)):
            products[:] = 0
            for entry in range(starts[anchor], starts[anchor + 1]):
                value = values[entry]
                column = dense[columns[entry]]
                for query in range(count):
                    products[query] += value * column[query]
            for query in range(count):
                both = norms[anchor] + query_norms[first + query]
                distance = both - 2 * products[query]
                if distance <= 1e-13 * both:  # rounding error
                    distance = 0.0
                squared[anchor, first + query] = distance
        if symmetric:
            for start in range(first, len(norms), _N_QUERIES):  # in tiles that stay in the cache
                for query in range(first, first + count):
                    for anchor in range(start, min(start + _N_QUERIES, len(norms))):
                        squared[query, anchor] = squared[anchor, query]
