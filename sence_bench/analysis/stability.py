"""From stability.csv to a table of scores: how little each method depends on its seed."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import stdev
from typing import Any

import numpy as np

from sence_bench.analysis.entries import Entry
from sence_bench.analysis.scores import Score, Scores, summarise
from sence_bench.analysis.trials import Trial, configuration, grouped
from sence_bench.metrics import Metric
from sence_bench.protocol import SETTINGS
from sence_bench.results.columns import STABILITY_COLUMNS
from sence_bench.results.folds_file import Fold

_AGREEMENT = Metric("agreement", "Agreement of clusters", True)
_SPREAD = Metric("score_spread", "Spread of scores", False)
_FLIPS = Metric("flips", "Flipped predictions (%)", False)
_DEVIATION = Metric("deviation", "Std of average precision (%)", False)


class Stability:
    def __init__(self, rows: Sequence[Fold], trials: list[Trial]) -> None:
        """Rows of code or data that folds.csv no longer has match no trial, and are not used."""
        self._rows = grouped(rows, _identity)
        self._trials = grouped(trials, _identity)

    def is_repetition(self, trial: Trial) -> bool:
        """Whether the trial is there only to be compared with the first seed's."""
        return any(trial is other for other in self._measured_with(trial)[1:])

    def scores(self, entries: list[Entry], accuracy: Scores) -> Scores | None:
        cells = {
            (metric.name, dataset, entry.name): score
            for entry in entries
            for dataset, trial in entry.trials.items()
            for metric, score in self._measures(trial).items()
            if score
        }
        if not cells:
            return None
        metrics, datasets, methods = map(set, zip(*cells, strict=True))
        return replace(
            accuracy,
            metrics=[m for m in (_AGREEMENT, _SPREAD, _FLIPS, _DEVIATION) if m.name in metrics],
            datasets=[name for name in accuracy.datasets if name in datasets],
            methods=[name for name in accuracy.methods if name in methods],
            cells=cells,
            notes=[],
        )

    def _measured_with(self, trial: Trial) -> list[Trial]:
        if not (rows := self._rows.get(_identity(trial))):
            return []
        trials = self._trials[_identity(trial)]
        return [other for seed in rows[0]["seeds"] for other in trials if other["seed"] == seed]

    def _measures(self, trial: Trial) -> dict[Metric, Score | None]:
        siblings = self._measured_with(trial)
        if not siblings or siblings[0].folds is not trial.folds:
            return {}
        rows = {_place(row): row for row in self._rows[_identity(trial)]}
        measures = {}
        for metric, factor in ((_AGREEMENT, 1), (_SPREAD, 1), (_FLIPS, 100)):
            values = [rows.get(_place(fold), {}).get(metric.name) for fold in trial.folds]
            numbers = factor * np.array(values, dtype=float)
            measures[metric] = summarise(numbers, trial.test_sets, trial.test_to_train)
        precisions = (summarise(other.values("average_precision")) for other in siblings)
        means = [100 * score.mean for score in precisions if score]
        return {**measures, _DEVIATION: Score(stdev(means)) if means[1:] else None}


def _identity(row: Fold | Trial) -> tuple[Any, ...]:
    """All but the seed that a row of stability.csv has in common with its trials."""
    settings = (row[s.column] for s in SETTINGS if s.changes_fit and s.column in STABILITY_COLUMNS)
    return (row["dataset"], *configuration(row), row["split"], row["code_hash"], *settings)


def _place(row: Fold) -> tuple[int, int]:
    return row["repeat"], row["fold"]
