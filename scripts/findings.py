"""Answer the leaderboard's questions from the suites' folds, and write results/findings.md.

The pairs of methods and the tests were chosen before `holdout` was run. Those of `applied` alone
are in applied_findings.py.
"""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from scripts.applied_findings import applied_answers
from scripts.entries import OF_THE_PAPERS, default_entries
from scripts.loss_ratios import ratio_table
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
from sence_bench.results.shipped import OURS, SHAPED_OURS, SUITES, is_complete, suite_algorithms

_LABEL_SPECIFIC = ("sence", "lift", "dela", "clif")
_GENERAL = ("random_forest", "forest_per_label", "lightgbm", "boomer", "mlp")

_OF_TODAY = ("lightgbm", "extra_trees", "random_forest", "boomer", "rbf_svm", "logistic", "mlp")
_TUNED = (
    "lightgbm",
    "extra_trees",
    "rbf_svm",
    "logistic",
    "mlp",
    "mlknn",
    "llsf",
    "wrap",
    "lift",
    "sence",
)
_STRONG = (*_OF_TODAY, *(f"{name}_tuned" for name in _OF_TODAY if name in _TUNED))
_TREES = ("lightgbm", "lightgbm_tuned", "extra_trees", "extra_trees_tuned")
_QUESTIONS: dict[str, list[tuple[str, str]]] = {
    "How far behind LOOStack are today's rivals?": [
        *product(_STRONG, ["loo_stack_forest"]),
        *product(_STRONG, ["loo_stack"]),
    ],
    "What does the ensemble gain?": [
        *product(["ensemble"], ["loo_stack_forest", "loo_stack", *_TREES])
    ],
    "What does tuning buy?": [(f"{name}_tuned", name) for name in _TUNED],
    "Where do SENCE, LIFT and LLRD stand against forests and boosting?": [
        *product(OF_THE_PAPERS, _TREES)
    ],
}

_PREFACE = """# What the leaderboard shows

`scripts/findings.py` computes this page from the suites' `folds.csv`. It has two kinds of table.

**Loss ratios.** A ratio of 0.95 means that the first method has 5% less loss than the second. It is
a geometric mean over the data sets and the five metrics that need no threshold, where the loss of a
gain is 1 − its value. It leaves out genbase, whose losses are nearly 0, any other loss of 0, and
the sets on which either method passed a limit. The interval is from a bootstrap of the sets. p is
Wilcoxon's over the sets, with Holm's correction over the lines of that table.

**Counts by metric.** A cell such as 9–4 counts the data sets on which the first method is better,
and those on which it is worse. The test is Wilcoxon's, with Holm's correction over the metrics of
that line and none across lines. Hamming loss and F1 also measure a method's threshold.

In both, bold is significant at {alpha:g} (two-sided), and a passed limit counts as the worst score.
A method marked \\* is a reconstruction, and one marked § chooses settings on its training fold.
LOOStack and the ensemble are this project's own."""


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
            escape_markdown(SHAPED_OURS[board.suite]),
        ]
        if board.suite == "applied":
            earlier = [other for other in leaderboards if other.suite in ("holdout", "core")]
            parts += applied_answers(board, earlier)
        parts += [
            *_ratios(board),
            "### Do label-specific features beat forests, boosting and a plain network?",
            *_answer(board, general),
        ]
        if "dela" in algorithms:
            parts += ["### Does DELA beat its own MLP?", *_answer(board, [("dela", "mlp")])]
        parts += ["### Where does LOOStack lose?", *_answer(board, others)]
        parts += _lost_sets(board, "loo_stack")
        if "ensemble" in default_entries(board):
            parts += ["### Where does the ensemble lose?", *_lost_sets(board, "ensemble")]
    return "\n\n".join(parts) + "\n"


def _rankings(board: Leaderboard) -> list[Ranking]:
    """On the metrics that the questions were asked of, before the suites were run."""
    by_name = {ranking.metric.name: ranking for ranking in board.comparison.rankings}
    return [by_name[name] for name in USUAL_METRICS if name in by_name]


def _ratios(board: Leaderboard) -> Iterator[str]:
    names = default_entries(board)
    for question, pairs in _QUESTIONS.items():
        if planned := _planned(board, pairs):
            yield f"### {question}"
        if run := [(names[a], names[b]) for a, b in planned if a in names and b in names]:
            yield to_markdown(ratio_table(board.rankings, run)).strip()
        yield from _absent(board, planned)


def _planned(board: Leaderboard, pairs: Sequence[tuple[str, str]]) -> list[tuple[str, str]]:
    return [pair for pair in pairs if set(pair) <= set(suite_algorithms(board.suite))]


def _absent(board: Leaderboard, pairs: Sequence[tuple[str, str]]) -> Iterator[str]:
    wanted = dict.fromkeys(name for pair in pairs for name in pair)
    names = default_entries(board)
    if absent := [name for name in wanted if name not in names]:
        yield f"Not yet run on all sets, and so missing from this answer: {listed(absent, 40)}."


def _answer(board: Leaderboard, pairs: Sequence[tuple[str, str]]) -> Iterator[str]:
    names = default_entries(board)
    planned = _planned(board, pairs)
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
    yield from _absent(board, planned)


def _lost_sets(board: Leaderboard, algorithm: str) -> Iterator[str]:
    """For each metric, the data sets on which a rival beats this method of ours."""
    own = default_entries(board).get(algorithm)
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
    try:
        suites = filter(is_complete, SUITES)
        page = findings_page([load_leaderboard([], suite, ReportOptions()) for suite in suites])
        if (RESULTS_DIR / "noise").is_dir():
            page += "\n" + noise_section(read_folds([RESULTS_DIR / "noise"]))
        (RESULTS_DIR / "findings.md").write_bytes(page.encode())
    except (InputError, OSError) as error:
        parser.exit(2, f"error: {error}\n")
    print(RESULTS_DIR / "findings.md")
