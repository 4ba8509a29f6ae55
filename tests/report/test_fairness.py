"""What the commands say where a careless reading of the results would mislead."""

import csv
import json

import pytest
from scipy.stats import wilcoxon

from sence_bench import load_results
from sence_bench._utils import resources
from sence_bench.cli import main
from tests.report.test_leaderboard import timed, write_limits
from tests.report.undrawn import undrawn  # noqa: F401
from tests.synthetic_folds import repeated, run, write_folds

pytestmark = pytest.mark.slow
SETS = "abcdefgh"


@pytest.fixture
def out(tmp_path, monkeypatch):
    """The shipped ``core`` has the methods A, B and C, from the best to the worst."""
    monkeypatch.setattr(resources, "RESULTS_DIR", tmp_path / "shipped")
    monkeypatch.chdir(tmp_path)
    losses = {"A": 0.1, "B": 0.2, "C": 0.3}
    runs = (timed(d, m, loss) for d in SETS for m, loss in losses.items())
    write_folds(tmp_path / "shipped/core", *runs)
    return tmp_path / "out"


@pytest.fixture
def command(capsys):
    def command(*words, status=0):
        assert main([*map(str, words), "--metrics", "coverage"]) == status
        return " ".join("".join(capsys.readouterr()).split())

    return command


def text(directory, name):
    return (directory / "report/tables" / name).read_text("utf-8-sig")


@pytest.mark.usefixtures("undrawn")
def test_a_sweep_is_marked_as_chosen_on_the_test_folds(out, command):
    runs = [timed(d, "Mine", 0.1 * c, params={"c": c}) for d in SETS for c in (0.5, 1.5, 4)]
    shown = command("leaderboard", write_folds(out, *runs))
    assert "Mine¶ (c=0.5) (yours)" in shown
    assert "tried on the test folds" in shown
    assert "`tuning`" in shown
    best = ["--methods", "Mine (c=0.5),A", "--rename", "Mine (c=0.5)=Ours"]
    command("report", out, "--shipped", "core", *best)
    assert r"Ours$^\P$" in text(out, "scores.tex")
    assert "`tuning`" in command("report", out, out.parent / "shipped/core")


@pytest.mark.usefixtures("undrawn")
def test_other_parameters_on_each_data_set_are_named_as_the_cause(out, command):
    write_folds(out, *(timed(d, "Mine", 0.05, params={"c": c}) for c, d in enumerate(SETS)))
    for shown in (command("leaderboard", out), command("report", out, "--shipped", "core")):
        assert "Mine has other values of c on other data sets" in shown
        assert "`tuning`" in shown
        assert "8 data sets" in shown
        assert "unfinished" not in shown.lower()


def test_if_every_fold_passed_the_limit_a_report_says_so_and_the_leaderboard_ranks_it_last(
    out, command
):
    write_limits(out, *((d, "Mine", "time", 600) for d in SETS))
    assert "every fold passed the time limit" in command("report", out, status=2)
    assert "Mine is in place 4 of 4" in command("leaderboard", out)


@pytest.mark.parametrize(("n_datasets", "is_hopeless"), [(8, True), (9, False)])
@pytest.mark.usefixtures("undrawn")
def test_holms_correction_is_over_the_comparisons_with_the_control(
    tmp_path, command, n_datasets, is_hopeless
):
    runs = [timed(f"d{d}", f"M{m:02}", m / 20) for d in range(n_datasets) for m in range(1, 13)]
    command("report", write_folds(tmp_path, *runs), "--control", "M01")
    _, *lines = csv.reader(text(tmp_path, "wilcoxon.csv").splitlines())
    p = 11 * wilcoxon(range(1, n_datasets + 1)).pvalue
    assert [line[2].rstrip("•") for line in lines] == [f"{p:.3f}"] * 11
    assert ("too few data sets for this test" in text(tmp_path, "wilcoxon.md")) == is_hopeless


@pytest.mark.parametrize("words", [["leaderboard"], ["report", "--shipped", "core"]])
@pytest.mark.usefixtures("undrawn")
def test_two_data_sets_are_too_few_to_tell(out, command, words):
    write_folds(out, *(timed(d, "Mine", 0.15) for d in "ab"))
    shown = command(*words, out)
    assert "Too few data sets to tell" in shown
    assert "not significantly behind" not in shown


@pytest.mark.usefixtures("undrawn")
def test_a_table_counts_the_data_sets_that_it_shows(out, command):
    write_folds(out, *(timed(d, "Mine", 0.15) for d in "abcde"))
    command("report", out, "--shipped", "core", "--datasets", "a,b,c")
    assert "cover 3 of the 8 data sets" in text(out, "scores.tex")


