"""What the leaderboard answers to the field's open questions, by pairs chosen before its runs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from sence_bench._utils.wording import counted, listed
from sence_bench.analysis.leaderboard import Leaderboard
from sence_bench.analysis.ranking import Ranking
from sence_bench.analysis.statistics import holm, rank_rows, wilcoxon
from sence_bench.analysis.wording import in_sentence
from sence_bench.report.plain_text import escape_markdown, to_markdown
from sence_bench.report.table import Cell, Table, line, untitled

_LABEL_SPECIFIC = ("sence", "lift", "dela", "clif")
_GENERAL = ("random_forest", "forest_per_label", "lightgbm", "boomer", "mlp")
_OURS = ("loo_stack", "loo_stack_forest")

_PREFACE = """# What the leaderboard shows

`scripts/findings.py` computes this page from the suites' `folds.csv`. A cell such as 9–4 counts the
data sets on which the first method is better, and those on which it is worse. It is bold where
Wilcoxon's two-sided test over the sets is significant at {alpha:g}, with Holm's correction over the
metrics of that line. There is no correction across lines. A passed limit counts as the worst score.
A method marked \\* is a reconstruction.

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
    counts, tests = [], []
    for ranking in rankings:
        pair = ranking.means[:, [ranking.methods.index(first), ranking.methods.index(second)]]
        pair = pair if ranking.metric.higher_is_better else -pair
        ours, theirs = rank_rows(pair, higher_is_better=True).T
        counts.append((int((ours < theirs).sum()), int((ours > theirs).sum())))
        tests.append(wilcoxon(*pair.T))
    adjusted = holm([p for _, p in tests])
    return [
        Duel(*count, int(np.sign(balance)) if p < rankings[0].alpha else 0)
        for count, (balance, _), p in zip(counts, tests, adjusted, strict=True)
    ]


def findings_page(leaderboards: Sequence[Leaderboard]) -> str:
    parts = [_PREFACE.format(alpha=leaderboards[0].rankings[0].alpha)]
    for board in leaderboards:
        general = list(product(_LABEL_SPECIFIC, _GENERAL))
        others = [("loo_stack", name) for name in board.suite.algorithms if name != "loo_stack"]
        parts += [
            f"## {board.suite.name}: {counted(len(board.datasets), 'data set')}",
            "### Do label-specific features beat forests, boosting and a plain network?",
            *_answer(board, general),
        ]
        if "dela" in board.suite.algorithms:
            parts += ["### Does DELA beat its own MLP?", *_answer(board, [("dela", "mlp")])]
        parts += ["### Where does LOOStack lose?", *_answer(board, others), *_lost_sets(board)]
    return "\n\n".join(parts) + "\n"


def _names(board: Leaderboard) -> dict[str, str]:
    """Each algorithm's shipped entry at its defaults."""
    return {c.algorithm: c.name for c in board.contenders if not c.variant and not c.is_own}


def _answer(board: Leaderboard, pairs: Sequence[tuple[str, str]]) -> Iterator[str]:
    names = _names(board)
    planned = [pair for pair in pairs if set(pair) <= set(board.suite.algorithms)]
    results = {
        (names[first], names[second]): duels(board.rankings, names[first], names[second])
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
        header = ["Method", "Against", *(ranking.metric.title for ranking in board.rankings)]
        yield to_markdown(Table("duels", caption, header, untitled(lines), [], 2)).rstrip()
    if absent := [a for a in dict.fromkeys(a for pair in planned for a in pair) if a not in names]:
        yield f"Not yet run on all sets, and so missing from this answer: {listed(absent, 40)}."


def _lost_sets(board: Leaderboard) -> Iterator[str]:
    """For each metric, the sets on which a method of others is better than LOOStack."""
    if not (own := _names(board).get("loo_stack")):
        return
    rivals = [c.name for c in board.contenders if c.algorithm not in _OURS]
    items = []
    for ranking in board.rankings:
        losses = []
        for dataset, row in zip(ranking.datasets, ranking.ranks, strict=True):
            ranks = dict(zip(ranking.methods, row, strict=True))
            if ranks[best := min([own, *rivals], key=ranks.__getitem__)] < ranks[own]:
                losses.append(f"{dataset} ({best})")
        text = f"By {in_sentence(ranking.metric)}: {', '.join(losses) or 'none'}."
        items.append(f"- {escape_markdown(text)}")
    yield "The sets on which a method that is not ours is better, each with the best such method:"
    yield "\n".join(items)
