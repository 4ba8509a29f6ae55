"""How a source's columns become X: the same code for the training data and for new rows.

Whatever an Encoder needs was fixed when the training data were read, so that a row's numbers
never depend on the rows that come with it.
"""

import math
import os
import warnings
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from scipy import sparse

from sence_bench._utils.errors import InputError
from sence_bench.data.dataset import Dataset
from sence_bench.data.limits import check_shape
from sence_bench.data.raw import ROW_IDENTIFIER, Matrix, Part, RawData, find_name, look_up
from sence_bench.data.readers.formats import read_features
from sence_bench.data.readers.matrices import matrix_as_raw
from sence_bench.data.readers.options import ReadOptions
from sence_bench.data.words import (
    IDENTIFIER_NAME,
    MISSING,
    MISSING_NUMBER,
    listed,
    number_or_nan,
    spelling_key,
    truth,
)

if TYPE_CHECKING:
    import pandas as pd

_UNSEEN = -math.inf  # stands for a value that the training data did not have


class NewRows(NamedTuple):
    X: Matrix
    identifiers: "pd.DataFrame"  # as text, with the index of the DataFrame that was read
    notes: list[str]  # what was ignored, unseen or missing


@dataclass(frozen=True)
class Categories:
    """The values of a nominal column."""

    names: tuple[str, ...]
    numbers: tuple[float, ...] | None  # each value's number, or None for a column for each value
    is_yes_no: bool = False

    def meanings(self, texts: Sequence[str]) -> list[float]:
        """Each text's number, or its position among one-hot columns. NaN if it is missing."""
        known = dict(zip(self.names, self.numbers or range(len(self.names)), strict=True))
        if all(text in known for text in texts):
            return [known[text] for text in texts]
        # Another source may spell a value otherwise: Calm for calm, 2.0 for 2, True for yes.
        respelled, renumbered = _by(spelling_key, known), _by(number_or_nan, known)

        def meaning(text: str) -> float:
            for found in (
                known.get(text),
                respelled.get(spelling_key(text)),
                renumbered.get(number_or_nan(text)),
            ):
                if found is not None:
                    return found
            if self.is_yes_no and not math.isnan(truth(text)):
                return float(truth(text) == 1)
            return math.nan if text.lower() in MISSING else _UNSEEN

        return [meaning(text) for text in texts]


@dataclass(frozen=True, eq=False)
class Projection:
    """A recipe's PCA. A sparse X is centred after the product, so that it is never made dense."""

    mean: np.ndarray
    axes: np.ndarray
    shift: np.ndarray

    def apply(self, X: Matrix) -> np.ndarray:
        """A missing value counts as its feature's mean."""
        if isinstance(X, np.ndarray):
            return np.nan_to_num(X - self.mean, copy=False) @ self.axes - self.shift
        if np.isnan(X.data).any():
            X = X.copy()
            X.data = np.where(np.isnan(X.data), self.mean[X.indices], X.data)
        return X @ self.axes - self.shift


