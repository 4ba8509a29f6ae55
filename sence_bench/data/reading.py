"""From a source to a Dataset: read and join its files, and part the labels from the features."""

from collections.abc import Collection
from dataclasses import replace
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from sence_bench._utils.errors import InputError
from sence_bench.data.dataset import Dataset
from sence_bench.data.features import fit_encoder
from sence_bench.data.label_choice import choose_labels, find_columns, lone_label
from sence_bench.data.label_file import read_label_file
from sence_bench.data.labels import label_matrix
from sence_bench.data.raw import Labels, RawData, join
from sence_bench.data.readers.formats import format_of, read_features, read_labelled
from sence_bench.data.readers.libsvm import read_libsvm
from sence_bench.data.readers.options import ReadOptions
from sence_bench.data.recipe import Recipe
from sence_bench.data.sources import Sources
from sence_bench.data.words import listed

if TYPE_CHECKING:
    import pandas as pd


def read_dataset(
    name: str, sources: Sources, recipe: Recipe, frame: "pd.DataFrame | None" = None
) -> Dataset:
    """The rows of ``frame``, if there is one, come before those of the files."""
    raws = _read_sources(sources, recipe, frame)
    raw, options = reduce(join, raws), _options(recipe, like=raws[0])
    dropped = find_columns(raw, recipe.drop, "drop")
    if sources.label_files:
        labels, keys = _labels_of_files(sources.label_files, raws, recipe, options)
        chosen: Collection[int] = ()
        dropped |= find_columns(raw, keys, "the labels' file")
    else:
        columns, notes = choose_labels(raw, sources.labels)
        labels, chosen = label_matrix(raw, columns, recipe.tag_separator), columns
        labels = replace(labels, notes=notes + labels.notes)
    if both := [column for index, column in dropped.items() if index in chosen]:
        raise InputError(f"{raw.path}: {both[0]!r} is a label; leave it out with drop_labels")
    encoder, feature_notes = fit_encoder(raw, chosen, dropped, recipe.nominal, options)
    position = {column: index for index, column in enumerate(raw.names)}
    X, n_missing, _ = encoder.encode_raw(raw, [position[column] for column in encoder.features])
    feature_names = encoder.encoded_names()
    notes = [*sources.notes, *raw.notes, *labels.notes, *feature_notes]
    if n_missing:
        notes.append(
            f"missing feature values: {n_missing:,}; a run fills each with the training fold's mean"
        )
        if isinstance(X, np.ndarray) and (is_empty := np.isnan(X).all(axis=1)).any():
            notes.append(
                f"rows with no feature value at all: {is_empty.sum():,}, first at "
                f"{raw.where(int(is_empty.argmax()))}; delete any that is not an example"
            )
    if any("\\x" in text for text in (*feature_names, *labels.names)):
        notes.append("some names are not UTF-8 text; dataset.encoding=latin-1 may mend them")
    reading = (
        f"read as {raw.form}: {_counted(raw.n_rows, 'row')}; "
        f"{_counted(len(labels.names), 'label')}, {labels.origin}: {listed(labels.names, 10)}; "
        f"{_counted(len(feature_names), 'feature')}: {listed(feature_names, 4)}"
    )
    return Dataset(
        name,
        X,
        labels.Y,
        feature_names,
        labels.names,
        tuple(dict.fromkeys(notes)),
        _n_train(raw, recipe),
        encoder,
        reading,
    )


def _options(recipe: Recipe, like: RawData | None = None) -> ReadOptions:
    """A later file follows the first one's sheet and variables only if it has them too."""
    options = ReadOptions(recipe.encoding, recipe.header, recipe.decimal)
    if like is None:
        return replace(options, sheet=recipe.sheet, variables=tuple(recipe.variables))
    return replace(options, like=like.dialect)


def _read_sources(sources: Sources, recipe: Recipe, frame: "pd.DataFrame | None") -> list[RawData]:
    lone: list[str] = []

    def choose_text(names: list[str]) -> list[int]:
        """The first source says which column is the lone label, and a later one has it by name."""
        if not raws:
            lone.extend(names[index] for index in lone_label(names, sources.labels))
        return [index for index, name in enumerate(names) if name in lone]

    raws: list[RawData] = []
    if frame is not None:
        from sence_bench.data.readers.frame import column_names, read_frame

        if frame.empty:
            raise InputError("the DataFrame is empty")
        raws.append(read_frame(frame, choose_text(column_names(frame))))
    read = read_features if sources.label_files else read_labelled
    formats = (format_of(path, recipe.encoding) for path in sources.paths)
    if len(sources.paths) > 1 and read is read_labelled and set(formats) == {"libsvm"}:
        return [read_libsvm(sources.paths, recipe.encoding)]
    for path in sources.paths:
        raws.append(read(path, _options(recipe, raws[0] if raws else None), choose_text))
    return raws


def _labels_of_files(
    paths: list[Path], features: list[RawData], recipe: Recipe, options: ReadOptions
) -> tuple[Labels, list[str]]:
    """The labels, and the identifier that matched them to the features' rows, if there is one."""
    found = [read_label_file(path, raw, options) for path, raw in zip(paths, features, strict=True)]
    raw, keys = reduce(join, (raw for raw, _ in found)), sorted({key for _, key in found if key})
    if not raw.columns:
        raise InputError(f"{raw.path}: expected labels beside {listed(keys)}")
    labels = label_matrix(raw, dict(enumerate(raw.names)), recipe.tag_separator)
    matched = f"by {listed(keys)}" if keys else "row by row"
    origin = f"{labels.origin} of {raw.path.name}, matched {matched}"
    return replace(labels, origin=origin, notes=raw.notes + labels.notes), keys


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _n_train(raw: RawData, recipe: Recipe) -> int | None:
    if not recipe.test_path and not recipe.given_split:
        return None
    if len(raw.parts) != 2:
        raise InputError(
            f"{raw.path}: a given split needs one training and one test part, but there "
            + ("is no test part; give dataset.test_path" if len(raw.parts) < 2 else "are more")
        )
    return len(raw.parts[0].positions)
