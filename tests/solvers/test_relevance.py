import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

from sence_bench.solvers.relevance import feature_weights

X = np.random.default_rng(0).random((80, 5))


def slow_weights(X, y):
    """Two rounds, with each slope from a central difference of the ridge's predictions."""
    weights = np.ones(X.shape[1])
    for _ in range(2):
        Z = X * weights
        width = cdist(Z, Z).mean()
        coef = np.linalg.solve(np.exp(-cdist(Z, Z) / width) + 0.3 * np.eye(len(Z)), y - y.mean())
        for column, step in enumerate(1e-6 * np.eye(X.shape[1])):
            change = np.exp(-cdist(Z + step, Z) / width) - np.exp(-cdist(Z - step, Z) / width)
            weights[column] *= np.linalg.norm(change @ coef)
        weights /= weights.max()
    return weights


def test_the_weights_are_those_of_numerical_slopes():
    y = (X[:, 0] + X[:, 1] / 2 > 0.7).astype(float)
    found = feature_weights(X, y[:, np.newaxis], np.random.RandomState(0))
    assert_allclose(found, slow_weights(X, y), atol=1e-3)


def test_a_column_that_any_label_follows_outweighs_the_noise():
    weights = feature_weights(X, (X[:, :2] > 0.5).astype(float), np.random.RandomState(0))
    assert weights[:2].min() > 3 * weights[2:].max()


@pytest.mark.parametrize(("features", "labels"), [(0 * X, X.round()), (X, 0 * X)])
def test_with_nothing_to_learn_the_columns_weigh_the_same(features, labels):
    assert_array_equal(feature_weights(features, labels, np.random.RandomState(0)), np.ones(5))
