"""Scores over a swept setting or parameter as lines, and over two parameters as a heat map."""

import math
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from sence_bench.analysis.comparison import Comparison
from sence_bench.analysis.sweeps import Sweep, is_number
from sence_bench.analysis.wording import as_typed, with_arrow
from sence_bench.metrics import Metric
from sence_bench.report.drawing import ACCENT, GREY, INK, panels, wrapped

_MOST_TICKS = 12
_LOGARITHMIC = 100  # the ratio of the largest value to the smallest from which an axis is so
# Marker, line, colour and fill: each pair differs in black and white too.
_LOOKS = (
    ("o", "-", ACCENT, ACCENT),
    ("s", "--", INK, "white"),
    ("^", ":", GREY, GREY),
    ("D", "-.", ACCENT, "white"),
    ("v", "-", "#d55e00", "#d55e00"),
    ("P", "--", "#009e73", "#009e73"),
    ("X", ":", "#cc79a7", "#cc79a7"),
    ("h", "-.", "#e69f00", "white"),
)
_Points = dict[tuple[int, ...], tuple[float, float]]  # the mean and deviation at each grid index


@dataclass(frozen=True)
class _Axis:
    """Numbers lie where they belong; other values are evenly spaced."""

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
        room, kept = np.ptp(self.places) / _MOST_TICKS, [0]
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
    x, *others = (_Axis(key, values) for key, values in sweep.axes.items())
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
        titles = [wrapped(title, 24) for title in sweep.series]
        n_columns = min(len(found), len(titles), 4)
        figure.set_figheight(
            figure.get_figheight() + 0.22 * (math.ceil(len(titles) / n_columns) - 1)
        )
        lines = [bars[0] for bars in all_axes[0].containers]
        figure.legend(lines, titles, loc="outside lower center", ncols=n_columns)
    return figure


def _lines(axes: Axes, x: _Axis, metric: Metric, series: list[_Points]) -> None:
    """Values that are not numbers have nothing between them, so no line joins them."""
    for points, (marker, line, colour, face) in zip(series, _LOOKS, strict=False):
        means, stds = np.transpose([points.get((i,), (np.nan, 0)) for i in range(len(x.values))])
        look: dict[str, Any] = {"color": colour, "mfc": face, "ms": 4, "lw": 1.1, "elinewidth": 0.6}
        axes.errorbar(x.places, means, stds, fmt=marker + line if x.is_numeric else marker, **look)
    margin = 0.08 * np.ptp(x.places) if x.is_numeric else 0.4
    axes.set(xlim=(x.places[0] - margin, x.places[-1] + margin), ylabel=with_arrow(metric))
    axes.locator_params(axis="y", nbins=4)
    axes.ticklabel_format(axis="y", useOffset=False, style="plain")
    axes.grid(axis="y")


def _heat_map(axes: Axes, x: _Axis, y: _Axis, metric: Metric, points: _Points) -> None:
    """The colours span at least the spread over folds, so that noise is not drawn as a slope."""
    means = np.full((len(y.values), len(x.values)), np.nan)
    for (column, row), (mean, _) in points.items():
        means[row, column] = mean
    low, high = np.nanmin(means), np.nanmax(means)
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
    bar = axes.figure.colorbar(mesh, ax=axes, ticks=MaxNLocator(4), label=with_arrow(metric))
    bar.ax.ticklabel_format(axis="y", useOffset=False, style="plain")
