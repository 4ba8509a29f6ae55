from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from sence_bench._utils.errors import InputError
from sence_bench.analysis.published import published_table
from sence_bench.analysis.ranking import rank
from sence_bench.cli import main
from sence_bench.metrics import METRICS
from sence_bench.report.paper import match_published
from sence_bench.report.score_tables import score_tables
from sence_bench.report.table import to_markdown
from tests.synthetic_folds import compared, published_runs, run, write_folds

LOSS = METRICS["hamming_loss"]
RESULTS = Path(__file__).parents[2] / "results"


@pytest.fixture
def load(tmp_path):
    return lambda *runs, **options: compared(
        write_folds(tmp_path, *runs), metrics=["hamming_loss"], **options
    )


def test_an_unfinished_run_is_missing_and_its_data_set_unranked(load):
    whole = [run(d, a) for d in "ab" for a in ("sence", "lift")]
    comparison = load(*whole, run("c", "sence"), run("c", "lift")[:7])
    assert comparison.status.loc["c"].to_dict() == {"SENCE": "ok", "LIFT": "7 of 10 folds"}
    assert comparison.rankings[0].datasets == ["a", "b"]
    assert comparison.page_notes[-1].endswith("has a score there: c.")


def test_a_data_set_is_not_ranked_if_every_ranked_method_passed_a_limit_on_it():
    rows = [(d, m, "ok", loss) for d in "abc" for m, loss in (("A", 0.1), ("B", 0.2))]
    rows += [
        ("d", "A", "out of time", None),
        ("d", "B", "out of memory", None),
        ("d", "C", "ok", 0),
    ]
    ranking = rank(pd.DataFrame(rows, columns=["dataset", "method", "status", LOSS.name]), LOSS)
    assert (ranking.datasets, ranking.average) == (["a", "b", "c"], {"A": 1, "B": 2})


def test_an_own_metric_may_be_named_like_a_column_of_the_analysis(tmp_path):
    own = '{"status": {"title": "Status", "direction": "lower", "code": "c"}}'
    runs = (run("a", m, status=x, own_metrics=own) for m, x in (("sence", 2.0), ("lift", 1.0)))
    (ranking,) = compared(write_folds(tmp_path, *runs), metrics="status").rankings
    assert ranking.average == {"LIFT": 1, "SENCE": 2}


def test_folds_from_two_versions_of_the_code_are_not_averaged(load):
    results = load(run("a", "lift")[:5], run("a", "lift", code_hash="new")[5:])
    assert results.status.at["a", "LIFT"] == "mixed code versions"


def test_a_side_experiment_leaves_the_ranks_and_not_the_data_sets(load):
    runs = [run(d, a) for d in "abcde" for a in ("llrd", "lift")]
    (ranking,) = (load(*runs, run("a", "llrd_tuned_rank"))).rankings
    assert (ranking.methods, len(ranking.datasets)) == (["LLRD*", "LIFT"], 5)


def test_protocols_split_an_entry_only_within_a_data_set(load):
    lift = [run("a", "lift", 0.1, scaling="none"), run("a", "lift", 0.3)]
    scores = load(*lift, run("a", "sence"), run("b", "sence", scaling="none"))
    assert scores.methods == ["SENCE", "LIFT (scaling=minmax)", "LIFT (scaling=none)"]
    assert scores.means[LOSS.name].at["a", "LIFT (scaling=none)"] == pytest.approx(0.1)


@pytest.mark.parametrize(("change", "sign"), [({}, 1), ({"seed": 1}, None)])
def test_only_the_same_folds_are_paired(load, change, sign):
    comparison = load(run("a", "sence", 0.1), run("a", "lift", 0.3, **change))
    test = comparison.against_control(LOSS, "a", "LIFT")
    assert (test and test.sign) == sign


@pytest.mark.slow
def test_each_rival_meets_the_control_with_its_base_learner(tmp_path):
    comparison = compared(write_folds(tmp_path, *published_runs("table_6")))
    controls = comparison.t_test_controls
    assert (len(controls), controls["MLSF (kNN)"]) == (9, "SENCE (kNN)")
    assert set(compared(tmp_path, control="LIFT (CART)").t_test_controls.values()) == {
        "LIFT (CART)"
    }
    assert comparison.status.at["nus_wide_c", "SENCE (SVM)"] == "not run"
    assert set(match_published(comparison).dataset).isdisjoint({"health", "reference"})


