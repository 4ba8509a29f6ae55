import pickle

import pytest
from numpy.testing import assert_allclose
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.metrics import roc_auc_score

from sence_bench.solvers import out_of_bag
from sence_bench.solvers.out_of_bag import extra_trees
from sence_bench.splitting import Splitter
from tests.algorithms.toy import toy_problem

_X, _Y = toy_problem(300, 6, 200)
X, Y, QUERIES, TRUTH = _X[:200], _Y[:200].astype(float), _X[200:], _Y[200:]


def library_forest(labels):
    forest = ExtraTreesRegressor(25, min_samples_leaf=2, max_features="sqrt", bootstrap=True)
    return forest.set_params(oob_score=True, random_state=3).fit(X, labels)


@pytest.mark.parametrize("n_labels", [2, 200])
def test_it_is_scikit_learns_forest_in_less_space(n_labels):
    expected = library_forest(Y[:, :n_labels])
    forest, scores = extra_trees(X, Y[:, :n_labels], Splitter(200), n_trees=25, seed=3)
    assert_allclose(scores, expected.oob_prediction_, atol=1e-12)
    assert_allclose(forest.predict(QUERIES), expected.predict(QUERIES), atol=1e-12)
    assert len(pickle.dumps(forest)) < len(pickle.dumps(expected)) / 2


def test_splits_on_sums_of_the_labels_serve_every_label(monkeypatch):
    monkeypatch.setattr(out_of_bag, "MOST_PAIRS_TO_SPLIT_ON", 0)
    forest, _ = extra_trees(X, Y, Splitter(200), n_trees=25, seed=3)
    expected = roc_auc_score(TRUTH.ravel(), library_forest(Y).predict(QUERIES).ravel())
    found = roc_auc_score(TRUTH.ravel(), forest.predict(QUERIES).ravel())
    assert found == pytest.approx(expected, abs=0.02)


def test_a_former_forest_of_groups_opens_with_the_same_scores():
    expected = library_forest(Y[:, :2])
    forest = out_of_bag.GroupForest.__new__(out_of_bag.GroupForest)
    forest.__setstate__({"trees": expected.estimators_})
    assert isinstance(forest, out_of_bag.Forest)
    assert_allclose(forest.predict(QUERIES), expected.predict(QUERIES))
