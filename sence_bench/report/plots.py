"""Parameter sensitivity (the SENCE paper's Fig. 2), times (its Fig. 3), and ours against theirs."""

import math
from itertools import product

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from sence_bench.analysis.fidelity import Match
from sence_bench.analysis.results import Results
from sence_bench.analysis.runs import grouped
from sence_bench.analysis.scores import Score, Scores
from sence_bench.analysis.sweeps import Sweep
from sence_bench.analysis.wording import with_arrow
from sence_bench.metric_table import Metric
from sence_bench.report.drawing import (
    ACCENT,
    GREY,
    INK,
    TINT,
    grid_shape,
    height_of,
    panels,
    width_of,
    wrapped,
)
from sence_bench.report.study_tables import mean_seconds

FARTHEST = 4  # published standard deviations
_SHORTEST = 1e-4  # seconds
_MOST_TICKS = 12
_DURATIONS = {-4: "0.1ms", -3: "1ms", -2: "10ms", -1: "0.1s", 0: "1s", 1: "10s", 2: "100s"}


def sweep_figure(scores: Scores, sweep: Sweep, metrics: list[Metric]) -> Figure | None:
    """A panel for each metric and data set: a line over one parameter, a heat map over two."""
    found = {}
    for metric, dataset in product(metrics, scores.datasets):
        points = {
            p: s for p, name in sweep.methods.items() if (s := scores.get(metric, dataset, name))
        }
        if len(points) > 1:
            found[metric, dataset] = points
    if not found:
        return None
    is_map = len(sweep.axes) == 2
    n_datasets = len({dataset for _, dataset in found})
    n_columns = n_datasets if len(metrics) > 1 and 1 < n_datasets <= 4 else 3 if is_map else 4
    figure, all_axes = panels(len(found), n_columns, (3.5, 2.6) if is_map else (2.4, 1.9))
    for axes, ((metric, dataset), points) in zip(all_axes, found.items(), strict=True):
        (_heat_map if is_map else _line)(axes, sweep, metric, points)
        axes.set_title(wrapped(scores.marked(dataset), 22))
        key, values = next(iter(sweep.axes.items()))
        axes.set_xlabel(wrapped(key))
        crowded = sum(len(value) + 1 for value in values[:_MOST_TICKS]) > (44 if is_map else 26)
        axes.set_xticks(*_ticks(values), rotation=90 if crowded else 0)
    return figure


