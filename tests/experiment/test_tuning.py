import json

import numpy as np
import pytest
from sklearn.metrics import hamming_loss, make_scorer
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

from sence_bench.errors import InputError
from sence_bench.experiment.fold.recording import run_fold
from sence_bench.experiment.fold.tuning import best_point, feasible_points

KNN = {"_target_": "sklearn.neighbors.KNeighborsClassifier"}
GRID = {"n_neighbors": [1, 3, 9, 27, 45]}
TEST_ROWS = np.arange(70, 90)


def problem(seed):
    generator = np.random.default_rng(seed)
    X = generator.normal(size=(90, 3))
    return X * [1, 100, 0.01], (X + generator.normal(size=X.shape) > 0).astype(int)


@pytest.mark.parametrize(
    ("metric", "scoring"),
    [
        ("hamming_loss", make_scorer(hamming_loss, greater_is_better=False)),
        ("micro_f1", "f1_micro"),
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
    winner = best_point(KNN, {"grid": GRID, "metric": metric, "folds": 4}, X, Y, "minmax", seed)
    assert list(winner.values()) == list(search.best_params_.values())


def test_the_test_fold_has_no_say():
    X, Y = problem(0)
    tuning = {"grid": GRID, "metric": "average_precision", "folds": 3}
    result, winner = run_fold(KNN, tuning, X, Y, TEST_ROWS, "minmax", 0)
    X[TEST_ROWS[1:]], Y[TEST_ROWS] = 1e6, 1 - Y[TEST_ROWS]
    changed, same_winner = run_fold(KNN, tuning, X, Y, TEST_ROWS, "minmax", 0)
    assert winner == same_winner
    np.testing.assert_array_equal(result.scores[0], changed.scores[0])


def test_ranks_of_q_or_more_are_left_out():
    llrd = {"_target_": "sence_bench.LLRD"}
    assert feasible_points(llrd, {"rank": [1, 2, 3, 4]}, (50, 4, 3)) == [{"rank": 1}, {"rank": 2}]
    with pytest.raises(InputError, match="rank"):
        feasible_points(llrd, {"rank": [3, 4]}, (50, 4, 3))


def test_winners_are_recorded_per_fold_and_a_value_set_by_hand_is_not_searched(workspace):
    grid = "defaults: [toy, _self_]\ntuning: {grid: {alpha: [1.0e+6, 0.1]}, folds: 2}"
    workspace.write("conf/algorithm/toy_tuned.yaml", grid)
    assert workspace.run("algorithm=toy_tuned").fits == 3 * (2 * 2 + 1)
    assert [json.loads(row["tuned"]) for row in workspace.rows()] == [{"alpha": 0.1}] * 3
    assert json.loads(workspace.rows()[0]["params"])["tuning"]["metric"] == "average_precision"
    assert workspace.run("algorithm=toy_tuned", "metrics.ties=matlab").fits == 0
    assert workspace.run("algorithm=toy_tuned", "algorithm.alpha=2", "output=fixed").fits == 3
    assert {row["tuned"] for row in workspace.rows("fixed")} == {""}


def test_a_grid_may_reach_into_the_base_learner(workspace):
    grid = "+algorithm.tuning.grid.base_learner.n_neighbors=[3,9]"
    assert workspace.run("algorithm=binary_relevance", "base_learner=knn", grid).status == 0
    for row in workspace.rows():
        assert json.loads(row["tuned"])["base_learner.n_neighbors"] in (3, 9)
