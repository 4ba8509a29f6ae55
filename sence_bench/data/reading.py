"""From a source to a Dataset: read and join its files, and part the labels from the features."""

import re
from dataclasses import replace
from functools import reduce

import numpy as np
import pandas as pd

from sence_bench._utils.errors import InputError
from sence_bench._utils.wording import counted
from sence_bench.data.checking import check_groups_apart, repeated_test_rows
from sence_bench.data.dataset import Dataset
from sence_bench.data.encoder import Matrix
from sence_bench.data.features import choose_features
from sence_bench.data.files import Files
from sence_bench.data.identifiers import group_codes
from sence_bench.data.labels import (
    choose_labels,
    find_columns,
    label_matrix,
    labels_of_files,
    lone_label,
)
from sence_bench.data.readers.formats import format_of, read_features, read_labelled
from sence_bench.data.readers.frame import read_frame
from sence_bench.data.readers.libsvm import read_libsvm
from sence_bench.data.readers.source import ReadOptions, Source, join
from sence_bench.data.recipe import Recipe
from sence_bench.data.words import find_name, quoted


def read_dataset(name: str, files: Files, recipe: Recipe, frame: pd.DataFrame | None) -> Dataset:
    """The rows of ``frame``, if there is one, come before those of the files."""
    sources = _read_sources(files, recipe, frame)
    source, options = reduce(join, sources), _options(recipe, like=sources[0])
    dropped = find_columns(source, recipe.drop, "drop")
    notes = [*files.notes, *source.notes]
    if files.label_files:
        labels, keys = labels_of_files(files.label_files, sources, options, recipe)
        chosen: dict[str, str] = {}
        dropped |= find_columns(source, keys, "the labels' file")
    else:
        chosen, choice_notes = choose_labels(source, files.labels)
        labels = label_matrix(source, chosen, recipe)
        notes += choice_notes
    groups = None
    if recipe.groups is not None:
        (column,) = find_columns(source, [recipe.groups], "groups")
        groups, dropped[column] = group_codes(source, column), column
    source, encoder, remarks = choose_features(source, [*chosen], dropped, recipe, options)
    notes += labels.notes + remarks

    if encoder.learns:
        table = encoder.table_of(source)
        encoder, X = encoder.fit_encode(table)
    else:
        table, X = None, encoder.encode_source(source)
    feature_names = encoder.encoded_names()
    notes += encoder.pooling_notes()
    if len(feature_names) == len(encoder.pooling_notes()):  # then every row would look the same
        raise InputError(f"{source.path}: no column is left to be a feature; {notes[-1]}")
    notes += _gap_notes(source, X, encoder.count_gaps(source, X))
    if re.search(r"\\x[89a-f][0-9a-f]", " ".join([*feature_names, *labels.names])):
        notes.append("some names are not UTF-8 text; dataset.encoding=latin-1 may fix them")
    reading = (
        f"read as {source.form}: {counted(source.n_rows, 'row')}; "
        f"{counted(len(labels.names), 'label')}, {labels.origin}: {quoted(labels.names, 10)}; "
        f"{counted(len(feature_names), 'feature')}: {quoted(feature_names, 4)}"
    )
    if encoder.text:
        method = f"TF-IDF and {encoder.embed}" if encoder.embed else "TF-IDF"
        reading += f"; the text in {quoted(encoder.text)} is encoded by {method}"
    dataset = Dataset(name, X, labels.Y, feature_names, labels.names, known=labels.known)
    dataset = replace(dataset, reading=reading, n_train=_n_train(source, recipe))
    dataset = replace(dataset, encoder=encoder, table=table, groups=groups)
    notes += repeated_test_rows(dataset, is_published=bool(recipe.files) and not recipe.test_path)
    check_groups_apart(dataset)
    return replace(dataset, notes=tuple(dict.fromkeys(notes)))


def _gap_notes(source: Source, X: Matrix, n_gaps: int) -> list[str]:
    if not n_gaps:
        return []
    notes = [f"missing feature values: {n_gaps:,}; a run fills each with the training fold's mean"]
    if isinstance(X, np.ndarray):
        rows = np.flatnonzero(np.isnan(X[:, 0]))
        rows = rows[np.isnan(X[rows]).all(axis=1)]
        if len(rows):
            notes.append(
                f"rows with no feature value at all: {len(rows):,}, first at "
                f"{source.where(rows[0])}; delete any that is not an example"
            )
    return notes


def _options(recipe: Recipe, like: Source | None = None) -> ReadOptions:
    """A later file follows the first one's sheet and variables only if it has them too."""
    options = ReadOptions(recipe.encoding, recipe.header, recipe.decimal)
    if like is None:
        return replace(options, sheet=recipe.sheet, variables=tuple(recipe.variables))
    return replace(options, like=like.dialect)


def _read_sources(files: Files, recipe: Recipe, frame: pd.DataFrame | None) -> list[Source]:
    if frame is not None and frame.empty:
        raise InputError("the DataFrame is empty")
    sources = [] if frame is None else [read_frame(frame)]

    def choose_text(names: list[str]) -> list[int]:
        """The text, and the lone label. The first source says which that is."""
        lone = lone_label(sources[0].names if sources else names, files.labels)
        wanted = {lone, *map(find_name(names), recipe.text)} if recipe.text else {lone}
        return [index for index, name in enumerate(names) if name in wanted]

    read = read_features if files.label_files else read_labelled
    formats = (format_of(path, recipe.encoding) for path in files.paths)
    if len(files.paths) > 1 and read is read_labelled and set(formats) == {"libsvm"}:
        return [read_libsvm(files.paths, recipe.encoding)]
    for path in files.paths:
        sources.append(read(path, _options(recipe, sources[0] if sources else None), choose_text))
    return sources


def _n_train(source: Source, recipe: Recipe) -> int | None:
    if not recipe.test_path and not recipe.given_split:
        return None
    if len(source.parts) > 2 and recipe.files and not recipe.test_path:
        return source.n_rows - len(source.parts[-1].positions)  # a catalogue set's last file
    if len(source.parts) != 2:
        raise InputError(
            f"{source.path}: a given split needs one training and one test part, but there "
            + ("is no test part; give dataset.test_path" if len(source.parts) < 2 else "are more")
        )
    return len(source.parts[0].positions)
