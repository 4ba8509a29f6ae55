"""Exact nearest neighbours whose ties do not depend on rounding or on the batch."""

from typing import Any

import numpy as np
from scipy import sparse

from sence_bench.solvers.jit import kernel

_BLOCK_CELLS = 2**21
# Squared distances that agree in this many leading bits are a tie.
_TIE_BITS = 36


def nearest_neighbours(X: Any, k: int, queries: Any = None) -> np.ndarray:
    """Indices of each query's ``k`` nearest rows of ``X``, nearest first, ties to the lower index.

    Without ``queries``, the ``k`` nearest *other* rows of each row of ``X``.

    A matrix product gives ‖x‖² − 2 x·q quickly, but its rounding varies with a row's place in the
    matrix, which would split ties at random. So it only draws up a shortlist, with a margin for
    its error, and the order comes from the sums of squared differences.
    """
    X = _dense(X)
    own = queries is None
    queries = X if own else queries.tocsr() if sparse.issparse(queries) else queries
    if not 1 <= k <= len(X) - own:
        raise ValueError(f"k must be from 1 to {len(X) - own} for {len(X)} rows, not {k}")
    norms = np.einsum("ij,ij->i", X, X)
    relative_error = 8 * (X.shape[1] * np.finfo(float).eps + 2.0**-_TIE_BITS)
    neighbours = np.empty((queries.shape[0], k), dtype=np.intp)
    step = max(1, _BLOCK_CELLS // max(X.shape))
    for start in range(0, len(neighbours), step):
        block = _dense(queries[start : start + step])
        rough = (-2 * block) @ X.T
        rough += norms
        if own:
            np.fill_diagonal(rough[:, start:], np.inf)
        margin = relative_error * (np.einsum("ij,ij->i", block, block) + norms.max())
        limit = np.partition(rough, k - 1, axis=1)[:, k - 1] + margin
        # Negated, so that a distance lost to overflow stays on the list.
        shortlist = ~(rough > limit[:, np.newaxis])
        if own:
            np.fill_diagonal(shortlist[:, start:], False)
        _rank_shortlist(X, block, shortlist, neighbours[start : start + step])
    return neighbours


def search_bytes(n_samples: int, k: int) -> int:
    """The memory that a search among dense rows needs beyond its input, on the high side."""
    return 40 * max(min(_BLOCK_CELLS, n_samples**2), n_samples) + 8 * n_samples * (k + 4)


def _dense(X: Any) -> np.ndarray:
    return np.ascontiguousarray(X.toarray() if sparse.issparse(X) else X, dtype=np.float64)


@kernel
def _rank_shortlist(
    X: np.ndarray, queries: np.ndarray, shortlist: np.ndarray, neighbours: np.ndarray
) -> None:
    k = neighbours.shape[1]
    nearest = np.empty(k)
    for row in range(len(queries)):
        n_found = 0
        for candidate in range(len(X)):
            if not shortlist[row, candidate]:
                continue
            distance = 0.0
            for feature in range(X.shape[1]):
                distance += (X[candidate, feature] - queries[row, feature]) ** 2
            place = n_found
            while place > 0 and distance < nearest[place - 1] * (1 - 2.0**-_TIE_BITS):
                if place < k:
                    nearest[place] = nearest[place - 1]
                    neighbours[row, place] = neighbours[row, place - 1]
                place -= 1
            if place < k:
                nearest[place] = distance
                neighbours[row, place] = candidate
            n_found = min(n_found + 1, k)
