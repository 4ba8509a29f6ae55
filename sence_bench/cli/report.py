"""``sence-bench report``: tables, tests, figures and one page, from folds.csv alone."""

from collections.abc import Sequence
from pathlib import Path

from sence_bench.cli.report_options import Parser
from sence_bench.metric_table import METRICS
from sence_bench.report.options import ReportOptions


def main(argv: Sequence[str]) -> int:
    given = _parser().parse_intermixed_args(argv)
    metrics = [name.strip() for name in given.metrics.split(",")]
    options = ReportOptions(given.control, metrics, given.t_test, given.alpha)

    from sence_bench.analysis.folds import folds_file, read_folds, read_stability
    from sence_bench.papers.reports import draw_report
    from sence_bench.report.terminal import show

    homes = [folds_file(path).parent for path in given.results]
    title = " + ".join(dict.fromkeys(home.resolve().name for home in homes))
    folds, stability = read_folds(given.results), read_stability(given.results)
    report = draw_report(folds, stability, options, given.output or homes[0] / "report", title)
    show([], report.answer, report.notes, report.page)
    return 0


def _parser() -> Parser:
    parser = Parser(
        prog="sence-bench report",
        description="Draw tables, tests, figures and one page from folds.csv, without fitting.",
    )
    parser.add_argument(
        "results", nargs="+", type=Path, help="directories that hold a folds.csv, or such files"
    )
    parser.add_argument(
        "--control",
        metavar="NAME",
        help="the method that the others are tested against (default: sence, llrd or the first)",
    )
    parser.add_argument(
        "--output", type=Path, metavar="DIR", help="default: report/ beside the first folds.csv"
    )
    parser.add_argument(
        "--metrics", default=",".join(METRICS), metavar="A,B", help="default: all eight"
    )
    parser.add_argument(
        "--t-test",
        choices=("paired", "corrected"),
        default="paired",
        help="'corrected' allows for overlapping training sets (default: paired, as in the papers)",
    )
    parser.add_alpha()
    return parser
