"""The scores themselves: means and deviations, with the best in bold and the t-tests' marks."""

import math
from collections.abc import Sequence
from dataclasses import replace

from sence_bench._utils.wording import listed
from sence_bench.analysis.comparison import Comparison, win_tie_loss
from sence_bench.analysis.entries import Entry, learner_title, name_of
from sence_bench.analysis.ranking import OK, Ranking, with_mixed_ties
from sence_bench.analysis.statistics import Difference, rank_rows
from sence_bench.metrics import Metric
from sence_bench.report.table import Block, Cell, Line, Table, frame_to_csv, line, untitled

_DATASETS_PER_TABLE = 9
# A control with its rivals: for each method, the cells that name it.
_Group = dict[str, list[str]]


def score_tables(
    comparison: Comparison, as_columns: bool = False, keep_order: bool = False
) -> list[Table]:
    """Methods by data sets, a block for each metric; on one data set, methods by metrics.

    ``as_columns`` turns the table round. Unless ``keep_order``, a control is above its rivals.
    """
    datasets = comparison.datasets
    header, groups = _groups(comparison, keep_order, by_learner=not as_columns)
    if len(datasets) == 1:
        table = _by_metric(comparison, header, groups)
        return [_transposed(table, "Metric", 0) if as_columns else table]
    if as_columns:
        table = _by_dataset(comparison, header, groups, datasets)
        return [_transposed(table, "Data set", len(datasets))]
    n_tables = math.ceil(len(datasets) / _DATASETS_PER_TABLE)
    size = math.ceil(len(datasets) / n_tables)
    parts = [datasets[i * size : (i + 1) * size] for i in range(n_tables)]
    tables = [_by_dataset(comparison, header, groups, part) for part in parts]
    if n_tables == 1:
        return tables
    caption = tables[0].caption.removesuffix(".")
    return [
        replace(table, name=f"scores_{i}", caption=f"{caption}, part {i} of {n_tables}.")
        for i, table in enumerate(tables, 1)
    ]


def scores_csv(comparison: Comparison) -> str:
    """Every mean and deviation in full, one a row, as `sence-bench compare` reads them."""
    scores = comparison.scores.dropna(subset="mean")
    return frame_to_csv(scores.assign(dataset=scores["dataset"].map(comparison.marked)), "%#.10g")


def mean_and_std(mean: float, std: float, decimals: int = 3) -> str:
    return "±".join(f"{x:.{decimals}f}" for x in (mean, std) if not math.isnan(x))


def mark_of(difference: Difference | None) -> str:
    return {1: "•", -1: "∘", 0: ""}[difference.sign if difference else 0]


def tally(tests: Sequence[Difference | None]) -> str:
    return "/".join(map(str, win_tie_loss(tests))) if any(tests) else "not paired"


def rank_cell(ranking: Ranking, method: str) -> Cell:
    if method not in ranking.average:
        return Cell("–")
    return Cell(f"{ranking.average[method]:.2f}", bold=method in ranking.leaders)


def _groups(
    comparison: Comparison, keep_order: bool, by_learner: bool
) -> tuple[list[str], list[_Group]]:
    """The headings of the columns of names, and each control with its rivals.

    If the controls have different base learners, those get a column of their own.
    """
    controls, methods = comparison.t_test_controls, comparison.methods
    groups = [methods]
    if controls:
        groups = [[m for m in methods if controls.get(m, m) == control] for control in methods]
    if not keep_order:
        groups = [sorted(group, key=lambda method: method in controls) for group in groups]
    groups = [group for group in groups if group]
    entries = {entry.method: entry for entry in comparison.entries.itertuples()}
    if not (by_learner and entries) or len({entries[g[0]].base_learner for g in groups}) < 2:
        return ["Method"], [{method: [method] for method in group} for group in groups]
    return ["Base learner", "Method"], [_by_learner([entries[m] for m in g]) for g in groups]


def _by_learner(entries: list[Entry]) -> _Group:
    """Each name as two cells, base learner and method. A repeated base learner is left blank."""
    group, above = {}, None
    for entry in entries:
        keys = [key for key in entry.details if key.startswith("base_learner.")]
        learner = learner_title(entry.base_learner) or "none"
        if keys:
            settings = (entry.details[key].removeprefix("base_learner.") for key in keys)
            learner += f" ({', '.join(settings)})"
        name = name_of(entry, without=["base_learner", *keys])
        group[entry.method] = [learner if learner != above else "", name]
        above = learner
    return group


def _transposed(table: Table, corner: str, n_datasets: int) -> Table:
    """With the methods as columns. A rule sets the ranks apart from the data sets."""
    blocks = []
    for block in table.blocks:
        columns = zip(table.header, *(own.cells for own in block.lines), strict=True)
        lines = [line(*cells, rule_above=i == n_datasets + 1) for i, cells in enumerate(columns)]
        blocks.append(Block(block.title, lines[1:]))
    methods = [own.cells[0].text for own in table.blocks[0].lines]
    return replace(table, header=[corner, *methods], blocks=blocks)


