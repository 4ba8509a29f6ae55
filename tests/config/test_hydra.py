"""What Hydra's users expect to work."""

import json
from datetime import datetime

import pytest
import yaml
from hydra import compose, initialize_config_dir

from sence_bench import benchmark
from sence_bench.cli.summary import as_command


def saved(workspace, directory="out"):
    text = (workspace.path / directory / ".hydra/config.yaml").read_text(encoding="utf-8")
    return list(yaml.safe_load_all(text))


@pytest.mark.parametrize(
    "words", ["hydra.run.dir=x", "hydra.sweep.dir=x", "-m hydra.run.dir=y hydra.sweep.dir=x"]
)
def test_hydras_directory_is_the_output(workspace, words):
    assert workspace.run(*words.split()).status == 0
    assert len(workspace.rows("x")) == 3
    assert not {"out", "y"} & {path.name for path in workspace.path.iterdir()}


def test_beside_an_output_hydras_directory_gets_the_config(workspace):
    workspace.run("hydra.run.dir=x", "output=mine")
    assert (len(workspace.rows("mine")), saved(workspace, "x")[0]["output"]) == (3, "mine")


@pytest.mark.slow
def test_a_config_may_hold_hydras_section(workspace):
    section = "hydra:\n  sweep: {dir: x}\n  sweeper:\n    params:\n      algorithm.alpha: 1,2\n"
    workspace.write("conf/config.yaml", section + "      seed: range(0,2)")
    assert workspace.run("-m").fits == 12
    assert workspace.run("seed=5").fits == 6  # the command line wins
    assert len(workspace.rows("x")) == 18


@pytest.mark.parametrize(
    "word",
    [
        "hydra.job.chdir=true",
        "hydra.verbose=true",
        "hydra.rum.dir=x",
        "hydra.launcher.n_jobs=2",
        "hydra/job_logging=stdout",
        "+hydra.job.env_set.A=b",
        "hydra.sweeper.max_batch_size=2",
        "hydra.searchpath=[file://x]",
    ],
)
def test_no_key_is_accepted_and_ignored(workspace, word):
    result = workspace.run(word)
    assert (result.status, result.err.count("\n")) == (2, 1)
    assert word.lstrip("+").partition("=")[0] in result.err


def test_a_search_path_in_a_config_is_refused_too(workspace):
    workspace.write("conf/config.yaml", "hydra: {searchpath: [file://elsewhere]}")
    result = workspace.run()
    assert (result.status, "hydra.searchpath" in result.err) == (2, True)


def test_a_hydra_application_may_call_benchmark_and_keeps_its_own_configs(workspace):
    with initialize_config_dir(str(workspace.path / "conf/algorithm"), version_base="1.3"):
        benchmark("toy", "toy", settings={"cv.folds": 2}, config_dir="conf")
        assert compose("toy").alpha == 1.0


def test_interpolations_are_resolved(workspace, monkeypatch):
    monkeypatch.setenv("TOY_FILE", "toy.arff")
    words = [
        "output=runs/${now:%Y}/${hydra:runtime.choices.algorithm}_${cv.folds}",
        *("dataset=file", "dataset.path=${oc.env:TOY_FILE}"),
        *("-m", "seed=1,2", "cv.seed=${seed}", "algorithm.alpha=${cv.seed}"),
    ]
    assert workspace.run(*words).status == 0
    rows = workspace.rows(f"runs/{datetime.now():%Y}/toy_3")[::3]
    assert [(row["cv_seed"], json.loads(row["params"])["alpha"]) for row in rows] == [
        ("1", 1),
        ("2", 2),
    ]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("output=${sed}", "sed"),
        ("output=${oc.env:NOT_SET_ANYWHERE}", "NOT_SET_ANYWHERE"),
        ("-m seed=0,1 output=${seed}", "holds for the whole run"),
        ("+hydra.sweeper.params.experiment=demo", "neither studies"),
        ("--config-name absent", "no absent.yaml"),
    ],
)
def test_a_mistake_is_named(workspace, words, message):
    result = workspace.run(*words.split())
    assert (result.status, result.err.count("\n"), result.fits) == (2, 1, 0)
    assert message in result.err


