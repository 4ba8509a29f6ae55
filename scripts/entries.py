"""The names under which a leaderboard shows the algorithms that the findings ask about."""

from sence_bench.analysis.leaderboard import Leaderboard


def default_entries(board: Leaderboard) -> dict[str, str]:
    """Each algorithm's shipped entry at its defaults."""
    entries = board.comparison.entries.loc[board.standings.index[~board.standings["is_own"]]]
    return {entry.algorithm: entry.method for entry in entries.itertuples() if not entry.variant}
