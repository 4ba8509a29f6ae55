"""The time that each method takes, as a table, as a figure, and against its rank."""

import math
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from sence_bench.analysis.comparison import Comparison
from sence_bench.analysis.ranking import OK, by_cell
from sence_bench.report.drawing import (
    ACCENT,
    GREY,
    INK,
    PALE,
    grid_shape,
    height_of,
    panels,
    width_of,
    wrapped,
)
from sence_bench.report.table import Table, line, untitled

OTHER_MACHINE = "A time in parentheses is from another machine, and cannot be compared."
_SHORTEST = 1e-4  # seconds
_DURATIONS = {-4: "0.1ms", -3: "1ms", -2: "10ms", -1: "0.1s", 0: "1s", 1: "10s", 2: "100s"}
_OWN = "#b3421b"
_NUMBER: dict[str, Any] = {"size": 7.5, "weight": "bold", "ha": "center", "va": "center_baseline"}
_PLOT_WIDTH, _ELBOW, _LEFT, _BOTTOM, _TOP, _LEGEND = 2.9, 0.4, 0.55, 0.55, 0.1, 0.3  # inches


def time_table(comparison: Comparison) -> Table:
    fit, predict = _mean_seconds(comparison)
    datasets = [name for name in comparison.datasets if name in set(comparison.trials["dataset"])]

    is_apart = _from_other_machines(comparison)

    def cell(dataset: str, method: str) -> str:
        seconds = fit.at[dataset, method], predict.at[dataset, method]
        text = "–" if np.isnan(seconds).any() else " / ".join(map(short_number, seconds))
        return f"({text})" if is_apart.at[dataset, method] else text

    lines = [line(m, *(cell(name, m) for name in datasets)) for m in comparison.methods]
    header = ["Method", *map(comparison.marked, datasets)]
    notes = [OTHER_MACHINE] if is_apart.any(axis=None) else []
    return Table(
        "times", "Mean seconds per fold, to train / to test.", header, untitled(lines), notes
    )


def _from_other_machines(comparison: Comparison) -> pd.DataFrame:
    """Data sets by methods: whether any fold was timed elsewhere than most were."""
    folds = comparison.folds
    machines = folds["machine"].where(folds["fit_seconds"].notna() & (folds["status"] == OK))
    is_other = machines.notna() & ~machines.isin(machines.mode()[:1])
    shares = by_cell(folds.assign(is_other=is_other), "is_other")
    return shares.reindex(comparison.datasets) > 0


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
    low = math.floor(np.nanmin(every))
    high = math.floor(np.nanmax(every)) + 1
    decades = range(low, high + 1, math.ceil((high - low) / 4))
    _, n_columns = grid_shape(len(logs), 4)
    rows = np.arange(len(labels))
    is_apart = _from_other_machines(comparison)
    for i, (axes, (dataset, log)) in enumerate(zip(all_axes, logs.items(), strict=True)):
        axes.hlines(rows, *log.T, color=GREY, linewidth=0.7)
        axes.plot(log[:, 0], rows, "o", color=ACCENT, markersize=5, label="train")
        axes.plot(log[:, 1], rows, "D", color=INK, mfc="white", markersize=4, label="test")
        for row in rows[is_apart.loc[dataset]]:
            axes.axhspan(row - 0.5, row + 0.5, color=PALE, linewidth=0, zorder=0)
        axes.set(xlim=(low - 0.3, high + 0.3), ylim=(len(labels) - 0.4, -0.6))
        axes.set_xticks(decades, [_DURATIONS.get(power, f"{10**power}s") for power in decades])
        axes.set_yticks(*((rows, labels) if i % n_columns == 0 else ([],)))
        for label in axes.get_yticklabels():
            label.set(va="center", linespacing=0.9)
        axes.set_title(wrapped(comparison.marked(dataset), 22))
        axes.grid(axis="x")
    handles = all_axes[0].get_legend_handles_labels()[0]
    if is_apart.any(axis=None):
        handles.append(Patch(color=PALE, label="another machine"))
    figure.legend(handles=handles, loc="outside lower center", ncols=3)
    return figure


