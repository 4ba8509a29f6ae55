"""The leaderboard, on made-up folds."""

import json
import re
import shutil
import subprocess
from html import unescape

import pytest

from sence_bench import load_results
from sence_bench._utils import resources
from sence_bench.analysis.options import ReportOptions
from sence_bench.api.leaderboard import load_leaderboard
from sence_bench.cli import main
from sence_bench.report.drawing import style
from sence_bench.report.times import rank_and_time_figure
from tests.synthetic_folds import run, write_folds

ODD_NAME = "<img src=x> $a_b$ | *c*"


def timed(dataset, name, loss, seconds=1.0, machine="ours", **columns):
    columns = {"title": name, "format_version": 2, "base_learner": "", **columns}
    return run(dataset, name, loss, n_folds=2, fit_seconds=seconds, machine=machine, **columns)


def write_limits(directory, *limits):
    """Each limit is a data set, a method, time or memory, and how much of it was allowed."""
    rows = [
        [{**timed(dataset, name, float("nan"))[0], "over_limit": kind, "allowed": n, "cause": ""}]
        for dataset, name, kind, n in limits
    ]
    (write_folds(directory / "new", *rows) / "folds.csv").rename(directory / "limits.csv")


@pytest.fixture
def core(tmp_path, monkeypatch):
    monkeypatch.setattr(resources, "RESULTS_DIR", tmp_path)
    return tmp_path / "core"


def load(*outputs):
    leaderboard = load_leaderboard(outputs, "core", ReportOptions(metrics="coverage,micro_f1"))
    return leaderboard, {row.Index: row for row in leaderboard.standings.itertuples()}


def test_ranks_and_wins_by_hand_with_limits_ranking_last(core):
    losses = {
        "a": (0.1, 0.2, 0.3),
        "b": (0.2, 0.2, 0.3),
        "c": (0.1, 0.2, 0.3),
        "d": (0.1, 0.3, 0.2),
    }
    runs = [
        timed(d, m, loss, seconds=601 if (d, m) == ("d", "A") else 2)
        for d, own in losses.items()
        for m, loss in zip("ABC", own, strict=True)
    ]
    write_limits(write_folds(core, *runs), ("c", "A", "time", 600), ("c", "B", "memory", 23))
    leaderboard, by_name = load()
    # A: 1, 1.5, 2.5, 3. B: 2, 1.5, 2.5, 2. C: 3, 3, 1, 1.
    assert {n: (c.place, c.mean_rank, c.wins, str(c.seconds)) for n, c in by_name.items()} == {
        "A": (1, 2, 1.5 / 4, "nan"),
        "B": (1, 2, 0.5 / 4, "2.0"),
        "C": (1, 2, 2 / 4, "2.0"),
    }
    assert leaderboard.passed_limits("A") == {"c": "time", "d": "time"}
    assert leaderboard.passed_limits("B") == {"c": "memory"}


@pytest.mark.slow
def test_a_passed_limit_ranks_last_in_a_report_and_in_python_too(tmp_path, capsys):
    runs = [timed(d, m, loss) for d in "ab" for m, loss in zip("ABC", (0.1, 0.2, 0.3), strict=True)]
    write_limits(write_folds(tmp_path, *runs), ("b", "A", "memory", 1))
    results = load_results(tmp_path)
    assert results.ranks().coverage.to_dict() == {"B": 1.5, "A": 2, "C": 2.5}
    assert results.means().coverage.isna().tolist() == [False] * 3 + [True, False, False]
    results.report(metrics="coverage")
    assert "ranked last there: A on b (out of memory)." in capsys.readouterr().out
    assert "| out of memory | 2.00 |" in (tmp_path / "report/tables/scores.md").read_text("utf-8")


def test_the_suites_limits_hold_in_python_too(core, tmp_path):
    write_folds(core, *(timed(d, "A", 0.2) for d in "abc"))
    own = timed("a", "Mine", 0.1, seconds=601), timed("b", "Mine", 0.1)
    write_limits(write_folds(tmp_path / "out", *own), ("c", "Mine", "time", 5))
    ranks = load_results(tmp_path / "out", shipped="core").ranks().coverage.to_dict()
    assert ranks == load(tmp_path / "out")[0].rankings[0].average == {"A": 1.5, "Mine": 1.5}


@pytest.mark.slow
def test_python_and_the_leaderboard_rank_the_shipped_large_suite_alike():
    ranks = load_results(shipped="large").ranks()
    leaderboard = load_leaderboard([], "large", ReportOptions())
    assert any(map(leaderboard.passed_limits, leaderboard.standings.index))
    algorithms = leaderboard.comparison.entries.algorithm[leaderboard.standings.index]
    assert [name.split()[0] for name in ranks.index] == list(algorithms)
    for ranking in leaderboard.rankings:
        expected = [ranking.average[name] for name in leaderboard.standings.index]
        assert (len(ranking.datasets), ranks[ranking.metric.name].tolist()) == (10, expected)


