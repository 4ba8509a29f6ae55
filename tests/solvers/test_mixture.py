import numpy as np
import pytest
from scipy import sparse
from scipy.stats import multivariate_normal

from sence_bench.solvers import densities as densities_module
from sence_bench.solvers.cholesky import inverse_factor, times_lower
from sence_bench.solvers.densities import Densities
from sence_bench.solvers.distances import Anchors, Points
from sence_bench.solvers.kmeans import kmeans
from sence_bench.solvers.mixture import fit_mixture
from tests.reference import sence as reference


@pytest.fixture
def bounded_steps(monkeypatch):
    """Use bounds however small the problem, and count how often they were."""
    steps, move_bounds = [], densities_module._move_bounds
    monkeypatch.setattr(densities_module, "_OVERHEAD", 0)
    monkeypatch.setattr(densities_module, "_move_bounds", lambda *a: steps.append(move_bounds(*a)))
    return steps


def side(n_samples, n_features, seed=0):
    """Overlapping flat blobs, as a part of a larger data set."""
    rng = np.random.default_rng(seed)
    shapes = rng.normal(size=(4, 3, n_features))
    X = np.einsum("ik,ikj->ij", rng.normal(size=(n_samples, 3)), shapes[np.arange(n_samples) % 4])
    X = np.vstack([rng.normal(size=(5, n_features)), X + 0.7 * rng.normal(size=X.shape) + 3])
    return X[5:], Points.select(Anchors(X).squared_distances(), np.arange(5, len(X))), rng


@pytest.mark.slow
@pytest.mark.parametrize("n_runs", [0, 3], ids=["gaussian only", "with base clusterings"])
@pytest.mark.parametrize(
    ("n_samples", "n_features", "n_components", "uses_bounds"),
    [(90, 6, 20, False), (150, 160, 3, True), (900, 60, 4, True), (700, 130, 7, True)],
    ids=["small components", "more features than rows", "d by d", "s by s and d by d"],
)
def test_equals_the_equations_taken_literally(
    n_samples, n_features, n_components, uses_bounds, n_runs, bounded_steps
):
    X, points, rng = side(n_samples, n_features)
    start, *_ = runs = kmeans(points, n_components, rng, n_runs + 1)
    features = X if n_features < n_samples else None
    fit = fit_mixture(points, features, n_features, start, runs[1:], 2.0, 12, 1e-3)
    gamma, log_likelihood, n_iter = reference.mixture(X, start, runs[1:], 2.0, 12, 1e-3)

    assert (fit.clusters != start).any()
    if uses_bounds and n_runs:  # without base clusterings too many points move for bounds to pay
        assert bounded_steps
    ours = sparse.csr_array(fit.responsibilities[::-1], gamma.T.shape).toarray().T
    np.testing.assert_allclose(ours, gamma, atol=2e-3)
    alive = gamma.sum(axis=0) > 0.5
    means, expected = ((g.T @ X)[alive] / g.sum(axis=0)[alive, None] for g in (ours, gamma))
    np.testing.assert_allclose(means, expected, atol=1e-3)
    np.testing.assert_array_equal(fit.clusters, gamma.argmax(axis=1))
    assert fit.log_likelihood == pytest.approx(log_likelihood, abs=1e-4)
    assert fit.n_iter == n_iter


@pytest.mark.parametrize("n_features", [70, 200, 600], ids=["d by d", "s by s", "distances only"])
def test_bounds_hold_as_points_come_and_go(n_features, bounded_steps):
    X, points, rng = side(500, n_features)
    features = (X - X.mean(axis=0)).astype(np.float32) if n_features < 500 else None
    densities = Densities(points, features, 2.0, 1)
    shares = (np.arange(500) < 140).astype(float)
    for _ in range(8):
        shares[rng.choice(500, 6)] = rng.choice([0, 1e-4, 0.3, 1], 6)
        members = shares.nonzero()[0]
        densities.refit(np.array([0]), np.array([0, len(members)]), members, shares[members])
        covariance = np.cov(X.T, aweights=shares, bias=True) + 2 * np.eye(n_features)
        truth = multivariate_normal(shares @ X / shares.sum(), covariance).logpdf(X)
        truth += 0.5 * n_features * np.log(2 * np.pi * 2)
        assert (truth < densities.values[0] + 0.01).all()
        assert (truth > densities.values[0] - densities.slack[0] - 0.01).all()
    assert len(bounded_steps) == 7
    assert np.median(densities.slack) < 0.2 * np.median(np.abs(truth))


def test_a_tiny_ridge_and_a_far_outlier_give_a_finite_fit():
    X, _, rng = side(200, 50)
    X[0] += 1e4
    points = Points(Anchors(X).squared_distances(), np.arange(200))
    for n_components in (2, 5, 40):
        runs = kmeans(points, n_components, rng, 3)
        assert np.isfinite(fit_mixture(points, X, 50, runs[0], runs, 1e-12, 5, 0).log_likelihood)


@pytest.mark.parametrize("size", [1, 64, 65, 203])
def test_inverse_factor(size):
    A = np.random.default_rng(size).normal(size=(size, 2 * size))
    matrix = np.eye(size) + A @ A.T / size
    expected = np.linalg.inv(np.linalg.cholesky(matrix))
    np.testing.assert_allclose(inverse_factor(np.tril(matrix).astype("f4")), expected, atol=1e-5)


def test_a_matrix_that_is_not_positive_definite_is_refused():
    with pytest.raises(np.linalg.LinAlgError):
        inverse_factor(np.diag([1.0] * 99 + [-1.0]))


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("shape", [(1, 1), (1, 5), (7, 0), (7, 1), (7, 5)])
def test_times_lower(shape, order):
    rng = np.random.default_rng(0)
    lower = np.asfortranarray(np.tril(rng.random((shape[0], shape[0]), "f4")))
    matrix = rng.random(shape, "f4")
    for transposed, factor in ((False, lower), (True, lower.T)):
        found = times_lower(lower, matrix.copy(order), transposed)
        np.testing.assert_allclose(found, factor @ matrix, atol=1e-5)
