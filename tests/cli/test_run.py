import json
import re
import subprocess
import sys

import pytest

from sence_bench.api import progress
from sence_bench.cli import main
from sence_bench.results.columns import FOLD_COLUMNS


@pytest.mark.slow
def test_the_main_job_beside_the_published_values(workspace, real_data):
    result = workspace.run("dataset=flags", "algorithm=llsf,lplc,mlknn", defaults=())
    rows = workspace.rows()
    unused = ("imported", "chooses_settings", "own_metrics")
    assert (result.status, len(rows)) == (0, 30)
    assert list(rows[0]) == [c for c in FOLD_COLUMNS if "." not in c and c not in unused]
    mean = sum(float(row["hamming_loss"]) for row in rows[:10]) / 10
    assert re.search(rf"Hamming loss ↓ +{mean:.3f} ± 0\.\d+  0\.278 ± 0\.042", result.out)
    assert result.out.count("published") == 2
    assert max(map(len, result.out.splitlines())) <= 80
    assert len({row["split"] for row in rows}) == 1


@pytest.mark.slow
def test_a_sweep_over_sence_records_its_parameters_and_diagnostics(workspace):
    words = ["algorithm=sence,lift", "algorithm.ratio=0.1,0.4", "-m", "algorithm.n_clusterings=1,5"]
    assert workspace.run(*words).status == 0
    rows = workspace.rows()
    assert {(row["algorithm"], row["variant"]) for row in rows} == {
        *(("lift", variant) for variant in ("", "ratio=0.4")),
        *(("sence", variant) for variant in ("", "ratio=0.1", "n_clusterings=1")),
        ("sence", "n_clusterings=1, ratio=0.1"),
    }
    assert len(rows) == 18
    assert all(bool(row["em_rounds"]) == (row["algorithm"] == "sence") for row in rows)
    assert {row["base_learner"] for row in rows} == {"svm"}


@pytest.mark.slow
def test_base_learners_are_swept_only_for_methods_that_have_one(workspace):
    words = ["algorithm=toy,binary_relevance", "base_learner=knn,cart", "base_learner.max_depth=2"]
    assert workspace.run(*words).fits == 3
    assert [(row["base_learner"], row["variant"]) for row in workspace.rows()[::3]] == [
        ("cart", "base_learner.max_depth=2"),
        ("knn", ""),
        ("", ""),
    ]
    workspace.run("algorithm=rakel", "output=rakel")
    assert workspace.rows("rakel")[0]["base_learner"] == "logistic"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("algorithm=senze", "no algorithm 'senze' (did you mean sence?); choose from"),
        ("dataset=Yeast", "did you mean yeast?"),
        ("base_learner=tree", "choose from cart, cart_merged, forest"),
        ("experiment=paper", "no experiment 'paper'"),
        ("algorithm.alpah=1", "toy has no parameter 'alpah' (did you mean alpha?)"),
        ("+algorithm.alpah=1", "toy has no parameter 'alpah'"),
        ("-m algorithm=toy,lift algorithm.ratio=0.1,7", "ratio must be a number above 0"),
        ("algorithm=lift base_learner=knn base_learner.n_neighbors=0", "'n_neighbors' parameter"),
        ("algorithm.tuning.metric=f1", "no metric 'f1'"),
        ("algorithm.tuning.grid.beta=[1]", "its parameters are alpha"),
        ("algorithm.tuning.grid.alpha=1", "must be a list"),
        ("algorithm.tuning={grid:{alpha:[1,2]},folds:40}", "too few for 40 inner folds"),
        ("algorithm._target_=no_such.Thing", "no parameter '_target_'"),
        ("cv.fold=5", "did you mean cv.folds?"),
        ("cv.folds=1", "cv.folds must be a whole number of at least 2"),
        ("cv.folds=46", "45 rows, too few for 46 folds"),
        ("cv.shuffle=no", "cv.shuffle must be one of True, False"),
        ("scaling=zscore", "one of 'minmax', 'none', 'standard'"),
        ("metrics.ties=loose", "one of 'strict', 'matlab'"),
        ("seed=-1", "seed must be"),
        ("seed=", "needs a value"),
        ("seed=0,1", "add -m"),
        ("-m seed=range(0,1000) cv.seed=range(0,1000)", "the limit is 100,000"),
        ("-m seed=interval(0,1)", "give a list of values"),
        ("-m n_jobs=1,2", "one value"),
        ("n_jobs=0", "n_jobs must be"),
        ("dataset.path=absent.arff", "absent.arff"),
        ("dataset.lables=3", "lables"),
        ("dataset.labels=[a,b", "not closed"),
        ("-m dataset.labels=2,3", "both called toy"),
        ("dataset=nus_wide_c", "nus_wide_c"),
        ("output=toy.arff", "is a file"),
        ("emotions", "not of the form key=value"),
        ("--resume", "unrecognized arguments"),
        ("--config-dir nowhere", "no such directory"),
        ("hydra/launcher=slurm", "submitit_slurm"),
        ("hydra/sweeper=optuna", "not supported"),
    ],
)
def test_a_mistake_gets_one_line_before_any_fit(workspace, words, message):
    result = workspace.run(*words.split())
    assert (result.status, result.fits, result.err.count("\n")) == (2, 0, 1)
    assert message in result.err


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("alpha: 1", "needs a line '_target_"),
        ("", "needs a line '_target_"),
        ("- a\n- b", "algorithm/broken.yaml"),
        ("_target_: toy_method.Toy\n\talpha: 1", "line 2"),
        ("_target_: toy_method.Tyo", "cannot import toy_method.Tyo"),
        ("_target_: toy_method.Toy\nbeta: 1", "its parameters are alpha"),
        ("_target_: toy_method.Toy\nalpha: ${nothing}", "nothing"),
        ("defaults: [absent]", "absent"),
        ("_target_: sklearn.linear_model.Ridge", "decision_function or predict_proba"),
    ],
)
def test_a_mistake_in_a_config_gets_one_line(workspace, text, message):
    workspace.write("conf/algorithm/broken.yaml", text)
    result = workspace.run("algorithm=broken")
    assert (result.status, result.err.count("\n")) == (2, 1)
    assert message in result.err


