"""How a source's columns become X: the same code for training rows, test rows and new rows.

Whatever an Encoder needs is fixed when it is fitted, so that a row's numbers never depend on the
rows that come with it.
"""

import os
import warnings
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn import config_context
from sklearn.compose import ColumnTransformer

from sence_bench._utils.arrays import dense
from sence_bench._utils.errors import InputError
from sence_bench.data.cells import side_by_side
from sence_bench.data.dates import DateColumn, DateEncoder, read_times
from sence_bench.data.file_kinds import check_options
from sence_bench.data.identifiers import group_codes
from sence_bench.data.limits import check_shape
from sence_bench.data.new_rows import (
    TrainingColumns,
    existing_file,
    frame_of,
    matched,
    open_file,
    open_matrix,
    unseen_notes,
    with_column,
)
from sence_bench.data.nominal import Categories, ListEncoder, NominalEncoder
from sence_bench.data.readers.frame import read_frame
from sence_bench.data.readers.source import ReadOptions, Source
from sence_bench.data.text import MOST_TERMS, EmbeddingEncoder, TfidfEncoder
from sence_bench.data.words import quoted

Matrix: TypeAlias = np.ndarray | sparse.csr_matrix


class NewRows(NamedTuple):
    X: Matrix
    # As text. The index is that of a DataFrame, or each row's position among a file's rows of data.
    identifiers: pd.DataFrame
    notes: list[str]  # what was ignored, unseen or missing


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

    ``rows`` is a DataFrame, a file, a dict or a list of dicts, whose columns are matched by name
    and need not include the labels; a list or Series of texts, if text is the only feature; or an
    array or sparse matrix, which must be as wide as X, or as X before its PCA.
    """

    features: list[str]  # the source's columns that X is made of, in order
    is_sparse: bool = False
    categories: dict[str, Categories] = field(default_factory=dict)  # those that were declared
    identifiers: list[str] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    columns: list[str] = field(default_factory=list)  # all of the source's, in order
    is_named: bool = True  # False if the source had no names, so that position must do
    options: ReadOptions = field(default_factory=ReadOptions)
    projection: Projection | None = None
    learned: list[str] = field(default_factory=list)  # nominal features whose values the rows give
    nominal: str = "one_hot"
    lists: dict[str, str | None] = field(default_factory=dict)  # each with its items' separator
    text: list[str] = field(default_factory=list)
    embed: str | None = None  # the model that embeds the text
    is_edited: bool = False  # X was changed after loading, so only matrices like it can be taken
    transformer: ColumnTransformer | None = None  # None if every feature is a number
    dates: tuple[DateColumn, ...] = ()  # the features that are dates
    groups: str | None = None  # the column of dataset.groups
    time: str | None = None  # the column of dataset.time
    time_order: str | None = None  # of its day, month and year, if the training data settled it
    most_terms: int = MOST_TERMS  # of each kind, for one column of text

    def __post_init__(self) -> None:
        if self.transformer is None and self.categories and not self.learns:
            blank = pd.DataFrame(np.nan, index=[0], columns=list(self.categories))
            object.__setattr__(self, "transformer", self._fitted(blank)[0].transformer)

    def __repr__(self) -> str:
        return f"<Encoder of {quoted(self.features)}>"

    @property
    def learns(self) -> bool:
        """Whether the encoder must be fitted to rows: not all features are numbers or declared."""
        return len(self.non_numeric) > len(self.categories)

    @property
    def non_numeric(self) -> list[str]:
        dates = [column.name for column in self.dates]
        return [*self.categories, *self.learned, *self.lists, *self.text, *dates]

    @cached_property
    def numeric(self) -> list[str]:
        """The features that are numbers already."""
        others = set(self.non_numeric)
        return [name for name in self.features if name not in others]

    @property
    def fitted_categories(self) -> dict[str, Categories]:
        """The values of every nominal feature, declared or learned."""
        steps = self._steps()
        return steps["nominal"].categories_ if "nominal" in steps else {}

    def fitted_to(self, table: pd.DataFrame) -> "Encoder":
        """An encoder that has seen only these rows of `Dataset.table`."""
        return self._fitted(table)[0] if self.learns else self

    def fit_encode(self, table: pd.DataFrame) -> tuple["Encoder", Matrix]:
        """An encoder that has seen only these rows, and their X."""
        fitted, encoded = self._fitted(table)
        return fitted, fitted._joined(table[self.numeric], encoded)

    def encoded_names(self) -> list[str]:
        """The names of the columns that `encode` gives."""
        return self._columns["name"].tolist()

    @property
    def width(self) -> int:
        """The number of columns that `encode` gives."""
        return len(self._columns)

    def column_kinds(self) -> np.ndarray:
        """For each column that `encode` gives: table, tfidf or embedding."""
        return self._columns["kind"].to_numpy(str)

    def pooling_notes(self) -> list[str]:
        return [
            f"{name!r} has many values: {len(categories.names) - 1:,} frequent ones get a column "
            "each, and the others share one; if it is text, name it in dataset.text"
            for name, categories in self.fitted_categories.items()
            if categories.is_pooled
        ]

    def encode(self, table: pd.DataFrame) -> Matrix:
        """X, before any PCA, for rows of `Dataset.table`."""
        return self._encoded(table[self.numeric], table)

    def encode_source(self, source: Source) -> Matrix:
        """X, before any PCA, for a source whose features are typed."""
        check_shape(f"{source.path}, as numbers", source.n_rows, self.width, not self.is_sparse)
        return self._encoded(source.numbers(self.numeric), source.frame(self.non_numeric))

    def table_of(self, source: Source) -> pd.DataFrame:
        """The features of a source whose features are typed: the numbers, then the others."""
        columns = source.frame(self.numeric).items()
        numbers = {name: cells.to_numpy(float, na_value=np.nan) for name, cells in columns}
        return pd.DataFrame(numbers | dict(source.frame(self.non_numeric).items()), copy=False)

    def count_gaps(self, source: Source, X: Matrix) -> int:
        """How many of the source's values are missing from its X. An infinite one is refused."""
        _check_finite(source, X, self._columns["name"].array)
        n_gaps = np.count_nonzero(np.isnan(X if isinstance(X, np.ndarray) else X.data))
        for name, categories in self.fitted_categories.items():
            if categories.numbers is None and not categories.is_pooled:  # a gap is NaN in each
                n_gaps -= source.column(name).isna().sum() * (len(categories.names) - 1)
        for column in self.dates:  # likewise in its time, month, weekday and hour
            n_gaps -= source.column(column.name).isna().sum() * (3 if column.has_hour else 2)
        return int(n_gaps)

    def transform(self, rows: Any) -> Matrix:
        """X for new rows. Whatever is ignored, unseen or missing is given as a warning."""
        X, _, notes = self.read(rows)
        for note in notes:
            warnings.warn(note, stacklevel=2)
        return X

    def read(self, rows: Any, **options: Any) -> NewRows:
        """X for new rows, with their identifiers and notes.

        A file is read as the training file was, but for ``options`` such as ``sheet="new"``.
        """
        source = self._open(rows, options)
        index = source.index
        X = self._as_encoded(source) if source.is_bare else None
        if X is not None:
            return NewRows(X, pd.DataFrame(index=index), source.notes)
        source, identifiers = matched(self._training, source)
        X = self.encode_source(source)
        n_missing = self.count_gaps(source, X)
        notes = source.notes + unseen_notes(self._training, source)
        if n_missing:
            notes.append(f"missing feature values: {n_missing:,}; each counts as the training mean")
        X = self.projection.apply(X) if self.projection else X
        return NewRows(X, pd.DataFrame(identifiers, index=index, dtype=object), notes)

    def as_table(self, rows: Any, **options: Any) -> pd.DataFrame | None:
        """New rows as rows of `Dataset.table`, to which an encoder can be fitted.

        None if encoding learns nothing from rows, or if these are a matrix and so encoded already.
        """
        if not self.learns or self.projection:
            return None
        source = self._open(rows, options)
        if source.is_bare:
            return None
        source, _ = matched(self._training, source)
        _check_finite(source, source.numbers(self.numeric), self.numeric)
        for note in source.notes:
            warnings.warn(note, stacklevel=2)
        return self.table_of(source)

    def times_of(self, rows: Any, **options: Any) -> np.ndarray | None:
        """`Dataset.times` for other training rows, or None if the data set had no time."""
        if self.time is None:
            return None
        source = with_column(self._training, self._open(rows, options), self.time, "time")
        return read_times(source, self.time, self.time_order)[0]

    def groups_of(self, rows: Any, **options: Any) -> np.ndarray | None:
        """`Dataset.groups` for other training rows, or None if the data set had no groups."""
        if self.groups is None:
            return None
        source = with_column(self._training, self._open(rows, options), self.groups, "groups")
        return group_codes(source, self.groups)

    def frame_of(self, rows: Any) -> pd.DataFrame | None:
        """Texts, dicts or any other table in memory as a DataFrame. None for a file or a matrix."""
        return frame_of(self._training, rows)

    def _open(self, rows: Any, options: dict[str, Any]) -> Source:
        is_file = isinstance(rows, str | os.PathLike)
        frame = self.frame_of(rows)
        if self.is_edited and (is_file or frame is not None):
            raise InputError(
                "X was changed after the data set was loaded, so it is not known how a table "
                "becomes X; give new rows as a matrix like X, changed in the same way"
            )
        if is_file:
            path = existing_file(self._training, rows)
            check_options(options, [path])
            return open_file(self._training, path, replace(self.options, **options))
        check_options(options, [])
        return open_matrix(rows) if frame is None else read_frame(frame)

    @property
    def _training(self) -> TrainingColumns:
        return TrainingColumns(
            columns=self.columns,
            is_named=self.is_named,
            labels=self.labels,
            identifiers=self.identifiers,
            features=self.features,
            numeric=self.numeric,
            categories=self.fitted_categories,
            lists=list(self.lists),
            text=self.text,
            dates=self.dates,
            width=self.width,
        )

    def _fitted(self, table: pd.DataFrame) -> tuple["Encoder", Any]:
        """An encoder fitted to these rows, and the columns that their non-numeric features give."""
        nominal = NominalEncoder(self.categories, self.nominal)
        kinds = [
            ("nominal", nominal, [*self.categories, *self.learned]),
            ("lists", ListEncoder(self.lists), list(self.lists)),
            ("dates", DateEncoder(self.dates), [column.name for column in self.dates]),
            ("tfidf", TfidfEncoder(self.most_terms), self.text),
            ("embedding", EmbeddingEncoder(self.embed or ""), self.text if self.embed else []),
        ]
        transformer = ColumnTransformer([kind for kind in kinds if kind[2]], sparse_threshold=1)
        with config_context(transform_output="default"):
            encoded = transformer.fit_transform(table[self.non_numeric])
        return replace(self, transformer=transformer), encoded

    def _encoded(self, numbers: Any, table: pd.DataFrame) -> Matrix:
        if self.transformer is None:
            return _as_matrix(numbers, self.is_sparse)
        if not len(table):  # which scikit-learn refuses
            return _as_matrix(np.empty((0, self.width)), self.is_sparse)
        with config_context(transform_output="default"):
            return self._joined(numbers, self.transformer.transform(table))

    def _steps(self) -> dict[str, Any]:
        return {} if self.transformer is None else self.transformer.named_transformers_

    @cached_property
    def _columns(self) -> pd.DataFrame:
        """The name, source column and kind of each column of X, in the order of X.

        The index is the column's position among the numbers followed by the transformer's output.
        """
        columns = [(name, name, "table") for name in self.numeric]
        for title, step in self._steps().items():
            kind = title if title in ("tfidf", "embedding") else "table"
            for origin, names in step.names_.items():
                columns += [(name, origin, kind) for name in names]
        found = pd.DataFrame(columns, columns=["name", "origin", "kind"], dtype=object)
        return found.sort_values("origin", key=pd.Index(self.features).get_indexer, kind="stable")

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_columns"}

    def _joined(self, numbers: Any, encoded: Any) -> Matrix:
        """The numbers and the transformer's columns, in the order of the source's columns."""
        order = self._columns.index.to_numpy()
        if self.is_sparse:
            X = sparse.csr_matrix(encoded)
            if self.numeric:
                X = sparse.hstack([sparse.csr_matrix(numbers), X], "csr")
            is_in_order = self._columns.index.is_monotonic_increasing
            return _as_matrix(X if is_in_order else X[:, order], is_sparse=True)
        columns = [cells.to_numpy(float) for _, cells in pd.DataFrame(numbers, copy=False).items()]
        columns += list(encoded.toarray("F").T if sparse.issparse(encoded) else encoded.T)
        return side_by_side([columns[index] for index in order], encoded.shape[0])

    def _as_encoded(self, source: Source) -> Matrix | None:
        """The rows of a matrix that has the columns of X, before or after the PCA; else None."""
        names = self.encoded_names()
        width = len(source.names)
        is_projected = self.projection is not None and width == self.projection.axes.shape[1]
        if is_projected and width == len(names):
            raise InputError(
                f"{source.path}: its {width} columns could be those before or after the PCA; "
                "give a DataFrame with the source's column names"
            )
        if not is_projected and width != len(names):
            return None
        X = _as_matrix(source.matrix.copy(), self.is_sparse and not is_projected)
        _check_finite(source, X, source.names if is_projected else names)
        return self.projection.apply(X) if self.projection and not is_projected else X


def _as_matrix(X: Any, is_sparse: bool) -> Matrix:
    if not is_sparse:
        return np.require(dense(X), float, ["C", "W"])
    X = sparse.csr_matrix(X, dtype=float)
    X.eliminate_zeros()
    X.sort_indices()
    return X


def _check_finite(source: Source, X: Any, names: Any) -> None:
    if np.isinf(X.data if sparse.issparse(X) else X).any():
        rows, columns = (abs(X) == np.inf).nonzero()
        raise InputError(f"{source.where(int(rows[0]))}: {names[columns[0]]!r} is infinite")
