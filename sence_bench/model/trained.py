"""The estimator that ``train`` returns. Saved models name this module."""

import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_consistent_length, check_is_fitted

from sence_bench._utils.arrays import dense
from sence_bench._utils.errors import InputError
from sence_bench.algorithms.base import MultiLabelEstimator
from sence_bench.model.fitting import Model, ModelConfig, fit_model
from sence_bench.model.groups import row_groups
from sence_bench.model.preprocessing import AsTable
from sence_bench.model.rows import Rows, labels_per_row
from sence_bench.model.seeding import global_generators_kept

if TYPE_CHECKING:
    from sence_bench.data.encoder import Encoder, NewRows

FORMAT_VERSION = 1  # of a pickled model; migrations.py opens those from before there was one
# New rows are worked on in blocks of about this many numbers, which bounds the memory.
_BLOCK_CELLS = 2**22
_Output = Callable[[Model, Any], np.ndarray]  # Model.scores, Model.probabilities or Model.labels


class TrainedModel(ClassifierMixin, BaseEstimator):
    """Encoding, imputation, scaling, any tuning, and a method, as one estimator.

    New rows are a DataFrame or a file, whose columns are matched by name and need not include the
    labels. Results are DataFrames with the labels' names as columns, and the index of the input.

    Attributes
    ----------
    estimator_ : estimator
        The fitted method, which takes encoded and scaled rows.
    best_params_ : dict
        The winners of the search, if the method's config has a grid.
    thresholds_ : Series or None
        With ``thresholds``, the value of ``decision_function`` above which each label is
        predicted.
    labels_per_row_ : float or None
        The mean number of labels in a training row, if the model has recorded it.
    """

    def __init__(
        self,
        encoder: "Encoder",
        label_names: list[str],
        config: ModelConfig,
        name: str,
        random_state: int = 0,
    ) -> None:
        self.encoder = encoder
        self.label_names = label_names
        self.config = config
        self.name = name
        self.random_state = random_state

    def __repr__(self, N_CHAR_MAX: int = 700) -> str:
        sizes = f"{len(self.encoder.features)} columns to {len(self.label_names)} labels"
        return f"<TrainedModel {self.name}: {sizes}>"

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "format_version": FORMAT_VERSION}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state["format_version"] > FORMAT_VERSION:
            raise InputError(
                f"this model has format {state['format_version']}, and this release reads up to "
                f"{FORMAT_VERSION}; upgrade sence-bench"
            )
        super().__setstate__(state)

    def fit(self, X: Any, y: Any, groups: Any = None) -> "TrainedModel":
        """Fit everything again, on other rows. ``y`` is 0/1, rows by labels.

        Rows with the same value in ``groups`` are held out together.
        """
        Y, table = self._label_matrix(y), self.encoder.as_table(X)
        X = self.encoder.transform(X) if table is None else self.encoder.fit_encode(table)[1]
        if Y.shape != (X.shape[0], len(self.label_names)) or not np.isin(Y, (0, 1)).all():
            raise InputError(f"y must be 0/1, {X.shape[0]} rows by {len(self.label_names)} labels")
        if groups is not None:
            check_consistent_length(Y, groups)
            groups = pd.factorize(np.ravel(groups))[0]
        groups = row_groups(X, groups, self.config.copies)
        if table is not None:
            return self.fit_rows(Rows(table, Y, self.encoder, groups))
        names = None if self.encoder.projection else self.encoder.encoded_names()
        return self.fit_rows(Rows(X, Y, None, groups, names=names))

    def fit_rows(self, rows: Rows) -> "TrainedModel":
        """Fit on rows that were read and checked already."""
        if len(rows) < 2:
            raise InputError("a model needs two or more rows to learn from")
        with global_generators_kept():
            self.model_ = fit_model(self.config, rows, self.random_state)
        self.encoder_ = self.model_.preprocessor.encoder or self.encoder
        self.n_rows_, self.n_labels_ = rows.Y.shape
        self.labels_per_row_: float | None = labels_per_row(rows.Y, rows.known)
        return self

    def decision_function(self, X: Any) -> pd.DataFrame:
        """The method's scores, as a benchmark stores them. Higher is more relevant."""
        return self._apply(Model.scores, X, float)

    def predict_proba(self, X: Any) -> pd.DataFrame:
        """The method's probabilities or, if it has none, a sigmoid of its scores."""
        return self._apply(Model.probabilities, X, float)

    def predict(self, X: Any) -> pd.DataFrame:
        """The relevant labels as 0/1."""
        return self._apply(Model.labels, X, np.int64)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of rows with exactly the right labels."""
        return super().score(X, self._label_matrix(y), sample_weight)

    def read(self, rows: Any, **options: Any) -> "NewRows":
        """New rows as the model starts from them: encoded, unless its pipeline does that."""
        new, scaler = self.encoder_.read(rows, **options), self.model_.preprocessor.scaler
        if not isinstance(scaler, AsTable) or not scaler.from_table:
            return new
        with warnings.catch_warnings(record=True):  # they are among the notes already
            table = self.encoder_.as_table(rows, **options)
        if table is None:
            raise InputError("this model's pipeline takes a table; give a DataFrame or a file")
        return new._replace(X=table)

    def labels_and_probabilities(self, new: "NewRows") -> tuple[np.ndarray, np.ndarray]:
        shape = new.X.shape[0], self.n_labels_
        labels = self._in_blocks(Model.labels, [new.X], np.empty(shape, np.int8))
        return labels, self._in_blocks(Model.probabilities, [new.X], np.empty(shape))

    @property
    def estimator_(self) -> Any:
        return self.model_.method.estimator

    @property
    def best_params_(self) -> dict[str, Any]:
        return self.model_.tuned

    @property
    def thresholds_(self) -> pd.Series | None:
        thresholds = self.model_.thresholds
        return None if thresholds is None else pd.Series(thresholds, index=self.label_names)

    @property
    def classes_(self) -> np.ndarray:
        return MultiLabelEstimator.classes_.fget(self)  # type: ignore[attr-defined]

    def _label_matrix(self, y: Any) -> np.ndarray:
        """A table's columns are matched by name, if they have the labels' names."""
        names = list(getattr(y, "column_names", getattr(y, "columns", ())))
        if set(self.label_names) <= set(map(str, names)):
            by_text = {str(name): name for name in names}
            return np.column_stack([y[by_text[name]] for name in self.label_names])
        return dense(y)

    def _apply(self, output: _Output, rows: Any, dtype: Any) -> pd.DataFrame:
        check_is_fitted(self)
        parts: Iterable[Any]
        notes: dict[str, str] = {}  # by their kind
        if isinstance(rows, pd.DataFrame):
            index, parts = rows.index, self._encoded_in_slices(rows, notes)
        else:
            new = self.read(rows)
            index, parts = pd.RangeIndex(new.X.shape[0]), [new.X]
            notes = {note: note for note in new.notes}
        values = self._in_blocks(output, parts, np.empty((len(index), self.n_labels_), dtype))
        for note in notes.values():
            warnings.warn(note, stacklevel=3)
        return pd.DataFrame(values, index=index, columns=self.label_names, copy=False)

    def _encoded_in_slices(self, frame: pd.DataFrame, notes: dict[str, str]) -> Iterator[Any]:
        """One-hot columns can be far larger than the frame. Each kind of note is kept once."""
        size = max(1024, _BLOCK_CELLS // len(self.encoder_.encoded_names()))
        for start in range(0, len(frame), size):
            X, _, found = self.read(frame.iloc[start : start + size])
            for note in found:
                kind, has_counts = re.subn(r"\d[\d,]*", "", note.partition(" rows: ")[0])
                if has_counts and len(frame) > size:
                    last = start + X.shape[0] - 1
                    note = f"in rows {start:,} to {last:,}, and perhaps later: {note}"
                notes.setdefault(kind, note)
            yield X

    def _in_blocks(self, output: _Output, parts: Iterable[Any], out: np.ndarray) -> np.ndarray:
        """A method may compare each new row with every training row."""
        scaler, n_done = self.model_.preprocessor.scaler, 0
        for X in parts:
            size = max(256, _BLOCK_CELLS // max(self.n_rows_, X.shape[1]))
            for start in range(0, X.shape[0], size):
                with config_context(transform_output="default"):  # as it was for the fit
                    values = output(self.model_, scaler.transform(X[start : start + size]))
                out[n_done : n_done + len(values)] = values
                n_done += len(values)
        return out

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.categorical = tags.input_tags.sparse = True
        tags.target_tags.single_output, tags.target_tags.multi_output = False, True
        tags.classifier_tags.multi_class, tags.classifier_tags.multi_label = False, True
        return tags
