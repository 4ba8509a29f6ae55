"""Labels that lie in a file of their own, beside the features."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from sence_bench._utils.errors import InputError
from sence_bench.data.cells import as_texts
from sence_bench.data.readers.formats import read_labels
from sence_bench.data.readers.source import ReadOptions, Source
from sence_bench.data.words import number_or_nan, quoted


def read_label_file(path: Path, features: Source, options: ReadOptions) -> tuple[Source, str]:
    """The labels in the order of the features' rows, and the column that matched them, if any."""
    labels = read_labels(path, options, features.n_rows)
    if labels.n_rows != features.n_rows:
        raise InputError(
            f"{path} has {labels.n_rows:,} rows of labels, but {features.path} has "
            f"{features.n_rows:,} of features; each row needs its labels, and if either file has "
            "a header, so should the other"
        )
    if not labels.is_named:
        return labels.renamed([f"label_{index + 1}" for index in range(len(labels.names))]), ""
    ours = {name.casefold(): name for name in features.names}
    shared = [name for name in labels.names if name.casefold() in ours]
    if not shared:
        return labels, ""
    key = ours[shared[0].casefold()]
    row_of = {text: row for row, text in enumerate(_keys(labels, shared[0]))}
    wanted = _keys(features, key)
    if len(shared) > 1 or min(len(row_of), len(set(wanted))) < labels.n_rows:
        raise InputError(
            f"{path} and {features.path} both have {quoted(shared)}; "
            "they may share only one column, an identifier that differs in every row"
        )
    for row, text in enumerate(wanted):
        if text not in row_of:
            raise InputError(f"{features.where(row)}: {path} has no labels for {text!r}")
    order = [row_of[text] for text in wanted]
    names = [name for name in labels.names if name not in shared]
    (part,) = labels.parts
    part = replace(part, positions=np.asarray(part.positions)[order])
    table = labels.frame(names).iloc[order].reset_index(drop=True)
    return Source(names, [part], table, notes=labels.notes), key


def _keys(source: Source, name: str) -> list[str | float]:
    """A number is compared as a number, since either file may have been read as numbers."""
    texts = as_texts(source.column(name)).tolist()
    numbers = map(number_or_nan, texts)
    return [
        text if np.isnan(number) else number for text, number in zip(texts, numbers, strict=True)
    ]
