from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import f1_score

import sence_bench as sb
from sence_bench.model.calibration import fit_sigmoids
from sence_bench.model.out_of_fold import OutOfFold
from sence_bench.model.thresholds import best_thresholds


def best_f1(y, scores, most):
    cuts = [cut for cut in np.unique(scores) if (scores >= cut).sum() <= most]
    return max((f1_score(y, scores >= cut) for cut in cuts), default=0)


@pytest.mark.parametrize("seed", range(6))
def test_both_rules_equal_a_search_over_all_cuts(seed):
    generator = np.random.default_rng(seed)
    Y = (generator.random((80, 4)) < [0.5, 0.2, 0.04, 0]).astype(int)
    scores = (0.6 * Y + generator.normal(size=Y.shape)).round() / 2
    sigmoids = np.array([[1, 3, 0.5, 0], [0, -1, -2, -5]])
    chances = expit(sigmoids[0] * scores + sigmoids[1])
    common = scores > best_thresholds("micro_f1", OutOfFold(scores, Y, sigmoids=sigmoids))
    expected = best_f1(Y.ravel(), chances.ravel(), Y.size)
    assert f1_score(Y, common, average="micro") == pytest.approx(expected)
    own = scores > best_thresholds("f1", OutOfFold(scores, Y, sigmoids=sigmoids))
    for label, y in enumerate(Y.T):
        if y.sum() < 10:
            np.testing.assert_array_equal(own[:, label], common[:, label])
        else:
            expected = best_f1(y, chances[:, label], 2 * y.sum())
            assert f1_score(y, own[:, label]) == pytest.approx(expected)


def test_unknown_labels_have_no_say_in_thresholds_or_sigmoids():
    generator = np.random.default_rng(0)
    Y = generator.integers(2, size=(90, 2))
    scores, known = Y + generator.normal(size=Y.shape), np.arange(180).reshape(90, 2) < 120
    np.testing.assert_array_equal(
        fit_sigmoids(scores, Y * known, known), fit_sigmoids(scores[:60], Y[:60])
    )
    for rule in ("f1", "micro_f1"):
        masked = best_thresholds(rule, OutOfFold(scores, Y * known, known))
        np.testing.assert_array_equal(masked, best_thresholds(rule, OutOfFold(scores[:60], Y[:60])))


@pytest.mark.slow
def test_a_run_stores_the_predictions_of_the_model_that_train_gives(workspace):
    words = "algorithm=llsf", "dataset.test_path=test.arff"
    workspace.write_data("test.arff", seed=1)
    assert workspace.run(*words, "thresholds=micro_f1").status == 0
    model = sb.train("toy.arff", "llsf", thresholds="micro_f1")
    stored = np.load(workspace.records()[0])["predictions"]
    np.testing.assert_array_equal(model.predict(sb.load_dataset("test.arff").X), stored)
    workspace.run(*words)
    assert sorted(row["protocol.thresholds"] for row in workspace.rows()) == ["", "micro_f1"]


@pytest.mark.slow
def test_a_run_names_thresholds_if_a_method_predicts_next_to_nothing(workspace):
    assert "thresholds=" not in workspace.run().err
    workspace.edit("toy_method.py", "np.round(X @ self.weights, 1)", "X @ self.weights - 9")
    result = workspace.run()
    assert "Labels per row: 0.00 predicted, 1." in result.out
    assert "far fewer labels than the rows have; fit it with thresholds=f1" in result.err
    assert "fit it with" not in workspace.run("thresholds=f1").err


@pytest.mark.slow
@pytest.mark.parametrize("algorithm", ["loo_stack", "llsf"])
def test_rare_labels_do_not_flood_the_predictions(real_data, algorithm):
    data = sb.load_dataset("medical")
    rows, test = np.split(np.random.default_rng(0).permutation(len(data.Y)), [700])
    model = sb.train(replace(data, X=data.X[rows], Y=data.Y[rows]), algorithm, thresholds="f1")
    predicted = model.predict(data.X[test])
    assert predicted.sum(axis=1).mean() < 1.25 * data.Y.sum(axis=1).mean()
    assert predicted.equals((model.decision_function(data.X[test]) > model.thresholds_).astype(int))


@pytest.mark.filterwarnings("ignore")
def test_a_label_that_one_group_has_takes_the_common_cut():
    generator = np.random.default_rng(0)
    frame = pd.DataFrame(generator.normal(size=(400, 2)), columns=["x", "z"])
    frame["site"] = np.arange(400) // 40
    frame["common"] = frame.x + generator.normal(size=400) > 0
    frame["local"] = frame.site == 0
    data = sb.load_dataset(frame, ["common", "local"], groups="site")
    model = sb.train(data, "logistic", thresholds="f1")
    assert (
        model.thresholds_["local"]
        == sb.train(data, "logistic", thresholds="micro_f1").thresholds_["local"]
    )
    assert model.predict(frame)["local"].mean() < 0.1


def test_another_rule_refits_nothing(workspace):
    assert workspace.run().fits == 3
    assert workspace.run("thresholds=f1").fits == 3 * (1 + 5)
    assert workspace.run("thresholds=micro_f1").fits == 0
    folds = sb.load_results("out").folds
    assert folds.groupby("fold")["fit_seconds"].nunique().tolist() == [1, 1, 1]
    assert folds.groupby("fold")["ranking_loss"].nunique().tolist() == [1, 1, 1]
    assert folds.groupby("fold")["record"].nunique().tolist() == [3, 3, 3]
    workspace.run("thresholds=micro_f1", "output=fresh")
    fresh = sb.load_results("fresh").folds["micro_f1"].tolist()
    assert folds[folds["protocol.thresholds"] == "micro_f1"]["micro_f1"].tolist() == fresh


def test_a_sweep_of_rules_shares_one_fit_and_its_failure(workspace):
    sweep = "-m", "thresholds=null,f1,micro_f1"
    result = workspace.run(*sweep)
    assert (result.status, result.fits, len(workspace.rows())) == (0, 3 * (1 + 5), 9)
    result = workspace.run(*sweep, "algorithm.fault=1/0")
    assert (result.status, result.fits) == (1, 3)
    assert "9 folds did not finish" in result.err


class HasItsOwn:
    """Its out-of-fold scores are the labels, so the best cut lies midway between 0 and 1."""

    n_fits = 0

    def fit(self, X, Y):
        HasItsOwn.n_fits += 1
        self.out_of_fold_scores_ = Y.astype(float)

    def predict_proba(self, X):
        return np.full((len(X), 3), 0.25)


def test_a_methods_own_out_of_fold_scores_save_the_inner_fits(workspace):
    before = HasItsOwn.n_fits
    model = sb.train("toy.arff", HasItsOwn(), thresholds="f1")
    assert (HasItsOwn.n_fits - before, model.thresholds_.tolist()) == (1, [0.5] * 3)
