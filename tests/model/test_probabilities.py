"""A record's probabilities are the method's own, and cost no second prediction if they need not."""

import numpy as np
import pytest
from scipy.special import expit

from sence_bench.algorithms.adapter import FittedMethod
from sence_bench.model.probabilities import own_probabilities

X = np.random.default_rng(0).normal(size=(60, 2))
X[33, 0] = -9  # the only row that a clip at 0.001 changes


class OnlyProbabilities:
    """Its scores are the features."""

    def __init__(self, convert):
        self.convert = convert
        self.n_predicted = 0

    def predict_proba(self, X):
        self.n_predicted += len(X)
        return self.convert(X)


class WithMargins(OnlyProbabilities):
    def decision_function(self, X):
        return X


class WithEqualScores(OnlyProbabilities):
    def decision_function(self, X):
        return self.convert(X)


def probabilities_of(estimator):
    """For four labels, of which the last two were left out as never and always true."""
    only_class = np.array([-1, -1, 0, 1])
    method = FittedMethod(estimator, only_class, only_class == -1)
    scores = method.scores(X)
    estimator.n_predicted = 0
    return own_probabilities(method, X, scores)


@pytest.mark.parametrize(
    ("kind", "convert", "predicts_again"),
    [
        (OnlyProbabilities, expit, False),
        (WithEqualScores, expit, False),
        (WithMargins, expit, False),
        (WithMargins, lambda X: expit(2 * X), True),
        (WithMargins, lambda X: expit(X).clip(0.001, 1), True),
    ],
)
def test_they_are_those_of_predict_proba(kind, convert, predicts_again):
    estimator = kind(convert)
    expected = np.column_stack([convert(X), np.zeros(60), np.ones(60)])
    np.testing.assert_array_equal(probabilities_of(estimator), expected)
    assert (estimator.n_predicted >= len(X)) == predicts_again


@pytest.mark.parametrize(
    ("estimator", "cause"),
    [
        (OnlyProbabilities(lambda X: 100 * expit(X)), "outside 0 to 1"),
        (WithEqualScores(lambda X: X), "outside 0 to 1"),
        (WithMargins(lambda X: X * np.nan), "NaN or infinity"),
        (WithMargins(lambda X: X.nope), "predict_proba raised AttributeError"),
    ],
)
def test_bad_ones_are_missing_with_a_warning(estimator, cause):
    with pytest.warns(UserWarning, match=f"need probabilities are missing: .*{cause}"):
        assert probabilities_of(estimator) is None
