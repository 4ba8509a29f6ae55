"""One column that holds each row's labels: ``rock|live``, ``['rock', 'live']`` or ``[1, 0, 1]``."""

import ast
import json
import re
import warnings
from collections import Counter
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple, NoReturn

import numpy as np
import pandas as pd

from sence_bench._utils.errors import InputError
from sence_bench._utils.table_file import NUMBER
from sence_bench.data.cells import distinct
from sence_bench.data.label_values import (
    Labels,
    blanks_error,
    check_values_occur,
    column_labels,
    is_na_a_code,
    joins_others,
    meaning,
    na_note,
    value_key,
    value_keys,
)
from sence_bench.data.limits import check_shape
from sence_bench.data.readers.source import Source
from sence_bench.data.recipe import Recipe
from sence_bench.data.words import (
    MISSING,
    quoted,
    respelling_notes,
    sort_key,
    spelling_key,
    usual_spellings,
)

_SEPARATORS = "|;,"
_NO_CELL = "\0"  # stands for None or NaN, which a DataFrame tells from an empty text
_OPTION = "dataset.tag_separator"
_STRING = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ITEM = re.compile(rf"{_STRING}|[-+]?\d+(?:\.\d*)?|True|False")
_NUMPY_LIST = re.compile(rf"\[\s*(?:(?:{_ITEM.pattern})(?:\s+|(?=\])))+\]")
_UNQUOTED_LIST = re.compile(r"\[[^][(){}'\"|;]*\]")
# Words may hold an apostrophe or a remark in round brackets, as in "Children's" and "elm (tall)".
_HARMLESS = re.compile(r"(?<=\w)'(?=\w)|(?<!\S)\([^][(){}'\"]+\)")
_BRACKET_OR_QUOTE = re.compile(r"[][(){}'\"“”‘]")
_ANGLE_TAG = re.compile(r"<([^<>]+)>\s*")
# A # that follows a lone letter, and has no tag after it, belongs to a name such as c#.
_HASH_SEPARATOR = re.compile(r"(?<!\b[a-z])#|#(?=[^#])", re.IGNORECASE)
_FLAGS = {"0": 0, "1": 1, "-1": -1, "false": 0, "true": 1}

Refuse = Callable[[str, str], NoReturn]  # called with a cell and what is wrong with it


class _Cells(NamedTuple):
    """A column as its distinct cells, which are far fewer than its rows."""

    source: Source
    name: str
    cells: list[str]
    codes: np.ndarray  # each row's place in cells

    @classmethod
    def of(cls, source: Source, name: str) -> "_Cells":
        codes, texts = distinct(source.column(name))
        used, codes = np.unique(codes, return_inverse=True)
        return cls(source, name, [texts[code] if code >= 0 else _NO_CELL for code in used], codes)

    def rows_of(self, wanted: Collection[str]) -> np.ndarray:
        return np.array([cell in wanted for cell in self.cells])[self.codes]

    def refuse(self, cell: str, fault: str) -> NoReturn:
        where = self.source.where(int(self.rows_of({cell}).argmax()))
        raise InputError(f"{where}: {quoted([cell])} in the column {self.name!r} {fault}")


def holds_tags(cells: list[str]) -> bool:
    return any(mark in cell for cell in cells for mark in [*_SEPARATORS, *"[({", "><"])


def tag_labels(source: Source, name: str, recipe: Recipe) -> Labels:
    """A label for each tag, or for each position if every cell is a row of 0s and 1s."""
    column = _Cells.of(source, name)
    unknown = value_keys(recipe.unknown)
    unknown_cells = {cell for cell in column.cells if unknown and value_key(cell) in unknown}
    readable = [cell for cell in column.cells if cell not in unknown_cells]
    tags_of, separator = _tag_lists(readable, recipe.tag_separator, column.refuse)
    if unknown:
        tags = [tag for found in tags_of.values() for tag in found]
        check_values_occur(source, recipe, [*column.cells, *tags])
    blank_cells = _blank_cells(column, tags_of, recipe)
    tags_of = {cell: tags for cell, tags in tags_of.items() if cell not in blank_cells}

    flags_of = _as_flags(tags_of, recipe, column.refuse)
    if flags_of is None:
        labels = _labels_by_tag(column, tags_of, recipe)
    else:
        labels = _labels_by_position(column, flags_of, recipe)
    if flags_of is None and separator:
        labels = labels._replace(origin=f"{labels.origin}, split at {separator!r}")
    labels.known[column.rows_of(unknown_cells)] = False
    labels.known[column.rows_of(blank_cells)] = recipe.blanks == "negative"
    return labels


