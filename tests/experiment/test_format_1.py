"""``format_1/`` is the output of an early run. It must always open; never regenerate it."""

import math
import shutil
from pathlib import Path

import pytest

from sence_bench.cli import main
from sence_bench.metrics import evaluate
from sence_bench.results.folds_file import read_rows
from sence_bench.results.records import Store

FIXTURE = Path(__file__).with_name("format_1")


def test_its_records_open_and_give_its_rows():
    rows = {(row["algorithm"], int(row["fold"])): row for row in read_rows(FIXTURE / "folds.csv")}
    paths = list(FIXTURE.glob("records/*/*.npz"))
    assert len(paths) == len(rows) == 6
    for path in paths:
        record = Store(FIXTURE / "records").read(path.stem)
        row = rows[record.meta["job"]["method"]["algorithm"], record.meta["fold"]]
        metrics = evaluate(record.truth, record.scores, record.predictions)
        assert metrics == pytest.approx({name: float(row[name]) for name in metrics})


def test_a_run_adds_to_it_and_a_report_reads_it(workspace):
    shutil.copytree(FIXTURE, workspace.path / "out")
    assert main(["report", "out"]) == 0
    assert "digits" in (workspace.path / "out/report/index.html").read_text(encoding="utf-8")
    before = read_rows(FIXTURE / "folds.csv")
    assert workspace.run().status == 0
    for old, new in zip(before, read_rows(workspace.path / "out/folds.csv"), strict=False):
        assert repr(old) == repr({name: new[name] for name in old})
        assert math.isnan(new["subset_accuracy"])
