"""Labels that nobody has checked."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import sence_bench as sb
from sence_bench._utils.errors import InputError
from sence_bench.cli import main

pytestmark = pytest.mark.filterwarnings("ignore")
QUICK = {"cv.folds": 2}
WORDS = "dataset=file", "dataset.path=assays.csv", "dataset.labels=-3", "cv.folds=2"


@pytest.fixture
def data(workspace):
    generator = np.random.default_rng(0)
    X = generator.normal(size=(80, 3)).round(3)
    Y = np.where(generator.random(X.shape) < 0.3, np.nan, X + generator.normal(size=X.shape) > 0)
    pd.DataFrame(np.hstack([X, Y]), columns=[*"xyzabc"]).to_csv("assays.csv", index=False)
    return sb.load_dataset("assays.csv", -3)


@pytest.mark.slow
def test_a_method_that_cannot_leave_them_out_is_refused_until_told_and_then_marked(data):
    for call in (sb.benchmark, sb.train):
        with pytest.raises(InputError, match="unknown=negative"):
            call(data, "llsf")
    settings = {**QUICK, "unknown": "negative"}
    results = sb.benchmark(data, ["llsf", "loo_stack"], settings=settings)
    marks = results.folds.groupby("algorithm")["protocol.unknown"].first()
    assert marks.fillna("").to_dict() == {"llsf": "negative", "loo_stack": ""}
    assert len(results.ranks()) == 2


def test_a_data_set_with_no_known_label_is_refused(data):
    for call in (sb.benchmark, sb.train):
        with pytest.raises(InputError, match="every label is unknown"):
            call(replace(data, known=np.zeros_like(data.known)), "mlknn")


@pytest.mark.slow
def test_the_stored_metrics_leave_them_out(workspace, data):
    results = sb.benchmark(data, "mlknn", settings=QUICK)
    for _, row in results.folds.iterrows():
        record = np.load(next(workspace.path.glob(f"out/records/*/{row['record']}.npz")))
        known = data.known[record["test_rows"]]
        assert row["hamming_loss"] == (record["truth"] != record["predictions"])[known].mean()
    assert results.per_label()["support"].tolist() == data.Y.sum(axis=0).tolist()


@pytest.mark.slow
@pytest.mark.parametrize("algorithm", ["loo_stack", "lift"])
def test_the_value_under_an_unknown_label_changes_nothing(data, algorithm):
    search = {"algorithm.tuning.grid.ratio": [0.1, 0.3]} if algorithm == "lift" else {}
    first, second = (
        sb.train(
            replace(data, Y=np.where(data.known, data.Y, value)),
            algorithm,
            settings=search,
            thresholds="f1",
        )
        for value in (0, 1)
    )
    assert first.predict_proba(data.X).equals(second.predict_proba(data.X))
    assert first.thresholds_.equals(second.thresholds_)


@pytest.mark.slow
def test_an_own_metric_must_take_the_mask(workspace, data):
    workspace.write("conf/metric/share.yaml", "function: shares.share\ndirection: higher")
    workspace.write("shares.py", "def share(Y, scores, labels): return 1")
    assert "known=None" in workspace.run(*WORDS, "algorithm=mlknn").err
    workspace.write("shares.py", "def share(Y, scores, labels, known=None): return known.mean()")
    workspace.run(*WORDS, "algorithm=mlknn")
    assert np.mean([float(row["share"]) for row in workspace.rows()]) == pytest.approx(
        data.known.mean()
    )


def test_an_export_has_nan_for_them(data):
    assert main(["export", *WORDS, "format=npz", "output=folds"]) == 0
    np.testing.assert_array_equal(np.isnan(np.load("folds/assays.npz")["Y"]), ~data.known)
