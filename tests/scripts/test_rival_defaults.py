import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit
from sklearn.base import clone
from sklearn.tree import DecisionTreeRegressor

from scripts.rival_defaults import complementary
from scripts.rival_fits import FITS, Fold, fitted_scores, pruned_values, variants
from sence_bench._utils.resources import CONF_DIR
from sence_bench.model.inner_folds import FoldData
from tests.algorithms.configs import config, require_extra
from tests.algorithms.toy import toy_problem

X, Y = toy_problem(130, 5, 3)
CHOSEN = pd.read_csv(CONF_DIR.parent / "results/rival_defaults.csv")


def test_a_setting_that_wins_elsewhere_comes_before_a_twin_of_the_best():
    ranks = pd.DataFrame(
        {"twin": [2, 2, 3], "best": [1, 1, 2], "other": [4, 4, 1], "poor": [3, 3, 4]}
    )
    assert complementary(ranks, 3) == ["best", "other", "twin"]


def test_a_pruned_tree_equals_one_that_was_grown_so():
    column, targets = X[:, :1].astype(np.float32), X[:, 1:]
    whole = DecisionTreeRegressor().fit(column, targets)
    expected = DecisionTreeRegressor(min_samples_split=12).fit(column, targets).predict(column)
    assert_allclose(pruned_values(whole.tree_, 12)[whole.apply(column)], expected)


@pytest.mark.parametrize("rival", FITS)
def test_the_shared_fits_give_the_estimators_own_scores(rival):
    estimator, settings = FITS[rival]
    if estimator._extra:
        require_extra(*estimator._extra)
    model = clone(estimator).set_params(**settings[0], random_state=0)
    if "n_estimators" in model.get_params():
        model.set_params(n_estimators=5)
    fold = Fold("toy", FoldData(X[:100], Y[:100].astype(bool), X[100:]), Y[100:])
    # The stage that is the whole model. Another has the same law, but not the same random draws.
    whole = fitted_scores(model, fold)[-1 if rival == "lightgbm" else 0]
    for variant, scores in variants(model, fold, whole):
        own = clone(model).set_params(**variant).fit(X[:100], Y[:100]).decision_function(X[100:])
        as_shares = variant.get("calibrate") and "n_estimators" in model.get_params()
        assert_allclose(own, expit(scores) if as_shares else scores, atol=1e-9)


@pytest.mark.parametrize("rival", ["lightgbm", "extra_trees", "logistic", "rbf_svm", "mlp"])
def test_a_tuned_entry_lists_the_chosen_settings(rival):
    chosen = CHOSEN[CHOSEN.rival == rival].dropna(subset="tuned").sort_values("tuned").setting
    listed = config(f"{rival}_tuned")["tuning"]["settings"]
    for setting, words in zip(listed, chosen, strict=True):
        # LightGBM was searched with its random cuts, which cannot learn a feature's highest value.
        wanted = {word for word in words.split() if not word.startswith("extra_trees=")}
        assert {f"{name}={value}" for name, value in setting.items()} >= wanted
        assert "extra_trees" not in setting
