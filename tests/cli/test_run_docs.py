"""The manual's examples, run as they are printed."""

import re
import shlex
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from nbclient import NotebookClient

from sence_bench.cli import main
from sence_bench.results.columns import FOLD_COLUMNS

DOCS = Path(__file__).parents[2] / "docs"


def page(name):
    return (DOCS / name).read_text(encoding="utf-8")


def examples(name, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page(name), re.S | re.M)


@pytest.mark.slow
def test_own_study_and_grid(workspace):
    study, grid, listed = examples("running.md", "yaml")
    workspace.write("conf/experiment/mine.yaml", study)
    workspace.write("conf/algorithm/lift_tuned.yaml", grid)
    shown = workspace.run("-cd", "conf", "experiment=mine", "--cfg", "job", defaults=()).out
    assert (shown.count("folds: 5"), shown.count("shuffle: false")) == (6, 2)
    workspace.run("algorithm=lift_tuned", "cv.folds=2", "algorithm.tuning.folds=2")
    assert all("base_learner.C" in row["tuned"] for row in workspace.rows())
    workspace.write("conf/algorithm/listed.yaml", f"defaults: [lift, _self_]\n{listed}")
    assert workspace.run("algorithm=listed", "cv.folds=2").status == 0


@pytest.mark.slow
def test_the_format_page_has_every_column_and_reads_the_records(workspace, capsys):
    assert all(f"`{column}`" in page("results-format.md") for column in FOLD_COLUMNS)
    workspace.run()
    exec(examples("results-format.md", "python")[0], {})
    assert capsys.readouterr().out.count("toy toy") == 3


def test_the_example_of_an_estimator_learns():
    printed = []
    exec(examples("methods.md", "python")[0], {"print": printed.append})
    assert printed[0]["macro_auc"] > 0.8


@pytest.mark.slow
@pytest.mark.parametrize("name", ["../README.md", "python.md"])
def test_the_example_of_a_comparison_and_a_model(workspace, name):
    printed = []
    exec(examples(name, "python")[0], {"print": printed.append})
    assert printed[0]["macro_auc"].min() > 0.8
    assert list(printed[1].columns) == [f"digit_{digit}" for digit in range(10)]


@pytest.mark.slow
def test_the_tutorial_runs_and_its_model_has_learned(tmp_path):
    notebook = nbformat.read(DOCS / "tutorial.ipynb", 4)
    check = "assert (model.predict(new).values == pd.DataFrame(suits)[390:].values).mean() > 0.85"
    notebook.cells.append(nbformat.v4.new_code_cell(check))
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": str(tmp_path)}}).execute()
    assert (tmp_path / "out/report/index.html").exists()


def test_the_readme_quotes_the_leaderboard_as_it_stands():
    quoted = re.findall(r"^\| \d+ \|.*", (DOCS / "../README.md").read_text("utf-8"), re.M)
    board = (DOCS / "../results/applied/leaderboard/leaderboard.md").read_text("utf-8")
    assert quoted
    assert [line for line in quoted if f"\n{line}" not in board] == []


@pytest.mark.slow
def test_from_a_table_of_tags_to_predictions(workspace):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(140, 2)), columns=["tempo", "crowd"])
    truth = pd.DataFrame({"live": table["crowd"] > 0, "rock": table["tempo"] > 0})
    tags = truth.apply(lambda row: "|".join(row.index[row]), axis=1)
    table.assign(tags=tags)[:100].to_csv("my.csv", index=False)
    table[100:].to_csv("new.csv", index=False)
    for command in "".join(examples("own-data.md", "sh")).splitlines():
        words = shlex.split(command)[1:]
        assert main([*words, "cv.folds=2"] if words[0] == "run" else words) == 0
    predicted = pd.read_csv("out/predictions.csv")[["live", "rock"]]
    assert (predicted.to_numpy() == truth[100:].to_numpy()).mean() > 0.85
