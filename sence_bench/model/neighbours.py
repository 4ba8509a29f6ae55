"""Each row's nearest rows: exact for a small table, and approximate for a large one.

A large table is put in several orders in which similar rows tend to stand close together, and a
row is compared only with the rows in its block of each order. So time grows with the rows, and
not with their square. The closer two rows are, the less likely it is that every order parts them.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import gen_batches
from sklearn.utils.extmath import row_norms, safe_sparse_dot

_MOST_EXACT_ROWS = 1024
_N_ORDERS = 8
_BLOCK_ROWS = 128
_SKETCH_WIDTH = 128
_MOST_DIRECTIONS = 2**14  # further columns use them again, which bounds the memory
_N_SORT_KEYS = 4
_BATCH_ROWS = 1024


def nearest_rows(points: Any, count: int, by_terms: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """The positions of ``count`` near rows for each row, and their exact Euclidean distances.

    Both arrays are rows by ``count``, in no particular order. ``points`` is an array or a CSR
    matrix. With ``by_terms``, it is a CSR matrix of texts by terms, in which no row is empty.
    """
    if points.shape[0] <= _MOST_EXACT_ROWS:
        neighbours, _ = _nearest_in_block(points, count)
    else:
        generator = np.random.RandomState(0)
        sketch = _sketch(points, generator)
        orders = (
            _min_hash_orders(points, generator) if by_terms else _tree_orders(sketch, generator)
        )
        neighbours = _nearest_in_orders(sketch, orders, count)
    return neighbours, _distances(points, neighbours)


def _nearest_in_block(points: Any, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's nearest rows and their squared distances, from all pairs."""
    if not sparse.issparse(points):
        points = points - points.mean(axis=0, dtype=float)  # so that small distances keep digits
    squares = safe_sparse_dot(points, points.T, dense_output=True)
    lengths = squares.diagonal().copy()
    squares *= -2
    squares += lengths
    squares += lengths[:, None]
    np.fill_diagonal(squares, np.inf)
    nearest = np.argpartition(squares, count - 1, axis=1)[:, :count]
    return nearest, np.take_along_axis(squares, nearest, axis=1)


def _nearest_in_orders(sketch: np.ndarray, orders: Iterator[np.ndarray], count: int) -> np.ndarray:
    n_rows = len(sketch)
    # The left half holds the best so far, and the right half what the present order offers.
    found = np.full((n_rows, 2 * count), -1)
    squares = np.full((n_rows, 2 * count), np.inf)
    for order in orders:
        for start in range(0, n_rows, _BLOCK_ROWS):
            start = min(start, n_rows - _BLOCK_ROWS)  # the last block overlaps, so as to be full
            rows = order[start : start + _BLOCK_ROWS]
            nearest, block_squares = _nearest_in_block(sketch[rows], count)
            found[rows, count:] = rows[nearest]
            squares[rows, count:] = block_squares
        for batch in gen_batches(n_rows, _BATCH_ROWS):
            _move_best_to_the_left(found[batch], squares[batch], count)
    return found[:, :count]


def _move_best_to_the_left(found: np.ndarray, squares: np.ndarray, count: int) -> None:
    is_known = (found[:, count:, None] == found[:, None, :count]).any(axis=2)
    squares[:, count:][is_known] = np.inf
    best = np.argsort(squares, axis=1, kind="stable")[:, :count]
    found[:, :count] = np.take_along_axis(found, best, axis=1)
    squares[:, :count] = np.take_along_axis(squares, best, axis=1)


def _sketch(points: Any, generator: np.random.RandomState) -> np.ndarray:
    """The rows as a narrow array. A random projection keeps their distances roughly in ratio."""
    n_rows, width = points.shape
    if width <= _SKETCH_WIDTH:
        return points.toarray() if sparse.issparse(points) else points
    n_directions = min(width, _MOST_DIRECTIONS)
    directions = generator.normal(size=(n_directions, _SKETCH_WIDTH)).astype(points.dtype)
    if not sparse.issparse(points):
        return points @ directions[np.arange(width) % n_directions]
    columns = points.indices % n_directions
    folded = sparse.csr_matrix((points.data, columns, points.indptr), (n_rows, n_directions))
    return folded @ directions


def _tree_orders(sketch: np.ndarray, generator: np.random.RandomState) -> Iterator[np.ndarray]:
    """The leaves of random projection trees, which halve the rows along one direction a level."""
    n_rows, width = sketch.shape
    n_levels = (n_rows // _BLOCK_ROWS).bit_length()
    for _ in range(_N_ORDERS):
        projections = generator.normal(size=(n_levels, width)) @ sketch.T
        yield _halved(np.arange(n_rows), projections)


def _halved(rows: np.ndarray, projections: np.ndarray) -> np.ndarray:
    if len(rows) <= _BLOCK_ROWS:
        return rows
    n_blocks = -(-len(rows) // _BLOCK_ROWS)
    middle = n_blocks // 2 * _BLOCK_ROWS
    rows = rows[np.argsort(projections[0, rows], kind="stable")]
    halves = [_halved(half, projections[1:]) for half in (rows[:middle], rows[middle:])]
    return np.concatenate(halves)


def _min_hash_orders(terms: Any, generator: np.random.RandomState) -> Iterator[np.ndarray]:
    """Sorts the texts by MinHash: each term draws a number, and a text's key is its least.

    Two texts have the same key as often as they share terms. Rare terms draw smaller numbers.
    """
    n_rows, width = terms.shape
    rarity = np.log((n_rows + 2) / (np.bincount(terms.indices, minlength=width) + 1))
    keys = np.empty((_N_ORDERS, n_rows))
    for key in keys:
        draws = generator.exponential(size=width) / rarity
        key[:] = np.minimum.reduceat(draws[terms.indices], terms.indptr[:-1])
    for shift in range(_N_ORDERS):
        yield np.lexsort(np.roll(keys, shift, axis=0)[:_N_SORT_KEYS])


def _distances(points: Any, neighbours: np.ndarray) -> np.ndarray:
    distances = np.empty(neighbours.shape)
    for batch in gen_batches(len(neighbours), _BATCH_ROWS):
        own = points[batch]
        for rank, others in enumerate(neighbours[batch].T):
            distances[batch, rank] = row_norms(own - points[others])
    return distances
