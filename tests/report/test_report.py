import codecs
import csv
import re
import runpy
import sys
from contextlib import redirect_stdout
from itertools import combinations
from pathlib import Path
from unittest import mock

import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg

from sence_bench._utils import resources
from sence_bench.cli import main
from sence_bench.report import contents
from sence_bench.report.answer import answer
from sence_bench.report.cd_diagram import bar_levels, cd_figure
from sence_bench.report.drawing import style
from sence_bench.report.score_tables import score_tables
from sence_bench.report.sweeps import find_sweeps
from tests.report.undrawn import undrawn  # noqa: F401
from tests.synthetic_folds import compared, published_runs, run, sweep_runs, write_folds

NAMES = ["=1+1", "[x] ~^\\ α é 日 -- `q`", "a_b & <i>50%</i> $x"]


def report(directory, *options):
    assert main(["report", str(directory), "--metrics", "macro_auc", *options]) == 0
    return directory / "report"


def comparison_of(tmp_path, *runs):
    return compared(write_folds(tmp_path, *runs), metrics=["macro_auc"])


@pytest.fixture(scope="module")
def odd(tmp_path_factory):
    runs = [run(d, n, 0.1 * (i + 1)) for d in ["$d$", *"abcde"] for i, n in enumerate(NAMES)]
    return report(write_folds(tmp_path_factory.mktemp("odd"), *runs))


@pytest.mark.slow
def test_names_stay_text(odd):
    page = (odd / "index.html").read_text(encoding="utf-8")
    assert "a_b &amp; &lt;i&gt;50%&lt;/i&gt; $x" in page
    assert "<i>50%" not in page
    assert not re.search(r"https?:|src=\"(?!data:)|<script|url\(", page)
    for file in odd.glob("tables/*.csv"):
        rows = csv.reader(file.read_text(encoding="utf-8-sig").splitlines())
        assert not any(cell.startswith("=") for row in rows for cell in row)


@pytest.mark.slow
@pytest.mark.usefixtures("undrawn")
def test_beside_shipped_results_the_report_is_about_the_users_method(tmp_path, monkeypatch):
    monkeypatch.setattr(resources, "RESULTS_DIR", tmp_path)
    sets = "abcdefghijkl"
    shipped = [run(d, f"m{i:02}", i / 100, n_folds=2) for d in sets for i in range(1, 29)]
    shipped += [run(d, "lift", 0.5 + r, n_folds=2, params={"r": r}) for d in sets for r in (0, 0.1)]
    write_folds(tmp_path / "core", *shipped)
    out = write_folds(tmp_path / "out", *(run(d, "mine", 0.205, n_folds=2) for d in sets))
    page = (report(out, "--shipped", "core") / "index.html").read_text("utf-8")
    assert "<h1>mine is in place 21 of 31 on 12 data sets.</h1>" in page
    assert "<b>mine</b> (yours)" in page
    assert re.findall("<h2>(.*)</h2>", page)[:3] == ["Scores", "Tests", "Against mine"]
    assert not list(out.glob("report/figures/sensitivity*"))
    assert (out / "report/tables/scores_1.md").read_bytes().startswith(codecs.BOM_UTF8)


@pytest.mark.slow
def test_the_diagram_of_a_crowd_has_the_best_and_the_users_and_says_so(tmp_path):
    runs = [run(d, f"m{i:02}", i / 100, n_folds=2) for d in "abcdefg" for i in range(30)]
    with style():
        figure = cd_figure(comparison_of(tmp_path, *runs).rankings, None, own=["m27"])
    title, *texts = (text.get_text() for text in figure.axes[0].texts)
    assert title == "Macro AUC: the best 15 of 30, and 1 in bold"
    assert {text for text in texts if text[0] == "m"} == {f"m{i:02}" for i in [*range(15), 27]}


@pytest.mark.slow
def test_a_report_repeats_byte_for_byte_and_drops_only_its_own_stale_files(odd, tmp_path):
    again = report(write_folds(tmp_path, run("a", "x"), run("a", "y")))
    (again / "tables" / "mine.tex").write_text("kept")
    report(odd.parent, "--output", str(again))
    for file in odd.rglob("*.*"):
        assert file.read_bytes() == (again / file.relative_to(odd)).read_bytes(), file.name
    report(tmp_path)
    assert (again / "tables" / "mine.tex").exists()
    assert not list(again.glob("figures/cd_*"))


