import random

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.multioutput import ClassifierChain
from skmultilearn.cluster import FixedLabelSpaceClusterer
from skmultilearn.problem_transform import LabelPowerset

from sence_bench import ScikitMultilearn
from sence_bench._utils.errors import InputError
from sence_bench.algorithms import guarded_learners
from tests.algorithms.toy import toy_problem

LOGISTIC = LogisticRegression(C=10, tol=1e-10, max_iter=1000)
HALVES = {"clusterer": FixedLabelSpaceClusterer([[4, 0], [1, 2, 3]])}
ORDER = [2, 0, 4, 1, 3]


@pytest.mark.parametrize(
    ("method", "options", "twin"),
    [
        ("BinaryRelevance", None, OneVsRestClassifier(LOGISTIC)),
        ("ClassifierChain", None, ClassifierChain(LOGISTIC)),
        ("ClassifierChain", {"order": ORDER}, ClassifierChain(LOGISTIC, order=ORDER)),
    ],
)
def test_agrees_with_scikit_learn(method, options, twin):
    X, Y = toy_problem()
    model = ScikitMultilearn(method, options, LOGISTIC).fit(X, Y)
    assert_allclose(model.decision_function(X), twin.fit(X, Y).predict_proba(X), atol=1e-6)
    assert_array_equal(model.predict(X), twin.predict(X))


def test_label_powerset_agrees_with_the_bare_library():
    X, Y = toy_problem()
    model = ScikitMultilearn("LabelPowerset", base_learner=LOGISTIC).fit(X, Y)
    bare = LabelPowerset(LogisticRegression(**LOGISTIC.get_params())).fit(X, Y)
    assert_allclose(model.decision_function(X), bare.predict_proba(X).toarray())
    assert_array_equal(model.predict(X), bare.predict(X).toarray())


@pytest.mark.parametrize("base_learner", ["svm", "libsvm"])
def test_a_binary_learner_serves_label_powerset(base_learner):
    sets = np.array([[1, 1, 0], [0, 1, 1], [0, 0, 0], [1, 0, 0]])
    which = np.arange(60) % 4
    X = 3 * np.eye(4)[which] + toy_problem(60, 4)[0]
    model = ScikitMultilearn("LabelPowerset", None, base_learner, 0).fit(X, sets[which])
    assert_array_equal(model.predict(X), sets[which])
    assert_allclose(model.decision_function(X), sets[which], atol=0.25)


@pytest.mark.parametrize(
    ("method", "options"),
    [
        ("RakelD", {"labelset_size": 2}),
        ("RakelD", {"labelset_size": 7}),
        ("RakelO", {"model_count": 6}),
        ("LabelSpacePartitioningClassifier", HALVES),
        ("MajorityVotingClassifier", HALVES),
    ],
)
@pytest.mark.slow
def test_the_other_estimators_learn_and_repeat_despite_constant_labels(method, options):
    X, Y = toy_problem(80)
    Y[:, 0], Y[:, 4] = 0, 1
    state = random.getstate()
    first, second = (ScikitMultilearn(method, options, LOGISTIC, 0).fit(X, Y) for _ in range(2))
    assert random.getstate() == state
    assert_array_equal(first.decision_function(X), second.decision_function(X))
    assert roc_auc_score(Y[:, 1:4], first.decision_function(X)[:, 1:4]) > 0.8
    assert_array_equal(first.predict(X)[:, [0, 4]], Y[:, [0, 4]])


@pytest.mark.parametrize(
    ("method", "options", "message"),
    [
        ("Rakel", None, "one of 'BinaryRelevance'"),
        ("MLkNN", None, "use algorithm=mlknn"),
        ("RakelD", {"size": 2}, "no option size; it has .*labelset_size"),
        ("RakelD", {"labelset_size": 0}, "labelset_size must be a whole number"),
        ("RakelD", [2], "must be a mapping"),
        ("RakelO", None, "needs the option model_count"),
        ("RakelO", {"model_count": 5, "labelset_size": 1}, "cannot draw enough"),
        ("RakelO", {"model_count": 1, "labelset_size": 2}, "cannot draw enough"),
        ("MajorityVotingClassifier", None, "needs the option clusterer"),
        ("ClassifierChain", {"order": [1, 0]}, "each label from 0 to 4 once"),
        ("ClassifierChain", {"order": 3}, "each label from 0 to 4 once"),
    ],
)
def test_what_the_library_cannot_do_is_refused(method, options, message):
    with pytest.raises(InputError, match=message):
        ScikitMultilearn(method, options).fit(*toy_problem())


def test_more_label_sets_than_fit_in_memory_are_refused(monkeypatch):
    monkeypatch.setattr(guarded_learners, "memory_limit", lambda: 10_000)
    X, Y = toy_problem()
    with pytest.raises(InputError, match=f"{len(np.unique(Y, axis=0))} distinct label sets"):
        ScikitMultilearn("LabelPowerset", base_learner="logistic").fit(X, Y)
