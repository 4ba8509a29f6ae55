import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist

from sence_bench.solvers.sparse_distances import SparseAnchors, TextAnchors, anchors_of


@pytest.mark.parametrize("container", [np.array, sparse.csr_matrix, sparse.csr_array])
def test_sparse_anchors_give_scipys_distances(container):
    X = sparse.random(300, 250, 0.05, random_state=0).toarray()  # more than two blocks
    X[200] = X[7]
    X[8] = 0
    anchors = anchors_of(container(X[:280]))
    expected = cdist(X[:280], X, "sqeuclidean")
    assert isinstance(anchors, SparseAnchors)
    among_anchors = anchors.squared_distances()
    assert_allclose(among_anchors, expected[:, :280], rtol=1e-6)
    assert_array_equal(among_anchors, among_anchors.T)
    assert_allclose(anchors.squared_distances_to(container(X)), expected, rtol=1e-6)


def test_a_few_texts_get_the_same_distances_as_many_and_leave_the_saved_model_as_it_was():
    X = sparse.random(30, 10_001, 0.02, "csr", random_state=0)
    anchors = anchors_of(X[:20])
    saved = pickle.dumps(anchors)
    assert isinstance(anchors, TextAnchors)
    expected = anchors.squared_distances_to(X)
    assert_allclose(anchors.squared_distances_to(X[18:22]), expected[:, 18:22], rtol=1e-6)
    assert len(pickle.dumps(anchors)) == pytest.approx(len(saved), rel=0.01)
