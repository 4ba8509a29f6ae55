import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from sence_bench.solvers.enrichment import enrich
from sence_bench.solvers.neighbours import nearest_neighbours
from sence_bench.solvers.reconstruction import local_weights, sparse_weights
from tests.reference.enrichment import enriched_labels

X = np.random.default_rng(0).random((60, 8))
SIGNS = np.where(X[:, :3] + X[:, 3:6] > 1.1, 1.0, -1.0)


@pytest.fixture(params=["sparse", "local"])
def problem(request):
    if request.param == "sparse":
        return sparse_weights(X, 0.01, "exact"), 2.0
    return local_weights(X, nearest_neighbours(X, 5)), np.inf


def test_matches_a_bounded_least_squares_solver(problem):
    W, high = problem
    expected = enriched_labels(W.toarray(), SIGNS, 1.0, high)
    assert_allclose(enrich(W, SIGNS, 1.0, high, tol=1e-11).targets, expected, atol=1e-6)
    usual = enrich(W, SIGNS, 1.0, high)
    errors = [np.linalg.norm(U - W @ U) for U in (usual.targets, expected)]
    assert usual.converged
    assert errors[0] == pytest.approx(errors[1], rel=1e-6)


def test_keeps_the_bounds_and_beats_the_plain_labels(problem):
    W, high = problem
    U = enrich(W, SIGNS, 1.0, high).targets
    assert (U * SIGNS).min() == 1
    assert 1 < (U * SIGNS).max() <= high
    assert np.linalg.norm(U - W @ U) < np.linalg.norm(SIGNS - W @ SIGNS)


def test_doubling_the_bounds_doubles_the_labels(problem):
    W, high = problem
    assert_allclose(
        enrich(W, SIGNS, 2.0, 2 * high).targets, 2 * enrich(W, SIGNS, 1.0, high).targets
    )


def test_no_weights_or_no_room_leaves_the_labels(problem):
    assert_array_equal(enrich(sparse.csr_array((60, 60)), SIGNS, 1.5, 2.0).targets, 1.5 * SIGNS)
    assert_array_equal(enrich(problem[0], SIGNS, 1.5, 1.5).targets, 1.5 * SIGNS)