@dataclass(frozen=True, eq=False, repr=False)
class Encoder:
    """Turns rows that look like a data set's source into rows of its X.

    ``rows`` is a DataFrame or a file, whose columns are matched by name and need not include the
    labels; or an array or sparse matrix, which must be as wide as X, or as X before its PCA.
    """

    features: list[str]  # the source's columns that X is made of, in order
    is_sparse: bool = False
    categories: dict[str, Categories] = field(default_factory=dict)  # of the nominal features
    identifiers: list[str] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    columns: list[str] = field(default_factory=list)  # all of the source's, in order
    is_named: bool = True  # False if the source had no names, so that position must do
    options: ReadOptions = field(default_factory=ReadOptions)
    projection: Projection | None = None
    is_edited: bool = False  # X was changed after loading, so only matrices like it can be taken

    def __repr__(self) -> str:
        return f"<Encoder of {listed(self.features)}>"

    def transform(self, rows: Any) -> Matrix:
        """X for new rows. Whatever is ignored, unseen or missing is given as a warning."""
        X, _, notes = self._read(rows, self.options, with_identifiers=False)
        for note in notes:
            warnings.warn(note, stacklevel=2)
        return X

    def read(self, rows: Any, **options: Any) -> NewRows:
        """X for new rows, with their identifiers and notes.

        A file is read as the training file was, but for ``options`` such as ``sheet="new"``.
        """
        import pandas as pd

        X, texts, notes = self._read(rows, replace(self.options, **options), with_identifiers=True)
        index = rows.index if isinstance(rows, pd.DataFrame) else pd.RangeIndex(X.shape[0])
        return NewRows(X, pd.DataFrame(texts, index=index, dtype=object), notes)

    def encoded_names(self) -> list[str]:
        """The names of the columns that `encode` gives."""
        names = []
        for name in self.features:
            found = self.categories.get(name)
            is_one_hot = found is not None and found.numbers is None
            names += [f"{name}={v}" for v in found.names] if found and is_one_hot else [name]
        return names

    def as_table(self, rows: Any) -> "pd.DataFrame | None":
        """New rows as rows of `Dataset.table`. Like it, None if encoding learns nothing."""
        return None

    def fitted_to(self, table: "pd.DataFrame") -> "Encoder":
        """An encoder that has seen only these rows of `Dataset.table`."""
        return self

    def encode(self, table: "pd.DataFrame") -> Matrix:
        """X for rows of `Dataset.table`."""
        return self._read(table, self.options, with_identifiers=False)[0]

    def encode_raw(self, raw: RawData, positions: Sequence[int]) -> tuple[Matrix, int, list[str]]:
        """X before any PCA, the number of missing values, and notes on unseen categories.

        ``positions`` tells which of the raw columns each feature is.
        """
        names = self.encoded_names()
        check_shape(f"{raw.path}, as numbers", raw.n_rows, len(names), not self.is_sparse)
        meanings_of = cache(_meanings)  # a file of words has thousands of columns of {0,1}

        def meanings(name: str, index: int) -> list[float] | None:
            return meanings_of(self.categories.get(name), raw.columns[index].values)

        blocks, notes, n_missing = [], [], 0
        pairs = zip(self.features, positions, strict=True)
        for is_ready, run in groupby(pairs, lambda pair: meanings(*pair) is None):
            if is_ready:
                blocks.append(_columns_at(raw.cells, [index for _, index in run]))
                n_missing += np.isnan(_stored(blocks[-1])).sum()
                continue
            for name, index in run:
                categories = self.categories.get(name)
                numbers, note = _recode(raw, index, categories)
                notes += note
                n_missing += np.isnan(numbers).sum()
                if categories and categories.numbers is None:
                    blocks.append(_one_hot(numbers, len(categories.names)))
                else:
                    blocks.append(np.where(numbers == _UNSEEN, np.nan, numbers)[:, None])
        X = _side_by_side(blocks, self.is_sparse)
        _check_finite(raw, X, names)
        return X, int(n_missing), notes

    def _read(
        self, rows: Any, options: ReadOptions, with_identifiers: bool
    ) -> tuple[Matrix, dict[str, np.ndarray], list[str]]:
        if self.is_edited and (isinstance(rows, str | os.PathLike) or hasattr(rows, "iloc")):
            raise InputError(
                "X was changed after the data set was loaded, so it is not known how a table "
                "becomes X; give new rows as a matrix like X, changed in the same way"
            )
        if isinstance(rows, str | os.PathLike):
            widths = {*map(len, [*self._layouts(), self.features, self.encoded_names()])}
            path = Path(rows).expanduser()
            if not path.is_file():
                raise InputError(f"{path}: {'not a file' if path.exists() else 'no such file'}")
            raw = read_features(path, options, lambda n: self._match(n, path).as_text, widths)
        elif hasattr(rows, "iloc") and rows.ndim == 2:
            return self._read_frame(rows, with_identifiers)
        else:
            raw = _array_as_raw(rows)
        if raw.is_matrix and (X := self._as_encoded(raw)) is not None:
            return X, {}, raw.notes
        marked = [i for i, column in enumerate(raw.columns) if column.unusable == ROW_IDENTIFIER]
        match = self._match(raw.names, raw.path, raw.is_matrix, marked)
        may_be_shifted = len(self.labels) == 1 and len(raw.columns) == len(self.columns)
        if may_be_shifted and not self.is_named:
            _refuse_empty_last_feature(raw, match.features)
        return self._finish(raw, match, with_identifiers)

    def _read_frame(
        self, frame: "pd.DataFrame", with_identifiers: bool
    ) -> tuple[Matrix, dict[str, np.ndarray], list[str]]:
        """Only the columns that are used are looked at."""
        from sence_bench.data.readers.frame import FRAME, column_names, read_frame

        match = self._match(column_names(frame), FRAME)
        used = match.features + (match.identifiers if with_identifiers else [])
        n_features, as_text = len(match.features), set(match.as_text)
        raw = read_frame(frame.iloc[:, used], {i for i, at in enumerate(used) if at in as_text})
        positions = list(range(len(used)))
        match = match._replace(features=positions[:n_features], identifiers=positions[n_features:])
        return self._finish(raw, match, with_identifiers)

    def _finish(
        self, raw: RawData, match: "_Match", with_identifiers: bool
    ) -> tuple[Matrix, dict[str, np.ndarray], list[str]]:
        X, n_missing, unseen = self.encode_raw(raw, match.features)
        notes = [*raw.notes, *match.notes, *unseen]
        if n_missing:
            notes.append(f"missing feature values: {n_missing:,}; each counts as the training mean")
        kept = match.identifiers if with_identifiers else []
        texts = {raw.columns[index].name: raw.texts(index) for index in kept}
        return (self.projection.apply(X) if self.projection else X), texts, notes

    def _as_encoded(self, raw: RawData) -> Matrix | None:
        """The rows of a matrix that has the columns of X, before or after the PCA; else None."""
        names, width = self.encoded_names(), len(raw.columns)
        is_projected = self.projection is not None and width == self.projection.axes.shape[1]
        if is_projected and width == len(names):
            raise InputError(
                f"{raw.path}: its {width} columns could be those before or after the PCA; "
                "give a DataFrame with the source's column names"
            )
        if not is_projected and width != len(names):
            return None
        X = _side_by_side([raw.cells], self.is_sparse and not is_projected)
        _check_finite(raw, X, raw.names if is_projected else names)
        return self.projection.apply(X) if self.projection and not is_projected else X

    def _layouts(self) -> list[list[str]]:
        """The columns that rows without names may have: all but the labels, or just features."""
        if self.is_named:
            return []
        labels = set(self.labels)
        return [[name for name in self.columns if name not in labels], self.features]

    def _match(
        self, names: list[str], path: Path, is_matrix: bool = False, marked: Collection[int] = ()
    ) -> "_Match":
        """Find the features and the identifiers among new rows' columns."""
        notes = []
        is_numbered = is_matrix or all(
            n in (f"column_{i + 1}", str(i)) for i, n in enumerate(names)
        )
        has_our_names = not is_numbered and not set(names).isdisjoint(self.features)
        if is_matrix or not (self.is_named or has_our_names):
            names = self._name_by_position(len(names), path)
            if not is_numbered:
                notes.append("matched the columns by position, as the training data had no names")
        if repeated := [name for name, count in Counter(names).items() if count > 1]:
            raise InputError(f"{path}: more than one column is named {listed(repeated)}")
        find = find_name(names, reserved=self.columns or self.features)
        features = [find(name) for name in self.features]
        if None in features:
            absent = [name for name in self.features if find(name) is None]
            raise InputError(
                f"{path}: the column{'s' * (len(absent) > 1)} {listed(absent)} of the training "
                f"data {'are' if len(absent) > 1 else 'is'} missing; found {listed(names, 12)}"
            )
        known = {find(name) for name in self.columns} | set(features)
        labels, identifiers = ({*map(find, group)} for group in (self.labels, self.identifiers))
        extra = {index for index in range(len(names)) if index not in known}
        identifiers |= {i for i in extra if i in marked or IDENTIFIER_NAME.fullmatch(names[i])}
        ignored = {
            "the labels": [name for index, name in enumerate(names) if index in labels],
            "what the training data did not have": [names[i] for i in sorted(extra - identifiers)],
        }
        kept = [index for index in range(len(names)) if index in identifiers]
        nominal = {*map(find, self.categories)}
        return _Match(
            [index for index in features if index is not None],
            kept,
            [index for index in range(len(names)) if index in nominal or index in identifiers],
            notes
            + [f"ignored {what}: {listed(found)}" for what, found in ignored.items() if found],
        )

    def _name_by_position(self, width: int, path: Path) -> list[str]:
        layouts = [*self._layouts(), self.columns] if not self.is_named else []
        for names in layouts:
            if len(names) == width:
                return names
        expected = len(layouts[0] if layouts else self.encoded_names())
        raise InputError(f"{path}: expected {expected:,} columns, as in training, found {width:,}")


