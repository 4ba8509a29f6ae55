"""The words that a report opens with: where the control stands, or else who is best."""

import math
from collections import Counter
from dataclasses import dataclass, field, replace

import pandas as pd

from sence_bench._utils.wording import counted, listed
from sence_bench.analysis.comparison import Comparison, win_tie_loss
from sence_bench.analysis.ranking import Ranking, standings
from sence_bench.analysis.statistics import Difference, can_wilcoxon_reject
from sence_bench.report import paper
from sence_bench.report.score_tables import mean_and_std
from sence_bench.report.standing import (
    Signs,
    main_rankings_with_control,
    rankings_with,
    significant_differences,
    signs_over_datasets,
    signs_over_folds,
    where_it_loses,
)
from sence_bench.report.table import Cell, Table, line, p_clause, untitled

TOO_FEW = "Too few data sets to tell which differences are real."
NO_TEST = "No significance test applies to these results."


@dataclass(frozen=True)
class Answer:
    headline: str
    significance: str
    table: Table | None = None
    details: list[str] = field(default_factory=list)  # further paragraphs


@dataclass(frozen=True)
class _Verdict:
    """``beaten`` lists the methods significantly behind the leader; None if no test applies."""

    ranking: Ranking
    beaten: list[str] | None
    text: str


def answer(comparison: Comparison) -> Answer:
    """The verdict on the methods. A reproduction first counts the results that match the paper."""
    if comparison.conditions:
        return _under_each_condition(comparison)
    lead = _about_the_methods(comparison)
    matches = paper.reproduced(comparison)
    # A sweep around the paper's parameters, or a study of stability, has another question.
    if comparison.stability or 2 * matches["method"].nunique() <= len(comparison.methods):
        return lead
    details = [f"{lead.headline} {lead.significance}", *lead.details]
    return Answer(paper.verdict(matches), paper.INFERRED, lead.table, details)


def _about_the_methods(comparison: Comparison) -> Answer:
    """Where a named control stands; else the most stable method, if measured; else the best."""
    control = str(comparison.control)
    stability = comparison.stability
    is_about_stability = stability and stability.status.shape == comparison.status.shape
    if stability and is_about_stability and control not in comparison.own_methods:
        lead = _answer(stability)
        return replace(lead, headline=f"Stability between seeds. {lead.headline}")
    main = main_rankings_with_control(comparison)
    if not main:
        return _answer(comparison)
    rankings = rankings_with(control, comparison.rankings)
    losses = where_it_loses(comparison)
    if not comparison.named_control or comparison.entries.empty:
        table = standings(main)
        place = f"The control, {control}, is in place {table.at[control, 'place']} of {len(table)}."
        return replace(_answer(comparison), details=[f"{place} {losses}".strip()])
    own = about_control(control, main, rankings)
    if any(len(ranking.datasets) > 1 for ranking in rankings):
        return replace(own, details=[losses] if losses else [])
    # One data set is tested over its folds.
    lead = _answer(comparison)
    signs = _signs(comparison, rankings)
    tests = significant_differences(signs) if any(signs) else lead.significance
    best = f"{lead.headline} {lead.significance}" if any(signs) else lead.headline
    return Answer(own.headline, tests, lead.table, list(filter(None, [losses, best])))


def _signs(comparison: Comparison, rankings: list[Ranking]) -> list[Signs]:
    if all(len(ranking.datasets) == 1 for ranking in rankings):
        return [signs_over_folds(comparison, ranking) for ranking in rankings]
    return [signs_over_datasets(str(comparison.control), ranking) for ranking in rankings]


def _under_each_condition(comparison: Comparison) -> Answer:
    """A summary of the training conditions, and a table with the answer under each."""
    parts = comparison.conditions
    answers = {name: _about_the_methods(part) for name, part in parts.items()}
    lines = [
        line(name, " ".join([own.headline, *own.details]), own.significance)
        for name, own in answers.items()
    ]
    header = ["Setting", "Standing", "Is it significant?"]
    caption = "The methods under each setting of the training data."
    table = Table("answer", caption, header, untitled(lines), [], len(header))
    tested = [name for name, part in parts.items() if main_rankings_with_control(part)]
    if comparison.named_control and tested:
        headline, significance = _control_under_each([parts[name] for name in tested])
        if all(answers[name].significance.endswith(TOO_FEW) for name in tested):
            significance = TOO_FEW
        return Answer(headline, significance, table)
    verdicts = {own.significance for own in answers.values()}
    significance = "The tests differ between the settings." if len(verdicts) > 1 else verdicts.pop()
    return Answer(_leaders_under_each(list(parts.values())), significance, table)