def time_figure(results: Results) -> Figure | None:
    times = {
        dataset: [mean_seconds(entry.runs.get(dataset)) for entry in results.entries]
        for dataset in results.scores.datasets
    }
    logs = {
        dataset: np.log10(np.maximum([pair or (np.nan, np.nan) for pair in pairs], _SHORTEST))
        for dataset, pairs in times.items()
        if any(pairs)
    }
    if not logs:
        return None
    labels = [wrapped(entry.name, 40) for entry in results.entries]
    size = (2.3, 0.55 + len(labels) * (max(map(height_of, labels)) + 0.04))
    figure, all_axes = panels(len(logs), 4, size, margin=max(map(width_of, labels)) + 0.2)
    every = np.concatenate(list(logs.values()))
    low, high = math.floor(np.nanmin(every)), math.floor(np.nanmax(every)) + 1
    decades = range(low, high + 1, math.ceil((high - low) / 4))
    n_columns, rows = grid_shape(len(logs), 4)[1], np.arange(len(labels))
    for i, (axes, (dataset, log)) in enumerate(zip(all_axes, logs.items(), strict=True)):
        axes.hlines(rows, *log.T, color=GREY, linewidth=0.7)
        axes.plot(log[:, 0], rows, "o", color=ACCENT, markersize=5, label="train")
        axes.plot(log[:, 1], rows, "D", color=INK, mfc="white", markersize=4, label="test")
        axes.set(xlim=(low - 0.3, high + 0.3), ylim=(len(labels) - 0.4, -0.6))
        axes.set_xticks(decades, [_DURATIONS.get(power, f"{10**power}s") for power in decades])
        axes.set_yticks(*((rows, labels) if i % n_columns == 0 else ([],)))
        axes.set_title(wrapped(results.scores.marked(dataset), 22))
        axes.grid(axis="x")
    figure.legend(*all_axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure


def distance_figure(matches: list[Match]) -> Figure:
    by_method = grouped(matches, lambda match: wrapped(match.entry.name, 40))
    size = (5.6, 0.35 + len(by_method) * (max(map(height_of, by_method)) + 0.2))
    figure, (axes,) = panels(1, 1, size, margin=max(map(width_of, by_method)))
    axes.axvspan(-1, 1, color=TINT, linewidth=0)
    axes.axvline(0, color=GREY, linewidth=0.7)
    for position, own in enumerate(by_method.values()):
        x = np.array([match.distance for match in own])
        # Steps of the golden ratio spread the points evenly without a random generator.
        y = position + 0.6 * ((0.5 + 0.618 * np.arange(len(own))) % 1 - 0.5)
        for marker, chosen in {
            "o": abs(x) <= FARTHEST,
            "<": x < -FARTHEST,
            ">": x > FARTHEST,
        }.items():
            at = np.clip(x[chosen], -FARTHEST - 0.2, FARTHEST + 0.2)
            axes.plot(at, y[chosen], marker, color=ACCENT, markersize=3.5, mew=0, alpha=0.75)
    axes.set_yticks(range(len(by_method)), list(by_method))
    axes.set(xlim=(-FARTHEST - 0.4, FARTHEST + 0.4), ylim=(len(by_method) - 0.4, -0.6))
    axes.set_xlabel("← ours worse      published standard deviations      ours better →")
    return figure


def published_figure(matches: list[Match]) -> Figure:
    by_metric = grouped(matches, lambda match: match.metric)
    figure, all_axes = panels(len(by_metric), 3, (2.6, 2.4))
    handles = {}
    for axes, (metric, own) in zip(all_axes, by_metric.items(), strict=True):
        for close, part in grouped(own, lambda match: match.is_close).items():
            pairs = np.array([(match.published.mean, match.ours.mean) for match in part])
            look = ("o", ACCENT, 3.5) if close else ("x", INK, 4)
            (line,) = axes.plot(*pairs.T, look[0], color=look[1], markersize=look[2], mew=0.7)
            handles["within 1 std" if close else "beyond"] = line
        values = [score.mean for match in own for score in (match.ours, match.published)]
        margin = max(0.02, 0.06 * (max(values) - min(values)))
        limits = (min(values) - margin, max(values) + margin)
        axes.plot(limits, limits, color=GREY, linewidth=0.7, zorder=1)
        axes.set(xlim=limits, ylim=limits, xlabel="published", ylabel="ours")
        axes.set_title(with_arrow(metric))
        axes.locator_params(nbins=4)
    figure.legend(handles.values(), handles.keys(), loc="outside lower center", ncols=2)
    return figure


def _ticks(values: list[str]) -> tuple[range, list[str]]:
    step = math.ceil(len(values) / _MOST_TICKS)
    return range(0, len(values), step), [wrapped(value, 14) for value in values[::step]]


def _line(axes: Axes, sweep: Sweep, metric: Metric, points: dict[tuple[str, ...], Score]) -> None:
    (values,) = sweep.axes.values()
    at = [points.get((value,), Score(math.nan)) for value in values]
    means, stds = [score.mean for score in at], [score.std or 0 for score in at]
    axes.errorbar(
        range(len(at)), means, stds, fmt="o-", color=ACCENT, ecolor=GREY, ms=4, elinewidth=0.8
    )
    axes.set(xlim=(-0.4, len(at) - 0.6), ylabel=with_arrow(metric))
    axes.locator_params(axis="y", nbins=4)
    axes.ticklabel_format(axis="y", useOffset=False, style="plain")
    axes.grid(axis="y")


def _heat_map(
    axes: Axes, sweep: Sweep, metric: Metric, points: dict[tuple[str, ...], Score]
) -> None:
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
