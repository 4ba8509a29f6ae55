"""The guide, followed as it is printed."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from scripts.verification import verify
from sence_bench import load_results
from sence_bench._utils import resources
from sence_bench.config.files import Configs
from sence_bench.results.folds_file import rewrite

CHECKOUT = Path(__file__).parents[2]
GUIDE = (CHECKOUT / "docs/guide.md").read_text("utf-8")
FILES = dict(re.findall(r"`([\w/]+\.(?:py|yaml|tex))`:\n\n```\w+\n(.*?)```", GUIDE, re.S))
COMMANDS = [shlex.split(line) for line in re.findall(r"^```sh\n(.*?)^```", GUIDE, re.S | re.M)]
# All commands share one process, since importing takes longer than they do.
PROGRAM = """
import json, sys
import sence_bench.cli

assert sence_bench.__file__.startswith(sys.argv[1]), sence_bench.__file__
sys.exit(any(sence_bench.cli.main(words) for words in json.loads(sys.argv[2])))
"""


def write_files(directory):
    for name, text in FILES.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(text, "utf-8")


@pytest.mark.slow
def test_from_an_installed_wheel_to_a_compiled_table(tmp_path, real_data):
    site, home = tmp_path / "site", tmp_path / "home"
    options = ["--no-deps", "--no-build-isolation", "--no-index", "--no-compile", "--target", site]
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", *options, CHECKOUT], check=True)
    write_files(home)
    n_steps = [words[0] for words in COMMANDS].index("pdflatex")
    run, *others = (words[1:] for words in COMMANDS[:n_steps])
    steps = json.dumps([[*run, "dataset=flags,emotions,birds", "n_jobs=1"], *others])
    environment = {**os.environ, "PYTHONPATH": str(site)}
    command = [sys.executable, "-c", PROGRAM, str(site), steps]
    subprocess.run(command, cwd=home, env=environment, check=True)

    folds = load_results(home / "out").folds
    assert (set(folds.algorithm), len(list(home.rglob("*.npz")))) == ({"ridge"}, 30)
    assert folds.macro_auc.mean() > 0.7
    table = (home / "paper/tables/scores.tex").read_text("utf-8")
    assert "ML-kNN & LLSF & Kernel ridge$^\\S$ & Ours" in table
    assert (table.count(r"$\pm$") == 1 + 4 * 3 * 2, "missing" in table) == (True, False)
    assert "Ridge" in (home / "out/leaderboard/leaderboard.md").read_text("utf-8")
    assert all((home / name).is_file() for name in re.findall(r"`(paper/.*?)`", GUIDE))
    if shutil.which("pdflatex"):
        subprocess.run(COMMANDS[n_steps], cwd=home, check=True)
        assert (home / "main.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.slow
def test_the_other_runs(workspace):
    write_files(workspace.path)
    for words in (words for words in COMMANDS if "output=sweep" in words):
        assert workspace.run(*words[2:], "cv.folds=2", defaults=()).status == 0
    rows = workspace.rows("sweep")
    assert [(row["algorithm"], row["base_learner"], row["variant"]) for row in rows[::2]] == [
        ("bayes", "", ""),
        ("binary_relevance", "lda", ""),
        ("mlknn", "", ""),
        ("ridge", "", ""),
        ("ridge", "", "alpha=10.0"),
    ]
    assert min(float(row["macro_auc"]) for row in rows) > 0.65


@pytest.mark.slow
def test_a_contribution_is_verified_and_then_shipped(workspace, monkeypatch):
    """``core`` is made of two toy sets here, and the toy method is its only one."""
    write_files(workspace.path)
    workspace.write_data("more.arff", seed=1)
    workspace.write("conf/dataset/more.yaml", "defaults: [file, _self_]\npath: more.arff\n")
    suite = "settings: {cv.folds: 2}\nblocks: [{dataset: [toy, more], algorithm: toy}]"
    workspace.write("conf/experiment/core.yaml", suite)
    words = ("-cd", "conf", "-cd", "my_conf", "experiment=core")
    workspace.run("output=results/core", defaults=words)
    workspace.run("algorithm=ridge", defaults=words)
    sent = workspace.path / "results/core/contributed/ridge"
    shutil.move("my_conf", sent)

    def faults(change=list):
        shutil.copy("out/folds.csv", sent)
        rewrite(sent / "folds.csv", change)
        workspace.forget_modules()
        configs = Configs([workspace.path / "conf"])
        return "\n".join(verify(workspace.path / "results", configs, True, ["ridge"]))

    assert "coverage was 0.0000000" in faults(lambda rows: [r | {"coverage": 0.0} for r in rows])
    assert "cover 1 of the 2 data sets" in faults(lambda rows: rows[:2])
    assert "toy is unfinished: 1 of 2 folds" in faults(lambda rows: rows[:3])
    assert "folds are not the same" in faults(lambda rows: [r | {"fold_hash": "0"} for r in rows])
    assert "does not describe" in faults(lambda rows: [r | {"params": {"alpha": 2}} for r in rows])
    assert faults() == ""
    monkeypatch.setattr(resources, "RESULTS_DIR", workspace.path / "results")
    assert set(load_results(shipped="core").folds.algorithm) == {"toy", "ridge"}
    (sent / "experiment").mkdir()
    assert "could change the suite" in faults()
