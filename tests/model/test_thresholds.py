from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit
from sklearn.metrics import f1_score

import sence_bench as sb
from sence_bench.model.calibration import fit_sigmoids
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
    common = scores > best_thresholds("micro_f1", scores, Y, sigmoids)
    expected = best_f1(Y.ravel(), chances.ravel(), Y.size)
    assert f1_score(Y, common, average="micro") == pytest.approx(expected)
    own = scores > best_thresholds("f1", scores, Y, sigmoids)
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
        masked = best_thresholds(rule, scores, Y * known, known=known)
        np.testing.assert_array_equal(masked, best_thresholds(rule, scores[:60], Y[:60]))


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
