"""The shared calibration, and the rivals that are thin adapters around it."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.optimize import minimize
from scipy.spatial.distance import cdist
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.svm import SVC

from sence_bench import RBFSVM, ExtraTrees, Logistic
from sence_bench._utils.errors import InputError
from sence_bench.solvers.shared_calibration import fit_calibration
from tests.algorithms.toy import toy_problem

X, Y = toy_problem(150, 5, 3)
QUERIES = toy_problem(400, 5, 3, seed=1)[0]


def test_logistic_equals_scikit_learns_with_the_loss_weighted_by_c():
    weights = np.full(150, 3 / X.var(axis=0).sum())
    plain = LogisticRegression(tol=1e-9, max_iter=1000)
    expected = [plain.fit(X, y, weights).decision_function(QUERIES) for y in Y.T]
    scores = Logistic(3, calibrate=False, standardise=0).fit(X, Y).decision_function(QUERIES)
    assert_allclose(scores, np.transpose(expected), atol=0.02)


def test_the_svm_equals_scikit_learns_and_has_no_probabilities_of_its_own():
    plain = SVC(C=3, gamma=2 / cdist(X, X, "sqeuclidean").mean())
    expected = [plain.fit(X, y).decision_function(QUERIES) for y in Y.T]
    model = RBFSVM(3, 2, calibrate=False, standardise=0).fit(X, Y)
    assert_allclose(model.decision_function(QUERIES), np.transpose(expected), atol=0.01)
    assert not hasattr(model, "predict_proba")


@pytest.mark.parametrize("container", [np.array, sparse.csr_matrix])
@pytest.mark.parametrize(
    ("ours", "plain"),
    [
        (Logistic(1, calibrate=False, standardise=0, unit_variance=False), LogisticRegression()),
        (RBFSVM(1, "scale", calibrate=False, standardise=0), SVC()),
    ],
)
def test_the_librarys_own_defaults_can_be_set(ours, plain, container):
    shift = np.arange(5) / 4  # unequal means, on which the library's kernel width depends
    expected = [plain.fit(X + shift, y).decision_function(QUERIES + shift) for y in Y.T]
    scores = ours.fit(container(X + shift), Y).decision_function(QUERIES + shift)
    assert_allclose(scores, np.transpose(expected), atol=0.02)


@pytest.mark.parametrize("container", [np.array, sparse.csr_matrix])
@pytest.mark.parametrize("kind", [Logistic, RBFSVM])
def test_standardising_spares_categories_and_text(kind, container):
    features = np.column_stack([X[:, 0] ** 8, 3.0 * (X[:, 1] > 0.9), X[:, 2], np.ones(150)])
    kinds = ["table", "table", "tfidf", "table"]
    by_hand = features / [2 * features[:, 0].std(), 3, 1, 1]
    expected = kind(calibrate=False, standardise=0).fit(by_hand, Y).decision_function(by_hand)
    model = kind(calibrate=False).fit(container(features), Y, column_kinds=kinds)
    assert_allclose(model.decision_function(features), expected, atol=0.02)
    with pytest.raises(InputError, match="each of the 4 columns"):
        model.fit(features, Y, column_kinds=kinds[:3])


@pytest.mark.parametrize("kind", [Logistic, RBFSVM])
@pytest.mark.parametrize("spread", [0, 1e-15])
def test_a_feature_that_hardly_varied_in_training_does_not_take_over(kind, spread):
    model = kind(calibrate=False).fit(np.column_stack([X, spread * X[:, 0]]) * 1000, Y)
    as_before = model.decision_function(np.column_stack([QUERIES, np.zeros(400)]) * 1000)
    moved = model.decision_function(np.column_stack([QUERIES, np.full(400, 1e-3)]) * 1000)
    assert_allclose(moved, as_before, atol=0.05)


@pytest.mark.parametrize("kind", [Logistic, RBFSVM])
def test_a_feature_with_a_long_tail_is_used(kind):
    generator = np.random.default_rng(0)
    tail = generator.lognormal(size=800)
    features = np.column_stack([tail / 200, generator.random((800, 10))])
    labels = np.column_stack([tail > 1])
    model = kind(random_state=0).fit(features[:300], labels[:300])
    assert roc_auc_score(labels[300:], model.decision_function(features[300:])) > 0.9


def test_extra_trees_equal_scikit_learns_classifier():
    model = ExtraTrees(5, "sqrt", min_samples_split=40, calibrate=False, random_state=0).fit(X, Y)
    seed = model.forests_[0].random_state
    plain = ExtraTreesClassifier(5, min_samples_split=40, random_state=seed).fit(X, Y)
    expected = [both[:, 1] for both in plain.predict_proba(QUERIES)]
    assert_allclose(model.predict_proba(QUERIES), np.transpose(expected), atol=1e-12)


def test_the_calibration_minimises_its_objective():
    rng = np.random.default_rng(0)
    inputs, usable = rng.normal(size=(4, 150, 3)), rng.random((150, 3)) < 0.7
    inputs[0] += Y

    def objective(weights):
        log_odds = weights @ inputs[:, usable]
        loss = np.logaddexp(0, log_odds) - Y[usable] * log_odds
        return loss.sum() + np.sum((weights - [1, 0, 0, 0]) ** 2) / 2

    expected = minimize(objective, np.zeros(4)).x
    assert_allclose(fit_calibration(inputs, Y.astype(bool), usable), expected, atol=1e-3)


def test_margins_that_run_against_the_labels_keep_their_order():
    inputs = np.random.default_rng(0).normal(size=(4, 150, 3))
    inputs[0] -= Y
    inputs[3] = 1
    weights = fit_calibration(inputs, Y.astype(bool), np.ones(Y.shape, bool))
    assert 0 < weights[0] < 0.01
    assert weights[3] == pytest.approx(np.log(Y.mean() / (1 - Y.mean())), abs=0.05)


@pytest.mark.parametrize("copies", ["none", "equal", "grouped"])
def test_a_model_that_learns_noise_by_heart_is_calibrated_to_a_coin(copies):
    rng = np.random.default_rng(0)
    noise, rows = rng.integers(2, size=(550, 3)), np.arange(150 if copies == "none" else 450) % 150
    features = X[rows] + (rng.normal(0, 1e-4, (450, 5)) if copies == "grouped" else 0)
    model = ExtraTrees(20, min_samples_split=2, calibrate=True, random_state=0)
    model.fit(features, noise[rows], groups=rows if copies == "grouped" else None)
    assert log_loss(noise[150:].ravel(), model.predict_proba(QUERIES).ravel()) < np.log(2) + 0.03


def test_many_labels_share_a_calibration_from_some_and_constant_ones_stay_certain():
    labels = np.column_stack([np.zeros(150), np.ones(150), np.tile(Y, 10)])
    scores = Logistic(calibrate=True, random_state=0).fit(X, labels).decision_function(QUERIES)
    assert_array_equal(scores[:, :2], [[-50, 50]] * 400)
    assert_allclose(scores[:, 2:], np.tile(scores[:, 2:5], 10), atol=1e-9)
