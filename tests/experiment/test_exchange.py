"""Exported folds, and scores that come back."""

import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from scipy.io import loadmat, savemat
from sklearn.linear_model import Ridge
from sklearn.preprocessing import MinMaxScaler

import sence_bench as sb
from sence_bench._utils.resources import CONF_DIR
from sence_bench.cli import main
from sence_bench.experiment.exporting import file_stem
from sence_bench.metrics import METRICS

TOY = ("--config-dir", "conf", "dataset=toy", "cv.folds=3")
IMPORT = (*TOY, "algorithm=imported", "algorithm.path=scores")
EXPORTED = []
RIDGE = """
from sklearn.linear_model import Ridge

class Margins:
    def fit(self, X, Y):
        self.model = Ridge().fit(X, 2 * Y - 1)

    def decision_function(self, X):
        return self.model.predict(X)
"""


@pytest.fixture
def export(workspace, capsys):
    def run(*words, defaults=TOY):
        status = main(["export", *defaults, "output=folds", *words])
        return status, capsys.readouterr().err

    workspace.write("margins.py", RIDGE)
    workspace.write("conf/algorithm/ridge.yaml", "_target_: margins.Margins")
    (workspace.path / "scores").mkdir()
    return run


def read_export(format):
    if format == "csv":
        frame = pd.read_csv("folds/toy.csv")
        return [frame.filter(regex=f"^{name}").to_numpy() for name in ("X_", "Y_", "fold")]
    arrays = loadmat("folds/toy.mat") if format == "mat" else np.load("folds/toy.npz")
    return [arrays[name] for name in ("X", "Y", "fold")]


def ridge_scores(format="npz"):
    X, Y, fold = read_export(format)
    fold, scores = fold.ravel(), np.full(Y.shape, np.nan)
    for k in range(1, int(fold.max()) + 1):
        Z = MinMaxScaler().fit(X[fold != k]).transform(X)
        scores[fold == k] = Ridge().fit(Z[fold != k], 2 * Y[fold != k] - 1).predict(Z[fold == k])
    return {"scores": scores, "fold": fold, "predictions": scores > 0}


def save(arrays, format="npz", directory="scores"):
    if format == "csv":
        parts = [pd.DataFrame(a).add_prefix(f"{n}_") for n, a in arrays.items() if n != "fold"]
        pd.concat(parts, axis=1).assign(fold=arrays["fold"]).to_csv(f"{directory}/toy.csv")
    elif format == "mat":
        savemat(f"{directory}/toy.mat", arrays)
    else:
        np.savez(f"{directory}/toy.npz", **arrays)


def assert_same_results(first, second):
    folds = sb.load_results("out").folds.set_index("algorithm")
    ours, theirs = folds.loc[[first]], folds.loc[[second]]
    np.testing.assert_allclose(ours[list(METRICS)], theirs[list(METRICS)], atol=1e-12)
    for column in ("fold", "fold_hash", "split", "content_hash", "n_train"):
        assert list(ours[column]) == list(theirs[column])
    return ours


@pytest.fixture
def arrays(workspace, export):
    """Good scores for the toy set. It is always the same, so it is exported only once."""
    file = workspace.path / "folds/toy.npz"
    if not EXPORTED:
        export("format=npz")
        EXPORTED.append(file.read_bytes())
    file.parent.mkdir(exist_ok=True)
    file.write_bytes(EXPORTED[0])
    return ridge_scores()


@pytest.mark.slow
@pytest.mark.parametrize("format", ["mat", "npz", "csv"])
def test_a_round_trip_gives_what_the_same_model_gives_here(workspace, export, format):
    assert export(f"format={format}")[0] == 0
    save(ridge_scores(format), format)
    assert workspace.run(defaults=IMPORT).status == workspace.run("algorithm=ridge").status == 0
    imported = assert_same_results("imported", "ridge")
    assert imported[["fit_seconds", "predict_seconds"]].isna().all(axis=None)


