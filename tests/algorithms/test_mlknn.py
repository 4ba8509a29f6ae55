import pytest
from numpy.testing import assert_allclose

from sence_bench import MLkNN
from tests.algorithms.toy import toy_problem
from tests.reference import neighbour_baselines as slow


@pytest.mark.parametrize(("k", "smoothing"), [(10, 1), (3, 0.2)])
def test_agrees_with_bayes_rule_applied_one_by_one(k, smoothing):
    X, Y = toy_problem(60, 4)
    X, Y[:, 0], Y[:, 1] = (2 * X).round(), 0, 1
    scores = MLkNN(k, smoothing).fit(X[:45], Y[:45]).decision_function(X[45:])
    assert_allclose(scores, slow.mlknn(X[:45], Y[:45], X[45:], k, smoothing))


def test_a_row_is_not_its_own_neighbour():
    # Each row's nearest other has the opposite label, so a positive neighbour speaks against.
    model = MLkNN(n_neighbors=1).fit([[0], [1], [10], [11]], [[1], [0], [1], [0]])
    assert_allclose(model.decision_function([[-1], [12]]), [[0.25], [0.75]])


@pytest.mark.parametrize("n_samples", [1, 4])
def test_few_rows_are_all_neighbours(n_samples):
    X, Y = toy_problem()
    scores = MLkNN().fit(X[:n_samples], Y[:n_samples]).decision_function(X)
    assert_allclose(scores, slow.mlknn(X[:n_samples], Y[:n_samples], X, n_samples - 1, 1))
