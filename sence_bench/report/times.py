"""The time that each method takes, as a table and as a figure."""

import math

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from sence_bench.analysis.comparison import Comparison
from sence_bench.report.drawing import (
    ACCENT,
    GREY,
    INK,
    grid_shape,
    height_of,
    panels,
    width_of,
    wrapped,
)
from sence_bench.report.table import Table, line, untitled

_SHORTEST = 1e-4  # seconds
_DURATIONS = {-4: "0.1ms", -3: "1ms", -2: "10ms", -1: "0.1s", 0: "1s", 1: "10s", 2: "100s"}


def time_table(comparison: Comparison) -> Table:
    fit, predict = _mean_seconds(comparison)
    datasets = [name for name in comparison.datasets if name in set(comparison.trials["dataset"])]

    def cell(dataset: str, method: str) -> str:
        seconds = fit.at[dataset, method], predict.at[dataset, method]
        return "–" if np.isnan(seconds).any() else " / ".join(map(short_number, seconds))

    lines = [line(m, *(cell(name, m) for name in datasets)) for m in comparison.methods]
    header = ["Method", *map(comparison.marked, datasets)]
    return Table("times", "Seconds per fold, to train / to test.", header, untitled(lines))


def _mean_seconds(comparison: Comparison) -> list[pd.DataFrame]:
    """To train and to test on one fold: data sets by methods."""
    return [comparison.by_cell(column) for column in ("fit_seconds", "predict_seconds")]


def short_number(value: float) -> str:
    return np.format_float_positional(value, precision=2, fractional=False, trim="-")


def time_figure(comparison: Comparison) -> Figure | None:
    seconds = np.stack(_mean_seconds(comparison), axis=-1)
    logs = {
        dataset: np.log10(np.maximum(pairs, _SHORTEST))
        for dataset, pairs in zip(comparison.datasets, seconds, strict=True)
        if not np.isnan(pairs).all()
    }
    if not logs:
        return None
    labels = [wrapped(method, 40) for method in comparison.methods]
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
        axes.set_title(wrapped(comparison.marked(dataset), 22))
        axes.grid(axis="x")
    figure.legend(*all_axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure
