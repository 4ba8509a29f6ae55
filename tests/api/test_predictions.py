import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator

import sence_bench as sb
from sence_bench._utils.errors import InputError
from sence_bench.results.records import Store
from sence_bench.results.row_index import recall_index, remember_index

pytestmark = pytest.mark.filterwarnings("ignore")
LABELS = ["a", "b"]
SETTINGS = {"cv.folds": 3, "scaling": "none", "recheck": False}


class Echo(BaseEstimator):
    """Its probabilities are a row's first two features, so each shows which row it is of."""

    def fit(self, X, y):
        return self

    def predict_proba(self, X):
        return X[:, :2]


def table():
    """Shuffled, with a text index and with rows that have no label."""
    generator = np.random.default_rng(0)
    frame = pd.DataFrame(generator.random((60, 3)), columns=["u", "v", "when"])
    frame[LABELS] = generator.random((60, 2)) < 0.5
    frame.index = pd.Index([f"case {row}" for row in range(60)], name="case")
    return frame.sample(frac=1, random_state=0)


def test_they_line_up_with_a_shuffled_frame_that_lost_rows(workspace):
    frame = table()
    data = sb.load_dataset(frame, LABELS, drop_unlabelled=True)
    fresh = sb.benchmark(data, {"Echo": Echo()}, settings=SETTINGS)
    expected = frame.loc[frame[LABELS].any(axis=1), ["u", "v"]].set_axis(LABELS, axis=1)
    assert len(expected) < 50
    for results in (fresh, sb.load_results("out")):
        pd.testing.assert_frame_equal(results.predictions("Echo", dataset="data"), expected)
        pd.testing.assert_frame_equal(results.predictions(kind="scores"), expected)
        pd.testing.assert_frame_equal(results.predictions(kind="labels"), (expected > 0.5) * 1)


def test_a_files_rows_are_numbered_as_pandas_reads_them(workspace):
    table().to_csv("my.csv", index=False)
    options = {"dataset.labels": LABELS, "dataset.drop_unlabelled": True}
    found = sb.benchmark("my.csv", Echo(), settings=SETTINGS | options).predictions()
    assert found.index[-1] >= len(found)
    np.testing.assert_allclose(found, pd.read_csv("my.csv").loc[found.index, ["u", "v"]])


def test_rows_that_folds_by_time_never_test_are_nan(workspace):
    frame = table()
    results = sb.benchmark(sb.load_dataset(frame, LABELS, time="when"), Echo(), settings=SETTINGS)
    for kind in ("probabilities", "labels"):
        is_missing = results.predictions(kind=kind).isna()
        assert is_missing["a"].tolist() == (frame["when"].rank() <= 15).tolist()


def test_repeats_are_averaged(workspace):
    results = sb.benchmark("toy.arff", "logistic", settings={"cv.folds": 2, "cv.repeats": 3})
    by_repeat = np.empty((3, 45, 3))
    for repeat, key in zip(results.folds["repeat"], results.folds["record"], strict=True):
        record = Store(workspace.path / "out/records").read(key)
        by_repeat[repeat, record.test_rows] = record.probabilities
    np.testing.assert_allclose(results.predictions(), by_repeat.mean(axis=0))
    votes = (by_repeat > 0.5).sum(axis=0)
    np.testing.assert_array_equal(results.predictions(kind="labels"), votes >= 2)


def test_a_question_that_cannot_be_answered_says_why(workspace):
    results = sb.benchmark("toy.arff", ["llsf", "mlknn"], settings={"cv.folds": 2})
    for arguments, message in [
        ({}, "say which, with algorithm=; there are llsf and mlknn"),
        ({"algorithm": "lift"}, "no algorithm 'lift' in these results; there are llsf and mlknn"),
        ({"algorithm": "mlknn", "dataset": "x"}, "no dataset 'x' in these results; there are toy"),
        ({"algorithm": "mlknn", "kind": "odds"}, "kind must be one of probabilities, scores"),
        ({"algorithm": "llsf"}, 'hold no probabilities.*kind="scores"'),
    ]:
        with pytest.raises(InputError, match=message):
            results.predictions(**arguments)
    with pytest.raises(InputError, match=r"shipped.*never have.*benchmark\('arts', 'wrap'\)"):
        sb.load_results(shipped="large").predictions("wrap", dataset="arts")


@pytest.mark.parametrize(
    "index",
    [
        pd.Index(["007", "=1", "7"], name="code"),
        pd.Index([2**60 + 1, 5, 5]),
        pd.date_range("2021-03-27", periods=3, tz="Europe/Oslo"),
        pd.MultiIndex.from_tuples([("a", 1.5), ("b", 0.1), ("a", 2.0)], names=["site", None]),
    ],
    ids=["text", "integers", "dates", "levels"],
)
def test_an_index_comes_back_from_the_store_as_it_was(tmp_path, index):
    store = Store(tmp_path)
    remember_index(store, "data", index)
    pd.testing.assert_index_equal(recall_index([store], "data"), index)
    remember_index(store, "data", None)
    assert recall_index([store], "data") is None


def test_predict_tags_gives_the_names_of_the_predicted_labels():
    frame = table()
    model = sb.train(sb.load_dataset(frame, LABELS), Echo(), settings={"scaling": "none"})
    rows = pd.DataFrame({"u": [0.9, 0.1, 0.8], "v": [0.7, 0.2, 0.3], "when": 0}, index=[*"xyz"])
    assert model.predict_tags(rows).to_dict() == {"x": ["a", "b"], "y": [], "z": ["a"]}
