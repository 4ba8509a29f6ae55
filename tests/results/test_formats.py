"""``format_1/`` and ``format_2/`` are the outputs of past runs. Never regenerate them."""

import csv
import math
import shutil
from pathlib import Path

import pytest

from sence_bench import evaluate, load_results
from sence_bench._utils.errors import InputError
from sence_bench.cli import main
from sence_bench.results.folds_file import read_rows, rewrite
from sence_bench.results.records import Store

FIXTURES = sorted(Path(__file__).parent.glob("format_*"))
COMMITTED = sorted(Path(__file__).parents[2].glob("results/*/folds.csv"))


def cells(file):
    with file.open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))


def save(file, rows):
    with file.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.DictWriter(stream, rows[0])
        writer.writeheader()
        writer.writerows(rows)


@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda path: path.name)
def test_its_records_open_and_give_its_rows(fixture):
    rows = {(row["algorithm"], row["fold"]): row for row in read_rows(fixture / "folds.csv")}
    paths = list(fixture.glob("records/*/*.npz"))
    assert len(paths) == len(rows) > 0
    for path in paths:
        record = Store(fixture / "records").read(path.stem)
        row = rows[record.meta["job"]["method"]["algorithm"], record.meta["fold"]]
        metrics = evaluate(record.truth, record.scores, record.predictions)
        assert metrics == pytest.approx({name: row[name] for name in metrics})


@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda path: path.name)
@pytest.mark.slow
def test_a_report_reads_it_and_a_run_adds_to_it(workspace, fixture):
    shutil.copytree(fixture, workspace.path / "out")
    assert main(["report", "out"]) == 0
    assert "digits" in (workspace.path / "out/report/index.html").read_text(encoding="utf-8")
    before = workspace.rows()
    assert workspace.run().status == 0
    assert len(workspace.rows()) == len(before) + 3
    for old, new in zip(before, workspace.rows(), strict=False):
        assert old | {"format_version": "2"} == {name: new[name] for name in old}


def test_a_whole_number_is_written_as_it_is_read_back(tmp_path):
    copy = Path(shutil.copy(min(COMMITTED, key=lambda file: file.stat().st_size), tmp_path))
    rewrite(copy, lambda rows: [rows[0] | {"tie_effect": 0}])
    assert [row["tie_effect"] for row in cells(copy)] == ["0.0"]


@pytest.mark.parametrize("file", COMMITTED, ids=lambda path: path.parent.name)
@pytest.mark.slow
def test_a_committed_file_is_written_back_whole(file, tmp_path):
    copy = Path(shutil.copy(file, tmp_path))
    rewrite(copy, lambda rows: rows)
    for old, new in zip(cells(file), cells(copy), strict=True):
        assert old | {"format_version": "2"} == {name: new[name] for name in old}
        assert new["title"]


@pytest.mark.slow
def test_format_1_and_new_rows_are_paired(workspace, capsys):
    shutil.copytree(FIXTURES[0], workspace.path / "out")
    old = workspace.rows()[0]
    words = ["dataset=digits", "algorithm=toy", f"cv.folds={old['n_folds']}"]
    assert workspace.run(*words).status == 0
    assert main(["report", "out", "--control", "toy"]) == 0
    assert "not paired" not in (workspace.path / "out/report/tables/win_tie_loss.csv").read_text()


@pytest.mark.slow
def test_any_set_of_metrics_and_unknown_columns_are_kept(workspace):
    workspace.run()
    rows = workspace.rows()
    for row in rows:
        del row["coverage"]
        row.update(later_metric="-0.25", remark="=fine")
    save(workspace.path / "out/folds.csv", rows)
    results = load_results("out")
    assert results.folds["later_metric"].tolist() == [-0.25] * 3
    assert math.isnan(results.means(["coverage", "jaccard"])["coverage"].item())
    workspace.run("seed=1")
    kept = [(row["later_metric"], row["remark"], row["coverage"]) for row in workspace.rows()[:3]]
    assert kept == [("-0.25", "=fine", "")] * 3


@pytest.mark.slow
def test_an_unknown_setting_is_refused(workspace):
    workspace.run()
    save(workspace.path / "out/folds.csv", [{**row, "cv.groups": "a"} for row in workspace.rows()])
    with pytest.raises(InputError, match=r"line 1: 'cv\.groups' is a setting"):
        load_results("out")


@pytest.mark.slow
def test_label_names_are_written_once_and_read_for_every_row(workspace):
    workspace.run()
    assert [row["label_names"] for row in workspace.rows()] == ['["y0", "y1", "y2"]', "", ""]
    assert set(load_results("out").folds["label_names"]) == {'["y0", "y1", "y2"]'}