def _labels_by_tag(column: _Cells, tags_of: dict[str, list[str]], recipe: Recipe) -> Labels:
    unknown = value_keys(recipe.unknown)
    lists = [_without(tags_of.get(cell, []), unknown) for cell in column.cells]
    if recipe.tag_names:
        names = recipe.tag_names
        label_of, notes = _numbered_tags(column, lists, names)
    else:
        label_of = usual_spellings(_tag_counts(lists, np.bincount(column.codes)))
        names = sorted(set(label_of.values()), key=sort_key)
        notes = respelling_notes(label_of, column.name)
    if not names:
        raise InputError(f"{column.source.path}: the column {column.name!r} holds no tag")
    check_shape(column.source.path, len(column.codes), len(names), dense=True)
    Y = _indicators(lists, label_of, names)[column.codes]
    # A row such as "rock|unsure" has rock, and may or may not have any other label.
    partial = {cell for cell, tags in tags_of.items() if _without(tags, unknown) != tags}
    known = (Y == 1) | ~column.rows_of(partial)[:, None]
    if "NA" in tags_of:
        notes.append(na_note(column.name))
    if not recipe.blanks:
        notes += _untagged_notes(column, tags_of)
    return Labels(Y, names, f"the tags in {column.name!r}", notes, known)


def _labels_by_position(column: _Cells, flags_of: dict[str, list[float]], recipe: Recipe) -> Labels:
    first = next(iter(flags_of))
    width = len(flags_of[first])
    names = recipe.tag_names or [f"{column.name}_{position}" for position in range(width)]
    if len(names) != width:
        column.refuse(first, f"has {width} labels' values, but dataset.tag_names has {len(names)}")
    check_shape(column.source.path, len(column.codes), width, dense=True)
    flags = np.array([flags_of.get(cell, [0] * width) for cell in column.cells], dtype=float)
    Y = (flags == 1).astype(int)[column.codes]
    known = ~np.isnan(flags)[column.codes]
    return Labels(Y, names, f"one for each position in the lists of {column.name!r}", [], known)


def mapping_labels(source: Source, name: str, recipe: Recipe) -> Labels | None:
    """A label for each key of cells such as ``{"rock": 1, "live": 0}``; None for other cells.

    Each key is read as a column of labels, which is blank in the rows that omit the key.
    """
    column = _Cells.of(source, name)
    cells = column.cells
    mappings = {cell: _mapping(cell) for cell in cells}
    keys = list(dict.fromkeys(key for found in mappings.values() for key in found or ()))
    n_lists = sum(cell.startswith("[") for cell in cells)
    if not keys or 2 * n_lists >= len(cells):  # then a mapping is the odd cell, to be refused
        return None
    unknown = value_keys(recipe.unknown)
    rows = []
    for cell, found in mappings.items():
        if value_key(cell) in unknown:
            found = dict.fromkeys(keys, cell)
        elif found is None and not _is_gap(cell):
            column.refuse(cell, "is not a mapping like {'rock': 1, 'live': 0}, as other cells are")
        elif found and not recipe.negative:
            values = _without(list(found.values()), unknown)
            if odd := [
                value for value in values if np.isnan(meaning(value)) and not _is_gap(value)
            ]:
                column.refuse(
                    cell,
                    f"has {quoted(odd)}, not 0 or 1; fix it, or list the values that mean no in "
                    "dataset.negative",
                )
        rows.append(found or {})
    keys.sort(key=sort_key)
    check_shape(source.path, source.n_rows, len(keys), dense=True)
    table = pd.DataFrame(rows, columns=keys, dtype=object).take(column.codes).reset_index(drop=True)
    columns = replace(source, names=keys, table=table, matrix=None, matrix_names=[])
    labels = column_labels(columns, {key: key for key in keys}, recipe)
    return labels._replace(origin=f"the keys in {name!r}")


