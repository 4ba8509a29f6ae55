"""The reliability plot: how often a label is true, against the probability that it was given."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from sence_bench.report.drawing import GREY, add_legend, look, panels, wrapped

FEWEST_PAIRS = 10  # the share in a smaller bin is mostly chance


def reliability_figure(bins: pd.DataFrame) -> Figure | None:
    """A panel for each data set, with a line for each method. ``bins`` are ``RecordResults``'."""
    bins = bins[bins["n_pairs"] >= FEWEST_PAIRS]
    if bins.empty:
        return None
    methods = list(bins["method"].unique())
    by_dataset = bins.groupby("dataset", sort=False)
    figure, all_axes = panels(len(by_dataset), 4, (3.2, 3) if len(by_dataset) == 1 else (2.2, 2.1))
    for axes, (dataset, on_dataset) in zip(all_axes, by_dataset, strict=True):
        axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.6)
        for method, own in on_dataset.groupby("method", sort=False):
            axes.plot(own["probability"], own["share_true"], **look(methods.index(method)))
        axes.set(title=wrapped(dataset, 22), xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
        axes.set(xlabel="Probability", ylabel="Share that is true")
    add_legend(figure, [Line2D([], [], **look(i)) for i in range(len(methods))], methods)
    return figure
