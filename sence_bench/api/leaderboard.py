"""A suite's shipped ranking, with the user's methods placed in it."""

from collections.abc import Sequence
from pathlib import Path

from sence_bench.analysis.leaderboard import Leaderboard, make_leaderboard
from sence_bench.analysis.options import ReportOptions
from sence_bench.results.folds_file import folds_file, read_folds
from sence_bench.results.shipped import find_suite


def load_leaderboard(
    outputs: Sequence[Path], suite: str | None, options: ReportOptions, with_tuned: bool = True
) -> Leaderboard:
    own = read_folds(outputs)
    if suite is None:
        suite = find_suite(own)
    return make_leaderboard(own, suite, options, with_tuned)


def draw_leaderboard(
    outputs: Sequence[Path], suite: str | None, options: ReportOptions, with_tuned: bool
) -> None:
    """Write the page, the Markdown, the LaTeX and the figure, and print the tables."""
    leaderboard = load_leaderboard(outputs, suite, options, with_tuned)

    # Matplotlib is slow to import, and bad input should not wait for it.
    from sence_bench.report.leaderboard import publish

    homes = [folds_file(path).parent for path in outputs]
    directory = options.output or Path(*homes[:1], "leaderboard")
    publish(directory, leaderboard, outputs, options.text_width)
