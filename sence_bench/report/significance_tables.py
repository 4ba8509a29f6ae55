"""Tables of ranks and tests."""

import math
from collections.abc import Callable
from dataclasses import replace
from itertools import permutations
from typing import Any

from sence_bench._utils.wording import counted, listed
from sence_bench.analysis.comparison import Comparison
from sence_bench.analysis.published import is_the_main_study, published_table
from sence_bench.analysis.ranking import PairedTests, Ranking, standings
from sence_bench.analysis.statistics import FEWEST_RESAMPLED, Difference, can_wilcoxon_reject
from sence_bench.metrics import METRICS
from sence_bench.report.score_tables import mark_of, rank_cell, tally
from sence_bench.report.table import Block, Cell, Table, line, p_value, untitled

_GUARD = "Where Friedman's test does not reject, no difference is marked."
_POWERLESS = "There are too few data sets for this test to find any difference significant."
_BOOTSTRAP = (
    f"An interval is from a bootstrap of the data sets, and needs {FEWEST_RESAMPLED} or more."
)
STANDING = ["Mean rank", "95% interval", "Gap to the best"]
STANDING_NOTES = [
    _BOOTSTRAP,
    "A gap to the best of 10% means that the best method's loss is a tenth lower, on average.",
]


def friedman_table(comparison: Comparison) -> Table | None:
    rankings, published = comparison.rankings, {}
    if is_the_main_study(comparison.entries, comparison.datasets):
        published = {row["metric"]: row["friedman_f"] for row in published_table("table_5")}
    if not any(ranking.friedman for ranking in rankings):
        return None
    header = ["Metric", "Methods", "Data sets", "F_F", "Critical value", "p", "Equal ranks"]
    lines, notes = [], ["F_F is Iman and Davenport's statistic."]
    for ranking in rankings:
        cells = ["–", "–", "–", "does not apply"]
        if test := ranking.friedman:
            f = "∞" if math.isinf(test.f) else f"{test.f:.4f}"
            verdict = "rejected" if ranking.rejects else "not rejected"
            cells = [f, f"{test.critical_f:.4f}", p_value(test.p), verdict]
        if published:
            cells.append(published.get(ranking.metric.name, "–"))
        lines.append(line(ranking.metric.title, *map(str, ranking.size), *cells))
    if any(ranking.friedman and math.isinf(ranking.friedman.f) for ranking in rankings):
        notes.append("∞: all data sets give the same order, and p is the exact chance of that.")
    if any(ranking.friedman and ranking.friedman.is_permuted for ranking in rankings):
        notes.append(
            "The verdict follows p, which comes from permuting each data set's ranks. The critical "
            "value is that of the F distribution, which is too lenient on small tables."
        )
    tests = [ranking.friedman for ranking in rankings if ranking.friedman]
    if any(test.has_ties and not test.is_permuted for test in tests):
        notes.append("The verdict follows p, which is corrected for ties. F_F is not.")
    if all(ranking.friedman and not ranking.can_friedman_reject for ranking in rankings):
        notes.append(_POWERLESS)
    if published:
        header.append("Published F_F")
        notes.append("The published values are for the paper's 18 data sets.")
    caption = f"Friedman's test at the {comparison.alpha:g} significance level."
    return Table("friedman", caption, header, untitled(lines), notes)


def rank_table(comparison: Comparison) -> Table | None:
    rankings = [ranking for ranking in comparison.rankings if min(ranking.size) > 1]
    if not rankings:
        return None
    control = comparison.control
    tested = [r for r in rankings if r.friedman and control in r.methods]

    def cell(ranking: Ranking, method: str) -> Cell:
        is_tested = ranking in tested and method in ranking.methods
        test = ranking.bonferroni_dunn(str(control), method) if is_tested else None
        return replace(rank_cell(ranking, method), mark=mark_of(test))

    def cd_cell(ranking: Ranking, cd: Callable[[Ranking], float]) -> Cell:
        return Cell(f"{cd(ranking):.4f}" if ranking.friedman else "–", mark="")

    lines = [line(m, *(cell(r, m) for r in rankings)) for m in comparison.methods]
    notes = []
    if any(ranking.friedman for ranking in rankings):
        cds = (cd_cell(ranking, lambda r: r.nemenyi_cd) for ranking in rankings)
        lines.append(line("CD, Nemenyi", *cds, rule_above=True))
    if tested:
        lines.append(
            line("CD, Bonferroni–Dunn", *(cd_cell(r, lambda r: r.control_cd) for r in rankings))
        )
        notes = [
            f"•/∘: {control} is significantly better/worse (Bonferroni–Dunn, at "
            f"{comparison.alpha:g}). CD is the critical difference. {_GUARD}"
        ]
    header = ["Method", *(ranking.metric.title for ranking in rankings)]
    return Table("ranks", "Average ranks; 1 is the best.", header, untitled(lines), notes)


