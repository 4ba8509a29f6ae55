import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from sence_bench.solvers.offset_logistic import fit_offset_logistic
from tests.reference.loo_stack import offset_logistic


def problem(n_samples):
    rng = np.random.default_rng(0)
    inputs, offset = rng.normal(size=(n_samples, 4)), rng.normal(-2, 1, n_samples)
    return inputs, rng.random(n_samples) < expit(offset + inputs @ [2, -1, 0, 0.5]), offset


def test_without_an_offset_it_is_scikit_learns_logistic_regression():
    inputs, y, offset = problem(20_000)  # several blocks
    expected = LogisticRegression(C=1 / 5, fit_intercept=False, tol=1e-10).fit(inputs, y).coef_[0]
    assert_allclose(fit_offset_logistic(inputs.T, y, 0 * offset, 5), expected, atol=1e-4)


@pytest.mark.parametrize("case", ["noisy", "separable", "one class", "a wild offset"])
def test_with_an_offset_it_is_too(case):
    inputs, y, offset = problem(300)
    y = {"separable": inputs[:, 0] > 0, "one class": y & False}.get(case, y)
    if case == "a wild offset":  # from which a full Newton step overshoots
        offset = -30 * inputs[:, 0]
    expected = offset_logistic(inputs, y, offset, 0.2)
    assert_allclose(fit_offset_logistic(inputs.T, y, offset, 0.2), expected, atol=5e-3)


def test_a_count_is_the_same_as_repeating_the_row():
    inputs, y, offset = problem(300)
    counts = 1 + np.arange(300) % 3
    rows = np.repeat(np.arange(300), counts)
    expected = fit_offset_logistic(inputs[rows].T, y[rows], offset[rows], 0.2)
    assert_allclose(fit_offset_logistic(inputs.T, y, offset, 0.2, counts), expected)
