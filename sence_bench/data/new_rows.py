"""Users' new rows: how they are opened, and matched to the columns of the training data."""

import os
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from sence_bench._utils.errors import InputError
from sence_bench.data.cells import as_categories, as_text_column, as_texts, distinct
from sence_bench.data.dates import DateColumn, read_dates
from sence_bench.data.nominal import UNSEEN, Categories, gaps_among
from sence_bench.data.plain_rows import frame_of_dict, frame_of_sequence
from sence_bench.data.readers.formats import read_features
from sence_bench.data.readers.frame import to_pandas
from sence_bench.data.readers.matrices import bare_matrix
from sence_bench.data.readers.source import ROW_IDENTIFIER, Part, ReadOptions, Source, check_names
from sence_bench.data.words import IDENTIFIER_NAME, MISSING, find_name, quoted


@dataclass(frozen=True)
class TrainingColumns:
    """What new rows are matched against. The fields are those of `Encoder`."""

    columns: list[str]
    is_named: bool
    labels: list[str]
    identifiers: list[str]
    features: list[str]
    numeric: list[str]
    categories: dict[str, Categories]
    lists: list[str]
    text: list[str]
    dates: tuple[DateColumn, ...]
    width: int  # of X, before any PCA


def frame_of(training: TrainingColumns, rows: Any) -> pd.DataFrame | None:
    """Rows that are a table in memory, of any kind, as a DataFrame. None for a file or a matrix."""
    rows = to_pandas(rows)
    if isinstance(rows, pd.DataFrame):
        return rows
    if isinstance(rows, Mapping):
        return frame_of_dict(rows, training.features, training.lists)
    return frame_of_sequence(rows, training.features, training.text)


def existing_file(training: TrainingColumns, rows: str | os.PathLike[str]) -> Path:
    """A string is always a path, so that a mistyped one is never tagged as a text."""
    path = Path(rows)
    problem = "no such file"
    with suppress(OSError, RuntimeError):  # a text may be too long for a name, or start with ~
        path = path.expanduser()
        if path.is_file():
            return path
        if path.exists():
            problem = "not a file"
    if isinstance(rows, str) and training.features == training.text[:1]:
        shown = rows if len(rows) <= 200 else f"{rows[:200]}..."
        raise InputError(f"{shown!r}: no such file; if this is a text, pass it in a list")
    raise InputError(f"{path}: {problem}")


def open_file(training: TrainingColumns, path: Path, options: ReadOptions) -> Source:
    def choose_text(names: list[str]) -> list[int]:
        names, _ = _training_names(training, names, path)
        wanted = set(training.features) - set(training.numeric)
        wanted.update(_identifiers(training, names))
        return [index for index, name in enumerate(names) if name in wanted]

    widths = {len(names) for names in [*_layouts(training), training.features]}
    return read_features(path, options, choose_text, {*widths, training.width})


def with_column(training: TrainingColumns, source: Source, name: str, key: str) -> Source:
    """The source with the training data's names. It must have ``name``, the column of ``key``."""
    names: list[str] = []
    if not (source.is_bare and training.is_named):
        names, _ = _training_names(training, source.names, source.path, source.is_bare)
    if name not in names:
        raise InputError(
            f"{source.path} lacks {name!r}, which was the training data's dataset.{key}"
        )
    return source.renamed(names)


def matched(training: TrainingColumns, source: Source) -> tuple[Source, dict[str, np.ndarray]]:
    """The source with the training data's names and types, and its identifiers as text."""
    names, notes = _training_names(training, source.names, source.path, source.is_bare)
    own_name = dict(zip(names, source.names, strict=True))
    marked = [name for name in names if source.left_out.get(own_name[name]) == ROW_IDENTIFIER]
    identifiers = _identifiers(training, names, marked)
    labels = set(training.labels)
    known = {*training.columns, *training.features, *identifiers}
    if ignored := [own_name[name] for name in names if name in labels]:
        notes.append(f"ignored the labels: {quoted(ignored)}")
    if ignored := [own_name[name] for name in names if name not in known]:
        notes.append(f"ignored what the training data did not have: {quoted(ignored)}")
    source = replace(source.renamed(names), notes=source.notes + notes)
    _refuse_empty_last_feature(training, source)
    texts = {own_name[name]: as_texts(source.column(name)) for name in identifiers}
    return source.with_columns(_typed_features(training, source)), texts