class _Match(NamedTuple):
    """Positions among the columns of new rows."""

    features: list[int]
    identifiers: list[int]
    as_text: list[int]
    notes: list[str]


def encoder_of(dataset: Dataset) -> Encoder:
    """The set's encoder; for a set built from arrays, one that takes its features by name."""
    return dataset.encoder or Encoder(
        list(dataset.feature_names),
        sparse.issparse(dataset.X),
        labels=list(dataset.label_names),
        columns=[*dataset.feature_names, *dataset.label_names],
    )


def _by(key: Callable[[str], Any], meanings: dict[str, float]) -> dict[Any, float]:
    """The meanings under another key, but for those that would share one."""
    keys = [key(name) for name in meanings]
    counts = Counter(found for found in keys if found == found)  # NaN is no key
    return {
        k: meaning for k, meaning in zip(keys, meanings.values(), strict=True) if counts[k] == 1
    }


def _meanings(categories: Categories | None, values: tuple[str, ...] | None) -> list[float] | None:
    """The number for each of a raw column's values, or None if its cells are those already."""
    if values is None:
        return None if categories is None else []
    if categories is None:
        return [_number(text) for text in values]
    meanings = categories.meanings(values)
    is_ready = categories.numbers is not None and meanings == list(range(len(values)))
    return None if is_ready else meanings