def _mapping(cell: str) -> dict[str, str] | None:
    """The cell's keys and values as text, if it maps names to single values."""
    found = _literal(cell) if cell.startswith("{") else None
    if not isinstance(found, dict):
        return None
    if any(isinstance(value, list | tuple | set | dict) for value in found.values()):
        return None
    return {str(key).strip(): "" if value is None else str(value) for key, value in found.items()}


def _is_gap(cell: str) -> bool:
    return cell == _NO_CELL or cell.lower() in MISSING


def _without(tags: list[str], unknown: set[float | str]) -> list[str]:
    return [tag for tag in tags if value_key(tag) not in unknown] if unknown else tags


def _blank_cells(column: _Cells, tags_of: dict[str, list[str]], recipe: Recipe) -> set[str]:
    """The cells that say nothing about their row's labels.

    An empty cell says that there are none, unless ``blanks`` is given. A lone ``null`` or ``NA``
    is a tag if another cell has it among several, and so is ``NA`` among codes.
    """
    blank = {cell for cell in tags_of if _is_gap(cell)}
    if not recipe.blanks:
        blank.discard("")
    tags = {tag for cell, found in tags_of.items() if cell not in blank for tag in found}
    if is_na_a_code(tags):
        blank.discard("NA")
    blank -= {tag for found in tags_of.values() if len(found) > 1 for tag in found}
    empty = [cell for cell, found in tags_of.items() if not found]
    # pandas reads an empty cell as NaN, so NaN is unknown only if "" or [] is used for no tags.
    if _NO_CELL in blank and not empty and not recipe.blanks:
        raise blanks_error(column.source, column.name, column.rows_of(blank))
    if recipe.blanks == "unknown" and empty and not blank:
        column.refuse(
            empty[0],
            "means no label, and no cell is blank; list it in dataset.unknown, and leave "
            "dataset.blanks out",
        )
    return blank


def _untagged_notes(column: _Cells, tags_of: dict[str, list[str]]) -> list[str]:
    is_untagged = column.rows_of({cell for cell, tags in tags_of.items() if not tags})
    if not is_untagged.any():
        return []
    share = f"{is_untagged.sum():,} of {len(is_untagged):,}"
    note = f"rows with no tag in {column.name!r}: {share}; they count as having no label"
    if "" in tags_of:
        note += "; if nobody tagged them, give dataset.blanks=unknown"
    return [note]


def _tag_counts(lists: list[list[str]], n_rows: np.ndarray) -> Counter[str]:
    counts: Counter[str] = Counter()
    for tags, count in zip(lists, n_rows.tolist(), strict=True):
        for tag in tags:
            counts[tag] += count
    return counts


def _indicators(lists: list[list[str]], label_of: dict[str, str], names: list[str]) -> np.ndarray:
    column_of = {name: column for column, name in enumerate(names)}
    Y = np.zeros((len(lists), len(names)), dtype=int)
    for row, tags in enumerate(lists):
        Y[row, [column_of[label_of[tag]] for tag in tags]] = 1
    return Y


def _numbered_tags(
    column: _Cells, lists: list[list[str]], names: list[str]
) -> tuple[dict[str, str], list[str]]:
    """The name of each tag's number, and a note if the tags leave open where the numbers start."""
    used = {tag for tags in lists for tag in tags}
    first = int("0" not in used and str(len(names)) in used)
    name_of = {str(number): name for number, name in enumerate(names, first)}
    for cell, tags in zip(column.cells, lists, strict=True):
        if not name_of.keys() >= set(tags):
            column.refuse(
                cell,
                f"must hold numbers from 0 to {len(names) - 1} for dataset.tag_names, or from 1 "
                f"to {len(names)} if no row has 0",
            )
    if first or "0" in used:
        return name_of, []
    return name_of, [f"no row has the tag 0, {names[0]!r}; the tags were still numbered from 0"]


