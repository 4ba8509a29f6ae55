"""A metric of the user's, from its YAML file to a report."""

import re
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import sence_bench as sb
from sence_bench._utils.errors import InputError
from sence_bench._utils.resources import CONF_DIR
from sence_bench.results.own_metrics import own_metric
from sence_bench.results.record_outputs import outputs_of
from sence_bench.results.records import Record

YAML = "conf/metric/right.yaml"


@pytest.fixture
def defined(workspace):
    """The metric is 1 − Hamming loss, by which it can be checked."""
    workspace.write("mine.py", "def right(Y, scores, labels):\n    return (Y == labels).mean()\n")
    workspace.write(YAML, "function: mine.right\ntitle: Right & <b>\ndirection: higher\n")
    return workspace


@pytest.fixture
def measured(workspace, request):
    """A run has finished before the metric is defined."""
    workspace.run("algorithm.alpha=99")
    return request.getfixturevalue("defined")


@pytest.mark.slow
def test_it_needs_no_refit_and_travels_with_the_file(measured):
    assert (measured.run().fits, measured.run().fits) == (3, 0)
    shutil.copy("out/folds.csv", "sent.csv")
    results = sb.load_results("sent.csv")
    means, ranks = (f(["right", "hamming_loss"]) for f in (results.means, results.ranks))
    assert list(means["right"]) == pytest.approx(list(1 - means["hamming_loss"]))
    assert list(ranks["right"]) == list(ranks["hamming_loss"]) == [1, 2]


@pytest.mark.slow
def test_an_edit_reaches_every_row_or_empties_it(measured):
    measured.run()
    measured.edit("mine.py", "(Y == labels)", "(Y != labels)")
    for row in measured.rows()[3:]:
        next((measured.path / "out").rglob(f"{row['record']}.npz")).unlink()
    assert measured.run().fits == 0
    assert [row["right"] for row in measured.rows()] == [
        *(row["hamming_loss"] for row in measured.rows()[:3]),
        *[""] * 3,
    ]


@pytest.mark.slow
def test_rows_without_it_are_missing_with_a_note(measured):
    fresh = sb.benchmark("toy", "toy", settings={"cv.folds": 3}, output="new", config_dir="conf")
    assert fresh.means(["right"]).notna().all(axis=None)
    results = sb.load_results("new", "out")
    assert list(results.means(["right"])["right"].isna()) == [False, True]
    page = results.report(metrics="right").read_text("utf-8")
    assert re.search(r"Right &amp; &lt;b&gt;\s↑", page)
    assert "There is no Right &amp; &lt;b&gt; for toy (alpha=99.0)" in page


@pytest.mark.slow
def test_opposite_directions_are_refused(defined):
    defined.run()
    defined.edit(YAML, "higher", "lower")
    defined.run("output=other")
    with pytest.raises(InputError, match="disagree on whether a higher right is better"):
        sb.load_results("out", "other").ranks(["right"])


@pytest.mark.parametrize(
    ("file", "old", "new", "message", "n_fits"),
    [
        (YAML, "higher", "up", "direction: higher", 0),
        (YAML, "mine.right", "mine.wrong", "cannot import mine.wrong", 0),
        ("mine.py", "Y, scores,", "Y,", "a function of Y, scores and labels", 0),
        ("mine.py", "mean()", "mean(axis=0)", "must return a finite number", 3),
        ("mine.py", "mean()", "nope()", "raised AttributeError", 3),
    ],
)
def test_a_bad_metric_is_refused_and_no_fold_is_lost(defined, file, old, new, message, n_fits):
    defined.edit(file, old, new)
    result = defined.run()
    assert (result.status, message in result.err, result.fits) == (2, True, n_fits)
    assert len(defined.records()) == n_fits


@pytest.mark.slow
def test_it_gets_a_methods_own_probabilities_and_the_clean_training_labels(defined):
    defined.write(
        "mine.py",
        "def right(Y, scores, labels, probabilities):\n"
        "    return ((Y - probabilities) ** 2).mean()\n"
        "def total(Y, scores, labels, *, Y_train):\n"
        "    return Y.sum() + Y_train.sum()\n",
    )
    defined.write("conf/metric/total.yaml", "function: mine.total\ndirection: higher\n")
    defined.run("algorithm=toy,mlknn", "noise.kind=missing", "noise.level=0.5")
    folds = sb.load_results("out").folds.set_index("algorithm")
    assert (folds["total"] == sb.load_dataset("toy.arff").Y.sum()).all()
    assert list(folds.loc["mlknn", "right"]) == pytest.approx(list(folds.loc["mlknn", "brier"]))
    assert folds.loc["toy", ["right", "brier", "log_loss"]].isna().all(axis=None)
    assert folds[["psp_at_1", "head_ap", "tail_ap"]].notna().all(axis=None)


def test_a_parameters_name_counts_in_any_place_and_an_old_record_has_no_value():
    def function(Y, probabilities, labels, known=None, Y_train=None):
        return probabilities.sum() + np.isnan(Y_train).sum() + known.sum()

    metric = own_metric("mine", "Mine", "lower", "", function)
    mask = np.array([[True, False]])
    old = Record(np.arange(1), mask, np.array([[70.0, -9.0]]), mask, {}, known=mask)
    new = replace(old, probabilities=np.array([[0.5, 0.25]]), Y_train=mask, train_known=mask)
    assert metric.measure(outputs_of(new)) == 0.75 + 1 + 1
    assert np.isnan(metric.measure(outputs_of(old)))


@pytest.mark.slow
def test_one_whose_name_has_become_built_in_keeps_its_values_under_another(defined):
    defined.run()
    values = [row["right"] for row in defined.rows()]
    old = pd.read_csv("out/folds.csv", dtype=str).drop(columns="brier")
    old["own_metrics"] = old["own_metrics"].str.replace('"right"', '"brier"')
    old.rename(columns={"right": "brier"}).to_csv("out/folds.csv", index=False)

    means = sb.load_results("out").means(["own_brier", "brier", "hamming_loss"])
    assert list(means["own_brier"]) == pytest.approx(list(1 - means["hamming_loss"]))
    assert means["brier"].isna().all()
    (defined.path / YAML).rename("conf/metric/brier.yaml")
    assert "such as to own_brier.yaml" in defined.run().err
    (defined.path / "conf/metric/brier.yaml").unlink()
    assert defined.run().status == 0
    assert [row["own_brier"] for row in defined.rows()] == values


@pytest.mark.parametrize("name", ["coverage", "seed", "a.b"])
def test_a_name_may_not_pass_for_another_column(workspace, name):
    workspace.write(f"conf/metric/{name}.yaml", "function: mine.right\ndirection: higher\n")
    assert "rename it" in workspace.run().err


@pytest.mark.slow
def test_the_manuals_example(workspace):
    page = (CONF_DIR.parent / "docs/metrics.md").read_text("utf-8")
    for name, text in re.findall(r"`([\w/]+\.\w+)`:\n\n```\w+\n(.*?)```", page, re.S):
        workspace.write(name, text)
    workspace.run("-cd", "my_conf")
    folds = sb.load_results("out").folds
    assert ((folds.count_error > 0) & (folds.count_error < 3 * folds.hamming_loss + 1e-9)).all()
