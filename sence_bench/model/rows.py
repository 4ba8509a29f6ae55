"""Labelled rows, before any preprocessing."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from sence_bench._utils.errors import InputError
from sence_bench.model.groups import row_groups
from sence_bench.splitting import Splitter, other_rows

if TYPE_CHECKING:
    from sence_bench.data.dataset import Dataset
    from sence_bench.data.encoder import Encoder


@dataclass(frozen=True)
class Rows:
    """``features`` is a matrix or, if there is an ``encoder``, a table that it can encode."""

    features: Any
    Y: np.ndarray  # 0 where a label is unknown
    encoder: "Encoder | None" = None
    groups: np.ndarray | None = None  # rows with the same number are never split
    known: np.ndarray | None = None  # a mask like Y, unless every label is known
    names: list[str] | None = None  # of a matrix's columns

    @classmethod
    def of(cls, dataset: "Dataset", copies: str = "apart") -> "Rows":
        if dataset.known is not None and not dataset.known.any():
            raise InputError(
                f"{dataset.name}: every label is unknown, so there is nothing to learn"
            )
        groups = row_groups(dataset.X, dataset.groups, copies)
        if dataset.table is None:
            return cls(dataset.X, dataset.Y, None, groups, dataset.known, dataset.feature_names)
        return cls(dataset.table, dataset.Y, dataset.encoder, groups, dataset.known)

    def __len__(self) -> int:
        return len(self.Y)

    @property
    def splitter(self) -> Splitter:
        return Splitter(len(self), self.groups)

    def take(self, positions: np.ndarray) -> "Rows":
        return replace(
            self,
            features=(self.features.iloc if self.encoder else self.features)[positions],
            Y=self.Y[positions],
            groups=None if self.groups is None else self.groups[positions],
            known=None if self.known is None else self.known[positions],
        )

    def without(self, positions: np.ndarray) -> "Rows":
        return self.take(other_rows(len(self), positions))


def labels_per_row(labels: np.ndarray, known: np.ndarray | None = None) -> float:
    """The mean number of labels in a row. Each label's share is taken where it is known."""
    known = np.ones(labels.shape, bool) if known is None else known
    return float(((labels * known).sum(axis=0) / np.maximum(known.sum(axis=0), 1)).sum())
