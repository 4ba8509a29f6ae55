from typing import ClassVar

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.optimize import minimize_scalar
from scipy.special import expit
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.multioutput import MultiOutputClassifier
from sklearn.neighbors import KNeighborsClassifier

from sence_bench import Ensemble, LightGBM, Logistic, LOOStack
from sence_bench._utils.errors import InputError
from sence_bench.algorithms import default_members
from sence_bench.algorithms.stacks import RelevanceStack, Stack, TableStack, TextStack
from sence_bench.solvers.mixing import (
    PRIOR_PAIRS,
    PRIOR_ROWS,
    label_weights,
    mixed,
    mixture_weights,
)
from tests.algorithms.configs import require_extra
from tests.algorithms.toy import toy_problem

require_extra(*Ensemble._extra)
pytestmark = pytest.mark.usefixtures("few_trees")
_X, _Y = toy_problem(1150, 6, 3)
X, Y, QUERIES, TRUTH = _X[:150], _Y[:150], _X[150:], _Y[150:]
LINEAR = Logistic(calibrate=False)


class Spy(BaseEstimator):
    """A user's method that knows nothing. It notes the rows that it learns from and scores."""

    calls: ClassVar[list] = []

    def fit(self, X, y):
        self.seen_, self.n_labels_ = X[:, 0].copy(), y.shape[1]
        X *= 0
        return self

    def decision_function(self, X):
        self.calls.append((self.seen_, X[:, 0].copy()))
        return np.zeros((len(X), self.n_labels_))


def kinds_of(model):
    return [type(member.estimator) for member in model.members_]


def test_the_weights_minimise_the_penalised_log_loss_of_the_mean():
    rng = np.random.default_rng(0)
    y = rng.random(500) < 0.3
    log_odds = (2 * y - 1) * np.array([[1.5], [0.5]]) + rng.normal(0, 2, (2, 500))

    def objective(first):
        mean = first * expit(log_odds[0]) + (1 - first) * expit(log_odds[1])
        return log_loss(y, mean, normalize=False) - PRIOR_PAIRS * np.log(first * (1 - first))

    best = minimize_scalar(objective, bounds=(0.01, 0.99)).x
    weights = mixture_weights(log_odds, y)
    assert_allclose(weights, [best, 1 - best], atol=1e-3)
    assert_allclose(expit(mixed(log_odds, weights)), weights @ expit(log_odds))