def _control_under_each(parts: list[Comparison]) -> tuple[str, str]:
    """The control's range of places, and under how many conditions it differs from a rival."""
    control = str(parts[0].control)
    places = []
    n_tested = n_ahead = n_behind = 0
    for part in parts:
        main = main_rankings_with_control(part)
        places.append(standings(main).at[part.control, "place"])
        by_metric = _signs(part, main)
        signs = {sign for own in by_metric for sign in own.values()}
        n_tested += any(by_metric)
        n_ahead += 1 in signs
        n_behind += -1 in signs
    span = " to ".join(map(str, sorted({min(places), max(places)})))
    settings = counted(len(parts), "setting")
    headline = f"{control} is in place {span} under {settings} of the training data."
    if not n_tested:
        return headline, NO_TEST
    if not n_ahead and not n_behind:
        return headline, "It differs significantly from no other method under any of them."
    return headline, (
        f"It is significantly ahead of some method under {n_ahead or 'none'} of them, and "
        f"significantly behind some method under {n_behind or 'none'}."
    )


def _leaders_under_each(parts: list[Comparison]) -> str:
    tables = [standings(part.main_rankings) for part in parts if part.main_rankings]
    tables = [table for table in tables if len(table) > 1]
    if not tables:
        return "No two methods have comparable scores under one setting, so nothing is ranked."
    leaders = Counter(table.index[0] for table in tables if (table["place"] == 1).sum() == 1)
    settings = f"{counted(len(tables), 'setting')} of the training data"
    if not leaders:
        return f"Under {settings}, several methods tie for first place."
    (first, n), *others = leaders.most_common()
    rest = [f"{method} under {count}" for method, count in others]
    return listed([f"{first} has the best mean rank under {n} of {settings}", *rest], 4) + "."


def about_control(control: str, main: list[Ranking], rankings: list[Ranking]) -> Answer:
    """The control's place by the ``main`` rankings, and its tests on each of ``rankings``."""
    table = standings(main)
    n = max(len(ranking.datasets) for ranking in main)
    headline = (
        f"{control} is in place {table.at[control, 'place']} of {len(table)} on "
        f"{counted(n, 'data set')}."
    )
    metrics = listed(ranking.metric.in_sentence for ranking in main)
    where = f"Its mean rank is {mean_rank(table, control)}, over {metrics}."
    if not can_wilcoxon_reject(n, len(table) - 1, main[0].alpha):
        return Answer(headline, f"{where} {TOO_FEW}")
    signs = {ranking: signs_over_datasets(control, ranking) for ranking in rankings}
    tests = significant_differences([signs[ranking] for ranking in main])
    lines = []
    for ranking, own in signs.items():
        worse = listed((method for method in own if own[method] > 0), 4) or "none"
        better = listed((method for method in own if own[method] < 0), 4) or "none"
        place = f"{ranking.average[control]:.2f}"
        lines.append(line(ranking.metric.heading, place, listed(ranking.leaders, 3), worse, better))
    header = [
        "Metric",
        "Its average rank",
        "Best",
        "Significantly ahead of",
        "Significantly behind",
    ]
    caption = f"{control} against each other method, by Wilcoxon's test with Holm's correction."
    if any(ranking not in main for ranking in rankings):
        caption += " A metric of predicted labels, such as F1, also measures a method's threshold."
    verdicts = Table("answer", caption, header, untitled(lines), [], len(header))
    return Answer(headline, f"{where} {tests}", verdicts)


def mean_rank(table: pd.DataFrame, method: str) -> str:
    """A method's mean rank and its interval as text. ``table`` comes from ``standings``."""
    mean, low, high = table.loc[method, ["mean", "low", "high"]]
    return f"{mean:.2f}" if pd.isna(low) else f"{mean:.2f} (95% interval {low:.1f} to {high:.1f})"


