"""A metric of the user's, from its YAML file to a report."""

import re
import shutil

import pytest

import sence_bench as sb
from sence_bench._utils.errors import InputError
from sence_bench._utils.resources import CONF_DIR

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
