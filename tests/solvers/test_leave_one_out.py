import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.spatial.distance import pdist
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from sence_bench.solvers import leave_one_out
from sence_bench.solvers.leave_one_out import exact_ridge, landmark_ridge
from sence_bench.splitting import Splitter
from tests.algorithms.toy import toy_problem
from tests.reference import loo_stack as reference

_X, _Y = toy_problem(100, 8, 3)
X, Y, QUERIES = _X[:80], _Y[:80].astype(bool), _X[80:]
LANDMARKS = np.arange(0, 80, 3)
FEATURES = {
    "plain": lambda X: X,
    "copies": lambda X: X[np.arange(len(X)) % 9],
    # Distances from float32 inner products would lose every digit here.
    "far from the origin": lambda X: X + 1e6,
    "a far, tight cluster": lambda X: X + 1e5 * (np.arange(len(X)) < 10)[:, np.newaxis],
    "mostly zeros": lambda X: np.pad(X * (X > 0.5), [(0, 0), (0, 200)]),
}


@pytest.mark.parametrize("container", [np.array, sparse.csr_matrix])
@pytest.mark.parametrize("landmarks", [None, LANDMARKS], ids=["exact", "landmarks"])
@pytest.mark.parametrize("case", FEATURES)
def test_the_scores_are_those_of_really_leaving_each_row_out(
    case, landmarks, container, monkeypatch
):
    monkeypatch.setattr(leave_one_out, "BLOCK", 32)
    features, queries = FEATURES[case](X), FEATURES[case](QUERIES)
    if landmarks is None:
        model, left_out = exact_ridge(container(features), Y, 0.3)
    else:
        model, left_out = landmark_ridge(container(features), Y, 0.3, landmarks)
    expected = reference.ridge(features, Y, queries, 0.3, landmarks)
    assert_allclose(left_out, expected[0], atol=1e-4)
    assert_allclose(model.predict(container(queries)), expected[1], atol=1e-4)


@pytest.mark.parametrize("landmarks", [None, LANDMARKS], ids=["exact", "landmarks"])
@pytest.mark.parametrize("case", ["plain", "copies"])
def test_the_scores_are_those_of_really_leaving_each_group_out(case, landmarks, monkeypatch):
    monkeypatch.setattr(leave_one_out, "BLOCK", 16)
    # Single rows, small groups, and one that is larger than a block and than the landmarks.
    groups = np.random.default_rng(0).permutation(np.repeat(range(20), [35, *[3] * 13, *[1] * 6]))
    features, members = FEATURES[case](X), Splitter(80, groups).larger_groups
    if landmarks is None:
        _, left_out = exact_ridge(features, Y, 0.3, members)
    else:
        _, left_out = landmark_ridge(features, Y, 0.3, landmarks, members)
    expected, _ = reference.ridge(features, Y, QUERIES, 0.3, landmarks, groups)
    assert_allclose(left_out, expected, atol=1e-4)


def test_many_copies_of_two_rows_can_be_factorised_and_get_their_means():
    group = np.arange(60_000) % 2
    labels = np.random.default_rng(0).random((len(group), 1)) < 0.2 + 0.5 * group[:, np.newaxis]
    means = np.array([labels[group == each].mean(axis=0) for each in (0, 1)])
    model, left_out = landmark_ridge(X[group], labels, 0.3, np.arange(200))
    assert_allclose(model.predict(X[:2]), means, atol=1e-3)
    assert_allclose(left_out, means[group], atol=1e-3)


@pytest.mark.parametrize("landmarks", [None, np.arange(80)], ids=["exact", "landmarks"])
def test_the_gaussian_kernel_gives_scikit_learns_ridge(landmarks, monkeypatch):
    monkeypatch.setattr(leave_one_out, "JITTER", 1e-5)
    if landmarks is None:
        model, left_out = exact_ridge(X, Y, 0.3, gaussian=True)
    else:
        model, left_out = landmark_ridge(X, Y, 0.3, landmarks, gaussian=True)
    twin = KernelRidge(0.3, kernel="rbf", gamma=3 / pdist(X, "sqeuclidean").mean())
    means = Y.mean(axis=0)
    expected = cross_val_predict(twin, X, Y - means, cv=LeaveOneOut())
    assert_allclose(left_out, expected + means, atol=1e-3)
    assert_allclose(
        model.predict(QUERIES), twin.fit(X, Y - means).predict(QUERIES) + means, atol=1e-3
    )