def _typed_features(training: TrainingColumns, source: Source) -> dict[str, pd.Series]:
    """The features that need converting to have the types that they had in training."""
    not_yet_numbers = set(training.numeric) - source.numeric
    typed = {name: source.as_numbers(name) for name in source.names if name in not_yet_numbers}
    for name, categories in training.categories.items():
        gaps = gaps_among(categories.values) - {value.lower() for value in categories.values}
        typed[name] = as_categories(*distinct(source.column(name)), gaps)
    for name in training.lists:
        # NA counts if it was an item in training. Otherwise it has no column, just like a gap.
        typed[name] = as_categories(*distinct(source.column(name)), MISSING - {"na"})
    for name in training.text:
        typed[name] = as_text_column(source.column(name))
    for column in training.dates:
        typed[column.name] = pd.Series(read_dates(source, column.name, column.order).local)
    return typed


def unseen_notes(training: TrainingColumns, source: Source) -> list[str]:
    notes = []
    for name, categories in training.categories.items():
        column = source.column(name)
        unseen = column[categories.meanings(column) == UNSEEN]
        if len(unseen):
            taken_as = "none of the known values" if categories.numbers is None else "missing"
            notes.append(
                f"{name!r} has values that the training data did not have, in {len(unseen):,} of "
                f"{len(column):,} rows: {quoted(unseen.unique())}; each counts as {taken_as}"
            )
    return notes


def open_matrix(rows: Any) -> Source:
    try:
        X = rows if sparse.issparse(rows) else np.asarray(rows)
        if X.ndim == 2 and X.dtype.kind in "biufO":
            return bare_matrix(X, Part(Path("the array"), range(X.shape[0]), "row"))
    except (TypeError, ValueError):
        pass
    raise InputError(
        "new rows must be a DataFrame, a path, a dict, a list of dicts or of texts, or a matrix of "
        f"numbers with a row for each example; this {type(rows).__name__} is none of them"
    )


def _layouts(training: TrainingColumns) -> list[list[str]]:
    """The columns that rows without names may have: all but the labels, or just the features."""
    if training.is_named:
        return []
    labels = set(training.labels)
    return [[name for name in training.columns if name not in labels], training.features]


def _training_names(
    training: TrainingColumns, names: list[str], path: Path, is_bare: bool = False
) -> tuple[list[str], list[str]]:
    """What the training data called each of these columns, if it had it; and perhaps a note."""
    is_numbered = is_bare or all(
        name in (f"column_{index + 1}", str(index)) for index, name in enumerate(names)
    )
    has_our_names = not is_numbered and not set(names).isdisjoint(training.features)
    if is_bare or not (training.is_named or has_our_names):
        note = "matched the columns by position, as the training data had no names"
        return _names_by_position(training, len(names), path), [] if is_numbered else [note]
    check_names(names, path)
    ours = dict.fromkeys([*training.columns, *training.features])
    find = find_name(names, reserved=ours)
    renamed = {find(name): name for name in ours}
    found = set(renamed.values()) - {renamed.get(None)}
    if absent := [name for name in training.features if name not in found]:
        raise InputError(
            f"{path} lacks the training data's {quoted(absent)}; it has {quoted(names, 12)}"
        )
    return [renamed.get(name, name) for name in names], []


def _names_by_position(training: TrainingColumns, width: int, path: Path) -> list[str]:
    layouts = [] if training.is_named else [*_layouts(training), training.columns]
    for names in layouts:
        if len(names) == width:
            return names
    expected = len(layouts[0]) if layouts else training.width
    raise InputError(f"{path}: expected {expected:,} columns, as in training, found {width:,}")


def _identifiers(
    training: TrainingColumns, names: list[str], marked: Collection[str] = ()
) -> list[str]:
    """Those of the training data, and new columns that are marked or named as identifiers."""
    new = set(names) - {*training.columns, *training.features}
    found = {name for name in new if name in marked or IDENTIFIER_NAME.fullmatch(name)}
    found.update(training.identifiers)
    return [name for name in names if name in found]


def _refuse_empty_last_feature(training: TrainingColumns, source: Source) -> None:
    """A separator at the end of each line must not pass for the one label column that is absent."""
    may_be_shifted = len(training.labels) == 1 and len(source.names) == len(training.columns)
    last = source.names[-1]
    if training.is_named or not may_be_shifted or last not in training.features:
        return
    if not as_texts(source.column(last)).any():
        raise InputError(
            f"{source.path}: the last column is empty, so the columns cannot be told by position; "
            "remove the separator that ends each line, or else the label's column"
        )
