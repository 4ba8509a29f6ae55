"""What is refitted, and what is not."""

import importlib.metadata
import json
import shutil
import sys
from dataclasses import replace

import numpy as np
import pytest

import sence_bench
from sence_bench.experiment import datasets, rows
from sence_bench.experiment.code_identity import CodeIndex
from sence_bench.metrics import METRICS, evaluate


def forbidden(*arguments):
    raise AssertionError("a finished run must not get here")


@pytest.mark.slow
def test_a_finished_run_fits_nothing_and_loads_no_data(workspace, monkeypatch):
    assert workspace.run("-m", "algorithm.alpha=1,2").fits == 6
    before = workspace.rows()
    monkeypatch.setattr(datasets, "load_from_config", forbidden)
    (workspace.path / "out/folds.csv").unlink()
    again = workspace.run("-m", "algorithm.alpha=2,1.0", "n_jobs=2", "base_learner=knn")
    assert (again.status, again.fits) == (0, 0)
    assert workspace.rows() == before


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "old", "new", "fits"),
    [
        ("toy_method.py", "2 * Y - 1", "1 - 2 * Y", {"toy"}),
        ("toy_solver.py", "X.T @ T", "-X.T @ T", {"toy"}),
        ("toy.arff", "@data\n", "@data\n1,0,1,9,9,9,9\n", {"toy", "mlknn"}),
    ],
)
def test_an_edit_refits_exactly_what_depends_on_it(workspace, file, old, new, fits):
    workspace.run("algorithm=toy,mlknn")
    before = workspace.rows()
    workspace.edit(file, old, new)
    workspace.run("algorithm=toy,mlknn")
    after = workspace.rows()
    assert len(after) == 6
    assert len(workspace.records()) == 6 + 3 * len(fits)
    pairs = list(zip(before, after, strict=True))
    assert {a["algorithm"] for a, b in pairs if a != b} == fits
    assert {a["algorithm"] for a, b in pairs if a["macro_auc"] != b["macro_auc"]} == fits


@pytest.mark.slow
def test_each_setting_that_changes_a_fit_is_in_the_key(workspace):
    workspace.run()
    changes = ["algorithm.alpha=2", "seed=1", "cv.seed=1", "cv.shuffle=false", "scaling=none"]
    for change in [*changes, "cv.stratified=true", "cv.repeats=2"]:
        assert workspace.run(change).fits == 3, change
    assert len(workspace.rows()) == 8 * 3


@pytest.mark.slow
def test_the_tie_rule_changes_the_metrics_but_refits_nothing(workspace):
    workspace.run("algorithm.alpha=100")
    strict = workspace.rows()
    assert workspace.run("algorithm.alpha=100", "metrics.ties=matlab").fits == 0
    assert [row["ties"] for row in workspace.rows()] == ["matlab"] * 3
    assert float(workspace.rows()[0]["one_error"]) < float(strict[0]["one_error"])


@pytest.mark.slow
def test_edited_metrics_are_computed_anew_from_the_stored_scores(workspace, monkeypatch):
    workspace.run()
    monkeypatch.setattr(rows, "metrics_code", lambda: "edited")
    edited = replace(METRICS["coverage"], function=lambda outputs: 0.125)
    monkeypatch.setitem(METRICS, "coverage", edited)
    assert workspace.run().fits == 0
    assert {row["coverage"] for row in workspace.rows()} == {"0.125"}


def test_a_record_holds_the_folds_outputs_without_pickles(workspace):
    workspace.run()
    tested = []
    for path in workspace.records():
        with np.load(path, allow_pickle=False) as record:
            meta = json.loads(record["meta"].item())
            metrics = evaluate(record["truth"], record["scores"], record["predictions"])
            tested.extend(record["test_rows"])
        row = workspace.rows()[meta["fold"]]
        assert metrics == {name: float(row[name]) for name in metrics}
    assert sorted(tested) == list(range(45))


@pytest.mark.slow
def test_outputs_can_share_a_store_and_list_only_their_own_folds(workspace):
    workspace.run("-m", "algorithm.alpha=1,2", "store=shared", "output=a")
    assert workspace.run("-m", "algorithm.alpha=2,3", "store=shared", "output=b").fits == 3
    assert {row["variant"] for row in workspace.rows("b")} == {"alpha=2.0", "alpha=3.0"}
    assert not (workspace.path / "b/records").exists()


@pytest.mark.slow
def test_rows_without_records_are_refitted_and_the_other_rows_kept(workspace):
    workspace.run("-m", "algorithm.alpha=1,2")
    before = workspace.results()
    shutil.rmtree(workspace.path / "out/records")
    assert workspace.run().fits == 3
    assert workspace.results() == before


