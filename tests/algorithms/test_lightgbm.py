import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.metrics import roc_auc_score

from sence_bench import LightGBM
from sence_bench.algorithms import lightgbm as adapter
from sence_bench.algorithms.default_members import sharp_trees
from tests.algorithms.configs import config, require_extra
from tests.algorithms.toy import toy_problem

require_extra(*LightGBM._extra)
import lightgbm  # noqa: E402

X, Y = toy_problem(300, 6, 3)
QUERIES = toy_problem(40, 6, 3, seed=1)[0]
LIBRARY = LightGBM(
    learning_rate=0.1,
    num_leaves=31,
    min_child_samples=20,
    max_rounds=1000,
    validation_fraction=0.1,
    feature_fraction=1.0,
    extra_trees=False,
    reg_lambda=0.0,
    max_bin=255,
    calibrate=False,
    bagging_fraction=1.0,
)


def plain(n_rounds):
    return lightgbm.LGBMClassifier(n_estimators=n_rounds, n_jobs=1, verbosity=-1)


def test_each_label_has_the_librarys_default_model_on_all_rows():
    model = clone(LIBRARY).set_params(random_state=0).fit(X, Y)
    expected = [
        plain(booster.num_trees()).fit(X, y).predict_proba(QUERIES)[:, 1]
        for booster, y in zip(model.boosters_, Y.T, strict=True)
    ]
    assert_allclose(model.predict_proba(QUERIES), np.transpose(expected), atol=1e-9)


def test_the_default_setting_reaches_the_library():
    expected = {"learning_rate": 0.05, "num_leaves": 8, "min_child_samples": 5, "max_bin": 255}
    expected |= {"feature_fraction": 1, "extra_trees": False, "reg_lambda": 1}
    expected |= {"bagging_fraction": 0.7, "bagging_freq": 1}
    assert LightGBM().fit(X, Y[:, :1]).boosters_[0].params.items() >= expected.items()


def test_of_400_features_a_tree_sees_eight_times_the_square_root():
    model = LightGBM(max_rounds=1).fit(*toy_problem(30, 400, 1))
    assert model.boosters_[0].params["feature_fraction"] == 160 / 400


@pytest.mark.parametrize("n_rows", [2, 3, 12])
def test_a_few_rows_are_enough_for_bagging(n_rows):
    labels = np.arange(n_rows)[:, None] % 2
    model = LightGBM(min_child_samples=1, bagging_fraction=0.1, random_state=0)
    assert np.isfinite(model.fit(X[:n_rows], labels).decision_function(QUERIES)).all()


@pytest.mark.parametrize("values", [(0, 1, 2), (1, 2)], ids=["0, 1 and 2", "coded 1 and 2"])
def test_every_default_learns_a_columns_highest_value(values):
    column = np.random.default_rng(0).choice(values, 300)
    features = np.column_stack([column, X[:, :3]])
    labels = column[:, None] == 2
    candidates = [LightGBM(**each) for each in config("lightgbm_tuned")["tuning"]["settings"]]
    member = sharp_trees(n_features=4)
    for model in [LightGBM(), member, *candidates]:
        model.set_params(random_state=0).fit(features[:200], labels[:200])
        assert roc_auc_score(labels[200:], model.decision_function(features[200:])) == 1, model


def test_a_model_that_was_saved_with_fewer_parameters_reports_those_of_its_fit():
    state, model = LIBRARY.__getstate__().copy(), LightGBM.__new__(LightGBM)
    fractions = ("feature_fraction", "bagging_fraction")
    for name in (*fractions, "extra_trees", "reg_lambda", "max_bin", "calibrate"):
        del state[name]
    model.__setstate__(state)
    assert model.get_params() == LIBRARY.get_params()


def test_the_rounds_are_those_with_the_least_held_out_loss(monkeypatch):
    held = np.arange(300) % 4 == 0
    monkeypatch.setattr(adapter.Splitter, "held_out_by_class", lambda *_: held)
    features = np.round(X, 1)  # few values, so that any of the rows give the same bins
    model = clone(LIBRARY).set_params(max_rounds=120, patience=120).fit(features, Y)
    for booster, y in zip(model.boosters_, Y.T, strict=True):
        whole = plain(120).fit(features[~held], y[~held]).booster_
        margins = [
            whole.predict(features[held], num_iteration=n, raw_score=True, num_threads=1)
            for n in range(1, 121)
        ]
        losses = np.logaddexp(0, (1 - 2 * y[held]) * np.array(margins)).mean(axis=1)
        assert 1 < booster.num_trees() == losses.argmin() + 1 < 120


def test_with_nothing_held_out_all_rounds_are_run():
    model = clone(LIBRARY).set_params(max_rounds=7, validation_fraction=0).fit(X, Y)
    assert [booster.num_trees() for booster in model.boosters_] == [7, 7, 7]


@pytest.mark.parametrize(("positives", "expected"), [(1, 0), (2, 1), (10, 1), (35, 4)])
def test_a_rare_label_has_positives_on_both_sides_if_it_can(positives, expected):
    y = np.arange(positives + 100) < positives
    held = adapter.Splitter(len(y)).held_out_by_class(0.1, y, np.random.RandomState(0))
    assert (held[y].sum(), held[~y].sum()) == (expected, 10)
