from types import SimpleNamespace

import numpy as np
import pytest
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from sence_bench._utils.errors import InputError
from sence_bench.algorithms.adapter import FittedMethod
from sence_bench.config.instances import as_instance
from sence_bench.model.fitting import fold_seed
from sence_bench.model.method import fit_method

P = np.array([[0.9, 0.2, 0.6], [0.1, 0.7, 0.4]])
PAIRS = [np.column_stack([1 - p, p]) for p in P.T]
X = np.random.default_rng(0).normal(size=(40, 3))
Y = (X > 0).astype(int)
LOGISTIC = {"_target_": "sklearn.linear_model.LogisticRegression"}
PER_LABEL = {"_target_": "sklearn.multioutput.MultiOutputClassifier", "estimator": LOGISTIC}
FOREST = {"_target_": "sklearn.ensemble.RandomForestClassifier", "n_estimators": 3}


def fitted(model, n_labels):
    return FittedMethod(model, np.full(n_labels, -1), np.ones(n_labels, bool))


def scores_of(model, X, n_labels):
    return fitted(model, n_labels).scores(X)


def labels_of(model, X, scores):
    return fitted(model, scores.shape[1]).labels(X, scores)


def fit_and_predict(config, seed, X_train, Y_train, X_test):
    method = fit_method(config, seed, X_train, Y_train)
    scores = method.scores(X_test)
    return SimpleNamespace(scores=scores, labels=method.labels(X_test, scores))


class WrappedForest:
    """As users write it: no classes_, and the forest's output passed on in one of several ways."""

    def __init__(self, form):
        self.form = form

    def fit(self, X, Y):
        self.forest = RandomForestClassifier(3, random_state=0).fit(X, Y.squeeze())

    def predict_proba(self, X):
        output = self.forest.predict_proba(X)
        if self.form == "as it is":
            return output
        stacked = np.column_stack([p[:, -1] for p in output])
        return list(stacked) if self.form == "rows" else stacked


@pytest.mark.parametrize("form", ["as it is", "last columns", "rows"])
@pytest.mark.parametrize("n_test", [4, 5], ids=["as many rows as labels", "more"])
def test_a_wrapped_forest_scores_as_the_forest_does(form, n_test):
    labels = np.column_stack([Y[:, 0], np.zeros(40), np.ones(40), Y[:, 1]])
    wrapped = {"_instance_": as_instance(WrappedForest(form))}
    ours, forest = (fit_and_predict(c, 0, X, labels, X[:n_test]) for c in (wrapped, FOREST))
    np.testing.assert_array_equal(ours.scores, forest.scores)
    assert not ours.scores[:, 1].any()


def test_a_lone_label_that_was_never_seen_is_irrelevant():
    wrapped = {"_instance_": as_instance(WrappedForest("as it is"))}
    assert not fit_and_predict(wrapped, 0, X, np.zeros((40, 1)), X[:5]).labels.any()


def test_a_method_that_scales_in_place_sees_each_row_once():
    def result(copy):
        pipeline = make_pipeline(StandardScaler(copy=copy), KNeighborsClassifier())
        return fit_and_predict({"_instance_": as_instance(pipeline)}, 0, 5 * X + 3, Y, 5 * X + 3)

    np.testing.assert_array_equal(result(False).labels, result(True).labels)
    np.testing.assert_array_equal(result(False).scores, result(True).scores)


def returning(output, method="predict_proba", **more):
    return SimpleNamespace(**{method: lambda X: output}, **more)


@pytest.mark.parametrize(
    "output",
    [P, P.tolist(), sparse.csr_matrix(P), PAIRS, np.array(PAIRS), list(P.T)],
    ids=["matrix", "lists", "sparse", "pair per label", "stacked pairs", "column per label"],
)
def test_every_output_shape_gives_rows_by_labels(output):
    np.testing.assert_array_equal(scores_of(returning(output), P, 3), P)


@pytest.mark.parametrize("output", [P[:, 0], P[:, :1], PAIRS[0], PAIRS[:1]])
def test_a_single_label(output):
    model = returning(output, classes_=np.arange(1))
    np.testing.assert_array_equal(scores_of(model, P, 1), P[:, :1])


def test_without_predict_the_threshold_suits_the_kind_of_score():
    assert labels_of(returning(P), P, P).tolist() == [[True, False, True], [False, True, False]]
    assert labels_of(returning(P, "decision_function"), P, P).all()


def test_wrong_outputs_are_named():
    with pytest.raises(InputError, match=r"shape \(3, 2\); it must return rows by labels"):
        scores_of(returning(P.T), P, 3)
    with pytest.raises(InputError, match="NaN or infinity for 1 of 6"):
        scores_of(returning(np.where(P > 0.8, np.nan, P)), P, 3)
    with pytest.raises(InputError, match=r"predict returned 0\.9"):
        labels_of(returning(P, "predict"), P, P)


def test_a_forest_that_saw_only_negatives_scores_the_label_lowest():
    labels = np.column_stack([Y[:, 0], np.zeros(40), np.ones(40)])
    result = fit_and_predict(FOREST, 0, X, labels, X[:5])
    assert result.scores[:, 1:].tolist() == [[0, 1]] * 5


def test_a_method_that_refuses_constant_labels_is_fitted_on_the_others():
    labels = np.column_stack([np.zeros(40), Y[:, 0], np.ones(40), Y[:, 1]])
    with pytest.warns(UserWarning, match="labels with one class"):
        result = fit_and_predict(PER_LABEL, 0, X, labels, X[:5])
    expected = LogisticRegression().fit(X, Y[:, 0]).predict_proba(X[:5])[:, 1]
    np.testing.assert_allclose(result.scores[:, 1], expected)
    assert result.scores.argmin(axis=1).tolist() == [0] * 5
    assert result.scores.argmax(axis=1).tolist() == [2] * 5
    assert result.labels[:, [0, 2]].tolist() == [[False, True]] * 5


def test_the_seed_reaches_nested_estimators():
    config = {**PER_LABEL, "estimator": FOREST}
    first, again, other = (fit_and_predict(config, s, X, Y, X).scores for s in (1, 1, 2))
    np.testing.assert_array_equal(first, again)
    assert (first != other).any()


def test_sparse_features_are_made_dense_for_a_method_that_needs_it():
    config = {**PER_LABEL, "estimator": {"_target_": "sklearn.naive_bayes.GaussianNB"}}
    matrix = sparse.csr_matrix(X)
    np.testing.assert_array_equal(
        fit_and_predict(config, 0, matrix, Y, matrix).scores,
        fit_and_predict(config, 0, X, Y, X).scores,
    )


def test_each_fold_has_its_own_seed():
    assert len({fold_seed(s, r, f) for s in range(3) for r in range(3) for f in range(10)}) == 90
