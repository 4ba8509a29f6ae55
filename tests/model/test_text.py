"""What each kind of method gets of a table with text."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline

import sence_bench as sb
from sence_bench._utils.errors import InputError
from sence_bench.algorithms.inputs import Input
from sence_bench.model.inner_folds import fold_data
from sence_bench.model.rows import Rows
from sence_bench.splitting import Fold

LABELS = ["rain", "wind"]
FOLD = Fold(train=np.arange(20, 120), test=np.arange(20))


def reports(n_rows=120, seed=0):
    """Made-up weather reports, in which one word gives each label away."""
    generator = np.random.default_rng(seed)
    Y = generator.integers(2, size=(n_rows, 2))
    filler = ["".join(generator.choice([*"abcdefgh"], 4)) for _ in range(60)]
    texts = [
        " ".join([*generator.choice(filler, 5), *np.array(["drizzle", "gust"])[y == 1]]) for y in Y
    ]
    table = pd.DataFrame({"report": texts, "pressure": generator.normal(1000, 9, n_rows)})
    return table.join(pd.DataFrame(Y, columns=LABELS))


@pytest.fixture(scope="module")
def data():
    return sb.load_dataset(reports(), LABELS, text=["report"])


def test_text_stays_sparse_and_unscaled_beside_scaled_numbers(data):
    X = fold_data(Rows.of(data), FOLD, "minmax").X_train
    assert sparse.issparse(X)
    assert (X[:, 0].min(), X[:, 0].max()) == pytest.approx((0, 1))
    squared_lengths = X[:, 1:].multiply(X[:, 1:]).sum(axis=1)
    np.testing.assert_allclose(squared_lengths, 2, rtol=1e-5)  # of the words and the characters


def test_a_folds_test_rows_have_no_say_in_its_vocabulary_or_its_reduction():
    table = reports()
    other = table.assign(report=["hail sleet"] * 20 + table.report[20:].tolist())
    for wanted in (Input.SPARSE, Input.DENSE):
        first, second = (
            fold_data(
                Rows.of(sb.load_dataset(t, LABELS, text=["report"])),
                FOLD,
                "minmax",
                wanted,
            )
            for t in (table, other)
        )
        assert abs(first.X_train - second.X_train).max() == 0


@pytest.mark.slow
def test_a_method_that_needs_dense_features_gets_a_reduction_and_the_user_is_told(
    workspace, data, capsys
):
    means = sb.benchmark(data, ["llsf", "loo_stack"], settings={"cv.folds": 2}).means()
    assert (means["macro_auc"] > 0.8).all()
    assert capsys.readouterr().err.count("needs dense features") == 1
    with pytest.warns(UserWarning, match="reduced to 300 components"):
        model = sb.train(data, "llsf")
    assert model.estimator_.n_features_in_ == 1 + 120  # there are fewer rows than components


@pytest.mark.slow
def test_a_pipeline_that_names_columns_gets_the_table(workspace, data):
    columns = make_column_transformer((CountVectorizer(), "report"))
    pipeline = make_pipeline(columns, OneVsRestClassifier(LogisticRegression()))
    means = sb.benchmark(data, [pipeline], settings={"cv.folds": 2}).means()
    assert means["macro_auc"].item() > 0.99
    model, new = sb.train(data, pipeline, thresholds="f1"), reports(9, seed=1)
    assert model.predict(new[["pressure", "report"]]).equals(new[LABELS])
    with pytest.raises(InputError, match="takes a table"):
        model.predict(data.X[:2])


class Barometer(BaseEstimator):
    takes_table = True

    def fit(self, X, y):
        self.columns_ = list(X.columns)
        return self

    def predict_proba(self, X):
        return np.column_stack([X["pressure"] < 1000] * 2)


def test_a_class_may_ask_for_the_table_even_if_it_holds_only_numbers():
    table = reports().drop(columns="report")
    model = sb.train(sb.load_dataset(table, LABELS), Barometer())
    assert model.estimator_.columns_ == ["pressure"]
    assert model.predict(table[["pressure"]])["rain"].equals((table.pressure < 1000).astype(int))
