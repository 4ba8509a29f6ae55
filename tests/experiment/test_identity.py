"""Rows and records never pass for those of other data or other code."""

import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import sence_bench
from sence_bench import load_results
from sence_bench.experiment import datasets
from sence_bench.experiment.code_identity import CodeIndex
from sence_bench.experiment.rows import metrics_code

PACKAGE = Path(sence_bench.__file__).parent


@pytest.mark.slow
def test_another_file_of_the_same_name_is_refused_and_an_edited_one_replaces_its_rows(workspace):
    def run(path, *words):
        return workspace.run("dataset=file", f"dataset.path={path}", *words)

    for seed, folder in enumerate("ab"):
        workspace.write_data(f"{folder}/data.arff", seed=seed)
    run("a/data.arff")
    first = workspace.rows()
    for refused in (run("b/data.arff"), run("a/data.arff", "dataset.labels=2")):
        assert (refused.status, refused.fits, workspace.rows()) == (2, 0, first)
        assert "dataset.name" in refused.err
    workspace.write_data("a/data.arff", seed=2)
    assert run("a/data.arff").fits == 3
    shutil.move(workspace.path / "a", workspace.path / "moved")
    assert run("moved/data.arff").fits == 0
    assert run("b/data.arff", "dataset.name=other").fits == 3
    assert [row["dataset"] for row in workspace.rows()] == ["data"] * 3 + ["other"] * 3


@pytest.mark.slow
def test_a_changed_recipe_is_another_data_set(workspace, real_data):
    workspace.write("conf/dataset/few.yaml", "defaults: [emotions, _self_]\nsample: 50")
    assert "published" in workspace.run("dataset=emotions", "algorithm=llsf").out
    for words in (["dataset=emotions", "+dataset.sample=60"], ["dataset=few"]):
        assert "published" not in workspace.run(*words, "algorithm=llsf").out
    assert {(row["dataset"], row["standing"], row["rows"]) for row in workspace.rows()} == {
        ("emotions", "paper", "593"),
        ("emotions (sample=60)", "changed", "60"),
        ("emotions (sample=50)", "changed", "50"),
    }


@pytest.mark.slow
def test_rows_from_before_an_edit_to_a_reader_are_not_paired_with_later_ones(
    workspace, monkeypatch
):
    workspace.run("algorithm=toy,mlknn")
    shutil.rmtree(workspace.path / "out/records/data")  # as the reader's new hash would have it
    load = datasets.load_from_config
    monkeypatch.setattr(datasets, "load_from_config", lambda c: replace(load(c), X=-load(c).X))
    result = workspace.run()
    assert (result.fits, "mlknn on toy" in result.err) == (3, True)
    assert len({row["data_hash"] for row in workspace.rows()}) == 1
    assert len(load_results("out").means().index.unique("dataset")) == 2


@pytest.mark.slow
def test_an_edit_that_is_undone_during_the_fit_leaves_no_record(workspace):
    edit = "Path('toy_late.py').write_text('SIGN = {}')"
    late = f"""{edit.format(-1)}
        from toy_late import SIGN
        {edit.format("+1")}
        noise ="""
    workspace.write("toy_late.py", "SIGN = +1")
    workspace.edit("toy_method.py", "noise =", late)
    result = workspace.run()
    assert (result.status, workspace.records()) == (1, [])
    assert "changed after the run had started" in result.err


@pytest.mark.slow
def test_an_edit_to_a_module_that_the_worker_has_imported_does_not_disturb_the_run(workspace):
    workspace.run("output=calm")
    assert workspace.run('algorithm.fault=\'Path("toy_solver.py").write_text("")\'').status == 0
    for calm, edited in zip(workspace.rows("calm"), workspace.rows(), strict=True):
        assert calm["macro_auc"] == edited["macro_auc"]


@pytest.mark.slow
def test_comments_docstrings_and_layout_refit_nothing(workspace):
    workspace.run()
    workspace.edit("toy_method.py", "class Toy:", '# Mine.\nclass Toy:\n    """A toy."""\n')
    workspace.edit("toy_solver.py", "(X, T, alpha)", "(\n    X, T, alpha,  # note\n)")
    assert workspace.run().fits == 0


def test_the_key_covers_all_that_shapes_a_record_and_no_worker():
    sources = CodeIndex().of_method({"_target_": "sence_bench.LIFT"}, {"grid": {}}).sources
    covered = {source.path for source in sources.values()}
    # These serve only `train`, or the planning of a run.
    outside_a_fold = {"trained", "given_rows", "self_check", "suitability"}
    model = {path for path in PACKAGE.glob("model/[!_]*.py") if path.stem not in outside_a_fold}
    others = ("experiment/recording.py", "experiment/noise.py", "results/records.py")
    assert model | {PACKAGE / name for name in others} <= covered
    assert not covered & set(PACKAGE.glob("experiment/workers/*.py"))


