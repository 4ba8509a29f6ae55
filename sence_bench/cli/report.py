"""``sence-bench report``: tables, tests, figures and one page, from folds.csv alone."""

from collections.abc import Sequence
from pathlib import Path

from sence_bench.cli.report_options import Parser
from sence_bench.errors import InputError
from sence_bench.metric_table import METRICS


def main(argv: Sequence[str]) -> int:
    options = _parser().parse_intermixed_args(argv)
    metrics = [name.strip() for name in options.metrics.split(",")]
    if unknown := [name for name in metrics if name not in METRICS]:
        raise InputError(f"no metric {unknown[0]!r}; choose from {', '.join(METRICS)}")

    from sence_bench.analysis.comparison import compare_results
    from sence_bench.analysis.folds import folds_file
    from sence_bench.analysis.results import load_results

    results = load_results(options.results, metrics)
    corrected = options.t_test == "corrected"
    comparison = compare_results(results, options.control, options.alpha, corrected)

    from sence_bench.report.files import write_report
    from sence_bench.report.terminal import show

    homes = [folds_file(path).parent for path in options.results]
    output = options.output or homes[0] / "report"
    title = " + ".join(dict.fromkeys(home.resolve().name for home in homes))
    answer = write_report(output, title, comparison, results)
    show([], answer, comparison.notes, output / "index.html")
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
