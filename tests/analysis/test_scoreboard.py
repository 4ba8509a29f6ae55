import numpy as np
import pytest

from sence_bench.errors import InputError
from sence_bench.metric_table import METRICS
from sence_bench.papers.fidelity import match_published
from tests.synthetic_folds import compared, published_runs, run, write_folds

LOSS = METRICS["hamming_loss"]


@pytest.fixture
def load(tmp_path):
    return lambda *runs, **options: compared(
        write_folds(tmp_path, *runs), metrics=["hamming_loss"], **options
    )[0]


def test_an_unfinished_run_is_missing_and_its_data_set_unranked(load):
    whole = [run(d, a) for d in "ab" for a in ("sence", "lift")]
    comparison = load(*whole, run("c", "sence"), run("c", "lift")[:7])
    assert comparison.scores.gaps == {("c", "LIFT"): "7 of 10 folds"}
    assert comparison.rankings[0].datasets == ["a", "b"]
    assert comparison.notes[-1].endswith("has a score there: c.")


def test_folds_from_two_versions_of_the_code_are_not_averaged(load):
    results = load(run("a", "lift")[:5], run("a", "lift", code_hash="new")[5:])
    assert results.scores.gaps == {("a", "LIFT"): "partly stale"}


def test_a_side_experiment_leaves_the_ranks_and_not_the_data_sets(load):
    runs = [run(d, a) for d in "abcde" for a in ("llrd", "lift")]
    (ranking,) = (load(*runs, run("a", "llrd_tuned_rank"))).rankings
    assert (ranking.methods, len(ranking.datasets)) == (["LLRD*", "LIFT"], 5)


def test_protocols_split_an_entry_only_within_a_data_set(load):
    lift = [run("a", "lift", 0.1, scaling="none"), run("a", "lift", 0.3)]
    scores = load(*lift, run("a", "sence"), run("b", "sence", scaling="none")).scores
    assert scores.methods == ["SENCE", "LIFT (scaling=none)", "LIFT (scaling=minmax)"]
    assert scores.get(LOSS, "a", "LIFT (scaling=none)").mean == pytest.approx(0.1)


@pytest.mark.parametrize(("change", "sign"), [({}, 1), ({"seed": 1}, None), ({"ties": "m"}, None)])
def test_only_the_same_folds_are_paired(load, change, sign):
    comparison = load(run("a", "sence", 0.1), run("a", "lift", 0.3, **change))
    test = comparison.against_control(LOSS, "a", "LIFT")
    assert (test and test.sign) == sign


def test_each_rival_meets_the_control_with_its_base_learner(tmp_path):
    comparison, results = compared(write_folds(tmp_path, *published_runs("table_6")))
    controls = comparison.t_test_controls
    assert (len(controls), controls["MLSF (kNN)"]) == (9, "SENCE (kNN)")
    assert set(compared(tmp_path, control="LIFT (CART)")[0].t_test_controls.values()) == {
        "LIFT (CART)"
    }
    assert results.scores.gaps["nus_wide_c", "SENCE (SVM)"] == "not run"
    assert {m.dataset for m in match_published(results)}.isdisjoint({"health", "reference"})


def test_copies_count_once_and_disagreeing_directories_stay_apart(tmp_path):
    losses = {"x": 0.1, "y": 0.1, "z": 0.2}
    x, y, z = (write_folds(tmp_path / name, run("a", "lift", v)) for name, v in losses.items())
    assert compared(x, y)[0].scores.methods == ["LIFT"]
    assert len(compared(x, z)[0].scores.methods) == 2


def test_undefined_folds_are_left_out_with_a_note(load):
    scores = load(run("a", "lift", [0.1, 0.3, np.nan], noise=0, n_folds=3)).scores
    assert scores.get(LOSS, "a", "LIFT").mean == pytest.approx(0.2)
    assert "undefined" in scores.notes[0]


def test_distance_is_in_published_deviations_and_positive_if_better(tmp_path):
    write_folds(tmp_path, run("flags", "sence", 0.271 - 0.084))
    (match,) = match_published(compared(tmp_path, metrics=["hamming_loss"])[1])
    assert match.distance == pytest.approx(2)


@pytest.mark.parametrize(
    ("column", "message"), [({"rows": "x"}, "line 2: rows"), ({"format_version": 9}, "upgrade")]
)
def test_a_bad_file_is_refused(load, column, message):
    with pytest.raises(InputError, match=message):
        load(run("a", "lift", **column))
