"""MSVR, and the three methods that end in it: MLFE, LLRD and ML2."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

from sence_bench import LLRD, ML2, MLFE, MSVR, evaluate, load_dataset
from sence_bench._utils.errors import InputError
from sence_bench.algorithms import mlfe
from sence_bench.algorithms.llrd import label_code
from sence_bench.solvers import enrichment, msvr
from sence_bench.solvers.reconstruction import sparse_weights
from sence_bench.solvers.reuse import reusing
from tests.reference import enrichment as reference
from tests.reference.msvr import irwls, kernel_matrix

RNG = np.random.default_rng(0)
X, QUERIES = RNG.random((50, 10)), RNG.random((9, 10))
Y = (X[:, :5] + X[:, 5:] > 1.1).astype(int)
SIGNS = 2.0 * Y - 1


def llrd_weights():
    left, singular, _ = np.linalg.svd(SIGNS)
    return reference.admm_weights(np.hstack([X, left[:, :3] * singular[:3]]))


@pytest.mark.parametrize(
    ("model", "weights", "high"),
    [
        (MSVR(count_penalty=0), lambda: np.zeros((50, 50)), 2),
        (MLFE(count_penalty=0), lambda: reference.admm_weights(X), 2),
        (MLFE(count_penalty=0, solver="exact"), lambda: reference.lasso_weights(X), 2),
        (LLRD(count_penalty=0, solver="admm"), llrd_weights, 2),
        (ML2(fit_penalty=2), lambda: reference.local_weights(X, 6), np.inf),
    ],
)
def test_matches_the_slow_steps_in_a_row(model, weights, high, monkeypatch):
    monkeypatch.setattr(enrichment.enrich, "__defaults__", (1e-10,))  # the tolerance
    model.set_params(sign_penalty=0).fit(X, Y)
    targets = reference.enriched_labels(weights(), SIGNS, 1, high)
    A, b, _ = irwls(kernel_matrix(X, X), targets, 2, 0, 0)
    assert_allclose(model.targets_, targets, atol=2e-3)
    assert_allclose(model.decision_function(QUERIES), kernel_matrix(QUERIES, X) @ A + b, atol=2e-3)


def test_each_hinge_lowers_what_it_penalises():
    def outputs(sign, count):
        return MSVR(1, sign, count).fit(X, Y).decision_function(X)

    assert (outputs(50, 0) * SIGNS).min() > -0.01 > (outputs(0, 0) * SIGNS).min()
    assert outputs(0, 50).sum(axis=1).max() < 0.01 < outputs(0, 0).sum(axis=1).max()


@pytest.mark.parametrize("solver", ["admm", "exact"])
def test_llrd_of_rank_zero_is_mlfe(solver):
    ours, theirs = LLRD(rank=0, solver=solver).fit(X, Y), MLFE(solver=solver).fit(X, Y)
    assert_array_equal(ours.decision_function(QUERIES), theirs.decision_function(QUERIES))


@pytest.mark.parametrize("rank", range(5))
def test_the_code_loses_only_the_dropped_singular_values(rank):
    code = label_code(SIGNS, rank)
    residual = SIGNS - code @ np.linalg.pinv(code) @ SIGNS
    dropped = np.linalg.svd(SIGNS, compute_uv=False)[rank:]
    assert np.sum(residual**2) == pytest.approx(np.sum(dropped**2))
    assert np.sum(code**2) == pytest.approx(SIGNS.size - np.sum(dropped**2))


def test_the_sign_of_a_code_column_changes_nothing():
    code = label_code(SIGNS, 2)
    W, flipped = (sparse_weights(np.hstack([X, code * [1, s]]), 0.01, "exact") for s in (1, -1))
    assert_allclose(W.toarray(), flipped.toarray(), atol=1e-10)


@pytest.mark.parametrize(("n_labels", "rank"), [(1, 0), (2, 1), (4, 2), (5, 3)])
def test_default_rank(n_labels, rank):
    assert LLRD().fit(X, Y[:, :n_labels]).rank_ == rank


def test_a_rank_of_all_labels_is_refused():
    with pytest.raises(InputError, match="less than the number of labels, 5, not 5"):
        LLRD(rank=5).fit(X, Y)


@pytest.mark.parametrize(("solver", "stage"), [(enrichment, "enrichment"), (msvr, "regression")])
def test_a_stage_that_stops_early_says_so(solver, stage, monkeypatch):
    monkeypatch.setattr(solver, "_MAX_STEPS", 1)
    with pytest.warns(ConvergenceWarning, match=stage):
        assert not ML2().fit(X, Y).diagnostics_["converged"]


def test_a_search_over_penalties_enriches_once_for_each_rank(monkeypatch):
    calls = []
    monkeypatch.setattr(mlfe, "enrich", lambda *a: calls.append(a) or enrichment.enrich(*a))
    models = [LLRD(rank=rank, fit_penalty=C) for C in (1, 2, 3) for rank in (1, 2)]
    with reusing():
        shared = [model.fit(X, Y).decision_function(QUERIES) for model in models]
    assert len(calls) == 2
    assert_array_equal(shared, [model.fit(X, Y).decision_function(QUERIES) for model in models])
    assert len(calls) == 2 + 6


@pytest.mark.parametrize("method", [MSVR, MLFE, LLRD, ML2])
@pytest.mark.slow
def test_accuracy_on_emotions(method, real_data):
    data, folds = load_dataset("emotions"), []
    for train, test in KFold(10, shuffle=True, random_state=0).split(data.X):
        model = make_pipeline(MinMaxScaler(), method()).fit(data.X[train], data.Y[train])
        scores = model.decision_function(data.X[test])
        folds.append(evaluate(data.Y[test], scores, scores >= 0))
    assert np.mean([fold["ranking_loss"] for fold in folds]) <= 0.16
    assert np.mean([fold["average_precision"] for fold in folds]) >= 0.80