def test_a_labels_own_weights_minimise_its_penalised_log_loss():
    rng = np.random.default_rng(0)
    labels = rng.random((200, 3)) < 0.3
    usable = rng.random((200, 3)) < 0.8
    skill = np.array([[[2, 0, 0]], [[0, 2, 2]]])
    log_odds = (2 * labels - 1) * skill + rng.normal(0, 2, (2, 200, 3))
    shared = np.array([[0.7, 0.7, 1], [0.3, 0.3, 0]])

    def objective(first, label):
        rows = usable[:, label]
        weights = np.array([first, 1 - first])
        mean = weights @ expit(log_odds[:, rows, label])
        prior = PRIOR_ROWS * shared[:, label] @ np.log(weights)
        return log_loss(labels[rows, label], mean, normalize=False) - prior

    best = [minimize_scalar(objective, bounds=(0.01, 0.99), args=(label,)).x for label in (0, 1)]
    assert_allclose(label_weights(log_odds, labels, usable, shared)[0], [*best, 1], atol=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize("members", [None, [KNeighborsClassifier(1), LINEAR]])
@pytest.mark.parametrize("copies", ["exact", "near"])
def test_random_labels_give_chance_and_no_confidence(members, copies):
    rng = np.random.default_rng(0)
    noise = rng.integers(2, size=(1150, 3))
    rows = np.arange(450) % 150
    features = X[rows]
    facts = {}
    if copies == "near":
        features = features + rng.normal(0, 0.001, features.shape)
        facts["groups"] = rows
        if members is None:
            facts["known"] = rng.random((450, 3)) < 0.8
    model = Ensemble(members, random_state=0).fit(features, noise[rows], **facts)
    for truth, scores, margin in [
        (noise[150:], model.decision_function(QUERIES), 0.05),
        (noise[rows], model.out_of_fold_scores_, 0.08),  # three standard errors
    ]:
        assert roc_auc_score(truth, scores) == pytest.approx(0.5, abs=margin)
        assert log_loss(truth.ravel(), expit(scores.ravel())) < np.log(2) + 0.02


def test_a_useless_member_gets_little_weight_and_spoils_no_input():
    model = Ensemble([Spy(), LINEAR], random_state=0).fit(X, Y)
    assert model.weights_[0] < 0.3
    assert model.diagnostics_ == pytest.approx(
        {"weight_1_Spy": model.weights_[0], "weight_2_Logistic": 1 - model.weights_[0]}
    )
    assert roc_auc_score(TRUTH, model.decision_function(QUERIES)) > 0.85


def test_every_row_is_scored_by_a_member_that_saw_none_of_its_group():
    groups = np.arange(150) // 5
    Spy.calls.clear()
    Ensemble([Spy()]).fit(np.column_stack([groups, X]), Y, groups=groups)
    held_out = [(seen, scored) for seen, scored in Spy.calls if not np.array_equal(seen, scored)]
    assert not any(np.isin(scored, seen).any() for seen, scored in held_out)
    assert [len(scored) for _, scored in held_out] == [50, 50, 50]


@pytest.mark.parametrize("n_varying", [1, 2])
@pytest.mark.parametrize(
    "member",
    [
        MultiOutputClassifier(LogisticRegression()),
        OneVsRestClassifier(RidgeClassifier()),
        KNeighborsClassifier(15),
    ],
    ids=["a list of probabilities", "margins", "neighbours"],
)
@pytest.mark.filterwarnings("ignore:A column-vector y")
def test_scikit_learns_estimators_can_be_members_beside_a_constant_label(member, n_varying):
    labels = np.column_stack([np.zeros(150), Y[:, :n_varying]])
    model = Ensemble([member], random_state=0).fit(sparse.csr_array(X), labels)
    scores = model.decision_function(QUERIES)
    assert_allclose(scores[:, 0], -50)
    assert roc_auc_score(TRUTH[:, :n_varying], scores[:, 1:]) > 0.8


def test_unknown_labels_are_refused_if_a_member_cannot_leave_them_out():
    with pytest.raises(InputError, match="cannot leave out unknown labels"):
        Ensemble([Spy(), LINEAR]).fit(X, Y, known=X[:, :3] > 0.2)


@pytest.mark.parametrize("members", [[], [Logistic], LINEAR, ["lightgbm"]])
def test_what_is_no_list_of_estimators_is_refused(members):
    with pytest.raises(InputError, match="members must be"):
        Ensemble(members).fit(X, Y)


@pytest.mark.slow
def test_the_default_members_take_a_sparse_table_with_groups_and_unknown_labels():
    known = np.random.default_rng(0).random(Y.shape) < 0.6
    model = Ensemble(random_state=0).fit(sparse.csr_array(X), Y, np.arange(150) // 2, known)
    assert kinds_of(model) == [TableStack, RelevanceStack, LightGBM, Logistic]
    assert model.predict_proba(QUERIES).mean() == pytest.approx(TRUTH.mean(), abs=0.05)
    assert roc_auc_score(TRUTH, model.decision_function(QUERIES)) > 0.85


@pytest.mark.parametrize(("others", "n_seen"), [("embedding", (6, 20)), ("table", (26, 26))])
def test_text_has_members_of_its_own(others, n_seen):
    words = sparse.random(1150, 20, 0.1, random_state=0) / 2
    features, kinds = sparse.hstack([words, _X], "csr"), ["tfidf"] * 20 + [others] * 6
    model = Ensemble(random_state=0).fit(features[:150], Y, column_kinds=kinds)
    assert kinds_of(model) == [TextStack] + [LightGBM] * (others == "table")
    ridge, logistic = (each.regressor for each in model.members_[0].estimator.regressors_)
    assert (ridge.kernel.anchors.X.shape[1], len(logistic.model.coef_)) == n_seen
    assert roc_auc_score(TRUTH, model.decision_function(features[150:])) > 0.8
    with pytest.raises(InputError, match="each of the 26 columns"):
        model.fit(features[:150], Y, column_kinds=kinds[1:])


def test_beside_text_trees_cut_a_column_and_an_outlier_does_not_squash_it():
    rng = np.random.default_rng(0)
    years = np.append(-1e6, rng.uniform(1980, 2020, 399))
    labels = ((years > 2000) & (years < 2004))[:, np.newaxis]
    scaled = (years - years.min()) / np.ptp(years)
    words = sparse.random(400, 20, 0.1, random_state=0) / 2
    features = sparse.hstack([scaled[:, np.newaxis], words], "csr")
    model = Ensemble(random_state=0)
    model.fit(features[:250], labels[:250], column_kinds=["table"] + ["tfidf"] * 20)
    stack, _ = model._member_log_odds(features[250:])
    assert roc_auc_score(labels[250:], stack) > 0.8
    assert roc_auc_score(labels[250:], model.decision_function(features[250:])) > 0.98


@pytest.mark.parametrize(
    ("kind", "members"),
    [("table", [TableStack, RelevanceStack, LightGBM, Logistic]), ("tfidf", [Stack, Logistic])],
)
def test_with_many_labels_only_the_commonest_get_models_of_their_own(monkeypatch, kind, members):
    for name, value in {"MANY_LABELS": 1, "_FEWEST_LABELS": 1, "_MOST_WORK": 0}.items():
        monkeypatch.setattr(default_members, name, value)
    model = Ensemble(random_state=0).fit(X, Y, column_kinds=[kind] * 6)
    assert kinds_of(model) == members
    assert_array_equal(model.label_weights_[-1] > 0, np.arange(3) == Y.sum(axis=0).argmax())
    assert_allclose(model.label_weights_.sum(axis=0), 1)
    assert roc_auc_score(TRUTH, model.decision_function(QUERIES), average=None).min() > 0.8


def test_every_row_has_out_of_fold_scores_also_a_dropped_copy():
    labels = np.column_stack([Y, np.zeros(150)])
    rows = np.r_[0:150, 0:50]
    model = Ensemble([LOOStack(), LINEAR], random_state=0).fit(X[rows], labels[rows])
    scores = model.out_of_fold_scores_
    assert_array_equal(scores[150:], scores[:50])
    assert_allclose(scores[:, 3], -50)
    on_new_rows = log_loss(TRUTH.ravel(), model.predict_proba(QUERIES)[:, :3].ravel())
    out_of_fold = log_loss(Y.ravel(), expit(scores[:150, :3]).ravel())
    assert out_of_fold == pytest.approx(on_new_rows, abs=0.05)


def test_it_has_no_out_of_fold_scores_if_a_rows_copy_is_in_another_group():
    rows = np.r_[0:150, 0:50]
    model = Ensemble([LINEAR], random_state=0).fit(X[rows], Y[rows], groups=np.arange(200) // 2)
    assert model.out_of_fold_scores_ is None


@pytest.mark.parametrize(("groups", "n_fits"), [(None, 1), (np.arange(150) // 2, 4)])
def test_a_members_own_out_of_fold_scores_serve_unless_it_ignores_the_groups(groups, n_fits):
    fits = []

    class HandsOver(Spy):
        def fit(self, X, y):
            fits.append(len(y))
            self.out_of_fold_scores_ = np.zeros(y.shape)
            return super().fit(X, y)

    Ensemble([HandsOver()]).fit(X, Y, groups=groups)
    assert len(fits) == n_fits


@pytest.mark.slow
@pytest.mark.parametrize("stack", [TableStack, RelevanceStack, TextStack])
@pytest.mark.parametrize("features", [_X[:600], np.ones((600, 2))], ids=["random", "constant"])
def test_a_stacks_out_of_fold_scores_do_not_give_random_labels_away(stack, features):
    noise = np.random.default_rng(0).random((600, 3)) < 0.3
    left_out = expit(stack(random_state=0).fit(features, noise).out_of_fold_scores_)
    by_chance = log_loss(noise.ravel(), np.full(noise.size, noise.mean()))
    # Level two fits up to 36 weights to these 1,800 pairs, which moves the loss by up to 0.01.
    assert log_loss(noise.ravel(), left_out.ravel()) == pytest.approx(by_chance, abs=0.03)


@pytest.mark.slow
def test_on_labels_that_follow_sharp_thresholds_the_trees_take_over():
    features = np.random.default_rng(0).random((1600, 10))
    labels = np.column_stack(
        [features[:, 0] > 0.97, (features[:, 1] > 0.6) & (features[:, 2] > 0.3)]
    )
    model = Ensemble(random_state=0).fit(features[:600], labels[:600])
    truth = labels[600:].ravel()
    of_stack = expit(model._member_log_odds(features[600:])[0]).ravel()
    assert model.weights_[2] > 0.5
    assert (
        log_loss(truth, model.predict_proba(features[600:]).ravel()) < log_loss(truth, of_stack) / 2
    )
