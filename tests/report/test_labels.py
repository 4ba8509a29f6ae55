"""Results for each label, from records made by hand."""

import csv

import numpy as np
import pytest

from sence_bench.cli import main
from sence_bench.results.records import Record, Store
from tests.synthetic_folds import run, write_folds

TRUTH = np.array([[0, 1, 0], [0, 1, 0], [1, 1, 0], [0, 0, 0]], dtype=bool)


@pytest.fixture
def study(tmp_path):
    """One method is always right, the other always wrong, and a third has no records."""
    new = {"format_version": 2, "label_names": '["rare", "=common", "never"]', "n_folds": 2}
    for key, predictions in (("aa", TRUTH), ("bb", ~TRUTH)):
        record = Record(np.arange(4), TRUTH, predictions.astype(float), predictions, {})
        Store(tmp_path / "records").write(key, record)
    keys = {"right": "aa", "wrong": "bb", "absent": "cc"}
    return write_folds(tmp_path, *(run("a", m, title=m, record=k, **new) for m, k in keys.items()))


def lines_of(study, name):
    assert main(["report", str(study), "--metrics", "coverage", "--digits", "2"]) == 0
    with (study / f"report/tables/{name}.csv").open(encoding="utf-8-sig") as file:
        return list(csv.reader(file))


@pytest.mark.slow
def test_each_label_is_shown_by_name_for_the_methods_that_have_records(study):
    assert lines_of(study, "labels")[:6] == [
        ["Metric", "Label", "Support", "right", "wrong"],
        ["AUC ↑", "'=common", "6", "1.00", "0.00"],
        ["AUC ↑", "rare", "2", "1.00", "0.00"],
        ["AUC ↑", "never", "0", "–", "–"],
        ["Average precision ↑", "'=common", "6", "1.00", "0.75"],
        ["Average precision ↑", "rare", "2", "1.00", "0.25"],
    ]


@pytest.mark.slow
def test_a_damaged_record_costs_only_its_own_results(study):
    (study / "records/aa/aa.npz").write_bytes(b"cut short")
    header, first, *others = lines_of(study, "per_label")
    assert header == ["dataset", "method", "label", "support", "auc", "average_precision", "f1"]
    assert (first, len(others)) == (["a", "wrong", "rare", "2", "0", "0.25", "0"], 2)
    assert "right on a is left out" in (study / "report/index.html").read_text(encoding="utf-8")
