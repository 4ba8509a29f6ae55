import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression

from sence_bench.solvers.logistic import fit_logistic


@pytest.mark.parametrize("C", [0.01, 1.0, 100.0])
@pytest.mark.parametrize(
    ("shape", "scales"), [((80, 5), 1), ((12, 40), 1), ((2, 3), 1), ((80, 4), [1e-2, 1, 1e2, 1e3])]
)
def test_matches_scikit_learn(shape, scales, C):
    rng = np.random.default_rng(0)
    X = rng.random(shape)
    noisy = X[:, 0] + rng.normal(0, 0.2, len(X))
    X, y = X * scales, noisy > np.quantile(noisy, 0.7)
    w, b, converged = fit_logistic(X, y, C)
    expected = LogisticRegression(C=C, solver="newton-cholesky", tol=1e-12).fit(X, y)
    assert converged
    assert_allclose(X @ w + b, expected.decision_function(X), atol=1e-4)


def test_equal_rows_give_the_prior():
    w, b, converged = fit_logistic(np.ones((4, 2)), np.array([True, False, False, False]), 1.0)
    assert converged
    assert_allclose([*w, b], [0, 0, np.log(1 / 3)], atol=1e-8)
