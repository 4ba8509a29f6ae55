"""The leaderboard, on made-up folds."""

import re
from itertools import product

import numpy as np
import pytest

from sence_bench import evaluate, load_results
from sence_bench._utils import resources
from sence_bench._utils.errors import InputError
from sence_bench.analysis.options import ReportOptions
from sence_bench.api.leaderboard import load_leaderboard
from sence_bench.cli import main
from sence_bench.metrics import METRICS
from sence_bench.report.drawing import style
from sence_bench.report.times import rank_and_time_figure
from sence_bench.results.shipped import find_suite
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

    names = [name for name, metric in METRICS.items() if not metric.needs]

    def ranks(shift):
        runs = []
        for (name, own), i in product(scores.items(), range(3)):
            shifted = own[i] + (shift if name == "A" else 0)
            values = evaluate(truth[i], shifted, shifted > 0.5, metrics=names)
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
    assert (leaderboard.comparison.datasets, leaderboard.machine) == (["a", "b"], "ours")
    assert [(c.Index, c.is_own, c.is_timed_apart) for c in by_name.values()] == [
        ("A", False, False),
        ("Mine", True, True),
        ("B", False, False),
        ("Moved", True, True),
    ]


def test_the_figure_has_every_method_and_marks_other_machines(core, tmp_path):
    write_folds(core, timed("a", "loo_stack", 0.2, 10), timed("a", "B", 0.3, 1))
    own = timed("a", "Mine", 0.1, 0.1, "laptop"), timed("a", "Imported", 0.4, float("nan"))
    standings = load(write_folds(tmp_path / "out", *own))[0].standings
    with style():
        figure = rank_and_time_figure(standings)
    front, *lines = figure.axes[0].lines
    markers = {line.get_ydata()[0]: line.get_marker() for line in lines if line.get_ls() == "None"}
    assert markers == {1: "s", 2: "o", 3: "o"}
    assert list(front.get_ydata()) == [3, 2]  # another machine's time outranks nothing
    names = [text.get_text() for text in figure.axes[0].texts if "." in text.get_text()]
    assert names == ["1. Mine", "2. loo_stack", "3. B", "4. Imported (no time)"]
    assert "another machine" in figure.legends[0].texts[0].get_text()


def places(*outputs, suite="core", **options):
    board = load_leaderboard(outputs, suite, ReportOptions(**options))
    return board.standings["place"].to_dict(), board.comparison.notes


def test_pooled_suites_rank_the_methods_that_both_have(core, tmp_path):
    write_folds(core, timed("a", "A", 0.1), timed("a", "B", 0.3))
    losses = {"A": 0.3, "B": 0.2, "C": 0.1}
    write_folds(tmp_path / "holdout", *(timed(d, m, losses[m]) for d in "hi" for m in losses))
    ranked, notes = places(suite="holdout, core")
    assert ranked == {"B": 1, "A": 2}
    assert "Not ranked, because they lack some of the data sets: C (2 of 3)." in notes


@pytest.mark.parametrize("suite", ["cor", "core,noise", ""])
def test_a_bad_suite_is_refused_with_the_valid_ones(suite, capsys):
    assert main(["leaderboard", "--suite", suite]) == 2
    assert "choose from applied, holdout, core, large, or pool" in capsys.readouterr().err


def test_methods_are_chosen_by_the_names_that_the_table_prints(core, tmp_path):
    runs = [timed("a", "lift", r, params={"ratio": r}, variant=f"ratio={r}") for r in (0.3, 0.4)]
    write_folds(core, *runs, timed("a", "loo_stack", 0.2), timed("a", "B", 0.1))
    out = write_folds(tmp_path / "out", timed("a", "Mine", 0.5))
    ranked, notes = places(out, methods="Mine (yours),lift (ratio=0.4),loo_stack (ours)")
    assert ranked == {"loo_stack": 1, "lift (ratio=0.4)": 2, "Mine": 3}
    assert not any("not shown" in note for note in notes)
    with pytest.raises(InputError, match=r"no method 'lif'.*lift \(ratio=0\.3\)"):
        places(methods="lif")


def test_the_time_to_train_can_order_the_table(core):
    write_folds(core, timed("a", "A", 0.1, seconds=9), timed("a", "B", 0.2, seconds=3))
    assert places(metrics="fit_seconds")[0] == {"B": 1, "A": 2}


def test_a_method_without_probabilities_is_not_ranked_by_them(core):
    briers = {"A": float("nan"), "B": 0.2, "C": 0.1}
    write_folds(core, *(timed("a", m, 0.1 * i, brier=briers[m]) for i, m in enumerate(briers, 1)))
    ranked, notes = places(metrics="brier")
    assert ranked == {"C": 1, "B": 2}
    assert "Not ranked, because they lack the chosen metrics: A." in notes
    assert places(metrics="brier,coverage")[0] == {"A": 1, "B": 2, "C": 3}
    with pytest.raises(InputError, match="the control, A, has no brier"):
        places(metrics="brier", control="A")


def test_a_metric_that_the_shipped_rows_lack_is_named_once_with_the_refit(core, tmp_path):
    write_folds(core, *(timed(d, m, 0.2) for d in "ab" for m in "AB"))
    out = write_folds(tmp_path / "out", *(timed(d, "Mine", 0.1, tail_ap=0.5) for d in "ab"))
    _, notes = places(out, metrics="coverage,tail_ap")
    (note,) = (note for note in notes if METRICS["tail_ap"].in_sentence in note)
    assert re.search("`sence-bench run .*experiment=core", note)
    with pytest.raises(InputError, match=r"have no tail_ap .*`sence-bench run experiment=core"):
        places(out, metrics="tail_ap")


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
    assert "35 M33 35.00 35.00 35.00" in lines
    markdown = (crowd / "leaderboard/leaderboard.md").read_text("utf-8")
    assert r"| 2 | **\<img src=x> \$a_b\$ \| \*c\* (yours)** | 2.00 | \[2.0, 2.0\] |" in markdown
    page = (crowd / "leaderboard/leaderboard.html").read_text("utf-8")
    assert "&lt;img src=x&gt;" in page
    links = re.findall(r'<\w[^>]* (?:src|href)="?([^">]*)', page)
    files = {link for link in links if not link.startswith(("data:", "#"))}
    assert len(files) == 4
    assert all((crowd / "leaderboard" / name).is_file() for name in files)


@pytest.mark.slow
def test_no_names_overlap_in_the_figure_even_where_all_ranks_tie(core):
    write_folds(core, *(timed("a", f"M{i} " + "long " * (i % 9), 0.2) for i in range(35)))
    standings = load()[0].standings
    with style():
        figure = rank_and_time_figure(standings)
        boxes = [
            text.get_window_extent() for text in figure.axes[0].texts if "M" in text.get_text()
        ]
    assert [box.count_overlaps(boxes) for box in boxes] == [1] * 35
    assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())
