"""Times (the SENCE paper's Fig. 3), and our results against the published."""

import math

import numpy as np
from matplotlib.figure import Figure

from sence_bench.analysis.fidelity import Match
from sence_bench.analysis.results import Results
from sence_bench.analysis.runs import grouped
from sence_bench.analysis.wording import with_arrow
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
_DURATIONS = {-4: "0.1ms", -3: "1ms", -2: "10ms", -1: "0.1s", 0: "1s", 1: "10s", 2: "100s"}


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
    size = (2.3, 0.55 + len(labels) * (max(map(height_of, labels)) + 0.05))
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
        for label in axes.get_yticklabels():
            label.set(va="center", linespacing=0.9)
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
