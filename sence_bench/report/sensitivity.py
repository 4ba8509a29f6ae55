"""Scores over one or two parameters, as in the SENCE paper's Fig. 2."""

import math
from itertools import product

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from sence_bench.analysis.scores import Score, Scores
from sence_bench.analysis.sweeps import Sweep
from sence_bench.analysis.wording import with_arrow
from sence_bench.metric_table import Metric
from sence_bench.report.drawing import ACCENT, GREY, INK, panels, wrapped

_MOST_TICKS = 12
_LOOKS = (
    ("o-", ACCENT, ACCENT),
    ("s--", INK, "white"),
    ("^:", GREY, GREY),
    ("D-.", ACCENT, "white"),
)
_Points = dict[tuple[str, ...], Score]


def sweep_figure(scores: Scores, sweep: Sweep, metrics: list[Metric]) -> Figure | None:
    """A panel for each metric and data set: lines over one parameter, a heat map over two."""
    found = {}
    for metric, dataset in product(metrics, scores.datasets):
        series = [
            {
                at: score
                for at, name in names.items()
                if (score := scores.get(metric, dataset, name))
            }
            for names in sweep.series.values()
        ]
        if max(map(len, series)) > 1:
            found[metric, dataset] = series
    if not found:
        return None
    is_map = len(sweep.axes) == 2
    figure, all_axes = panels(len(found), *((3, (3.5, 2.6)) if is_map else (4, (2.3, 1.8))))
    key, values = next(iter(sweep.axes.items()))
    crowded = sum(len(value) + 1 for value in values[:_MOST_TICKS]) > (44 if is_map else 26)
    for axes, ((metric, dataset), series) in zip(all_axes, found.items(), strict=True):
        if is_map:
            _heat_map(axes, sweep, metric, series[0])
        else:
            _lines(axes, values, metric, series)
        axes.set(title=wrapped(scores.marked(dataset), 22), xlabel=wrapped(key))
        axes.set_xticks(*_ticks(values), rotation=90 if crowded else 0)
    if len(sweep.series) > 1:
        titles = [wrapped(title, 24) for title in sweep.series]
        n_columns = min(len(found), len(titles))
        lines = [bars[0] for bars in all_axes[0].containers]
        figure.legend(lines, titles, loc="outside lower center", ncols=n_columns)
    return figure


def _ticks(values: list[str]) -> tuple[range, list[str]]:
    step = math.ceil(len(values) / _MOST_TICKS)
    return range(0, len(values), step), [wrapped(value, 14) for value in values[::step]]


def _lines(axes: Axes, values: list[str], metric: Metric, series: list[_Points]) -> None:
    for i, (points, (line, colour, face)) in enumerate(zip(series, _LOOKS, strict=False)):
        at = [points.get((value,), Score(math.nan)) for value in values]
        means, stds = [score.mean for score in at], [score.std or 0 for score in at]
        x = np.arange(len(at)) + 0.02 * len(at) * (i - (len(series) - 1) / 2)  # bars side by side
        axes.errorbar(
            x, means, stds, fmt=line, color=colour, mfc=face, ms=4, lw=1.1, elinewidth=0.6
        )
    axes.set(xlim=(-0.4, len(values) - 0.6), ylabel=with_arrow(metric))
    axes.locator_params(axis="y", nbins=4)
    axes.ticklabel_format(axis="y", useOffset=False, style="plain")
    axes.grid(axis="y")


def _heat_map(axes: Axes, sweep: Sweep, metric: Metric, points: _Points) -> None:
    """The colours span at least the spread over folds, so that noise is not drawn as a slope."""
    (_, columns), (key, rows) = sweep.axes.items()
    means = np.array([[points.get((x, y), Score(math.nan)).mean for x in columns] for y in rows])
    low, high = np.nanmin(means), np.nanmax(means)
    span = max(high - low, float(np.median([score.std or 0 for score in points.values()])), 1e-3)
    mesh = axes.pcolormesh(
        np.arange(len(columns)),
        np.arange(len(rows)),
        np.ma.masked_invalid(means),
        cmap="viridis" if metric.higher_is_better else "viridis_r",
        vmin=(low + high - span) / 2,
        vmax=(low + high + span) / 2,
        edgecolors="face",
        linewidth=0.3,
    )
    best = np.nanargmax(means) if metric.higher_is_better else np.nanargmin(means)
    axes.plot(*divmod(best, len(columns))[::-1], "*", color=INK, mfc="white", ms=9, mew=0.7)
    axes.set_yticks(*_ticks(rows))
    axes.set_ylabel(wrapped(key))
    bar = axes.figure.colorbar(mesh, ax=axes, ticks=MaxNLocator(4), label=with_arrow(metric))
    bar.ax.ticklabel_format(axis="y", useOffset=False, style="plain")
