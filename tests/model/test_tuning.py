import json

import numpy as np
import pytest
from sklearn.metrics import brier_score_loss, hamming_loss, make_scorer
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

from sence_bench._utils.errors import InputError, TooLarge
from sence_bench.model.fitting import ModelConfig, fit_model
from sence_bench.model.rows import Rows
from sence_bench.model.tuning import suitable_points

KNN = {"_target_": "sklearn.neighbors.KNeighborsClassifier"}
GRID = {"n_neighbors": [1, 3, 9, 27, 45]}


def problem(seed):
    generator = np.random.default_rng(seed)
    X = generator.normal(size=(90, 3))
    return X * [1, 100, 0.01], (X + generator.normal(size=X.shape) > 0).astype(int)


def negated_brier(model, X, Y):
    probabilities = np.column_stack([own[:, 1] for own in model.predict_proba(X)])
    return -brier_score_loss(Y.ravel(), probabilities.ravel())


@pytest.mark.parametrize(
    ("metric", "scoring"),
    [
        ("hamming_loss", make_scorer(hamming_loss, greater_is_better=False)),
        ("micro_f1", "f1_micro"),
        ("brier", negated_brier),
    ],
)
@pytest.mark.parametrize("seed", range(2))
def test_the_winner_is_that_of_scikit_learns_search(metric, scoring, seed):
    X, Y = problem(seed)
    search = GridSearchCV(
        make_pipeline(MinMaxScaler(), KNeighborsClassifier()),
        {"kneighborsclassifier__n_neighbors": GRID["n_neighbors"]},
        scoring=scoring,
        cv=KFold(4, shuffle=True, random_state=seed),
    ).fit(X, Y)
    config = ModelConfig(KNN, {"grid": GRID, "metric": metric, "folds": 4}, "minmax")
    winner = fit_model(config, Rows(X, Y), seed).tuned
    assert list(winner.values()) == list(search.best_params_.values())


@pytest.mark.slow
def test_thresholds_come_from_the_searchs_scores_without_another_fit(monkeypatch):
    fits, fit = [], KNeighborsClassifier.fit
    monkeypatch.setattr(KNeighborsClassifier, "fit", lambda *given: fits.append(1) or fit(*given))
    tuning = {"grid": GRID, "metric": "macro_auc", "folds": 4}
    config, rows = ModelConfig(KNN, tuning, "minmax", thresholds="f1"), Rows(*problem(0))
    kept = fit_model(config, rows, 0).out_of_fold.scores
    assert len(fits) == 5 * 4 + 1
    monkeypatch.setattr("sence_bench.model.tuning._MAX_KEPT_BYTES", 0)
    np.testing.assert_array_equal(fit_model(config, rows, 0).out_of_fold.scores, kept)
    assert len(fits) == 2 * (5 * 4 + 1) + 4


@pytest.mark.slow
def test_the_test_fold_has_no_say(workspace):
    grid = ["algorithm=mlknn", "algorithm.tuning={grid:{n_neighbors:[1,3,9]},folds:3}"]
    workspace.write_data("test.arff", n_rows=9, seed=1)
    workspace.run(*grid, "dataset.test_path=test.arff", "output=a")
    first_row = (workspace.path / "test.arff").read_text().splitlines()[-9]
    workspace.write_data("test.arff", n_rows=9, seed=2)
    workspace.edit("test.arff", "@data\n", f"@data\n{first_row}\n1,1,1,1e6,1e6,1e6,1e6\n")
    workspace.run(*grid, "dataset.test_path=test.arff", "output=b")
    assert workspace.rows("a")[0]["tuned"] == workspace.rows("b")[0]["tuned"] != ""
    a, b = (np.load(workspace.records(output)[0])["scores"][0] for output in "ab")
    np.testing.assert_array_equal(a, b)


def test_a_metric_gets_the_training_labels_but_no_made_up_probabilities():
    ridge = {"_target_": "sklearn.linear_model.RidgeClassifier"}
    X, Y = problem(0)

    def search(metric):
        tuning = {"grid": {"alpha": [1e9, 1]}, "metric": metric, "folds": 2}
        return fit_model(ModelConfig(ridge, tuning, "minmax"), Rows(X, Y), 0).tuned

    assert search("psp_at_1") == {"alpha": 1}
    with pytest.raises(InputError, match="log_loss needs probabilities, and RidgeClassifier has"):
        search("log_loss")


def test_ranks_of_q_or_more_are_left_out():
    llrd, size = {"_target_": "sence_bench.LLRD"}, (50, 4, 3, None)
    points = suitable_points(llrd, {"grid": {"rank": [1, 2, 3, 4]}}, size)
    assert [point for point, _ in points] == [{"rank": 1}, {"rank": 2}]
    with pytest.raises(InputError, match="rank"):
        suitable_points(llrd, {"grid": {"rank": [3, 4]}}, size)


def test_a_point_too_large_for_this_machine_fails_the_fold(monkeypatch):
    monkeypatch.setattr("sence_bench.MLkNN._peak_bytes", lambda self, *size: 2**self.n_neighbors)
    tuning = {"grid": {"n_neighbors": [1, 40]}, "metric": "coverage", "folds": 2}
    with pytest.raises(TooLarge, match=r"point \{'n_neighbors': 40\}, MLkNN needs about"):
        fit_model(ModelConfig({"_target_": "sence_bench.MLkNN"}, tuning), Rows(*problem(0)), 0)


@pytest.mark.slow
def test_winners_are_recorded_per_fold_and_a_value_set_by_hand_is_not_searched(workspace):
    grid = "defaults: [toy, _self_]\ntuning: {grid: {alpha: [1.0e+6, 0.1]}, folds: 2}"
    workspace.write("conf/algorithm/toy_tuned.yaml", grid)
    assert workspace.run("algorithm=toy_tuned").fits == 3 * (2 * 2 + 1)
    assert [json.loads(row["tuned"]) for row in workspace.rows()] == [{"alpha": 0.1}] * 3
    assert json.loads(workspace.rows()[0]["params"])["tuning"]["metric"] == "average_precision"
    assert workspace.run("algorithm=toy_tuned", "metrics.ties=matlab").fits == 0
    assert workspace.run("algorithm=toy_tuned", "algorithm.alpha=2", "output=fixed").fits == 3
    assert {row["tuned"] for row in workspace.rows("fixed")} == {""}


@pytest.mark.slow
def test_a_list_of_settings_is_searched_as_it_stands(workspace):
    settings = "[{alpha: 1.0e+6, pause: 0.001}, {alpha: 0.1}, {alpha: 0.1, pause: 0.001}]"
    tuning = f"tuning: {{settings: {settings}, folds: 2}}"
    workspace.write("conf/algorithm/listed.yaml", f"defaults: [toy, _self_]\n{tuning}")
    assert workspace.run("algorithm=listed").fits == 3 * (3 * 2 + 1)
    assert [json.loads(row["tuned"]) for row in workspace.rows()] == [{"alpha": 0.1}] * 3
    assert workspace.run("algorithm=listed", "algorithm.pause=0").fits == 3 * (2 * 2 + 1)
    assert "must be a list" in workspace.run("algorithm.tuning.settings=3").err


@pytest.mark.slow
def test_a_grid_may_reach_into_the_base_learner(workspace):
    grid = "+algorithm.tuning.grid.base_learner.n_neighbors=[3,9]"
    assert workspace.run("algorithm=binary_relevance", "base_learner=knn", grid).status == 0
    for row in workspace.rows():
        assert json.loads(row["tuned"])["base_learner.n_neighbors"] in (3, 9)
