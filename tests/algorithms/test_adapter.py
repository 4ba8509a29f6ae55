"""A fold's method and an ensemble's member are fitted and read by the same adapter."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import config_context
from sklearn.base import BaseEstimator
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from sence_bench import LLSF, Ensemble, LOOStack
from sence_bench._utils.errors import InputError
from sence_bench.algorithms.adapter import CERTAIN, FittedMethod
from sence_bench.algorithms.inputs import Input, can_use, input_of
from sence_bench.algorithms.members import Member
from sence_bench.solvers.shared_calibration import as_margins
from sence_bench.splitting import Splitter
from tests.algorithms.toy import toy_problem

X, Y = toy_problem(60, 4, 3)
Y = Y.astype(bool)
EVERY_LABEL = np.ones(3, bool)
ALL_KNOWN = np.ones(Y.shape, bool)
GROUPS = np.arange(60) // 3


def pairs(probabilities):
    return [np.column_stack([1 - column, column]) for column in probabilities.T]


FORMS = {
    "matrix": np.array,
    "nested lists": np.ndarray.tolist,
    "sparse": sparse.csr_matrix,
    "list of pairs": pairs,
    "tuple of pairs": lambda probabilities: tuple(pairs(probabilities)),
    "three dimensions": lambda probabilities: np.array(pairs(probabilities)),
    "list of columns": lambda probabilities: list(probabilities.T),
    "list of rows": list,
}


class Echo(BaseEstimator):
    """Its probabilities are the first features, in one of the ``FORMS``."""

    def __init__(self, form="matrix", left_out=None):
        self.form = form
        self.left_out = left_out

    def fit(self, X, Y):
        self.n_labels_ = Y.shape[1]
        self.out_of_fold_scores_ = self.left_out
        return self

    def predict_proba(self, X):
        return FORMS[self.form](X[:, : self.n_labels_])


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("n_rows", "n_labels"), [(5, 3), (3, 3), (2, 2), (5, 1), (1, 1)])
def test_a_fold_and_a_member_read_every_form_of_output(form, n_rows, n_labels):
    labels = Y[:, :n_labels]
    expected = X[:n_rows, :n_labels]
    method = FittedMethod.fit(Echo(form), X, labels, EVERY_LABEL[:n_labels])
    assert_array_equal(method.scores(X[:n_rows]), expected)
    member = Member(Echo(form)).fit(X, labels, Splitter(60), ALL_KNOWN[:, :n_labels])
    assert_array_equal(member.margins(X[:n_rows]), as_margins(expected))


def test_a_members_wrong_output_is_refused_with_its_name():
    member = Member(Echo()).fit(X, Y, Splitter(60), ALL_KNOWN)
    with pytest.raises(InputError, match=r"member Echo: predict_proba returned shape \(60, 2\)"):
        member.margins(X[:, :2])


def test_a_member_that_is_a_search_over_groups_gets_them():
    search = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [3]}, cv=GroupKFold(2))
    member = Member(search).fit(X, Y, Splitter(60, GROUPS), ALL_KNOWN)
    assert member.estimator.n_splits_ == 2


def test_out_of_fold_scores_are_handed_over_with_the_labels_that_were_not_fitted():
    labels = np.column_stack([np.zeros(60, bool), Y[:, 0], np.ones(60, bool)])
    method = FittedMethod.fit(Echo(left_out=X[:, 3:]), X, labels, np.array([False, True, False]))
    expected = np.column_stack([np.full(60, -CERTAIN), X[:, 3], np.full(60, CERTAIN)])
    assert_array_equal(method.out_of_fold_scores(), expected)


@pytest.mark.parametrize("estimator", [Echo(), KNeighborsClassifier()])
def test_most_estimators_have_no_out_of_fold_scores(estimator):
    assert FittedMethod.fit(estimator, X, Y, EVERY_LABEL).out_of_fold_scores() is None


@pytest.mark.parametrize("left_out", [X[:50, :3], X[:, :2], np.full((60, 3), np.nan)])
def test_incomplete_out_of_fold_scores_are_refused(left_out):
    method = FittedMethod.fit(Echo(left_out=left_out), X, Y, EVERY_LABEL)
    with pytest.raises(InputError, match=r"out_of_fold_scores_ must .* \(60, 3\)"):
        method.out_of_fold_scores()


@pytest.mark.parametrize("routing", [False, True])
def test_a_pipelines_last_step_gets_groups_and_unknown_labels_as_it_would_alone(routing):
    known = np.random.default_rng(0).random(Y.shape) < 0.7
    expected = LOOStack().fit(X, Y, GROUPS, known).decision_function(X)
    pipeline = make_pipeline(FunctionTransformer(), make_pipeline(LOOStack()))
    with config_context(enable_metadata_routing=routing):
        method = FittedMethod.fit(pipeline, X, Y, EVERY_LABEL, known, groups=GROUPS)
    assert_allclose(method.scores(X), expected)


def test_a_pipeline_is_offered_only_what_still_holds_at_its_last_step():
    class Resampler:
        def fit_resample(self, X, Y): ...

    assert can_use(make_pipeline(Ensemble()), "column_kinds")
    assert not can_use(make_pipeline(FunctionTransformer(), Ensemble()), "column_kinds")
    assert not can_use(make_pipeline(Resampler(), LOOStack()), "groups")
    assert not can_use(make_pipeline(LLSF()), "known")
    assert can_use(Ensemble([make_pipeline(LOOStack())]), "known")


@pytest.mark.parametrize(("method", "form"), [(LLSF(), Input.DENSE), (LOOStack(), Input.SPARSE)])
def test_a_pipeline_or_a_search_gets_the_features_in_the_form_of_its_method(method, form):
    assert input_of(method) is form
    assert input_of(make_pipeline(method)) is form
    assert input_of(GridSearchCV(make_pipeline(method), {})) is form
