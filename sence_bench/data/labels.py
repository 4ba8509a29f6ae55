"""Label columns as 0 and 1."""

from typing import NamedTuple

import numpy as np

from sence_bench._utils.errors import InputError
from sence_bench.data.cells import distinct, is_declared, look_up
from sence_bench.data.limits import check_shape
from sence_bench.data.readers.source import Source
from sence_bench.data.tags import holds_tags, tag_labels
from sence_bench.data.words import MISSING, quoted, truth


class Labels(NamedTuple):
    Y: np.ndarray
    names: list[str]
    origin: str  # where they were found, in words
    notes: list[str]


def label_matrix(source: Source, chosen: dict[str, str], tag_separator: str | None) -> Labels:
    """A label for each column, unless a lone column holds tags, as in ``rock|live``.

    ``chosen`` has the name of each column's label.
    """
    if len(chosen) == 1:
        (name,) = chosen
        _, texts = distinct(source.column(name))
        if tag_separator or holds_tags([text for text in texts if np.isnan(_meaning(text))]):
            return Labels(*tag_labels(source, name, tag_separator))
    elif tag_separator:
        raise InputError(
            f"{source.path}: tag_separator needs one column of tags, but there are {len(chosen)} "
            "columns of labels"
        )
    check_shape(source.path, source.n_rows, len(chosen), dense=True)
    columns = [_relevance(source, name, is_alone=len(chosen) == 1) for name in chosen]
    origin = "the columns" if len(chosen) > 1 else "the column"
    return Labels(np.array(columns).T.astype(int, order="C"), list(chosen.values()), origin, [])


def _meaning(text: str) -> float:
    return truth(text.replace(",", ".").replace("−", "-"))


def _relevance(source: Source, name: str, is_alone: bool) -> np.ndarray:
    column = source.column(name)
    if column.dtype in (int, float):  # the usual 0 and 1 need no look at their spelling
        cells = column.to_numpy()
        is_relevant = cells == 1
        if (is_relevant | (cells == 0)).all():
            return is_relevant
    codes, texts = distinct(column)
    gaps = {""} if is_declared(column) else MISSING
    is_missing = look_up([text.lower() in gaps for text in texts], codes, missing=True)
    if is_missing.any():
        raise InputError(
            f"{source.where(int(is_missing.argmax()))}: the label {name!r} is missing, in "
            f"{is_missing.sum():,} of {len(codes):,} rows; every label must be known"
        )
    meanings = look_up([_meaning(text) for text in texts], codes, missing=np.nan)
    is_wrong = np.isnan(meanings)
    if not is_wrong.any() and (meanings == 0).any():
        is_wrong = meanings == -1  # beside 0, it may well mean "unknown"
    if not is_wrong.any():
        return meanings == 1
    found = [texts[code] for code in np.unique(codes)]
    cause = "more than two values" if len(found) > 2 else "values that are not yes or no"
    message = (
        f"{source.where(int(is_wrong.argmax()))}: the label {name!r} has {cause} "
        f"({quoted(found)}); a label must be 0/1, -1/1, no/yes or false/true"
    )
    if is_alone:
        message += "; if these are tags, give dataset.tag_separator, such as space or '|'"
    raise InputError(message)
