from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import f1_score, precision_score, recall_score

import sence_bench as sb
from sence_bench._utils.errors import InputError
from sence_bench.cli import main
from sence_bench.model.calibration import fit_sigmoids
from sence_bench.model.out_of_fold import OutOfFold
from sence_bench.model.thresholds import best_thresholds
from sence_bench.threshold_rules import ThresholdRule


def cuts_by(rule, out_of_fold):
    names = [f"y{label}" for label in range(out_of_fold.Y.shape[1])]
    return best_thresholds(ThresholdRule.parse(rule), out_of_fold, names)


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
    common = scores > cuts_by("micro_f1", OutOfFold(scores, Y, sigmoids=sigmoids))
    expected = best_f1(Y.ravel(), chances.ravel(), Y.size)
    assert f1_score(Y, common, average="micro") == pytest.approx(expected)
    own = scores > cuts_by("f1", OutOfFold(scores, Y, sigmoids=sigmoids))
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
    for rule in ("f1", "micro_f1", "precision@0.7", "recall@0.7"):
        masked = cuts_by(rule, OutOfFold(scores, Y * known, known))
        np.testing.assert_array_equal(masked, cuts_by(rule, OutOfFold(scores[:60], Y[:60])))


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


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("seed", range(6))
def test_a_target_is_met_by_the_cut_that_a_search_over_all_cuts_finds(seed):
    generator = np.random.default_rng(seed)
    Y = generator.random((80, 4)) < [0.6, 0.3, 0.05, 0]
    scores = (3 * Y + 2 * generator.normal(size=Y.shape)).round()
    by_precision = scores > cuts_by("precision@0.8", OutOfFold(scores, Y))
    by_recall = scores > cuts_by("recall@0.8", OutOfFold(scores, Y))
    for label, y in enumerate(Y.T):
        marked = [scores[:, label] >= cut for cut in np.unique(scores[:, label])]  # most first
        nothing = np.zeros(80, bool)
        precise = [rows for rows in marked if rows.sum() >= 10 and y[rows].mean() >= 0.8]
        complete = [rows for rows in marked if y.any() and rows[y].mean() >= 0.8]
        np.testing.assert_array_equal(by_precision[:, label], [*precise, nothing][0])
        np.testing.assert_array_equal(by_recall[:, label], [nothing, *complete][-1])


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:under thresholds")
@pytest.mark.parametrize("name", ["scene", "yeast"])
def test_a_target_holds_on_new_rows(real_data, name):
    data = sb.load_dataset(name)
    test, rows = np.split(np.random.default_rng(0).permutation(len(data.Y)), [len(data.Y) // 3])
    model = sb.train(replace(data, X=data.X[rows], Y=data.Y[rows]), "loo_stack")
    for rule, measure in [("precision@0.9", precision_score), ("recall@0.9", recall_score)]:
        predicted = model.set_thresholds(rule).predict(data.X[test])
        assert measure(data.Y[test], predicted, average="micro") >= 0.87


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("algorithm", ["toy", "mlknn", "logistic"])
@pytest.mark.parametrize(
    ("value", "cuts"), [(0.3, [0.3] * 3), ({"y2": 0.9, "y0": 0}, [0, 0.5, 0.9])]
)
def test_numbers_cut_the_probabilities_in_a_model_and_in_a_run(workspace, algorithm, value, cuts):
    workspace.write_data("test.arff", seed=1)
    model = sb.train("toy.arff", algorithm, thresholds=value, config_dir="conf")
    expected = model.predict_proba("test.arff") > cuts
    assert model.predict("test.arff").astype(bool).equals(expected)
    assert (model.decision_function("test.arff") > model.thresholds_).equals(expected)
    word = f"thresholds={value}".replace("'", "").replace(" ", "")
    assert workspace.run(f"algorithm={algorithm}", "dataset.test_path=test.arff", word).status == 0
    stored = sb.load_results("out").predictions(kind="labels").dropna()
    np.testing.assert_array_equal(stored, expected)


@pytest.mark.filterwarnings("ignore")
def test_set_thresholds_fits_nothing_and_equals_a_new_model(workspace):
    model = sb.train("toy.arff", "toy", config_dir="conf")
    own = model.predict("toy.arff")
    for value in ["recall@0.9", "f1", pd.Series({"y1": 0.1}), 0.8]:
        expected = sb.train("toy.arff", "toy", thresholds=value, config_dir="conf")
        n_fits = len(workspace.fit_pids())
        assert model.set_thresholds(value).predict("toy.arff").equals(expected.predict("toy.arff"))
        assert (model.config, len(workspace.fit_pids())) == (expected.config, n_fits)
    assert model.set_thresholds(None).predict("toy.arff").equals(own)


@pytest.mark.filterwarnings("ignore")
def test_a_model_without_out_of_fold_scores_takes_only_numbers(workspace, capsys):
    train = ["train", "dataset=file", "dataset.path=toy.arff", "algorithm=mlknn", "model=m.joblib"]
    predict = ["predict", "model=m.joblib", "rows=toy.arff"]
    assert main(train) == main([*predict, "thresholds=0"]) == 0
    assert pd.read_csv("out/predictions.csv")[["y0", "y1", "y2"]].all(axis=None)
    assert main([*predict, "thresholds=recall@0.9"]) == 2
    assert "train(thresholds='recall@0.9')" in capsys.readouterr().err
    assert main([*train, "thresholds=f1"]) == main([*predict, "thresholds=recall@0.9"]) == 0


def test_a_number_needs_no_fit_beyond_the_stored_probabilities(workspace):
    workspace.edit("toy_method.py", "def decision_function", "def predict_proba")
    workspace.edit(
        "toy_method.py", "np.round(X @ self.weights, 1)", "(X @ self.weights).clip(0, 1)"
    )
    sweep = "-m", "thresholds=0.2,0.7"
    assert [workspace.run(*words).fits for words in (sweep, (), ["thresholds=0.1"])] == [3, 0, 0]


def test_labels_that_miss_the_target_are_named_and_never_predicted(workspace):
    message = "predicted, as no cut reaches that precision over 10 rows or more: y0, y1 and y2"
    workspace.edit("toy_method.py", "X @ self.weights", "-X @ self.weights")
    with pytest.warns(UserWarning, match=message):
        model = sb.train("toy.arff", "toy", thresholds="precision@1", config_dir="conf")
    assert not model.predict(sb.load_dataset("toy.arff").X).any(axis=None)
    assert message in workspace.run("thresholds=precision@1").err


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (1.5, "thresholds must be a number of at least 0 and at most 1, not 1.5"),
        (True, "thresholds must be one of f1, micro_f1"),
        ("precision", "thresholds must be one of f1, micro_f1"),
        ("precision@90", "the precision in thresholds must be a number above 0 and at most 1"),
        ({"y0": -1}, "the threshold of 'y0' must be a number of at least 0"),
        ({"rock": 0.2}, "names the label 'rock', which does not exist; there are y0, y1 and y2"),
    ],
)
def test_a_bad_value_is_refused_before_any_fit(workspace, value, message):
    options = {"settings": {"thresholds": value}, "config_dir": "conf"}
    for call in (sb.train, sb.benchmark):
        with pytest.raises(InputError, match=message):
            call("toy.arff", "toy", **options)
    assert not workspace.fit_pids()
    with pytest.raises(InputError, match=message):
        sb.train("toy.arff", "mlknn").set_thresholds(value)
