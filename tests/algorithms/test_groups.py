"""No group is on both sides of a split that a method makes."""

from typing import ClassVar

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.tree import ExtraTreeRegressor

from sence_bench import LIFT, LinearSVM
from sence_bench._utils.errors import InputError
from sence_bench.algorithms import linear_svm
from sence_bench.solvers.out_of_bag import extra_trees
from sence_bench.solvers.svm import Problem
from sence_bench.splitting import Splitter
from tests.algorithms.configs import METHODS, build, constructor
from tests.algorithms.toy import toy_problem

pytestmark = pytest.mark.usefixtures("few_trees")
# A group is three equal rows, so that a spy knows them again in any space of features.
GROUPS = np.random.default_rng(0).permutation(np.arange(60) % 20)
X, Y = (each[GROUPS] for each in toy_problem(20, 4, 3))
WITH_LEARNER = [name for name in METHODS if "base_learner" in constructor(name)]


def overlap(first, second):
    return bool({*map(tuple, first.round(5))} & {*map(tuple, second.round(5))})


class Spy(ClassifierMixin, BaseEstimator):
    """A binary learner that needs Platt's sigmoid, and notes if it scores a row that it saw."""

    leaks: ClassVar[list] = []

    def fit(self, X, y):
        self.X_ = X
        return self

    def decision_function(self, X):
        self.leaks.append(overlap(X, self.X_))
        return X[:, 0]

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


@pytest.mark.parametrize("name", WITH_LEARNER)
@pytest.mark.parametrize("learner", [Spy(), LinearSVM()], ids=["any learner", "our SVM"])
def test_platts_folds_keep_groups_together(name, learner, monkeypatch):
    class SpiedProblem(Problem):
        def __init__(self, X, *arguments):
            super().__init__(X, *arguments)
            self.spied = X

        def solve_without(self, held_out, whole):
            Spy.leaks.append(overlap(self.spied[held_out], self.spied[~held_out]))
            return super().solve_without(held_out, whole)

    monkeypatch.setattr(linear_svm, "Problem", SpiedProblem)
    model = build(name).set_params(base_learner=learner)
    for groups in (None, GROUPS):
        Spy.leaks.clear()
        model.fit(X, Y, groups=groups)
        assert Spy.leaks
        assert any(Spy.leaks) == (groups is None)


@pytest.mark.parametrize("name", WITH_LEARNER)
def test_a_learner_that_names_groups_gets_those_of_its_rows(name):
    sizes = []

    class Splitting(Spy):
        def fit(self, X, y, groups=None):
            sizes.append(len(X))
            assert all(np.ptp(X[groups == group], axis=0).max() < 1e-5 for group in groups)
            return super().fit(X, y)

    build(name).set_params(base_learner=Splitting()).fit(X, Y, groups=GROUPS)
    assert sizes


def test_lightgbm_stops_by_other_groups(monkeypatch):
    model, splits = build("lightgbm").set_params(validation_fraction=0.1, calibrate=False), []
    import lightgbm

    def spy(settings, rows, *arguments, train=lightgbm.train, **options):
        for held_out in options.get("valid_sets", []):
            splits.append((GROUPS[rows.used_indices], GROUPS[held_out.used_indices]))
        return train(settings, rows, *arguments, **options)

    monkeypatch.setattr(lightgbm, "train", spy)
    model.fit(X, Y, groups=GROUPS)
    assert [np.intersect1d(*split).size for split in splits] == [0, 0, 0]


def test_a_rows_score_comes_from_the_trees_that_saw_none_of_its_group(monkeypatch):
    samples = []
    trees = []

    def spy(tree, X, y, sample_weight, fit=ExtraTreeRegressor.fit, **options):
        samples.append(GROUPS[sample_weight > 0])
        trees.append(tree)
        return fit(tree, X, y, sample_weight, **options)

    monkeypatch.setattr(ExtraTreeRegressor, "fit", spy)
    forest, out_of_bag = extra_trees(X, Y, Splitter(60, GROUPS), n_trees=25, seed=0)
    votes = np.array([tree.predict(X) for tree in trees])
    unseen = np.array([~np.isin(GROUPS, sample) for sample in samples])
    assert_allclose(out_of_bag, votes.mean(axis=0, where=unseen[..., np.newaxis]))
    assert_allclose(forest.predict(X), votes.mean(axis=0))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["mlp", "dela", "clif"])
def test_a_network_stops_by_other_groups(name):
    held_out = build(name).set_params(max_epochs=1).fit(X, Y, groups=GROUPS).held_out_
    assert held_out.any()
    assert not overlap(X[held_out], X[~held_out])


@pytest.mark.slow
@pytest.mark.parametrize("name", METHODS)
def test_one_group_or_two_give_finite_scores(name):
    features, labels = toy_problem(30, 4, 3)
    for n_groups in (1, 2):
        model = build(name).fit(features, labels, groups=np.arange(30) % n_groups)
        assert np.isfinite(model.decision_function(features)).all()


@pytest.mark.parametrize("learner", ["svm", "libsvm"])
def test_one_group_is_still_learnt(learner):
    model = LIFT(0.5, base_learner=learner, random_state=0).fit(X, Y, groups=np.zeros(60))
    assert np.mean(model.predict(X) == Y) > 0.8


def test_groups_may_be_names():
    names = pd.Series([f"patient {group}" for group in GROUPS], index=np.arange(60)[::-1])
    scores = [LIFT(random_state=0).fit(X, Y, each).decision_function(X) for each in (names, GROUPS)]
    assert_array_equal(*scores)


@pytest.mark.parametrize(
    ("groups", "message"), [([1, 2], "each of the 60 rows"), ([*"a" * 59, None], "position 59")]
)
def test_groups_that_miss_a_row_are_refused(groups, message):
    with pytest.raises(InputError, match=message):
        LIFT().fit(X, Y, groups=groups)