def _tag_lists(
    cells: list[str], separator: str | None, refuse: Refuse
) -> tuple[dict[str, list[str]], str | None]:
    """Each cell's tags, and the separator of the cells that are not lists."""
    parsed = {cell: parse_list(cell) for cell in cells}
    choices = {cell: _choices(cell) for cell in cells if parsed[cell] is None}
    has_choices = any(found is not None for found in choices.values())
    parsed |= choices
    plain = [cell for cell in cells if parsed[cell] is None]
    if separator in (None, "><") and any("><" in cell for cell in plain):
        parsed |= {cell: _angle_tags(cell, refuse) for cell in plain}
        plain = []
    if separator is None and not has_choices:  # beside choices, a plain cell is one choice
        separator = _find_separator(plain, refuse)
        _check_unquoted_lists(parsed, refuse)
    else:
        for cell in plain:
            if re.fullmatch(r"\[.*|\{.*|\(.*,.*\)", cell, re.DOTALL):
                refuse(cell, "is not a list of names or whole numbers, such as ['rock', 'live']")
    tags_of = {
        cell: _split(cell, separator) if tags is None else tags for cell, tags in parsed.items()
    }
    return tags_of, separator if any(plain) else None


def _choices(cell: str) -> list[str] | None:
    """The tags of ``{"choices": ["rock", "live"]}``, as labelling tools export several choices."""
    found = _literal(cell) if cell.startswith("{") else None
    if isinstance(found, dict) and list(found) == ["choices"]:
        return _tags_in(found["choices"])
    return None


def _angle_tags(cell: str, refuse: Refuse) -> list[str]:
    """The tags of ``<rock><live>``, as Stack Exchange writes them."""
    if _is_gap(cell):
        return _split(cell, None)
    if _ANGLE_TAG.sub("", cell):
        refuse(
            cell, f"is not written like <rock><live>, as other cells are; fix it, or give {_OPTION}"
        )
    return [tag.strip() for tag in _ANGLE_TAG.findall(cell) if tag.strip()]


def items_of(cell: str, separator: str | None) -> list[str]:
    """The items of a feature's cell that is a list, each as its `spelling_key`."""
    items = parse_list(cell)
    return [spelling_key(item) for item in (_split(cell, separator) if items is None else items)]


def _split(cell: str, separator: str | None) -> list[str]:
    if separator == "#":
        pieces = _HASH_SEPARATOR.split(cell)
    else:
        pieces = cell.split(separator) if separator else [cell]
    return [tag for tag in map(str.strip, pieces) if tag]


def _find_separator(cells: list[str], refuse: Refuse) -> str | None:
    """The first of the usual separators that occurs, unless the cells leave it in doubt."""
    separator = next((mark for mark in _SEPARATORS if any(mark in cell for cell in cells)), None)
    first_cell: dict[str, str] = {}  # of each tag
    for cell in cells:
        for tag in _split(cell, separator):
            first_cell.setdefault(tag, cell)
    tags = set(first_cell)
    for tag, cell in first_cell.items():
        if _BRACKET_OR_QUOTE.search(_HARMLESS.sub("", tag)):
            refuse(
                cell,
                "has brackets or quotes, but is not a list such as ['rock', 'live']; fix it, "
                f"or give {_OPTION} if they are part of the tags",
            )
        if any(mark in tag and tags.issuperset(_split(tag, mark)) for mark in _SEPARATORS):
            refuse(cell, f"is not separated by {separator!r} alone; fix it, or give {_OPTION}")
        if joins_others(tag, tags, by_any_mark=separator is None):
            refuse(cell, f"may hold several tags as {quoted([tag])}; give {_OPTION}")
    if separator == "," and all(NUMBER.fullmatch(cell) for cell in cells if cell):
        cell = next(cell for cell in cells if "," in cell)
        refuse(cell, f"may be two tags or one decimal number; for tags, give {_OPTION}=comma")
    return separator


