"""``sence-bench report``: tables, tests, figures and one page, from folds.csv alone."""

from collections.abc import Sequence
from pathlib import Path

from sence_bench.analysis.options import CHOICES, ReportOptions
from sence_bench.cli.report_options import Parser
from sence_bench.results.shipped import SHIPPED


def main(argv: Sequence[str]) -> int:
    given = vars(_parser().parse_intermixed_args(argv))
    paths = given.pop("results")
    given["rename"] = given["rename"] or None
    shipped = ReportOptions.read(**given).shipped

    from sence_bench.api.results import load_results

    load_results(*paths, shipped=shipped).report(**given)
    return 0


def _parser() -> Parser:
    parser = Parser(
        prog="sence-bench report",
        description="Draw tables, tests, figures and one page from folds.csv, without fitting.",
    )
    parser.add_argument(
        "results", nargs="*", type=Path, help="directories that hold a folds.csv, or such files"
    )
    parser.add_argument(
        "--shipped",
        metavar="A,B",
        help=f"add the results that come with the package: {', '.join(SHIPPED)}; several suites "
        "are pooled",
    )
    parser.add_argument(
        "--control",
        metavar="NAME",
        help="the method that the others are tested against (default: yours, with --shipped; else "
        "sence, llrd or the first)",
    )
    parser.add_argument(
        "--output", type=Path, metavar="DIR", help="default: report/ beside the first folds.csv"
    )
    parser.add_argument(
        "--t-test",
        choices=CHOICES["t_test"],
        help="'corrected' allows for overlapping training sets (default: paired, as in the papers, "
        "unless the folds are repeated)",
    )
    parser.add_argument("--alpha", help="the significance level (default: 0.05)")
    parser.add_argument("--options", metavar="FILE", help="a YAML file with any of these options")
    tables = parser.add_argument_group("tables")
    for name, default in (("methods", "all"), ("datasets", "all"), ("metrics", "the usual eight")):
        purpose = f"those to show, in this order (default: {default})"
        tables.add_argument(f"--{name}", metavar="A,B", help=purpose)
    tables.add_argument(
        "--rename",
        action="append",
        default=[],
        metavar="OLD=NEW",
        help="show a method, data set or metric under another name; may be repeated",
    )
    tables.add_argument("--methods-as", choices=CHOICES["methods_as"], help="default: rows")
    tables.add_argument("--digits", metavar="N", help="after the decimal point (default: 3)")
    tables.add_argument(
        "--text-width", metavar="PT", help="of your LaTeX document's text (default: 345)"
    )
    tables.add_argument(
        "--ranks-by",
        metavar="KEY",
        help="also rank within bands of the data sets' labels, rows, features or density, or at "
        "each value of a setting or parameter",
    )
    tables.add_argument(
        "--labels", choices=CHOICES["labels"], help="those to show first (default: commonest)"
    )
    return parser
