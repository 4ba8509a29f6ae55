"""One column that holds each row's labels: ``rock|live``, ``['rock', 'live']`` or ``[1, 0, 1]``."""

import ast
import json
import re
import warnings
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from itertools import compress
from typing import Any, NamedTuple, NoReturn

import numpy as np

from sence_bench._utils.errors import InputError
from sence_bench._utils.table_file import NUMBER
from sence_bench.data.cells import distinct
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
_UNKNOWN = "\0"  # stands for a cell that is missing
_OPTION = "dataset.tag_separator"
_STRING = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ITEM = re.compile(rf"{_STRING}|[-+]?\d+(?:\.\d*)?|True|False")
_NUMPY_LIST = re.compile(rf"\[\s*(?:(?:{_ITEM.pattern})(?:\s+|(?=\])))+\]")
_UNQUOTED_LIST = re.compile(r"\[[^][(){}'\"|;]*\]")
# Words may hold an apostrophe or a remark in round brackets, as in "Children's" and "elm (tall)".
_HARMLESS = re.compile(r"(?<=\w)'(?=\w)|(?<!\S)\([^][(){}'\"]+\)")
_BRACKET_OR_QUOTE = re.compile(r"[][(){}'\"“”‘]")
_FLAGS = {"0": 0, "1": 1, "-1": -1, "false": 0, "true": 1}

Refuse = Callable[[str, str], NoReturn]  # called with a cell and what is wrong with it


class Labels(NamedTuple):
    Y: np.ndarray
    names: list[str]
    origin: str  # where they were found, in words
    notes: list[str]
    known: np.ndarray  # like Y, or one column for all labels


def blanks_error(source: Source, name: str, is_gap: np.ndarray) -> InputError:
    return InputError(
        f"{source.where(int(is_gap.argmax()))}: the label {name!r} is missing in {is_gap.sum():,} "
        f"of {len(is_gap):,} rows, and no row says no; give dataset.blanks=negative if a blank "
        "means no, or else dataset.blanks=unknown"
    )


def holds_tags(cells: list[str]) -> bool:
    return any(mark in cell for cell in cells for mark in f"{_SEPARATORS}[({{")


def tag_labels(source: Source, name: str, recipe: Recipe) -> Labels:
    """A label for each tag, or for each position if every cell is a row of 0s and 1s."""
    codes, texts = distinct(source.column(name))
    used, codes = np.unique(codes, return_inverse=True)
    cells = [texts[code] if code >= 0 else _UNKNOWN for code in used]

    def refuse(cell: str, fault: str) -> NoReturn:
        row = int(np.argmax(codes == cells.index(cell)))
        raise InputError(f"{source.where(row)}: {quoted([cell])} in the column {name!r} {fault}")

    lists, separator = _tag_lists(cells, recipe.tag_separator, refuse)
    is_gap = _unknown_cells(cells, lists)
    if _UNKNOWN in cells and all(lists) and not recipe.blanks:  # pandas reads an empty cell so
        raise blanks_error(source, name, is_gap[codes])
    lists = [[] if gap else tags for gap, tags in zip(is_gap, lists, strict=True)]
    flags = _as_flags(list(compress(cells, ~is_gap)), list(compress(lists, ~is_gap)), refuse)
    if flags is not None:
        check_shape(source.path, len(codes), flags.shape[1], dense=True)
        names = [f"{name}_{position}" for position in range(flags.shape[1])]
        Y = np.zeros((len(cells), len(names)), dtype=int)
        Y[~is_gap] = flags
        origin = f"one for each position in the lists of {name!r}"
        return Labels(Y[codes], names, origin, [], ~is_gap[codes, None])
    if recipe.tag_names:
        name_of = {str(number): tag for number, tag in enumerate(recipe.tag_names)}
        for cell, tags in zip(cells, lists, strict=True):
            if not name_of.keys() >= set(tags):
                refuse(cell, f"must hold numbers from 0 to {len(name_of) - 1}, for tag_names")
        lists = [[name_of[tag] for tag in tags] for tags in lists]
    counts: Counter[str] = Counter()
    for tags, n_rows in zip(lists, np.bincount(codes).tolist(), strict=True):
        for tag in tags:
            counts[tag] += n_rows
    spellings = usual_spellings(counts)
    names = recipe.tag_names or sorted(set(spellings.values()), key=sort_key)
    if not names:
        raise InputError(f"{source.path}: the column {name!r} holds no tag")
    check_shape(source.path, len(codes), len(names), dense=True)
    position = {tag: place for place, tag in enumerate(names)}
    Y = np.zeros((len(cells), len(names)), dtype=int)
    for row, tags in enumerate(lists):
        Y[row, [position[spellings[tag]] for tag in tags]] = 1
    origin = f"the tags in {name!r}" + (f", split at {separator!r}" if separator else "")
    return Labels(Y[codes], names, origin, respelling_notes(spellings, name), ~is_gap[codes, None])


