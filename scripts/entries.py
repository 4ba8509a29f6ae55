"""How the findings name a leaderboard's entries."""

from sence_bench.analysis.leaderboard import Leaderboard

OF_THE_PAPERS = ("sence", "sence_tuned", "lift", "lift_tuned", "llrd")


def default_entries(board: Leaderboard) -> dict[str, str]:
    """Each algorithm's shipped entry at its defaults."""
    entries = board.comparison.entries.loc[board.standings.index[~board.standings["is_own"]]]
    return {entry.algorithm: entry.method for entry in entries.itertuples() if not entry.variant}