@pytest.mark.slow
def test_partial_and_convert(workspace):
    workspace.write(
        "conf/algorithm/nested.yaml",
        """
_target_: sklearn.pipeline.make_pipeline
_convert_: all
_args_:
  - _target_: sklearn.preprocessing.FunctionTransformer
    func: {_target_: numpy.multiply, _partial_: true, _args_: [0]}
  - {_target_: sklearn.tree.DecisionTreeClassifier, _convert_: partial}
""",
    )
    workspace.write("conf/algorithm/late.yaml", "defaults: [toy, _self_]\n_partial_: true")
    assert workspace.run("algorithm=nested,late,toy").status == 0
    late, nested, toy = ([r["macro_auc"] for r in workspace.rows()[i : i + 3]] for i in (0, 3, 6))
    assert nested == ["0.5"] * 3
    assert late == toy


@pytest.mark.slow
@pytest.mark.parametrize("word", ["experiment=usual", "+experiment=usual"])
def test_hydras_usual_experiment_file(workspace, word):
    workspace.write(
        "conf/experiment/usual.yaml",
        """# @package _global_
defaults:
  - override /dataset: toy
  - override /algorithm: toy
seed: 7
output: mine
algorithm:
  alpha: 3.0
cv: {folds: 2}
hydra:
  sweeper:
    params: {scaling: "none,standard"}
""",
    )
    assert workspace.run("-cd", "conf", word, "seed=8", defaults=()).fits == 4
    assert {
        (r["dataset"], r["variant"], r["seed"], r["scaling"]) for r in workspace.rows("mine")
    } == {("toy", "alpha=3.0", "8", scaling) for scaling in ("none", "standard")}


@pytest.mark.slow
def test_another_primary_config(workspace):
    text = "defaults: [config, _self_, override algorithm: toy, override dataset: toy]\n"
    workspace.write("conf/mine.yaml", text + "cv: {folds: 2}\nalgorithm: {alpha: 2.0}")
    result = workspace.run("--config-path", "conf", "--config-name", "mine", defaults=())
    assert (result.status, result.fits, workspace.rows()[0]["variant"]) == (0, 2, "alpha=2.0")


@pytest.mark.slow
def test_the_output_has_the_config_and_the_overrides(workspace):
    workspace.run("-m", "algorithm.alpha=1,2")
    assert [(job["algorithm"]["alpha"], job["cv"]["folds"]) for job in saved(workspace)] == [
        (1, 3),
        (2, 3),
    ]
    overrides = yaml.safe_load((workspace.path / "out/.hydra/overrides.yaml").read_text())
    assert overrides == [*workspace.DEFAULTS[2:], "algorithm.alpha=1,2"]


@pytest.mark.slow
def test_a_title_is_declared_in_the_config_and_not_inherited(workspace):
    workspace.write("conf/algorithm/heir.yaml", "defaults: [mlknn, _self_]")
    workspace.write("conf/algorithm/titled.yaml", "defaults: [mlknn, _self_]\n_title_: My kNN")
    workspace.run("algorithm=heir,mlknn,titled")
    assert [row["title"] for row in workspace.rows()[::3]] == ["heir", "ML-kNN", "My kNN"]


@pytest.mark.slow
@pytest.mark.parametrize("in_a_config", [False, True])
def test_where_there_is_no_slurm_the_run_says_so(workspace, monkeypatch, in_a_config):
    monkeypatch.setenv("PATH", "")
    if in_a_config:
        workspace.write("conf/config.yaml", "defaults: [override hydra/launcher: submitit_slurm]")
    result = workspace.run(*[] if in_a_config else ["hydra/launcher=submitit_slurm"])
    assert (result.status, result.err.count("\n")) == (2, 1)
    assert "there is no SLURM here" in result.err


def test_a_printed_command_can_be_pasted():
    assert as_command("report", "my out", system="posix") == "report 'my out'"
    assert (
        as_command("report", r"out\a", r"my out\R&D", system="nt") == r'report out\a "my out\R&D"'
    )