def _unknown_cells(cells: list[str], lists: list[list[str]]) -> np.ndarray:
    """A lone ``null`` or ``NA`` is unknown, unless other cells have it among their tags."""
    tags = {tag for found in lists if len(found) > 1 for tag in found}
    gaps = {cell for cell in cells if cell and cell.lower() in MISSING} - tags
    return np.array([cell in gaps or cell == _UNKNOWN for cell in cells])


def _tag_lists(
    cells: list[str], separator: str | None, refuse: Refuse
) -> tuple[list[list[str]], str | None]:
    """Each cell's tags, and the separator of the cells that are not lists."""
    parsed = {cell: parse_list(cell) for cell in cells}
    plain = [cell for cell in cells if parsed[cell] is None]
    if separator is None:
        separator = _find_separator(plain, refuse)
        _check_unquoted_lists(parsed, refuse)
    else:
        for cell in plain:
            if re.fullmatch(r"\[.*|\{.*|\(.*,.*\)", cell, re.DOTALL):
                refuse(cell, "is not a list of names or whole numbers, such as ['rock', 'live']")
    lists = [_split(cell, separator) if tags is None else tags for cell, tags in parsed.items()]
    return lists, separator if any(plain) else None


def items_of(cell: str, separator: str | None) -> list[str]:
    """The items of a feature's cell, in one spelling."""
    items = parse_list(cell)
    return [spelling_key(item) for item in (_split(cell, separator) if items is None else items)]


def _split(cell: str, separator: str | None) -> list[str]:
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
    if items != {} and not isinstance(items, list | tuple | set):
        return None
    tags = [_tag(item) for item in items]
    return None if None in tags else [tag for tag in tags if tag]


def _literal(cell: str) -> Any:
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


def _as_flags(cells: list[str], lists: list[list[str]], refuse: Refuse) -> np.ndarray | None:
    """The cells as rows of 0 and 1 if that is what they are, or None if they list tags."""
    if not all(NUMBER.fullmatch(tag) or tag.lower() in _FLAGS for tags in lists for tag in tags):
        return None
    flags = [[_FLAGS.get(re.sub(r"\.0*$", "", tag.lower())) for tag in tags] for tags in lists]
    found = {flag for row in flags for flag in row}
    widths = {len(row) for row in flags}
    if found and (found <= {0, 1} or found <= {-1, 1}) and len(widths) == 1:
        if widths == {1} and cells[0].startswith("["):
            refuse(cells[0], "may be a label's number or its value; write 0 or 1, or use names")
        if widths != {1}:
            return (np.array(flags) == 1).astype(int)
    for cell, row in zip(cells, flags, strict=True):
        known = [flag for flag in row if flag is not None]
        if len(set(known)) < len(known) or -1 in known:
            refuse(
                cell,
                "looks like a row of label values, but then every cell must have the same "
                "length, and hold only 0/1 or only -1/1",
            )
    return None
