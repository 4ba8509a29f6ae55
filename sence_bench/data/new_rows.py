"""Users' new rows: how they are opened, and matched to the columns of the training data."""

import os
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from sence_bench._utils.errors import InputError
from sence_bench.data.cells import as_categories, as_text_column, as_texts, distinct
from sence_bench.data.nominal import UNSEEN
from sence_bench.data.readers.formats import read_features
from sence_bench.data.readers.frame import as_frame, read_frame
from sence_bench.data.readers.matrices import bare_matrix
from sence_bench.data.readers.source import ROW_IDENTIFIER, Part, ReadOptions, Source, check_names
from sence_bench.data.words import IDENTIFIER_NAME, MISSING, find_name, quoted

if TYPE_CHECKING:
    from sence_bench.data.encoder import Encoder


def open_rows(encoder: "Encoder", rows: Any, options: ReadOptions) -> Source:
    frame = as_frame(rows)
    if frame is None and not isinstance(rows, str | os.PathLike):
        return _open_matrix(rows)
    if encoder.is_edited:
        raise InputError(
            "X was changed after the data set was loaded, so it is not known how a table "
            "becomes X; give new rows as a matrix like X, changed in the same way"
        )
    if frame is not None:
        return read_frame(frame)
    path = Path(rows).expanduser()
    if not path.is_file():
        raise InputError(f"{path}: {'not a file' if path.exists() else 'no such file'}")

    def choose_text(names: list[str]) -> list[int]:
        names, _ = _training_names(encoder, names, path)
        wanted = {*encoder.non_numeric, *_identifiers(encoder, names)}
        return [index for index, name in enumerate(names) if name in wanted]

    layouts = [*_layouts(encoder), encoder.features, encoder.encoded_names()]
    return read_features(path, options, choose_text, {len(names) for names in layouts})


def matched(encoder: "Encoder", source: Source) -> tuple[Source, dict[str, np.ndarray]]:
    """The source with the training data's names and types, and its identifiers as text."""
    names, notes = _training_names(encoder, source.names, source.path, source.is_bare)
    own_name = dict(zip(names, source.names, strict=True))
    marked = [name for name in names if source.left_out.get(own_name[name]) == ROW_IDENTIFIER]
    identifiers = _identifiers(encoder, names, marked)
    labels, known = set(encoder.labels), {*encoder.columns, *encoder.features, *identifiers}
    if ignored := [own_name[name] for name in names if name in labels]:
        notes.append(f"ignored the labels: {quoted(ignored)}")
    if ignored := [own_name[name] for name in names if name not in known]:
        notes.append(f"ignored what the training data did not have: {quoted(ignored)}")
    source = replace(source.renamed(names), notes=source.notes + notes)
    _refuse_empty_last_feature(encoder, source)

    as_text = set(encoder.numeric) - source.numeric
    typed = {name: source.as_numbers(name) for name in names if name in as_text}
    for name, categories in encoder.fitted_categories.items():
        gaps = MISSING - {value.lower() for value in categories.names}
        typed[name] = as_categories(*distinct(source.column(name)), gaps)
    for name in encoder.lists:
        typed[name] = as_categories(*distinct(source.column(name)), MISSING)
    typed |= {name: as_text_column(source.column(name)) for name in encoder.text}
    texts = {own_name[name]: as_texts(source.column(name)) for name in identifiers}
    return source.with_columns(typed), texts


def unseen_notes(encoder: "Encoder", source: Source) -> list[str]:
    notes = []
    for name, categories in encoder.fitted_categories.items():
        column = source.column(name)
        unseen = column[categories.meanings(column) == UNSEEN]
        if len(unseen):
            taken_as = "none of the known values" if categories.numbers is None else "missing"
            notes.append(
                f"{name!r} has values that the training data did not have, in {len(unseen):,} of "
                f"{len(column):,} rows: {quoted(unseen.unique())}; each counts as {taken_as}"
            )
    return notes


def _open_matrix(rows: Any) -> Source:
    try:
        X = rows if sparse.issparse(rows) else np.asarray(rows)
        if X.ndim == 2 and X.dtype.kind in "biufO":
            return bare_matrix(X, Part(Path("the array"), range(X.shape[0]), "row"))
    except (TypeError, ValueError):
        pass
    raise InputError(
        "new rows must be a DataFrame, a path, or a matrix of numbers with a row for each example; "
        f"this {type(rows).__name__} is none of them"
    )


def _layouts(encoder: "Encoder") -> list[list[str]]:
    """The columns that rows without names may have: all but the labels, or just the features."""
    if encoder.is_named:
        return []
    labels = set(encoder.labels)
    return [[name for name in encoder.columns if name not in labels], encoder.features]


def _training_names(
    encoder: "Encoder", names: list[str], path: Path, is_bare: bool = False
) -> tuple[list[str], list[str]]:
    """What the training data called each of these columns, if it had it; and perhaps a note."""
    is_numbered = is_bare or all(
        name in (f"column_{index + 1}", str(index)) for index, name in enumerate(names)
    )
    has_our_names = not is_numbered and not set(names).isdisjoint(encoder.features)
    if is_bare or not (encoder.is_named or has_our_names):
        note = "matched the columns by position, as the training data had no names"
        return _names_by_position(encoder, len(names), path), [] if is_numbered else [note]
    check_names(names, path)
    ours = dict.fromkeys([*encoder.columns, *encoder.features])
    find = find_name(names, reserved=ours)
    renamed = {find(name): name for name in ours}
    found = set(renamed.values()) - {renamed.get(None)}
    if absent := [name for name in encoder.features if name not in found]:
        raise InputError(
            f"{path} lacks the training data's {quoted(absent)}; it has {quoted(names, 12)}"
        )
    return [renamed.get(name, name) for name in names], []


def _names_by_position(encoder: "Encoder", width: int, path: Path) -> list[str]:
    layouts = [] if encoder.is_named else [*_layouts(encoder), encoder.columns]
    for names in layouts:
        if len(names) == width:
            return names
    expected = len(layouts[0] if layouts else encoder.encoded_names())
    raise InputError(f"{path}: expected {expected:,} columns, as in training, found {width:,}")


def _identifiers(encoder: "Encoder", names: list[str], marked: Collection[str] = ()) -> list[str]:
    """Those of the training data, and new columns that are marked or named as identifiers."""
    new = set(names) - {*encoder.columns, *encoder.features}
    found = {name for name in new if name in marked or IDENTIFIER_NAME.fullmatch(name)}
    found.update(encoder.identifiers)
    return [name for name in names if name in found]


def _refuse_empty_last_feature(encoder: "Encoder", source: Source) -> None:
    """A separator at the end of each line must not pass for the one label column that is absent."""
    may_be_shifted = len(encoder.labels) == 1 and len(source.names) == len(encoder.columns)
    last = source.names[-1]
    if encoder.is_named or not may_be_shifted or last not in encoder.features:
        return
    if not as_texts(source.column(last)).any():
        raise InputError(
            f"{source.path}: the last column is empty, so the columns cannot be told by position; "
            "remove the separator that ends each line, or else the label's column"
        )
