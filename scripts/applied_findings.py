"""The questions that are put to the suite `applied`. They were fixed before its first run."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from scripts.entries import OF_THE_PAPERS, default_entries
from scripts.loss_ratios import log_ratios, ratio_table, ratio_tests
from sence_bench.analysis.leaderboard import Leaderboard
from sence_bench.analysis.options import ReportOptions
from sence_bench.analysis.ranking import mean_over_metrics, standings
from sence_bench.analysis.statistics import N_RESAMPLES
from sence_bench.api.leaderboard import load_leaderboard
from sence_bench.report.table import Cell, Line, Table, line, p_value, to_markdown, untitled

_CONTROL = "ensemble"
_N_LEADERS = 10  # the lines of a table that shows only its head
_MOST_TIMES_THE_BEST = 1.15  # the aim for the ensemble's loss on every set


def applied_answers(board: Leaderboard, earlier: Sequence[Leaderboard]) -> Iterator[str]:
    """Headings and paragraphs. ``earlier`` are the suites whose ranks may carry over."""
    yield "### Does the ensemble beat every tuned rival?"
    yield from _against_tuned_rivals(board)
    yield "### Where does it lose most?"
    yield _behind_the_best(board)
    yield "### Do the ranks of the earlier suites carry over?"
    yield _agreement(board, earlier)
    yield "### Which places do SENCE, LIFT and LLRD take?"
    yield _places_of_the_papers(board)
    yield "### Who is best on rare labels?"
    yield _leaders_by(board.suite, "tail_ap")
    yield "### Whose probabilities can be trusted?"
    yield _leaders_by(board.suite, "brier")
    yield _leaders_by(board.suite, "log_loss")


def rank_correlation(first: pd.DataFrame, second: pd.DataFrame) -> tuple[float, float, float]:
    """Spearman's correlation of the methods' mean ranks in two suites, and its 95% interval.

    Each table has ranks, by data set and method. Each suite's data sets are resampled.
    """
    generator = np.random.RandomState(0)

    def resampled_orders(ranks: pd.DataFrame) -> pd.DataFrame:
        draws = generator.randint(len(ranks), size=(N_RESAMPLES, len(ranks)))
        means = ranks.to_numpy()[draws].mean(axis=1)
        return pd.DataFrame(means, columns=ranks.columns).round(9).rank(axis=1)

    correlations = resampled_orders(first).corrwith(resampled_orders(second), axis=1)
    low, high = correlations.quantile([0.025, 0.975])
    return first.mean().round(9).corr(second.mean().round(9), method="spearman"), low, high


def _against_tuned_rivals(board: Leaderboard) -> Iterator[str]:
    names = default_entries(board)
    pairs = [(names[_CONTROL], names[name]) for name in names if name.endswith("_tuned")]
    logs = [log_ratios(board.rankings, *pair).dropna() for pair in pairs]
    signs = [test.sign for test in ratio_tests(logs, board.rankings[0].alpha)]
    yield (
        f"Its loss is significantly lower than that of {signs.count(-1)} of the {len(pairs)}, "
        f"and significantly higher than that of {signs.count(1)}."
    )
    yield to_markdown(ratio_table(board.rankings, pairs)).strip()


def _behind_the_best(board: Leaderboard) -> str:
    own = default_entries(board)[_CONTROL]
    others = board.standings.index.drop(own)
    logs = pd.DataFrame({other: log_ratios(board.rankings, own, other) for other in others})
    ratios = np.exp(logs.max(axis=1)).sort_values(ascending=False)
    lines = [
        line(dataset, str(logs.loc[dataset].idxmax()), f"{ratio:.3f}")
        for dataset, ratio in ratios.items()
    ]
    caption = (
        "The ensemble's loss as a multiple of that of the best other method on each set. It is "
        f"over 1 on {(ratios > 1).sum()} of {len(ratios)} sets, and over {_MOST_TIMES_THE_BEST} on "
        f"{(ratios > _MOST_TIMES_THE_BEST).sum()}. The best of {len(others)} is picked after the "
        "fact, which flatters it, so there is no test."
    )
    return _markdown(caption, ["Data set", "The best other method", "Loss ratio"], lines, 2)


def _agreement(board: Leaderboard, earlier: Sequence[Leaderboard]) -> str:
    lines = []
    for other in earlier:
        shared = board.standings.index.intersection(other.standings.index)
        here = _ranks_among(board, shared)
        there = _ranks_among(other, shared)
        correlation, low, high = rank_correlation(here, there)
        gains = there.mean() - here.mean()
        lines.append(
            line(
                other.suite,
                f"{gains.idxmax()} ({gains.max():+.1f})",
                f"{gains.idxmin()} ({gains.min():+.1f})",
                str(len(shared)),
                f"{correlation:.2f} ({low:.2f} to {high:.2f})",
            )
        )
    caption = (
        f"Spearman's correlation of the mean ranks on {board.suite} with those on another suite, "
        "among the methods that both have. Its interval is from a bootstrap of both suites' sets."
    )
    header = ["Suite", "Gains most ranks", "Loses most ranks", "Methods", "Correlation (95%)"]
    return _markdown(caption, header, lines, 3)


def _ranks_among(board: Leaderboard, methods: pd.Index) -> pd.DataFrame:
    """Data sets by methods: the ranks among these methods alone, as a mean over the metrics."""
    return mean_over_metrics(ranking.ranks[methods].rank(axis=1) for ranking in board.rankings)


def _places_of_the_papers(board: Leaderboard) -> str:
    entries = board.standings[board.standings["algorithm"].isin(OF_THE_PAPERS)]
    lines = [
        line(str(method), str(entry["place"]), _mean_rank_text(entry), f"{entry['gap']:.1%}")
        for method, entry in entries.iterrows()
    ]
    header = ["Method", "Place", "Mean rank (95%)", "Gap to the best"]
    return _markdown(f"Among {len(board.standings)} methods.", header, lines)


def _leaders_by(suite: str, metric: str) -> str:
    board = load_leaderboard([], suite, ReportOptions(metrics=[metric]))
    (ranking,) = board.rankings
    own = default_entries(board)[_CONTROL]
    tests = ranking.wilcoxon_against(own)
    table = standings([ranking])
    lines = []
    for method in table.index[:_N_LEADERS].union([own], sort=False):
        test = tests.get((own, method))
        against = Cell("–") if test is None else Cell(p_value(test.p), bold=bool(test.sign))
        mean = f"{ranking.means[method].mean():.4f}"
        lines.append(line(method, _mean_rank_text(table.loc[method]), mean, against))
    caption = (
        f"The leaders by {ranking.metric.in_sentence}, of the {len(table)} methods that have it, "
        f"on the {len(ranking.datasets)} sets where they all do. p is Wilcoxon's against the "
        "ensemble, with Holm's correction over all the others."
    )
    return _markdown(caption, ["Method", "Mean rank (95%)", "Mean", "p"], lines)


def _mean_rank_text(standing: pd.Series) -> str:
    return "{mean:.1f} ({low:.1f} to {high:.1f})".format(**standing)


def _markdown(caption: str, header: list[str], lines: list[Line], n_text_columns: int = 1) -> str:
    return to_markdown(Table("", caption, header, untitled(lines), [], n_text_columns)).rstrip()
