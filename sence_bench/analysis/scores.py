"""A table of scores, whether it came from folds.csv or from anybody's spreadsheet."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from sence_bench.metrics import Metric


@dataclass(frozen=True)
class Score:
    """One method's result on one data set."""

    mean: float
    std: float | None = None
    folds: Mapping[str, float] = field(default_factory=dict)  # by test set, where it is defined
    test_to_train: float = 0.0
    tie_rule: str = ""  # if the metric depends on it; scores under two rules are not comparable


@dataclass(frozen=True)
class Scores:
    metrics: list[Metric]
    datasets: list[str]
    methods: list[str]
    cells: dict[tuple[str, str, str], Score]  # by metric name, data set and method
    gaps: dict[tuple[str, str], str] = field(default_factory=dict)  # why a trial has no score
    stand_ins: frozenset[str] = frozenset()
    reconstructions: frozenset[str] = frozenset()  # as they begin their entries' names: WRAP*
    notes: list[str] = field(default_factory=list)
    decimals: int = 3
    imported: frozenset[str] = frozenset()  # like ``reconstructions``

    def get(self, metric: Metric, dataset: str, method: str) -> Score | None:
        return self.cells.get((metric.name, dataset, method))

    def means(self, metric: Metric, datasets: Sequence[str], methods: Sequence[str]) -> np.ndarray:
        """Data sets by methods; every cell must exist."""
        return np.array([[self.cells[metric.name, d, m].mean for m in methods] for d in datasets])

    def are_comparable(self, metric: Metric, dataset: str, methods: Sequence[str]) -> bool:
        """Whether the scores that these methods have there follow one tie rule."""
        found = (self.get(metric, dataset, method) for method in methods)
        return len({score.tie_rule for score in found if score}) < 2

    def marked(self, dataset: str) -> str:
        """The data set's name as tables and figures show it."""
        return f"{dataset}†" if dataset in self.stand_ins else dataset

    def mark_notes(self, text: str) -> list[str]:
        """What the marks after names mean, for those that occur in the text."""
        notes = []
        if any(self.marked(name) in text for name in self.stand_ins):
            notes.append("† A stand-in for the paper's data set, not comparable with its values.")
        if any(name in text for name in self.reconstructions):
            notes.append("* A reconstruction, which may differ from its authors' method.")
        if any(name in text for name in self.imported):
            notes.append("‡ Imported scores. Their folds were checked, but not how they were made.")
        return notes


def summarise(
    values: np.ndarray,
    test_sets: Sequence[str] = (),
    test_to_train: float = 0.0,
    tie_rule: str = "",
) -> Score | None:
    """The mean and sample standard deviation of the folds in which the metric is defined.

    Folds that test the same rows are no new evidence, so they count as one in a t-test.
    """
    defined = values[~np.isnan(values)]
    if not defined.size:
        return None
    repeats = defaultdict(list)
    for test_set, value in zip(test_sets, values.tolist(), strict=False):
        if not math.isnan(value):
            repeats[test_set].append(value)
    folds = {test_set: sum(own) / len(own) for test_set, own in repeats.items()}
    std = float(defined.std(ddof=1)) if defined.size > 1 else None
    return Score(float(defined.mean()), std, folds, test_to_train, tie_rule)
