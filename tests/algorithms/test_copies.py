"""Copies that oversampling made change nothing, and rows that recur by nature all count."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.metrics import roc_auc_score

from sence_bench import KernelRidge, LOOStack, LOOStackForest
from sence_bench.algorithms import kernel_ridge, loo_stack
from sence_bench.algorithms.stacks import TextStack
from tests.algorithms.toy import toy_problem
from tests.reference import loo_stack as reference

pytestmark = pytest.mark.usefixtures("few_trees")
FORMS = {
    "exact": LOOStack(),
    "landmarks": LOOStack(max_exact_rows=0, n_landmarks=20, random_state=0),
    "forest": LOOStackForest(random_state=0),
    "kernel ridge": KernelRidge(),
}
every_form = pytest.mark.parametrize("model", FORMS.values(), ids=FORMS)
X, Y = toy_problem(80, 6, 3)
ROWS = np.arange(80)
OVERSAMPLED = {
    "every row twice": np.repeat(ROWS, 2),
    "a label's rows five times": np.append(ROWS, np.tile(ROWS[Y[:, 0] == 1], 4)),
    "three rows thirty times": np.append(ROWS, np.tile(ROWS[:3], 29)),
    "at random": np.append(ROWS, np.random.default_rng(0).integers(80, size=100)),
}


def copies_of(features):
    return np.unique(features, axis=0, return_inverse=True)[1].ravel()


def table_of_few_rows(kind, noise=1.0):
    rng = np.random.default_rng(0)
    features = {
        "3 yes/no columns": rng.integers(2, size=(200, 3)),
        "8 yes/no columns": rng.integers(2, size=(200, 8)),
        "3 categories": np.eye(4)[rng.integers(4, size=(200, 3))].reshape(200, 12),
        "12 kinds of row": X[rng.integers(12, size=200)],
    }[kind]
    signal = 3 * np.sin(features @ rng.normal(size=(features.shape[1], 3)))
    return features, signal + noise * rng.logistic(size=signal.shape) > 0


@every_form
@pytest.mark.parametrize("rows", OVERSAMPLED.values(), ids=OVERSAMPLED)
def test_oversampling_changes_no_score(model, rows):
    expected = model.fit(X, Y).decision_function(X + 0.1)
    for groups in (None, rows):
        assert_allclose(model.fit(X[rows], Y[rows], groups).decision_function(X + 0.1), expected)


def test_sparse_rows_are_known_as_copies_too():
    wide, rows = sparse.csr_matrix(np.pad(X, [(0, 0), (0, 400)])), OVERSAMPLED["at random"]
    expected = LOOStack().fit(wide, Y).decision_function(wide)
    assert_allclose(LOOStack().fit(wide[rows], Y[rows]).decision_function(wide), expected)


def test_a_checklist_with_every_row_twice_is_as_without_the_copies():
    features, labels = table_of_few_rows("8 yes/no columns")
    once, twice = (
        LOOStack().fit(np.tile(features, (n, 1)), np.tile(labels, (n, 1))) for n in (1, 2)
    )
    assert_allclose(twice.predict_proba(features), once.predict_proba(features), atol=1e-4)


@pytest.mark.slow
@every_form
@pytest.mark.parametrize("noise", [0, 1])
@pytest.mark.parametrize(
    "kind", ["3 yes/no columns", "8 yes/no columns", "3 categories", "12 kinds of row"]
)
def test_rows_that_recur_by_nature_are_left_out_one_by_one(model, kind, noise, monkeypatch):
    features, labels = table_of_few_rows(kind, noise)
    found = [
        model.fit(features, labels, groups).decision_function(features)
        for groups in (None, copies_of(features))
    ]
    for module in (loo_stack, kernel_ridge):
        monkeypatch.setattr(
            module, "without_artificial_copies", lambda X, Y, known, split: (slice(None), split)
        )
    assert_array_equal(found, [model.fit(features, labels).decision_function(features)] * 2)


def test_declared_groups_hold_on_a_checklist():
    features, labels = table_of_few_rows("3 yes/no columns")
    sites = np.arange(200) % 3
    left_out, _ = reference.ridge(features, labels, features, 0.3, groups=sites)
    model = KernelRidge([0.3]).fit(features, labels, sites)
    assert_allclose(model.loo_errors_, np.mean((labels - left_out) ** 2))


@pytest.mark.parametrize("rows", OVERSAMPLED.values(), ids=OVERSAMPLED)
def test_a_dropped_copy_has_the_out_of_fold_scores_of_the_kept_one(rows):
    expected = LOOStack().fit(X, Y).out_of_fold_scores_
    for groups in (None, rows):
        assert_allclose(
            LOOStack().fit(X[rows], Y[rows], groups).out_of_fold_scores_, expected[rows]
        )


@pytest.mark.parametrize("method", [LOOStack, TextStack])
def test_out_of_fold_scores_do_not_know_random_labels(method):
    labels = np.random.default_rng(0).integers(2, size=(80, 6))
    model = method(random_state=0)
    model.fit(np.vstack([X, X + 1e-3]), np.tile(labels, (2, 1)), np.tile(ROWS, 2))
    assert roc_auc_score(labels, model.out_of_fold_scores_[:80]) < 0.6


def test_there_are_no_out_of_fold_scores_where_a_row_s_group_stayed_in():
    features, labels = table_of_few_rows("3 yes/no columns")
    model = LOOStack().fit(features, labels)
    assert model.out_of_fold_scores_.shape == labels.shape
    assert model.fit(features, labels, copies_of(features)).out_of_fold_scores_ is None
    twice = np.tile(ROWS, 2)
    assert model.fit(X[twice], Y[twice], np.arange(160) // 7).out_of_fold_scores_ is None


def test_out_of_fold_scores_are_finite_for_rare_and_unknown_labels():
    labels = np.column_stack([ROWS == 0, ROWS < 0, ROWS >= 0, ROWS % 2])[:5]
    known = np.ones(labels.shape, bool)
    known[1:, 3] = False
    assert np.isfinite(LOOStack().fit(X[:5], labels, known=known).out_of_fold_scores_).all()
    assert LOOStack().fit(X[:4], labels[:4]).out_of_fold_scores_ is None
