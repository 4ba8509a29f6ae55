"""Wide sparse matrices, as text gives: unit-length rows of words, beside some full columns."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.preprocessing import normalize

from sence_bench import LOOStack
from sence_bench._utils.memory import GIB
from sence_bench.solvers.distances import Anchors
from tests.algorithms.configs import METHODS, build
from tests.algorithms.toy import toy_problem

NUMBERS, Y = toy_problem(200, 3, 2)


def text_matrix(n_words, words_per_row):
    rng = np.random.default_rng(0)
    cells = np.repeat(range(200), words_per_row), rng.integers(n_words, size=200 * words_per_row)
    words = sparse.csr_matrix((rng.random(len(cells[0])) ** 8, cells), (200, n_words))
    embeddings = normalize(rng.normal(size=(200, 40)))
    return sparse.hstack([normalize(words), embeddings, NUMBERS], format="csr")


def test_full_columns_among_sparse_ones_give_the_same_distances():
    X = text_matrix(3000, 10)
    anchors, expected = Anchors(X[:150]), cdist(X[:150].toarray(), X.toarray(), "sqeuclidean")
    assert sparse.issparse(anchors.X)
    assert_allclose(anchors.squared_distances_to(X), expected, atol=1e-5)
    assert_allclose(anchors.squared_distances(), expected[:, :150], atol=1e-5)


@pytest.mark.filterwarnings("error")
def test_long_texts_stay_sparse_and_get_no_warning_about_scale():
    model = LOOStack().fit(text_matrix(20_000, 1000)[:10], Y[:10])
    assert sparse.issparse(model.regressors_[0].kernel.anchors.X)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:EM stopped")
@pytest.mark.parametrize("name", METHODS)
def test_a_method_that_takes_sparse_features_makes_no_dense_copy(name):
    model, X = build(name), text_matrix(20_000, 20)
    if not model._takes_sparse:
        pytest.skip("it gets a reduction of the text")
    model.fit(NUMBERS[:50], Y[:50])  # to compile
    tracemalloc.start()
    model.fit(X, Y).predict(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * np.prod(X.shape)  # a copy in float32


def test_the_estimate_of_memory_admits_a_large_corpus():
    n_rows = 43_410
    assert LOOStack()._sparse_peak_bytes(n_rows, 200_000, 28, n_rows * (200 + 384)) < 4 * GIB
