"""Which columns of a table hold names, and which hold scores.

Every score belongs to a method, a data set, a metric and a fold. These are the four *axes*. In

    dataset,fold,Ours,LIFT
    yeast,1,0.81,0.79

the data sets and the folds are in *name columns*, the methods are the headings of the *score
columns*, and the metric is not named.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from sence_bench._utils.wording import listed
from sence_bench.analysis import score_names as names
from sence_bench.analysis.score_cells import MISSING, Table, is_score

AXES = {"method": "method", "dataset": "data set", "metric": "metric", "fold": "fold"}
NameColumns = dict[str, list[int]]  # by axis; columns are given by their position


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
        """Whether the user asked for this name: by ``--keep``, or elsewhere without a ``*``."""
        spelled = [p for p in (*self.columns, *self.minimize, *self.maximize) if "*" not in p]
        return names.matches(name, [*self.keep, *spelled])


@dataclass(frozen=True)
class Layout:
    name_columns: NameColumns
    heading_axis: str  # what the score columns' headings name; empty for one column of scores
    scores: list[int]
    deviations: dict[int, int]  # for a score column, the column of its standard deviations
    unused: list[int]


def find_layout(table: Table, choices: Choices) -> Layout:
    """The user's options decide first, then the headings, and last a column's position."""
    headings = dict(enumerate(table.headings))
    named = {axis: _find(table, given) for axis, given in choices.name_columns.items() if given}
    chosen = _find(table, choices.columns)
    ignored = [i for i in headings if names.matches(headings[i], choices.ignore)]
    free = _without(list(headings), chosen, ignored, *named.values())
    means = [i for i in free if headings[i].startswith("mean_test_")]
    if means and "params" in table.headings:  # scikit-learn's cv_results_
        named.setdefault("method", [table.headings.index("params")])
        chosen = chosen or means
    named = _with_headed_columns(table, named, free, choices)
    chosen = _without(chosen, ignored, *named.values())
    free = _without(free, chosen, *named.values())
    if _has_row_numbers(table):
        free = _without(free, [0])
        if "*" in choices.columns:
            chosen = _without(chosen, [0])

    # If no heading says where the data sets or the methods are, the first column names one of them.
    unheaded = None
    if free and 0 not in chosen and not {"dataset", "method"} & set(named):
        if _holds_words(table, free[0]):
            unheaded = free.pop(0)
        elif not named:
            raise table.error(
                "the first column holds numbers; it must name the data sets. If it does, add "
                '--dataset-column 1; if no column does, add --columns "*"'
            )

    scores, deviations = _score_columns(table, free, chosen, is_long(named), choices)
    _check_header(table, scores, choices)
    heading_axis = choices.columns_are or _heading_axis(table, scores, named)
    if unheaded is not None:
        if names.mentions(headings[unheaded], "method") and not choices.columns_are:
            raise table.error("say what the columns are: --columns-are datasets, or methods")
        if heading_axis == "method":
            named["dataset"] = [unheaded]
        elif choices.columns_are:
            named["method"] = [unheaded]
    if heading_axis in named and heading_axis != "fold":
        raise table.error(f"the {AXES[heading_axis]}s cannot be both the columns and in a column")
    if "method" not in (heading_axis, *named):
        column = "NAME" if unheaded is None else unheaded + 1
        raise table.error(
            f"found no methods, as the columns look like {AXES.get(heading_axis, 'score')}s; "
            f"add --method-column {column} or --columns-are methods"
        )
    with_heading = [i for i in headings if headings[i]]
    unused = _without(with_heading, scores, list(deviations.values()), *named.values())
    return Layout(named, heading_axis, scores, deviations, unused)


def is_long(name_columns: NameColumns) -> bool:
    """Whether each row names both its data set and its method."""
    return "dataset" in name_columns and "method" in name_columns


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


def _with_headed_columns(
    table: Table, named: NameColumns, free: list[int], choices: Choices
) -> NameColumns:
    """Add the columns whose heading is an axis, such as ``model``. Folds may have several."""
    named = dict(named)
    for axis, noun in AXES.items():
        headed = [i for i in free if names.heads(table.headings[i], axis)]
        headed = [i for i in headed if not _holds_fractions(table, i)]
        if headed and axis == "fold":
            named[axis] = named.get(axis, []) + headed
        elif headed and axis not in (*named, choices.columns_are):
            if len(headed) > 1:
                candidates = listed(table.headings[i] for i in headed)
                raise table.error(f"{candidates} could each name the {noun}; add --{axis}-column")
            named[axis] = headed
    return named


def _has_row_numbers(table: Table) -> bool:
    """Whether the first column is an index, as pandas and R write one."""
    heading = table.headings[0]
    is_index = not names.words(heading) or names.is_a(heading, "index")
    return is_index and table.rows[0].str.isdigit().all()


def _holds_fractions(table: Table, column: int) -> bool:
    """Whether most cells are different fractions, as under a method that is called 'Model'."""
    numbers = filter(is_score, table.rows[column].unique())
    return sum(not cell.removesuffix(".0").isdigit() for cell in numbers) > len(table.rows) / 2


def _holds_words(table: Table, column: int) -> bool:
    """Whether the column has text, other than in a last row such as 'Average'."""
    filled = [cell for cell in table.rows[column] if cell.casefold() not in MISSING]
    has_text = not all(is_score(cell) or names.is_a(cell, "summary") for cell in filled)
    return has_text and not _holds_fractions(table, column)


def _score_columns(
    table: Table, free: list[int], chosen: list[int], is_long_table: bool, choices: Choices
) -> tuple[list[int], dict[int, int]]:
    """The columns of scores, and the column of standard deviations for each that has one."""
    rows = table.rows
    if is_long_table:
        free = [i for i in free if table.headings[i] and any(map(is_score, rows[i]))]
    else:  # a column with any digit may be a method's mistyped scores, which are refused later
        is_empty = rows[free].map(str.casefold).isin(MISSING).all()
        free = [i for i in free if is_empty[i] or rows[i].str.contains(r"\d").any()]
    deviations = _deviation_columns(table, sorted(free + chosen), choices)
    scores = chosen or _without(free, list(deviations.values()))
    if is_long_table and not (chosen or choices.columns_are):
        scores = [i for i in scores if names.heads(table.headings[i], "score")] or scores
    if not scores:
        raise table.error("found no column of scores")
    return scores, {i: deviations[i] for i in scores if i in deviations}


def _deviation_columns(table: Table, numeric: list[int], choices: Choices) -> dict[int, int]:
    """``f1_std`` goes with ``f1``, and a bare ``std`` with the column before it."""
    headings = table.headings
    spreads = [i for i in numeric if headings[i] == "±" or names.mentions(headings[i], "deviation")]
    spreads = [i for i in spreads if not choices.keeps(headings[i])]
    means = {names.subject(headings[i]): i for i in _without(numeric, spreads)}
    deviations = {}
    for i in reversed(spreads):
        subject = names.subject(headings[i])
        owner = means.get(subject, None if subject else i - 1)
        if owner in numeric:
            deviations[owner] = i
    return deviations


def _check_header(table: Table, scores: list[int], choices: Choices) -> None:
    """Refuse a table with two rows of headings, or with none."""
    titles = [table.headings[i] for i in scores]
    if len(set(titles)) < len(titles):
        raise table.error("columns of scores share a heading; give each its own, in one row")
    first_row = table.rows.iloc[0]
    is_corner = not first_row[0] or names.heads(first_row[0], "dataset")
    if is_corner and not any(map(is_score, first_row[scores])):
        raise table.error("a second row of headings; join the two in one row", first_row.name)
    is_header = choices.columns_are or any(names.heads(table.headings[0], axis) for axis in AXES)
    if all(map(is_score, titles)) and not is_header:
        raise table.error(
            "found scores where the header should name the columns; if they are names, "
            "add --columns-are methods"
        )


def _heading_axis(table: Table, scores: list[int], named: NameColumns) -> str:
    """What the headings of the score columns name."""
    titles = [table.headings[i] for i in scores]
    plain = [title for title in titles if not names.is_a(title, "summary", "count")] or titles
    if all(map(names.is_fold, plain)):
        return "fold"
    is_all_named = is_long(named) and "metric" in named
    if is_all_named or all(names.heads(title, "score") for title in titles):
        if len(titles) > 1:
            raise table.error(f"{listed(titles)} could each be the score; choose with --columns")
        return ""
    if is_long(named) or ("metric" not in named and all(map(names.is_metric, plain))):
        return "metric"
    return "dataset" if "method" in named else "method"
