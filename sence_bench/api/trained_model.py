"""The estimator that ``train`` returns. Saved models name this module, so it must stay here."""

import random
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from sence_bench._utils.errors import InputError
from sence_bench.algorithms.base import MultiLabelEstimator
from sence_bench.data.encoder import Encoder
from sence_bench.experiment.calibration import f1_thresholds, fit_sigmoids, out_of_fold_scores
from sence_bench.experiment.fold.building import with_values
from sence_bench.experiment.fold.model import fit_model
from sence_bench.experiment.fold.scaling import dense
from sence_bench.experiment.job import Method

# New rows are worked on in blocks of about this many numbers, which bounds the memory.
_BLOCK_CELLS = 2**22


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
        With ``thresholds="f1"``, the value of ``decision_function`` above which each label is
        predicted.
    """

    def __init__(
        self,
        encoder: Encoder,
        label_names: list[str],
        method: Method,
        scaling: str,
        thresholds: str | None = None,
        random_state: int = 0,
    ) -> None:
        self.encoder, self.label_names, self.method = encoder, label_names, method
        self.scaling, self.thresholds, self.random_state = scaling, thresholds, random_state

    def __repr__(self, N_CHAR_MAX: int = 700) -> str:
        sizes = f"{len(self.encoder.features)} columns to {len(self.label_names)} labels"
        return f"<TrainedModel {self.method.description}: {sizes}>"

    def fit(self, X: Any, y: Any) -> "TrainedModel":
        """Fit everything but the encoding again, on other rows. ``y`` is 0/1, rows by labels."""
        if hasattr(y, "columns") and set(self.label_names) <= set(y.columns):
            y = y[self.label_names]
        X, Y = self.encoder.transform(X), dense(y)
        if Y.shape != (X.shape[0], len(self.label_names)) or not np.isin(Y, (0, 1)).all():
            raise InputError(f"y must be 0/1, {X.shape[0]} rows by {len(self.label_names)} labels")
        return self._fit_encoded(X, Y.astype(np.int64))

    def decision_function(self, X: Any) -> pd.DataFrame:
        """The method's scores, as a benchmark stores them. Higher is more relevant."""
        return self._apply(self._scores, X, float)

    def predict_proba(self, X: Any) -> pd.DataFrame:
        """The method's probabilities or, if it has none, a sigmoid of its scores."""
        return self._apply(self._probabilities, X, float)

    def predict(self, X: Any) -> pd.DataFrame:
        """The relevant labels as 0/1."""
        return self._apply(self._labels, X, np.int64)

    @property
    def classes_(self) -> np.ndarray:
        return MultiLabelEstimator.classes_.fget(self)  # type: ignore[attr-defined]

    def _fit_encoded(self, X: Any, Y: np.ndarray) -> "TrainedModel":
        if self.thresholds not in (None, "f1"):
            raise InputError(f"thresholds must be 'f1' or left out, not {self.thresholds!r}")
        if len(Y) < 2:
            raise InputError("a model needs two or more rows to learn from")
        config, common = self.method.config, (X, Y, self.scaling, self.random_state)
        with _global_generators_kept():
            self._model = fit_model(config, self.method.tuning, *common)
            self.estimator_, self.best_params_ = self._model.method.estimator, self._model.tuned
            needs_sigmoids = not hasattr(self.estimator_, "predict_proba")
            if needs_sigmoids or self.thresholds:
                scores = out_of_fold_scores(with_values(config, self.best_params_), *common)
        self._sigmoids = fit_sigmoids(scores, Y) if needs_sigmoids else None
        self.thresholds_ = None
        if self.thresholds:
            self.thresholds_ = pd.Series(f1_thresholds(scores, Y), index=self.label_names)
        self.n_labels_, self._shape = Y.shape[1], X.shape
        return self

    def _predict_encoded(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        """The labels and the probabilities of rows that the encoder has read already."""
        shape = X.shape[0], self.n_labels_
        labels = self._in_blocks(self._labels, iter([X]), np.empty(shape, np.int8))
        return labels, self._in_blocks(self._probabilities, iter([X]), np.empty(shape))

    def _scores(self, X: Any) -> np.ndarray:
        return self._model.method.scores(X)

    def _probabilities(self, X: Any) -> np.ndarray:
        if self._sigmoids is None:
            return self._model.method.probabilities(X)
        slopes, offsets = self._sigmoids
        return expit(slopes * self._scores(X) + offsets)

    def _labels(self, X: Any) -> np.ndarray:
        if self.thresholds_ is not None:
            return self._scores(X) > self.thresholds_.to_numpy()
        return self._model.method.labels(X)

    def _apply(self, function: Callable[[Any], np.ndarray], rows: Any, dtype: Any) -> pd.DataFrame:
        check_is_fitted(self, "n_labels_")
        is_frame = isinstance(rows, pd.DataFrame)
        notes: dict[str, str] = {}
        if is_frame:
            n_rows, parts = len(rows), self._encoded_in_slices(rows, notes)
        else:
            X, _, found = self.encoder.read(rows)
            n_rows, parts, notes = X.shape[0], iter([X]), dict(zip(found, found, strict=True))
        values = self._in_blocks(function, parts, np.empty((n_rows, self.n_labels_), dtype))
        for note in notes.values():
            warnings.warn(note, stacklevel=3)
        index = rows.index if is_frame else None
        return pd.DataFrame(values, index=index, columns=self.label_names, copy=False)

    def _encoded_in_slices(self, frame: pd.DataFrame, notes: dict[str, str]) -> Iterator[Any]:
        """One-hot columns can be far larger than the frame. Each kind of note is kept once."""
        size = max(1024, _BLOCK_CELLS // len(self.encoder.encoded_names()))
        for start in range(0, len(frame), size):
            X, _, found = self.encoder.read(frame.iloc[start : start + size])
            for note in found:
                kind, has_counts = re.subn(r"\d[\d,]*", "", note.partition(" rows: ")[0])
                place = f"in rows {start:,} to {start + X.shape[0] - 1:,}, and perhaps later: "
                notes.setdefault(kind, place * bool(has_counts and len(frame) > size) + note)
            yield X

    def _in_blocks(
        self, function: Callable[[Any], np.ndarray], parts: Iterator[Any], out: np.ndarray
    ) -> np.ndarray:
        """A method may compare each new row with every training row."""
        size, done = max(64, _BLOCK_CELLS // max(self._shape)), 0
        for X in parts:
            for start in range(0, X.shape[0], size):
                values = function(self._model.scaler.transform(X[start : start + size]))
                out[done : done + len(values)] = values
                done += len(values)
        return out

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.categorical = tags.input_tags.sparse = True
        tags.target_tags.single_output, tags.target_tags.multi_output = False, True
        tags.classifier_tags.multi_class, tags.classifier_tags.multi_label = False, True
        return tags


@contextmanager
def _global_generators_kept() -> Iterator[None]:
    """A fit seeds them, which must not change the random numbers of the caller's program."""
    python_state, numpy_state = random.getstate(), np.random.get_state()  # noqa: NPY002
    try:
        yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)  # noqa: NPY002
