"""``sence-bench leaderboard``: the shipped ranking, with the user's methods placed in it."""

from collections.abc import Sequence
from pathlib import Path

from sence_bench.analysis.options import ReportOptions
from sence_bench.cli.report_options import Parser
from sence_bench.results.shipped import SUITES


def main(argv: Sequence[str]) -> int:
    parser = Parser(
        prog="sence-bench leaderboard",
        description="Rank the methods whose results come with the package, and yours among them. "
        "Nothing is fitted.",
        epilog="To get your own: sence-bench run experiment=core algorithm=my_method output=out",
    )
    parser.add_argument("results", nargs="*", type=Path, help="directories that hold a folds.csv")
    parser.add_argument(
        "--suite",
        metavar="A,B",
        help=f"one or more of {', '.join(SUITES)} (default: that of your results, or the first)",
    )
    parser.add_argument("--methods", metavar="A,B", help="by any printed name (default: all)")
    parser.add_argument("--datasets", metavar="A,B", help="data sets or domains (default: all)")
    parser.add_argument("--hide-tuned", action="store_true", help="leave out the tuned entries")
    parser.add_argument("--control", metavar="NAME", help="to test against (default: your method)")
    parser.add_argument(
        "--metrics", metavar="A,B", help="to rank by (default: the five that need no threshold)"
    )
    parser.add_alpha()
    parser.add_argument(
        "--text-width", metavar="PT", help="of your LaTeX document's text (default: 345)"
    )
    parser.add_argument(
        "--output",
        type=Path,
        metavar="DIR",
        help="default: leaderboard/ beside the first folds.csv, or else in the working directory",
    )
    given = vars(parser.parse_intermixed_args(argv))
    paths = given.pop("results")
    suite = given.pop("suite")
    with_tuned = not given.pop("hide_tuned")
    options = ReportOptions.read(**given)

    from sence_bench.api.leaderboard import draw_leaderboard

    draw_leaderboard(paths, suite, options, with_tuned)
    return 0
