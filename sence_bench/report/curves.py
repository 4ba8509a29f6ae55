"""Draw the methods' curves over the level of noise, or over the share of the training rows."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from sence_bench.analysis.curves import Curve
from sence_bench.metrics import Metric
from sence_bench.report.drawing import add_legend, look, panels, wrapped
from sence_bench.report.sweeps import Axis

# A title, the metric, and for points by methods the means and half their intervals.
Panel = tuple[str, Metric, pd.DataFrame, pd.DataFrame]
_SPREAD = 0.08  # the share of the axis over which one point's methods lie side by side


def curve_figure(curve: Curve, contents: Sequence[Panel]) -> Figure | None:
    """A panel for each of ``contents`` that has a value, with a line for each method."""
    contents = [panel for panel in contents if panel[2].notna().any(axis=None)]
    if not contents:
        return None
    x = Axis(curve.key, list(curve.points))
    methods = curve.methods
    width = np.ptp(x.places)
    shifts = _SPREAD * width * ((np.arange(len(methods)) + 0.5) / len(methods) - 0.5)
    size = (4.2, 2.8) if len(contents) == 1 else (2.5, 2.1)
    figure, all_axes = panels(len(contents), 4, size)
    for axes, (title, metric, means, errors) in zip(all_axes, contents, strict=True):
        for i, method in enumerate(methods):
            has_value = means[method].notna().to_numpy()
            places = x.places[has_value] + shifts[i]
            y = means[method].to_numpy(float)[has_value]
            error = errors[method].to_numpy(float)[has_value]
            style = look(i)
            axes.plot(places, y, **style)
            axes.vlines(places, y - error, y + error, color=style["color"], linewidth=0.6)
        axes.set(title=wrapped(title, 24), xlabel=x.label, ylabel=wrapped(metric.heading, 28))
        axes.set_xlim(x.places[0] - 0.1 * width, x.places[-1] + 0.1 * width)
        axes.set_xticks(*x.ticks)
        axes.locator_params(axis="y", nbins=4)
        axes.ticklabel_format(axis="y", useOffset=False, style="plain")
        axes.grid(axis="y")
    add_legend(figure, all_axes[0].lines, methods)
    if curve.fixed:
        figure.suptitle(wrapped(curve.fixed, 50))
    return figure
