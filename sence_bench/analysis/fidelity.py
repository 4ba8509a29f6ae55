"""How far our results lie from the SENCE paper's."""

from dataclasses import dataclass

from sence_bench.analysis.entries import Entry
from sence_bench.analysis.published import published_value
from sence_bench.analysis.results import Results
from sence_bench.analysis.scores import Score
from sence_bench.metric_table import Metric

# The paper prints three decimals, so a spread of 0.000 or 0.001 is mostly rounding.
SMALLEST_STD = 0.002


@dataclass(frozen=True)
class Match:
    entry: Entry
    dataset: str
    metric: Metric
    ours: Score
    published: Score

    @property
    def distance(self) -> float:
        """In published standard deviations; positive where ours is the better result."""
        gap = (self.ours.mean - self.published.mean) / max(self.published.std or 0, SMALLEST_STD)
        return round(gap if self.metric.higher_is_better else -gap, 9)

    @property
    def is_close(self) -> bool:
        return abs(self.distance) <= 1


def match_published(results: Results) -> list[Match]:
    """Every finished cell that has a published value on comparable data."""
    scores = results.scores
    matches = []
    for entry in filter(lambda entry: entry.has_paper_parameters, results.entries):
        for dataset in filter(entry.runs.__contains__, scores.datasets):
            run = entry.runs[dataset]
            key = (run["dataset"], entry.algorithm, entry.base_learner, entry.variant)
            for metric in scores.metrics:
                ours = scores.get(metric, dataset, entry.name)
                published = published_value(*key, run["standing"], metric.name)
                if ours and published:
                    matches.append(Match(entry, dataset, metric, ours, Score(*published)))
    return matches
