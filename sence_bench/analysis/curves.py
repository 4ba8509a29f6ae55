"""Each method's score as the noise grows or the training rows become fewer, with intervals."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from sence_bench.analysis.comparison import Comparison
from sence_bench.analysis.conditions import KIND, LEVEL, SHARE, condition_name, training_settings
from sence_bench.metrics import Metric


@dataclass(frozen=True)
class Curve:
    key: str  # the setting on the x axis
    fixed: str  # the other settings that tell it from other curves, such as noise.kind=missing
    points: dict[Any, Comparison]  # by the setting's value, in the order of the axis

    @cached_property
    def datasets(self) -> set[str]:
        return {dataset for part in self.points.values() for dataset in part.datasets}

    @cached_property
    def methods(self) -> list[str]:
        """Those that ran at two or more points, and the user's own. The control comes first."""
        parts = self.points.values()
        every = pd.Series([method for part in parts for method in part.methods])
        own = {method for part in parts for method in part.own_methods}
        controls = {part.control for part in parts}
        drawn = every[every.duplicated(keep=False) | every.isin(own)].unique()
        return sorted(drawn, key=lambda method: method not in controls)

    def on_dataset(self, metric: Metric, dataset: str) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Points by methods: the mean over the folds, and half its 95% t-interval."""
        means = self._of([part.means[metric.name] for part in self.points.values()], dataset)
        stds = self._of([part.stds[metric.name] for part in self.points.values()], dataset)
        counts = self._of([part.counts[metric.name] for part in self.points.values()], dataset)
        return means, _half_interval(stds, counts)

    def overall(self, metric: Metric) -> tuple[pd.DataFrame, pd.DataFrame, int]:
        """Points by methods: the mean over the data sets, and half its 95% t-interval.

        Only the data sets that have every point count; their number is the third value. Each is
        first centred on its own mean, or the interval would mostly show that some are harder than
        others (Cousineau's interval for repeated measures, with Morey's correction).
        """
        tables = {value: part.means[metric.name] for value, part in self.points.items()}
        means = pd.concat(tables).reindex(columns=self.methods)
        cells = means.unstack(0).dropna(axis=1, how="all").dropna()  # data sets by (method, point)
        shape = {"index": list(self.points), "columns": self.methods}
        if cells.empty:
            return pd.DataFrame(**shape), pd.DataFrame(**shape), 0
        n_datasets, n_cells = cells.shape
        centred = cells.sub(cells.mean(axis=1), axis=0)
        stds = centred.std() * np.sqrt(n_cells / max(n_cells - 1, 1))
        overall = cells.mean().unstack(0).reindex(**shape)
        return overall, _half_interval(stds.unstack(0).reindex(**shape), n_datasets), n_datasets

    def _of(self, tables: list[pd.DataFrame], dataset: str) -> pd.DataFrame:
        """Points by methods, from each point's table of data sets by methods."""
        rows = [table.reindex([dataset]) for table in tables]
        return pd.concat(rows).set_axis(list(self.points)).reindex(columns=self.methods)


def find_curves(comparison: Comparison) -> list[Curve]:
    """A curve for each kind of noise, which starts from the clean labels, and for the share."""
    parts = comparison.conditions
    settings = {name: training_settings(part.folds.iloc[0]) for name, part in parts.items()}
    named = {pair.partition("=")[0] for name in parts for pair in name.split(", ")}
    kinds = dict.fromkeys(own[KIND] for own in settings.values() if own[KIND] != "none")
    found: dict[tuple[str, str], dict[Any, Comparison]] = defaultdict(dict)
    for name, own in settings.items():
        telling = {key: value for key, value in own.items() if key in named}
        for kind in kinds if own[KIND] == "none" else [own[KIND]]:
            if kind == "single":  # it has no level
                fixed = condition_name(telling | {KIND: None, LEVEL: None})
                found[KIND, fixed][own[KIND]] = parts[name]
            else:
                fixed = condition_name({KIND: kind} | telling | {KIND: kind, LEVEL: None})
                found[LEVEL, fixed][own[LEVEL] or 0] = parts[name]
        found[SHARE, condition_name(telling | {SHARE: None})][own[SHARE]] = parts[name]
    curves = [Curve(*names, dict(sorted(points.items()))) for names, points in found.items()]
    return [curve for curve in curves if len(curve.points) > 1 and curve.methods]


def _half_interval(stds: pd.DataFrame, n: pd.DataFrame | int) -> pd.DataFrame:
    """NaN where there is only one value."""
    return stds * stats.t.ppf(0.975, n - 1) / np.sqrt(n)
