"""Critical-difference diagrams (Demšar 2006), laid out in inches so that no name can collide."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sence_bench.analysis.comparison import MOST_METHODS_DRAWN
from sence_bench.analysis.ranking import Ranking
from sence_bench.analysis.statistics import groups_within
from sence_bench.report import drawing
from sence_bench.report.drawing import ACCENT, GREY, INK, height_of, width_of, wrapped
from sence_bench.report.table import p_clause

_AXIS_Y = 0.85  # from the top
_LEVEL = 0.09  # between two rows of bars
_ELBOW = 0.42  # from the axis's end to the names, with room for the rank
_ROW_GAP = 0.06
_N_BEST = 15  # how many methods are drawn if there are too many for all


def cd_figure(
    rankings: list[Ranking], control: str | None = None, own: Sequence[str] = ()
) -> Figure:
    """With a control, its Bonferroni–Dunn interval; without, Nemenyi's groups.

    The control and the user's ``own`` methods are in bold, and are drawn however they rank.
    """
    diagrams = [_Diagram(ranking, control, own) for ranking in rankings]
    width = max(diagram.width for diagram in diagrams)
    height = max(diagram.height for diagram in diagrams)
    n_rows, n_columns = drawing.grid_shape(len(diagrams), 2)
    figure = Figure((n_columns * width, n_rows * height))
    for i, diagram in enumerate(diagrams):
        row, column = divmod(i, n_columns)
        box = (column / n_columns, 1 - (row + 1) / n_rows, 1 / n_columns, 1 / n_rows)
        axes = figure.add_axes(box, xlim=(-width / 2, width / 2), ylim=(height, 0))
        axes.set_axis_off()
        diagram.draw(axes)
    return figure


def bar_levels(spans: list[tuple[float, float]], clearance: float) -> list[int]:
    """For spans sorted by their start, the first level on which each touches no other."""
    ends: list[float] = []
    levels = []
    for start, end in spans:
        level = next((i for i, last in enumerate(ends) if start - last > clearance), len(ends))
        ends[level : level + 1] = [end]
        levels.append(level)
    return levels


@dataclass
class _Diagram:
    ranking: Ranking
    control: str | None
    own: Sequence[str]

    def __post_init__(self) -> None:
        ranking = self.ranking
        methods = list(ranking.average)
        self.k = len(ranking.methods)
        title = ranking.metric.title
        if self.k > MOST_METHODS_DRAWN:
            others = [m for m in methods[_N_BEST:] if m in self.own][: MOST_METHODS_DRAWN - _N_BEST]
            methods = [m for m in methods if m in (*methods[:_N_BEST], *others, self.control)]
            title += f": the best {_N_BEST} of {self.k}"
            if len(methods) > _N_BEST:
                title += f", and {len(methods) - _N_BEST} in bold"
        ranks = [ranking.average[method] for method in methods]
        self.half = min(2.4, 1.05 + 0.06 * self.k)
        self.cd = ranking.nemenyi_cd if self.control is None else ranking.control_cd
        self.labels = {method: wrapped(method) for method in methods}
        split = math.ceil(len(methods) / 2)
        self.sides = {-1: methods[:split], 1: methods[: split - 1 : -1]}
        groups = groups_within(ranks, ranking.nemenyi_cd if ranking.rejects else math.inf)
        spans = [(ranks[first], ranks[last]) for first, last in groups]
        if self.control is not None and ranking.rejects:
            centre = ranking.average[self.control]
            spans = [(max(1, centre - self.cd), min(self.k, centre + self.cd))]
        self.bars = [(self.x(start), self.x(end)) for start, end in spans]
        self.levels = bar_levels(self.bars, clearance=0.15)
        self.names_top = _AXIS_Y + 0.12 + _LEVEL * (max(self.levels, default=0) + 1)
        self.title = wrapped(title, 45 if self.k <= MOST_METHODS_DRAWN else 70)
        self.width = 2 * (self.half + _ELBOW + max(map(width_of, self.labels.values())) + 0.12)
        self.height = (
            self.names_top
            + 0.1
            + max(
                sum(height_of(self.labels[method]) + _ROW_GAP for method in side)
                for side in self.sides.values()
            )
        )

    def x(self, rank: float) -> float:
        return self.half * (2 * (rank - 1) / (self.k - 1) - 1)

    def draw(self, axes: Axes) -> None:
        axes.text(0, 0.17, self.title, ha="center", va="center", weight="bold", size=11.5)
        self._draw_scale(axes)
        self._draw_axis(axes)
        for side, methods in self.sides.items():
            top = self.names_top
            for method in methods:
                height = height_of(self.labels[method]) + _ROW_GAP
                self._draw_method(axes, method, side, top + height / 2)
                top += height
        for (start, end), level in zip(self.bars, self.levels, strict=True):
            y = _AXIS_Y + 0.1 + _LEVEL * level
            # A group's bar overhangs so that tied methods get one; an interval ends exactly.
            exact = self.control is not None and self.ranking.rejects
            ends = [start, end] if exact else [start - 0.02, end + 0.02]
            colour = ACCENT if self.ranking.rejects else GREY
            axes.plot(ends, [y, y], color=colour, linewidth=3.2, solid_capstyle="butt")

    def _draw_scale(self, axes: Axes) -> None:
        ranking, y = self.ranking, 0.45
        if ranking.friedman and not ranking.rejects:
            text = f"No significant difference (Friedman, {p_clause(ranking.friedman.p)})"
            axes.text(0, y, text, ha="center", va="center", size=9.5)
        elif self.cd > self.k - 1:
            text = f"CD = {self.cd:.2f}, wider than the axis"
            axes.text(0, y, text, ha="center", va="center", size=9.5)
        else:
            ends = [self.x(1), self.x(1 + self.cd)]
            axes.plot(ends, [y, y], color=INK, linewidth=1, marker="|", markersize=5)
            axes.text(ends[0] - 0.07, y, f"CD = {self.cd:.2f}", ha="right", va="center", size=9.5)

    def _draw_axis(self, axes: Axes) -> None:
        ticks = [self.x(rank) for rank in range(1, self.k + 1)]
        axes.plot(ticks, [_AXIS_Y] * self.k, color=INK, linewidth=1, marker=2, markersize=4)
        for rank in range(1, self.k + 1, math.ceil(self.k / 22)):
            axes.text(self.x(rank), _AXIS_Y - 0.09, str(rank), ha="center", size=9.5)

    def _draw_method(self, axes: Axes, method: str, side: int, y: float) -> None:
        rank = self.ranking.average[method]
        edge = side * (self.half + _ELBOW - 0.05)
        is_marked = method in (self.control, *self.own)
        axes.plot(
            [self.x(rank), self.x(rank), edge],
            [_AXIS_Y, y, y],
            color=INK if is_marked else GREY,
            linewidth=1.3 if is_marked else 0.7,
        )
        inwards, outwards = ("left", "right") if side < 0 else ("right", "left")
        axes.text(edge, y - 0.03, f"{rank:.2f}", ha=inwards, size=8.5, color=GREY)
        weight = "bold" if is_marked else "normal"
        axes.text(
            edge + side * 0.05,
            y,
            self.labels[method],
            ha=outwards,
            va="center",
            weight=weight,
            linespacing=0.95,
        )
