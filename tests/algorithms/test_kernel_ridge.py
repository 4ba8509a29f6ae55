import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist, pdist
from sklearn import kernel_ridge

from sence_bench import KernelRidge
from sence_bench._utils.errors import InputError
from tests.algorithms.toy import toy_problem


def refit(X, Y, train, queries, alpha):
    """scikit-learn's predictions from some rows, with the width and the means of all."""
    width, means = pdist(X).mean(), Y.mean(axis=0)
    model = kernel_ridge.KernelRidge(alpha=alpha, kernel="precomputed")
    model.fit(np.exp(-cdist(X[train], X[train]) / width), Y[train] - means)
    return model.predict(np.exp(-cdist(queries, X[train]) / width)) + means


@pytest.mark.parametrize("groups", [np.arange(30), np.arange(30) % 17], ids=["rows", "groups"])
def test_the_penalty_has_the_least_error_when_each_row_is_really_left_out(groups):
    X, Y = toy_problem(30, 3)
    alphas, rows = [10, 0.3, 0.001], np.arange(30)
    errors = [
        np.mean([(Y[i] - refit(X, Y, groups != groups[i], X[[i]], alpha)) ** 2 for i in rows])
        for alpha in alphas
    ]
    model = KernelRidge(alphas).fit(X, Y, groups)
    assert_allclose(model.loo_errors_, errors)
    assert model.alpha_ == alphas[np.argmin(errors)]


@pytest.mark.parametrize("offset", [0, 1e7])
def test_agrees_with_scikit_learn_wherever_the_origin_is(offset):
    X, Y = toy_problem()
    queries = toy_problem(2100, seed=1)[0]
    model = KernelRidge().fit(X + offset, Y)
    expected = refit(X, Y, slice(None), queries, model.alpha_)
    assert_allclose(model.decision_function(queries + offset), expected, atol=1e-7)


@pytest.mark.parametrize("alphas", [[], 0.1, [0.1, 0], "0.1", None])
def test_refuses_what_is_no_list_of_penalties(alphas):
    with pytest.raises(InputError, match="alphas must be a list"):
        KernelRidge(alphas).fit(*toy_problem())