def test_a_record_holds_nothing_unkeyed_but_its_origin_and_metrics_with_their_own_key(workspace):
    workspace.run()
    (path, *_), source = workspace.records(), (PACKAGE / "experiment/recording.py").read_text()
    meta = sence_bench.results.records.Store(workspace.path / "out/records").read(path.stem).meta
    unkeyed = {name for name in meta if f'"{name}":' not in source}
    assert unkeyed == {"commit", "machine", "metrics", "key", "format_version"}
    assert meta["metrics"]["code"] == metrics_code()


@pytest.mark.slow
@pytest.mark.parametrize("parent", ["LLSF", "LIFT"])
def test_a_subclass_gets_its_parents_scaling_and_result(workspace, parent):
    workspace.write("mine.py", f"from sence_bench import {parent}\nclass Mine({parent}): pass")
    workspace.write("conf/algorithm/mine.yaml", "_target_: mine.Mine")
    workspace.edit("conf/dataset/toy.yaml", "file,", "file, shared/normalised@_here_,")
    assert workspace.run(f"algorithm={parent.lower()},mine").status == 0
    rows = [(row["scaling"], row["average_precision"]) for row in workspace.rows()]
    assert rows[:3] == rows[3:]
    assert rows[0][0] == ("minmax" if parent == "LLSF" else "none")


@pytest.mark.slow
def test_another_class_under_one_of_our_names_is_not_taken_for_ours(workspace):
    workspace.write("conf/algorithm/mlknn.yaml", "_target_: toy_method.Toy")
    workspace.run("algorithm=mlknn")
    assert workspace.rows()[0]["variant"].startswith("class=Toy")


@pytest.mark.slow
def test_a_method_a_metric_and_a_setting_are_one_edit_each(real_workspace):
    """In a copy of the package, whose stored results are from before the edits."""
    space = real_workspace
    shutil.copytree(Path(__file__).parents[1] / "results/format_1", space.path / "out")
    shutil.copytree(PACKAGE, space.path / "copy/sence_bench")
    shutil.copytree(PACKAGE.parent / "conf", space.path / "copy/conf")
    shutil.copytree(PACKAGE.parent / "data", space.path / "copy/data")
    space.write(
        "copy/sence_bench/algorithms/prior.py",
        "import numpy as np\n"
        "from sence_bench.algorithms.base import MultiLabelEstimator\n"
        "class Prior(MultiLabelEstimator):\n"
        "    _needs_unit_range = True\n"
        "    def _fit(self, X, Y): self.shares_ = Y.mean(axis=0)\n"
        "    def _scores(self, X): return np.tile(self.shares_, (len(X), 1))\n"
        "    def _peak_bytes(self, *size): return 1\n",
    )
    target = "sence_bench.algorithms.prior.Prior"
    space.write("copy/conf/algorithm/prior.yaml", f"_target_: {target}\n_title_: Label prior")
    metric = '@_metric("Claims", "lower")\ndef claims(o): return float(o.predictions.sum())\n'
    space.edit("copy/sence_bench/metrics/definitions.py", "def _mean(", f"{metric}def _mean(")
    setting = '    mood: int = _setting("cv.mood", 0, _SEED, "a new setting")\n'
    space.edit("copy/sence_bench/protocol.py", "    noise_kind:", f"{setting}    noise_kind:")
    program = """
import json, sence_bench as sb
results = sb.benchmark("digits", "prior", settings={"cv.mood": [0, 1], "cv.folds": 3, "n_jobs": 1})
everything = sb.load_results("out")
everything.report(metrics=["claims"])
print(json.dumps([results.folds["record"].nunique(), everything.means(["claims"]).to_csv()]))
"""
    environment = os.environ | {"PYTHONPATH": str(space.path / "copy")}
    done = subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    n_records, means = json.loads(done.stdout.splitlines()[-1])
    assert n_records == 6
    assert len(re.findall(r"digits,prior \(cv.mood=[01]\),\d", means)) == 2
    assert [row["cv.mood"] for row in space.rows() if row["algorithm"] == "prior"] == [*"000111"]
    table = (space.path / "out/report/tables/scores.md").read_text(encoding="utf-8")
    assert "Label prior (cv.mood=1)" in table
    assert "Claims ↓" in table
