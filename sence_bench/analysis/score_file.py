"""Read the table given to ``compare`` as a DataFrame of folds, and say how it was understood."""

import math
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from sence_bench._utils.errors import InputError
from sence_bench._utils.wording import counted, listed
from sence_bench.analysis import score_names as names
from sence_bench.analysis.score_cells import MISSING, Table, is_score, parse_scores, read_table
from sence_bench.analysis.score_checks import check_names, check_repeats, check_scale
from sence_bench.analysis.score_direction import (
    ASSUMED,
    check_no_hint_of_a_loss,
    direction,
    known_metric,
)
from sence_bench.analysis.score_layout import AXES, Choices, Layout, find_layout, is_long
from sence_bench.metrics import Metric

_MOST_METHODS = 1000


@dataclass(frozen=True)
class ScoreFile:
    folds: pd.DataFrame
    metrics: list[Metric]
    decimals: int
    notes: list[str]
    reading: list[str]  # how the table was understood, in words


def read_scores(
    path: Path,
    choices: Choices | None = None,
    encoding: str = "utf-8-sig",
    sheet: str | None = None,
) -> ScoreFile:
    choices = choices or Choices()
    table = read_table(path, encoding, sheet)
    if "formatversion" in map(names.squashed, table.headings):
        raise InputError(f"{path} is a folds.csv; use `sence-bench report {path}`")
    layout = find_layout(table, choices)
    axes = [axis for axis in AXES if axis in (layout.heading_axis, *layout.name_columns)]
    cells = _without_ignored(table, _melt(table, layout), axes, choices)
    cells, notes = _without_summaries(cells, axes, layout, choices)
    cells[["score", "std", "decimals"]] = parse_scores(table, cells["text"]).to_numpy()
    # The key is the same for 'Hamming Loss' and 'hamming_loss'.
    known = {title: known_metric(title) for title in cells["metric"].unique()}
    cells["key"] = cells["metric"].map({t: m.name if m else t for t, m in known.items()})
    check_repeats(table, cells, layout)
    for axis in axes:
        check_names(table, cells, axis, layout, choices)
    n_methods = cells["method"].nunique()
    if not 2 <= n_methods <= _MOST_METHODS:
        raise InputError(
            f"{path}: found {counted(n_methods, 'method')}; compare 2 to {_MOST_METHODS}. "
            "--method-column or --columns-are says where they are"
        )
    if cells["score"].isna().all():
        raise InputError(f"{path} holds no score")

    reasons = _metrics(table, cells, choices)
    metrics = list(reasons)
    if ASSUMED in reasons.values():  # which happens only to a table's one metric
        if cells["score"].min() >= 0:
            check_no_hint_of_a_loss(table, _hints(table, cells, layout, sheet or ""))
        title = metrics[0].title
        notes.append(f"Higher is taken as better for {title}; if not, add --lower-is-better.")
    reading = _reading(table, cells, layout, reasons)
    return ScoreFile(_folds(cells, metrics), metrics, _decimals(cells), notes, reading)


def _melt(table: Table, layout: Layout) -> pd.DataFrame:
    """A row for each score, with its text and its name on each axis, indexed by line."""
    rows = table.rows.copy()
    for mean, std in layout.deviations.items():
        has_both = rows[mean].map(is_score) & ~rows[std].str.casefold().isin(MISSING)
        rows.loc[has_both, mean] += "±" + rows[std]
    cells = rows[layout.scores].melt(var_name="column", value_name="text", ignore_index=False)
    cells = cells.sort_index(kind="stable").assign(metric="Score", fold="")
    # Unless a data set is named below, there is only one; or one a row, if rows have no names.
    cells["dataset"] = table.path.stem if layout.name_columns else "line " + cells.index.astype(str)
    for axis, columns in layout.name_columns.items():
        cells[axis] = rows[columns].agg(" ".join, axis=1).str.strip()
    if layout.heading_axis:
        headings = cells["column"].map(dict(enumerate(table.headings)))
        if (
            layout.heading_axis in layout.name_columns
        ):  # as with a column of seeds beside fold1 and fold2
            headings = cells[layout.heading_axis] + " " + headings
        cells[layout.heading_axis] = headings
    for axis in ("dataset", "method", "metric"):
        for line, column in cells["column"][cells[axis] == ""].items():
            raise table.error(f"the {AXES[axis]} of column {column + 1}'s score has no name", line)
    return cells


def _without_ignored(
    table: Table, cells: pd.DataFrame, axes: list[str], choices: Choices
) -> pd.DataFrame:
    present = {*table.headings, *cells[axes].to_numpy().ravel()}
    for pattern in (*choices.ignore, *choices.keep):
        if not any(names.matches(name, [pattern]) for name in present):
            raise InputError(f"{table.path}: no row or column is named {pattern!r}")
    ignored = [name for name in present if names.matches(name, choices.ignore)]
    return cells[~cells[axes].isin(ignored).any(axis=1)]