def ranks_by_table(
    comparison: Comparison, by_value: dict[str, Comparison], where: str = "at each value"
) -> Table | None:
    """A block of average ranks for each value of a swept setting, or each band of data sets."""
    blocks = []
    for value, own in by_value.items():
        if len(own.methods) < 2 or not any(ranking.datasets for ranking in own.rankings):
            continue
        rankings = own.rankings
        lines = [line(m, *(rank_cell(r, m) for r in rankings)) for m in own.methods]
        lines.append(line("Data sets", *(str(r.size[1]) for r in rankings), rule_above=True))
        if any(ranking.friedman for ranking in rankings):
            p_values = (p_value(r.friedman.p) if r.friedman else "–" for r in rankings)
            lines.append(line("Friedman's p", *p_values))
        blocks.append(Block(value, lines))
    header = ["Method", *(metric.title for metric in comparison.metrics)]
    caption = f"Average ranks {where}, over the data sets that its methods share; 1 is the best."
    return Table("ranks_by", caption, header, blocks, blocks_are="Setting") if blocks else None


def pairwise_tables(comparison: Comparison) -> list[Table]:
    """Nemenyi's test, and Wilcoxon's: against a control that was named, or else of all pairs."""
    rankings = [ranking for ranking in comparison.rankings if min(ranking.size) > 1]
    control, nemenyi, wilcoxon = comparison.named_control, {}, {}
    if not comparison.is_crowded:
        nemenyi = {ranking: ranking.nemenyi for ranking in rankings if ranking.friedman}
    if control:
        wilcoxon = {r: r.wilcoxon_against(control) for r in rankings if control in r.methods}
    elif not comparison.is_crowded:
        wilcoxon = {ranking: ranking.wilcoxon for ranking in rankings}

    tables = []
    if nemenyi:
        notes = [_GUARD]
        if all(ranking.nemenyi_cd > len(ranking.methods) - 1 for ranking in nemenyi):
            notes.append(_POWERLESS)
        tables.append(_pairs(comparison, "nemenyi", "Nemenyi's test: p-values.", nemenyi, notes))
    if wilcoxon:
        n_tests = max(map(len, wilcoxon.values()))
        family = f"the {counted(n_tests, 'comparison')} with {control}" if control else "all pairs"
        caption = f"Wilcoxon's signed-rank test: p-values, adjusted by Holm's method over {family}."
        notes = [] if control or n_tests == 1 else [_GUARD]
        if not any(can_wilcoxon_reject(r.size[1], n_tests, r.alpha) for r in wilcoxon):
            notes.append(_POWERLESS)
        tables.append(_pairs(comparison, "wilcoxon", caption, wilcoxon, notes))
    return tables


def standings_table(comparison: Comparison) -> Table | None:
    """Mean ranks and gaps, for stored results on several data sets.

    Only built-in metrics count, since the gap needs to know a metric's best possible value.
    """
    rankings = [r for r in comparison.main_rankings if r.metric.name in METRICS and min(r.size) > 1]
    if not rankings or comparison.entries.empty:
        return None
    lines = [line(row.Index, *standing_cells(row)) for row in standings(rankings).itertuples()]
    caption = f"Mean rank over {listed(r.metric.in_sentence for r in rankings)}; 1 is the best."
    return Table("standings", caption, ["Method", *STANDING], untitled(lines), STANDING_NOTES)