def test_who_is_unfinished_or_had_tighter_limits_is_not_ranked_and_costs_no_set(core):
    runs = [timed(d, m, 0.2) for d in "ab" for m in "ABCD"]
    write_limits(write_folds(core, *runs[:-1], runs[-1][:1]), ("a", "C", "time", 5))
    leaderboard, by_name = load()
    assert (list(by_name), leaderboard.comparison.datasets) == (["A", "B"], ["a", "b"])
    assert "lack some of the data sets: C (1 of 2) and D (1 of 2)." in leaderboard.notes[0]


def test_a_gap_is_significant_from_nemenyis_critical_difference(core):
    write_folds(core, *(timed(f"d{d}", m, i / 9) for d in range(5) for i, m in enumerate("ABC")))
    for ranking in load()[0].rankings:
        assert ranking.nemenyi_cd == pytest.approx(2.343 * (3 * 4 / (6 * 5)) ** 0.5, abs=1e-3)
        assert [ranking.is_behind_leader(name) for name in "ABC"] == [False, False, True]


def test_the_users_methods_are_placed_on_their_sets_and_timed_apart(core, tmp_path):
    write_folds(core, *(timed(d, m, loss) for d in "abc" for m, loss in (("A", 0.1), ("B", 0.3))))
    own = [timed(d, "Mine", 0.2, machine="laptop") for d in "ab"]
    own += [timed(d, "Moved", 0.4, machine=d) for d in "ab"]
    leaderboard, by_name = load(write_folds(tmp_path / "out", *own))
    assert (leaderboard.comparison.datasets, leaderboard.machines) == (
        ["a", "b"],
        ["ours", "laptop"],
    )
    assert [(c.Index, c.is_own, c.machine) for c in by_name.values()] == [
        ("A", False, "ours"),
        ("Mine", True, "laptop"),
        ("B", False, "ours"),
        ("Moved", True, ""),
    ]


def test_a_suite_without_results_says_so(core, capsys):
    assert main(["leaderboard", "--suite", "large"]) == 2
    assert "no results for large yet" in capsys.readouterr().err


@pytest.fixture
def crowd(core, tmp_path):
    """34 shipped methods, of which the later ones are worse and faster, and the user's."""
    runs = [
        timed(d, f"M{i:02}", 0.1 + i / 100, seconds=100 / (i + 1), chooses_settings=i == 0)
        for d in "abcdefgh"
        for i in range(34)
    ]
    write_folds(core, *runs)
    own = (timed(d, "mine", 0.105, 0.5, "laptop", title=ODD_NAME) for d in "abcdefgh")
    return write_folds(tmp_path / "out", *own)


@pytest.mark.slow
def test_the_three_views_agree_and_names_stay_text(crowd, capsys):
    assert main(["leaderboard", str(crowd), "--metrics", "coverage"]) == 0
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert "1 M00 § 1.00 1.00 100% 0 100" in lines
    assert f"2 {ODD_NAME} (yours) 2.00 2.00 0% 0 (0.5)" in lines
    assert "35 M33 35.00 35.00• 0% 0 2.9" in lines
    markdown = (crowd / "leaderboard/leaderboard.md").read_text("utf-8")
    assert r"| 2 | **\<img src=x> \$a_b\$ \| \*c\* (yours)** | 2.00 | 2.00 | 0% |" in markdown
    page = (crowd / "leaderboard/leaderboard.html").read_text("utf-8")
    assert "&lt;img src=x&gt;" in page
    assert {link[:5] for link in re.findall(r'<\w[^>]* (?:src|href)="?([^">]*)', page)} == {"data:"}


@pytest.mark.slow
def test_no_names_overlap_in_the_figure_even_where_all_ranks_tie(core):
    write_folds(core, *(timed("a", f"M{i} " + "long " * (i % 9), 0.2) for i in range(35)))
    standings = load()[0].standings
    with style():
        figure = rank_and_time_figure(standings, list(standings.index))
        boxes = [
            text.get_window_extent() for text in figure.axes[0].texts if "M" in text.get_text()
        ]
    assert [box.count_overlaps(boxes) for box in boxes] == [1] * 35
    assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())


@pytest.mark.skipif(
    "snap" in (shutil.which("chromium") or "snap"),
    reason="no Chromium that may read temporary files",
)
@pytest.mark.slow
def test_the_page_sorts_in_a_browser_and_leaves_other_machines_times_last(crowd, tmp_path):
    main(["leaderboard", str(crowd), "--metrics", "coverage"])
    page = crowd / "leaderboard/leaderboard.html"
    clicks = """<script>document.body.textContent = JSON.stringify([6, 6, 3, 3].map(column => {
        document.querySelectorAll("th button")[column].click();
        return [...document.querySelector("tbody").rows].map(row => +row.cells[0].textContent);
    }))</script></body>"""
    page.write_text(page.read_text("utf-8").replace("</body>", clicks), "utf-8")
    options = ["--headless", "--no-sandbox", "--host-resolver-rules=MAP * ~NOTFOUND", "--dump-dom"]
    command = ["chromium", *options, f"--user-data-dir={tmp_path / 'profile'}", page.as_uri()]
    shown = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120).stdout
    fast, slow, best, worst = json.loads(
        unescape(re.search(r"<body>(\S+)", shown)[1].split("<")[0])
    )
    assert (fast[0], fast[-3:], slow[:2], slow[-1]) == (35, [3, 1, 2], [1, 3], 2)
    assert best == worst[::-1] == list(range(1, 36))
