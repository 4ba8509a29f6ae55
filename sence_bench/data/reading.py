"""Reads a data set's files or DataFrame into a Dataset: its labels, groups, times and features."""

import re
from dataclasses import replace
from functools import reduce
from pathlib import Path

import numpy as np
import pandas as pd

from sence_bench._utils.errors import InputError
from sence_bench._utils.wording import counted
from sence_bench.data.checking import check_given_split, repeated_test_rows
from sence_bench.data.dataset import Dataset
from sence_bench.data.dates import UNSETTLED, read_times
from sence_bench.data.encoder import Encoder, Matrix
from sence_bench.data.features import choose_features, column_roles
from sence_bench.data.file_kinds import format_of
from sence_bench.data.files import Files
from sence_bench.data.identifiers import group_codes
from sence_bench.data.labels import (
    choose_labels,
    label_matrix,
    labels_of_files,
    lone_label,
)
from sence_bench.data.leaks import refuse_leaks
from sence_bench.data.readers.formats import read_features, read_labelled
from sence_bench.data.readers.frame import read_frame
from sence_bench.data.readers.libsvm import read_libsvm
from sence_bench.data.readers.source import Part, ReadOptions, Source, join
from sence_bench.data.recipe import CUT_TERMS, InMemory, Recipe
from sence_bench.data.words import find_name, quoted


def read_dataset(name: str, files: Files, recipe: Recipe, frame: pd.DataFrame | None) -> Dataset:
    """Read ``frame``, if there is one, and then the files, and put their rows below each other."""
    sources = _read_sources(files, recipe, frame)
    source = reduce(join, sources)
    options = _options(recipe, like=sources[0])
    notes = [*files.notes, *source.notes]

    label_columns: dict[str, str] = {}
    keys: list[str] = []  # the columns that match the rows to those of a file of labels
    if files.label_files:
        labels, keys = labels_of_files(files.label_files, sources, options, recipe)
    else:
        label_columns, choice_notes = choose_labels(source, files.labels)
        labels = label_matrix(source, label_columns, recipe)
        notes += choice_notes
    notes += labels.notes

    roles = column_roles(source, recipe, list(label_columns), keys)
    groups = None if roles.groups is None else group_codes(source, roles.groups)
    times, order = (None, UNSETTLED) if roles.time is None else read_times(source, roles.time)
    source, encoder, feature_notes = choose_features(source, roles, recipe, options)
    encoder = replace(encoder, time_order=None if order == UNSETTLED else order)
    if recipe.cut:
        encoder = replace(encoder, most_terms=CUT_TERMS)
    notes += feature_notes

    table = None
    if encoder.learns:
        table = encoder.table_of(source)
        encoder, X = encoder.fit_encode(table)
    else:
        X = encoder.encode_source(source)
    dataset = Dataset(
        name,
        X,
        labels.Y,
        encoder.encoded_names(),
        labels.names,
        n_train=_n_train(source, recipe),
        encoder=encoder,
        reading=_summary(source, encoder, labels.names, labels.origin),
        table=table,
        groups=groups,
        known=labels.known,
        times=times,
        index=_index(source, recipe),
    )
    notes += _pooling_notes(source, encoder)
    notes += _gap_notes(source, X, encoder.count_gaps(source, X))
    if re.search(r"\\x[89a-f][0-9a-f]", " ".join([*dataset.feature_names, *labels.names])):
        notes.append("some names are not UTF-8 text; dataset.encoding=latin-1 may fix them")
    notes += repeated_test_rows(dataset, is_published=bool(recipe.files) and not recipe.test_path)
    check_given_split(dataset)
    refuse_leaks(source, dataset, roles.kept)
    return replace(dataset, notes=tuple(dict.fromkeys(notes)))


def _index(source: Source, recipe: Recipe) -> pd.Index | None:
    """`Dataset.index`. The files of a catalogue set count as one, but test rows count afresh."""
    if recipe.test_path is not None:
        training, test = source.parts
        return training.index.append(test.index)
    index = source.index
    is_plain = index.name is None and index.dtype.kind == "i"
    return None if is_plain and index.equals(pd.RangeIndex(len(index))) else index


def _summary(source: Source, encoder: Encoder, label_names: list[str], origin: str) -> str:
    """The sentence of `Dataset.reading`."""
    feature_names = encoder.encoded_names()
    summary = (
        f"read as {source.form}: {counted(source.n_rows, 'row')}; "
        f"{counted(len(label_names), 'label')}, {origin}: {quoted(label_names, 10)}; "
        f"{counted(len(feature_names), 'feature')}: {quoted(feature_names, 4)}"
    )
    if encoder.text:
        method = f"TF-IDF and {encoder.embed}" if encoder.embed else "TF-IDF"
        summary += f"; the text in {quoted(encoder.text)} is encoded by {method}"
    if encoder.time is not None:
        summary += f"; the time is {quoted([encoder.time])}"
    if encoder.time_order is not None:
        summary += f", read as {encoder.time_order}"
    return summary


def _pooling_notes(source: Source, encoder: Encoder) -> list[str]:
    notes = encoder.pooling_notes()
    # If X has only columns for "any other" value, every row looks the same.
    if len(notes) == len(encoder.encoded_names()):
        raise InputError(f"{source.path}: no column is left to be a feature; {notes[-1]}")
    return notes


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
    """The options for the first file or, if ``like`` is that file's source, for a later one.

    A later file need not have the sheet or the variables that the recipe names.
    """
    options = ReadOptions(recipe.encoding, recipe.header, recipe.decimal, recipe.multiline)
    if like is None:
        return replace(options, sheet=recipe.sheet, variables=tuple(recipe.variables))
    return replace(options, like=like.dialect)


def _read_sources(files: Files, recipe: Recipe, frame: pd.DataFrame | None) -> list[Source]:
    sources = [] if frame is None else [_read_filled(frame, "the DataFrame")]

    def choose_text(names: list[str]) -> list[int]:
        """The positions of the columns to keep as typed, even if they look like numbers.

        These are dataset.text, a single label column (it may hold tags), and whatever was not
        numeric in the first file.
        """
        lone = lone_label(sources[0].names if sources else names, files.labels)
        wanted = {lone, *map(find_name(names), recipe.text)}
        if sources:
            wanted |= set(sources[0].names) - sources[0].numeric
        return [index for index, name in enumerate(names) if name in wanted]

    read = read_features if files.label_files else read_labelled
    formats = (format_of(path, recipe.encoding) for path in files.paths)
    if len(files.paths) > 1 and read is read_labelled and set(formats) == {"libsvm"}:
        sources = [read_libsvm(files.paths, recipe.encoding)]
    else:
        for path in files.paths:
            options = _options(recipe, sources[0] if sources else None)
            sources.append(read(path, options, choose_text))
    if isinstance(recipe.test_path, InMemory):
        sources.append(_read_filled(recipe.test_path.frame, "the test DataFrame"))
    return sources


def _read_filled(frame: pd.DataFrame, title: str) -> Source:
    if frame.empty:
        raise InputError(f"{title} is empty")
    return read_frame(frame, Part(Path(title), frame.index, "row"))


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
