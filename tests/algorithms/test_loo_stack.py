import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.metrics import roc_auc_score

from sence_bench import LOOStack, LOOStackForest
from sence_bench._utils.memory import GIB
from tests.algorithms.toy import toy_problem
from tests.reference import loo_stack as reference

pytestmark = pytest.mark.filterwarnings("error")
FORMS = {
    "exact": LOOStack(),
    "landmarks": LOOStack(max_exact_rows=0, n_landmarks=8, random_state=0),
    "forest": LOOStackForest(random_state=0),
}
every_form = pytest.mark.parametrize("model", FORMS.values(), ids=FORMS)
_X, _Y = toy_problem(1300, 8, 4)
X, Y, QUERIES, TRUTH = _X[:300], _Y[:300], _X[300:], _Y[300:]


@pytest.mark.parametrize("n_labels", [1, 4, 23])  # the last is more than the components
def test_it_is_the_slow_twin(n_labels):
    features, labels = toy_problem(90, 8, n_labels)
    train, labels, queries = features[:70], labels[:70], features[70:]
    expected = reference.level_two([reference.ridge(train, labels, queries, 0.3)], labels)
    assert_allclose(LOOStack().fit(train, labels).decision_function(queries), expected, atol=0.02)


@pytest.mark.slow
def test_the_forest_variant_is_the_slow_twin():
    model = LOOStackForest(random_state=0).fit(X[:70], Y[:70])
    forest = ExtraTreesRegressor(200, min_samples_leaf=2, max_features="sqrt", bootstrap=True)
    seed = np.random.RandomState(0).randint(2**31 - 1)
    forest.set_params(oob_score=True, random_state=seed).fit(X[:70], Y[:70])
    queries = QUERIES[:20]
    learners = [reference.ridge(X[:70], Y[:70], queries, penalty) for penalty in (0.3, 3)]
    learners.append((forest.oob_prediction_, forest.predict(queries)))
    expected = reference.level_two(learners, Y[:70])
    assert_allclose(model.decision_function(queries), expected, atol=0.02)


@pytest.mark.parametrize(
    ("max_exact_rows", "n_landmarks", "used"), [(300, 50, 0), (299, 50, 50), (0, 300, 0)]
)
def test_landmarks_are_used_past_the_limit_and_reported(max_exact_rows, n_landmarks, used):
    model = LOOStack(max_exact_rows=max_exact_rows, n_landmarks=n_landmarks, random_state=0)
    assert model.fit(X, Y).diagnostics_ == {"exact": not used, "landmarks": used}
    assert len(model.regressors_[0].coef) == (used or len(X))
    assert roc_auc_score(TRUTH, model.decision_function(QUERIES)) > 0.93


@every_form
def test_shuffled_labels_give_a_coins_auc_and_no_confidence(model):
    shuffled = np.random.default_rng(0).permutation(_Y)
    probabilities = model.fit(X, shuffled[:300]).predict_proba(QUERIES)
    assert roc_auc_score(shuffled[300:], probabilities) == pytest.approx(0.5, abs=0.04)
    assert np.abs(probabilities - shuffled[:300].mean(axis=0)).mean() < 0.07


@every_form
@pytest.mark.slow
def test_the_probabilities_are_calibrated(model):
    features, labels = toy_problem(4000, 8, 4)
    probabilities = model.fit(features[:1000], labels[:1000]).predict_proba(features[1000:])
    for low in (0, 0.25, 0.5, 0.75):
        pairs = (low <= probabilities) & (probabilities < low + 0.25)
        assert labels[1000:][pairs].mean() == pytest.approx(probabilities[pairs].mean(), abs=0.08)


@every_form
@pytest.mark.parametrize("n_samples", [10, 300])
def test_constant_labels_are_predicted_as_they_were(model, n_samples):
    labels = np.column_stack([Y, np.zeros(300), np.ones(300)])[:n_samples]
    predicted = model.fit(X[:n_samples], labels).predict(QUERIES)
    assert_array_equal(predicted[:, -2:], np.tile([0, 1], (len(QUERIES), 1)))


@every_form
@pytest.mark.parametrize(("n_samples", "n_labels", "least"), [(300, 1, 0.85), (10, 4, 0.6)])
@pytest.mark.slow
def test_one_label_and_ten_rows_are_learnt(model, n_samples, n_labels, least):
    model.fit(X[:n_samples], Y[:n_samples, :n_labels])
    assert roc_auc_score(TRUTH[:, :n_labels], model.decision_function(QUERIES)) > least


@every_form
def test_equal_rows_get_the_labels_shares(model):
    """Here the leave-one-out scores are lower for exactly the positive rows, a tempting leak."""
    probabilities = model.fit(0 * X, Y).predict_proba(0 * X[:1])
    assert_allclose(probabilities[0], Y.mean(axis=0), atol=0.03)


def test_a_few_rows_that_recur_are_learnt_from_their_copies():
    corners = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]])
    either = (corners[:, :1] != corners[:, 1:]).astype(int)
    model = LOOStack().fit(np.tile(corners, (25, 1)), np.tile(either, (25, 1)))
    assert_allclose(model.predict_proba(corners), either, atol=0.05)


def test_with_groups_and_unknown_labels_it_is_the_slow_twin():
    rng = np.random.default_rng(0)
    groups, known = rng.integers(25, size=70), rng.random((70, 4)) < 0.7
    learner = reference.ridge(X[:70], reference.filled(Y[:70], known), X[70:90], 0.3, None, groups)
    model = LOOStack().fit(X[:70], Y[:70], groups, known)
    expected = reference.level_two([learner], Y[:70], groups, known)
    assert_allclose(model.decision_function(X[70:90]), expected, atol=0.02)


@pytest.mark.slow
@pytest.mark.parametrize("model", [LOOStack(), LOOStackForest(random_state=0)], ids=str)
def test_a_groups_rows_do_not_give_each_others_labels_away(model):
    rng, groups = np.random.default_rng(0), np.arange(300) % 100
    near_copies, noise = X[groups] + 0.001 * X, (rng.random((100, 4)) < 0.5)[groups]

    def confidence(groups):
        return np.abs(model.fit(near_copies, noise, groups).predict_proba(QUERIES) - 0.5).mean()

    assert confidence(groups) < confidence(None) / 2


@pytest.mark.parametrize(
    ("n_samples", "n_labels", "n_landmarks"), [(1500, 4, 1500), (5000, 4, 500), (8000, 30, 50)]
)
def test_the_estimate_of_memory_is_high_enough(n_samples, n_labels, n_landmarks):
    model = LOOStack(max_exact_rows=0, n_landmarks=n_landmarks).fit(X, Y)  # to compile
    features, labels = toy_problem(n_samples, 20, n_labels)
    tracemalloc.start()
    model.fit(features, labels).predict(features[:2000])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < model._peak_bytes(n_samples, 20, n_labels) < 3 * peak


def test_the_estimate_of_memory_admits_thousands_of_labels():
    assert LOOStack()._peak_bytes(20_000, 500, 3000) < 8 * GIB
