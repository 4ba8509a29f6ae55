import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.multioutput import ClassifierChain

from sence_bench import MLSF
from sence_bench.algorithms.mlsf import label_affinity, pattern_ranks, spectral_points
from sence_bench.solvers import sparse_regression
from sence_bench.solvers.sparse_regression import admm_lasso
from tests.algorithms.toy import toy_problem
from tests.reference import linear_baselines as slow


def groups_of(model):
    return sorted(sorted(chain.labels.tolist()) for chain in model.chains_)


def test_the_groups_partition_the_labels():
    X, Y = toy_problem(n_labels=23)
    Y[:, :4] = 0
    groups = groups_of(MLSF(base_learner="cart", random_state=0).fit(X, Y))
    assert len(groups) == 3
    assert sorted(label for group in groups for label in group) == list(range(23))


def test_labels_that_occur_together_share_a_group():
    X, _ = toy_problem()
    Y = np.eye(3, dtype=int)[np.arange(len(X)) % 3][:, np.arange(9) % 3]
    model = MLSF(group_size=3, base_learner="cart", random_state=0).fit(X, Y)
    assert groups_of(model) == [[0, 3, 6], [1, 4, 7], [2, 5, 8]]


def test_the_affinity_follows_its_formula():
    X, Y = toy_problem(n_labels=9)
    Y[:, 3] = 0
    assert_allclose(label_affinity(X, Y, 0.8, 0.3), slow.affinity(X, Y, 0.8, 0.3))


def test_eigenvalues_count_by_size_and_a_lone_label_stays_at_the_origin():
    # One edge has eigenvalues 1 and −1; the third label's is 0.
    points = spectral_points(np.array([[0, 0.4, 0], [0.4, 0, 0], [0, 0, 0]]), 2)
    assert_allclose(points @ points.T, np.diag([1, 1, 0]), atol=1e-12)


@pytest.mark.parametrize("n_labels", [1, 4, 80])
def test_patterns_are_ranked_as_binary_numbers(n_labels):
    Y = toy_problem(n_labels=n_labels)[1].astype(bool)
    assert_array_equal(pattern_ranks(Y), slow.pattern_code(Y))
    assert (pattern_ranks(Y).min(), pattern_ranks(Y).max()) == (0, 1)
    assert not pattern_ranks(np.ones_like(Y)).any()


@pytest.mark.parametrize("shape", [(60, 8), (15, 40)])
@pytest.mark.parametrize(("gamma", "rho"), [(0.01, 1), (0.3, 2), (0.001, 5)])
def test_admm_takes_the_same_steps_as_the_equations(shape, gamma, rho):
    X, Z = toy_problem(*shape)
    solution = admm_lasso(X, Z, sparsity=gamma, rho=rho, max_iter=100)
    V, n_steps = slow.admm(X, Z, gamma, rho)
    assert solution.n_iter == n_steps
    assert_allclose(solution.weights, V, atol=1e-9)


def test_admm_run_long_meets_the_lasso_conditions(monkeypatch):
    monkeypatch.setattr(sparse_regression, "_ADMM_ABSOLUTE_TOL", 0)
    X, Z = toy_problem()
    V = admm_lasso(X, Z, sparsity=0.8, rho=5, max_iter=500).weights
    correlation = X.T @ (Z - X @ V)
    assert 0 < np.mean(V == 0) < 1
    assert np.abs(correlation).max() <= 0.8 + 1e-6
    assert_allclose(correlation[V != 0], 0.8 * np.sign(V[V != 0]), atol=1e-6)


@pytest.mark.parametrize("gamma", [0, 1e6], ids=["all features kept", "none kept"])
def test_one_group_with_all_features_is_a_plain_chain(gamma):
    X, Y = toy_problem()
    learner = LogisticRegression(C=10, tol=1e-10, max_iter=1000)
    model = MLSF(gamma=gamma, base_learner=learner, random_state=0).fit(X, Y)
    order = model.chains_[0].labels
    assert list(order) != sorted(order)
    chain = ClassifierChain(learner, order=order).fit(X, Y)
    assert_allclose(expit(model.decision_function(X)), chain.predict_proba(X), atol=1e-6)
    assert_array_equal(model.predict(X), chain.predict(X))


def test_a_chain_sees_only_its_selected_features():
    X, Y = toy_problem()
    model = MLSF(gamma=2, base_learner="logistic", random_state=0).fit(X, Y)
    dropped = np.setdiff1d(np.arange(X.shape[1]), model.chains_[0].features)
    assert dropped.size
    changed = X.copy()
    changed[:, dropped] = 9
    assert_array_equal(model.decision_function(changed), model.decision_function(X))