def _by_metric(comparison: Comparison, names: list[str], groups: list[_Group]) -> Table:
    metrics, datasets = comparison.metrics, comparison.datasets
    lines = []
    for group in groups:
        lines += _lines(group, [_columns(comparison, m, datasets, group)[0] for m in metrics])
    header = [*names, *(metric.heading for metric in metrics)]
    caption = _caption(comparison, f"Results on {comparison.marked(datasets[0])}")
    notes = _legend(comparison, groups) + comparison.table_notes
    return Table("scores", caption, header, untitled(lines), notes, len(names))


def _by_dataset(
    comparison: Comparison, names: list[str], groups: list[_Group], datasets: list[str]
) -> Table:
    """The table with the last data set also has the ranks, the tallies and the notes."""
    is_last = datasets[-1] == comparison.datasets[-1]
    is_ranked = is_last and len(comparison.methods) > 1
    is_tested = is_last and bool(comparison.tested_datasets)
    blocks = []
    for ranking in comparison.rankings:
        lines = []
        for group in groups:
            columns = _columns(comparison, ranking.metric, datasets, group)
            if is_ranked:
                columns.append([rank_cell(ranking, method) for method in group])
            if is_tested:
                columns.append([_tally_cell(comparison, ranking.metric, m) for m in group])
            lines += _lines(group, columns)
        blocks.append(Block(ranking.metric.heading, lines))
    header = [*names, *map(comparison.marked, datasets)]
    notes = _legend(comparison, groups)
    if is_ranked:
        header.append("Avg. rank")
        notes.append("Average ranks are over all methods and complete data sets, before rounding.")
    if is_tested:
        header.append("Win/tie/loss")
        notes.append("Win/tie/loss counts are the control's, over all data sets.")
    if is_last:
        notes += comparison.table_notes + comparison.left_out_notes
    return Table("scores", _caption(comparison, "Results"), header, blocks, notes, len(names))


def _lines(group: _Group, columns: list[list[Cell]]) -> list[Line]:
    rows = zip(group.values(), *columns, strict=True)
    return [line(*names, *cells, rule_above=i == 0) for i, (names, *cells) in enumerate(rows)]


def _columns(
    comparison: Comparison, metric: Metric, datasets: list[str], group: _Group
) -> list[list[Cell]]:
    """For each data set, the group's cells."""
    means = comparison.means[metric.name].loc[datasets, list(group)]
    ranks = rank_rows(means if metric.higher_is_better else -means)
    is_contest = means.count(axis=1) > 1
    is_contest &= ~means.index.isin(with_mixed_ties(comparison.folds, metric, list(group)))
    is_best = ranks.eq(ranks.min(axis=1).where(is_contest), axis=0).to_dict()
    stds = comparison.stds[metric.name].to_dict()
    status = comparison.status.to_dict()
    means = means.to_dict()

    def cell(dataset: str, method: str) -> Cell:
        if math.isnan(means[method][dataset]):
            why = status[method][dataset]
            return Cell("missing" if why == OK else why, mark="")
        text = mean_and_std(means[method][dataset], stds[method][dataset], comparison.decimals)
        mark = mark_of(comparison.against_control(metric, dataset, method))
        return Cell(text, is_best[method][dataset], mark)

    return [[cell(dataset, method) for method in group] for dataset in datasets]


def _tally_cell(comparison: Comparison, metric: Metric, method: str) -> Cell:
    if method not in comparison.t_test_controls:
        return Cell("control")
    return Cell(tally([comparison.against_control(metric, d, method) for d in comparison.datasets]))


def _caption(comparison: Comparison, subject: str) -> str:
    has_spread = any(stds.notna().any(axis=None) for stds in comparison.stds.values())
    return f"{subject} (mean±std)." if has_spread else f"{subject}."


def _legend(comparison: Comparison, groups: list[_Group]) -> list[str]:
    best, control = "The best mean", comparison.control
    if len(groups) > 1:
        best += " of each group"
        controls = dict.fromkeys(comparison.t_test_controls.values())
        control = f"one in each group ({listed(controls, 4)})"
    notes = ["↓: the smaller the better; ↑: the larger the better."]
    if len(comparison.methods) > 1:
        notes.append(f"{best}, before rounding, is in bold.")
    if comparison.tested_datasets:
        notes.append(
            f"•/∘: the control, {control}, is significantly better/worse "
            f"({comparison.t_test_name} over the same folds, at {comparison.alpha:g})."
        )
    is_contest = comparison.has_score.sum(axis=1) > 1
    untested = [d for d in is_contest.index[is_contest] if d not in comparison.tested_datasets]
    if comparison.t_test_controls and untested:
        where = f" on {listed(untested)}" if comparison.tested_datasets else ""
        notes.append(
            f"No test was run{where}, so no difference is marked: a t-test needs comparable "
            "scores on the same two or more folds."
        )
    return notes
