"""How the findings name a leaderboard's entries, and print their standing."""

import pandas as pd

from sence_bench.analysis.leaderboard import Leaderboard

OF_THE_PAPERS = ("sence", "sence_tuned", "lift", "lift_tuned", "llrd")
N_LEADERS = 10  # the lines of a table that shows only its head


def default_entries(board: Leaderboard) -> dict[str, str]:
    """Each algorithm's shipped entry at its defaults."""
    entries = board.comparison.entries.loc[board.standings.index[~board.standings["is_own"]]]
    return {entry.algorithm: entry.method for entry in entries.itertuples() if not entry.variant}


def mean_rank_text(standing: pd.Series) -> str:
    return "{mean:.1f} ({low:.1f} to {high:.1f})".format(**standing)
