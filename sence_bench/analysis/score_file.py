"""Read anybody's table of scores as a DataFrame of folds, and say how it was understood."""

import math
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from sence_bench._utils.errors import InputError
from sence_bench._utils.wording import counted, listed
from sence_bench.analysis import score_names as names
from sence_bench.analysis.score_cells import MISSING, Table, is_score, parse_scores, read_table
from sence_bench.analysis.score_checks import (
    ASSUMED,
    check_names,
    check_scale,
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
    axes = [axis for axis in AXES if axis in (layout.across, *layout.keys)]
    cells, notes = _without_summaries(table, _melt(table, layout), axes, layout, choices)
    cells[["score", "std", "decimals"]] = parse_scores(table, cells["text"]).to_numpy()
    known = {title: known_metric(title) for title in cells["metric"].unique()}
    cells["key"] = cells["metric"].map({t: m.name if m else t for t, m in known.items()})
    _check_repeats(table, cells, layout)
    for axis in axes:
        check_names(table, cells, axis, layout, choices)
    n_methods, size = cells["method"].nunique(), cells["score"].abs().max()
    if not 2 <= n_methods <= _MOST_METHODS:
        raise InputError(
            f"{path}: found {counted(n_methods, 'method')}; compare 2 to {_MOST_METHODS}. "
            "--method-column or --columns-are says where they are"
        )
    if math.isnan(size):
        raise InputError(f"{path} holds no score")

    reasons = _metrics(table, cells, choices, _hints(table, cells, layout, sheet or ""))
    if assumed := [metric.title for metric, why in reasons.items() if why == ASSUMED]:
        option = "--lower-is-better" if len(reasons) == 1 else "--minimize NAME"
        notes.append(f"Higher is taken as better for {listed(assumed)}; if not, add {option}.")
    decimals = min(4, int(cells["decimals"].max()))
    if 0 < size < 0.01:
        decimals += int(-math.log10(size))
    reading = _reading(table, cells, layout, reasons)
    return ScoreFile(_folds(cells, list(reasons)), list(reasons), decimals, notes, reading)


def _melt(table: Table, layout: Layout) -> pd.DataFrame:
    """A row for each score, with its text and its name on each axis, indexed by line."""
    rows = table.rows.copy()
    for mean, std in layout.deviations.items():
        has_both = rows[mean].map(is_score) & ~rows[std].str.casefold().isin(MISSING)
        rows.loc[has_both, mean] += "±" + rows[std]
    cells = rows[layout.scores].melt(var_name="column", value_name="text", ignore_index=False)
    cells = cells.sort_index(kind="stable").assign(metric="Score", fold="")
    # Rows with no names at all are data sets. Otherwise a table that names none is about one.
    cells["dataset"] = table.path.stem if layout.keys else "line " + cells.index.astype(str)
    for axis, columns in layout.keys.items():
        cells[axis] = rows[columns].agg(" ".join, axis=1).str.strip()
    if layout.across:
        headings = cells["column"].map(dict(enumerate(table.headings)))
        if layout.across in layout.keys:  # as with a column of seeds beside fold1 and fold2
            headings = cells[layout.across] + " " + headings
        cells[layout.across] = headings
    for axis in ("dataset", "method", "metric"):
        for line, column in cells["column"][cells[axis] == ""].items():
            raise table.error(f"the {AXES[axis]} of column {column + 1}'s score has no name", line)
    return cells


def _without_summaries(
    table: Table, cells: pd.DataFrame, axes: list[str], layout: Layout, choices: Choices
) -> tuple[pd.DataFrame, list[str]]:
    """The cells but for summaries and what the user ignores, and a note on the summaries."""
    present = {*table.headings, *cells[axes].to_numpy().ravel()}
    for pattern in (*choices.ignore, *choices.keep):
        if not any(names.matches(name, [pattern]) for name in present):
            raise InputError(f"{table.path}: no row or column is named {pattern!r}")
    left_out = []
    for axis in axes:
        found = [name for name in cells[axis].unique() if not names.matches(name, choices.ignore)]
        summaries = [name for name in found if names.is_a(name, "summary", "deviation")]
        summaries = [name for name in summaries if not choices.keeps(name)]
        if summaries == found or (axis == "method" and is_long(layout.keys)):
            summaries = []
        cells = cells[cells[axis].isin(found) & ~cells[axis].isin(summaries)].copy()
        left_out += summaries
    note = f"Taken for a summary and left out: {listed(left_out)}. --keep NAME keeps one."
    return cells, [note] if left_out else []


def _check_repeats(table: Table, cells: pd.DataFrame, layout: Layout) -> None:
    places = cells[["method", "dataset", "key", "fold"]]
    for line, place in places[places.duplicated()].iterrows():
        first = (places == place).all(axis=1).idxmax()
        suspects = layout.unused + layout.scores if layout.across == "metric" else layout.unused
        differing = [i for i in suspects if table.rows.at[first, i] != table.rows.at[line, i]]
        titles = [table.headings[i] for i in differing if not names.is_metric(table.headings[i])]
        name = names.quoted(titles[0]) if titles else "NAME"
        raise table.error(
            f"a second score for {place['method']!r} on {place['dataset']!r}; the first is on line "
            f"{first}. Add --fold-column {name} to average over that column, or give it to "
            "--method-column, --dataset-column or --metric-column to keep the rows apart",
            line,
        )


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


def _metrics(
    table: Table, cells: pd.DataFrame, choices: Choices, hints: list[str]
) -> dict[Metric, str]:
    """Each metric, with what says which way is better."""
    titles = cells["metric"].unique()
    for pattern in (*choices.minimize, *choices.maximize):
        if not any(names.matches(title, [pattern]) for title in titles):
            raise InputError(
                f"{table.path}: no metric is named {pattern!r}; there are {listed(titles)}"
            )
    reasons, blocks = {}, cells.groupby("key", sort=False)
    for key, block in blocks:
        title = block["metric"].iloc[0]
        higher, why = direction(table, title, block["score"], choices, len(blocks) == 1, hints)
        known = known_metric(title)
        if higher or known:  # a cost, such as a time, may well differ a hundredfold
            check_scale(table, block, choices)
        reasons[Metric(key, known.title if known else title, higher)] = why
    return reasons


def _folds(cells: pd.DataFrame, metrics: list[Metric]) -> pd.DataFrame:
    """A row for each fold. A method with fewer folds than another has no score there."""
    cells = cells.reset_index(drop=True)
    by_cell = cells.groupby(["key", "dataset", "method"])["score"]
    n_scored, n_rows = by_cell.transform("count"), by_cell.transform("size")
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
        places = [columns(layout.keys[axis])] if axis in layout.keys else []
        if axis == layout.across:
            places.append("the headings")
        count = counted(len(found), noun) + (", averaged" if axis == "fold" else "")
        if places:
            shown = listed(found, 25 if axis == "method" else 8)
            lines.append(f"{count}, from {listed(places)}: {shown}")
        elif axis == "dataset":
            lines.append(f"{count}, as no column names any")
    if not layout.across:
        lines.append(f"Scores from {columns(layout.scores)}")
    if layout.deviations:
        lines.append(f"Standard deviations from {columns(list(layout.deviations.values()))}")
    if layout.unused:
        lines.append(f"Not used: {columns(layout.unused)}")
    for metric, why in reasons.items():
        better = "higher" if metric.higher_is_better else "lower"
        lines.append(f"{metric.title}: {better} is better ({why})")
    return lines
