"""Each directory here was made by the release, or the format, that it is named after.

Never regenerate one. A program changes only by an upgrade step of the changelog.
"""

import io
import json
import lzma
import pickle
import pickletools
import runpy
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import joblib
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from packaging.version import Version
from sklearn.base import clone

import sence_bench
from sence_bench import evaluate, load_results
from sence_bench.cli import main
from sence_bench.metrics import USUAL_METRICS
from tests.algorithms.configs import require_extra

RELEASES = [Path(__file__).with_name(name) for name in ("0c27773", "0b43f9f", "07442a9")]
FIRST, SECOND, THIRD = RELEASES
EXPECTED = {path: json.loads((path / "program.json").read_text()) for path in RELEASES}
SAVED = EXPECTED[SECOND]["outputs"]
EXTRAS = {"BOOMER": ("boomer", "mlrl.boosting"), "LightGBM": ("lightgbm", "lightgbm")}

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
# NumPy, pandas and scikit-learn do not promise to open what their later versions pickled.
needs_libraries_as_new = pytest.mark.skipif(
    any(Version(version(name)) < Version(v) for name, v in EXPECTED[SECOND]["versions"].items()),
    reason="the models were saved with later versions of the libraries",
)


@pytest.fixture(scope="module")
def first_program():
    return runpy.run_path(str(FIRST / "program.py"))


@pytest.fixture(scope="module")
def second_program():
    return runpy.run_path(str(SECOND / "program.py"))


@pytest.fixture(scope="module")
def third_program():
    return runpy.run_path(str(THIRD / "program.py"))


def saved(name):
    if name in EXTRAS:
        require_extra(*EXTRAS[name])
    return joblib.load(SECOND / "models" / f"{name}.joblib")


def assert_same_outputs(found, expected, atol=1e-6):
    assert found.keys() >= expected.keys()
    for function, values in expected.items():
        assert_allclose(found[function], values, rtol=0, atol=atol, err_msg=function)


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_its_public_names_remain(release):
    assert set(EXPECTED[release]["names"]) <= set(sence_bench.__all__)


@pytest.mark.slow
def test_the_first_program_gives_the_same_numbers(first_program):
    """To within one of its 40 test rows, which another processor's rounding can change."""
    for name, expected in EXPECTED[FIRST]["metrics"].items():
        assert first_program["metrics"][name] == pytest.approx(expected, abs=0.03), name


@pytest.mark.slow
def test_the_first_estimators_predict_the_same(first_program):
    models = pickle.loads(lzma.decompress((FIRST / "models.pkl.xz").read_bytes()))
    X, Y = first_program["X_new"], first_program["Y_new"]
    assert models.keys() == EXPECTED[FIRST]["metrics"].keys()
    for name, model in models.items():
        metrics = evaluate(Y, model.decision_function(X), model.predict(X), "matlab")
        assert metrics == pytest.approx(EXPECTED[FIRST]["metrics"][name], abs=1e-6), name
        assert repr(model)  # which needs every parameter


@pytest.mark.slow
def test_the_first_configs_run_into_their_output_and_give_the_same_rows(workspace):
    shutil.copytree(FIRST, workspace.path / "old")
    before = load_results("old/out")
    assert before.report().exists()
    words = ["--config-dir", "old/conf", "experiment=mine", "output=old/out"]
    assert workspace.run(*words, defaults=()).status == 0
    after = load_results("old/out").folds
    same = [*before.folds.columns[:7], *USUAL_METRICS, "tuned", "scaling", "split", "data_hash"]
    pd.testing.assert_frame_equal(after[same], before.folds[same], atol=1e-6)
    assert after["content_hash"].all()
    old, new = (pd.read_csv(p / "out/stability.csv") for p in (FIRST, workspace.path / "old"))
    pd.testing.assert_frame_equal(new.iloc[:, :-2], old.iloc[:, :-2], atol=1e-6)


@pytest.mark.slow
@needs_libraries_as_new
@pytest.mark.parametrize("name", SAVED)
def test_a_saved_model_predicts_the_same_and_is_saved_again_in_todays_form(second_program, name):
    model = saved(name)
    assert_same_outputs(second_program["outputs"](name, model), SAVED[name])
    again = pickle.dumps(model)
    texts = " ".join(text for _, text, _ in pickletools.genops(again) if isinstance(text, str))
    for former in ("migrations", "api", "data.encoding", "data.readers.options", "experiment"):
        assert f"sence_bench.{former}" not in texts
    assert_same_outputs(second_program["outputs"](name, pickle.loads(again)), SAVED[name])


