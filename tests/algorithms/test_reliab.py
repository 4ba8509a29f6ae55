import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import approx_fprime
from scipy.spatial.distance import cdist

from sence_bench import RELIAB
from sence_bench.algorithms.reliab import objective, ranking_costs

RNG = np.random.default_rng(0)
X = RNG.random((30, 4))
Y = X[:, :3] + RNG.normal(0, 0.2, (30, 3)) > 0.5
Y[0], Y[1] = True, False
INITIAL = np.column_stack([np.full(30, 0.3), Y])


def normalised(F):
    return F / F.sum(axis=1, keepdims=True)


@pytest.mark.parametrize("alpha", [0, 0.5, 0.9])
def test_importances_match_the_closed_form(alpha):
    S = np.exp(-cdist(X, X, "sqeuclidean") / (2 * 0.7**2)) - np.eye(30)
    N = S / np.sqrt(np.outer(S.sum(axis=1), S.sum(axis=1)))
    expected = normalised(np.linalg.solve(np.eye(30) - alpha * N, INITIAL))
    importances = RELIAB(propagation=alpha, sigma=0.7).fit(X, Y).importances_
    assert_allclose(importances, expected, atol=1e-8)
    assert importances.min() >= 0


def test_rows_far_apart_keep_their_own_labels():
    assert_allclose(RELIAB(max_iter=1).fit(1e4 * X, Y).importances_, normalised(INITIAL))


def test_objective_and_gradient_match_the_formula():
    importances = normalised(INITIAL)

    def by_rows(theta):
        total = 0
        for x, y, mu in zip(X, Y, importances, strict=True):
            f = np.exp(x @ theta.reshape(4, 4))
            f /= f.sum()
            total += sum(m * np.log(m / p) for m, p in zip(mu, f, strict=True) if m)
            total -= 0.7 * (f[1:][y] - f[0]).sum()
            total -= 0.7 * sum(y.sum() / (~y).sum() * (f[0] - p) for p in f[1:][~y])
        return total

    theta = np.random.default_rng(1).normal(size=16)
    value, gradient = objective(theta, X, importances, 0.7 * ranking_costs(Y))
    assert value == pytest.approx(by_rows(theta))
    assert_allclose(gradient, approx_fprime(theta, by_rows), atol=1e-4)


def test_labels_are_those_above_the_virtual_one():
    model = RELIAB().fit(X, Y)
    scores = model.decision_function(X)
    virtual = 1 - scores.sum(axis=1, keepdims=True)
    assert min(scores.min(), virtual.min()) > 0
    assert_array_equal(model.predict(X), scores > virtual)


def test_a_more_important_virtual_label_predicts_fewer():
    low, high = (RELIAB(virtual_importance=tau).fit(X, Y).predict(X).sum() for tau in (0.1, 0.9))
    assert low > high