def nearest(algorithm, k):
    params, variant = {"base_learner": {"n_neighbors": k}}, f"base_learner.n_neighbors={k}"
    return run("yeast", algorithm, base_learner="knn", params=params, variant=variant)


def test_only_the_inferred_learners_stand_for_those_of_table_6(tmp_path):
    tree = run("yeast", "lift", base_learner="cart_merged")
    write_folds(tmp_path, nearest("lift", 3), nearest("lift", 5), tree)
    matches = match_published(compared(tmp_path, metrics=["hamming_loss"]))
    rows = [r for r in published_table("table_6") if r["metric"] == "hamming_loss"]
    paper = {
        row["base_learner"]: float(row["mean"])
        for row in rows
        if (row["dataset"], row["algorithm"]) == ("yeast", "lift")
    }
    assert matches.set_index("method").published.to_dict() == {
        "LIFT (kNN, base_learner.n_neighbors=5)": paper["knn"],
        "LIFT (merged CART)": paper["cart"],
    }


def test_a_base_learners_settings_are_shown_once_beside_it(tmp_path):
    names = ("sence", "lift")
    write_folds(tmp_path, *(run("yeast", a) for a in names), *(nearest(a, 5) for a in names))
    (table,) = score_tables(compared(tmp_path))
    lines = [row.split(" | ")[:2] for row in to_markdown(table).splitlines() if "±0" in row]
    assert lines[2:] == [["| kNN (n_neighbors=5)", "SENCE"], ["| ", "LIFT"]]


@pytest.mark.slow
def test_copies_count_once_and_disagreeing_directories_stay_apart(tmp_path):
    losses = {"x": 0.1, "y": 0.1, "z": 0.2}
    x, y, z = (write_folds(tmp_path / name, run("a", "lift", v)) for name, v in losses.items())
    assert (compared(x, y).methods, compared(x, y).notes) == (["LIFT"], [])
    assert compared(x, z).methods == ["LIFT (from=x)", "LIFT (from=z)"]


def test_a_whole_copy_is_preferred_to_an_unfinished_one(tmp_path):
    x = write_folds(tmp_path / "x", run("a", "lift", 0.1)[:3])
    y = write_folds(tmp_path / "y", run("a", "lift", 0.101))
    assert compared(x, y).means[LOSS.name].at["a", "LIFT"] == pytest.approx(0.101)


@pytest.mark.slow
def test_two_committed_studies_share_one_lift():
    comparison = compared(RESULTS / "sence_paper", RESULTS / "equal_ratio")
    assert [name for name in comparison.methods if "LIFT" in name] == [
        "LIFT (ratio=0.1)",
        "LIFT (ratio=0.4)",
        "LIFTACE",
    ]
    assert not any("versions of the code" in note for note in comparison.notes)


def test_copies_that_differ_by_rounding_count_once_with_a_note(tmp_path):
    x = write_folds(tmp_path / "x", *(run(d, "lift", 0.1) for d in "ab"))
    y = write_folds(tmp_path / "y", *(run(d, "lift", 0.1001, code_hash="new") for d in "ac"))
    comparison = compared(x, y)
    assert comparison.methods == ["LIFT"]
    assert any(note.startswith("Found more than once") for note in comparison.notes)
    assert not any("versions of the code" in note for note in comparison.notes)


def test_a_method_rerun_on_one_set_after_an_edit_is_named(load):
    lift = run("a", "lift"), run("b", "lift", code_hash="new")
    (note,) = load(*lift, run("a", "sence"), run("b", "sence")).notes
    assert note.startswith("LIFT mixes 2 versions of the code: one on a; another on b.")


def test_hashes_under_which_a_method_gave_equal_numbers_need_no_note(tmp_path):
    again = [{**fold, "code_hash": "new"} for fold in run("b", "lift")]
    x = write_folds(tmp_path / "x", run("a", "lift"), run("b", "lift"))
    y = write_folds(tmp_path / "y", again, run("c", "lift", code_hash="new"))
    assert compared(x, y).notes == []