@pytest.mark.skipif(not shutil.which("octave-cli"), reason="Octave is not installed")
def test_the_manuals_round_trip_through_octave(workspace, export, real_data):
    page = (CONF_DIR.parent / "docs/other-languages.md").read_text("utf-8")
    workspace.write("ridge.m", re.search(r"```matlab\n(.*?)```", page, re.S)[1])
    sets = ("-cd", "conf", "experiment=core", "dataset=flags,emotions")
    assert export(defaults=sets)[0] == 0
    subprocess.run(["octave-cli", "--no-init-file", "ridge.m"], check=True, capture_output=True)
    workspace.run("algorithm=imported,ridge", "algorithm.path=scores", defaults=sets)
    assert len(assert_same_results("imported", "ridge")) == 20


@pytest.mark.parametrize("format", ["mat", "npz", "csv"])
@pytest.mark.filterwarnings("ignore:.*missing feature values")
def test_x_is_exported_unscaled_with_its_gaps(workspace, export, format):
    workspace.write_data("toy.arff", n_missing=2)
    export(f"format={format}")
    data, (X, Y, fold) = sb.load_dataset("toy.arff"), read_export(format)
    np.testing.assert_array_equal(np.hstack([X, Y]), np.hstack([data.X, data.Y]))
    assert (np.isnan(X).sum(), set(fold.ravel())) == (2, {1, 2, 3})


@pytest.mark.slow
def test_the_training_rows_of_a_given_split_need_no_scores(workspace, export):
    workspace.write_data("test.arff", n_rows=10, seed=1)
    export("format=npz", "dataset.test_path=test.arff")
    save(arrays := ridge_scores())
    assert list(arrays["fold"]) == [0] * 45 + [1] * 10
    workspace.run("dataset.test_path=test.arff", "algorithm=imported,ridge", defaults=IMPORT)
    assert_same_results("imported", "ridge")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("cv.repeats=2", "cannot express cv.repeats=2"),
        ("noise.kind=single", "cannot express noise.kind=single"),
        ("-m seed=0,1", "several splits"),
        ("-m dataset.name=Toy,toy", "would share a file"),
        ("format=xls", "format must be one of"),
        ("algorithm=lift", "takes no algorithm"),
    ],
)
def test_an_export_is_refused_before_any_file_is_written(workspace, export, words, message):
    status, error = export(*words.split())
    assert (status, message in error, (workspace.path / "folds").exists()) == (2, True, False)


def test_an_export_does_not_overwrite_its_source(workspace, export):
    savemat("toy.mat", {"X": np.arange(40.0).reshape(20, 2) / 3, "Y": np.eye(20, 3)})
    assert "is an input" in export("dataset.path=toy.mat", "output=.")[1]


def test_file_names_are_harmless_and_distinct():
    names = ["../up", "up", "a/b", "a\\b", "a b", "NUL", "con.x", "-rf", "..", "数据", "x" * 300]
    stems = list(map(file_stem, names))
    assert all(re.fullmatch(r"\w[\w-]{1,59}", stem, re.ASCII) for stem in stems)
    assert (len(set(stems)), set(stems) & set(names)) == (len(names), {"up"})


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "spoil", "format", "message"),
    [
        ("scores", np.transpose, "mat", "transpose it"),
        ("scores", lambda s: s[:, :2], "csv", "shape (45, 3)"),
        ("scores", lambda s: s[1:], "npz", "shape (45, 3)"),
        ("scores", lambda s: np.where(np.eye(45, 3, -4), np.nan, s), "csv", "row 5, label 1"),
        ("scores", lambda s: s + np.inf, "npz", "must be finite"),
        ("scores", lambda s: s * 1j, "mat", "complex"),
        ("scores", lambda s: s * (read_export("npz")[2] < 3)[:, None], "npz", "count from 1"),
        ("fold", lambda fold: fold - 1, "npz", "other folds"),
        ("fold", np.sort, "mat", "other folds"),
        ("predictions", lambda p: p + 1, "npz", "not 1, 2"),
    ],
)
def test_bad_files_are_refused_and_nothing_is_stored(
    workspace, arrays, name, spoil, format, message
):
    save({**arrays, name: spoil(arrays[name])}, format)
    result = workspace.run(defaults=IMPORT)
    assert (result.status, message in result.err) == (2, True), result.err
    assert (workspace.records(), (workspace.path / "out/folds.csv").exists()) == ([], False)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("seed=1", "other folds"),
        ("dataset=toy,digits", "has none of digits.mat"),
        ("algorithm.path=null", "needs algorithm.path"),
        ("algorithm.name=LIFT", "must differ"),
        ("algorithm.threshold=high", "must be a number"),
        ("-m algorithm.name=A algorithm.path=scores,folds", "both called A"),
        ("-m cv.seed=0 seed=0,1 stability=true", "do not have"),
    ],
)
def test_bad_keys_are_refused(workspace, arrays, words, message):
    save(arrays)
    result = workspace.run(*words.split(), defaults=IMPORT)
    assert (result.status, message in result.err, workspace.records()) == (2, True, [])


