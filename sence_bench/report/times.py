"""The time that each method takes, as a table and as a figure."""

import math

import numpy as np
from matplotlib.figure import Figure

from sence_bench.analysis.scoreboard import Scoreboard
from sence_bench.analysis.trials import Trial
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


def mean_seconds(trial: Trial | None) -> tuple[float, float] | None:
    """A whole trial's mean time per fold to train and to test."""
    if trial is None or trial.gap:
        return None
    fit, predict = (float(trial.values(name).mean()) for name in ("fit_seconds", "predict_seconds"))
    return None if np.isnan(fit + predict) else (fit, predict)


def time_table(board: Scoreboard) -> Table:
    def cell(trial: Trial | None) -> str:
        seconds = mean_seconds(trial)
        return " / ".join(map(short_number, seconds)) if seconds else "–"

    scores = board.scores
    datasets = list(filter(board.any_trial, scores.datasets))
    lines = [line(e.name, *(cell(e.trials.get(name)) for name in datasets)) for e in board.entries]
    header = ["Method", *map(scores.marked, datasets)]
    return Table("times", "Seconds per fold, to train / to test.", header, untitled(lines))


def short_number(value: float) -> str:
    return np.format_float_positional(value, precision=2, fractional=False, trim="-")


def time_figure(board: Scoreboard) -> Figure | None:
    times = {
        dataset: [mean_seconds(entry.trials.get(dataset)) for entry in board.entries]
        for dataset in board.scores.datasets
    }
    logs = {
        dataset: np.log10(np.maximum([pair or (np.nan, np.nan) for pair in pairs], _SHORTEST))
        for dataset, pairs in times.items()
        if any(pairs)
    }
    if not logs:
        return None
    labels = [wrapped(entry.name, 40) for entry in board.entries]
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
        axes.set_title(wrapped(board.scores.marked(dataset), 22))
        axes.grid(axis="x")
    figure.legend(*all_axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure
