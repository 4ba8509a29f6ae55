"""How far our results lie from the SENCE paper's."""

import numpy as np
import pandas as pd

from sence_bench._utils.wording import counted
from sence_bench.analysis.comparison import Comparison
from sence_bench.analysis.published import (
    PAPER_LEARNERS,
    is_a_study_of_the_paper,
    is_comparable_protocol,
    published_value,
)
from sence_bench.report.drawing import (
    ACCENT,
    GREY,
    TINT,
    Picture,
    height_of,
    panels,
    picture,
    width_of,
    wrapped,
)
from sence_bench.report.score_tables import mean_and_std
from sence_bench.report.table import Block, Cell, Line, Table, line, untitled

# The paper prints three decimals, so a spread of 0.000 or 0.001 is mostly rounding.
SMALLEST_STD = 0.002
_FARTHEST = 4  # published standard deviations
INFERRED = (
    "The paper's folds are unknown, so exact agreement is not to be expected. What it leaves "
    "unsaid, such as each data set's scaling, was inferred from its tables."
)
_DISTANCE = (
    f"Distances are in published standard deviations (at least {SMALLEST_STD}), and positive where "
    "ours is the better result. Stand-in data sets are left out."
)


def match_published(comparison: Comparison) -> pd.DataFrame:
    """A row for every score that has a published value on comparable data.

    Its ``distance`` is in published standard deviations, and positive where ours is better.
    """
    is_default = comparison.entries["is_default"]
    rows = []
    for trial in comparison.trials.to_dict("records"):
        method, dataset, variant = trial["method"], trial["dataset"], trial["variant"]
        is_inferred = variant and (trial["base_learner"], variant) in PAPER_LEARNERS
        if not (is_default[method] or is_inferred) or not is_comparable_protocol(trial):
            continue
        key = (trial["stored_dataset"], trial["algorithm"], trial["base_learner"], variant)
        for metric in comparison.metrics:
            published = published_value(*key, trial["standing"], metric.name)
            if published:
                mean = comparison.means[metric.name].at[dataset, method]
                std = comparison.stds[metric.name].at[dataset, method]
                gap = (mean - published[0]) / max(published[1], SMALLEST_STD)
                distance = round(gap if metric.higher_is_better else -gap, 9)
                names = (method, dataset, metric.heading, trial["reconstruction"])
                rows.append((*names, mean, std, *published, distance, abs(distance) <= 1))
    columns = ["method", "dataset", "metric", "reconstruction", "ours", "our_std"]
    columns += ["published", "published_std", "distance", "is_close"]
    return pd.DataFrame(rows, columns=columns).dropna(subset="ours")


def reproduced(comparison: Comparison) -> pd.DataFrame:
    """``match_published`` for a study of the paper. Any other report has no such rows."""
    if is_a_study_of_the_paper(comparison.entries, comparison.trials, comparison.datasets):
        return match_published(comparison)
    return pd.DataFrame(columns=["method"])


def verdict(matches: pd.DataFrame) -> str:
    close = matches["is_close"]
    return (
        f"{close.sum()} of {counted(len(matches), 'result')} ({close.mean():.0%}) lie within one "
        "published standard deviation of the SENCE paper's mean."
    )


def summary_table(matches: pd.DataFrame) -> Table:
    lines = [_summary_line(name, own) for name, own in matches.groupby("method", sort=False)]
    if len(lines) > 1:
        lines.append(_summary_line("All", matches, rule_above=True))
    if matches["reconstruction"].nunique() > 1:
        lines.append(_summary_line("All but reconstructions", matches[~matches["reconstruction"]]))
    header = ["Method", "Cells", "Within 1 std", "Share", "Ours better", "Ours worse"]
    caption = "How close our results are to those published in the SENCE paper."
    notes = [_DISTANCE, "“Ours better” and “Ours worse” count the cells beyond one deviation."]
    return Table("fidelity", caption, [*header, "Median distance"], untitled(lines), notes)


def cells_table(matches: pd.DataFrame) -> Table:
    blocks = []
    for metric, own in matches.groupby("metric", sort=False):
        lines = [
            line(
                match.method,
                match.dataset,
                mean_and_std(match.ours, match.our_std),
                mean_and_std(match.published, match.published_std),
                Cell(f"{round(match.distance, 2) + 0:+.2f}", bold=not match.is_close),
            )
            for match in own.itertuples()
        ]
        blocks.append(Block(metric, lines))
    header = ["Method", "Data set", "Ours", "Published", "Distance"]
    notes = [_DISTANCE, "Those beyond one deviation are in bold."]
    return Table("fidelity_cells", "Our results beside the published.", header, blocks, notes, 2)


def _summary_line(name: str, matches: pd.DataFrame, rule_above: bool = False) -> Line:
    distances, close = matches["distance"], matches["is_close"]
    return line(
        name,
        *(str(len(matches)), str(close.sum()), f"{close.mean():.1%}"),
        *(str((distances > 1).sum()), str((distances < -1).sum())),
        f"{distances.abs().median():.2f}",
        rule_above=rule_above,
    )


def distance_picture(matches: pd.DataFrame) -> Picture:
    distances = matches.groupby("method", sort=False)["distance"]
    by_method = {wrapped(method, 40): own.to_numpy() for method, own in distances}
    size = (5.6, 0.35 + len(by_method) * (max(map(height_of, by_method)) + 0.2))
    figure, (axes,) = panels(1, 1, size, margin=max(map(width_of, by_method)))
    axes.axvspan(-1, 1, color=TINT, linewidth=0)
    axes.axvline(0, color=GREY, linewidth=0.7)
    for position, x in enumerate(by_method.values()):
        # Steps of the golden ratio spread the points evenly without a random generator.
        y = position + 0.6 * ((0.5 + 0.618 * np.arange(len(x))) % 1 - 0.5)
        for marker, chosen in {
            "o": abs(x) <= _FARTHEST,
            "<": x < -_FARTHEST,
            ">": x > _FARTHEST,
        }.items():
            at = np.clip(x[chosen], -_FARTHEST - 0.2, _FARTHEST + 0.2)
            axes.plot(at, y[chosen], marker, color=ACCENT, markersize=3.5, mew=0, alpha=0.75)
    axes.set_yticks(range(len(by_method)), list(by_method))
    axes.set(xlim=(-_FARTHEST - 0.4, _FARTHEST + 0.4), ylim=(len(by_method) - 0.4, -0.6))
    axes.set_xlabel("← ours worse      published standard deviations      ours better →")
    caption = f"Each result's distance from the published; triangles lie beyond {_FARTHEST}"
    return picture(figure, "published_distance", caption)
