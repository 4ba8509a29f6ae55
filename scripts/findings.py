"""Answer the leaderboard's questions from the suites' folds, and write results/findings.md.

The pairs of methods were chosen before the suites were run.
"""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from scripts.noisy_labels import noise_section
from sence_bench._utils.errors import InputError
from sence_bench._utils.resources import RESULTS_DIR
from sence_bench._utils.wording import counted, listed
from sence_bench.analysis.leaderboard import Leaderboard
from sence_bench.analysis.options import ReportOptions
from sence_bench.analysis.ranking import Ranking
from sence_bench.analysis.statistics import wilcoxon_holm
from sence_bench.api.leaderboard import load_leaderboard
from sence_bench.metrics import USUAL_METRICS
from sence_bench.report.table import Cell, Table, escape_markdown, line, to_markdown, untitled
from sence_bench.results.folds_file import read_folds
from sence_bench.results.shipped import OURS, SUITES, suite_algorithms

_LABEL_SPECIFIC = ("sence", "lift", "dela", "clif")
_GENERAL = ("random_forest", "forest_per_label", "lightgbm", "boomer", "mlp")

_PREFACE = """# What the leaderboard shows

`scripts/findings.py` computes this page from the suites' `folds.csv`. A cell such as 9–4 counts the
data sets on which the first method is better, and those on which it is worse. It is bold where
Wilcoxon's two-sided test over the sets is significant at {alpha:g}, with Holm's correction over the
metrics of that line. There is no correction across lines. A passed limit counts as the worst score.
A method marked \\* is a reconstruction, and one marked § chooses settings on its training fold.
Hamming loss and F1 judge a method's own predictions, and so also measure its threshold.

LOOStack is this project's own method, and [was designed](../docs/loo-stack.md#which-data-shaped-it)
on nine sets of `core` and four of `large`, or on other versions of them. That favours it there."""


@dataclass(frozen=True)
class Duel:
    """One method against another on one metric."""

    n_better: int
    n_worse: int
    sign: int  # 1 if the first is significantly better, −1 if worse, and else 0


def duels(rankings: Sequence[Ranking], first: str, second: str) -> list[Duel]:
    """One for each metric."""
    pairs = [(r.gains[first].to_numpy(), r.gains[second].to_numpy()) for r in rankings]
    tests = wilcoxon_holm(pairs, rankings[0].alpha)
    leads = [ranking.ranks[second] - ranking.ranks[first] for ranking in rankings]
    return [
        Duel(int((lead > 0).sum()), int((lead < 0).sum()), test.sign)
        for lead, test in zip(leads, tests, strict=True)
    ]


def findings_page(leaderboards: Sequence[Leaderboard]) -> str:
    parts = [_PREFACE.format(alpha=leaderboards[0].rankings[0].alpha)]
    for board in leaderboards:
        algorithms = suite_algorithms(board.suite)
        general = list(product(_LABEL_SPECIFIC, _GENERAL))
        others = [("loo_stack", name) for name in algorithms if name != "loo_stack"]
        parts += [
            f"## {board.suite}: {counted(len(board.comparison.datasets), 'data set')}",
            "### Do label-specific features beat forests, boosting and a plain network?",
            *_answer(board, general),
        ]
        if "dela" in algorithms:
            parts += ["### Does DELA beat its own MLP?", *_answer(board, [("dela", "mlp")])]
        parts += ["### Where does LOOStack lose?", *_answer(board, others), *_lost_sets(board)]
    return "\n\n".join(parts) + "\n"


def _rankings(board: Leaderboard) -> list[Ranking]:
    """On the metrics that the questions were asked of, before the suites were run."""
    by_name = {ranking.metric.name: ranking for ranking in board.comparison.rankings}
    return [by_name[name] for name in USUAL_METRICS if name in by_name]


def _names(board: Leaderboard) -> dict[str, str]:
    """Each algorithm's shipped entry at its defaults."""
    entries = board.comparison.entries.loc[board.standings.index[~board.standings["is_own"]]]
    return {entry.algorithm: entry.method for entry in entries.itertuples() if not entry.variant}


def _answer(board: Leaderboard, pairs: Sequence[tuple[str, str]]) -> Iterator[str]:
    names = _names(board)
    planned = [pair for pair in pairs if set(pair) <= set(suite_algorithms(board.suite))]
    results = {
        (names[first], names[second]): duels(_rankings(board), names[first], names[second])
        for first, second in planned
        if first in names and second in names
    }
    if results:
        signs = [duel.sign for own in results.values() for duel in own]
        caption = (
            f"In {counted(len(signs), 'test')}, the first method is significantly better in "
            f"{signs.count(1)} and significantly worse in {signs.count(-1)}."
        )
        lines = [
            line(*pair, *(Cell(f"{d.n_better}–{d.n_worse}", bold=bool(d.sign)) for d in own))
            for pair, own in results.items()
        ]
        header = ["Method", "Against", *(ranking.metric.title for ranking in _rankings(board))]
        yield to_markdown(Table("duels", caption, header, untitled(lines), [], 2)).rstrip()
    if absent := [a for a in dict.fromkeys(a for pair in planned for a in pair) if a not in names]:
        yield f"Not yet run on all sets, and so missing from this answer: {listed(absent, 40)}."


def _lost_sets(board: Leaderboard) -> Iterator[str]:
    """For each metric, the sets on which a method of others is better than LOOStack."""
    own = _names(board).get("loo_stack")
    if not own:
        return
    algorithms = board.comparison.entries["algorithm"]
    rivals = [name for name in board.standings.index if algorithms[name] not in OURS]
    items = []
    for ranking in _rankings(board):
        losses = []
        for dataset, ranks in ranking.ranks[[own, *rivals]].iterrows():
            if ranks.min() < ranks[own]:
                losses.append(f"{dataset} ({ranks.idxmin()})")
        text = f"By {ranking.metric.in_sentence}: {', '.join(losses) or 'none'}."
        items.append(f"- {escape_markdown(text)}")
    yield "The sets on which a method that is not ours is better, each with the best such method:"
    yield "\n".join(items)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.parse_args()
    suites = [suite for suite in SUITES if (RESULTS_DIR / suite).is_dir()] or SUITES
    try:
        page = findings_page([load_leaderboard([], suite, ReportOptions()) for suite in suites])
        if (RESULTS_DIR / "noise").is_dir():
            page += "\n" + noise_section(read_folds([RESULTS_DIR / "noise"]))
        (RESULTS_DIR / "findings.md").write_bytes(page.encode())
    except (InputError, OSError) as error:
        parser.exit(2, f"error: {error}\n")
    print(RESULTS_DIR / "findings.md")
