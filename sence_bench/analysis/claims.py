"""Verdicts on a paper's claims. Each claim fixes its criterion and its data before any result."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from sence_bench.analysis.comparison import Comparison
from sence_bench.analysis.entries import Entry, algorithm_title
from sence_bench.analysis.results import Results, load_results
from sence_bench.analysis.wording import listed
from sence_bench.metric_table import METRICS

HOLDS, FAILS, UNTESTABLE = "holds", "does not hold", "cannot be tested"
ALPHA = 0.05


class UntestableError(Exception):
    """The results lack something that the claim needs."""


@dataclass(frozen=True)
class Evidence:
    """One study, seen through a claim's data sets and metrics."""

    results: Results
    datasets: Sequence[str]
    metrics: Sequence[str]

    def entry(self, algorithm: str) -> Entry:
        """The algorithm's one entry with the paper's parameters."""
        entries = self.results.entries
        found = [e for e in entries if e.algorithm == algorithm and e.has_paper_parameters]
        if len(found) != 1:
            amount = "are several runs" if found else "is no run"
            raise UntestableError(f"there {amount} of {algorithm_title(algorithm)} at its defaults")
        return found[0]

    def compare(self, entries: Sequence[Entry]) -> Comparison:
        """These entries alone, the first as the control. Every one of their cells must be whole."""
        scores, methods = self.results.scores, [entry.name for entry in entries]
        metrics = [METRICS[name] for name in self.metrics]
        missing = [
            f"{method} on {dataset} ({scores.gaps.get((dataset, method), 'no score')})"
            for method in methods
            for dataset in self.datasets
            if not all(scores.get(metric, dataset, method) for metric in metrics)
        ]
        if missing:
            raise UntestableError(f"the study is unfinished: {listed(missing, 4)}")
        scores = replace(scores, metrics=metrics, datasets=list(self.datasets), methods=methods)
        return Comparison(scores, ALPHA, methods[0], dict.fromkeys(methods[1:], methods[0]))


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
        study: load_results([root / study])
        for study in dict.fromkeys(claim.study for claim in claims)
        if (root / study / "folds.csv").exists()
    }
    findings = []
    for claim in claims:
        results = studies.get(claim.study)
        verdicts = {scope: _verdict(claim, results, sets) for scope, sets in claim.scopes.items()}
        starred = {e.algorithm for e in results.entries if e.reconstruction} if results else set()
        named = [algorithm_title(algorithm) for algorithm in claim.about if algorithm in starred]
        findings.append(Finding(claim, verdicts, named))
    return findings


def _verdict(claim: Claim, results: Results | None, datasets: Sequence[str]) -> Verdict:
    if results is None:
        return Verdict(UNTESTABLE, f"The study {claim.study} has not been run.")
    try:
        holds, numbers = claim.check(Evidence(results, datasets, claim.metrics))
    except UntestableError as reason:
        return Verdict(UNTESTABLE, f"In {claim.study}, {reason}.")
    return Verdict(HOLDS if holds else FAILS, numbers)
