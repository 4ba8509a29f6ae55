"""LIBSVM's multi-label text, ``1,4 2:0.5 7:1``, with or without a first line of counts."""

import re
from array import array
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from scipy import sparse

from sence_bench._utils.errors import InputError
from sence_bench._utils.text_file import read_lines
from sence_bench.data.limits import MAX_COLUMNS, check_shape, max_cells
from sence_bench.data.readers.matrices import bare_matrix
from sence_bench.data.readers.source import Dialect, Part, ReadOptions, Source
from sence_bench.data.words import quoted

_COUNTS = re.compile(r"\s*(\d{1,30})\s+(\d{1,30})\s+(\d{1,30})\s*")


@dataclass
class _SparseRows:
    indices: "array[int]" = field(default_factory=lambda: array("i"))
    values: "array[float]" = field(default_factory=lambda: array("d"))
    ends: "array[int]" = field(default_factory=lambda: array("q", [0]))

    def add(self, indices: list[int], values: list[float]) -> None:
        if indices and not 0 <= min(indices) <= max(indices) <= MAX_COLUMNS:
            wrong = min(indices) if min(indices) < 0 else max(indices)
            raise ValueError(f"the index {wrong} is outside the limits of 0 and {MAX_COLUMNS:,}")
        if len(set(indices)) < len(indices):
            raise ValueError("an index is given twice")
        self.indices.fromlist(indices)
        self.values.fromlist(values)
        self.ends.append(len(self.indices))

    def matrix(self, columns: np.ndarray) -> sparse.csr_matrix:
        """``columns`` are the sorted indices that become columns 0, 1 and so on."""
        indices = np.searchsorted(columns, self.indices)
        shape = (len(self.ends) - 1, len(columns))
        return sparse.csr_matrix((self.values, indices, self.ends), shape=shape)


def read_libsvm(paths: list[Path], encoding: str) -> Source:
    """A training and a test file are read together, since neither need use every index."""
    features = _SparseRows()
    labels = _SparseRows()
    parts = []
    declared = set()
    for path in paths:
        part, counts = _read_file(path, encoding, features, labels)
        parts.append(part)
        if counts:
            declared.add(counts[1:])
    if len(declared) > 1:
        raise InputError(f"{paths[0]} and {paths[-1]} declare different numbers of columns")
    if declared:
        n_features, n_labels = declared.pop()
        feature_ids = _declared_range(features, n_features, f"{paths[0]}: features")
        label_ids = _declared_range(labels, n_labels, f"{paths[0]}: labels")
    else:
        used = np.asarray(features.indices)
        feature_ids = np.arange(used.min(initial=1), used.max(initial=0) + 1)
        label_ids = np.unique(labels.indices)
    if not len(label_ids):
        raise InputError(f"{paths[0]}: no row has a label")
    label_names = [f"label_{index}" for index in label_ids]
    names = [f"feature_{index}" for index in feature_ids] + label_names
    cells = sparse.hstack([features.matrix(feature_ids), labels.matrix(label_ids)], format="csc")
    unused = np.setdiff1d(np.arange(min(label_ids[0], 1), label_ids[-1]), label_ids)
    note = f"no row has the label numbers {quoted(unused)}, so they are left out"
    return Source(
        names,
        parts,
        matrix=cells,
        matrix_names=names,
        declared_labels=label_names,
        notes=[note] if len(unused) else [],
        form="LIBSVM text",
        dialect=Dialect(None, first_index=int(feature_ids.min(initial=1))),
    )


def read_features(path: Path, options: ReadOptions, width: int) -> Source:
    """New rows, as a matrix of this width. Their labels, if they have any, are not used."""
    features = _SparseRows()
    labels = _SparseRows()
    part, _ = _read_file(path, options.encoding, features, labels)
    used = np.unique(features.indices)
    start = options.like.first_index if options.like else None
    if start is None:
        if (0 in used) == (width in used):
            raise InputError(
                f"{path}: the indices of the {width:,} features may start at 0 or at 1, and the "
                "training data were not LIBSVM text; save these rows in the training data's format"
            )
        start = int(width in used)
    X = features.matrix(np.arange(max(used.max(initial=0) + 1, start + width)))
    ignored = {
        "the labels": np.unique(labels.indices),
        "what the training data did not have": used[(used < start) | (used >= start + width)],
    }
    notes = [f"ignored {what}: {quoted(found)}" for what, found in ignored.items() if len(found)]
    return replace(bare_matrix(X[:, start : start + width], part), notes=notes)


def _read_file(
    path: Path, encoding: str, features: _SparseRows, labels: _SparseRows
) -> tuple[Part, tuple[int, ...]]:
    """Add a file's rows to ``features`` and ``labels``. Also returns its line of counts, if any."""
    lines = array("q")
    limit = max_cells()
    counts: tuple[int, ...] = ()
    for number, line in enumerate(read_lines(path, encoding), 1):
        text = line.partition("#")[0]
        # A lone space is how a row with no label and no feature is written.
        if not text.strip() and line != " ":
            continue
        found = None if lines or counts else _COUNTS.fullmatch(text)
        if found:
            counts = tuple(map(int, found.groups()))
            check_shape(f"{path}, line {number}", counts[0], counts[1] + counts[2], dense=False)
            continue
        try:
            _add_row(text, features, labels)
        except ValueError as error:
            raise InputError(f"{path}, line {number}: {error}") from error
        lines.append(number)
        if len(features.values) > limit:
            raise InputError(f"{path}, line {number}: past the limit of {limit:,} values")
    if counts and counts[0] != len(lines):
        raise InputError(f"{path}: expected {counts[0]:,} rows, as declared, found {len(lines):,}")
    if not lines:
        raise InputError(f"{path}: there are no rows of data")
    return Part(path, lines), counts


def _add_row(text: str, features: _SparseRows, labels: _SparseRows) -> None:
    words = text.split()
    n_leading = next((place for place, word in enumerate(words) if ":" in word), len(words))
    tags = [tag.strip() for tag in " ".join(words[:n_leading]).split(",") if tag.strip()]
    if not all(re.fullmatch(r"\+?\d+(\.0*)?", tag) for tag in tags):
        raise ValueError(
            f"labels must be whole numbers from 0, with commas between, not {quoted(tags)}"
        )
    labels.add([int(tag.partition(".")[0]) for tag in tags], [1.0] * len(tags))
    indices = []
    values = []
    for word in words[n_leading:]:
        index, _, value = word.partition(":")
        try:
            indices.append(int(index))
            values.append(float(value))
        except ValueError:
            raise ValueError(f"expected index:value, found {quoted([word])}") from None
    features.add(indices, values)


def _declared_range(rows: _SparseRows, count: int, where: str) -> np.ndarray:
    """Files with a line of counts number from 0, unless the last index shows otherwise."""
    used = np.asarray(rows.indices)
    start = int(len(used) > 0 and used.min() > 0 and used.max() == count)
    if len(used) and used.max() >= start + count:
        raise InputError(f"{where} are declared as {count:,}, but one has the index {used.max()}")
    return np.arange(start, start + count)
