"""The kinds of criterion that claims have. The first algorithm is the one a claim is about."""

from collections.abc import Sequence
from itertools import product
from typing import Any

from sence_bench.analysis.claims import Check, Evidence, UntestableError
from sence_bench.analysis.comparison import Comparison
from sence_bench.analysis.entries import Entry
from sence_bench.analysis.runs import grouped
from sence_bench.analysis.t_tests import win_tie_loss
from sence_bench.analysis.wording import in_sentence


def _among(evidence: Evidence, algorithms: Sequence[str]) -> Comparison:
    return evidence.compare([evidence.entry(algorithm) for algorithm in algorithms])


def friedman_rejects(algorithms: Sequence[str]) -> Check:
    def check(evidence: Evidence) -> tuple[bool, str]:
        rankings = _among(evidence, algorithms).rankings
        tests = {in_sentence(r.metric): r.friedman for r in rankings if r.friedman}
        values = ", ".join(f"{name} {test.f:.2f}" for name, test in tests.items())
        critical = next(iter(tests.values())).critical_f
        text = f"Iman-Davenport F: {values.replace(' inf', ' ∞')}; critical value {critical:.2f}."
        return all(ranking.rejects for ranking in rankings), text

    return check


def ranks_first(algorithms: Sequence[str], n_metrics: int) -> Check:
    def check(evidence: Evidence) -> tuple[bool, str]:
        comparison = _among(evidence, algorithms)
        control, parts = comparison.scores.methods[0], []
        for ranking in comparison.rankings:
            rival = next(method for method in ranking.average if method != control)
            own, other = ranking.average[control], ranking.average[rival]
            parts.append(f"{in_sentence(ranking.metric)} {own:.2f} ({rival} {other:.2f})")
        n_first = sum(control in ranking.leaders for ranking in comparison.rankings)
        text = f"First on {n_first} of {len(parts)}. Its rank and the best rival's: "
        return n_first >= n_metrics, f"{text}{', '.join(parts)}."

    return check


def significantly_ahead(algorithms: Sequence[str], rivals: Sequence[str]) -> Check:
    def check(evidence: Evidence) -> tuple[bool, str]:
        comparison = _among(evidence, algorithms)
        control, rankings = comparison.scores.methods[0], comparison.rankings
        names = [evidence.entry(rival).name for rival in rivals]
        ahead = [r.bonferroni_dunn(control, name).sign > 0 for name in names for r in rankings]
        leads = "; ".join(
            f"over {name}, "
            + ", ".join(f"{in_sentence(r.metric)} {r.lead(control, name):.2f}" for r in rankings)
            for name in names
        )
        text = f"Significant in {sum(ahead)} of {len(ahead)}; CD = {rankings[0].control_cd:.2f}."
        return all(ahead), f"{text} Lead in average rank {leads}."

    return check


def rarely_loses(control: str, rivals: Sequence[str], percent: float) -> Check:
    def check(evidence: Evidence) -> tuple[bool, str]:
        comparison = _among(evidence, [control, *rivals])
        scores, holds, parts = comparison.scores, True, []
        for rival in scores.methods[1:]:
            tests = [
                comparison.against_control(metric, dataset, rival)
                for metric in scores.metrics
                for dataset in scores.datasets
            ]
            if not all(tests):
                raise UntestableError(f"{rival} was not run on the folds of {comparison.control}")
            wins, ties, losses = win_tie_loss(tests)
            share = round(100 * (wins + ties) / len(tests), 1)
            holds &= share >= percent
            parts.append(
                f"No worse than {rival} in {share}% of {len(tests)} cases "
                f"(win/tie/loss {wins}/{ties}/{losses})."
            )
        return holds, " ".join(parts)

    return check


def often_first(algorithms: Sequence[str], percent: float) -> Check:
    def check(evidence: Evidence) -> tuple[bool, str]:
        rankings = _among(evidence, algorithms).rankings
        firsts = [bool(row[0] == row.min()) for ranking in rankings for row in ranking.ranks]
        share = round(100 * sum(firsts) / len(firsts), 1)
        return share >= percent, f"First in {sum(firsts)} of {len(firsts)} cases ({share}%)."

    return check


def flat_in(parameter: str, least_ratio: float) -> Check:
    """Along every line of the paper's 10 × 10 grid on which only ``parameter`` changes."""

    def check(evidence: Evidence) -> tuple[bool, str]:
        default = evidence.entry("sence")
        fixed = "ratio" if parameter == "n_clusterings" else "n_clusterings"
        grid = [
            _grid_point(evidence, {**default.params, "ratio": tenths / 10, "n_clusterings": count})
            for tenths in range(round(10 * least_ratio), 11)
            for count in range(1, 11)
        ]
        scores = evidence.compare(grid).scores
        spans = []
        for metric, dataset in product(scores.metrics, scores.datasets):
            std = scores.cells[metric.name, dataset, default.name].std
            if not std:
                raise UntestableError(f"the folds of {dataset} have no spread to measure by")
            for value, line in grouped(grid, lambda entry: entry.params[fixed]).items():
                means = scores.means(metric, [dataset], [entry.name for entry in line])
                where = f"{in_sentence(metric)} on {dataset} at {fixed}={value}"
                spans.append((float(means.max() - means.min()) / std, where))
        widest, where = max(spans)
        n_flat = sum(span <= 1 for span, _ in spans)
        text = f"{n_flat} of {len(spans)} lines are flat. The widest spans {widest:.2f} deviations"
        return n_flat == len(spans), f"{text}: {where}."

    return check


def _grid_point(evidence: Evidence, params: dict[str, Any]) -> Entry:
    found = [e for e in evidence.results.entries if (e.algorithm, e.params) == ("sence", params)]
    if len(found) != 1:
        point = f"ratio={params['ratio']}, n_clusterings={params['n_clusterings']}"
        raise UntestableError(f"the grid needs exactly one run at {point}")
    return found[0]
