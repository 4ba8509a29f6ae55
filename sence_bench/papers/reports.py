"""Reports that follow the papers' conventions, with the published values where there are any."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from sence_bench.analysis.comparison import Comparison, choose_controls
from sence_bench.analysis.entries import Conventions
from sence_bench.analysis.scoreboard import Scoreboard, make_scoreboard
from sence_bench.analysis.selection import Selection
from sence_bench.papers.published import (
    PAPER_ALGORITHMS,
    PAPER_VARIANTS,
    published_datasets,
    published_table,
)
from sence_bench.report.answer import Answer
from sence_bench.report.options import ReportOptions
from sence_bench.results.folds_file import Fold, read_folds, read_stability

_ORDER = (
    *("sence", "sence_g", "sence_k", "llrd", "mlfe", "ml2", "reliab", "lplc", "lift", "llsf"),
    *("mlsf", "liftace", "wrap", "rakel", "clr", "msvr", "mlknn", "binary_relevance"),
    *("classifier_chain", "label_powerset", "kernel_ridge"),
)
_CONTROLS = ("sence", "llrd")
_UNAVAILABLE = "nus_wide_c"
_UNEQUAL_RATIOS = (
    "As in the paper, SENCE has four times as many clusters as LIFT. At equal ratio LIFT ties it "
    "in most tests; see the study equal_ratio."
)


@dataclass(frozen=True)
class Report:
    """What the terminal shows of a report."""

    answer: Answer
    notes: list[str]
    page: Path


def compare_folds(
    folds: Sequence[Fold],
    stability: Sequence[Fold],
    options: ReportOptions,
    notes: Sequence[str] = (),
) -> tuple[Comparison, Scoreboard]:
    """The scores and their rankings, and the entries behind them. Nothing is drawn."""
    conventions = Conventions(_ORDER, _dataset_order, PAPER_VARIANTS)
    selection = Selection(options.methods, options.datasets, options.metrics, options.rename)
    board = make_scoreboard(folds, stability, selection, conventions)
    notes = [*notes, _UNEQUAL_RATIOS] if _is_the_main_study(board) else notes
    scores = replace(board.scores, decimals=options.digits, notes=[*notes, *board.scores.notes])
    board = replace(board, scores=scores)
    present = [entry.algorithm.lower() for entry in board.entries]
    wanted = options.control or next(
        (a for a in _CONTROLS if a in present), board.entries[0].algorithm
    )
    control, t_test_controls = choose_controls(board.entries, wanted)
    comparison = Comparison(
        board.scores,
        options.alpha,
        control,
        t_test_controls,
        corrected=options.t_test == "corrected",
        published_f=_published_f() if _is_the_main_study(board) else {},
        always_ranked=board.scores.methods
        if options.methods
        else [control] * bool(options.control),
    )
    return comparison, board


def draw_report(
    folds: Sequence[Fold],
    stability: Sequence[Fold],
    options: ReportOptions,
    directory: Path,
    title: str,
    notes: Sequence[str] = (),
) -> Report:
    """Write the page, the tables and the figures into ``options.output`` or else the directory."""
    directory = options.output or directory
    comparison, board = compare_folds(folds, stability, options, notes)

    # Matplotlib is slow to import, and neither bad input nor ``compare_folds`` should wait for it.
    from sence_bench.papers.fidelity import fidelity_sections
    from sence_bench.report.drawing import style
    from sence_bench.report.files import write_report

    with style():
        further = fidelity_sections(board)
    answer = write_report(directory, title, comparison, board, further, options)
    return Report(answer, comparison.notes, directory / "index.html")


def compare_study(directory: Path, metrics: Sequence[str]) -> tuple[Comparison, Scoreboard]:
    """``compare_folds`` for one stored study, with the default options."""
    paths = [directory]
    return compare_folds(read_folds(paths), read_stability(paths), ReportOptions(metrics=metrics))


def _dataset_order(names: list[str], algorithms: set[str]) -> list[str]:
    """As in the paper. The study behind one of its tables keeps a place for the unavailable set."""
    for table in ("tables_3_4", "table_6", "table_7"):
        same_methods = algorithms == {row["algorithm"] for row in published_table(table)}
        if same_methods and {*names, _UNAVAILABLE} == set(published_datasets(table)):
            return published_datasets(table)
    paper = published_datasets("table_2")
    return [name for name in paper if name in names] if set(names) <= set(paper) else names


def _is_the_main_study(board: Scoreboard) -> bool:
    """Whether these are the SENCE paper's methods, with its parameters, on its data sets."""
    algorithms = sorted(entry.algorithm for entry in board.entries)
    return (
        algorithms == sorted(PAPER_ALGORITHMS)
        and all(entry.is_default for entry in board.entries)
        and board.scores.datasets == published_datasets("table_2")
    )


def _published_f() -> dict[str, str]:
    return {row["metric"]: row["friedman_f"] for row in published_table("table_5")}
