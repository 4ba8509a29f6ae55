"""``sence-bench compare``: the same tests, tables and diagrams for anybody's table of scores."""

import csv
from argparse import ArgumentTypeError, Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sence_bench.cli.report_options import Parser

if TYPE_CHECKING:
    from sence_bench.analysis.score_file import ScoreFile

_NAME_COLUMNS = {
    "method": "the column that names the methods; several are joined",
    "dataset": "the column that names the data sets",
    "metric": "the column that names the metrics",
    "fold": "a column to average over",
}


def main(argv: Sequence[str]) -> int:
    options = _parser().parse_args(argv)
    scores = _read(options)
    print(f"Read {options.scores} as:", *scores.reading, sep="\n  ", end="\n\n")

    from sence_bench.analysis.comparison import Comparison
    from sence_bench.analysis.names import find_method
    from sence_bench.report.files import show, write_report
    from sence_bench.report.significance_tables import friedman_table, rank_table

    methods = list(scores.folds["method"].unique())
    control = find_method(options.control, methods) if options.control else None
    datasets = list(scores.folds["dataset"].unique())
    comparison = Comparison(
        scores.folds,
        scores.metrics,
        datasets,
        options.alpha,
        control,
        scores.notes,
        scores.decimals,
    )
    output = options.output or Path(f"{options.scores.stem}_report")
    answer = write_report(output, options.scores.name, comparison, [options.scores])
    tables = [table for table in (rank_table(comparison), friedman_table(comparison)) if table]
    show(tables, answer, comparison.page_notes, output / "index.html")
    return 0


def _read(options: Namespace) -> "ScoreFile":
    from sence_bench.analysis.score_file import read_scores
    from sence_bench.analysis.score_layout import Choices

    choices = Choices(
        name_columns={axis: getattr(options, f"{axis}_column") for axis in _NAME_COLUMNS},
        columns=options.columns,
        columns_are=(options.columns_are or "").removesuffix("s"),
        ignore=options.ignore,
        keep=options.keep,
        minimize=options.minimize,
        maximize=options.maximize,
        higher_is_better=options.higher_is_better,
    )
    return read_scores(options.scores, choices, options.encoding, options.sheet)


def _parser() -> Parser:
    parser = Parser(
        prog="sence-bench compare",
        description="Rank and test the methods in a table of scores. It may be wide (data sets "
        "by methods) or long (columns dataset, method and score), and its "
        "cells may read 0.271 or 0.271±0.042.",
        epilog="NAMES are separated by commas, and * stands for any text.",
    )
    parser.add_argument("scores", type=Path, help="a CSV or TSV file, or a workbook")
    parser.add_argument(
        "--control", metavar="NAME", help="also test the others against this method"
    )
    parser.add_argument("--output", type=Path, metavar="DIR", help="default: ./NAME_report")
    parser.add_alpha()
    parser.add_argument(
        "--encoding",
        type=_encoding,
        default="utf-8-sig",
        help="of a text file, such as cp1252 (default: UTF-8)",
    )
    parser.add_argument("--sheet", metavar="NAME", help="of a workbook")
    names: dict[str, Any] = {"type": _names, "action": "extend", "default": [], "metavar": "NAMES"}

    better = parser.add_argument_group("which way is better")
    flags = better.add_mutually_exclusive_group()
    flag: dict[str, Any] = {"dest": "higher_is_better", "action": "store_const"}
    flags.add_argument("--lower-is-better", const=False, help="the scores are losses", **flag)
    flags.add_argument("--higher-is-better", const=True, help="they are not", **flag)
    better.add_argument("--minimize", help="the metrics on which lower is better", **names)
    better.add_argument("--maximize", help="the metrics on which higher is better", **names)

    layout = parser.add_argument_group("what the columns hold")
    layout.add_argument("--columns", help="the columns of scores", **names)
    layout.add_argument(
        "--columns-are", choices=[f"{axis}s" for axis in _NAME_COLUMNS], help="what they stand for"
    )
    for axis, purpose in _NAME_COLUMNS.items():
        layout.add_argument(f"--{axis}-column", help=purpose, **names)
    layout.add_argument("--ignore", help="columns or rows to leave out", **names)
    layout.add_argument("--keep", help="columns or rows to keep, whatever they look like", **names)
    return parser


def _encoding(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, UnicodeError):
        raise ArgumentTypeError(f"no encoding is named {name!r}") from None
    return name


def _names(text: str) -> list[str]:
    return [name.strip() for name in next(csv.reader([" ".join(text.split())]))]
