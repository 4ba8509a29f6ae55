"""One metric's comparison across data sets. Tables, diagrams and prose all read this record."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from sence_bench._utils.wording import listed
from sence_bench.analysis import statistics
from sence_bench.analysis.scores import Scores
from sence_bench.analysis.wording import in_sentence
from sence_bench.metrics import Metric


@dataclass(frozen=True)
class Difference:
    """``sign`` is 1 if the first method is significantly better, −1 if worse, and else 0."""

    sign: int
    p: float


@dataclass(frozen=True)
class Ranking:
    metric: Metric
    alpha: float
    datasets: list[str]
    methods: list[str]
    means: np.ndarray  # data sets by methods

    @property
    def size(self) -> tuple[int, int]:
        """k and N."""
        return len(self.methods), len(self.datasets)

    @cached_property
    def ranks(self) -> np.ndarray:
        return statistics.rank_rows(self.means, self.metric.higher_is_better)

    @cached_property
    def average(self) -> dict[str, float]:
        """Average ranks, best first."""
        if not self.datasets:
            return {}
        pairs = zip(self.methods, self.ranks.mean(axis=0).tolist(), strict=True)
        return dict(sorted(pairs, key=lambda pair: pair[1]))

    @property
    def leaders(self) -> list[str]:
        best = min(self.average.values(), default=0)
        return [method for method, rank in self.average.items() if rank == best]

    @property
    def why_no_friedman(self) -> str:
        k, n = self.size
        if n < 2:
            return "it needs two or more complete data sets"
        return "it needs three or more methods" if k < 3 else ""

    @cached_property
    def friedman(self) -> statistics.Friedman | None:
        return None if self.why_no_friedman else statistics.friedman(self.ranks, self.alpha)

    @property
    def rejects(self) -> bool:
        """Whether Friedman's test finds a difference. If not, no post-hoc test may claim one."""
        return self.friedman is not None and self.friedman.p < self.alpha

    @property
    def control_cd(self) -> float:
        return statistics.bonferroni_dunn_cd(*self.size, self.alpha)

    @property
    def nemenyi_cd(self) -> float:
        return statistics.nemenyi_cd(*self.size, self.alpha)

    def lead(self, method: str, other: str) -> float:
        """By how much the first method's average rank is better."""
        return self.average[other] - self.average[method]

    def beyond(self, method: str, other: str, cd: float) -> int:
        lead = self.lead(method, other)
        return int(np.sign(lead)) if self.rejects and abs(lead) >= cd else 0

    def bonferroni_dunn(self, control: str, other: str) -> Difference:
        p = statistics.bonferroni_dunn_p(self.lead(control, other), *self.size)
        return Difference(self.beyond(control, other, self.control_cd), p)

    def nemenyi(self, method: str, other: str) -> Difference:
        p = statistics.nemenyi_p(round(abs(self.lead(method, other)), 12), *self.size)
        return Difference(self.beyond(method, other, self.nemenyi_cd), p)

    @property
    def nemenyi_groups(self) -> list[tuple[int, int]]:
        """Runs of methods that cannot be told apart, as positions in ``average``."""
        cd = self.nemenyi_cd if self.rejects else math.inf
        return statistics.groups_within(list(self.average.values()), cd)

    @cached_property
    def wilcoxon(self) -> dict[tuple[str, str], Difference]:
        """Every pair, in the order of ``methods``, with p adjusted by Holm over all the pairs."""
        gains = self.means.T if self.metric.higher_is_better else -self.means.T
        tests = [statistics.wilcoxon(a, b) for a, b in combinations(gains, 2)]
        adjusted = statistics.holm([p for _, p in tests])
        allowed = self.rejects or len(self.methods) == 2
        return {
            pair: Difference(int(np.sign(balance)) if allowed and p < self.alpha else 0, p)
            for pair, (balance, _), p in zip(
                combinations(self.methods, 2), tests, adjusted, strict=True
            )
        }


def rank(
    scores: Scores, metric: Metric, alpha: float, kept: Collection[str | None] = ()
) -> Ranking:
    """Rank on the data sets where no method lacks a score, and all follow one tie rule.

    A method with scores on under half as many sets as another is a side experiment. Unless it is
    to be ``kept``, it is left out itself, rather than taking most of the data sets with it.
    """
    scored = {
        method: {dataset for dataset in scores.datasets if scores.get(metric, dataset, method)}
        for method in scores.methods
    }
    shared = set(scores.datasets).intersection(
        *(scored[m] for m in scored if m in kept and scored[m])
    )
    coverage = {method: len(own & shared) for method, own in scored.items()}
    widest = max(coverage.values())
    methods = [method for method, n in coverage.items() if 2 * n >= widest]
    if len(methods) < 2:
        methods = [method for method, own in scored.items() if own] or methods
    datasets = [
        dataset
        for dataset in scores.datasets
        if all(dataset in scored[method] for method in methods)
        and scores.are_comparable(metric, dataset, methods)
    ]
    return Ranking(metric, alpha, datasets, methods, scores.means(metric, datasets, methods))


def left_out_notes(scores: Scores, rankings: list[Ranking]) -> list[str]:
    """Which data sets and methods the ranks do without."""
    metrics_of: dict[str, list[str]] = {}
    for ranking in rankings:
        unranked = [name for name in scores.datasets if name not in ranking.datasets]
        mixed = [
            d for d in unranked if not scores.are_comparable(ranking.metric, d, ranking.methods)
        ]
        reasons = {
            "as not every method has a score there": [
                scores.marked(name) for name in unranked if name not in mixed
            ],
            "as the tie rules differ there": list(map(scores.marked, mixed)),
            "having scores on too few data sets": [
                name for name in scores.methods if name not in ranking.methods
            ],
        }
        for reason, names in reasons.items():
            if names:
                text = f"{reason}: {listed(names, limit=20)}."
                metrics_of.setdefault(text, []).append(in_sentence(ranking.metric))
    return [
        f"Left out of the ranks{'' if len(on) == len(rankings) else ' on ' + listed(on)}, {text}"
        for text, on in metrics_of.items()
    ]
