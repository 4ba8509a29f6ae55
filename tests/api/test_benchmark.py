import re
import subprocess
import sys
from dataclasses import replace

import nbformat
import numpy as np
import pandas as pd
import pytest
from nbclient import NotebookClient
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import (
    average_precision_score,
    f1_score,
    precision_score,
    recall_score,
    roc_auc_score,
)

import sence_bench as sb
from sence_bench._utils.errors import InputError
from sence_bench.config.instances import as_instance
from sence_bench.metrics import METRICS

QUICK = {"cv.folds": 3}
CELL = """
import numpy as np
from sklearn.base import BaseEstimator

SIGN = 1

def signed(scores):
    return SIGN * scores

class Mine(BaseEstimator):
    def __init__(self, alpha=1.0):
        self.alpha = alpha

    def fit(self, X, Y):
        super().get_params(deep=True)
        gram = X.T @ X + self.alpha * np.eye(X.shape[1])
        self.weights_ = np.linalg.solve(gram, X.T @ (2 * Y - 1))
        return self

    @staticmethod
    def kinds():
        return {kind for kind in "ab" if kind in {"a", "b", "c"}}

    def decision_function(self, X):
        return signed(X @ self.weights_)
"""
AUC = """
import sence_bench as sb
def auc():
    results = sb.benchmark("digits", {"Ours": Mine()}, settings={"cv.folds": 2, "n_jobs": 1})
    print("auc", results.means()["macro_auc"].item())
"""


def scores_in(workspace, output):
    return sorted(np.load(path)["scores"].tobytes() for path in workspace.records(output))


@pytest.mark.slow
def test_python_and_the_command_line_give_the_same_bits(workspace):
    words = ["dataset=file", "dataset.path=toy.arff", "algorithm=lift,llsf", "output=shell"]
    workspace.run(*words)
    by_name = sb.benchmark(["toy.arff"], ["lift", "llsf"], settings=QUICK, output="names")
    assert workspace.results("names") == workspace.results("shell")
    data, methods = sb.load_dataset("toy.arff"), {"A": sb.LIFT(), "B": sb.LLSF()}
    by_object = sb.benchmark(data, methods, settings=QUICK, output="objects")
    assert scores_in(workspace, "objects") == scores_in(workspace, "shell")
    assert by_object.folds["algorithm"].tolist() == [*"AAABBB"]
    same = [*METRICS, "content_hash", "fold_hash"]
    pd.testing.assert_frame_equal(by_object.folds[same], by_name.folds[same], check_exact=True)
    stored = sb.load_results("names").folds
    pd.testing.assert_frame_equal(stored, by_name.folds, check_exact=True)
    assert list(stored.columns) == list(workspace.rows("names")[0])


@pytest.mark.slow
def test_means_ranks_labels_and_the_report(workspace, capsys):
    workspace.write_data("other.arff", seed=1)
    methods = {"Forest": RandomForestClassifier(5), "kNN": "mlknn"}
    settings = {**QUICK, "store": "elsewhere"}
    results = sb.benchmark(["toy.arff", "other.arff"], methods, settings=settings)
    assert repr(results) == "<Results of 2 algorithms on 2 data sets: 12 folds>"
    means = results.folds.groupby(["dataset", "algorithm"])[list(results.means().columns)].mean()
    pd.testing.assert_frame_equal(results.means().sort_index(), means)
    ranks = means["coverage"].unstack().rank(axis=1).mean()
    assert results.ranks()["coverage"].to_dict() == ranks.to_dict()
    own = results.folds.query("dataset == 'toy' and algorithm == 'kNN'")["record"]
    records = [np.load(next(workspace.path.glob(f"elsewhere/*/{key}.npz"))) for key in own]
    truth, predictions = (
        np.vstack([r[n] for r in records])[:, 1] for n in ("truth", "predictions")
    )
    pairs = [(record["truth"][:, 1], record["scores"][:, 1]) for record in records]
    assert sb.load_results("out").per_label().loc["toy", "kNN", "y1"].to_dict() == pytest.approx(
        {
            "support": truth.sum(),
            "auc": np.mean([roc_auc_score(*pair) for pair in pairs]),
            "average_precision": np.mean([average_precision_score(*pair) for pair in pairs]),
            "f1": f1_score(truth, predictions),
            "precision": precision_score(truth, predictions),
            "recall": recall_score(truth, predictions),
            "positives": truth.sum(),
        }
    )
    page = results.report(control="Forest", metrics=["coverage"], rename={"kNN": "Neighbours"})
    assert "Neighbours" in page.read_text(encoding="utf-8")
    assert f"Report: {page}" in capsys.readouterr().out


