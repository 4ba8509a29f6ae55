"""Which columns of a table hold names, and which hold scores.

Every score has a data set, a method, a metric and a fold: the four axes. A layout takes each axis
from columns of names, from the headings of the score columns, or from nowhere.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from sence_bench._utils.wording import listed
from sence_bench.analysis import score_names as names
from sence_bench.analysis.score_cells import MISSING, Table, is_score

AXES = {"method": "method", "dataset": "data set", "metric": "metric", "fold": "fold"}


@dataclass(frozen=True)
class Choices:
    """What the user says about a table, by the options of ``sence-bench compare``."""

    name_columns: dict[str, Sequence[str]] = field(default_factory=dict)  # by axis
    columns: Sequence[str] = ()
    columns_are: str = ""  # an axis
    ignore: Sequence[str] = ()
    keep: Sequence[str] = ()
    minimize: Sequence[str] = ()
    maximize: Sequence[str] = ()
    higher_is_better: bool | None = None

    def keeps(self, name: str) -> bool:
        """Whether the user vouches for a name: by ``--keep``, or by spelling it out."""
        spelled = [p for p in (*self.columns, *self.minimize, *self.maximize) if "*" not in p]
        return names.matches(name, [*self.keep, *spelled])


@dataclass(frozen=True)
class Layout:
    keys: dict[str, list[int]]  # the columns of names, by axis
    across: str  # the axis that the headings of the score columns name; empty for one column
    scores: list[int]
    deviations: dict[int, int]  # by score column
    unused: list[int]


def find_layout(table: Table, choices: Choices) -> Layout:
    headings = dict(enumerate(table.headings))
    keys = {axis: _find(table, given) for axis, given in choices.name_columns.items() if given}
    chosen = _find(table, choices.columns)
    ignored = [i for i in headings if names.matches(headings[i], choices.ignore)]
    free = _without(list(headings), chosen, ignored, *keys.values())
    means = [i for i in free if headings[i].startswith("mean_test_")]
    if means and "params" in table.headings:  # scikit-learn's cv_results_
        keys.setdefault("method", [table.headings.index("params")])
        chosen = chosen or means
    for axis in AXES:
        headed = [i for i in free if names.heads(headings[i], axis) and _holds_names(table, i)]
        if headed and axis == "fold":
            keys[axis] = keys.get(axis, []) + headed
        elif headed and axis not in (*keys, choices.columns_are):
            if len(headed) > 1:
                rivals = listed(headings[i] for i in headed)
                raise table.error(f"{rivals} could each name the {AXES[axis]}; add --{axis}-column")
            keys[axis] = headed
    chosen, free = _without(chosen, ignored, *keys.values()), _without(free, chosen, *keys.values())

    # A column of names whose heading does not say of what. It is the first, past row numbers.
    unheaded = []
    is_index = not names.words(headings[0]) or names.is_a(headings[0], "index")
    if 0 in free and is_index and table.rows[0].str.isdigit().all():
        free.remove(0)
        unheaded = [] if keys else [0]
    if not {"dataset", "method"} & set(keys) and 0 not in chosen and free:
        filled = [cell for cell in table.rows[free[0]] if cell.casefold() not in MISSING]
        has_words = not all(is_score(cell) or names.is_a(cell, "summary") for cell in filled)
        if has_words and _holds_names(table, free[0]):
            unheaded = [free.pop(0)]
        elif not (keys or unheaded):
            raise table.error(
                "the first column holds scores; it must name the data sets. If it does, add "
                f'--dataset-column {free[0] + 1}; if no column does, add --columns "*"'
            )

    scores, deviations = _score_columns(table, free, chosen, is_long(keys), choices)
    across = choices.columns_are or _across(table, scores, keys)
    if unheaded:
        if names.mentions(headings[unheaded[0]], "method") and not choices.columns_are:
            raise table.error("say what the columns are: --columns-are datasets, or methods")
        if across == "method":
            keys["dataset"] = unheaded
        elif choices.columns_are or not table.rows[unheaded[0]].str.isdigit().all():
            keys["method"] = unheaded
    if across in keys and across != "fold":
        raise table.error(f"the {AXES[across]}s cannot be both the columns and in a column")
    if "method" not in (across, *keys):
        raise table.error(
            f"found no methods, as the columns look like {AXES.get(across, 'score')}s; "
            "add --method-column NAME or --columns-are methods"
        )
    unused = _without([i for i in headings if headings[i]], scores, *keys.values())
    return Layout(keys, across, scores, deviations, _without(unused, list(deviations.values())))


def is_long(keys: dict[str, list[int]]) -> bool:
    """Whether each row names both its data set and its method."""
    return "dataset" in keys and "method" in keys


def _without(columns: list[int], *others: list[int]) -> list[int]:
    taken = set().union(*others)
    return [i for i in columns if i not in taken]


def _find(table: Table, given: Sequence[str]) -> list[int]:
    """The columns that an option gives by heading, or by number from 1."""
    found = []
    for name in given:
        hits = [i for i, heading in enumerate(table.headings) if names.matches(heading, [name])]
        hits = hits or [i for i in table.rows.columns if name == str(i + 1)]
        if not hits:
            known = listed(filter(None, table.headings), 30)
            raise table.error(f"no column is named {name!r}; there are {known}")
        found += hits
    return list(dict.fromkeys(found))


def _holds_names(table: Table, column: int) -> bool:
    """A method may be called 'Model'. Names are words, whole numbers, or come more than once."""
    numbers = filter(is_score, table.rows[column].unique())
    return sum(not cell.removesuffix(".0").isdigit() for cell in numbers) <= len(table.rows) / 2


def _score_columns(
    table: Table, free: list[int], chosen: list[int], has_all_names: bool, choices: Choices
) -> tuple[list[int], dict[int, int]]:
    """The columns of scores, and the column of standard deviations for each that has one."""
    headings, rows = table.headings, table.rows
    if has_all_names:
        free = [i for i in free if headings[i] and any(map(is_score, rows[i]))]
    else:  # a column with a digit in it may be mistyped scores, so it is refused later
        is_empty = rows[free].map(str.casefold).isin(MISSING).all()
        free = [i for i in free if is_empty[i] or rows[i].str.contains(r"\d").any()]
    numeric = sorted(free + chosen)
    spreads = [i for i in numeric if headings[i] == "±" or names.mentions(headings[i], "deviation")]
    spreads = [i for i in spreads if not choices.keeps(headings[i])]
    means = {names.subject(headings[i]): i for i in _without(numeric, spreads)}
    deviations = {}
    for i in reversed(spreads):  # f1_std goes with f1, and a bare std with the column before it
        subject = names.subject(headings[i])
        owner = means.get(subject, None if subject else i - 1)
        if owner in numeric:
            deviations[owner] = i
    scores = chosen or _without(free, list(deviations.values()))
    headed = [i for i in scores if names.heads(headings[i], "score")]
    rivals = [
        i for i in _without(scores, headed) if not names.is_a(headings[i], "summary", "count")
    ]
    if headed and (has_all_names or not rivals) and not (chosen or choices.columns_are):
        scores = headed
    if not scores:
        raise table.error("found no column of scores")

    titles = [headings[i] for i in scores]
    if len(set(titles)) < len(titles):
        raise table.error("columns of scores share a heading; give each its own, in one row")
    if names.heads(rows.iat[0, 0], "dataset") and not any(map(is_score, rows[scores].iloc[0])):
        raise table.error("a second row of headings; join the two in one row", rows.index[0])
    is_said = choices.columns_are or any(names.heads(headings[0], axis) for axis in AXES)
    if all(map(is_score, titles)) and not is_said:
        raise table.error(
            "found scores where the header should name the columns; if they are names, "
            "add --columns-are methods"
        )
    return scores, {i: deviations[i] for i in scores if i in deviations}


def _across(table: Table, scores: list[int], keys: dict[str, list[int]]) -> str:
    """What the headings of the score columns name."""
    titles = [table.headings[i] for i in scores]
    plain = [title for title in titles if not names.is_a(title, "summary", "count")] or titles
    if all(map(names.is_fold, plain)):
        return "fold"
    if all(names.heads(title, "score") for title in titles) or (is_long(keys) and "metric" in keys):
        if len(titles) > 1:
            raise table.error(f"{listed(titles)} could each be the score; choose with --columns")
        return ""
    if is_long(keys) or ("metric" not in keys and all(map(names.is_metric, plain))):
        return "metric"
    return "dataset" if "method" in keys else "method"
