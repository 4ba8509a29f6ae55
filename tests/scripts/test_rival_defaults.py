import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn import metrics
from sklearn.base import clone
from sklearn.tree import DecisionTreeRegressor

from scripts import development, rival_store
from scripts.rival_candidates import RIVALS
from scripts.rival_defaults import LIMIT, best_within_limit, complementary
from scripts.rival_fits import outcomes, pruned_values
from scripts.rival_store import in_words
from sence_bench import Logistic
from sence_bench._utils.resources import CONF_DIR
from sence_bench.model.inner_folds import FoldData
from tests.algorithms.configs import config, require_extra
from tests.algorithms.toy import toy_problem

X, Y = toy_problem(130, 5, 3)
GROUPS = np.arange(100) // 2
DATA = FoldData(X[:100], Y[:100].astype(bool), X[100:], {"groups": GROUPS})
SPLIT = development.Split("toy", DATA, Y[100:].astype(bool))
CHOSEN = pd.read_csv(CONF_DIR.parent / "results/rival_defaults.csv")


def test_the_loss_is_the_geometric_mean_of_five_parts():
    truth = Y[np.ptp(Y, axis=1) > 0]
    probabilities = np.random.default_rng(0).random(truth.shape)
    parts = [
        metrics.label_ranking_loss(truth, probabilities),
        1 - truth[np.arange(len(truth)), probabilities.argmax(axis=1)].mean(),
        1 - metrics.label_ranking_average_precision_score(truth, probabilities),
        1 - metrics.roc_auc_score(truth, probabilities),
        metrics.log_loss(truth.ravel(), probabilities.ravel()),
    ]
    expected = np.prod(np.add(parts, 0.002)) ** (1 / 5)
    assert development.loss(truth, probabilities) == pytest.approx(expected)


def test_the_best_setting_on_average_is_no_default_if_it_fails_on_one_set():
    losses = pd.DataFrame({"library": [1, 1, 1], "risky": [0.1, 0.1, 1.3], "safe": [0.5, 1, 1.1]})
    assert best_within_limit(losses, "library") == "safe"


def test_a_setting_that_wins_elsewhere_comes_before_a_twin_of_the_best():
    losses = pd.DataFrame(
        {"twin": [2, 2, 3], "best": [1, 1, 2], "other": [4, 4, 1], "poor": [3, 3, 4]}
    )
    assert complementary(losses, ["best", "poor"], 3) == ["best", "poor", "other"]


def test_a_pruned_tree_equals_one_that_was_grown_so():
    column = X[:, :1].astype(np.float32)
    targets = X[:, 1:]
    whole = DecisionTreeRegressor().fit(column, targets)
    expected = DecisionTreeRegressor(min_samples_split=12).fit(column, targets).predict(column)
    assert_allclose(pruned_values(whole.tree_, 12)[whole.apply(column)], expected)


@pytest.mark.parametrize("name", RIVALS)
def test_the_shared_fits_give_the_estimators_own_scores(name):
    rival = RIVALS[name]
    if rival.estimator._extra:
        require_extra(*rival.estimator._extra)
    model = rival.estimator(**rival.others[-1], random_state=0)
    smaller = {"n_estimators": 5, "max_rounds": 60}
    model.set_params(**{key: smaller[key] for key in smaller.keys() & model.get_params()})
    # A pruned forest has the law of one that was grown so, but not its random draws.
    found = [o for o in outcomes(model, SPLIT) if o.setting.get("min_samples_split", 2) == 2]
    assert {outcome.setting["calibrate"] for outcome in found} == {False, True}
    for setting, probabilities, margins in found:
        own = clone(model).set_params(**setting).fit(X[:100], Y[:100], groups=GROUPS)
        if margins is None:
            assert_allclose(probabilities, own.predict_proba(X[100:]), atol=1e-9)
        else:
            assert_allclose(margins, own.decision_function(X[100:]), atol=1e-9)


def test_a_stored_fit_is_not_made_again(monkeypatch, tmp_path):
    asked = []
    monkeypatch.setattr(rival_store, "_split", lambda name, _: asked.append(name) or SPLIT)
    first, again, other = (
        rival_store.measured(Logistic, {"C": C}, "toy", 0, tmp_path) for C in (1, 1, 100)
    )
    assert len(asked) == 2
    assert first.equals(again)
    assert not first.loss.equals(other.loss)


@pytest.mark.parametrize("name", RIVALS)
def test_the_configs_have_the_chosen_settings(name):
    table = CHOSEN[CHOSEN.rival == name]
    chosen = table.dropna(subset="place").sort_values("place")
    assert len(table) >= 20
    assert chosen.worst_ratio.iloc[0] <= LIMIT
    listed = [config(name)]
    if RIVALS[name].is_tuned:
        listed = config(f"{name}_tuned")["tuning"]["settings"]
        assert listed[1] == RIVALS[name].library | {"calibrate": False}
    for setting, words in zip(listed, chosen.setting, strict=False):
        # A forest is searched with 100 trees, and may be run with more.
        wanted = set(words.split()) - {"n_estimators=100"}
        assert set(in_words(setting).split()) >= wanted
