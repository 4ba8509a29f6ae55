from types import SimpleNamespace

import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from sence_bench.errors import InputError
from sence_bench.experiment.fold.fitting import fit_and_predict, labels_of, scores_of
from sence_bench.experiment.fold.recording import fold_seed
from sence_bench.experiment.fold.scaling import FoldData

P = np.array([[0.9, 0.2, 0.6], [0.1, 0.7, 0.4]])
PAIRS = [np.column_stack([1 - p, p]) for p in P.T]
X = np.random.default_rng(0).normal(size=(40, 3))
Y = (X > 0).astype(int)
LOGISTIC = {"_target_": "sklearn.linear_model.LogisticRegression"}
PER_LABEL = {"_target_": "sklearn.multioutput.MultiOutputClassifier", "estimator": LOGISTIC}
FOREST = {"_target_": "sklearn.ensemble.RandomForestClassifier", "n_estimators": 3}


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
    result = fit_and_predict(FOREST, 0, FoldData(X, labels, X[:5]))
    assert result.scores[:, 1:].tolist() == [[0, 1]] * 5


def test_a_method_that_refuses_constant_labels_is_fitted_on_the_others():
    labels = np.column_stack([np.zeros(40), Y[:, 0], np.ones(40), Y[:, 1]])
    with pytest.warns(UserWarning, match="labels with one class"):
        result = fit_and_predict(PER_LABEL, 0, FoldData(X, labels, X[:5]))
    expected = LogisticRegression().fit(X, Y[:, 0]).predict_proba(X[:5])[:, 1]
    np.testing.assert_allclose(result.scores[:, 1], expected)
    assert result.scores.argmin(axis=1).tolist() == [0] * 5
    assert result.scores.argmax(axis=1).tolist() == [2] * 5
    assert result.labels[:, [0, 2]].tolist() == [[False, True]] * 5


def test_the_seed_reaches_nested_estimators():
    config = {**PER_LABEL, "estimator": FOREST}
    first, again, other = (fit_and_predict(config, s, FoldData(X, Y, X)).scores for s in (1, 1, 2))
    np.testing.assert_array_equal(first, again)
    assert (first != other).any()


def test_sparse_features_are_made_dense_for_a_method_that_needs_it():
    config = {**PER_LABEL, "estimator": {"_target_": "sklearn.naive_bayes.GaussianNB"}}
    matrix = sparse.csr_matrix(X)
    np.testing.assert_array_equal(
        fit_and_predict(config, 0, FoldData(matrix, Y, matrix)).scores,
        fit_and_predict(config, 0, FoldData(X, Y, X)).scores,
    )


def test_each_fold_has_its_own_seed():
    assert len({fold_seed(s, r, f) for s in range(3) for r in range(3) for f in range(10)}) == 90