@pytest.mark.slow
def test_the_results_are_this_calls_alone_and_failures_are_told(workspace):
    options = {"config_dir": "conf", "settings": QUICK}
    sb.benchmark("toy", ["toy", "mlknn"], **options)
    workspace.edit("toy_solver.py", "X.T @ T", "1 / 0")
    workspace.forget_modules()
    with pytest.warns(UserWarning, match="3 folds did not finish"):
        results = sb.benchmark("toy", ["toy", "mlknn"], **options)
    assert set(results.folds["algorithm"]) == {"mlknn"}
    assert "ZeroDivisionError" in results.failures["toy on toy, fold 0"]
    with pytest.raises(InputError, match=r"no fold finished.*ZeroDivisionError"):
        sb.benchmark("toy", "toy", **options)


@pytest.mark.slow
def test_settings_sweep_tune_and_reach_an_instance(workspace):
    grid = {"algorithm.tuning.grid.n_neighbors": [3, 9], "algorithm.smoothing": np.float64(2)}
    settings = {**QUICK, **grid, "scaling": ["none", "standard"]}
    by_object, by_name = (
        sb.benchmark("toy.arff", [method], settings=settings) for method in (sb.MLkNN(), "mlknn")
    )
    assert re.fullmatch(r"MLkNN \(smoothing=2.0, .*scaling=none\)", by_object.means().index[0][1])
    same = ["tuned", "scaling", "coverage"]
    pd.testing.assert_frame_equal(by_object.folds[same], by_name.folds[same])


@pytest.mark.slow
def test_what_an_instance_has_learned_is_dropped(workspace):
    data, forest = sb.load_dataset("toy.arff"), RandomForestClassifier(3, warm_start=True)
    fresh = sb.benchmark(data, [forest], settings=QUICK, output="a").means()
    fitted = sb.benchmark(data, [forest.fit(data.X, data.Y)], settings=QUICK, output="b").means()
    pd.testing.assert_frame_equal(fresh, fitted)


@pytest.mark.slow
def test_a_loaded_catalogue_set_is_that_set_until_it_is_changed(workspace):
    digits = sb.load_dataset("digits")
    part = replace(digits, X=digits.X[:60], Y=digits.Y[:60])
    folds = sb.benchmark([digits, "digits", part], "llsf", settings=QUICK).folds
    assert folds.groupby("dataset")["standing"].agg(list).to_dict() == {
        "digits": ["other"] * 3,
        "digits (changed)": ["changed"] * 3,
    }


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"algorithms": [sb.LIFT]}, r"give an instance of it, as in LIFT\(\)"),
        ({"algorithms": [sb.LIFT(), sb.LIFT(0.4)]}, "two methods are called LIFT"),
        ({"algorithms": [object()]}, "needs fit"),
        ({"algorithms": {3: "lift"}}, "must be names"),
        ({"algorithms": []}, "one algorithm or more"),
        ({"algorithms": [sb.LIFT(7)]}, "ratio must be"),
        ({"algorithms": [sb.LIFT()], "settings": {"base_learner": "knn"}}, "where you construct"),
        ({"datasets": pd.DataFrame({"a": [1]})}, "load_dataset"),
        (
            {"datasets": sb.Dataset("d", np.ones((4, 1)), np.ones((3, 1)), ["x"], ["y"])},
            "must agree",
        ),
        ({"datasets": "emotion"}, "did you mean emotions"),
        ({"settings": {"cv.fold": 3}}, "did you mean cv.folds"),
        ({"settings": {"algorithm.ratio": len}}, "pass it to an estimator"),
    ],
)
def test_a_mistake_is_named(workspace, arguments, message):
    with pytest.raises(InputError, match=message):
        sb.benchmark(**{"datasets": "digits", "algorithms": "lift", **arguments})


