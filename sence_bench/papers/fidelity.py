"""How far our results lie from the SENCE paper's."""

from dataclasses import dataclass
from statistics import median

import numpy as np
from matplotlib.figure import Figure

from sence_bench._utils.wording import counted
from sence_bench.analysis.entries import Entry
from sence_bench.analysis.scoreboard import Scoreboard
from sence_bench.analysis.scores import Score
from sence_bench.analysis.trials import grouped
from sence_bench.analysis.wording import with_arrow
from sence_bench.metrics import Metric
from sence_bench.papers.published import PAPER_LEARNERS, is_comparable_protocol, published_value
from sence_bench.report.contents import Section
from sence_bench.report.drawing import (
    ACCENT,
    GREY,
    INK,
    TINT,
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
_DISTANCE = (
    f"Distances are in published standard deviations (at least {SMALLEST_STD}), and positive where "
    "ours is the better result. Stand-in data sets are left out."
)


@dataclass(frozen=True)
class Match:
    entry: Entry
    dataset: str
    metric: Metric
    ours: Score
    published: Score

    @property
    def distance(self) -> float:
        """In published standard deviations; positive where ours is the better result."""
        gap = (self.ours.mean - self.published.mean) / max(self.published.std or 0, SMALLEST_STD)
        return round(gap if self.metric.higher_is_better else -gap, 9)

    @property
    def is_close(self) -> bool:
        return abs(self.distance) <= 1


def match_published(board: Scoreboard) -> list[Match]:
    """Every finished cell that has a published value on comparable data."""
    scores = board.scores
    matches = []
    for entry in filter(_has_paper_parameters, board.entries):
        for dataset in filter(entry.trials.__contains__, scores.datasets):
            trial = entry.trials[dataset]
            key = (trial["dataset"], entry.algorithm, entry.base_learner, entry.variant)
            for metric in scores.metrics:
                ours = scores.get(metric, dataset, entry.name)
                published = published_value(*key, trial["standing"], metric.name)
                if ours and published and is_comparable_protocol(trial.folds[0]):
                    matches.append(Match(entry, dataset, metric, ours, Score(*published)))
    return matches


def _has_paper_parameters(entry: Entry) -> bool:
    is_inferred = bool(entry.variant) and (entry.base_learner, entry.variant) in PAPER_LEARNERS
    return entry.is_default or is_inferred


def fidelity_sections(board: Scoreboard) -> list[Section]:
    if not (matches := match_published(board)):
        return []
    close = sum(match.is_close for match in matches)
    text = (
        f"Of {counted(len(matches), 'result')} that the SENCE paper also reports, {close} "
        f"({close / len(matches):.0%}) lie within one published standard deviation of its mean. "
        "The paper's folds are unknown, so exact agreement is not to be expected. What it leaves "
        "unsaid, such as each set's scaling, was inferred from its tables."
    )
    distances = f"Each result's distance from the published; triangles lie beyond {_FARTHEST}"
    pictures = [picture(_distance_figure(matches), "published_distance", distances)]
    if len({match.dataset for match in matches}) > 1:
        caption = "Our means against the published"
        pictures.append(picture(_published_figure(matches), "published", caption))
    summary, cells = _fidelity_summary(matches), _fidelity_table(matches)
    return [Section("Against the paper", [text], pictures, [summary], [cells])]


def _fidelity_summary(matches: list[Match]) -> Table:
    by_method = grouped(matches, lambda match: match.entry.name)
    lines = [_summary_line(name, own) for name, own in by_method.items()]
    if len(by_method) > 1:
        lines.append(_summary_line("All", matches, rule_above=True))
        described = [match for match in matches if not match.entry.reconstruction]
        if 0 < len(described) < len(matches):
            lines.append(_summary_line("All but reconstructions", described))
    header = ["Method", "Cells", "Within 1 std", "Share", "Ours better", "Ours worse"]
    caption = "How close our results are to those published in the SENCE paper."
    notes = [_DISTANCE, "“Ours better” and “Ours worse” count the cells beyond one deviation."]
    return Table("fidelity", caption, [*header, "Median distance"], untitled(lines), notes)


def _fidelity_table(matches: list[Match]) -> Table:
    blocks = []
    for metric, own in grouped(matches, lambda match: match.metric).items():
        lines = [
            line(
                match.entry.name,
                match.dataset,
                mean_and_std(match.ours),
                mean_and_std(match.published),
                Cell(f"{round(match.distance, 2) + 0:+.2f}", bold=not match.is_close),
            )
            for match in own
        ]
        blocks.append(Block(with_arrow(metric), lines))
    header = ["Method", "Data set", "Ours", "Published", "Distance"]
    notes = [_DISTANCE, "Those beyond one deviation are in bold."]
    return Table("fidelity_cells", "Our results beside the published.", header, blocks, notes, 2)


def _summary_line(name: str, matches: list[Match], rule_above: bool = False) -> Line:
    distances = [match.distance for match in matches]
    close = sum(match.is_close for match in matches)
    return line(
        name,
        *(str(len(matches)), str(close), f"{close / len(matches):.1%}"),
        *(str(sum(d > 1 for d in distances)), str(sum(d < -1 for d in distances))),
        f"{median(map(abs, distances)):.2f}",
        rule_above=rule_above,
    )


def _distance_figure(matches: list[Match]) -> Figure:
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
            "o": abs(x) <= _FARTHEST,
            "<": x < -_FARTHEST,
            ">": x > _FARTHEST,
        }.items():
            at = np.clip(x[chosen], -_FARTHEST - 0.2, _FARTHEST + 0.2)
            axes.plot(at, y[chosen], marker, color=ACCENT, markersize=3.5, mew=0, alpha=0.75)
    axes.set_yticks(range(len(by_method)), list(by_method))
    axes.set(xlim=(-_FARTHEST - 0.4, _FARTHEST + 0.4), ylim=(len(by_method) - 0.4, -0.6))
    axes.set_xlabel("← ours worse      published standard deviations      ours better →")
    return figure


def _published_figure(matches: list[Match]) -> Figure:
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
