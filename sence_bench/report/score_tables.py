"""The scores themselves: means and deviations, with the best in bold and the t-tests' marks."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from sence_bench._utils.wording import listed
from sence_bench.analysis.comparison import Comparison, win_tie_loss
from sence_bench.analysis.entries import Entry, learner_title
from sence_bench.analysis.ranking import Difference, Ranking
from sence_bench.analysis.scores import Score, Scores
from sence_bench.analysis.statistics import rank_rows
from sence_bench.analysis.trials import grouped
from sence_bench.analysis.wording import with_arrow
from sence_bench.metrics import Metric
from sence_bench.report.options import ReportOptions
from sence_bench.report.plain_text import csv_text
from sence_bench.report.table import Block, Cell, Line, Table, line, untitled

_DATASETS_PER_TABLE = 9


@dataclass(frozen=True)
class _Layout:
    """Each control with its rivals, and the cells that name each of them."""

    header: list[str]
    groups: list[list[str]]
    labels: dict[str, list[str]]


def score_tables(
    comparison: Comparison, entries: Sequence[Entry] = (), options: ReportOptions | None = None
) -> list[Table]:
    """Methods by data sets, a block for each metric; on one data set, methods by metrics."""
    options = options or ReportOptions()
    datasets, as_columns = comparison.scores.datasets, options.methods_as == "columns"
    layout = _layout(comparison, () if as_columns else entries, bool(options.methods))
    if as_columns and len(datasets) == 1:
        return [_transposed(_by_metric(comparison, layout), "Metric", 0)]
    if as_columns:
        return [
            _transposed(_by_dataset(comparison, layout, datasets, 1, 1), "Data set", len(datasets))
        ]
    if len(datasets) == 1:
        return [_by_metric(comparison, layout)]
    n_tables = math.ceil(len(datasets) / _DATASETS_PER_TABLE)
    size = math.ceil(len(datasets) / n_tables)
    return [
        _by_dataset(comparison, layout, datasets[i * size : (i + 1) * size], i + 1, n_tables)
        for i in range(n_tables)
    ]


def scores_csv(scores: Scores) -> str:
    """Every mean and deviation in full, one a row, as `sence-bench compare` reads them."""
    lines = [["dataset", "method", "metric", "mean", "std"]]
    for metric in scores.metrics:
        for dataset in scores.datasets:
            for method in scores.methods:
                if score := scores.get(metric, dataset, method):
                    numbers = ("" if x is None else f"{x:#.10g}" for x in (score.mean, score.std))
                    lines.append([scores.marked(dataset), method, metric.name, *numbers])
    return csv_text(lines)


def mean_and_std(score: Score, decimals: int = 3) -> str:
    return "±".join(f"{x:.{decimals}f}" for x in (score.mean, score.std) if x is not None)


def mark_of(difference: Difference | None) -> str:
    return {1: "•", -1: "∘", 0: ""}[difference.sign if difference else 0]


def tally(tests: Sequence[Difference | None]) -> str:
    return "/".join(map(str, win_tie_loss(tests))) if any(tests) else "not paired"


def rank_cell(ranking: Ranking, method: str) -> Cell:
    if method not in ranking.average:
        return Cell("–")
    return Cell(f"{ranking.average[method]:.2f}", bold=method in ranking.leaders)


def _layout(comparison: Comparison, entries: Sequence[Entry], keep_order: bool) -> _Layout:
    controls, methods = comparison.t_test_controls, comparison.scores.methods
    by_control = grouped(methods, lambda method: controls.get(method, method) if controls else "")
    groups = [
        sorted(by_control[control], key=lambda method: keep_order or method != control)
        for control in ["", *methods]
        if control in by_control
    ]
    by_name = {entry.name: entry for entry in entries}
    if len({by_name[group[0]].base_learner for group in groups if entries}) < 2:
        return _Layout(["Method"], groups, {method: [method] for method in methods})
    labels = {}
    for group in groups:
        above = None
        for entry in map(by_name.__getitem__, group):
            learner, method = _learner_and_method(entry)
            labels[entry.name] = [learner if learner != above else "", method]
            above = learner
    return _Layout(["Base learner", "Method"], groups, labels)


def _learner_and_method(entry: Entry) -> tuple[str, str]:
    """An entry's name in two parts, each with its own parameters."""
    keys = [key for key in entry.details if key.startswith("base_learner.")]
    settings = ", ".join(entry.details[key].removeprefix("base_learner.") for key in keys)
    learner = (learner_title(entry.base_learner) or "none") + f" ({settings})" * bool(settings)
    return learner, entry.name_without("base_learner", *keys)