def _without_summaries(
    cells: pd.DataFrame, axes: list[str], layout: Layout, choices: Choices
) -> tuple[pd.DataFrame, list[str]]:
    """Leave out such rows and columns as 'Average rank', and give a note that says so."""
    left_out = []
    for axis in axes:
        found = list(cells[axis].unique())
        summaries = [name for name in found if names.is_a(name, "summary", "deviation")]
        summaries = [name for name in summaries if not choices.keeps(name)]
        if summaries == found or (axis == "method" and is_long(layout.name_columns)):
            continue
        if axis == "method":  # 'Mean' may be an imputer or an ensemble, so check_names asks
            summaries = [name for name in summaries if not names.is_a(name, "average")]
        cells = cells[~cells[axis].isin(summaries)]
        left_out += summaries
    note = f"Taken for a summary and left out: {listed(left_out)}. --keep NAME keeps one."
    return cells.copy(), [note] if left_out else []


def _hints(table: Table, cells: pd.DataFrame, layout: Layout, sheet: str) -> list[str]:
    """The texts around the scores that may say what was measured."""
    corner = [] if 0 in layout.unused + layout.scores else table.headings[:1]
    hints = table.captions + corner
    hints += [name for name in (table.path.name, sheet) if names.mentions(name, "error")]
    hints += filter(names.is_metric, table.rows[layout.unused].iloc[0])
    for axis in ("method", "dataset"):
        if all(map(names.suggests_loss, cells[axis].unique())):
            hints.append(cells[axis].iloc[0])
    return hints


def _metrics(table: Table, cells: pd.DataFrame, choices: Choices) -> dict[Metric, str]:
    """Each metric, with the reason for its direction."""
    titles = cells["metric"].unique()
    for pattern in (*choices.minimize, *choices.maximize):
        if not any(names.matches(title, [pattern]) for title in titles):
            raise InputError(
                f"{table.path}: no metric is named {pattern!r}; there are {listed(titles)}"
            )
    reasons = {}
    blocks = cells.groupby("key", sort=False)
    for key, block in blocks:
        title = block["metric"].iloc[0]
        higher, why = direction(table, title, block["score"], choices, len(blocks) == 1)
        known = known_metric(title)
        if higher or known:  # a cost, such as a time, may well differ a hundredfold
            check_scale(table, block, choices)
        reasons[Metric(key, known.title if known else title, higher)] = why
    return reasons


def _decimals(cells: pd.DataFrame) -> int:
    """As many as the table has, up to four; and more if all scores are tiny."""
    decimals = min(4, int(cells["decimals"].max()))
    size = cells["score"].abs().max()
    return decimals + int(-math.log10(size)) if 0 < size < 0.01 else decimals


def _folds(cells: pd.DataFrame, metrics: list[Metric]) -> pd.DataFrame:
    """A row for each fold. A method with fewer folds than another has no score there."""
    cells = cells.reset_index(drop=True)
    by_cell = cells.groupby(["key", "dataset", "method"])["score"]
    n_scored = by_cell.transform("count")
    n_rows = by_cell.transform("size")
    n_folds = n_rows.groupby([cells["key"], cells["dataset"]]).transform("max")
    cells["score"] = cells["score"].where(n_scored == n_folds)
    cells["std"] = cells["std"].where(n_folds == 1)
    cells["status"] = n_scored.astype(str) + " of " + n_folds.astype(str) + " folds"
    cells.loc[n_scored == 0, "status"] = "missing"
    cells.loc[cells.groupby(["dataset", "method"])["score"].transform("count") > 0, "status"] = "ok"
    place = ["dataset", "method", "fold"]
    folds = cells.groupby(place, sort=False)[["status"]].first()
    wide = cells.pivot(index=place, columns="key", values=["score", "std"])
    for metric in metrics:
        folds[metric.column] = wide["score", metric.name]
        folds[metric.std_column] = wide["std", metric.name]
    return folds.reset_index()


def _reading(
    table: Table, cells: pd.DataFrame, layout: Layout, reasons: dict[Metric, str]
) -> list[str]:
    def columns(positions: list[int]) -> str:
        return "column " + listed((repr(table.headings[i] or i + 1) for i in positions), 20)

    lines = []
    for axis, noun in AXES.items():
        found = cells[axis].unique()
        places = [columns(layout.name_columns[axis])] if axis in layout.name_columns else []
        if axis == layout.heading_axis:
            places.append("the headings")
        count = counted(len(found), noun) + (", averaged" if axis == "fold" else "")
        if places:
            shown = listed(found, 25 if axis == "method" else 8)
            lines.append(f"{count}, from {listed(places)}: {shown}")
        elif axis == "dataset":
            lines.append(f"{count}, as no column names any")
    if not layout.heading_axis:
        lines.append(f"Scores from {columns(layout.scores)}")
    if layout.deviations:
        lines.append(f"Standard deviations from {columns(list(layout.deviations.values()))}")
    if layout.unused:
        lines.append(f"Not used: {columns(layout.unused)}")
    for metric, why in reasons.items():
        better = "higher" if metric.higher_is_better else "lower"
        lines.append(f"{metric.title}: {better} is better ({why})")
    return lines