@pytest.mark.slow
def test_old_and_new_code_never_mix_in_one_configuration(workspace):
    workspace.run()
    before = workspace.rows()
    fail_later = "assert len(Path('fits.log').read_text().split()) < 5\n        noise ="
    workspace.edit("toy_method.py", "noise =", fail_later)
    result = workspace.run()
    assert len(workspace.records()) == 4
    assert workspace.rows() == before
    assert "still has results of earlier code or data" in result.err


@pytest.mark.slow
def test_an_edit_after_planning_is_never_stored_under_the_old_key(workspace, monkeypatch):
    def edit_then_load(config, load=datasets.load_from_config):
        dataset = load(config)
        if config["name"] == "second":
            workspace.edit("toy_solver.py", "X.T @ T", "-X.T @ T")
        return dataset

    workspace.write_data("second.arff", seed=1)
    second = "defaults: [file, _self_]\nname: second\npath: second.arff"
    workspace.write("conf/dataset/second.yaml", second)
    monkeypatch.setattr(datasets, "load_from_config", edit_then_load)
    result = workspace.run("dataset=toy,second")
    assert (result.status, workspace.records()) == (1, [])
    assert "changed after the run had started" in result.err


def sources(target, tuning=None, **more):
    return set(CodeIndex().of_method({"_target_": target, **more}, tuning).sources)


def test_a_key_covers_the_method_its_solvers_and_the_fold_but_nothing_else():
    found = {name.removeprefix("sence_bench.") for name in sources("sence_bench.LIFT")}
    assert {"algorithms.lift", "solvers.kmeans", "solvers.svm", "algorithms.base"} <= found
    assert not {"algorithms.sence", "algorithms.llsf", "metrics.definitions"} & found
    outer = {name for name in found if name.startswith(("cli", "report", "analysis", "data"))}
    assert outer == {"data.terms"}  # which the search for near copies uses
    expected = {f"experiment.{name}" for name in ("job", "recording", "noise", "splits")}
    assert {n for n in found if n.startswith("experiment")} == expected
    tuned = sources("sence_bench.LIFT", {"grid": {"ratio": [0.1]}})
    assert {"sence_bench.metrics.definitions", "sence_bench.model.tuning"} <= tuned


def test_imports_are_followed_in_every_form(workspace):
    sys.path.append(str(workspace.path))
    workspace.write("lab/__init__.py", "from .method import Method")
    workspace.write("lab/unused.py", "")
    workspace.write("lab/parts/late.py", "import sence_bench as sb\nmodel = sb.MLkNN")
    workspace.write("lab/near.py", "from sence_bench import LLSF\nimport joblib")
    method = "from . import near\nclass Method:\n    def fit(self):\n        import lab.parts.late"
    workspace.write("lab/method.py", method)
    code = CodeIndex().of_method({"_target_": "lab.Method"}, None)
    own = {name for name in code.sources if name.startswith("lab")}
    assert own == {"lab", "lab.method", "lab.near", "lab.parts.late"}
    assert {sence_bench.LLSF.__module__, sence_bench.MLkNN.__module__} <= set(code.sources)
    assert code.libraries["joblib"] == sys.modules["joblib"].__version__


@pytest.mark.slow
@pytest.mark.parametrize(("library", "fits"), [("numpy", 3), ("psutil", 0), ("filelock", 0)])
def test_a_new_version_of_a_library_refits_if_it_has_a_say(workspace, monkeypatch, library, fits):
    workspace.edit("toy_solver.py", "import numpy", "from sence_bench import LLSF\nimport numpy")
    workspace.run()
    installed = importlib.metadata.version
    monkeypatch.setattr(
        importlib.metadata, "version", lambda name: "99" if name == library else installed(name)
    )
    assert workspace.run().fits == fits


@pytest.mark.slow
def test_an_edit_to_a_compiled_callee_in_another_file_takes_effect(real_workspace):
    space = real_workspace
    space.write("toy_sign.py", "import numba\n@numba.njit\ndef sign():\n    return +1.0\n")
    caller = "import numba\nfrom toy_sign import sign\n@numba.njit(cache=True)\ndef factor():\n"
    space.edit("toy_solver.py", "def solve", f"{caller}    return sign()\ndef solve")
    space.edit("toy_solver.py", "X.T @ T", "X.T @ T * factor()")
    space.run("n_jobs=1")
    before = float(space.rows()[0]["macro_auc"])
    space.edit("toy_sign.py", "+1.0", "-1.0")
    space.run("n_jobs=1")
    assert float(space.rows()[0]["macro_auc"]) == pytest.approx(1 - before)
    assert before > 0.55
