import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.exceptions import ConvergenceWarning

from sence_bench.solvers import admm
from sence_bench.solvers.neighbours import nearest_neighbours
from sence_bench.solvers.reconstruction import local_weights, sparse_weights
from tests.reference import enrichment as reference

pytestmark = pytest.mark.filterwarnings("error")
SOLVERS = ["admm", "exact"]


def rows(shape, seed=0):
    return np.random.default_rng(seed).random(shape)


@pytest.mark.parametrize("shape", [(50, 8), (20, 40)])
def test_admm_gives_the_row_by_row_iterates(shape, monkeypatch):
    monkeypatch.setattr(admm, "BLOCK", 16)
    Z = rows(shape)
    expected = reference.admm_weights(Z)
    assert_allclose(sparse_weights(Z, 0.01, "admm").toarray(), expected, atol=1e-5)
    monkeypatch.setattr(admm, "_SHORT_ROW", 0)  # float64
    assert_allclose(sparse_weights(Z, 0.01, "admm").toarray(), expected, atol=1e-11)


def test_admm_tends_to_the_lasso(monkeypatch):
    Z = rows((15, 25)) - 0.5
    monkeypatch.setattr(admm, "_step", lambda *a, step=admm._step: step(*a) & False)
    with pytest.warns(ConvergenceWarning, match="15 of 15 rows; solver=exact reaches"):
        W = sparse_weights(Z, 0.01, "admm")
    assert_allclose(W.toarray(), reference.lasso_weights(Z), atol=1e-5)


@pytest.mark.parametrize(("shape", "sparsity"), [((90, 6), 0.01), ((30, 50), 0.01), ((40, 9), 0.3)])
def test_exact_matches_an_independent_lasso(shape, sparsity):
    Z = rows(shape) - 0.3
    expected = reference.lasso_weights(Z, sparsity)
    assert_allclose(sparse_weights(Z, sparsity, "exact").toarray(), expected, atol=1e-6)


def test_exact_is_never_worse_than_admm():
    Z = rows((80, 12))
    exact, loose = (
        reference.lasso_objectives(Z, sparse_weights(Z, 0.01, solver).toarray())
        for solver in ["exact", "admm"]
    )
    assert (exact <= loose).all()


AWKWARD = {
    "binary, with many ties": lambda seed: 1.0 * (rows((150, 7), seed) < 0.3),
    "low rank": lambda seed: (rows((100, 3), seed) - 0.5) @ rows((3, 20), seed),
    "unscaled": lambda seed: rows((100, 10), seed) * 10.0 ** np.arange(-3, 7),
    "rows of all sizes": lambda seed: (rows((90, 9), seed).T * np.logspace(-3, 3, 90)).T,
    "nearly equal rows": lambda seed: np.tile(rows((30, 8), seed), (3, 1)) + 1e-8 * rows((90, 8)),
    "one feature": lambda seed: rows((20, 1), seed),
    "huge": lambda seed: 1e30 * rows((30, 5), seed),
    "wide support": lambda seed: rows((130, 100), seed) - 0.5,
}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", AWKWARD)
def test_exact_meets_the_optimality_conditions(kind, seed):
    Z = AWKWARD[kind](seed)
    W = sparse_weights(Z, 0.01, "exact").toarray()
    others = 1 - np.eye(len(Z))
    penalties = 0.01 * np.abs(Z @ Z.T * others).max(axis=1, keepdims=True)
    correlations = (Z - W @ Z) @ Z.T * others
    assert (np.abs(correlations) <= 1.0001 * penalties).all()
    used = np.abs(W) > 1e-12
    assert_allclose(correlations[used], (penalties * np.sign(W))[used], rtol=1e-4)


@pytest.mark.parametrize("solver", SOLVERS)
def test_zero_and_duplicate_rows(solver):
    Z = rows((30, 6))
    Z[0], Z[[2, 3]] = 0, Z[1]
    W = sparse_weights(Z, 0.01, solver).toarray()
    assert not W.diagonal().any()
    assert not W[0].any()
    assert not W[:, 0].any()
    assert W[1, 2] == pytest.approx(W[1, 3], abs=1e-5)
    assert W[4:, 1].any()
    assert_allclose(W[4:, 1], W[4:, 2], atol=1e-5)


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("Z", [np.ones((1, 3)), np.zeros((4, 2)), np.eye(3)])
def test_nothing_to_rebuild_from(solver, Z):
    assert not sparse_weights(Z, 0.01, solver).toarray().any()


@pytest.mark.parametrize("k", [1, 3, 9])
def test_local_weights_match_the_formula_and_sum_to_one(k):
    X = rows((30, 5))
    W = local_weights(X, nearest_neighbours(X, k)).toarray()
    assert_allclose(W, reference.local_weights(X, k), atol=1e-10)
    assert_allclose(W.sum(axis=1), 1)


def test_local_weights_are_even_among_equal_rows():
    X = np.ones((5, 2))
    assert_allclose(local_weights(X, nearest_neighbours(X, 4)).toarray(), (1 - np.eye(5)) / 4)
