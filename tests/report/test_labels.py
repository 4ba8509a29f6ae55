"""Results for each label and the reliability plot, from records made by hand."""

import numpy as np
import pytest
from sklearn.calibration import calibration_curve

from sence_bench import load_results
from sence_bench.cli import main
from sence_bench.report.labels import label_table, record_results
from sence_bench.report.reliability import reliability_figure
from sence_bench.results.records import Record, Store
from tests.report.undrawn import undrawn  # noqa: F401
from tests.synthetic_folds import compared, run, write_folds

pytestmark = pytest.mark.usefixtures("undrawn")
TRUTH = np.array([[0, 1, 0], [0, 1, 0], [1, 1, 0], [0, 0, 0]], dtype=bool)
NEW = {"format_version": 2, "label_names": '["rare", "=common", "never"]', "n_folds": 2}


@pytest.fixture
def study(tmp_path):
    """One method is always right, the other always wrong, and a third has no records."""
    for key, predictions in (("aa", TRUTH), ("bb", ~TRUTH)):
        record = Record(np.arange(4), TRUTH, predictions.astype(float), predictions, {})
        Store(tmp_path / "records").write(key, record)
    keys = {"right": "aa", "wrong": "bb", "absent": "cc"}
    return write_folds(tmp_path, *(run("a", m, title=m, record=k, **NEW) for m, k in keys.items()))


def test_each_label_is_shown_by_name_for_the_methods_that_have_records(study):
    results = record_results(compared(study)).labels
    table = label_table("labels", "a", results, 2, "commonest")
    auc, precision, _ = ([[c.text for c in own.cells] for own in b.lines] for b in table.blocks)
    assert table.header == ["Label", "Positives", "right", "wrong"]
    assert auc == [
        ["=common", "6", "1.00", "0.00"],
        ["rare", "2", "1.00", "0.00"],
        ["never", "0", "–", "–"],
    ]
    assert precision[:2] == [["=common", "6", "1.00", "0.75"], ["rare", "2", "1.00", "0.25"]]


def test_precision_recall_and_positives_by_hand(tmp_path):
    predictions = np.array([[1, 1, 0], [1, 0, 0], [1, 1, 0], [1, 0, 0]], dtype=bool)
    Store(tmp_path / "records").write(
        "aa", Record(np.arange(4), TRUTH, 1.0 * TRUTH, predictions, {})
    )
    write_folds(tmp_path, run("a", "m", title="m", record="aa", **NEW))
    found = load_results(tmp_path).per_label()[["precision", "recall", "positives", "support"]]
    np.testing.assert_allclose(found, [[1 / 4, 1, 2, 2], [1, 2 / 3, 6, 6], [np.nan, np.nan, 0, 0]])


@pytest.mark.slow
def test_a_damaged_record_costs_only_its_own_results_and_the_rarest_can_come_first(study):
    (study / "records/aa/aa.npz").write_bytes(b"cut short")
    assert main(["report", str(study), "--metrics", "coverage", "--labels", "rarest"]) == 0
    header, *lines = (study / "report/tables/per_label.csv").read_text("utf-8-sig").splitlines()
    assert header.startswith("dataset,method,label,support,auc,average_precision,f1,")
    assert lines[0] == "a,wrong,rare,2,0,0.25,0,0,0,2"
    assert lines[1].startswith("a,wrong,'=common,")
    assert "right on a is left out" in (study / "report/index.html").read_text(encoding="utf-8")
    table = (study / "report/tables/labels.tex").read_text("utf-8")
    assert table.index("never &") < table.index("rare &") < table.index("=common &")
    assert not list(study.glob("report/figures/reliability*"))


def test_the_reliability_plot_is_scikit_learns_curve_on_the_known_pairs(tmp_path):
    generator = np.random.default_rng(0)
    probabilities = generator.random((200, 3))
    truth = generator.random((200, 3)) < probabilities**2
    known = generator.random((200, 3)) < 0.8
    for key, own in (("aa", probabilities), ("bb", None)):
        record = Record(np.arange(200), truth, probabilities, truth, {}, None, known, None, own)
        Store(tmp_path / "records").write(key, record)
    keys = {"with": "aa", "without": "bb"}
    write_folds(tmp_path, *(run("a", m, title=m, record=k, **NEW) for m, k in keys.items()))
    figure = reliability_figure(record_results(compared(tmp_path)).bins)
    _, curve = figure.axes[0].lines
    shares, means = calibration_curve(truth[known], probabilities[known], n_bins=10)
    np.testing.assert_allclose(curve.get_data(), [means, shares])
    assert [text.get_text() for text in figure.legends[0].texts] == ["with"]