def _answer(comparison: Comparison) -> Answer:
    finished = comparison.has_score.columns[comparison.has_score.any()]
    if finished.empty:
        return Answer("No method has a score on these metrics yet.", "There is nothing to compare.")
    if len(finished) == 1:
        return Answer(f"Only {finished[0]} has results.", "No test applies to one method.")
    rankings = [r for r in comparison.rankings if r.datasets and len(r.methods) > 1]
    if not rankings:
        return Answer(
            "No data set has comparable scores for every method.", "Nothing can be ranked."
        )
    verdicts = [_verdict(comparison, ranking) for ranking in rankings]
    lines = [
        line(
            verdict.ranking.metric.heading,
            Cell(listed(verdict.ranking.leaders, 3), bold=True),
            _value(comparison, verdict.ranking),
            verdict.text,
        )
        for verdict in verdicts
    ]
    header = ["Metric", "Best", "With", "Is it significant?"]
    caption = f"The best method on each metric. Tests are two-sided, at {comparison.alpha:g}."
    table = Table("answer", caption, header, untitled(lines), [], len(header))
    headline = _headline(rankings)
    if unranked := [r.metric for r in comparison.rankings if not r.datasets]:
        headline += f" Not ranked: {listed(metric.in_sentence for metric in unranked)}."
    return Answer(headline, _significance(verdicts), table)


def _headline(rankings: list[Ranking]) -> str:
    datasets = {name for ranking in rankings for name in ranking.datasets}
    where = f"On {listed(datasets)}" if len(datasets) == 1 else f"Over {len(datasets)} data sets"
    wins = Counter(r.leaders[0] for r in rankings if len(r.leaders) == 1).most_common()
    if not wins:
        tied = {tuple(ranking.leaders) for ranking in rankings}
        who = listed(tied.pop(), 3) if len(tied) == 1 else "several methods"
        return f"{where}, {who} tie for first place."
    (first, n), *others = wins
    verb = "has the best mean" if len(datasets) == 1 else "has the best average rank"
    if len(rankings) == 1:
        return f"{where}, {first} {verb}."
    if n == len(rankings):
        how_many = "both" if n == 2 else f"all {n}"
        return f"{where}, {first} {verb} on {how_many} metrics."
    rest = [f"{method} on {count}" for method, count in others] if len(others) < 3 else []
    return f"{where}, {listed([f'{first} {verb} on {n} of {len(rankings)} metrics', *rest])}."


def _significance(verdicts: list[_Verdict]) -> str:
    tested = [verdict for verdict in verdicts if verdict.beaten is not None]
    if not tested:
        return NO_TEST
    clear = [v for v in tested if len(v.beaten or []) == len(v.ranking.methods) - 1]
    partial = [v for v in tested if v.beaten and v not in clear]
    if not clear and not partial:
        is_hopeless = all(v.ranking.size[1] > 1 and not v.ranking.can_tell for v in tested)
        return TOO_FEW if is_hopeless else "No lead is statistically significant."
    if len(verdicts) == 1 and clear:
        return f"The lead of {clear[0].ranking.leaders[0]} is significant."
    sentences = []
    for leader in dict.fromkeys(verdict.ranking.leaders[0] for verdict in clear):
        metrics = [v.ranking.metric.in_sentence for v in clear if v.ranking.leaders[0] == leader]
        sentences.append(f"The lead of {leader} is significant on {listed(metrics)}.")
    if partial:
        subject = "The leader"
        if len(verdicts) > 1:
            n_metrics = counted(len(partial), "other metric" if clear else "metric")
            subject = f"On {n_metrics} the leader"
        sentences.append(f"{subject} is significantly ahead of some methods, but not of all.")
    return " ".join(sentences)


def _value(comparison: Comparison, ranking: Ranking) -> str:
    leader = ranking.leaders[0]
    if len(ranking.datasets) > 1:
        return f"rank {ranking.average[leader]:.2f}"
    cell = ranking.datasets[0], leader
    mean = comparison.means[ranking.metric.name].at[cell]
    std = comparison.stds[ranking.metric.name].at[cell]
    return mean_and_std(mean, std, comparison.decimals)


