"""Which columns of a table hold names, and which hold scores.

Every score has a data set, a method, a metric and a fold: the four axes. A layout takes each axis
from columns of names, from the headings of the score columns, or from nowhere.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from sence_bench._utils.wording import listed
from sence_bench.analysis import score_names as names
from sence_bench.analysis.score_cells import Line, holds_remarks, is_score, numbers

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
        return matches(name, [*self.keep, *spelled])


@dataclass(frozen=True)
class Layout:
    keys: dict[str, list[int]]  # the columns of names, by axis
    across: str  # the axis that the headings of the score columns name; empty for one column
    scores: list[int]
    deviations: dict[int, int]  # by score column
    unused: list[int]

    @property
    def is_long(self) -> bool:
        return _is_long(self.keys)


def matches(name: str, patterns: Iterable[str]) -> bool:
    """Whether an option gives this name, in any case, and perhaps with ``*`` for any text."""
    return any(fnmatchcase(name.casefold(), p.casefold().replace("[", "[[]")) for p in patterns)


def quoted(name: str) -> str:
    """A name as it is typed after an option."""
    return name if name.isidentifier() else f'"{name}"'


def find_layout(header: Line, rows: list[Line], choices: Choices) -> Layout:
    titles = header.cells
    columns = [[row.cells[i] for row in rows] for i in range(len(titles))]
    given = {axis: _find(header, found) for axis, found in choices.name_columns.items() if found}
    chosen = _find(header, choices.columns)
    ignored = [i for i, title in enumerate(titles) if matches(title, choices.ignore)]
    free = _without(range(len(titles)), chosen, ignored, *given.values())
    keys = _headed_keys(header, columns, free, given, choices.columns_are)
    if "params" in titles and (means := [i for i in free if titles[i].startswith("mean_test_")]):
        # scikit-learn's cv_results_
        keys.setdefault("method", [titles.index("params")])
        chosen = chosen or means
    chosen = _without(chosen, ignored, *keys.values())
    free = _without(free, chosen, *keys.values())

    unheaded = None  # a column of names whose heading does not say of what
    if not {"dataset", "method"} & set(keys) and 0 not in chosen:
        unheaded = _name_column(header, columns, free, keys, choices)
    if unheaded is not None:
        free = free[free.index(unheaded) + 1 :]
        for axis, test in (("metric", names.is_metric), ("fold", names.is_fold)):
            if axis not in (*keys, choices.columns_are) and _all(test, columns[unheaded]):
                keys[axis], unheaded = [unheaded], None
                break

    scores, deviations = _score_columns(header, columns, free, chosen, keys, choices)
    _check_header(header, rows, scores, choices)
    across = choices.columns_are or _across(header, scores, keys)
    if unheaded is not None and across == "method":
        keys["dataset"] = [unheaded]
    elif unheaded is not None and (choices.columns_are or not _is_index(header, columns, unheaded)):
        keys["method"] = [unheaded]
    if across in keys and across != "fold":
        raise header.error(f"the {AXES[across]}s cannot be both the columns and in a column")
    if "method" not in (across, *keys):
        raise header.error(
            f"found no methods, as the columns look like {AXES.get(across, 'score')}s; "
            "add --method-column NAME or --columns-are methods"
        )
    unused = _without(range(len(titles)), scores, deviations.values(), *keys.values())
    if "metric" not in (across, *keys):
        for i in _without(unused, ignored):
            if all(map(names.is_metric, columns[i])) and any(map(names.suggests_loss, columns[i])):
                raise header.error(
                    f"column {i + 1} seems to name the metrics; add --metric-column {i + 1}, "
                    f"or --ignore {quoted(titles[i])}"
                )
    return Layout(keys, across, scores, deviations, [i for i in unused if titles[i]])


def _without(columns: Iterable[int], *others: Iterable[int]) -> list[int]:
    taken = set().union(*others)
    return [i for i in columns if i not in taken]


def _is_long(keys: dict[str, list[int]]) -> bool:
    return "dataset" in keys and "method" in keys


def _find(header: Line, given: Sequence[str]) -> list[int]:
    """The columns that an option gives by heading, or by number from 1."""
    found = []
    for name in given:
        places = list(enumerate(header.cells))
        hits = [i for i, title in places if matches(title, [name])]
        hits = hits or [i for i, _ in places if name == str(i + 1)]
        if not hits:
            known = listed(filter(None, header.cells), 30)
            raise header.error(f"no column is named {name!r}; there are {known}")
        found += hits
    return list(dict.fromkeys(found))


def _headed_keys(
    header: Line,
    columns: list[list[str]],
    free: list[int],
    given: dict[str, list[int]],
    across: str,
) -> dict[str, list[int]]:
    """The given columns of names, and those under headings such as 'dataset'."""
    found = {
        axis: [
            i
            for i in free
            if names.role(header.cells[i]) == axis and not _holds_measurements(columns[i])
        ]
        for axis in AXES
    }
    keys = {axis: hits for axis, hits in found.items() if hits and axis != across} | given
    for axis in sorted(set(keys) - set(given) - {"fold"}):
        if len(keys[axis]) > 1 and _is_long(keys):
            raise header.error(
                f"{listed(header.cells[i] for i in keys[axis])} could each name the "
                f"{AXES[axis]}; choose one or several with --{axis}-column"
            )
        keys[axis] = keys[axis][:1]
    if "fold" in given:
        keys["fold"] = given["fold"] + found["fold"]
    return keys


def _holds_measurements(column: list[str]) -> bool:
    """A method may be called 'Model'. Names are words, whole numbers, or come more than once."""
    fractions = [
        cell for cell in column if is_score(cell) and not cell.removesuffix(".0").isdigit()
    ]
    return len(set(fractions)) > len(column) / 2


def _is_index(header: Line, columns: list[list[str]], i: int) -> bool:
    """Row numbers, as pandas, R and people put them first."""
    return i == 0 and names.role(header.cells[0]) == "index" and "".join(columns[0]).isdigit()


def _name_column(
    header: Line,
    columns: list[list[str]],
    free: list[int],
    keys: dict[str, list[int]],
    choices: Choices,
) -> int | None:
    """The column that names the rows, where no heading says which: the first, past an index."""
    if not free:
        return None
    first, title = free[0], header.cells[free[0]]
    values = numbers([cell for cell in columns[first] if not names.is_summary(cell)])
    if not values:
        roles = [names.role(word) for word in names.words(title)]
        if roles[:1] == ["method"] and not choices.columns_are:
            raise header.error(
                f"{title!r} does not say what the columns are; add --columns-are datasets, "
                "methods or metrics"
            )
        return first
    others = [abs(value) for i in free[1:] for value in numbers(columns[i]) or []]
    counts_up = values in ([*range(len(values))], [*range(1, len(values) + 1)])
    stands_out = all(map(float.is_integer, values)) and max(values) > 5 * max(others, default=0)
    if not (_is_index(header, columns, first) or (first == 0 and (counts_up or stands_out))):
        if keys:
            return None
        raise header.error(
            f"the first column holds scores; it must name the data sets. If it does, add "
            f"--dataset-column {first + 1}; if no column does, add --columns {quoted('*')}"
        )
    for i in free[1:2]:
        labels = set(zip(*(columns[j] for js in ([i], *keys.values()) for j in js), strict=True))
        if not any(map(is_score, columns[i])) and len(labels) == len(columns[i]):
            return i
    return None if keys and _is_index(header, columns, first) else first


def _score_columns(
    header: Line,
    columns: list[list[str]],
    free: list[int],
    chosen: list[int],
    keys: dict[str, list[int]],
    choices: Choices,
) -> tuple[list[int], dict[int, int]]:
    """The columns of scores, and the column of deviations for each that has one."""
    titles = header.cells
    free = [i for i in free if not _is_index(header, columns, i)]
    if _is_long(keys):
        free = [i for i in free if titles[i] and any(map(is_score, columns[i]))]
    elif len(columns[0]) > 1:
        free = [i for i in free if not holds_remarks(columns[i])]
    deviations = _deviations(header, sorted(free + chosen), choices)
    scores = chosen or _without(free, deviations.values())
    headed = [i for i in scores if names.role(titles[i]) == "score"]
    rest = _plain([titles[i] for i in _without(scores, headed)])
    if headed and (_is_long(keys) or not rest) and not (chosen or choices.columns_are):
        scores = headed
    if not scores:
        raise header.error("found no column of scores")
    return scores, {i: deviations[i] for i in scores if i in deviations}


def _deviations(header: Line, columns: list[int], choices: Choices) -> dict[int, int]:
    """``f1_std`` goes with ``f1`` or ``f1_mean``, and a bare ``std`` with the column before it."""
    titles = header.cells
    spreads = [i for i in columns if names.is_deviation(titles[i]) and not choices.keeps(titles[i])]
    means = {names.subject(titles[i]): i for i in columns if i not in spreads}
    headed = [i for i in columns if names.role(titles[i]) == "score"]
    found: dict[int, int] = {}
    for i in spreads:
        if subject := names.subject(titles[i]):
            owner = means.get(subject)
        elif len(headed) == 1:
            owner = headed[0]
        else:
            owner = max((j for j in columns if j < i and j not in spreads), default=None)
        if owner is not None and owner not in found:
            found[owner] = i
    return found


def _across(header: Line, scores: list[int], keys: dict[str, list[int]]) -> str:
    titles = [header.cells[i] for i in scores]
    is_long = _is_long(keys)
    headed = bool(titles) and all(names.role(title) == "score" for title in titles)
    if _all(names.is_fold, titles):
        return "fold"
    if headed or (is_long and "metric" in keys):
        if len(titles) > 1:
            raise header.error(f"{listed(titles)} could each be the score; choose with --columns")
        return ""
    if is_long or ("metric" not in keys and _all(names.is_metric, titles)):
        return "metric"
    return "dataset" if "method" in keys else "method"


def _plain(found: list[str]) -> list[str]:
    """The names that are neither summaries nor counts."""
    extras = names.extras(found)
    return [n for n in found if n not in extras and not names.doubt(n, "method", ())]


def _all(test: Callable[[str], bool], found: list[str]) -> bool:
    """Whether the test holds for some name, and for all but summaries and counts."""
    plain = _plain(found)
    return bool(plain) and all(map(test, plain))


def _check_header(header: Line, rows: list[Line], scores: list[int], choices: Choices) -> None:
    titles = [header.cells[i] for i in scores]
    first = rows[0]
    is_heading = not any(is_score(first.cells[i]) for i in scores) and (
        names.role(first.cells[0]) in AXES or all(holds_remarks([first.cells[i]]) for i in scores)
    )
    if is_heading and len(rows) > 1:
        raise first.error("a second row of headings; join the two, as in 'SVM mean', 'SVM std'")
    if twice := [title for title, n in Counter(titles).items() if title and n > 1]:
        raise header.error(
            f"several columns are headed {twice[0]!r}; give each its own name, in one row"
        )
    said = choices.columns_are or names.role(header.cells[0]) in AXES
    # Whole numbers, such as values of k, may head a table of fractions.
    below = "".join(row.cells[i] for row in rows for i in scores)
    numbered = "".join(titles).isdigit() and not (header.cells[0] and below.isdigit())
    if all(map(is_score, titles)) and not (said or numbered):
        raise header.error(
            "found scores where the header should name the columns; if they are names, "
            "add --columns-are methods"
        )