def fingerprint(source):
    notebook = {"__name__": "__main__"}
    exec(compile(source, f"cell {len(source)}", "exec"), notebook)
    return as_instance(notebook["Mine"]()).fingerprint


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("2 * Y - 1", "2 * Y - 2"),
        ("SIGN = 1", "SIGN = -1"),
        ("SIGN = 1", "SIGN = np.array([1])"),
        ("SIGN * scores", "SIGN + scores"),
        ("alpha=1.0", "alpha=2.0"),
        ("np.eye", "np.ones"),
        ('"c"}', '"d"}'),
        ("deep=True", "flat=True"),
        ("(BaseEstimator):", "(BaseEstimator):\n    threshold = 1"),
        ("def signed", "@(lambda f, k=2: lambda s: k * f(s))\ndef signed"),
    ],
)
def test_any_edit_to_a_class_changes_its_fingerprint(old, new):
    assert old in CELL
    assert fingerprint(CELL.replace(old, new)) != fingerprint(CELL)


@pytest.mark.slow
def test_a_notebooks_class_may_use_a_dataclass_and_a_cached_function(real_workspace):
    helpers = """
from dataclasses import dataclass, field
from functools import lru_cache

@dataclass(frozen=True)
class Options:
    sign: int = 1
    more: list = field(default_factory=list)

@lru_cache
def sign(depth=2):
    return sign(depth - 1) if depth else Options().sign
"""
    source = CELL.replace("SIGN * scores", "sign() * scores") + helpers
    assert fingerprint(source) == fingerprint(source)
    assert fingerprint(source) != fingerprint(source.replace("int = 1", "int = -1"))
    notebook = {"__name__": "__main__"}
    exec(source, notebook)
    results = sb.benchmark("toy.arff", notebook["Mine"](), settings={**QUICK, "n_jobs": 1})
    assert results.means()["macro_auc"].item() > 0.6


@pytest.mark.slow
def test_a_studys_method_settings_reach_an_instance_of_that_method(workspace):
    section = "method_settings: {kernel_ridge: {scaling: none}, loo_stack: {scaling: standard}}"
    workspace.write("conf/experiment/mine.yaml", section)
    methods = [sb.KernelRidge(), sb.LOOStack()]
    results = sb.benchmark("toy", methods, experiment="mine", settings=QUICK, config_dir="conf")
    assert results.folds["scaling"].tolist() == ["none"] * 3 + ["standard"] * 3


def test_a_users_file_with_a_catalogue_sets_name_is_not_compared_with_that_set(
    workspace, monkeypatch
):
    workspace.write_data("medical.arff")
    monkeypatch.setenv("SENCE_BENCH_DATA", str(workspace.path / "absent"))
    data = sb.load_dataset("medical.arff")
    monkeypatch.setattr("sence_bench.api.given_data.load_from_config", pytest.fail)
    assert sb.train(data, "llsf").predict(data.X).shape == (45, 3)
    assert set(sb.benchmark(data, "llsf", settings=QUICK).folds["standing"]) == {"user"}


def test_comments_and_unrelated_variables_leave_it_as_it_is():
    commented = CELL.replace("(self, X, Y):", '(self, X, Y):\n        "Fit."\n        # note')
    assert fingerprint(f"weights_ = 3\n{commented}") == fingerprint(CELL)


@pytest.mark.slow
def test_a_class_in_a_notebook_is_edited_and_gives_the_new_result(tmp_path):
    edited = CELL.replace("2 * Y - 1", "1 - 2 * Y")
    cells = [CELL + AUC + "auc()", "auc()", edited + "auc()", "SIGN = -1\nauc()"]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": str(tmp_path)}}).execute()
    texts = ["".join(part.get("text", "") for part in cell.outputs) for cell in notebook.cells]
    first, again, flipped, flipped_back = (float(text.split("auc ")[1]) for text in texts)
    assert first > 0.8
    assert (again, flipped, flipped_back) == pytest.approx((first, 1 - first, first))
    assert ["Nothing to fit" in text for text in texts] == [False, True, False, False]
    assert "━" in texts[0]


@pytest.mark.slow
def test_an_unguarded_script_runs_once_and_resumes_in_a_new_process(tmp_path):
    (tmp_path / "script.py").write_text(f"print('started')\n{CELL}{AUC}auc()")
    first, second = (
        subprocess.check_output([sys.executable, "script.py"], cwd=tmp_path, text=True)
        for _ in range(2)
    )
    assert (first.count("started"), "Fitting 2 folds" in first) == (1, True)
    assert "Nothing to fit" in second