def _transposed(table: Table, corner: str, n_datasets: int) -> Table:
    """With the methods as columns. A rule sets the ranks apart from the data sets."""
    blocks = []
    for block in table.blocks:
        columns = zip(table.header, *(own.cells for own in block.lines), strict=True)
        lines = [line(*cells, rule_above=i == n_datasets + 1) for i, cells in enumerate(columns)]
        blocks.append(Block(block.title, lines[1:]))
    methods = [own.cells[0].text for own in table.blocks[0].lines]
    return replace(table, header=[corner, *methods], blocks=blocks)


def _by_metric(comparison: Comparison, layout: _Layout) -> Table:
    scores, (dataset,) = comparison.scores, comparison.scores.datasets
    lines = []
    for group in layout.groups:
        columns = [_column(comparison, metric, dataset, group) for metric in scores.metrics]
        lines += _lines(layout, group, columns)
    header = [*layout.header, *map(with_arrow, scores.metrics)]
    caption = f"Results on {scores.marked(dataset)}{_spread(comparison)}."
    notes = _legend(comparison, layout) + comparison.scores.notes
    return Table("scores", caption, header, untitled(lines), notes, len(layout.header))


def _by_dataset(
    comparison: Comparison, layout: _Layout, datasets: list[str], number: int, n_tables: int
) -> Table:
    scores = comparison.scores
    is_last = number == n_tables
    ranked = is_last and len(scores.methods) > 1
    tested = is_last and bool(comparison.t_test_controls)
    blocks = []
    for ranking in comparison.rankings:
        lines = []
        for group in layout.groups:
            columns = [_column(comparison, ranking.metric, dataset, group) for dataset in datasets]
            columns += [[rank_cell(ranking, method) for method in group]] if ranked else []
            columns += [_tally_column(comparison, ranking.metric, group)] if tested else []
            lines += _lines(layout, group, columns)
        blocks.append(Block(with_arrow(ranking.metric), lines))
    header = [*layout.header, *map(scores.marked, datasets)]
    header += ["Avg. rank"] * ranked + ["Win/tie/loss"] * tested
    notes = _legend(comparison, layout)
    if ranked:
        notes.append("Average ranks are over all methods and complete data sets, before rounding.")
    if tested:
        notes.append("Win/tie/loss counts are the control's, over all data sets.")
    notes += comparison.caveats if is_last else []
    name, part = (f"scores_{number}", f", part {number} of {n_tables}")
    if n_tables == 1:
        name, part = "scores", ""
    caption = f"Results{_spread(comparison)}{part}."
    return Table(name, caption, header, blocks, notes, len(layout.header))


def _lines(layout: _Layout, group: list[str], columns: list[list[Cell]]) -> list[Line]:
    return [
        line(*layout.labels[method], *cells, rule_above=method == group[0])
        for method, *cells in zip(group, *columns, strict=True)
    ]


def _column(comparison: Comparison, metric: Metric, dataset: str, group: list[str]) -> list[Cell]:
    scores = comparison.scores
    found = {method: score for method in group if (score := scores.get(metric, dataset, method))}
    best = []
    if len(found) > 1 and scores.are_comparable(metric, dataset, group):
        (ranks,) = rank_rows(scores.means(metric, [dataset], list(found)), metric.higher_is_better)
        best = [method for method, rank in zip(found, ranks, strict=True) if rank == ranks.min()]
    return [
        Cell(
            mean_and_std(found[method], scores.decimals),
            bold=method in best,
            mark=mark_of(comparison.against_control(metric, dataset, method)),
        )
        if method in found
        else Cell(scores.gaps.get((dataset, method), "missing"), mark="")
        for method in group
    ]


def _tally_column(comparison: Comparison, metric: Metric, group: list[str]) -> list[Cell]:
    datasets = comparison.scores.datasets
    return [
        Cell(tally([comparison.against_control(metric, dataset, method) for dataset in datasets]))
        if method in comparison.t_test_controls
        else Cell("control")
        for method in group
    ]


def _spread(comparison: Comparison) -> str:
    has_spread = any(score.std is not None for score in comparison.scores.cells.values())
    return " (mean±std)" * has_spread


def _legend(comparison: Comparison, layout: _Layout) -> list[str]:
    several = len(layout.groups) > 1
    notes = ["↓: the smaller the better; ↑: the larger the better."]
    if len(comparison.scores.methods) > 1:
        notes.append(f"The best mean{' of each group' * several}, before rounding, is in bold.")
    if comparison.t_test_controls:
        controls = dict.fromkeys(comparison.t_test_controls.values())
        control = f"one in each group ({listed(controls, 4)})" if several else comparison.control
        notes.append(
            f"•/∘: the control, {control}, is significantly better/worse "
            f"({comparison.t_test_name} over the same folds, at {comparison.alpha:g})."
        )
    return notes
