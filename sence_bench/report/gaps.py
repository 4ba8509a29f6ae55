"""Each method's gap to the best, drawn against a property of the data sets."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator, PercentFormatter, StrMethodFormatter

from sence_bench.analysis.bands import bands
from sence_bench.analysis.comparison import MOST_METHODS_DRAWN
from sence_bench.report.drawing import ACCENT, INK, PALE, panels, wrapped

_LOGARITHMIC = 10  # the axis is logarithmic if its values span this factor


def gap_figure(gaps: pd.DataFrame, values: pd.Series, name: str, always: list[str]) -> Figure:
    """A panel for each method, the best first, with a dot for each data set.

    ``gaps`` is data sets by methods, and ``values`` gives each data set's property. Lines join the
    bands' means. Of too many methods, the best and those in ``always`` are drawn.
    """
    ranked = [band[band.index.isin(gaps.index)] for band in bands(values)]
    ranked = [band for band in ranked if not band.empty]
    centres = [band.median() for band in ranked]
    band_means = pd.DataFrame([gaps.loc[band.index].mean() for band in ranked])
    best_first = gaps.mean().sort_values(kind="stable").index
    methods = [m for i, m in enumerate(best_first) if i < MOST_METHODS_DRAWN or m in always]
    x = values[gaps.index]
    is_logarithmic = 0 < _LOGARITHMIC * x.min() <= x.max()
    top = max(gaps[methods].max(axis=None), 0.01)

    figure, all_axes = panels(len(methods), 4, (2.1, 1.8), margin=0.5)
    for axes, method in zip(all_axes, methods, strict=True):
        axes.plot(centres, band_means[methods], color=PALE, linewidth=0.8)
        axes.plot(x, gaps[method], "o", color=ACCENT, markersize=3.5, mew=0, alpha=0.75)
        axes.plot(centres, band_means[method], "_-", color=INK, linewidth=1.2)
        axes.set(title=wrapped(method, 22), ylim=(-0.05 * top, 1.05 * top))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.locator_params(nbins=4)
        if is_logarithmic:
            axes.set_xscale("log")
            steps = (1,) if x.max() >= 100 * x.min() else (1, 3)
            axes.xaxis.set_major_locator(LogLocator(subs=steps))
            axes.xaxis.set_minor_locator(NullLocator())
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.10g}"))
    figure.supxlabel(f"{name.capitalize()} (log scale)" if is_logarithmic else name.capitalize())
    figure.supylabel("Gap to the best")
    return figure
