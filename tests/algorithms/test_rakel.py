import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier

from sence_bench import RAkEL
from sence_bench._utils.errors import InputError

X, QUERIES = np.random.default_rng(0).normal(size=(2, 120, 6))
Y = (X > 0.2).astype(int)


def test_one_subset_of_all_labels_is_label_powerset():
    bits = 2 ** np.arange(4)[::-1]
    classes = LogisticRegression(max_iter=1000).fit(X, Y[:, :4] @ bits).predict(QUERIES)
    model = RAkEL(subset_size=9).fit(X, Y[:, :4])
    assert_array_equal(model.subsets_, [range(4)])
    assert_array_equal(model.predict(QUERIES) @ bits, classes)


def test_subsets_of_one_label_are_binary_relevance():
    expected = OneVsRestClassifier(LogisticRegression(max_iter=1000)).fit(X, Y).predict(QUERIES)
    assert_array_equal(RAkEL(subset_size=1).fit(X, Y).predict(QUERIES), expected)


def test_the_seed_decides_the_distinct_subsets():
    first, again, other = (RAkEL(base_learner="cart", random_state=s).fit(X, Y) for s in (0, 0, 1))
    assert np.unique(first.subsets_, axis=0).shape == (12, 3)
    assert (np.diff(first.subsets_) > 0).all()
    assert_array_equal(first.decision_function(QUERIES), again.decision_function(QUERIES))
    assert not np.array_equal(first.subsets_, other.subsets_)


def test_scores_are_shares_of_votes_and_half_is_enough():
    model = RAkEL(subset_size=2, random_state=0).fit(X, Y[:, :3])
    scores = model.decision_function(QUERIES)
    assert set(scores.ravel()) == {0, 0.5, 1}
    assert_array_equal(model.predict(QUERIES), scores > 0)


def test_a_label_in_no_subset_scores_zero():
    model = RAkEL(n_subsets=1, random_state=0).fit(X, np.ones_like(Y))
    assert model.diagnostics_["uncovered_labels"] == 3
    assert_array_equal(model.decision_function(X[:1])[0], np.isin(range(6), model.subsets_))


@pytest.mark.parametrize("base_learner", ["svm", "libsvm", "knn", "cart", "logistic"])
def test_every_base_learner_learns(base_learner):
    model = RAkEL(subset_size=2, base_learner=base_learner, random_state=0).fit(X, Y[:, :3])
    assert np.mean(model.predict(QUERIES) == (QUERIES[:, :3] > 0.2)) > 0.8


def test_an_absurd_ensemble_is_refused():
    with pytest.raises(InputError, match="1,000,000 models"):
        RAkEL(n_subsets=10**6)._check_size(100, 5, 1000)