def _check_unquoted_lists(parsed: dict[str, list[str] | None], refuse: Refuse) -> None:
    """``[hip hop]`` is one tag only if another such cell shows that commas separate the tags."""
    unquoted = [cell for cell in parsed if _UNQUOTED_LIST.fullmatch(cell)]
    if not any("," in cell for cell in unquoted):
        for cell in unquoted:
            if any(" " in tag for tag in parsed[cell] or ()):
                refuse(cell, "may be one tag or several; quote them, as in ['rock', 'live']")


def parse_list(cell: str) -> list[str] | None:
    """The items of a list as JSON, Python or NumPy writes it; None if the cell is not one."""
    if not cell.startswith(("[", "(", "{", "'", '"', "set()")):
        return None
    items = _literal(cell)
    if isinstance(items, str) and not holds_tags([items]):
        items = [items]
    return _tags_in(items)


def _tags_in(items: Any) -> list[str] | None:
    if items != {} and not isinstance(items, list | tuple | set):
        return None
    tags = [_tag(item) for item in items]
    return None if None in tags else [tag for tag in tags if tag]


def _literal(cell: str) -> Any:
    """The value that the cell spells in JSON, Python or NumPy; None if it spells none."""
    faults = (ValueError, SyntaxError, TypeError, RecursionError, MemoryError)
    with suppress(*faults):
        return json.loads(cell)
    with suppress(*faults), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about backslashes that escape nothing
        if _NUMPY_LIST.fullmatch(cell):
            return [ast.literal_eval(item) for item in _ITEM.findall(cell)]
        # Python would join 'rock' 'live' into one word.
        if not re.search(r"''\s*\w?''", re.sub(_STRING, "''", cell)):
            return ast.literal_eval(cell)
    if _UNQUOTED_LIST.fullmatch(cell) and "..." not in cell:
        return cell[1:-1].split(",")
    return None


def _tag(item: Any) -> str | None:
    if isinstance(item, dict):  # a record, as web services give them
        item = item.get("name")
    if isinstance(item, float) and item.is_integer():
        item = int(item)
    return str(item).strip() if isinstance(item, str | int) else None


def _as_flags(
    tags_of: dict[str, list[str]], recipe: Recipe, refuse: Refuse
) -> dict[str, list[float]] | None:
    """Each cell's label values if the cells are like ``[1, 0, 1]``; None if they list tags.

    A value is NaN where it is unknown.
    """
    unknown = value_keys(recipe.unknown)
    flag_of: dict[str, float | None] = {}  # None for a number that is no label's value
    for tag in {tag for tags in tags_of.values() for tag in tags}:
        if unknown and value_key(tag) in unknown:
            flag_of[tag] = np.nan
        elif NUMBER.fullmatch(tag) or tag.lower() in _FLAGS:
            flag_of[tag] = _FLAGS.get(re.sub(r"\.0*$", "", tag.lower()))
        else:
            return None
    found = {flag for flag in flag_of.values() if flag is not np.nan}
    widths = {len(tags) for tags in tags_of.values()}
    if found and (found <= {0, 1} or found <= {-1, 1}) and len(widths) == 1:
        first = next(iter(tags_of))
        if widths == {1} and first.startswith("["):
            refuse(first, "may be a label's number or its value; write 0 or 1, or use names")
        if widths != {1}:
            return {cell: [flag_of[tag] or 0 for tag in tags] for cell, tags in tags_of.items()}
    for cell, tags in tags_of.items():
        flags = [flag_of[tag] for tag in tags if flag_of[tag] in (0, 1, -1)]
        if len(set(flags)) < len(flags) or -1 in flags:
            refuse(
                cell,
                "looks like a row of label values, but then every cell must have the same "
                "length, and hold only 0/1 or only -1/1, or values of dataset.unknown",
            )
    return None
