"""The leaderboard, on made-up folds."""

import re
from itertools import product

import numpy as np
import pytest

from sence_bench import evaluate, load_results
from sence_bench._utils import resources
from sence_bench.analysis.options import ReportOptions
from sence_bench.api.leaderboard import load_leaderboard
from sence_bench.cli import main
from sence_bench.metrics import METRICS
from sence_bench.report.drawing import style
from sence_bench.report.times import rank_and_time_figure
from sence_bench.results.shipped import find_suite
from tests.report.browser import in_chromium, needs_chromium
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


@pytest.mark.slow
def test_ranks_by_hand_with_limits_ranking_last(core):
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
    assert {n: (c.place, c.mean, str(c.seconds)) for n, c in by_name.items()} == {
        "A": (1, 2, "nan"),
        "B": (1, 2, "2.0"),
        "C": (1, 2, "2.0"),
    }
    over = "A on c (out of time), A on d (out of time) and B on c (out of memory)."
    assert any(note.endswith(over) for note in leaderboard.comparison.notes)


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


@pytest.mark.slow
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
    assert (leaderboard.comparison.status != "ok").any(axis=None)
    algorithms = leaderboard.comparison.entries.algorithm[leaderboard.standings.index]
    assert [name.split()[0] for name in ranks.index] == list(algorithms)
    for ranking in leaderboard.rankings:
        expected = [ranking.average[name] for name in leaderboard.standings.index]
        assert (len(ranking.datasets), ranks[ranking.metric.name].tolist()) == (10, expected)


@pytest.mark.slow
def test_who_is_unfinished_or_had_tighter_limits_is_not_ranked_and_costs_no_set(core):
    runs = [timed(d, m, 0.2) for d in "ab" for m in "ABCD"]
    write_limits(write_folds(core, *runs[:-1], runs[-1][:1]), ("a", "C", "time", 5))
    leaderboard, by_name = load()
    assert (list(by_name), leaderboard.comparison.datasets) == (["A", "B"], ["a", "b"])
    notes = " ".join(leaderboard.comparison.notes)
    assert "lack some of the data sets: C (1 of 2) and D (1 of 2)." in notes


def test_a_tuned_entry_and_the_ensemble_may_take_an_hour(core):
    params = {"A": {}, "ensemble": {}, "tuned": {"tuning": {"folds": 3}}}
    runs = [timed("a", m, 0.2, seconds=3000, params=own) for m, own in params.items()]
    write_folds(core, *runs, timed("a", "late", 0.2, seconds=3601, params=params["tuned"]))
    is_ok = load()[0].comparison.status.loc["a"] == "ok"
    assert is_ok.to_dict() == {"A": False, "ensemble": True, "late§": False, "tuned§": True}


@pytest.mark.slow
def test_a_shift_of_a_methods_scores_moves_neither_its_mean_rank_nor_its_break_even_f1(core):
    generator = np.random.default_rng(0)
    truth = generator.random((3, 40, 5)) < 0.3
    scores = {name: truth + generator.normal(0, 1, truth.shape) for name in "ABC"}

    def ranks(shift):
        runs = []
        for (name, own), i in product(scores.items(), range(3)):
            shifted = own[i] + (shift if name == "A" else 0)
            values = evaluate(truth[i], shifted, shifted > 0.5, metrics=METRICS)
            runs.append([fold | values for fold in timed(f"d{i}", name, 0)])
        write_folds(core, *runs)
        board = load_leaderboard([], "core", ReportOptions())
        means = {name: list(table["A"]) for name, table in board.comparison.means.items()}
        return board.standings["mean"].to_dict(), means

    (before, means), (after, shifted_means) = ranks(0), ranks(4)
    assert before == after
    for name in ("micro_f1_break_even", "macro_f1_break_even"):
        assert means[name] == shifted_means[name]
    assert means["micro_f1"] != shifted_means["micro_f1"]


@pytest.mark.slow
def test_the_suite_is_that_of_the_users_results_or_else_the_first_with_any(core, tmp_path):
    write_folds(core, timed("a", "A", 0.2))
    write_folds(tmp_path / "large", timed("z", "A", 0.2))
    out = write_folds(tmp_path / "out", timed("z", "Mine", 0.1, seed=3, cv_seed=0, split="0-2-z"))
    assert load_leaderboard([out], None, ReportOptions()).suite == "large"
    assert load_leaderboard([], None, ReportOptions()).suite == "core"
    write_folds(tmp_path / "holdout", timed("h", "A", 0.2))
    assert find_suite([]) == "holdout"