def _number(text: str) -> float:
    """A text in a column that held numbers in training."""
    if text.lower() in ("true", "false"):
        return truth(text)
    number = number_or_nan(text)
    return _UNSEEN if math.isnan(number) and text.lower() not in MISSING_NUMBER else number


def _recode(
    raw: RawData, index: int, categories: Categories | None
) -> tuple[np.ndarray, list[str]]:
    """One column's numbers, and a note if some of its categories are new."""
    name, (values, codes) = raw.columns[index].name, raw.coded(index)
    if categories is None and raw.dialect.decimal_comma and raw.columns[index].fault:
        raise InputError(raw.columns[index].fault)  # such as 1.200, which is not 1.2 there
    meanings = categories.meanings(values) if categories else [_number(text) for text in values]
    numbers = look_up(meanings, codes)
    rows = np.flatnonzero(numbers == _UNSEEN)
    if not len(rows):
        return numbers, []
    if categories is None:
        raise InputError(
            f"{raw.where(int(rows[0]))}: {name!r} must be a plain number, as in the training "
            f"data, not {listed([values[int(codes[rows[0]])]])}"
        )
    unseen = listed(values[code] for code in np.unique(codes[rows]).astype(int))
    taken_as = "none of the known values" if categories.numbers is None else "missing"
    note = f"{name!r} has values that the training data did not have, in {len(rows):,} of "
    return numbers, [f"{note}{len(numbers):,} rows: {unseen}; each counts as {taken_as}"]


def _refuse_empty_last_feature(raw: RawData, features: list[int]) -> None:
    """A separator at the end of each line must not pass for the one label column that is absent."""
    last = len(raw.columns) - 1
    if last in features and not raw.texts(last).any():
        raise InputError(
            f"{raw.path}: the last column is empty, so the columns cannot be told by position; "
            "remove the separator that ends each line, or else the label's column"
        )


def _one_hot(codes: np.ndarray, n_values: int) -> sparse.csc_matrix:
    """A missing value is missing in every column, so that it is filled with their frequencies."""
    known, missing = np.flatnonzero(codes >= 0), np.flatnonzero(np.isnan(codes))
    rows = np.concatenate([known, np.repeat(missing, n_values)])
    columns = np.concatenate([codes[known].astype(int), np.tile(np.arange(n_values), len(missing))])
    cells = np.where(np.arange(len(rows)) < len(known), 1.0, np.nan)
    return sparse.csc_matrix((cells, (rows, columns)), shape=(len(codes), n_values))


def _columns_at(cells: Any, indices: list[int]) -> Any:
    """Neighbouring columns are taken as a slice, which does not copy an array."""
    is_run = indices == list(range(indices[0], indices[-1] + 1))
    return cells[:, indices[0] : indices[-1] + 1] if is_run else cells[:, indices]


def _side_by_side(blocks: list[Any], is_sparse: bool) -> Matrix:
    if is_sparse:
        X = sparse.hstack([sparse.csc_matrix(block) for block in blocks], format="csc").tocsr()
        X.eliminate_zeros()
        return X
    X = np.empty((blocks[0].shape[0], sum(block.shape[1] for block in blocks)))
    start = 0
    for block in blocks:
        X[:, start : start + block.shape[1]] = block.toarray() if sparse.issparse(block) else block
        start += block.shape[1]
    return X


def _stored(X: Any) -> np.ndarray:
    return X.data if sparse.issparse(X) else X


def _check_finite(raw: RawData, X: Matrix, names: list[str]) -> None:
    if np.isinf(_stored(X)).any():
        rows, columns = (abs(X) == np.inf).nonzero()
        raise InputError(f"{raw.where(int(rows[0]))}: {names[columns[0]]!r} is infinite")


def _array_as_raw(rows: Any) -> RawData:
    try:
        X = rows if sparse.issparse(rows) else np.asarray(rows)
        if X.ndim == 2 and X.dtype.kind in "biufO":
            return matrix_as_raw(X, Part(Path("the array"), range(X.shape[0]), "row"))
    except (TypeError, ValueError):
        pass
    raise InputError(
        "new rows must be a DataFrame, a path, or a matrix of numbers with a row for each example; "
        f"this {type(rows).__name__} is none of them"
    )
