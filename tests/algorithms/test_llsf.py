import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import Lasso
from sklearn.preprocessing import normalize

from sence_bench import LLSF
from tests.algorithms.toy import toy_problem
from tests.reference import linear_baselines as slow


@pytest.mark.parametrize("shape", [(60, 8), (15, 40)])
@pytest.mark.parametrize(
    ("alpha", "beta", "gamma"), [(0.5, 0.5, 0.5), (0.01, 0.1, 10), (8, 0.1, 1)]
)
def test_takes_the_same_steps_as_the_equations(shape, alpha, beta, gamma):
    X, Y = toy_problem(*shape)
    X[0], X[1], Y[:, 2] = 0, X[2], 0
    model = LLSF(alpha, beta, gamma).fit(X, Y)
    W, n_steps = slow.llsf(slow.unit_rows(X), Y, alpha, beta, gamma)
    assert model.n_iter_ == n_steps
    assert_allclose(model.coef_.T, W, atol=1e-9)
    assert_allclose(model.decision_function(X), slow.unit_rows(X) @ W, atol=1e-9)


def test_sparse_and_empty_rows_have_no_tied_scores():
    X = np.repeat(np.eye(4), [20, 15, 10, 5], axis=0)
    model = LLSF(alpha=0).fit(X, X[:, :3])
    totals = model.coef_.sum(axis=1)
    assert (model.coef_[:, 3] == 0).all()
    no_label_uses_it, empty = model.decision_function([[0, 0, 0, 1], [0, 0, 0, 0]])
    assert_allclose(no_label_uses_it, 2.0**-52 * totals)
    assert_allclose(empty, totals / 2)
    assert len(set(no_label_uses_it)) == 3


def test_without_correlation_each_label_is_a_lasso():
    X, Y = toy_problem()
    model = LLSF(alpha=0, unit_rows=False, max_iter=3000, tol=0).fit(X, Y)
    lasso = Lasso(alpha=0.5 / len(X), fit_intercept=False, tol=1e-12, max_iter=10**5).fit(X, Y)
    assert (lasso.coef_ == 0).any()
    assert_allclose(model.coef_, lasso.coef_, atol=1e-4)


def test_the_objective_ends_below_its_start():
    X, Y = toy_problem()
    X = normalize(X)
    start = np.linalg.solve(X.T @ X + 0.5 * np.eye(X.shape[1]), X.T @ Y)
    end = LLSF().fit(X, Y).coef_.T
    assert slow.llsf_objective(X, Y, end, 0.5, 0.5) < slow.llsf_objective(X, Y, start, 0.5, 0.5)


def test_a_score_of_one_half_is_predicted():
    model = LLSF().fit(*toy_problem(n_features=1, n_labels=2))
    model.coef_ = np.array([[0.5], [0.49]])
    assert model.predict([[3.0]]).tolist() == [[1, 0]]
