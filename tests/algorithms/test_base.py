"""What the base class gives every estimator."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from scipy.special import expit
from sklearn.model_selection import cross_val_predict

import sence_bench
from sence_bench import CLR, LIFT, LLRD, LPLC, SENCE, MLkNN, ScikitMultilearn
from sence_bench.errors import InputError, TooLarge
from sence_bench.memory import GIB
from tests.algorithms.toy import toy_problem

X, Y = toy_problem(40, 5, 3)


@pytest.mark.parametrize("name", ["SENCE", "SENCEK", "SENCEG", "LIFT", "LIFTACE", "MLSF"])
def test_log_odds_give_probabilities(name):
    model = getattr(sence_bench, name)(random_state=0).fit(X, Y)
    assert_array_equal(model.predict_proba(X), expit(model.decision_function(X)))


@pytest.mark.parametrize(
    "model", [MLkNN(), LPLC(), ScikitMultilearn(), ScikitMultilearn("ClassifierChain")], ids=str
)
def test_scores_that_are_probabilities_are_given_as_such(model):
    assert_array_equal(model.fit(X, Y).predict_proba(X), model.decision_function(X))


def test_other_scores_give_no_probabilities():
    regressions = ["LLSF", "WRAP", "MSVR", "MLFE", "LLRD", "ML2", "KernelRidge"]
    for name in [*regressions, "RELIAB", "RAkEL", "CLR"]:
        assert not hasattr(getattr(sence_bench, name)(), "predict_proba")
    assert not hasattr(ScikitMultilearn("LabelPowerset"), "predict_proba")


@pytest.mark.parametrize("n_labels", [1, 2, 3])
@pytest.mark.parametrize("method", ["decision_function", "predict_proba"])
def test_cross_val_predict_keeps_every_label(method, n_labels):
    found = cross_val_predict(MLkNN(), X, Y[:, :n_labels], cv=2, method=method)
    expected = MLkNN().fit(X[20:], Y[20:, :n_labels]).decision_function(X[:20])
    assert_array_equal(found[:20], expected)


def test_the_labels_go_by_either_name():
    expected = MLkNN().fit(X, Y).posterior_
    assert_array_equal(MLkNN().fit(X, y=Y).posterior_, expected)
    assert_array_equal(MLkNN().fit(X=X, Y=Y).posterior_, expected)
    with pytest.raises(InputError, match="not both"):
        MLkNN().fit(X, Y, Y=Y)


@pytest.mark.parametrize("module", ["no_such_module", "no_such_package.module"])
def test_a_missing_extra_is_named(module):
    class Boosted(MLkNN):
        _extra = "boosting", module

    with pytest.raises(InputError, match=r'^Boosted .*pip install "sence-bench\[boosting\]"$'):
        Boosted().fit(X, Y)


@pytest.mark.parametrize(
    ("model", "shape"), [(LLRD(rank=3), (40, 5, 3)), (LPLC(), (9, 5, 3)), (CLR(), (40, 5, 1000))]
)
def test_parameters_that_no_machine_could_use_are_not_too_large(model, shape):
    with pytest.raises(InputError) as refusal:
        model._check_size(*shape)
    assert not isinstance(refusal.value, TooLarge)


@pytest.mark.parametrize("method", [LIFT, SENCE])
def test_sparse_rows_are_not_counted_as_dense(method, monkeypatch):
    monkeypatch.setattr("sence_bench.algorithms.base.memory_limit", lambda: GIB // 2)
    assert method()._check_size(2000, 2**20, 3, n_stored=100_000) < 0.3 * GIB
    with pytest.raises(TooLarge):
        method()._check_size(2000, 2**20, 3)
    wide = sparse.hstack([X, sparse.csr_matrix((len(X), 2**20))], format="csr")
    assert np.mean(method(random_state=0).fit(wide, Y).predict(wide) == Y) > 0.8
