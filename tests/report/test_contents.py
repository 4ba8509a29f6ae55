"""What a report opens with, and what it holds."""

import re

import numpy as np
import pytest

from sence_bench import load_results
from sence_bench._utils import resources
from sence_bench.analysis import bands
from sence_bench.cli import main
from sence_bench.report import paper
from sence_bench.report.answer import answer
from sence_bench.report.gaps import gap_figure
from sence_bench.report.score_tables import score_tables
from sence_bench.report.table import to_markdown
from sence_bench.results.records import Record, Store
from tests.report.undrawn import undrawn  # noqa: F401
from tests.synthetic_folds import compared, run, write_folds

SETS = "abcdefgh"


def named(dataset, title, loss, **columns):
    columns = {"title": title, "format_version": 2, "n_folds": 3, **columns}
    return run(dataset, title, loss, **columns)


@pytest.mark.slow
@pytest.mark.usefixtures("undrawn")
def test_four_methods_on_eight_sets_give_at_most_70_files_all_linked(tmp_path):
    truth = np.arange(60).reshape(20, 3) % 2 == 0
    record = Record(np.arange(20), truth, 0.5 * truth, truth, {}, probabilities=0.5 * truth)
    Store(tmp_path / "records").write("aa", record)
    runs = [
        named(d, m, 0.1 + j / 10, record="aa", labels=i + 2)
        for i, d in enumerate(["yeast", *SETS[1:]])
        for j, m in enumerate(["mine", "sence", "lift", "llsf"])
    ]
    assert main(["report", str(write_folds(tmp_path, *runs)), "--ranks-by", "labels"]) == 0
    report = tmp_path / "report"
    files = {file.relative_to(report).as_posix() for file in report.rglob("*.*")}
    page = (report / "index.html").read_text("utf-8")
    assert files == set(re.findall('<a href="([^#"]+)"', page))
    assert len(files) <= 70
    assert {"tables/labels_8.tex", "figures/reliability.pdf", "figures/gap_by_labels.pdf"} < files
    assert not any("fidelity" in name for name in files)


def test_it_opens_with_the_controls_place_its_significant_differences_and_its_losses(tmp_path):
    losses = {"best": 0.1, "mine": 0.2, "worst": 0.4}
    runs = [named(d, m, loss) for d in SETS for m, loss in losses.items()]
    runs += [named("z", m, loss) for m, loss in {**losses, "mine": 0.09}.items()]
    write_folds(tmp_path, *runs)
    lead = answer(compared(tmp_path, control="mine", metrics="coverage"))
    assert lead.headline == "mine is in place 2 of 3 on 9 data sets."
    assert lead.significance.endswith("ahead of worst. It is significantly behind best.")
    assert lead.details == ["It loses on 8 of the 9 data sets: to best on a, b, c, d and 4 others."]
    alone = answer(compared(tmp_path, control="mine", metrics="coverage", datasets="a"))
    assert (
        alone.significance == "It is significantly ahead of worst. It is significantly behind best."
    )
    assert alone.details[0] == "It loses to best on coverage."


def test_only_a_study_of_the_paper_is_set_beside_it_and_opens_with_the_count(tmp_path):
    papers = [run("flags", "sence", 0.271, ties="matlab"), run("flags", "lift", 0.9, ties="matlab")]
    lead = answer(compared(write_folds(tmp_path, *papers), metrics="hamming_loss"))
    assert lead.headline.startswith("1 of 2 results (50%) lie within one published")
    assert "inferred" in lead.significance
    for runs in ([*papers, run("flags", "mine", ties="matlab")], [run("flags", "sence")]):
        assert paper.reproduced(compared(write_folds(tmp_path, *runs))).empty