@pytest.mark.slow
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
    assert "1 M00§ 1.00 [1.0, 1.0] 0.0% 1.00 0 100" in lines
    assert f"2 {ODD_NAME} (yours) 2.00 [2.0, 2.0] 4.8% 2.00 0 (0.5)" in lines
    assert "35 M33 missing missing 35.00 35.00 35.00" in lines
    markdown = (crowd / "leaderboard/leaderboard.md").read_text("utf-8")
    assert r"| 2 | **\<img src=x> \$a_b\$ \| \*c\* (yours)** | 2.00 | \[2.0, 2.0\] |" in markdown
    page = (crowd / "leaderboard/leaderboard.html").read_text("utf-8")
    assert "&lt;img src=x&gt;" in page
    links = re.findall(r'<\w[^>]* (?:src|href)="?([^">]*)', page)
    assert all(link.startswith(("data:", "#")) for link in links)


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


@needs_chromium
@pytest.mark.slow
def test_the_page_sorts_from_the_top_and_keeps_the_focus_in_sight(crowd, tmp_path):
    main(["leaderboard", str(crowd), "--metrics", "coverage"])
    script = """
        const table = byId("ranking-table"), frame = table.parentElement;
        const buttons = [...table.querySelectorAll("button")];
        const orders = [7, 7, 5, 5].map(column => {
            frame.scrollTop = 300;
            buttons[column].click();
            const places = [...table.tBodies[0].rows].map(row => +row.cells[0].textContent);
            return [frame.scrollTop, places];
        });
        const isInSight = buttons.reverse().map(button => {
            button.focus();
            button.dispatchEvent(new Event("focusin", { bubbles: true }));
            const { left, top, height } = button.getBoundingClientRect();
            return document.elementFromPoint(left + 3, top + height / 2) === button;
        });
        return [orders, isInSight, document.querySelectorAll("table img").length];
    """
    page = crowd / "leaderboard/leaderboard.html"
    orders, is_in_sight, n_images = in_chromium(page, script, tmp_path / "profile")
    tops, (fast, slow, best, worst) = zip(*orders, strict=True)
    assert (fast[0], fast[-3:], slow[:2], slow[-1]) == (35, [3, 1, 2], [1, 3], 2)
    assert best == worst[::-1] == list(range(1, 36))
    assert (set(tops), set(is_in_sight), n_images) == ({0}, {True}, 0)


@needs_chromium
@pytest.mark.slow
def test_the_page_narrows_as_the_command_does(core, tmp_path):
    generator, names = np.random.default_rng(0), ["loo_stack", "A", "B", "C", "D_tuned"]

    def folds(dataset, name, **columns):
        loss, seconds = generator.integers(1, 6) / 16, generator.uniform(0.1, 90)  # with ties
        domain = "Text" if dataset > "b" else "Audio"
        params = {"tuning": {"folds": 3}} if "tuned" in name else {}
        return timed(dataset, name, loss, seconds, domain=domain, params=params, **columns)

    write_folds(core, *(folds(d, name) for d in "abcdefghij" for name in names))
    write_limits(core, ("c", "A", "time", 600), ("c", "B", "memory", 8))
    own = (folds(d, "Mine", micro_f1_break_even=0.5) for d in "abcdefghij")
    out = write_folds(tmp_path / "out", *own)

    def of_command(*options):
        assert main(["leaderboard", str(out), *options]) == 0
        text = (out / "leaderboard/leaderboard.md").read_text("utf-8")
        text = re.sub(r"\*\*|[\\•∘]", "", text)
        ranking, labels, duels = (
            [row.strip("| ").split(" | ") for row in table.splitlines()[2:]]
            for table in re.findall(r"(?m)(?:^\|.*\n)+", text)[:3]
        )
        return [ranking, labels, sorted(duels)]

    hidden, text, whole = (
        of_command("--datasets", "text", "--hide-tuned"),
        of_command("--datasets", "text"),
        of_command(),
    )
    script = """
        const texts = row => [...row.cells].map(cell => cell.textContent);
        const rows = id => [...byId(id).tBodies[0].rows].map(texts);
        const tables = () => ["ranking-table", "labels-table", "duels-table"].map(rows);
        const choose = (id, change) => {
            Object.assign(byId(id), change).dispatchEvent(new Event("change", { bubbles: true }));
            return tables();
        };
        const views = [tables(), choose("domain", { value: "in Text" })];
        views.push(choose("hide-tuned", { checked: true }));
        choose("scores-method", { value: data.methods.findIndex(method => method.name === "A") });
        return [views, rows("scores-table"), document.querySelector("header").textContent];
    """
    views, scores, header = in_chromium(
        out / "leaderboard/leaderboard.html", script, tmp_path / "p"
    )
    for view, expected in zip(views, [whole, text, hidden], strict=True):
        assert view[:2] == expected[:2]
        duels = sorted([row[0].removesuffix(" (ours)"), *row[1:]] for row in view[2])
        assert duels == [row if expected is whole else [*row[:-1], "–"] for row in expected[2]]
    means = load_results(shipped="core").means().ranking_loss.xs("A", level=1)
    assert [row[1][:5] for row in scores] == ["out o", *(f"{means[d]:.3f}" for d in "defghij")]
    assert (len(whole[0]), len(hidden[0])) == (6, 5)
    assert "This project's own: loo_stack." in header
