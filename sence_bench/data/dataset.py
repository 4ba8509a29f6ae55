"""A multi-label data set, whatever file it came from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from sence_bench._utils.errors import InputError

if TYPE_CHECKING:
    import pandas as pd
    from scipy import sparse

    from sence_bench.data.encoder import Encoder


class DatasetUnavailable(InputError):
    """The set cannot be downloaded, and the user has not supplied a copy."""


class Loaded(NamedTuple):
    """A data set's rows as they were loaded, so that a user's later changes are noticed."""

    hashes: np.ndarray  # of each row of X
    groups: np.ndarray | None = None
    known: np.ndarray | None = None
    label_names: Sequence[str] = ()
    times: np.ndarray | None = None
    label_hashes: np.ndarray | None = None  # of each row of Y, if another field must follow it
    row_index: "pd.Index | None" = None


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Features and labels, with their names.

    Attributes
    ----------
    X : float64 array or CSR matrix, rows by features
        Unscaled, with NaN where a value is missing. It is sparse if the file is, and for text.
    Y : integer array of 0 and 1, rows by labels
    notes : tuple of str
        What was left out, is missing or was overridden.
    n_train : int or None
        If a given split is to be used, the first ``n_train`` rows train and the rest test.
    encoder : Encoder or None
        Turns new rows into rows of ``X``. None for a set that was built from arrays.
    reading : str
        A sentence on how the source was understood: its format, its labels and its features.
    table : DataFrame or None
        The feature columns before encoding, with a row for each row of ``X``. A fold fits the
        encoder again on its training rows. None if encoding learns nothing from the rows.
    groups : integer array or None
        Each row's group. The rows of a group are never on both sides of a split.
    known : boolean array like Y, or None
        False where a label is unknown; Y is 0 there. None if every label is known.
    catalogue_name : str
        The name in the catalogue, if `load_dataset` took the set from there.
    times : numeric array or None
        Each row's place in time; `load_dataset` gives ranks, which are equal for equal times.
        With it, a fold trains only on rows before those that it tests.
    index : pandas Index or None
        What the user calls each row: a DataFrame's own index, or the row's place in its file, as
        ``pandas.read_csv`` counts. Those of ``test_path`` come last. None stands for 0, 1, 2...
    """

    name: str
    X: "np.ndarray | sparse.csr_matrix"
    Y: np.ndarray
    feature_names: list[str]
    label_names: list[str]
    notes: tuple[str, ...] = ()
    n_train: int | None = None
    encoder: "Encoder | None" = None
    reading: str = ""
    table: "pd.DataFrame | None" = None
    groups: np.ndarray | None = None
    known: np.ndarray | None = None
    catalogue_name: str = ""
    loaded: Loaded | None = None
    times: np.ndarray | None = None
    index: "pd.Index | None" = None

    def __repr__(self) -> str:
        n_rows, n_features = self.X.shape
        return (
            f"<Dataset {self.name}: {n_rows} rows, {n_features} features, {self.Y.shape[1]} labels>"
        )


def table_2(dataset: Dataset) -> dict[str, float]:
    """The statistics of the SENCE paper's Table II. Cardinality is the labels per row.

    A label's frequency is that among its known rows, and only wholly known rows have a label set.
    """
    Y = dataset.Y
    known = dataset.known
    n_rows, n_labels = Y.shape
    cardinality = float(Y.sum() / n_rows)
    whole = Y
    if known is not None:
        cardinality = float((Y.sum(axis=0) / known.sum(axis=0).clip(1)).sum())
        whole = Y[known.all(axis=1)]
    n_label_sets = len({row.tobytes() for row in np.packbits(whole, axis=1)})
    return {
        "rows": n_rows,
        "features": dataset.X.shape[1],
        "labels": n_labels,
        "cardinality": cardinality,
        "density": cardinality / n_labels,
        "label_sets": n_label_sets,
        "label_set_share": n_label_sets / max(len(whole), 1),
    }
