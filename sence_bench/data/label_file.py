"""Labels that lie in a file of their own, beside the features."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from sence_bench._utils.errors import InputError
from sence_bench.data.raw import RawData
from sence_bench.data.readers.formats import read_labels
from sence_bench.data.readers.options import ReadOptions
from sence_bench.data.words import listed, number_or_nan


def read_label_file(path: Path, features: RawData, options: ReadOptions) -> tuple[RawData, str]:
    """The labels in the order of the features' rows, and the column that matched them, if any."""
    labels = read_labels(path, options, features.n_rows)
    if labels.n_rows != features.n_rows:
        raise InputError(
            f"{path} has {labels.n_rows:,} rows of labels, but {features.path} has "
            f"{features.n_rows:,} of features; each row needs its labels, and if either file has "
            "a header, so should the other"
        )
    if not labels.is_named:
        names = (f"label_{index + 1}" for index in range(len(labels.columns)))
        columns = [replace(c, name=name) for c, name in zip(labels.columns, names, strict=True)]
        return replace(labels, columns=columns), ""
    ours = {name.casefold(): index for index, name in enumerate(features.names)}
    shared = [index for index, name in enumerate(labels.names) if name.casefold() in ours]
    if not shared:
        return labels, ""
    key = shared[0]
    place = ours[labels.names[key].casefold()]
    row_of = {text: row for row, text in enumerate(_keys(labels, key))}
    wanted = _keys(features, place)
    if len(shared) > 1 or min(len(row_of), len(set(wanted))) < labels.n_rows:
        raise InputError(
            f"{path} and {features.path} both have {listed(labels.names[i] for i in shared)}; "
            "they may share only one column, an identifier that differs in every row"
        )
    for row, text in enumerate(wanted):
        if text not in row_of:
            raise InputError(f"{features.where(row)}: {path} has no labels for {text!r}")
    order = np.array([row_of[text] for text in wanted])
    kept = [index for index in range(len(labels.columns)) if index != key]
    (part,) = labels.parts
    aligned = replace(
        labels,
        columns=[labels.columns[index] for index in kept],
        cells=labels.cells[order][:, kept],
        parts=[replace(part, positions=np.asarray(part.positions)[order].tolist())],
    )
    return aligned, features.names[place]


def _keys(raw: RawData, index: int) -> list[str | float]:
    """A number is compared as a number, since either file may have been read as numbers."""
    texts = raw.texts(index).tolist()
    return [t if np.isnan(number := number_or_nan(t)) else number for t in texts]
