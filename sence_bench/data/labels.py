"""Label columns as 0 and 1."""

import math
import re
from collections import Counter

import numpy as np

from sence_bench.data.limits import check_shape
from sence_bench.data.raw import RawData, look_up
from sence_bench.data.words import listed, respelling_notes, sort_key, usual_spellings
from sence_bench.errors import InputError

_WORDS = {
    **dict.fromkeys(("yes", "y", "true", "t", "positive", "pos"), 1.0),
    **dict.fromkeys(("no", "n", "false", "f", "negative", "neg"), 0.0),
}
_TAG_SEPARATORS = "|;,"


def truth(value: str) -> float:
    """1, 0 or -1 for the usual spellings of yes and no; otherwise NaN."""
    try:
        return number if (number := float(value)) in (1, 0, -1) else math.nan
    except ValueError:
        return _WORDS.get(value.strip().lower(), math.nan)


def label_matrix(raw: RawData, chosen: dict[int, str]) -> tuple[np.ndarray, list[str], list[str]]:
    """Y, the labels' names, and notes. A lone column such as ``rock|live`` gives a label a tag."""
    if len(chosen) == 1:
        (index,) = chosen
        text = "".join(raw.columns[index].values or ())
        if separator := next((mark for mark in _TAG_SEPARATORS if mark in text), None):
            return _tags(raw, index, separator)
    check_shape(raw.path, raw.cells.shape[0], len(chosen), dense=True)
    Y = np.empty((raw.cells.shape[0], len(chosen)), dtype=int)
    for position, index in enumerate(chosen):
        Y[:, position] = _relevance(raw, index)
    return Y, list(chosen.values()), []


def _relevance(raw: RawData, index: int) -> np.ndarray:
    column, cells = raw.columns[index], raw.column(index)
    values = column.values
    _check_known(raw, index, cells == values.index("") if values and "" in values else False)
    meaning = cells if values is None else look_up([truth(value) for value in values], cells)
    wrong = ~np.isin(meaning, (1, 0, -1))
    if not wrong.any() and (meaning == 0).any() and (meaning == -1).any():
        wrong = meaning == -1  # beside 0, it may well mean "unknown"
    if wrong.any():
        found = [f"{cell:g}" if values is None else values[int(cell)] for cell in np.unique(cells)]
        cause = "more than two values" if len(found) > 2 else "values that are not yes or no"
        raise InputError(
            f"{raw.where(int(wrong.argmax()))}: the label {column.name!r} has {cause} "
            f"({listed(found)}); a label must be 0/1, -1/1, no/yes or false/true"
        )
    return meaning == 1


def _check_known(raw: RawData, index: int, blank: np.ndarray | bool = False) -> None:
    missing = np.isnan(raw.column(index)) | blank
    if missing.any():
        raise InputError(
            f"{raw.where(int(missing.argmax()))}: the label {raw.columns[index].name!r} is "
            f"missing, in {missing.sum():,} of {len(missing):,} rows; every label must be known"
        )


def _tags(raw: RawData, index: int, separator: str) -> tuple[np.ndarray, list[str], list[str]]:
    _check_known(raw, index)
    name, values = raw.columns[index].name, raw.columns[index].values or ()
    tag_lists = [_split_tags(value, separator) for value in values]
    codes = raw.column(index).astype(int).tolist()
    spellings = usual_spellings(Counter(tag for code in codes for tag in tag_lists[code]))
    position = {
        tag: place for place, tag in enumerate(sorted(set(spellings.values()), key=sort_key))
    }
    if not position:
        raise InputError(f"{raw.path}: the column {name!r} holds no tag")
    check_shape(raw.path, len(codes), len(position), dense=True)
    Y = np.zeros((len(codes), len(position)), dtype=int)
    for row, code in enumerate(codes):
        Y[row, [position[spellings[tag]] for tag in tag_lists[code]]] = 1
    return Y, list(position), respelling_notes(spellings, name)


def _split_tags(cell: str, separator: str) -> list[str]:
    """Brackets and quotes are what a list leaves behind when pandas writes it into a cell."""
    tags = re.sub(r"^\[(.*)\]$", r"\1", cell).split(separator)
    return [tag for tag in (tag.strip().strip("'\"") for tag in tags) if tag]