def standing_cells(row: Any) -> list[str]:
    return [f"{row.mean:.2f}", _interval(row, ".1f"), f"{100 * row.gap:.1f}%"]


def differences_table(comparison: Comparison, method: str) -> Table | None:
    """One method against each other. There is a p only if it was named as the control."""
    is_named, blocks = method == comparison.named_control, []
    signed = f"+.{comparison.decimals}f"
    for ranking in comparison.rankings:
        if min(ranking.size) < 2 or method not in ranking.methods:
            continue
        tests = ranking.wilcoxon_against(method) if is_named else {}
        lines = []
        for row in ranking.differences(method).itertuples():
            mean = "–" if math.isnan(row.mean) else f"{row.mean:{signed}}"
            cells = [f"{row.wins}/{row.ties}/{row.losses}", mean, _interval(row, signed)]
            p = [_p_cell(tests[method, row.Index])] if is_named else []
            lines.append(line(row.Index, *cells, *p))
        blocks.append(Block(ranking.metric.heading, lines))
    header = ["Against", "Win/tie/loss", "Difference", "95% interval"]
    notes = [
        f"Win/tie/loss: the data sets on which the mean of {method} is better, equal and worse. "
        "Difference: its score minus the other's, averaged where both have one.",
        _BOOTSTRAP,
    ]
    if is_named:
        header.append("p")
        notes.append(
            "p: Wilcoxon's signed-rank test, with Holm's correction over the methods. •/∘: "
            f"{method} is significantly better/worse, at {comparison.alpha:g}."
        )
        if not any(
            can_wilcoxon_reject(r.size[1], r.size[0] - 1, r.alpha) for r in comparison.rankings
        ):
            notes.append(_POWERLESS)
    caption = f"{method} against each other method."
    return Table("differences", caption, header, blocks, notes) if blocks else None


def _interval(row: Any, style: str) -> str:
    return "–" if math.isnan(row.low) else f"[{row.low:{style}}, {row.high:{style}}]"


def _p_cell(test: Difference | None) -> Cell:
    return Cell(p_value(test.p), bool(test.sign), mark_of(test)) if test else Cell("–", mark="")


def win_tie_loss_table(comparison: Comparison) -> Table | None:
    datasets, metrics = comparison.datasets, comparison.metrics
    lines, any_paired = [], False
    for method, control in comparison.t_test_controls.items():
        plain, corrected = (
            [
                [comparison.against_control(metric, d, method, correct) for d in datasets]
                for metric in metrics
            ]
            for correct in (False, True)
        )
        totals = [[test for tests in kind for test in tests] for kind in (plain, corrected)]
        any_paired |= any(totals[0])
        by_metric = corrected if comparison.corrected else plain
        lines.append(line(control, method, *map(tally, [*by_metric, *totals])))
    if not any_paired:
        return None
    header = ["Control", "Against", *(m.title for m in metrics), "All", "All, corrected"]
    caption = (
        f"The control's wins/ties/losses over the data sets ({comparison.t_test_name}, at "
        f"{comparison.alpha:g})."
    )
    notes = [
        "“All” counts plain paired t-tests, as papers in this field do. Training sets overlap, so "
        "these overstate significance; “All, corrected” allows for that (Nadeau and Bengio). A "
        "test uses the folds that both methods have."
    ]
    return Table("win_tie_loss", caption, header, untitled(lines), notes, n_text_columns=2)


def _pairs(
    comparison: Comparison,
    name: str,
    caption: str,
    tests: dict[Ranking, PairedTests],
    notes: list[str],
) -> Table:
    tested = {pair for own in tests.values() for pair in own}
    pairs = [pair for pair in permutations(comparison.methods, 2) if pair in tested]
    lines = [line(*pair, *(_p_cell(own.get(pair)) for own in tests.values())) for pair in pairs]
    marks = f"•/∘: the first method is significantly better/worse, at {comparison.alpha:g}."
    header = ["Method", "Against", *(ranking.metric.heading for ranking in tests)]
    return Table(name, caption, header, untitled(lines), [marks, *notes], n_text_columns=2)
