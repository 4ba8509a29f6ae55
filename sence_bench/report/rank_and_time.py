"""Mean rank against training time. The names stand in a column, so that no two can overlap."""

import math
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from sence_bench.report.drawing import ACCENT, GREY, INK, PALE, height_of, width_of, wrapped
from sence_bench.report.times import short_number

_SHORTEST = 1e-4  # seconds
_OWN = "#b3421b"
_NUMBER: dict[str, Any] = {
    "color": "white",
    "size": 7.5,
    "weight": "bold",
    "ha": "center",
    "va": "center_baseline",
}
_PLOT_WIDTH, _ELBOW, _LEFT, _BOTTOM, _TOP = 2.9, 0.4, 0.55, 0.55, 0.1  # inches


def rank_and_time_figure(standings: pd.DataFrame, names: list[str]) -> Figure:
    """The standings come best first, so the lines to their names never cross."""
    places = standings["place"]
    labels = [wrapped(f"{place}. {name}", 34) for place, name in zip(places, names, strict=True)]
    heights = np.array([height_of(label) + 0.03 for label in labels])
    height = max(2.4, heights.sum())
    size = (
        _LEFT + _PLOT_WIDTH + _ELBOW + 1.1 * max(map(width_of, labels)) + 0.1,
        height + _BOTTOM + _TOP,
    )
    figure = Figure(size)
    axes = figure.add_axes(
        (_LEFT / size[0], _BOTTOM / size[1], _PLOT_WIDTH / size[0], height / size[1])
    )
    x = np.log10(standings["seconds"].clip(_SHORTEST).to_numpy())
    y = standings["mean_rank"].to_numpy()
    left, right = math.floor(x.min() - 0.05), math.ceil(x.max() + 0.05)
    margin = 0.03 * np.ptp(y) + 0.1
    top, bottom = y.min() - margin, y.max() + margin
    centres = top + (bottom - top) * (heights.cumsum() - heights / 2) / heights.sum()
    end = right + (right - left) * _ELBOW / _PLOT_WIDTH

    front = [i for i in np.lexsort((y, x)) if not ((x <= x[i]) & (y < y[i])).any()]
    axes.step(x[front], y[front], where="post", color=ACCENT, linewidth=1, zorder=2)
    for i, (method, label) in enumerate(zip(standings.itertuples(), labels, strict=True)):
        colour = _OWN if method.is_own else ACCENT if i in front else GREY
        is_plain = colour == GREY
        path = [x[i], right, end], [y[i], y[i], centres[i]]
        axes.plot(*path, color=_OWN if method.is_own else PALE, lw=0.7, clip_on=False, zorder=1)
        layer = 3 + 1 / (i + 1)  # where two overlap, the better one stays legible
        axes.plot(
            x[i], y[i], "o", color=colour, mec="white", mew=0.5, ms=11, clip_on=False, zorder=layer
        )
        axes.annotate(str(method.place), (x[i], y[i]), zorder=layer, **_NUMBER)
        weight = "normal" if is_plain else "bold"
        font = {"color": INK if is_plain else colour, "weight": weight, "linespacing": 0.95}
        axes.text(end + (end - right) / 8, centres[i], label, font, va="center")
    decades = range(left, right + 1, math.ceil((right - left) / 5))
    axes.set_xticks(decades, [short_number(10.0**power) for power in decades])
    axes.yaxis.set_major_locator(MaxNLocator(steps=[1, 2, 5, 10]))
    axes.set(xlim=(left, right), ylim=(bottom, top))
    axes.set(xlabel="Seconds to train on one fold", ylabel="Mean rank")
    return figure
