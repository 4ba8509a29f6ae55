"""Labelled rows, before any preprocessing."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from sence_bench._utils.errors import InputError
from sence_bench.model.groups import row_groups, with_near_copies
from sence_bench.splitting import Splitter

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
    times: np.ndarray | None = None  # if given, every fold trains on earlier rows than it tests

    @classmethod
    def of(cls, dataset: "Dataset", copies: str = "apart") -> "Rows":
        """With ``copies="together"``, the exact copies of a row are one group."""
        if dataset.known is not None and not dataset.known.any():
            raise InputError(
                f"{dataset.name}: every label is unknown, so there is nothing to learn"
            )
        groups = row_groups(dataset.X, dataset.groups, copies)
        rows = cls(dataset.X, dataset.Y, groups=groups, known=dataset.known, times=dataset.times)
        if dataset.table is None:
            return replace(rows, names=dataset.feature_names)
        return replace(rows, features=dataset.table, encoder=dataset.encoder)

    def __len__(self) -> int:
        return len(self.Y)

    @property
    def splitter(self) -> Splitter:
        return Splitter(len(self), self.groups, self.times)

    def with_near_copies(self) -> "Rows":
        """The same rows, whose groups also hold their near copies."""
        return replace(self, groups=with_near_copies(self.groups, self.features, self.encoder))

    def take(self, positions: np.ndarray) -> "Rows":
        return replace(
            self,
            features=(self.features.iloc if self.encoder else self.features)[positions],
            Y=self.Y[positions],
            groups=None if self.groups is None else self.groups[positions],
            known=None if self.known is None else self.known[positions],
            times=None if self.times is None else self.times[positions],
        )


def training_share(splitter: Splitter, share: float, seed: list[int]) -> np.ndarray:
    """The positions that ``cv.train_share`` keeps. All shares with one ``seed`` are nested."""
    positions = splitter.share_of_rows(share, np.random.default_rng(seed))
    if len(positions) < 2:
        raise InputError(f"cv.train_share={share:g} leaves only one row to train on; raise it")
    return positions


def labels_per_row(labels: np.ndarray, known: np.ndarray | None = None) -> float:
    """The mean number of labels in a row. Each label's share is taken where it is known."""
    if known is None:
        known = np.ones(labels.shape, bool)
    n_positives = (labels * known).sum(axis=0)
    n_known = np.maximum(known.sum(axis=0), 1)
    return float((n_positives / n_known).sum())