def rank_and_time_figure(standings: pd.DataFrame) -> Figure:
    """A leaderboard's mean ranks against time. At least one method must have a time.

    The methods come best first, so the lines to their names never cross.
    """
    labels = []
    for row in standings.itertuples():
        remark = " (no time)" if math.isnan(row.seconds) else ""
        labels.append(wrapped(f"{row.place}. {row.Index}{remark}", 34))
    heights = np.array([height_of(label) + 0.03 for label in labels])
    is_apart = (standings["is_timed_apart"] & standings["seconds"].notna()).to_numpy()
    margin = _BOTTOM + (_LEGEND if is_apart.any() else 0)
    plot_height = max(2.4, heights.sum())
    width = _LEFT + _PLOT_WIDTH + _ELBOW + 1.1 * max(map(width_of, labels)) + 0.1
    height = plot_height + margin + _TOP
    figure = Figure((width, height))
    axes = figure.add_axes(
        (_LEFT / width, margin / height, _PLOT_WIDTH / width, plot_height / height)
    )

    x = np.log10(standings["seconds"].clip(_SHORTEST).to_numpy())
    y = standings["mean"].to_numpy()
    left = math.floor(np.nanmin(x) - 0.05)
    right = math.ceil(np.nanmax(x) + 0.05)
    padding = 0.03 * np.ptp(y) + 0.1
    top = y.min() - padding
    bottom = y.max() + padding
    label_x = right + (right - left) * _ELBOW / _PLOT_WIDTH
    label_ys = top + (bottom - top) * (heights.cumsum() - heights / 2) / heights.sum()

    front = _pareto_front(np.where(is_apart, np.nan, x), y)
    axes.step(x[front], y[front], where="post", color=ACCENT, linewidth=1, zorder=2)
    for i, (method, label) in enumerate(zip(standings.itertuples(), labels, strict=True)):
        colour = _OWN if method.is_own else ACCENT if i in front else GREY
        path = [x[i], right, label_x], [y[i], y[i], label_ys[i]]
        axes.plot(*path, color=_OWN if method.is_own else PALE, lw=0.7, clip_on=False, zorder=1)
        if not math.isnan(x[i]):
            layer = 3 + 1 / (i + 1)  # where two overlap, the better one stays legible
            axes.plot(x[i], y[i], clip_on=False, zorder=layer, **_marker(colour, is_apart[i]))
            ink = colour if is_apart[i] else "white"
            axes.annotate(str(method.place), (x[i], y[i]), zorder=layer, color=ink, **_NUMBER)
        font = {"color": INK} if colour == GREY else {"color": colour, "weight": "bold"}
        text_x = label_x + (label_x - right) / 8
        axes.text(text_x, label_ys[i], label, font, va="center", linespacing=0.95)

    if is_apart.any():
        label = "timed on another machine, so not comparable"
        handle = Line2D([], [], label=label, **_marker(GREY, is_apart=True))
        figure.legend(handles=[handle], loc="lower left", frameon=False)
    decades = range(left, right + 1, math.ceil((right - left) / 5))
    axes.set_xticks(decades, [short_number(10.0**power) for power in decades])
    axes.yaxis.set_major_locator(MaxNLocator(steps=[1, 2, 5, 10]))
    axes.set(xlim=(left, right), ylim=(bottom, top))
    axes.set(xlabel="Median seconds to train on one fold", ylabel="Mean rank")
    return figure


def _pareto_front(times: np.ndarray, ranks: np.ndarray) -> list[int]:
    """The positions of the methods that no faster one outranks, fastest first. NaN is left out."""
    timed = [i for i in np.lexsort((ranks, times)) if not math.isnan(times[i])]
    return [i for i in timed if not ((times <= times[i]) & (ranks < ranks[i])).any()]


def _marker(colour: str, is_apart: bool) -> dict[str, Any]:
    if is_apart:
        return {"marker": "s", "ls": "", "ms": 10.5, "mfc": "white", "mec": colour, "mew": 0.8}
    return {"marker": "o", "ls": "", "ms": 11, "mfc": colour, "mec": "white", "mew": 0.5}
