"""Where the control stands: its place, its significant differences, and where it loses."""

from collections import defaultdict
from dataclasses import replace

import pandas as pd

from sence_bench._utils.wording import listed
from sence_bench.analysis.comparison import Comparison
from sence_bench.analysis.ranking import Ranking, mean_over_metrics

Signs = dict[str, int]  # by rival: 1 if the control is significantly better, −1 if worse, else 0
_MOST_NAMED = 5


def rankings_with(control: str | None, rankings: list[Ranking]) -> list[Ranking]:
    """Those in which the control is ranked against another method."""
    return [r for r in rankings if control in r.methods and r.datasets and len(r.methods) > 1]


def main_rankings_with_control(comparison: Comparison) -> list[Ranking]:
    main = rankings_with(comparison.control, comparison.main_rankings)
    return main or rankings_with(comparison.control, comparison.rankings)


def signs_over_datasets(control: str, ranking: Ranking) -> Signs:
    """By Wilcoxon's test with Holm's correction, the best rival first."""
    tests = ranking.wilcoxon_against(control)
    return {method: tests[control, method].sign for method in ranking.average if method != control}


def signs_over_folds(comparison: Comparison, ranking: Ranking) -> Signs:
    """On the ranking's one data set, by corrected t-tests with Bonferroni's correction."""
    control = str(comparison.control)
    rivals = [method for method in ranking.average if method != control]
    strict = replace(comparison, alpha=comparison.alpha / len(rivals), corrected=True)
    tests = {m: strict.t_test(ranking.metric, ranking.datasets[0], control, m) for m in rivals}
    return {method: test.sign for method, test in tests.items() if test}


def significant_differences(by_metric: list[Signs]) -> str:
    """Sentences that name the methods significantly worse, and better, than the control."""
    signs = pd.DataFrame(by_metric)
    if not signs.any(axis=None):
        return "It differs significantly from no other method."
    sentences = []
    for sign, relation in ((1, "ahead of"), (-1, "behind")):
        n_metrics = (signs == sign).sum()
        groups = {
            " on all these metrics" if len(signs) > 1 else "": n_metrics == len(signs),
            " on some of the metrics": n_metrics.between(1, len(signs) - 1),
        }
        clauses = [
            f"{relation} {listed(signs.columns[is_in], _MOST_NAMED)}{where}"
            for where, is_in in groups.items()
            if is_in.any()
        ]
        if clauses:
            sentences.append(f"It is significantly {', and '.join(clauses)}.")
        else:
            sentences.append(f"It is not significantly {relation} any method.")
    return " ".join(sentences)


def where_it_loses(comparison: Comparison) -> str:
    """The data sets on which a rival outranks the control; on one data set, the metrics."""
    control = str(comparison.control)
    main = main_rankings_with_control(comparison)
    ranks = mean_over_metrics(ranking.ranks for ranking in main).round(9)
    ranks = ranks.rename(index=comparison.marked)
    things = "data sets"
    if len(ranks) == 1:
        every = rankings_with(control, comparison.rankings)
        ranks = pd.DataFrame({r.metric.in_sentence: r.ranks.mean() for r in every}).T
        things = "metrics"
    lags = ranks[control] - ranks.min(axis=1)
    lost = lags[lags > 0].sort_values(ascending=False, kind="stable").index
    if lost.empty:
        return f"No method outranks it on any of the {things}." if len(ranks) > 1 else ""
    lost_to = defaultdict(list)
    for place in lost:
        lost_to[ranks.loc[place].idxmin()].append(place)
    losses = [f"to {rival} on {listed(places, _MOST_NAMED)}" for rival, places in lost_to.items()]
    if len(ranks) == 1:
        return f"It loses {losses[0]}."
    lead = f"It loses on {len(lost)} of the {len(ranks)} {things}"
    if len(losses) > _MOST_NAMED:
        lead += ", by most"
    return f"{lead}: {'; '.join(losses[:_MOST_NAMED])}."
