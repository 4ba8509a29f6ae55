"""Verdicts on a paper's claims. Each claim fixes its criterion and its data before any result."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

from scripts.studies import compare_study
from sence_bench._utils.wording import listed
from sence_bench.analysis.comparison import Comparison, win_tie_loss
from sence_bench.analysis.ranking import OK
from sence_bench.metrics import METRICS, USUAL_METRICS

HOLDS = "holds"
FAILS = "does not hold"
UNTESTABLE = "cannot be tested"
UNCONFIRMED = "not confirmed on our reconstruction"
ALPHA = 0.05


class UntestableError(Exception):
    """The results lack something that the claim needs."""


@dataclass(frozen=True)
class Evidence:
    """One study, seen through a claim's data sets and metrics."""

    study: Comparison
    datasets: Sequence[str]
    metrics: Sequence[str]

    def method(self, algorithm: str) -> str:
        """The name of the algorithm's one entry with the paper's parameters."""
        entries = self.study.entries
        found = entries.index[(entries["algorithm"] == algorithm) & entries["is_default"]]
        if len(found) != 1:
            amount = "is no run" if found.empty else "are several runs"
            raise UntestableError(f"there {amount} of {algorithm} at its defaults")
        return found[0]

    def compare(self, methods: Sequence[str]) -> Comparison:
        """These methods alone, the first as the control. Each must have all its scores."""
        metrics = [METRICS[name] for name in self.metrics]
        status = self.study.status.reindex(self.datasets, fill_value="not run")
        means = [self.study.means[name].reindex(self.datasets) for name in self.metrics]
        reasons = status.replace(OK, "no score")
        missing = [
            f"{method} on {dataset} ({reasons.at[dataset, method]})"
            for method, dataset in product(methods, self.datasets)
            if any(math.isnan(own.at[dataset, method]) for own in means)
        ]
        if missing:
            raise UntestableError(f"the study is unfinished: {listed(missing, 4)}")
        return replace(
            self.study.among(methods, self.datasets),
            metrics=metrics,
            alpha=ALPHA,
            control=methods[0],
            t_test_controls=dict.fromkeys(methods[1:], methods[0]),
        )


Check = Callable[[Evidence], tuple[bool, str]]


@dataclass(frozen=True)
class Claim:
    statement: str
    criterion: str
    study: str
    scopes: dict[str, Sequence[str]]  # the data sets of each verdict
    metrics: Sequence[str]
    about: Sequence[str]  # the algorithms that the statement names
    check: Check


@dataclass(frozen=True)
class Verdict:
    outcome: str
    detail: str


@dataclass(frozen=True)
class Finding:
    claim: Claim
    verdicts: dict[str, Verdict]  # by scope
    reconstructions: list[str]


def judge(claims: Sequence[Claim], root: Path) -> list[Finding]:
    """``root`` holds a directory for each study."""
    studies = {
        study: compare_study(root / study, USUAL_METRICS)
        for study in dict.fromkeys(claim.study for claim in claims)
        if (root / study / "folds.csv").exists()
    }
    findings = []
    for claim in claims:
        results = studies.get(claim.study)
        entries = results.entries.itertuples() if results else []
        starred = {e.algorithm: e.title.removesuffix("*") for e in entries if e.reconstruction}
        named = [starred[algorithm] for algorithm in claim.about if algorithm in starred]
        failure = UNCONFIRMED if named else FAILS
        verdicts = {
            scope: _verdict(claim, results, sets, failure) for scope, sets in claim.scopes.items()
        }
        findings.append(Finding(claim, verdicts, named))
    return findings


def _verdict(
    claim: Claim, results: Comparison | None, datasets: Sequence[str], failure: str
) -> Verdict:
    if results is None:
        return Verdict(UNTESTABLE, f"The study {claim.study} has not been run.")
    try:
        holds, numbers = claim.check(Evidence(results, datasets, claim.metrics))
    except UntestableError as reason:
        return Verdict(UNTESTABLE, f"In {claim.study}, {reason}.")
    return Verdict(HOLDS if holds else failure, numbers)


# The kinds of criterion. The first algorithm is the one that a claim is about.


def _among(evidence: Evidence, algorithms: Sequence[str]) -> Comparison:
    return evidence.compare([evidence.method(algorithm) for algorithm in algorithms])


