"""A suite's shipped ranking, with the user's methods placed in it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from sence_bench.analysis.leaderboard import Leaderboard, make_leaderboard
from sence_bench.analysis.options import ReportOptions
from sence_bench.analysis.study import compare_folds
from sence_bench.results.folds_file import folds_file, read_folds
from sence_bench.results.shipped import with_shipped


def load_leaderboard(outputs: Sequence[Path], suite: str, options: ReportOptions) -> Leaderboard:
    rows, notes = with_shipped(read_folds(outputs), suite)
    comparison = compare_folds(rows, [], replace(options, shipped=suite), notes)
    return make_leaderboard(comparison, suite, [str(path) for path in outputs])


def draw_leaderboard(outputs: Sequence[Path], suite: str, options: ReportOptions) -> None:
    """Write the page and the Markdown, and print the table."""
    leaderboard = load_leaderboard(outputs, suite, options)

    # Matplotlib is slow to import, and bad input should not wait for it.
    from sence_bench.report import leaderboard as views
    from sence_bench.report.files import show

    homes = [folds_file(path).parent for path in outputs]
    directory = options.output or Path(*homes[:1], "leaderboard")
    page = views.write_leaderboard(directory, leaderboard)
    table = views.leaderboard_table(leaderboard, narrow=True)
    show([table], views.leaderboard_answer(leaderboard), leaderboard.notes, page)
