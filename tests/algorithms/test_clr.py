from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LogisticRegression

from sence_bench import CLR
from sence_bench._utils.errors import InputError
from sence_bench.algorithms.clr import _plain_logistic_cost

X, QUERIES = np.random.default_rng(0).normal(size=(2, 80, 4))
Y = (X + np.random.default_rng(1).normal(size=X.shape) > 0.3).astype(int)


def slow_votes(voting, **settings):
    def share(rows, label):
        model = LogisticRegression(tol=1e-10, **settings).fit(X[rows], Y[rows, label])
        return model.predict_proba(QUERIES)[:, 1] if voting == "soft" else model.predict(QUERIES)

    votes = np.transpose([share(slice(None), label) for label in range(4)]).astype(float)
    virtual = (1 - votes).sum(axis=1, keepdims=True)
    for first, second in combinations(range(4), 2):
        won = share(Y[:, first] != Y[:, second], first)
        votes[:, first] += won
        votes[:, second] += 1 - won
    return votes, virtual


@pytest.mark.slow
@pytest.mark.parametrize("voting", ["hard", "soft"])
@pytest.mark.parametrize("settings", [{}, {"C": 0.05}, {"class_weight": "balanced"}])
def test_matches_plain_scikit_learn(voting, settings):
    model = CLR(voting, LogisticRegression(**settings)).fit(X, Y)
    votes, virtual = slow_votes(voting, **settings)
    assert_allclose(model.decision_function(QUERIES), votes / 4, atol=1e-3)
    assert_array_equal(model.predict(QUERIES), votes >= virtual)


@pytest.mark.parametrize("base_learner", ["logistic", "svm", "cart"])
def test_votes_add_up_and_predicted_labels_rank_first(base_learner):
    model = CLR(base_learner=base_learner, random_state=0).fit(X, Y)
    assert_array_equal(model._votes(QUERIES).sum(axis=1), 4 * 5 / 2)
    scores, predicted = model.decision_function(QUERIES), model.predict(QUERIES) == 1
    lowest_in = np.where(predicted, scores, np.inf).min(axis=1)
    assert (lowest_in > np.where(predicted, -np.inf, scores).max(axis=1)).all()


def test_an_empty_pair_casts_no_vote_and_later_pairs_still_do():
    labels = np.tile([0, 0, 1], (len(X), 1))
    assert_array_equal(CLR().fit(X, labels)._votes(QUERIES[:1]), [[0, 0, 3, 2]])


def test_a_tied_pair_goes_to_the_first_label():
    model = CLR().fit(np.ones((2, 1)), np.eye(2))
    assert_array_equal(model._votes(np.ones((1, 1))), [[1, 0, 2]])


def test_thousands_of_labels_are_refused_but_hundreds_are_not():
    CLR()._check_size(4500, 410, 374)
    with pytest.raises(InputError, match="2,001,000 models"):
        CLR().fit(X, np.zeros((len(X), 2000)))


def test_our_solver_takes_the_penalty_under_either_of_its_names():
    assert _plain_logistic_cost(LogisticRegression()) == 1
    assert _plain_logistic_cost(LogisticRegression(C=4)) == 4
    assert _plain_logistic_cost(LogisticRegression(fit_intercept=False)) is None
    if "alpha" in LogisticRegression().get_params():
        assert _plain_logistic_cost(LogisticRegression(alpha=0.25)) == 4
