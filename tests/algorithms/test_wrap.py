import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LinearRegression

from sence_bench import WRAP
from tests.algorithms.toy import toy_problem
from tests.reference import linear_baselines as slow


@pytest.mark.parametrize("shape", [(60, 8), (25, 40)])
def test_takes_the_same_steps_as_the_equations(shape):
    X, Y = toy_problem(*shape)
    model = WRAP(lambda1=0.02, lambda2=0.3, lambda3=0.05, alpha=0.5).fit(X, Y)
    W, objective = slow.wrap(X, Y, 0.02, 0.3, 0.05, h=3)
    assert_allclose(model.objective_, objective, rtol=1e-9)
    assert_allclose(model.decision_function(X), (X - X.mean(0)) @ W + Y.mean(0), atol=1e-8)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("shape", [(60, 8, 5), (6, 30, 12), (40, 3, 9)])
def test_the_objective_never_rises(shape, seed):
    objective = WRAP().fit(*toy_problem(*shape, seed)).objective_
    assert np.diff(objective).max() <= 1e-10
    assert objective[-1] < objective[0]


def test_without_penalties_it_is_least_squares():
    X, Y = toy_problem()
    model = WRAP(lambda1=0, lambda2=1e-9, lambda3=0, alpha=1).fit(X, Y)
    assert_allclose(model.decision_function(X), LinearRegression().fit(X, Y).predict(X), atol=1e-6)


def test_a_label_without_positives_scores_zero():
    X, Y = toy_problem()
    Y[:, 1] = 0
    assert_allclose(WRAP().fit(X, Y).decision_function(X)[:, 1], 0, atol=1e-12)


def test_the_dimension_is_not_raised_by_rounding():
    model = WRAP(lambda1=0, lambda3=0, alpha=0.28, max_iter=1).fit(*toy_problem(80, 25, 25))
    assert np.linalg.matrix_rank(model.coef_) == 7
