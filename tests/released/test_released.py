"""Each directory here was made by the release that it is named after. Never regenerate one."""

import json
import lzma
import pickle
import runpy
import shutil
from pathlib import Path

import pandas as pd
import pytest

import sence_bench
from sence_bench import evaluate, load_results
from sence_bench.metrics import USUAL_METRICS

RELEASE = Path(__file__).with_name("0c27773")
EXPECTED = json.loads((RELEASE / "program.json").read_text())


@pytest.fixture(scope="module")
def program():
    return runpy.run_path(str(RELEASE / "program.py"))


def test_its_public_names_remain():
    assert set(EXPECTED["names"]) <= set(sence_bench.__all__)


def test_its_program_gives_the_same_numbers(program):
    """To within one of its 40 test rows, which another processor's rounding can change."""
    for name, expected in EXPECTED["metrics"].items():
        assert program["metrics"][name] == pytest.approx(expected, abs=0.03), name


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
def test_its_pickled_estimators_predict_the_same(program):
    models = pickle.loads(lzma.decompress((RELEASE / "models.pkl.xz").read_bytes()))
    X, Y = program["X_new"], program["Y_new"]
    assert models.keys() == EXPECTED["metrics"].keys()
    for name, model in models.items():
        metrics = evaluate(Y, model.decision_function(X), model.predict(X), "matlab")
        assert metrics == pytest.approx(EXPECTED["metrics"][name], abs=1e-6), name
        assert repr(model)  # which needs every parameter


def test_its_configs_run_into_its_output_and_give_the_same_rows(workspace):
    shutil.copytree(RELEASE, workspace.path / "old")
    before = load_results("old/out")
    assert before.report().exists()
    words = ["--config-dir", "old/conf", "experiment=mine", "output=old/out"]
    assert workspace.run(*words, defaults=()).status == 0
    after = load_results("old/out").folds
    same = [*before.folds.columns[:7], *USUAL_METRICS, "tuned", "scaling", "split", "data_hash"]
    pd.testing.assert_frame_equal(after[same], before.folds[same], atol=1e-6)
    assert after["content_hash"].all()
    old, new = (pd.read_csv(p / "out/stability.csv") for p in (RELEASE, workspace.path / "old"))
    pd.testing.assert_frame_equal(new.iloc[:, :-2], old.iloc[:, :-2], atol=1e-6)