def friedman_rejects(algorithms: Sequence[str]) -> Check:
    def check(evidence: Evidence) -> tuple[bool, str]:
        rankings = _among(evidence, algorithms).rankings
        tests = {r.metric.in_sentence: r.friedman for r in rankings if r.friedman}
        values = ", ".join(f"{name} {test.f:.2f}" for name, test in tests.items())
        critical = next(iter(tests.values())).critical_f
        text = f"Iman-Davenport F: {values.replace(' inf', ' ∞')}; critical value {critical:.2f}."
        return all(ranking.rejects for ranking in rankings), text

    return check


def ranks_first(algorithms: Sequence[str], n_metrics: int) -> Check:
    def check(evidence: Evidence) -> tuple[bool, str]:
        comparison = _among(evidence, algorithms)
        control = comparison.methods[0]
        parts = []
        for ranking in comparison.rankings:
            rival = next(method for method in ranking.average if method != control)
            own = ranking.average[control]
            other = ranking.average[rival]
            parts.append(f"{ranking.metric.in_sentence} {own:.2f} ({rival} {other:.2f})")
        n_first = sum(control in ranking.leaders for ranking in comparison.rankings)
        text = f"First on {n_first} of {len(parts)}. Its rank and the best rival's: "
        return n_first >= n_metrics, f"{text}{', '.join(parts)}."

    return check


def significantly_ahead(algorithms: Sequence[str], rivals: Sequence[str]) -> Check:
    def check(evidence: Evidence) -> tuple[bool, str]:
        comparison = _among(evidence, algorithms)
        control = comparison.methods[0]
        rankings = comparison.rankings
        names = [evidence.method(rival) for rival in rivals]
        ahead = [r.bonferroni_dunn(control, name).sign > 0 for name in names for r in rankings]
        leads = "; ".join(
            f"over {name}, "
            + ", ".join(f"{r.metric.in_sentence} {r.lead(control, name):.2f}" for r in rankings)
            for name in names
        )
        text = f"Significant in {sum(ahead)} of {len(ahead)}; CD = {rankings[0].control_cd:.2f}."
        return all(ahead), f"{text} Lead in average rank {leads}."

    return check


def rarely_loses(control: str, rivals: Sequence[str], percent: float) -> Check:
    def check(evidence: Evidence) -> tuple[bool, str]:
        comparison = _among(evidence, [control, *rivals])
        holds = True
        parts = []
        for rival in comparison.methods[1:]:
            tests = [
                comparison.against_control(metric, dataset, rival)
                for metric in comparison.metrics
                for dataset in comparison.datasets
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
        firsts = [
            bool(row[0] == row.min()) for ranking in rankings for row in ranking.ranks.to_numpy()
        ]
        share = round(100 * sum(firsts) / len(firsts), 1)
        return share >= percent, f"First in {sum(firsts)} of {len(firsts)} cases ({share}%)."

    return check


def flat_in(parameter: str, least_ratio: float) -> Check:
    """Along every line of the paper's 10 × 10 grid on which only ``parameter`` changes."""

    def check(evidence: Evidence) -> tuple[bool, str]:
        default = evidence.method("sence")
        entries = evidence.study.entries
        usual = entries.at[default, "params"]
        fixed = "ratio" if parameter == "n_clusterings" else "n_clusterings"
        grid = [
            _grid_point(evidence, {**usual, "ratio": tenths / 10, "n_clusterings": count})
            for tenths in range(round(10 * least_ratio), 11)
            for count in range(1, 11)
        ]
        comparison = evidence.compare(grid)
        fixed_values = entries["params"][grid].map(lambda params: params[fixed])
        spans = []
        for metric, dataset in product(comparison.metrics, comparison.datasets):
            std = comparison.stds[metric.name].at[dataset, default]
            if not std > 0:
                raise UntestableError(f"the folds of {dataset} have no spread to measure by")
            for value, means in comparison.means[metric.name].loc[dataset].groupby(fixed_values):
                where = f"{metric.in_sentence} on {dataset} at {fixed}={value}"
                spans.append(((means.max() - means.min()) / std, where))
        widest, where = max(spans)
        n_flat = sum(span <= 1 for span, _ in spans)
        text = f"{n_flat} of {len(spans)} lines are flat. The widest spans {widest:.2f} deviations"
        return n_flat == len(spans), f"{text}: {where}."

    return check


def _grid_point(evidence: Evidence, params: dict[str, Any]) -> str:
    entries = evidence.study.entries
    sence = entries.loc[entries["algorithm"] == "sence", "params"]
    found = [method for method, own in sence.items() if own == params]
    if len(found) != 1:
        point = f"ratio={params['ratio']}, n_clusterings={params['n_clusterings']}"
        raise UntestableError(f"the grid needs exactly one run at {point}")
    return found[0]
