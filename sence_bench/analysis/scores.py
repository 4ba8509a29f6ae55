"""A table of scores, whether it came from folds.csv or from anybody's spreadsheet."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from sence_bench.metric_table import Metric


@dataclass(frozen=True)
class Score:
    """One method's result on one data set. Scores pair up only if their ``pairing`` is equal."""

    mean: float
    std: float | None = None
    folds: np.ndarray | None = None  # in the split's order; NaN where the metric is undefined
    pairing: str = ""
    test_to_train: float = 0.0


@dataclass(frozen=True)
class Scores:
    metrics: list[Metric]
    datasets: list[str]
    methods: list[str]
    cells: dict[tuple[str, str, str], Score]  # by metric name, data set and method
    gaps: dict[tuple[str, str], str] = field(default_factory=dict)  # why a run has no score
    stand_ins: frozenset[str] = frozenset()
    reconstructions: frozenset[str] = frozenset()  # as they begin their entries' names: WRAP*
    notes: list[str] = field(default_factory=list)
    decimals: int = 3

    def get(self, metric: Metric, dataset: str, method: str) -> Score | None:
        return self.cells.get((metric.name, dataset, method))

    def means(self, metric: Metric, datasets: Sequence[str], methods: Sequence[str]) -> np.ndarray:
        """Data sets by methods; every cell must exist."""
        return np.array([[self.cells[metric.name, d, m].mean for m in methods] for d in datasets])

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
        return notes


def summarise(folds: np.ndarray, pairing: str = "", test_to_train: float = 0.0) -> Score | None:
    """The mean and sample standard deviation of the folds in which the metric is defined."""
    defined = folds[~np.isnan(folds)]
    if not defined.size:
        return None
    std = float(defined.std(ddof=1)) if defined.size > 1 else None
    return Score(float(defined.mean()), std, folds, pairing, test_to_train)
