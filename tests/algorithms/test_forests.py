import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier

from sence_bench import ForestPerLabel, RandomForest
from sence_bench._utils.errors import InputError
from tests.algorithms.toy import toy_problem

X, Y = toy_problem(400, 9, 3)
QUERIES = toy_problem(50, 9, 3, seed=1)[0]
both_kinds = pytest.mark.parametrize("kind", [RandomForest, ForestPerLabel])


def classifier_like(forest):
    shared = ("n_estimators", "max_features", "min_samples_leaf", "random_state")
    return RandomForestClassifier(**{name: getattr(forest, name) for name in shared})


# Large leaves, since the two criteria may break a tie between splits differently.
def test_one_forest_equals_scikit_learns_classifier():
    model = RandomForest(5, min_samples_leaf=40, random_state=0, calibrate=False).fit(X, Y)
    (forest,) = model.forests_
    expected = [both[:, 1] for both in classifier_like(forest).fit(X, Y).predict_proba(QUERIES)]
    assert_allclose(model.predict_proba(QUERIES), np.transpose(expected), atol=1e-12)


def test_each_labels_forest_equals_scikit_learns_classifier():
    model = ForestPerLabel(5, min_samples_leaf=40, random_state=0).fit(X, Y)
    expected = [
        classifier_like(forest).fit(X, y).predict_proba(QUERIES)[:, 1]
        for forest, y in zip(model.forests_, Y.T, strict=True)
    ]
    assert_allclose(model.predict_proba(QUERIES), np.transpose(expected), atol=1e-12)


@both_kinds
def test_a_constant_label_is_certain(kind):
    labels = np.column_stack([Y[:, 0], np.zeros(400), np.ones(400)])
    probabilities = kind(3).fit(X, labels).predict_proba(QUERIES)
    assert_allclose(probabilities[:, 1:], [[0, 1]] * 50, atol=1e-21)  # log-odds of ±50


@both_kinds
def test_mostly_zero_features_give_one_model_in_any_container(kind):
    thin = X * (X > 0.93)
    wide_indices = sparse.csr_array(thin)
    wide_indices.indices = wide_indices.indices.astype(np.int64)
    wide_indices.indptr = wide_indices.indptr.astype(np.int64)
    assert_array_equal(
        kind(3, random_state=0).fit(wide_indices, Y).decision_function(wide_indices),
        kind(3, random_state=0).fit(thin, Y).decision_function(thin),
    )


@both_kinds
def test_the_memory_estimate_covers_the_trees_of_pure_noise(kind):
    noise = np.random.default_rng(0).integers(2, size=(400, 20))
    model = kind(5, random_state=0)
    model.min_samples_split = 2  # the largest trees
    model.fit(X, noise)
    trees = [tree.tree_ for forest in model.forests_ for tree in forest.estimators_]
    used = sum(tree.__getstate__()["nodes"].nbytes + tree.value.nbytes for tree in trees)
    assert used < 5 * model._tree_bytes(400, 20) < 3 * used


@pytest.mark.parametrize(("value", "expected"), [("sqrt", 3), ("2sqrt", 6), ("8sqrt", 9)])
def test_a_multiple_of_the_square_root_is_at_most_all_features(value, expected):
    (forest,) = RandomForest(1, value, calibrate=False).fit(X, Y).forests_
    assert forest.estimators_[0].max_features_ == expected


@pytest.mark.parametrize("value", [0, 0.0, 1.5, True, None, "all", "0sqrt", "sqrt3"])
def test_bad_max_features_is_refused(value):
    with pytest.raises(InputError, match="max_features"):
        RandomForest(max_features=value).fit(X, Y)