def _verdict(comparison: Comparison, ranking: Ranking) -> _Verdict:
    if len(ranking.datasets) == 1:
        return _over_folds(comparison, ranking)
    if len(ranking.methods) == 2:
        return _of_two(comparison, ranking)
    return _over_ranks(comparison, ranking)


def _over_folds(comparison: Comparison, ranking: Ranking) -> _Verdict:
    leader, *others = ranking.average
    (dataset,) = ranking.datasets
    # The leader is known only from the results, so any pair might have been the one to be tested.
    alpha = comparison.alpha / math.comb(len(ranking.methods), 2)
    strict = replace(comparison, alpha=alpha, corrected=True)  # a plain t-test claims too much
    every = {other: strict.t_test(ranking.metric, dataset, leader, other) for other in others}
    tests = {other: test for other, test in every.items() if test}
    if not tests:
        reason = "on one data set a test needs results on the same two or more test sets"
        return _Verdict(ranking, None, f"No test applies: {reason}.")
    beaten = [other for other, test in tests.items() if test.sign > 0]
    if len(others) == 1:
        return _Verdict(ranking, beaten, _yes_or_no(tests[others[0]], strict.t_test_name))
    text = _ahead_of(beaten, list(tests), f"{strict.t_test_name}s, Bonferroni over all pairs")
    if unpaired := [other for other in others if other not in tests]:
        text += f" Not paired with {listed(unpaired, 3)}."
    return _Verdict(ranking, beaten, text)


def _of_two(comparison: Comparison, ranking: Ranking) -> _Verdict:
    ((pair, test),) = ranking.wilcoxon.items()
    leader, other = ranking.average
    n = len(ranking.datasets)
    sign = test.sign if leader == pair[0] else -test.sign
    text = _yes_or_no(Difference(sign, test.p), "Wilcoxon's signed-rank test")
    if sign < 0:
        text += f" By the size of the differences, {other} is significantly better."
    if not ranking.can_tell:
        text += f" {n} data sets are too few for it to show any difference."
    tests = [comparison.t_test(ranking.metric, d, leader, other) for d in ranking.datasets]
    if any(tests):
        wins, ties, losses = win_tie_loss(tests)
        text += f" By {comparison.t_test_name}s {leader} wins {wins}, ties {ties}, loses {losses}."
    return _Verdict(ranking, [other] if sign > 0 else [], text)


def _over_ranks(comparison: Comparison, ranking: Ranking) -> _Verdict:
    if ranking.friedman and not ranking.rejects:
        text = f"No: Friedman's test does not reject equal ranks ({p_clause(ranking.friedman.p)})."
        return _Verdict(ranking, [], text)
    control = comparison.control if comparison.control in ranking.methods else None
    leader = control if control and control in ranking.leaders else ranking.leaders[0]
    others = [method for method in ranking.average if method != leader]
    # Bonferroni–Dunn's narrower margin is valid only for a method that was chosen in advance.
    name, cd = ("Nemenyi", ranking.nemenyi_cd)
    if leader == control:
        name, cd = ("Bonferroni–Dunn", ranking.control_cd)
    beaten = [other for other in others if ranking.beyond(leader, other, cd) > 0]
    text = _ahead_of(beaten, others, name)
    if control and leader != control:
        ahead = [m for m in ranking.average if ranking.beyond(m, control, ranking.control_cd) > 0]
        whom = listed(ahead, 4) or "no method"
        text += f" The control, {control}, is significantly behind {whom} (Bonferroni–Dunn)."
    return _Verdict(ranking, beaten, text)


def _yes_or_no(test: Difference, name: str) -> str:
    return f"{'Yes' if test.sign > 0 else 'No'} ({name}, {p_clause(test.p)})."


def _ahead_of(beaten: list[str], others: list[str], test_name: str) -> str:
    if not beaten:
        return f"No: not significantly ahead of any method ({test_name})."
    if len(beaten) == len(others):
        return f"Yes: ahead of {listed(beaten, 6)} ({test_name})."
    close = [other for other in others if other not in beaten]
    return f"Ahead of {listed(beaten, 5)}, but not of {listed(close, 5)} ({test_name})."
