import numpy as np
import pytest
from scipy import sparse
from sklearn.preprocessing import normalize

from sence_bench.solvers import neighbours
from sence_bench.solvers.neighbours import nearest_neighbours
from tests.reference.neighbours import nearest_others, ranked_rows

rng = np.random.default_rng(0)
WORDS = (rng.random((70, 40)) < 0.1).astype(float)
ROWS = {
    "continuous": rng.normal(size=(70, 9)),
    "duplicates": rng.normal(size=(7, 33))[rng.integers(7, size=70)],
    "words": WORDS,
    "words of unit length": normalize(WORDS),
    "far from the origin": 1e8 + rng.integers(3, size=(70, 5)),
    "all equal": np.full((70, 3), 0.1),
}


@pytest.mark.slow
@pytest.mark.parametrize("block_cells", [1, 500, 2**21])
@pytest.mark.parametrize("container", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize("kind", ROWS)
def test_agrees_with_a_full_sort_in_blocks_of_any_size(kind, container, block_cells, monkeypatch):
    monkeypatch.setattr(neighbours, "_BLOCK_CELLS", block_cells)
    X, queries = ROWS[kind][:50], ROWS[kind][45:]
    own = nearest_neighbours(container(X), 6)
    assert own.tolist() == [nearest_others(X, row, 6) for row in range(len(X))]
    found = nearest_neighbours(container(X), 6, container(queries))
    assert found.tolist() == [ranked_rows(X, query)[:6] for query in queries]


def test_a_row_is_left_out_by_index_and_its_duplicate_is_not():
    X = np.array([[0.0], [0.0], [1.0], [0.0]])
    assert nearest_neighbours(X, 3).tolist() == [[1, 3, 2], [0, 3, 2], [0, 1, 3], [0, 1, 2]]
    assert nearest_neighbours(X, 4, X[3:]).tolist() == [[0, 1, 3, 2]]


@pytest.mark.parametrize("k", [0, 4])
def test_refuses_a_count_that_does_not_exist(k):
    with pytest.raises(ValueError, match="from 1 to 3"):
        nearest_neighbours(np.eye(4), k)