def test_a_table_says_where_no_test_ran(tmp_path):
    runs = [named(d, m, 0.2, n_folds=n) for d, n in {"a": 1, "b": 1, "c": 3}.items() for m in "xy"]
    write_folds(tmp_path, *runs)
    (table,) = map(to_markdown, score_tables(compared(tmp_path, datasets="a,b")))
    assert "No test was run, " in table
    assert not re.search("•|Win/tie/loss", table)
    (table,) = map(to_markdown, score_tables(compared(tmp_path)))
    assert "No test was run on a and b" in table


def test_ranks_and_gaps_in_bands_of_the_data_sets(tmp_path):
    sizes = dict(zip(SETS, (3, 3, 3, 3, 20, 30, 400, 1000), strict=True))
    runs = [named(d, "x", 0.1 if n < 100 else 0.4, labels=n) for d, n in sizes.items()]
    runs += [named(d, "y", 0.2, labels=n) for d, n in sizes.items()]
    comparison = compared(write_folds(tmp_path, *runs), metrics="coverage")
    by_band = bands.in_each_band(comparison, "labels")
    assert {name: own.rankings[0].average["x"] for name, own in by_band.items()} == {
        "labels 3": 1,
        "labels 20": 1,
        "labels 30 to 1,000": pytest.approx(5 / 3),
    }
    gaps, _ = bands.gaps_by_dataset(comparison)
    axes = gap_figure(gaps, bands.property_values(comparison, "labels"), "labels", []).axes[0]
    dots = axes.lines[-2].get_data()
    assert (axes.get_title(), axes.get_xscale()) == ("x", "log")
    np.testing.assert_allclose(dots, [list(sizes.values()), [0] * 6 + [0.5] * 2])


def test_times_are_a_metric_and_say_if_the_machines_differ(tmp_path):
    runs = [named("a", "x", 0.1, fit_seconds=2.0), named("a", "y", 0.2, fit_seconds=1.0)]
    results = load_results(write_folds(tmp_path, *runs))
    assert results.ranks(["fit_seconds"])["fit_seconds"].to_dict() == {"y": 1, "x": 2}
    assert results.ranks(["fit_seconds", "micro_f1"]).index[0] == "x"
    write_folds(tmp_path, *runs, named("a", "z", 0.2, machine="laptop"))
    (table,) = score_tables(compared(tmp_path, metrics="fit_seconds"))
    assert table.header[1] == "Seconds to train (on different machines) ↓"
    assert any("come from different machines" in note for note in table.notes)
    with pytest.warns(UserWarning, match="different machines"):
        load_results(tmp_path).ranks(["fit_seconds"])


def test_a_method_without_probabilities_is_not_ranked_on_them(tmp_path):
    briers = {"x": 0.1, "y": 0.2, "none": np.nan}
    losses = {"x": 0.3, "y": 0.2, "none": 0.1}
    write_folds(tmp_path, *(named(d, m, losses[m], brier=briers[m]) for d in "ab" for m in briers))
    ranks = load_results(tmp_path).ranks(["brier", "micro_f1"])
    assert list(ranks.index) == ["none", "y", "x"]
    np.testing.assert_array_equal(ranks, [[np.nan, 1], [2, 2], [1, 3]])
    (note,) = compared(tmp_path, metrics="brier,micro_f1").page_notes
    assert "for none on a and b: the method has no probabilities" in note


@pytest.mark.slow
@pytest.mark.usefixtures("undrawn")
def test_a_metric_that_the_shipped_rows_lack_is_named_once(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(resources, "RESULTS_DIR", tmp_path)
    write_folds(tmp_path / "core", named("a", "lift", 0.2), named("a", "llsf", 0.3))
    out = write_folds(tmp_path / "out", named("a", "mine", 0.1, tail_ap=0.5, brier=0.1))
    page = load_results(out).report(shipped=["core"], metrics="coverage,tail_ap,brier")
    (note,) = re.findall("Note: .*(?:Brier|AP|ranks).*", capsys.readouterr().out)
    assert re.search("lack .*Brier.*`sence-bench run .*experiment=core.*lift,llsf", note)
    assert page.read_text("utf-8").count("sence-bench run") == 1