@needs_libraries_as_new
@pytest.mark.parametrize("name", ["thresholds", "sigmoids", "tuned", "instance", "codes"])
def test_a_saved_model_keeps_its_attributes_and_can_be_fitted_again(second_program, name):
    model, songs = saved(name), second_program["frame"]("songs.csv")
    assert (model.thresholds_ is not None) == (name == "thresholds")
    assert list(model.best_params_) == (["n_neighbors"] if name == "tuned" else [])
    assert "7 columns to 3 labels" in repr(model)
    refitted = clone(model).fit(songs, songs["tags"].str.get_dummies(";"))
    scores = second_program["outputs"](name, refitted)["decision_function"]
    assert_allclose(scores, SAVED[name]["decision_function"], atol=1e-4)


@needs_libraries_as_new
def test_a_saved_data_set_trains_a_model_that_reads_its_table(second_program):
    model = sence_bench.train(joblib.load(SECOND / "dataset.joblib"), "mlknn")
    assert_same_outputs(second_program["outputs"]("file", model), SAVED["file"])


@pytest.mark.slow
@needs_libraries_as_new
def test_a_fresh_process_needs_only_joblib_to_open_them():
    code = """if True:
        import sys, joblib
        first, second, rows = sys.argv[1:]
        assert joblib.load(first)["lift"].get_params()["n_jobs"] is None
        print(joblib.load(second).predict_proba(rows).to_json(orient="values"))
    """
    files = FIRST / "models.pkl.xz", SECOND / "models/file.joblib", SECOND / "songs_new.csv"
    printed = subprocess.check_output([sys.executable, "-W", "ignore", "-c", code, *files])
    assert_allclose(json.loads(printed), SAVED["file"]["predict_proba"], atol=1e-6)


@pytest.fixture
def no_near_copies(monkeypatch):
    """Two of its songs count as near copies today, which changes the folds; see the changelog."""
    monkeypatch.setattr("sence_bench.model.near_copies.near_copies", lambda *arguments: [])


@pytest.mark.slow
@pytest.mark.usefixtures("no_near_copies")
def test_the_second_program_trains_the_same_models(second_program):
    models = second_program["trained"]()
    del models["sparse"]  # LLSF on rows of zeros, which it now treats as its authors do
    for name, model in models.items():
        found = second_program["outputs"](name, model)["decision_function"]
        assert_allclose(found, SAVED[name]["decision_function"], atol=0.01, err_msg=name)


@pytest.mark.slow
@pytest.mark.usefixtures("no_near_copies")
def test_the_second_output_opens_and_its_program_runs_into_it(second_program, workspace):
    output = shutil.copytree(SECOND / "out", workspace.path / "old")
    before = load_results(output)
    assert before.report().exists()
    assert len(before.per_label()) == 2 * 2 * 3
    after = second_program["benchmark"](output)
    assert len(load_results(output).folds) == len(before.folds)
    for results in (before, after):
        for name in ("means", "ranks"):
            expected = pd.read_csv(io.StringIO(EXPECTED[SECOND][name]))
            found = getattr(results, name)().reset_index()
            keys = [key for key in ("dataset", "algorithm") if key in expected]
            found, expected = (f.set_index(keys).sort_index() for f in (found, expected))
            pd.testing.assert_frame_equal(found, expected, atol=1e-6)


@needs_libraries_as_new
@pytest.mark.parametrize(
    ("version", "name"),
    [(1, "loo_stack"), (1, "llsf"), (2, "loo_stack"), (2, "llsf"), (2, "ensemble")],
)
def test_a_model_of_each_format_predicts_the_same(tmp_path, version, name):
    """They were trained on text, a number and a category, with some labels unknown."""
    if name == "ensemble":
        require_extra(*EXTRAS["LightGBM"])
    saved = Path(__file__).with_name(f"model_format_{version}")
    words = [f"model={saved / name}.joblib", f"rows={saved / 'new.csv'}", f"output={tmp_path}"]
    assert main(["predict", *words]) == 0
    found, expected = pd.read_csv(tmp_path / "predictions.csv"), pd.read_csv(saved / f"{name}.csv")
    pd.testing.assert_frame_equal(found, expected, atol=1e-5)


@needs_libraries_as_new
@pytest.mark.parametrize("name", EXPECTED[THIRD]["outputs"])
def test_a_model_of_the_third_release_predicts_the_same_also_when_saved_again(third_program, name):
    if name in ("ensemble", "lightgbm"):
        require_extra(*EXTRAS["LightGBM"])
    model = joblib.load(THIRD / "models" / f"{name}.joblib")
    expected = EXPECTED[THIRD]["outputs"][name]
    assert_same_outputs(third_program["outputs"](model), expected)
    assert (model.thresholds_ is not None) == name.startswith("thresholds")
    assert list(model.best_params_) == (["n_neighbors"] if name == "tuned" else [])

    saved_again = pickle.dumps(model)
    assert b"sence_bench.migrations" not in saved_again
    assert_same_outputs(third_program["outputs"](pickle.loads(saved_again)), expected)
