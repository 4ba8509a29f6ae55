"""Checks that each score in anybody's table is what its place says, and which way is better.

``cells`` has a row for each score: its name on each axis, indexed by its line in the file.
"""

import re

import pandas as pd

from sence_bench.analysis import score_names as names
from sence_bench.analysis.score_cells import Table
from sence_bench.analysis.score_layout import AXES, Choices, Layout, is_long
from sence_bench.analysis.score_names import quoted
from sence_bench.metrics import METRICS, Metric

ASSUMED = "assumed"


def known_metric(title: str) -> Metric | None:
    """The project's own metric of this name, however it is spelled."""
    subject = names.subject(title)
    return next((m for m in METRICS.values() if subject == names.squashed(m.name)), None)


def check_names(
    table: Table, cells: pd.DataFrame, axis: str, layout: Layout, choices: Choices
) -> None:
    """Refuse a name that looks as if it did not belong on its axis."""
    found = cells[axis].drop_duplicates()
    if axis in layout.keys and len(layout.keys) > 1:
        _check_spelling(table, found)
    if axis in ("dataset", "method") and is_long(layout.keys):
        return
    is_said = axis in (choices.columns_are, "metric", "fold") or choices.name_columns.get(axis)
    counts = [] if axis == "fold" else _counts(cells, axis)
    subjects = set(map(names.subject, found))
    measures = {names.mentions(name, "loss", "gain") for name in found}
    for line, name in found.items():
        looks = _like_no_axis(name, axis, subjects) or ("a count" if name in counts else "")
        if not (looks or is_said):
            looks = _like_another_axis(table, name, axis, layout, choices)
        if not (looks or is_said) and len(measures) > 1 and all(measures):  # SVM_acc, SVM_f1
            looks = "a score on another metric than its neighbours (choose with --columns)"
        if looks and not choices.keeps(name):
            raise table.error(
                f"{name!r} may not be a {AXES[axis]}: it looks like {looks}; "
                f"add --ignore {quoted(name)}, or --keep {quoted(name)} if it is one",
                line if axis in layout.keys else None,
            )


def _check_spelling(table: Table, found: pd.Series) -> None:
    """One name typed in two ways would pass for two, each with scores missing."""
    plain = found.str.normalize("NFKC").str.casefold().str.rstrip(".,;")
    for line, spelling in plain[plain.duplicated()].items():
        first, second = found[plain == spelling].iloc[:2]
        raise table.error(f"{second!a} is {first!a} above; spell them alike", line)


def _like_no_axis(name: str, axis: str, subjects: set[str]) -> str:
    """What else this name looks like. ``subjects`` are those of the names on its axis."""
    if axis == "fold":
        return "the training rows" if "train" in name.casefold() else ""
    *stem, last = names.words(name) or [""]
    is_parameter = axis == "metric" and names.is_a(name, "parameter")
    if is_parameter or names.is_a(name, "count") or re.match(r"(?i)#|(n|param)_", name):
        return "a count or a parameter"
    has_subject = "".join(stem) in subjects if stem else not names.is_metric(name)
    is_derived = has_subject and names.is_a(last, "derived", "deviation")
    if is_derived or name == "p" or name.startswith("rank_"):
        return "a figure about the scores"
    figures = names.mentions(name, "summary")
    sums_up = figures and (axis == "dataset" or figures == names.words(name))
    return "a summary" if (sums_up or name == "All") and not names.is_metric(name) else ""


def _like_another_axis(table: Table, name: str, axis: str, layout: Layout, choices: Choices) -> str:
    if names.is_fold(name) or names.is_metric(name) or "↓" in name:
        other = "fold" if names.is_fold(name) else "metric"
        if axis in layout.keys:
            return f"a {other} (if all are, add --{other}-column {layout.keys[axis][0] + 1})"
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
    others = scores[is_whole.index[~is_whole]].abs().max()
    limit = 1 if others <= 1 else max(2 * others, 100)
    is_count = is_whole & (scores.groupby(axis).max() > limit)
    return [name for name in is_count.index[is_count] if not names.is_metric(name)]


def check_scale(table: Table, cells: pd.DataFrame, choices: Choices) -> None:
    """Refuse one metric's scores if a data set has percentages beside fractions."""
    scores, datasets = cells["score"], cells["dataset"].to_numpy()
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


def direction(
    table: Table, title: str, scores: pd.Series, choices: Choices, is_alone: bool, hints: list[str]
) -> tuple[bool, str]:
    """Whether higher is better, and what says so. ``hints`` are the texts around the table."""
    lower, higher = names.matches(title, choices.minimize), names.matches(title, choices.maximize)
    if lower and higher:
        raise table.error(f"both --minimize and --maximize name {title!r}")
    if lower or higher:
        return higher, "as you said"
    known, flag = known_metric(title), choices.higher_is_better
    is_loss = not known.higher_is_better if known else names.suggests_loss(title)
    has_arrow = "↑" in title or "↓" in title
    options = f"add --minimize {quoted(title)} if lower is better, or --maximize {quoted(title)}"
    if scores.min() < 0 and not has_arrow:
        is_negated = bool({"neg", "negated"} & set(names.words(title))) and scores.max() <= 0
        if is_negated and not (is_alone and flag is False):
            return True, "a negated loss"
        if is_loss and flag:
            return True, "as you said"
        if is_loss or is_negated:
            raise table.error(f"{title!r} has negative values, like a negated loss; {options}")
    if is_alone and flag is not None:
        return flag, "as you said"
    if has_arrow or known or (names.mentions(title, "gain") and not is_loss):
        higher = "↑" in title if has_arrow else not is_loss
        if flag is not None and flag != higher:
            given = "--higher-is-better" if flag else "--lower-is-better"
            raise table.error(f"{given} and the name {title!r} disagree; {options}")
        return higher, "by its arrow" if has_arrow else "by its name"
    if flag is False or (flag and not is_loss):
        return flag, "as you said"
    if is_loss:
        raise table.error(f"{title!r} looks like a loss or a cost; {options}")
    for hint in hints:
        says_so = re.search(r"(?i)(lower|smaller|less)\b.{0,20}\bbetter", hint)
        names_a_loss = names.suggests_loss(hint) and not names.mentions(hint, "gain")
        if (says_so or names_a_loss) and is_alone and scores.min() >= 0:
            raise table.error(
                f"{hint!r} suggests that the scores are losses; add --lower-is-better, "
                "or --higher-is-better"
            )
    return True, ASSUMED