@pytest.mark.parametrize(
    ("datasets", "losses", "words"),
    [
        ("a", [0.1], "No test applies to one method"),
        ("a", [0.1, 0.1], "tie for first place"),
        ("abc", [0.1, 0.1, 0.1], "does not reject equal ranks (p = 1.000)"),
        ("abc", [0.1, 0.2], "Friedman&#39;s test does not apply"),
        ("abcdef", [0.1, 0.2, 0.3], "∞"),
    ],
)
@pytest.mark.slow
@pytest.mark.usefixtures("undrawn")
def test_degenerate_results_are_named_as_such(tmp_path, datasets, losses, words):
    runs = [run(d, f"m{i}", loss, noise=0) for d in datasets for i, loss in enumerate(losses)]
    page = (report(write_folds(tmp_path, *runs)) / "index.html").read_text(encoding="utf-8")
    assert words in page
    assert not re.search(r"\b(nan|inf)\b", re.sub(r'base64,[^"]*', "", page), re.IGNORECASE)


def test_text_table_and_marks_agree_where_higher_is_better(tmp_path):
    comparison = comparison_of(tmp_path, run("a", "sence", 0.3), run("a", "lift", 0.1))
    assert answer(comparison).headline == "On a, LIFT has the best mean."
    assert answer(comparison).significance == "The lead of LIFT is significant."
    sence, lift = (row.cells[1] for row in score_tables(comparison)[0].blocks[0].lines)
    assert (sence.bold, lift.bold, lift.mark, lift.text[:6]) == (False, True, "∘", "0.900±")


def test_overlapping_bars_lie_on_separate_levels():
    assert bar_levels([(0, 2), (1, 3), (2.5, 4)], clearance=0.1) == [0, 1, 0]


@pytest.mark.parametrize("k", [3, 7, 20])
def test_no_text_of_a_diagram_overlaps_or_is_clipped(tmp_path, k):
    names = [f"{i} " + "a long name " * (i % 7) for i in range(k)]
    runs = [run(d, name, i / 50, n_folds=2) for d in "abcdefgh" for i, name in enumerate(names)]
    with style():
        figure = cd_figure(comparison_of(tmp_path, *runs).rankings)
        renderer = FigureCanvasAgg(figure).get_renderer()
        boxes = [text.get_window_extent(renderer) for text in figure.axes[0].texts]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert all(figure.bbox.contains(*point) for box in boxes for point in box.corners())


@pytest.mark.slow
@pytest.mark.usefixtures("undrawn")
def test_a_large_sweep_gets_a_map(tmp_path):
    runs = sweep_runs("ab", lambda ratio, count: ratio / 2, [0.1, 0.2, 0.4], range(1, 11))
    figures = report(write_folds(tmp_path, *runs)).glob("figures/sens*.pdf")
    assert [file.stem for file in figures] == ["sensitivity_macro_auc"]
    comparison = compared(tmp_path, metrics="macro_auc")
    with mock.patch.object(contents, "picture") as picture:
        list(contents._sweeps(comparison, find_sweeps(comparison.entries), ["sweep"]))
    assert picture.call_args.args[0].get_suptitle() == "SENCE"


@pytest.mark.slow
def test_compare(tmp_path, capsys):
    file = tmp_path / "s.csv"
    file.write_text("d,A,B,C\n" + "".join(f"d{i},0.1,0.2,0.3\n" for i in range(20)))
    options = ["compare", str(file), "--output", str(tmp_path / "out")]
    assert main([*options, "--lower-is-better", "--control", "a"]) == 0
    assert "The lead of A is significant." in capsys.readouterr().out
    assert (tmp_path / "out" / "figures" / "cd_control_score.pdf").exists()
    assert main([*options, "--control", "Z"]) == 2
    assert "there are A, B and C" in capsys.readouterr().err


def test_a_terminal_without_arrows_still_gets_the_answer(tmp_path, monkeypatch):
    (tmp_path / "s.csv").write_text("d,A,B\nx,0.1,0.2\n")
    monkeypatch.chdir(tmp_path)
    with (tmp_path / "shown").open("w", encoding="ascii") as terminal, redirect_stdout(terminal):
        assert main(["compare", "s.csv"]) == 0
    assert "On x, B has the best mean." in (tmp_path / "shown").read_text()


@pytest.mark.slow
def test_a_script_writes_what_it_can_and_names_what_is_absent(tmp_path, monkeypatch, capsys):
    write_folds(tmp_path / "sence_paper", *published_runs("tables_3_4"))
    items = ["table_4", "table_6"]
    monkeypatch.setattr(sys, "argv", ["", *items, "--results", str(tmp_path)])
    with pytest.raises(SystemExit, match="2"):
        runpy.run_path(str(Path(__file__).parents[2] / "scripts/paper_tables.py"), None, "__main__")
    assert "sence_base_learners" in capsys.readouterr().err
    table = (tmp_path / "paper" / "table_4.md").read_text(encoding="utf-8")
    assert "| business† | nus_wide_c | society† |" in table
    assert "| not run |" in table