def test_columns_in_another_order_are_refused(workspace, arrays):
    save(arrays, "csv")
    workspace.edit("scores/toy.csv", "scores_0,scores_1,scores_2", "scores.y1,scores.y0,scores.y2")
    assert "in the order of Y" in workspace.run(defaults=IMPORT).err


@pytest.mark.parametrize(
    ("scale", "words", "threshold"),
    [
        (lambda s: 1 / (1 + np.exp(-s)), [], 0.5),
        (lambda s: s - 0.3, [], 0),
        (lambda s: s + 0.5, [], None),
        (lambda s: s - 9, [], None),
        (lambda s: s + 0.5, ["algorithm.threshold=0.25"], 0.25),
    ],
)
def test_the_threshold_is_evident_or_given(workspace, arrays, scale, words, threshold):
    save({"scores": scale(arrays["scores"]), "fold": arrays["fold"]})
    result = workspace.run(*words, defaults=IMPORT)
    if threshold is None:
        assert (result.status, "set algorithm.threshold" in result.err) == (2, True)
    else:
        wrong = (scale(arrays["scores"]) > threshold) != read_export("npz")[1]
        assert sb.load_results("out").folds["hamming_loss"].mean() == pytest.approx(wrong.mean())


@pytest.mark.slow
def test_names_keep_methods_apart_and_new_scores_replace_old_ones(workspace, arrays):
    save(arrays)
    workspace.write("conf/algorithm/b.yaml", "defaults: [imported, _self_]\npath: scores")
    workspace.write("own/metric/top.yaml", "function: top.top\ndirection: higher")
    workspace.write("top.py", "def top(Y, scores, labels): return scores.max()")
    workspace.run("algorithm.name=A", defaults=IMPORT)
    workspace.run("-cd", "own", "algorithm=b")
    before = assert_same_results("A", "b")["macro_auc"].mean()
    save({**arrays, "scores": -arrays["scores"]})
    workspace.run("algorithm.name=A", defaults=IMPORT)
    results = sb.load_results("out")
    assert list(results.means()["macro_auc"]) == pytest.approx([1 - before, before])
    assert list(results.means(["top"])["top"].isna()) == [True, False]  # that of the old scores
    page = results.report(control="A", rename={"b": "B"}, metrics=["macro_auc"])
    table = (page.parent / "tables/scores.md").read_text("utf-8")
    assert all(text in table for text in ("A‡", "B‡", "‡ Imported scores"))


@pytest.mark.parametrize("format", ["npz", "csv"])
def test_scores_count_as_probabilities_only_if_the_file_says_so(workspace, export, format):
    export("format=npz")
    arrays = ridge_scores()
    arrays["scores"] = 1 / (1 + np.exp(-arrays["scores"]))

    def imported(**more):
        save(arrays | more, format)
        return workspace.run("algorithm=imported", "algorithm.path=scores")

    imported()
    assert {(row["brier"], bool(row["psp_at_1"])) for row in workspace.rows()} == {("", True)}
    imported(probabilities=np.full(arrays["scores"].shape, 0.5))
    assert {row["brier"] for row in workspace.rows()} == {"0.25"}
    assert "must lie from 0 to 1, but row" in imported(probabilities=100 * arrays["scores"]).err
