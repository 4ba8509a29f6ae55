"""``sence-bench compare``: the same tests, tables and diagrams for anybody's table of scores."""

from collections.abc import Sequence
from pathlib import Path

from sence_bench.cli.report_options import Parser


def main(argv: Sequence[str]) -> int:
    options = _parser().parse_args(argv)

    from sence_bench.analysis.score_file import read_scores

    scores = read_scores(options.scores, options.lower_is_better)

    from sence_bench.analysis.comparison import Comparison, find_method
    from sence_bench.report.files import write_report
    from sence_bench.report.significance_tables import friedman_table, rank_table
    from sence_bench.report.terminal import show

    control = options.control and find_method(options.control, scores.methods)
    comparison = Comparison(scores, options.alpha, control or None)
    output = options.output or Path(f"{options.scores.stem}_report")
    answer = write_report(output, options.scores.name, comparison)
    tables = [table for table in (rank_table(comparison), friedman_table(comparison)) if table]
    show(tables, answer, comparison.notes, output / "index.html")
    return 0


def _parser() -> Parser:
    parser = Parser(
        prog="sence-bench compare",
        description="Rank and test the methods in a table of scores. It may be wide (data sets "
        "by methods) or long (columns dataset, method and score), and its "
        "cells may read 0.271 or 0.271±0.042.",
    )
    parser.add_argument("scores", type=Path, help="a CSV or TSV file")
    parser.add_argument(
        "--control", metavar="NAME", help="also test the others against this method"
    )
    parser.add_argument("--lower-is-better", action="store_true", help="the scores are losses")
    parser.add_argument("--output", type=Path, metavar="DIR", help="default: ./NAME_report")
    parser.add_alpha()
    return parser
