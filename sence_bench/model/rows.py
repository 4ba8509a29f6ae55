"""Labelled rows, and the steps that turn them into the matrix that a method gets."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from sence_bench._utils.errors import InputError
from sence_bench.model.groups import row_groups
from sence_bench.model.scaling import Scaler
from sence_bench.splitting import Splitter, other_rows

if TYPE_CHECKING:
    from sence_bench.data.dataset import Dataset
    from sence_bench.data.encoder import Encoder


@dataclass(frozen=True)
class Rows:
    """``features`` is a matrix or, if there is an ``encoder``, a table that it can encode."""

    features: Any
    Y: np.ndarray
    encoder: "Encoder | None" = None
    groups: np.ndarray | None = None  # rows with the same number are never split

    @classmethod
    def of(cls, dataset: "Dataset", copies: str = "apart") -> "Rows":
        groups = row_groups(dataset.X, getattr(dataset, "groups", None), copies)
        if dataset.table is None:
            return cls(dataset.X, dataset.Y, None, groups)
        return cls(dataset.table, dataset.Y, dataset.encoder, groups)

    def __len__(self) -> int:
        return len(self.Y)

    @property
    def splitter(self) -> Splitter:
        return Splitter(len(self), self.groups)

    def take(self, positions: np.ndarray) -> "Rows":
        features = self.features.iloc if self.encoder else self.features
        groups = None if self.groups is None else self.groups[positions]
        return Rows(features[positions], self.Y[positions], self.encoder, groups)

    def without(self, positions: np.ndarray) -> "Rows":
        return self.take(other_rows(len(self), positions))


@dataclass(frozen=True)
class Preprocessor:
    """Encoding, imputation and scaling, as they were fitted on the training rows."""

    encoder: "Encoder | None"
    scaler: Scaler

    def transform(self, features: Any) -> Any:
        return self.scaler.transform(self.encoder.encode(features) if self.encoder else features)


def preprocess(training: Rows, scaling: str) -> tuple[Preprocessor, Any]:
    """Fit the preprocessing on these rows alone. Returns it, and the rows' own matrix."""
    X, encoder = training.features, None
    if training.encoder:
        encoder = training.encoder.fitted_to(training.features)
        X = encoder.encode(training.features)
    scaler = Scaler(X, scaling)
    return Preprocessor(encoder, scaler), scaler.transform(X)


@dataclass(frozen=True)
class FoldData:
    """All that a method gets to see of a fold. The test rows' labels are not part of it."""

    X_train: Any
    Y_train: np.ndarray
    X_test: Any
    groups: np.ndarray | None = None  # of the training rows


def fold_data(rows: Rows, test_rows: np.ndarray, scaling: str) -> FoldData:
    training = rows.without(test_rows)
    preprocessor, X_train = preprocess(training, scaling)
    X_test = preprocessor.transform(rows.take(test_rows).features)
    return FoldData(X_train, training.Y, X_test, training.groups)


def inner_folds(
    rows: Rows, n_folds: int, scaling: str, seed: int
) -> Iterator[tuple[np.ndarray, FoldData]]:
    """Cross-validation within the training rows: each fold's test rows, and its data."""
    splitter = rows.splitter
    if splitter.n_groups < 2:
        raise InputError(
            "tuning, calibration and thresholds need to hold rows out, but all training rows are "
            "in one group; use more data, or no dataset.groups"
        )
    for test_rows in splitter.folds(min(n_folds, splitter.n_groups), np.random.RandomState(seed)):
        yield test_rows, fold_data(rows, test_rows, scaling)