@pytest.mark.parametrize("options", [{"control": "mine"}, {"methods": "mine,sence,lift"}])
def test_a_chosen_method_stays_in_the_ranks_on_the_sets_that_all_share(load, options):
    sets = list("abcdefghijklmnopq")
    runs = [run(d, a) for d in sets for a in ("sence", "lift")] + [run(d, "mine") for d in sets[:8]]
    (ranking,) = load(*runs, **options).rankings
    assert (set(ranking.methods), ranking.datasets) == ({"mine", "SENCE", "LIFT"}, sets[:8])


@pytest.mark.parametrize("table", ["tables_3_4", "table_6"])
@pytest.mark.slow
def test_only_the_papers_own_studies_keep_a_place_for_the_unavailable_set(load, table):
    runs, four = published_runs(table), {"emotions", "enron", "image", "corel5k"}
    assert "nus_wide_c" in load(*runs).datasets
    assert "nus_wide_c" not in load(*runs, methods="sence,lift").datasets
    own = [folds for folds in published_runs("tables_3_4") if folds[0]["dataset"] in four]
    assert set(load(*own).datasets) == four


def test_undefined_folds_are_left_out_with_a_note(load):
    scores = load(run("a", "lift", [0.1, 0.3, np.nan], noise=0, n_folds=3))
    assert scores.means[LOSS.name].at["a", "LIFT"] == pytest.approx(0.2)
    assert "undefined" in scores.notes[0]


def test_distance_is_in_published_deviations_and_positive_if_better(tmp_path):
    write_folds(tmp_path, run("flags", "sence", 0.271 - 0.084))
    (match,) = match_published(compared(tmp_path, metrics=["hamming_loss"])).itertuples()
    assert match.distance == pytest.approx(2)


@pytest.mark.parametrize(
    ("column", "message"), [({"rows": "x"}, "line 2: rows"), ({"format_version": 9}, "upgrade")]
)
def test_a_bad_file_is_refused(load, column, message):
    with pytest.raises(InputError, match=message):
        load(run("a", "lift", **column))


@pytest.mark.slow
def test_a_metric_that_is_not_stored_is_noted_only_if_it_was_asked_for(tmp_path):
    lift = [{**fold, "jaccard": 0.5} for fold in run("a", "lift")]
    x, y = write_folds(tmp_path / "x", run("a", "sence")), write_folds(tmp_path / "y", lift)
    usual, asked = compared(x, y), compared(x, y, metrics="jaccard")
    assert (len(usual.metrics), usual.notes) == (8, [])
    assert asked.has_score.loc["a"].to_dict() == {"SENCE": False, "LIFT": True}
    assert "for SENCE on a: it was not stored" in asked.notes[0]
    assert main(["report", str(x), "--metrics", "jaccard"]) == 0


@pytest.mark.parametrize(
    "change",
    [
        {"standing": "changed"},
        {"n_folds": 1},
        {"noise.kind": "flip", "noise.level": 0.1},
        {"cv.train_share": 0.3},
    ],
)
def test_another_task_is_never_set_beside_the_published_values(tmp_path, change):
    write_folds(tmp_path, run("flags", "sence", **change), run("yeast", "sence"))
    assert set(match_published(compared(tmp_path)).dataset) == {"yeast"}


def test_a_title_comes_from_the_rows(load):
    assert load(run("a", "lift", title="Ours", format_version=2)).methods == ["Ours"]


@pytest.mark.parametrize(
    ("settings", "names"),
    [
        ([(True, True), (False, True), (True, False)], ["(x=false)", "(y=false)", ""]),
        ([(5, "a"), (1, "a"), (5, "b")], ["(x=1)", "", "(y=b)"]),
        ([(1, "a"), (2, "a")], ["(x=1)", "(x=2)"]),
    ],
)
def test_an_ablation_is_named_by_what_differs_from_the_full_method(load, settings, names):
    runs = [run("a", "lift", params={"x": x, "y": y}) for x, y in settings]
    assert load(*runs).methods == [f"LIFT {name}".strip() for name in names]


def test_a_passed_limit_is_no_rank_on_a_metric_that_the_method_never_stored():
    rows = [("a", "old", "out of time", None), ("b", "old", "ok", None)]
    rows += [("a", "new", "ok", 0.1), ("b", "new", "ok", 0.1)]
    ranking = rank(pd.DataFrame(rows, columns=["dataset", "method", "status", LOSS.name]), LOSS)
    assert (ranking.methods, ranking.datasets) == (["new"], ["a", "b"])
