"""Platt's sigmoid keeps the order of a label's margins, unless LIBSVM's rule is asked for."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin

import sence_bench as sb
from sence_bench._utils.errors import InputError
from sence_bench.algorithms.base_learner import fit_binary
from sence_bench.solvers.platt import fit_rising_sigmoid, fit_sigmoid
from sence_bench.splitting import Splitter

RNG = np.random.default_rng(0)
X = RNG.random((60, 3))
Y = X[:, :2] > 0.7


class Contrary(ClassifierMixin, BaseEstimator):
    """Its margins run against the labels."""

    def fit(self, X, y):
        self.direction_ = X[y == 0].mean(axis=0) - X[y == 1].mean(axis=0)
        return self

    def decision_function(self, X):
        return X @ self.direction_


def test_a_sigmoid_that_rises_is_left_as_it_is():
    assert fit_rising_sigmoid(X[:, 0], Y[:, 0]) == fit_sigmoid(X[:, 0], Y[:, 0])


@pytest.mark.parametrize("spread", [1e-7, 1.0, 1e6])
def test_the_order_survives_rounding_and_the_probabilities_stay_at_the_frequency(spread):
    margins = spread * np.linspace(-1, 1, 200) - 1
    y = np.arange(200) < 20
    slope, offset = fit_rising_sigmoid(margins, y)
    probabilities = expit(slope * margins + offset)
    assert (np.diff(probabilities) > 0).all()
    assert_allclose(probabilities, 0.1, atol=0.005)


@pytest.mark.parametrize("learner", ["svm", "libsvm"])
def test_an_svm_ranks_rows_by_their_margins_even_where_the_label_is_noise(learner):
    rng = np.random.default_rng(1)
    n_reversed = 0
    for seed in range(6):
        rows = rng.normal(size=(40, 20))
        y = rng.random(40) < 0.3
        model = fit_binary(learner, rows, y, Splitter(40), seed)
        margins = rows @ model.learner.coef_[0]
        queries = rows[np.argsort(margins)[[0, -1]]]
        low, high = model.log_odds(queries)
        assert low < high
        low, high = fit_binary(learner, rows, y, Splitter(40), seed, "libsvm").log_odds(queries)
        n_reversed += low > high
    assert n_reversed


@pytest.mark.parametrize(
    "method", [sb.LIFT, sb.LIFTACE, sb.SENCE, sb.SENCEK, sb.SENCEG, sb.MLSF, sb.ScikitMultilearn]
)
def test_only_libsvms_rule_turns_a_learners_order_round(method):
    def order(**settings):
        model = method(base_learner=Contrary(), random_state=0, **settings).fit(X, Y[:, :1])
        return np.argsort(model.decision_function(X)[:, 0])

    assert_array_equal(order(), order(sigmoid="libsvm")[::-1])
    with pytest.raises(InputError, match="sigmoid"):
        order(sigmoid="falling")


def test_the_chains_of_ecc_keep_their_learners_order():
    model = sb.ECC(2, Contrary(), random_state=0).fit(X, Y)
    assert all(link.slope > 0 for chain in model.chains_ for link in chain.models)
