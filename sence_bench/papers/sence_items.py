"""The SENCE paper's tables and figures under its own numbers, one at a time."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from sence_bench._utils.errors import InputError
from sence_bench.analysis.comparison import Comparison
from sence_bench.analysis.scoreboard import Scoreboard
from sence_bench.analysis.sweeps import find_sweeps
from sence_bench.papers.published import PAPER_METRICS
from sence_bench.papers.reports import compare_study
from sence_bench.report import significance_tables
from sence_bench.report.cd_diagram import cd_figure
from sence_bench.report.contents import explained
from sence_bench.report.drawing import picture, style
from sence_bench.report.files import picture_files, table_files
from sence_bench.report.score_tables import score_tables
from sence_bench.report.sensitivity import sweep_figure
from sence_bench.report.study_tables import dataset_table
from sence_bench.report.table import Table
from sence_bench.report.times import time_figure

_MAIN = ("sence_paper", PAPER_METRICS)
_STUDIES = {
    "table_6": ("sence_base_learners", ("hamming_loss", "one_error", "average_precision")),
    "table_7": ("sence_ablations", PAPER_METRICS),
    "figure_2": ("sence_sensitivity", ("hamming_loss", "ranking_loss")),
    "figure_3": ("sence_timing", PAPER_METRICS),
}


def study_of(item: str) -> str:
    return _STUDIES.get(item, _MAIN)[0]


def paper_files(root: Path, item: str) -> dict[str, bytes]:
    """The files of an item such as ``table_3`` or ``figure_1``, from the studies under ``root``."""
    study, metrics = _STUDIES.get(item, _MAIN)
    comparison, board = compare_study(root / study, metrics)
    files = {}
    if item.startswith("figure"):
        files = _figure(item, board, comparison)
    else:
        for table in _tables(item, board, comparison):
            files |= table_files(explained(table, board.scores))
    if not files:
        raise InputError(f"{root / study} does not yet hold the results that {item} needs")
    return files


def _tables(item: str, board: Scoreboard, comparison: Comparison) -> Iterator[Table]:
    if item == "post_hoc":
        yield from filter(None, [significance_tables.rank_table(comparison)])
        yield from filter(None, [significance_tables.win_tie_loss_table(comparison)])
        yield from significance_tables.pairwise_tables(comparison)
        return
    tables: list[Table | None] = [*score_tables(comparison, board.entries)]
    if item == "table_2":
        tables = [dataset_table(board)]
    elif item == "table_4":
        tables = tables[1:]
    elif item == "table_5":
        tables = [significance_tables.friedman_table(comparison)]
    yield from (replace(table, name=item) for table in tables[:1] if table)


def _figure(item: str, board: Scoreboard, comparison: Comparison) -> dict[str, bytes]:
    scores, control = board.scores, comparison.control
    with style():
        if item == "figure_1":
            rankings = [r for r in comparison.rankings if r.friedman and control in r.methods]
            figure = cd_figure(rankings, control) if rankings else None
        elif item == "figure_2":
            sweeps = find_sweeps(board.entries)
            figure = sweep_figure(scores, sweeps[0], scores.metrics) if sweeps else None
        else:
            figure = time_figure(board)
        return picture_files(picture(figure, item, "")) if figure else {}
