"""What the base class gives every estimator."""

import pickle
from pkgutil import resolve_name
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from scipy.special import expit
from sklearn.base import clone
from sklearn.metrics import get_scorer
from sklearn.model_selection import cross_val_predict

import sence_bench
from sence_bench import BOOMER, CLR, LIFT, LLRD, LPLC, SENCE, MLkNN, ScikitMultilearn
from sence_bench._utils.errors import InputError, TooLarge
from sence_bench._utils.memory import GIB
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


@pytest.mark.parametrize("library", ["pandas", "pyarrow"])
def test_score_matches_a_tables_columns_by_name(library):
    module = pytest.importorskip(library)
    table = module.DataFrame if library == "pandas" else module.table
    columns = dict(zip("abc", Y.T, strict=True))
    model = MLkNN(3).fit(X, table(columns))
    assert model.score(X, table({name: columns[name] for name in "bca"})) == model.score(X, Y)
    assert model.score(X, pd.DataFrame(Y)) == model.score(X, Y) > model.score(X, Y[:, [1, 2, 0]])
    with pytest.raises(InputError, match=r"columns \['a', 'b', 'd'\], but the labels are"):
        model.score(X, table(dict(zip("abd", Y.T, strict=True))))


@pytest.mark.parametrize(
    "labels",
    [
        sparse.csr_matrix(Y),
        sparse.coo_array(Y),
        pd.DataFrame(Y).astype(pd.SparseDtype(int, 0)),
        pd.DataFrame(Y).astype(pd.SparseDtype(bool, True)),
        pd.DataFrame(Y).astype("boolean"),
    ],
    ids=["matrix", "array", "frame", "frame that leaves out its ones", "nullable"],
)
def test_sparse_labels_are_fitted_and_scored_as_dense_ones(labels):
    model, expected = MLkNN().fit(X, labels), MLkNN().fit(X, Y)
    assert_array_equal(model.decision_function(X), expected.decision_function(X))
    assert model.score(X, labels) == expected.score(X, Y)


def test_boomer_names_the_python_that_it_needs(monkeypatch):
    monkeypatch.setattr("sence_bench.algorithms.boomer.sys", Mock(version_info=(3, 10, 14)))
    with pytest.raises(InputError, match=r"needs Python 3\.11"):
        BOOMER().fit(X, Y)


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


# What the pickles of released estimators name, beside the public classes.
PICKLED = [
    "algorithms.base_learner.BinaryModel",
    "algorithms.clr._Logistic",
    "algorithms.guarded_learners.BinaryLearner",
    "algorithms.guarded_learners.PatternLearner",
    "algorithms.merged_tree.MergedTree",
    "algorithms.mlsf._Chain",
    "algorithms.rakel._Powerset",
    "solvers.distances.Anchors",
    "solvers.distances.Centres",
    "solvers.kernels.GaussianKernel",
]


@pytest.mark.parametrize("path", PICKLED)
def test_a_class_that_pickles_name_stays_where_it_is(path):
    assert isinstance(resolve_name(f"sence_bench.{path}"), type)


def test_an_estimator_pickled_before_n_jobs_and_the_new_classes_works():
    model = SENCE(random_state=0).fit(X, Y[:, :1])
    del model.n_jobs
    vars(model)["classes_"] = np.arange(1)
    loaded = pickle.loads(pickle.dumps(model))
    assert get_scorer("roc_auc")(loaded, X, Y[:, :1]) > 0.9
    assert_array_equal(clone(loaded).fit(X, Y[:, :1]).predict_proba(X), loaded.predict_proba(X))
