import numpy as np
import pytest
from numpy.testing import assert_allclose

from sence_bench._utils.errors import InputError
from sence_bench.solvers.kernels import GaussianKernel
from sence_bench.solvers.msvr import fit_msvr
from tests.reference import msvr as reference

PENALTIES = [(2, 10, 1), (1, 10, 0), (1, 0, 10), (10, 15, 10)]


def problem(n_samples, n_labels):
    rng = np.random.default_rng(0)
    X = rng.random((n_samples, 4))
    signs = np.sign(X[:, :n_labels] - 0.4 + rng.normal(0, 0.3, (n_samples, n_labels)))
    return reference.kernel_matrix(X, X), signs * rng.uniform(1, 2, signs.shape)


def test_without_hinges_it_is_centred_kernel_ridge_as_irwls_is():
    K, T = problem(40, 3)
    R = np.linalg.inv(K + np.eye(40) / 4)
    Q = R - np.outer(R.sum(axis=1), R.sum(axis=1)) / R.sum()
    fitted = fit_msvr(K.copy(), T, 2, 0, 0)
    A, b, _ = reference.irwls(K, T, 2, 0, 0, epsilon=0)
    assert fitted.n_iter == 0
    assert_allclose(fitted.coefficients, Q @ T, atol=1e-10)
    assert_allclose(A, Q @ T, atol=1e-10)
    assert_allclose(fitted.bias, b, atol=1e-10)


@pytest.mark.parametrize("penalties", PENALTIES)
def test_does_as_well_as_irwls_on_its_own_objective(penalties):
    K, T = problem(60, 4)
    fitted = fit_msvr(K.copy(), T, *penalties)
    A, _, history = reference.irwls(K, T, *penalties)
    ours = reference.objective(K, T, fitted.coefficients, fitted.bias, *penalties, epsilon=0.001)
    assert fitted.converged
    assert (np.diff(history) <= 0).all()
    assert ours <= history[-1] * (1 + 1e-4)
    assert_allclose(fitted.coefficients.sum(axis=0), 0, atol=1e-9)
    assert_allclose(A.sum(axis=0), 0, atol=1e-9)


@pytest.mark.slow
@pytest.mark.parametrize("penalties", PENALTIES)
def test_reaches_the_optimum_of_a_general_solver(penalties):
    K, T = problem(12, 2)
    fitted = fit_msvr(K.copy(), T, *penalties)
    ours = reference.objective(K, T, fitted.coefficients, fitted.bias, *penalties)
    assert ours == pytest.approx(reference.least_objective(K, T, *penalties), rel=1e-4)


def test_a_singular_system_names_the_parameter():
    with pytest.raises(InputError, match="fit_penalty is too large"):
        fit_msvr(np.ones((3, 3)), np.ones((3, 1)), 1e30, 0, 0)


@pytest.mark.parametrize("offset", [0, 1e7])
def test_kernel_matches_the_formula_wherever_the_origin_is(offset):
    rng = np.random.default_rng(0)
    X, queries, weights = rng.random((30, 4)), rng.random((600, 4)), rng.random((30, 2))
    kernel, K = GaussianKernel.fit_transform(X + offset, 1.0, relative=True)
    assert_allclose(K, reference.kernel_matrix(X, X), rtol=1e-7)
    expected = reference.kernel_matrix(queries, X) @ weights
    assert_allclose(kernel.weighted_sums(queries + offset, weights), expected, rtol=1e-7)


@pytest.mark.parametrize("n_samples", [1, 7])
def test_kernel_of_equal_rows_has_width_one(n_samples):
    kernel, K = GaussianKernel.fit_transform(np.full((n_samples, 3), 0.1), 1.0, relative=True)
    assert kernel.sigma == 1
    assert (K == 1).all()
