import csv
from itertools import combinations

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import KFold

from sence_bench import LIFT, load_dataset
from sence_bench.cli import main
from sence_bench.experiment.stability import cluster_agreement, flipped_share, score_spread
from sence_bench.model.fitting import fold_seed
from tests.synthetic_folds import compared

STUDY = ("-m", "stability=true", "cv.seed=0", "seed=0,1,2", "scaling=none")


def stability_rows(workspace):
    with (workspace.path / "out/stability.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("n_clusters", [2, 7, 200])
def test_agreement_is_scikit_learns_adjusted_rand_index(n_clusters):
    fits = np.random.default_rng(n_clusters).integers(1, n_clusters + 1, size=(3, 1, 30))
    expected = np.mean([adjusted_rand_score(a[0], b[0]) for a, b in combinations(fits, 2)])
    assert cluster_agreement(list(fits)) == pytest.approx(expected)
    assert cluster_agreement(list(-fits)) == pytest.approx(expected)


def test_the_sides_count_apart_and_an_undivided_one_not_at_all():
    first, second = np.array([[[1, 1, 2, 2, -3, -3, -3]], [[1, 2, 1, 2, -3, -3, -3]]])
    assert cluster_agreement([first, second]) == pytest.approx(-0.5)
    assert cluster_agreement([first[:, 4:], second[:, 4:]]) is None
    assert cluster_agreement([np.array([[1, 2, 3]]), np.array([[3, 1, 2]])]) == 1


def test_spread_runs_from_0_to_1_whatever_the_scale():
    noise = np.random.default_rng(0).normal(size=(5, 2000, 2))
    assert score_spread([noise[0]] * 3) == 0
    assert score_spread(list(noise)) == pytest.approx(1, abs=0.02)
    with_constant = np.dstack([1000 * (noise + 2 * noise[0, ::-1]), np.full((5, 2000), -50.0)])
    assert score_spread(list(with_constant)) == pytest.approx(5**-0.5, abs=0.02)


def test_flips_are_averaged_over_pairs():
    assert flipped_share(np.array([[1, 0, 0, 0], [1, 1, 0, 0], [1, 1, 1, 0]])) == pytest.approx(
        1 / 3
    )


@pytest.mark.slow
def test_the_file_holds_what_fitting_by_hand_gives(workspace):
    assert workspace.run(*STUDY, "algorithm=lift", "algorithm.ratio=0.4").status == 0
    data, rows = load_dataset(workspace.path / "toy.arff"), stability_rows(workspace)
    splits = KFold(3, shuffle=True, random_state=0).split(data.X)
    for fold, (row, (train, test)) in enumerate(zip(rows, splits, strict=True)):
        X, Y = data.X[train], data.Y[train]
        models = [LIFT(0.4, random_state=fold_seed(s, 0, fold)).fit(X, Y) for s in range(3)]
        indices = [
            adjusted_rand_score(*(model.partitions_[k, Y[:, k] == side] for model in pair))
            for pair in combinations(models, 2)
            for k in range(3)
            for side in (0, 1)
        ]
        assert row["seeds"] == "0 1 2"
        assert float(row["agreement"]) == pytest.approx(np.mean(indices))
        assert float(row["agreement"]) < 1
        scores = [model.decision_function(data.X[test]) for model in models]
        assert float(row["score_spread"]) == pytest.approx(score_spread(scores))
        assert float(row["flips"]) == pytest.approx(flipped_share([s > 0 for s in scores]))


@pytest.mark.slow
def test_a_rerun_refits_nothing_and_keeps_other_methods_rows(workspace):
    workspace.run(*STUDY, "algorithm=toy,llsf")
    rows = stability_rows(workspace)
    assert {row["agreement"] for row in rows} == {""}
    assert [float(row["score_spread"]) > 0 for row in rows] == [False] * 3 + [True] * 3
    assert workspace.run(*STUDY).fits == 0
    assert stability_rows(workspace) == rows


@pytest.mark.slow
def test_an_ordinary_runs_records_do_not_stand_in_for_those_with_clusters(workspace):
    workspace.run(*STUDY, "algorithm=lift", "stability=false")
    assert not (workspace.path / "out/stability.csv").exists()
    workspace.run(*STUDY, "algorithm=lift")
    assert all(row["agreement"] for row in stability_rows(workspace))


@pytest.mark.parametrize("words", [["cv.seed=0"], ["-m", "seed=0,1"]])
def test_without_two_seeds_on_one_split_it_is_refused_before_any_fit(workspace, words):
    result = workspace.run("stability=true", *words)
    assert (result.status, result.fits, result.err.count("\n")) == (2, 0, 1)
    assert "two or more seeds on one split" in result.err


@pytest.mark.slow
def test_the_study_takes_a_users_file_and_the_report_leads_with_it(workspace, capsys):
    words = ["experiment=stability", "dataset=file", "dataset.path=toy.arff"]
    assert workspace.run(*words, defaults=()).status == 0
    results = compared(workspace.path / "out")
    assert len(results.entries) == len(results.stability.methods) == 7
    assert set(results.folds["seed"]) == {0}
    flips = [float(row["flips"]) for row in stability_rows(workspace) if row["algorithm"] == "lift"]
    mean = results.stability.means["stability.flips"].at["toy", "LIFT (ratio=0.4)"]
    assert mean == pytest.approx(100 * np.mean(flips))
    assert main(["report", "out"]) == 0
    assert "Stability between seeds. On toy" in capsys.readouterr().out
    assert (workspace.path / "out/report/tables/stability.tex").exists()


@pytest.mark.slow
def test_rows_of_earlier_code_are_not_reported(workspace):
    workspace.run(*STUDY)
    assert compared(workspace.path / "out").stability
    workspace.edit("toy_solver.py", "alpha * np.eye", "2 * alpha * np.eye")
    workspace.run(*STUDY, "stability=false")
    results = compared(workspace.path / "out")
    assert (results.stability, len(results.entries)) == (None, 3)