@pytest.mark.slow
def test_a_users_file_wins_over_ours_and_is_not_passed_off_as_the_papers(workspace):
    workspace.write("conf/algorithm/lift.yaml", "_target_: sence_bench.LIFT\nratio: 0.3")
    workspace.write("conf/config.yaml", "seed: 4")
    workspace.run("algorithm=lift")
    assert {(row["variant"], row["seed"]) for row in workspace.rows()} == {("ratio=0.3", "4")}


@pytest.mark.slow
def test_a_config_may_refer_to_the_seed(workspace):
    workspace.edit("conf/algorithm/toy.yaml", "alpha: 1.0", "random_state: ${seed}")
    workspace.run("-m", "seed=1,2")
    params = [json.loads(row["params"]) for row in workspace.rows()[::3]]
    assert params == [{"random_state": 1}, {"random_state": 2}]


@pytest.mark.parametrize("name", ["données d'été (1), b", "2024", "1e3", "=1+1", "a${b}"])
def test_paths_and_names_are_taken_as_typed(workspace, name):
    workspace.write_data(f"{name}.arff")
    (workspace.path / name).mkdir()
    before = set(workspace.path.iterdir())
    assert workspace.run("dataset=file", f"dataset.path={name}.arff", f"output={name}").status == 0
    assert workspace.rows(name)[0]["dataset"] == ("'=1+1" if name == "=1+1" else name)
    assert {path.name for path in set(workspace.path.iterdir()) - before} == {"fits.log"}


@pytest.mark.slow
def test_a_range_has_no_rounding_error(workspace):
    workspace.run("-m", "algorithm.alpha=range(0.1,1.01,0.1)", "cv.folds=2")
    alphas = [json.loads(row["params"])["alpha"] for row in workspace.rows()[::2]]
    assert alphas == [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0]


def test_a_given_split_replaces_cross_validation(workspace):
    workspace.write_data("test.arff", n_rows=10, seed=1, n_missing=2)
    result = workspace.run("dataset.test_path=test.arff")
    (row,) = workspace.rows()
    assert (row["n_train"], row["n_test"], row["n_folds"]) == ("45", "10", "1")
    assert re.search(r"2 .*missing|missing.* 2", result.err)
    assert "nan" not in result.out


@pytest.mark.slow
def test_the_split_hash_is_equal_exactly_when_the_folds_are(workspace):
    workspace.run("-m", "seed=0,1", "cv.seed=0,1", "cv.shuffle=true,false")
    splits = {}
    for row in workspace.rows():
        splits.setdefault(row["split"], set()).add(row["shuffle"] == "True" and row["cv_seed"])
    assert sorted(map(str, splits.values())) == ["{'0'}", "{'1'}", "{False}"]


@pytest.mark.slow
def test_a_dry_run_lists_what_remains_and_writes_nothing(workspace):
    workspace.run()
    before = sorted(workspace.path.rglob("*"))
    result = workspace.run("-m", "algorithm.alpha=1,2", "dry_run=true")
    assert result.out.splitlines() == [
        "finished     3/3  toy on toy",
        "to fit       0/3  toy (alpha=2.0) on toy",
        "3 folds are finished, 3 remain to fit.",
    ]
    assert sorted(workspace.path.rglob("*")) == before


@pytest.mark.slow
def test_progress_is_plain_lines_in_a_log_and_a_bar_on_a_terminal(workspace, monkeypatch):
    monkeypatch.setattr(progress, "_LINE_SECONDS", 0)
    in_a_log = workspace.run().out
    assert re.search(r"^2/3 folds, 0:00:\d\d elapsed, about 0:00:\d\d left$", in_a_log, re.M)
    assert "\x1b" not in in_a_log
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    on_a_terminal = workspace.run("seed=1", "algorithm.fault='[/bold]'").out
    assert "━" in on_a_terminal
    assert "fault=[/bold]" in on_a_terminal


def test_the_version_is_printed(capsys):
    assert main(["--version"]) == 0
    assert re.fullmatch(r"sence-bench \d+\.\d+\.\d+\n", capsys.readouterr().out)


def test_help_loads_no_numerical_library():
    program = (
        "import sys; from sence_bench.cli import main; main(['run', '--help']);"
        "assert not {'numpy', 'hydra'} & set(sys.modules)"
    )
    shown = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True).stdout
    assert all(word in shown for word in (b"sence_paper", b"stratified", b"--config-dir"))
