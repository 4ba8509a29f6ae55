"""A suite's shipped ranking, with the user's methods placed in it."""

from collections.abc import Sequence
from pathlib import Path

import yaml

from sence_bench._utils.resources import CONF_DIR
from sence_bench.analysis.leaderboard import Leaderboard, Suite, make_leaderboard
from sence_bench.papers.reports import compare_folds
from sence_bench.report.options import ReportOptions
from sence_bench.results.folds_file import folds_file
from sence_bench.results.limits import read_with_limits
from sence_bench.results.shipped import contributed_to, set_beside, shipped_directory


def load_leaderboard(outputs: Sequence[Path], suite: str, options: ReportOptions) -> Leaderboard:
    directory = shipped_directory(suite)
    shipped = [directory, *contributed_to(directory)]
    rows, notes = set_beside(read_with_limits(outputs), read_with_limits(shipped), suite)
    _, board = compare_folds(rows, [], options, notes)
    study = yaml.safe_load((CONF_DIR / "experiment" / f"{suite}.yaml").read_bytes())
    limits = study["settings"]["timeout"], study["settings"]["memory_gib"]
    rules = Suite(suite, list(map(str, shipped)), *limits, study["blocks"][0]["algorithm"])
    return make_leaderboard(board, rules, options.alpha)


def draw_leaderboard(outputs: Sequence[Path], suite: str, options: ReportOptions) -> None:
    """Write the page and the Markdown, and print the table."""
    leaderboard = load_leaderboard(outputs, suite, options)

    # Matplotlib is slow to import, and bad input should not wait for it.
    from sence_bench.report import leaderboard as views
    from sence_bench.report.terminal import show

    homes = [folds_file(path).parent for path in outputs]
    directory = options.output or Path(*homes[:1], "leaderboard")
    page = views.write_leaderboard(directory, leaderboard)
    table = views.leaderboard_table(leaderboard, narrow=True)
    show([table], views.leaderboard_answer(leaderboard), leaderboard.notes, page)
