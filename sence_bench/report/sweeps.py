"""Find the entries that differ only in a setting, or in one or two parameters, and draw them."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from sence_bench._utils.errors import InputError
from sence_bench.analysis.bands import PROPERTIES
from sence_bench.analysis.comparison import Comparison
from sence_bench.analysis.conditions import LEVEL, SHARE
from sence_bench.analysis.entries import as_typed, name_of, value_order, varying_parameters
from sence_bench.analysis.ranking import HAS_RESULT
from sence_bench.analysis.trials import PROTOCOL
from sence_bench.metrics import Metric
from sence_bench.report.drawing import INK, LOOKS, add_legend, look, panels, wrapped

_FULL_GRID = 0.9  # the share of its points that a grid needs to be drawn as one
_MOST_TICKS = 12
_LOGARITHMIC = 100  # an axis is logarithmic if its values span this factor
_Points = dict[tuple[int, ...], tuple[float, float]]  # the mean and deviation at each grid index


@dataclass(frozen=True)
class Sweep:
    axes: dict[str, list[Any]]  # the values of each parameter or setting, in order
    series: dict[str, dict[tuple[int, ...], str]]  # by title, the method at each grid index


def find_sweeps(entries: pd.DataFrame) -> list[Sweep]:
    """Methods swept over the same values of one key share a sweep, up to one for each of LOOKS."""
    sweeps: list[Sweep] = []
    for family, keys in _families(entries):
        values = {e.method: e.params | e.protocol for e in family.itertuples()}
        axes = {key: _axis(own.get(key, "default") for own in values.values()) for key in keys}
        axes = dict(sorted(axes.items(), key=lambda axis: (len(axis[1]), axis[0]), reverse=True))
        if len(family) < _FULL_GRID * math.prod(map(len, axes.values())):
            continue  # such as two options switched off in turn, which the table of scores shows
        ticks = {key: list(map(as_typed, axis)) for key, axis in axes.items()}
        points = {
            tuple(ticks[key].index(as_typed(own.get(key, "default"))) for key in axes): method
            for method, own in values.items()
        }
        title = name_of(family.iloc[0], without=keys)
        shared = [s for s in sweeps if s.axes == axes and len(s.series) < len(LOOKS)]
        if shared and len(keys) == 1:
            shared[0].series[title] = points
        else:
            sweeps.append(Sweep(axes, {title: points}))
    return sweeps


def swept_settings(entries: pd.DataFrame) -> list[str]:
    """The settings of the protocol that were swept over numbers. A seed's size means nothing."""
    keys = (key for own in entries["protocol"] for key, value in own.items() if is_number(value))
    return [key for key in dict.fromkeys(keys) if not key.endswith("seed")]


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value)


def check_can_rank_by(entries: pd.DataFrame, key: str) -> None:
    known = sorted(set(PROTOCOL.values()).union(*entries["params"]))
    if key.removeprefix("algorithm.") not in known:
        raise InputError(
            f"no property, setting or parameter {key!r} to rank by; the data sets' properties are "
            f"{', '.join(PROPERTIES)}, and the settings and parameters {', '.join(known)}"
        )


def at_each_value(comparison: Comparison, key: str) -> dict[str, Comparison]:
    """A comparison at each value of a setting or parameter. A method without it is in them all."""
    key = key.removeprefix("algorithm.")
    entries = comparison.entries
    folds = comparison.folds[comparison.folds["status"].isin(HAS_RESULT)]
    columns = {name: column for column, name in PROTOCOL.items()}
    params = {e.method: e.params[key] for e in entries.itertuples() if key in e.params}
    if key in columns:
        axis = _axis(folds[columns[key]])
        values = folds[columns[key]].map(as_typed)
    else:
        axis = _axis(params.values())
        values = folds["method"].map({name: as_typed(value) for name, value in params.items()})
    names = {entry.method: name_of(entry, without=[key]) for entry in entries.itertuples()}
    folds = folds.assign(method=folds["method"].map(names))
    return {
        f"{key}={value}": replace(
            comparison,
            folds=folds[values.isna() | (values == value)],
            always_ranked=list(names.values()),
        )
        for value in map(as_typed, axis)
    }


def _families(entries: pd.DataFrame) -> Iterator[tuple[pd.DataFrame, list[str]]]:
    """Entries that are alike but for some keys, with those keys."""
    for key in swept_settings(entries):
        if key in (LEVEL, SHARE):
            continue  # those are drawn as curves
        swept = entries[[is_number(protocol.get(key)) for protocol in entries["protocol"]]]
        swept = swept.assign(family=[name_of(entry, [key]) for entry in swept.itertuples()])
        for _, family in swept.groupby("family", sort=False):
            if len(family) > 1:
                yield family, [key]
    alike = ["algorithm", "base_learner", entries["protocol"].map(str)]
    for _, family in entries.groupby(alike, sort=False):
        keys = varying_parameters(family)
        # A tuning grid is a list of candidates, not a point on an axis.
        if len(keys) in (1, 2) and not any(key.startswith("tuning") for key in keys):
            yield family, keys


