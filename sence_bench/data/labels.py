"""Label columns as 0 and 1."""

import numpy as np

from sence_bench._utils.errors import InputError
from sence_bench.data.limits import check_shape
from sence_bench.data.raw import Labels, RawData, look_up
from sence_bench.data.tags import holds_tags, tag_labels
from sence_bench.data.words import MISSING, listed, truth


def label_matrix(raw: RawData, chosen: dict[int, str], tag_separator: str | None) -> Labels:
    """A label for each column, unless a lone column holds tags, as in ``rock|live``."""
    if len(chosen) == 1:
        (index,) = chosen
        words = [value for value in raw.columns[index].values or () if np.isnan(_meaning(value))]
        if holds_tags(words) or (tag_separator and raw.columns[index].values):
            _check_known(raw, index, is_tags=True)
            return tag_labels(raw, index, tag_separator)
    elif tag_separator:
        raise InputError(
            f"{raw.path}: tag_separator needs one column of tags, but there are {len(chosen)} "
            "columns of labels"
        )
    check_shape(raw.path, raw.n_rows, len(chosen), dense=True)
    Y = np.empty((raw.n_rows, len(chosen)), dtype=int)
    for position, index in enumerate(chosen):
        Y[:, position] = _relevance(raw, index, is_alone=len(chosen) == 1)
    return Labels(Y, list(chosen.values()), "the columns" if len(chosen) > 1 else "the column")


def _meaning(value: str) -> float:
    return truth(value.replace(",", ".").replace("−", "-"))


def _relevance(raw: RawData, index: int, is_alone: bool) -> np.ndarray:
    column, cells = raw.columns[index], raw.column(index)
    values = column.values
    _check_known(raw, index, is_tags=False)
    meaning = cells if values is None else look_up([_meaning(value) for value in values], cells)
    wrong = ~np.isin(meaning, (1, 0, -1))
    if not wrong.any() and (meaning == 0).any() and (meaning == -1).any():
        wrong = meaning == -1  # beside 0, it may well mean "unknown"
    if wrong.any():
        found = [f"{cell:g}" if values is None else values[int(cell)] for cell in np.unique(cells)]
        cause = "more than two values" if len(found) > 2 else "values that are not yes or no"
        advice = "; if these are tags, give dataset.tag_separator, such as space or '|'"
        raise InputError(
            f"{raw.where(int(wrong.argmax()))}: the label {column.name!r} has {cause} "
            f"({listed(found)}); a label must be 0/1, -1/1, no/yes or false/true"
            + advice
            * (is_alone and values is not None)
        )
    return meaning == 1


def _check_known(raw: RawData, index: int, is_tags: bool) -> None:
    """Among tags, an empty cell means that the row has none."""
    column, cells = raw.columns[index], raw.column(index)
    words = (MISSING if column.is_typed else {""}) - ({""} if is_tags else set())
    codes = [code for code, value in enumerate(column.values or ()) if value.lower() in words]
    missing = np.isnan(cells) | np.isin(cells, codes)
    if missing.any():
        raise InputError(
            f"{raw.where(int(missing.argmax()))}: the label {column.name!r} is missing, in "
            f"{missing.sum():,} of {len(missing):,} rows; every label must be known"
            + ", and a row without tags has an empty text or an empty list"
            * is_tags
        )