def test_times_from_another_machine_are_marked_in_every_format(tmp_path, command):
    def figure(machine):
        runs = timed("a", "A", 0.1), timed("a", "B", 0.1), timed("a", "C", 0.2, 7, machine)
        command("report", write_folds(tmp_path, *runs))
        return (tmp_path / "report/figures/times.pdf").read_bytes()

    assert figure("ours") != figure("laptop")
    for name in ("times.tex", "times.md", "times.csv"):
        assert text(tmp_path, name).count("(7 / 0.002)") == 1
    assert "another machine" in text(tmp_path, "times.tex")


@pytest.mark.usefixtures("undrawn")
def test_a_tuned_entry_is_marked_and_lists_the_values_that_were_chosen(tmp_path, command):
    params = {"c": 1, "tuning": {"grid": {"c": [1, 5, 9]}}}
    folds = timed("a", "Mine", 0.1, params=params, chooses_settings=True)
    folds = [{**fold, "tuned": json.dumps({"c": c})} for fold, c in zip(folds, (5, 9), strict=True)]
    command("report", write_folds(tmp_path, folds, timed("a", "A", 0.2)))
    assert r"Mine$^\S$ &" in text(tmp_path, "scores.tex")
    assert "c chosen as 5 (1 fold) and 9 (1 fold)" in text(tmp_path, "methods.md")
    assert "c=1" not in text(tmp_path, "methods.md")


@pytest.mark.parametrize("flag", ["--higher-is-better", "--lower-is-better"])
def test_compare_refuses_a_direction_that_a_metrics_name_contradicts(tmp_path, capsys, flag):
    (tmp_path / "s.csv").write_text("model,coverage,f1\nA,.1,.2\nB,.2,.3\n")
    words = ["compare", str(tmp_path / "s.csv"), "--output", str(tmp_path / "out"), flag]
    assert main(words) == 2
    assert "disagree; add --minimize" in capsys.readouterr().err
    assert main([*words, "--maximize", "coverage,f1"]) == 0


def test_python_and_the_leaderboard_name_the_same_winner_of_large(tmp_path, capsys):
    assert main(["leaderboard", "--suite", "large", "--output", str(tmp_path)]) == 0
    results = load_results(shipped="large")
    titles = results.folds.groupby("algorithm").title.first()
    unmarked = capsys.readouterr().out.replace("§", "")
    assert f"\n{titles[results.ranks().index[0]]} has the best mean" in unmarked


@pytest.mark.usefixtures("undrawn")
def test_shuffled_repeats_and_the_verdict_get_the_corrected_t_test(tmp_path, command):
    runs = [repeated(*(run("a", m, seed=0, noise=n) for n in (0.01, 0.02))) for m in ("x", "y")]
    command("report", write_folds(tmp_path, *runs))
    assert "corrected resampled t-test" in text(tmp_path, "scores.md")
    write_folds(tmp_path, run("a", "x", 0.2), run("a", "y", 0.214))
    assert "No lead is statistically significant" in command("report", tmp_path)
    assert "•" in text(tmp_path, "scores.csv")  # the papers' plain test


def test_no_command_writes_over_its_input(out, tmp_path, capsys):
    (tmp_path / "s.csv").write_text("d,A,B\nx,0.1,0.2\n")
    assert main(["compare", "s.csv", "--output", "report"]) == 0
    folds = write_folds(out, timed("a", "Mine", 0.2)) / "folds.csv"
    for words in (
        ["compare", "report/tables/means.csv", "--output", "report"],
        ["report", "report/tables/scores.csv", "--output", "report"],
        ["leaderboard", "report/leaderboard.md", "--output", "report"],
    ):
        file = tmp_path / words[1]
        if words[0] != "compare":
            file.write_bytes(folds.read_bytes())
        before = file.read_bytes()
        assert (main(words), file.read_bytes()) == (2, before)
        assert "is an input" in capsys.readouterr().err


@pytest.mark.usefixtures("undrawn")
def test_a_trial_on_one_data_set_is_not_the_control_and_costs_the_others_no_data(out, command):
    write_folds(out, timed("a", "First", 0.5), *(timed(d, "Mine", 0.15) for d in SETS))
    for words in (["leaderboard"], ["report", "--shipped", "core"]):
        assert "Mine is in place 2 of 4 on 8 data sets" in command(*words, out)
    assert "lacks some data sets" in command("leaderboard", out, "--control", "First", status=2)
    alone = command("report", out, "--shipped", "core", "--datasets", "a", "--control", "First")
    assert "First is in place 5 of 5 on 1 data set" in alone


@pytest.mark.usefixtures("undrawn")
def test_thresholds_and_unknown_labels_may_differ_and_the_latter_is_marked(out, command):
    settings = {"protocol.thresholds": "f1", "protocol.unknown": "negative"}
    write_folds(out, *(timed(d, "Mine", 0.15, **settings) for d in SETS))
    for words in (["leaderboard"], ["report", "--shipped", "core"]):
        assert "Mine‖ is in place 2 of 4 on 8 data sets" in command(*words, out)
    assert "Trained on unknown labels" in text(out, "scores.tex")
