"""Refusing a table of scores that would be misread, such as one with a column of row counts.

``cells`` has a row for each score, with its name on each axis, indexed by its line in the file.
"""

import re

import pandas as pd

from sence_bench.analysis import score_names as names
from sence_bench.analysis.score_cells import Table
from sence_bench.analysis.score_layout import AXES, Choices, Layout, is_long
from sence_bench.analysis.score_names import quoted


def check_names(
    table: Table, cells: pd.DataFrame, axis: str, layout: Layout, choices: Choices
) -> None:
    """Refuse a name that looks as if it did not belong on its axis."""
    found = cells[axis].drop_duplicates()
    is_in_column = axis in layout.name_columns
    if is_in_column and len(layout.name_columns) > 1:
        _check_spelling(table, found)
    if axis in ("dataset", "method") and is_long(layout.name_columns):
        return
    is_certain = axis in (choices.columns_are, "metric", "fold") or choices.name_columns.get(axis)
    counts = [] if axis == "fold" else _counts(cells, axis)
    subjects = set(map(names.subject, found))
    measures = {names.mentions(name, "loss", "gain") for name in found}
    mixes_metrics = len(measures) > 1 and all(measures)  # as SVM_acc and SVM_f1 do
    for line, name in found.items():
        looks = _like_no_axis(name, axis, subjects) or ("a count" if name in counts else "")
        if not (looks or is_certain):
            looks = _like_another_axis(table, name, axis, layout, choices)
        if not (looks or is_certain) and mixes_metrics:
            looks = "a score on another metric than its neighbours (choose with --columns)"
        if looks and not choices.keeps(name):
            raise table.error(
                f"{name!r} may not be a {AXES[axis]}: it looks like {looks}; "
                f"add --ignore {quoted(name)}, or --keep {quoted(name)} if it is one",
                line if is_in_column else None,
            )


def check_repeats(table: Table, cells: pd.DataFrame, layout: Layout) -> None:
    """Refuse two scores for one place, and suggest a column in which their rows differ."""
    places = cells[["method", "dataset", "key", "fold"]]
    for line, place in places[places.duplicated()].iterrows():
        first = (places == place).all(axis=1).idxmax()
        suspects = layout.unused + (layout.scores if layout.heading_axis == "metric" else [])
        differing = [i for i in suspects if table.rows.at[first, i] != table.rows.at[line, i]]
        titles = [table.headings[i] for i in differing if not names.is_metric(table.headings[i])]
        name = quoted(titles[0]) if titles else "NAME"
        raise table.error(
            f"a second score for {place['method']!r} on {place['dataset']!r}; the first is on line "
            f"{first}. Add --fold-column {name} to average over that column, or give it to "
            "--method-column, --dataset-column or --metric-column to keep the rows apart",
            line,
        )


def check_scale(table: Table, cells: pd.DataFrame, choices: Choices) -> None:
    """Refuse one metric's scores if a data set has percentages beside fractions."""
    scores = cells["score"]
    datasets = cells["dataset"].to_numpy()
    fraction = scores.where(scores <= 1).groupby(datasets).transform("max")
    large = scores.where(scores > 1).groupby(datasets)
    ratio = large.transform("min") / fraction
    is_mixed = ratio.between(20, 500) & (large.transform("max") <= 100)
    for cell in cells.assign(fraction=fraction)[is_mixed & (scores > 1)].itertuples():
        if not choices.keeps(cell.method):
            raise table.error(
                f"{cell.method!r} has {cell.text} beside {cell.fraction:g}, like a percentage "
                f"beside a fraction; use one scale, or add --keep {quoted(cell.method)}",
                cell.Index,
            )


def _check_spelling(table: Table, found: pd.Series) -> None:
    """Refuse ``Yeast`` beside ``yeast``, which would be two data sets with half the scores each."""
    plain = found.str.normalize("NFKC").str.casefold().str.rstrip(".,;")
    for line, spelling in plain[plain.duplicated()].items():
        first, second = found[plain == spelling].iloc[:2]
        raise table.error(f"{second!a} is {first!a} above; spell them alike", line)


def _like_no_axis(name: str, axis: str, subjects: set[str]) -> str:
    """What the name looks like, if not like any method, data set, metric or fold; else nothing.

    ``subjects`` are the other names on its axis: ``Ours_rank`` is suspect only beside ``Ours``.
    """
    if axis == "fold":
        return "the training rows" if "train" in name.casefold() else ""
    if names.is_a(name, "count") or re.match(r"(?i)#|(n|param)_", name):
        return "a count or a parameter"
    *stem, last = names.words(name) or [""]
    has_subject = "".join(stem) in subjects if stem else not names.is_metric(name)
    is_derived = has_subject and names.is_a(last, "derived", "deviation")
    if is_derived or name == "p" or name.startswith("rank_"):
        return "a figure about the scores"
    summary_words = names.mentions(name, "summary")
    sums_up = summary_words and (axis == "dataset" or summary_words == names.words(name))
    return "a summary" if (sums_up or name == "All") and not names.is_metric(name) else ""


def _like_another_axis(table: Table, name: str, axis: str, layout: Layout, choices: Choices) -> str:
    """The axis that a method's or a data set's name seems to belong on, with the option for it."""
    if names.is_fold(name) or names.is_metric(name) or "↓" in name:
        other = "fold" if names.is_fold(name) else "metric"
        if axis in layout.name_columns:
            number = layout.name_columns[axis][0] + 1
            return f"a {other} (if all are, add --{other}-column {number})"
        return f"a {other} (if all are, add --columns-are {other}s)"
    other = "dataset" if axis == "method" else "method"
    is_headed = any(names.heads(h, "dataset") or names.heads(h, "method") for h in table.headings)
    if names.is_a(name, f"known {other}") and not (is_headed or choices.columns_are):
        return f"a {AXES[other]} (if the rows are methods, add --columns-are datasets)"
    return ""


def _counts(cells: pd.DataFrame, axis: str) -> list[str]:
    """The names whose scores are large whole numbers beside fractions, which would always win."""
    scores = cells.dropna(subset="score").set_index(axis)["score"]
    is_whole = (scores % 1 == 0).groupby(axis).all()
    largest_fraction = scores[is_whole.index[~is_whole]].abs().max()
    limit = 1 if largest_fraction <= 1 else max(2 * largest_fraction, 100)
    is_count = is_whole & (scores.groupby(axis).max() > limit)
    return [name for name in is_count.index[is_count] if not names.is_metric(name)]
