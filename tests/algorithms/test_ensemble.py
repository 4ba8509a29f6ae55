from typing import ClassVar

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.optimize import minimize_scalar
from scipy.special import expit
from scipy.stats import rankdata
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.multioutput import MultiOutputClassifier
from sklearn.neighbors import KNeighborsClassifier

from sence_bench import Ensemble, LightGBM, Logistic
from sence_bench._utils.errors import InputError
from sence_bench.algorithms.stacks import Ranks, TableStack, TextStack
from sence_bench.solvers.mixing import PRIOR_PAIRS, mixed, mixture_weights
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


@pytest.mark.slow
@pytest.mark.parametrize("members", [None, [KNeighborsClassifier(1), LINEAR]])
@pytest.mark.parametrize("n_copies", [1, 3])
def test_random_labels_give_chance_and_no_confidence(members, n_copies):
    noise, rows = np.random.default_rng(0).integers(2, size=(1150, 3)), np.arange(150 * n_copies)
    model = Ensemble(members, random_state=0).fit(X[rows % 150], noise[rows % 150])
    probabilities = model.predict_proba(QUERIES)
    assert roc_auc_score(noise[150:], probabilities) == pytest.approx(0.5, abs=0.05)
    assert log_loss(noise[150:].ravel(), probabilities.ravel()) < np.log(2) + 0.02


def test_a_useless_member_gets_little_weight_and_spoils_no_input():
    model = Ensemble([Spy(), LINEAR], random_state=0).fit(X, Y)
    assert model.weights_[0] < 0.3
    assert model.diagnostics_ == pytest.approx(
        {"weight_1_Spy": model.weights_[0], "weight_2_Logistic": 1 - model.weights_[0]}
    )
    assert roc_auc_score(TRUTH, model.decision_function(QUERIES)) > 0.85


def test_a_third_of_the_rows_is_scored_by_a_member_that_saw_none_of_its_group():
    groups = np.arange(150) // 5
    Spy.calls.clear()
    Ensemble([Spy()]).fit(np.column_stack([groups, X]), Y, groups=groups)
    held_out = [(seen, scored) for seen, scored in Spy.calls if not np.array_equal(seen, scored)]
    assert not any(np.isin(scored, seen).any() for seen, scored in held_out)
    assert [len(scored) for _, scored in held_out] == [50]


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
    assert kinds_of(model) == [TableStack, LightGBM]
    assert model.predict_proba(QUERIES).mean() == pytest.approx(TRUTH.mean(), abs=0.05)
    assert roc_auc_score(TRUTH, model.decision_function(QUERIES)) > 0.85


@pytest.mark.parametrize(("others", "n_seen"), [("embedding", (6, 20)), ("table", (26, 26))])
def test_text_has_members_of_its_own(others, n_seen):
    words = sparse.random(1150, 20, 0.1, random_state=0) / 2
    features, kinds = sparse.hstack([words, _X], "csr"), ["tfidf"] * 20 + [others] * 6
    model = Ensemble(random_state=0).fit(features[:150], Y, column_kinds=kinds)
    assert kinds_of(model) == [TextStack]
    ridge, logistic = (each.regressor for each in model.members_[0].estimator.regressors_)
    assert (ridge.kernel.anchors.X.shape[1], len(logistic.model.coef_)) == n_seen
    assert roc_auc_score(TRUTH, model.decision_function(features[150:])) > 0.8
    with pytest.raises(InputError, match="each of the 26 columns"):
        model.fit(features[:150], Y, column_kinds=kinds[1:])


def test_it_has_out_of_fold_scores_only_if_every_member_has_them_for_every_row():
    labels = np.column_stack([Y, np.zeros(150)])
    model = Ensemble(random_state=0).fit(X, labels, column_kinds=["tfidf"] * 6)
    left_out = model.members_[0].estimator.out_of_fold_scores_
    assert_allclose(model.out_of_fold_scores_, np.column_stack([left_out, np.full(150, -50)]))

    oversampled = np.r_[0:150, 0:50]
    model.fit(X[oversampled], Y[oversampled], column_kinds=["tfidf"] * 6)
    assert model.out_of_fold_scores_ is None
    assert Ensemble([TextStack(), LINEAR]).fit(X, Y).out_of_fold_scores_ is None


@pytest.mark.slow
def test_the_stack_is_not_calibrated_again():
    model = Ensemble(random_state=0).fit(X, Y)
    stack = model.members_[0].estimator
    assert_allclose(model._member_log_odds(QUERIES)[0], stack.decision_function(QUERIES))


@pytest.mark.slow
@pytest.mark.parametrize("stack", [TableStack, TextStack])
@pytest.mark.parametrize("features", [_X[:600], np.ones((600, 2))], ids=["random", "constant"])
def test_a_stacks_left_out_log_odds_do_not_give_random_labels_away(stack, features):
    noise = np.random.default_rng(0).random((600, 3)) < 0.3
    left_out = expit(stack(random_state=0).fit(features, noise).left_out_)
    by_chance = log_loss(noise.ravel(), np.full(noise.size, noise.mean()))
    # Level two fits up to 36 weights to these 1,800 pairs, which gains about 0.01 by itself.
    assert log_loss(noise.ravel(), left_out.ravel()) == pytest.approx(by_chance, abs=0.03)


def test_ranks_follow_their_definition_and_ignore_skew_and_constant_columns():
    table = np.column_stack([X[:, :2], X[:, 2] > 0.8, np.ones(150)])
    ranks = np.column_stack([(rankdata(X[:, :2], axis=0) - 1) / 149, table[:, 2]])
    weighted = (ranks - ranks.mean(axis=0)) / np.sqrt(ranks.std(axis=0))
    expected = weighted / np.linalg.norm(weighted, axis=1, keepdims=True)
    skewed = np.exp(5 * table)
    assert_allclose(Ranks(skewed).transform(skewed), np.pad(expected, [(0, 0), (0, 1)]), atol=1e-6)


@pytest.mark.slow
def test_on_labels_that_follow_sharp_thresholds_lightgbm_takes_over():
    features = np.random.default_rng(0).random((2000, 30))
    labels = (features[:, :3] > 0.6) & (features[:, 3:6] > 0.3)
    model = Ensemble(random_state=0).fit(features[:1000], labels[:1000])
    stack, whole = (
        log_loss(labels[1000:].ravel(), each.predict_proba(features[1000:]).ravel())
        for each in (model.members_[0].estimator, model)
    )
    assert model.weights_[1] > 0.5
    assert whole < 0.9 * stack