def _axis(values: Iterable[Any]) -> list[Any]:
    return sorted({as_typed(value): value for value in values}.values(), key=value_order)


@dataclass(frozen=True)
class Axis:
    """An axis of a figure. Numbers are placed to scale; other values are evenly spaced."""

    key: str
    values: list[Any]

    @property
    def is_numeric(self) -> bool:
        return all(map(is_number, self.values))

    @property
    def is_logarithmic(self) -> bool:
        return self.is_numeric and 0 < _LOGARITHMIC * self.values[0] <= self.values[-1]

    @property
    def places(self) -> np.ndarray:
        if not self.is_numeric:
            return np.arange(len(self.values))
        return np.log10(self.values) if self.is_logarithmic else np.array(self.values)

    @property
    def label(self) -> str:
        return wrapped(f"{self.key} (log scale)" if self.is_logarithmic else self.key)

    @property
    def ticks(self) -> tuple[list[float], list[str]]:
        """A tick at each value, but for those too close to the one before."""
        room = np.ptp(self.places) / _MOST_TICKS
        kept = [0]
        for i, place in enumerate(self.places):
            if place - self.places[kept[-1]] >= room > 0:
                kept.append(i)
        return self.places[kept].tolist(), [wrapped(as_typed(self.values[i]), 14) for i in kept]


def sweep_figure(comparison: Comparison, sweep: Sweep, metrics: list[Metric]) -> Figure | None:
    """A panel for each metric and data set: lines over one parameter, a heat map over two."""
    found = {}
    for metric, dataset in product(metrics, comparison.datasets):
        means = comparison.means[metric.name].loc[dataset].dropna()
        stds = comparison.stds[metric.name].loc[dataset].fillna(0)
        series = [
            {at: (means[name], stds[name]) for at, name in names.items() if name in means}
            for names in sweep.series.values()
        ]
        if max(map(len, series)) > 1:
            found[metric, dataset] = series
    if not found:
        return None
    is_map = len(sweep.axes) == 2
    figure, all_axes = panels(len(found), *((3, (3.5, 2.6)) if is_map else (4, (2.3, 1.8))))
    x, *others = (Axis(key, values) for key, values in sweep.axes.items())
    places, labels = x.ticks
    crowded = sum(len(label) + 1 for label in labels) > (44 if is_map else 26)
    for axes, ((metric, dataset), series) in zip(all_axes, found.items(), strict=True):
        if is_map:
            _heat_map(axes, x, others[0], metric, series[0])
        else:
            _lines(axes, x, metric, series)
        axes.set(title=wrapped(comparison.marked(dataset), 22), xlabel=x.label)
        axes.set_xticks(places, labels, rotation=90 if crowded else 0)
    if len(sweep.series) > 1:
        add_legend(figure, [bars[0] for bars in all_axes[0].containers], list(sweep.series))
    return figure


def _lines(axes: Axes, x: Axis, metric: Metric, series: list[_Points]) -> None:
    """Each series with its error bars. Points are joined only on an axis of numbers."""
    for number, points in enumerate(series):
        means, stds = np.transpose([points.get((i,), (np.nan, 0)) for i in range(len(x.values))])
        style = look(number) if x.is_numeric else look(number) | {"ls": "none"}
        axes.errorbar(x.places, means, stds, elinewidth=0.6, **style)
    margin = 0.08 * np.ptp(x.places) if x.is_numeric else 0.4
    axes.set(xlim=(x.places[0] - margin, x.places[-1] + margin), ylabel=metric.heading)
    axes.locator_params(axis="y", nbins=4)
    axes.ticklabel_format(axis="y", useOffset=False, style="plain")
    axes.grid(axis="y")


def _heat_map(axes: Axes, x: Axis, y: Axis, metric: Metric, points: _Points) -> None:
    """The colours span at least the spread over folds, so that noise is not drawn as a slope."""
    means = np.full((len(y.values), len(x.values)), np.nan)
    for (column, row), (mean, _) in points.items():
        means[row, column] = mean
    low = np.nanmin(means)
    high = np.nanmax(means)
    span = max(high - low, float(np.median([std for _, std in points.values()])), 1e-3)
    mesh = axes.pcolormesh(
        x.places,
        y.places,
        np.ma.masked_invalid(means),
        cmap="viridis" if metric.higher_is_better else "viridis_r",
        vmin=(low + high - span) / 2,
        vmax=(low + high + span) / 2,
        edgecolors="face",
        linewidth=0.3,
    )
    best = np.nanargmax(means) if metric.higher_is_better else np.nanargmin(means)
    row, column = divmod(int(best), len(x.values))
    axes.plot(x.places[column], y.places[row], "*", color=INK, mfc="white", ms=9, mew=0.7)
    axes.set_yticks(*y.ticks)
    axes.set_ylabel(y.label)
    bar = axes.figure.colorbar(mesh, ax=axes, ticks=MaxNLocator(4), label=metric.heading)
    bar.ax.ticklabel_format(axis="y", useOffset=False, style="plain")
