"""Checks of a whole Dataset, which a user may also have built from any arrays, or changed."""

from copy import deepcopy
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import check_array

from sence_bench._utils.errors import InputError
from sence_bench._utils.hashing import hash_rows
from sence_bench.data.dataset import Dataset, Loaded
from sence_bench.data.dates import time_ranks
from sence_bench.data.encoder import Encoder


def checked(dataset: Dataset) -> Dataset:
    """The data set with valid arrays, and with a table and an encoder only if they agree with X.

    They agree if X holds some of the loaded rows, in any order; the index, groups, times and
    mask of known labels then follow those rows. After any other change to X, both are discarded.
    """
    dataset = _with_valid_arrays(dataset)
    hashes = hash_rows(dataset.X)
    groups = _valid_groups(dataset, hashes)
    times = _valid_times(dataset, hashes)
    known = _valid_known(dataset, hashes)
    Y = dataset.Y if known is None else dataset.Y * known
    dataset = replace(dataset, Y=Y, groups=groups, times=times, known=known)
    dataset = replace(dataset, index=_valid_index(dataset, hashes))
    check_given_split(dataset)
    plain = replace(dataset, table=None, encoder=None)
    if dataset.encoder is not None:
        edited = replace(plain, encoder=replace(encoder_of(plain), is_edited=True))
        plain = _with_loaded_rows(dataset, hashes) or edited
    return as_loaded(plain, hashes)


def encoder_of(dataset: Dataset) -> Encoder:
    """The set's encoder; for a set built from arrays, one that takes its features by name."""
    return dataset.encoder or Encoder(
        list(dataset.feature_names),
        sparse.issparse(dataset.X),
        labels=list(dataset.label_names),
        columns=[*dataset.feature_names, *dataset.label_names],
    )


def index_of(dataset: Dataset) -> pd.Index:
    """The set's index, or 0, 1, 2... if it has none."""
    return pd.RangeIndex(len(dataset.Y)) if dataset.index is None else dataset.index


def as_loaded(dataset: Dataset, hashes: np.ndarray) -> Dataset:
    """The data set with a record of its present rows, and no mask if every label is known."""
    known = None if dataset.known is None or dataset.known.all() else dataset.known
    loaded = deepcopy(Loaded(hashes, dataset.groups, known, dataset.label_names, dataset.times))
    loaded = loaded._replace(row_index=dataset.index)  # which cannot be changed in place
    if any(values is not None for values in (dataset.groups, dataset.times, known, dataset.index)):
        loaded = loaded._replace(label_hashes=_label_hashes(dataset))
    return replace(dataset, known=known, loaded=loaded)


def check_given_split(dataset: Dataset) -> None:
    """No group may be on both sides of a given split, and its test rows must be the later ones."""
    if dataset.n_train is None:
        return
    if dataset.groups is not None:
        training, test = np.split(dataset.groups, [dataset.n_train])
        if n_shared := np.isin(test, training).sum():
            raise InputError(
                f"{dataset.name}: {n_shared:,} test rows are of groups that also have training "
                "rows; split the rows by group, or leave the column out with dataset.drop instead"
            )
    if dataset.times is not None:
        training, test = np.split(dataset.times, [dataset.n_train])
        if n_early := (test <= training.max()).sum():
            raise InputError(
                f"{dataset.name}: {n_early:,} test rows are no later than the last training row; "
                "split the rows by time, or give dataset.drop in the place of dataset.time"
            )


def repeated_test_rows(dataset: Dataset, is_published: bool) -> list[str]:
    """Refuses a user's split whose test rows are mostly training rows too.

    A run leaves out the training rows that a user's test rows repeat. A published split is used
    as it is, so its repeats get a note.
    """
    if dataset.n_train is None:
        return []
    rows = hash_rows(dataset.X) + 3 * _label_hashes(dataset)  # one hash of both
    training, test = np.split(rows, [dataset.n_train])
    n_repeated = np.isin(test, training).sum()
    fact = f"{n_repeated:,} of the {len(test):,} test rows are also training rows"
    # A short checklist has so few distinct rows that new examples repeat them too.
    is_checklist = 4 * len(np.unique(training)) < len(training)
    is_natural = is_checklist and not np.array_equal(np.sort(training), np.sort(test))
    if 2 * n_repeated > len(test) and not (is_published or is_natural):
        raise InputError(
            f"{dataset.name}: {fact}, so the scores would be too good; "
            "test on other rows, or cross-validate without a given split"
        )
    return [fact] if n_repeated and is_published else []


def _valid_groups(dataset: Dataset, hashes: np.ndarray) -> np.ndarray | None:
    if dataset.groups is None:
        return None
    groups = np.asarray(dataset.groups)
    loaded = dataset.loaded
    if loaded and loaded.groups is not None and np.array_equal(groups, loaded.groups):
        groups = _following_rows(dataset, "groups", groups, hashes)
    if groups.shape != hashes.shape or pd.isna(groups).any():
        raise InputError(f"{dataset.name}: groups must have one value for each row of X")
    if groups.dtype.kind != "i":
        groups = pd.factorize(groups)[0]
    return groups


def _valid_times(dataset: Dataset, hashes: np.ndarray) -> np.ndarray | None:
    if dataset.times is None:
        return None
    times = dataset.times
    loaded = dataset.loaded
    if loaded and loaded.times is not None and np.array_equal(times, loaded.times):
        times = _following_rows(dataset, "times", loaded.times, hashes)
    if np.shape(times) != hashes.shape:
        raise InputError(f"{dataset.name}: times must have one value for each row of X")
    return time_ranks(times, dataset.name)


def _valid_known(dataset: Dataset, hashes: np.ndarray) -> np.ndarray | None:
    if dataset.known is None:
        return None
    known = np.asarray(dataset.known)
    loaded = dataset.loaded
    if loaded and loaded.known is not None and np.array_equal(known, loaded.known):
        if set(dataset.label_names) <= set(loaded.label_names):
            known = known[:, [loaded.label_names.index(name) for name in dataset.label_names]]
        known = _following_rows(dataset, "known", known, hashes)
    if known.shape != dataset.Y.shape or not np.isin(known, (0, 1)).all():
        raise InputError(f"{dataset.name}: known must be true or false for each value of Y")
    return known.astype(bool)


def _valid_index(dataset: Dataset, hashes: np.ndarray) -> pd.Index | None:
    """An index that the user gave, if it fits X; or the loaded one, following the rows of X."""
    index = dataset.index
    if index is not None and not isinstance(index, pd.Index):
        index = pd.Index(index) if np.ndim(index) == 1 else None
    loaded = dataset.loaded
    if loaded is None or not _is_same_index(index, loaded.row_index):
        return index if index is not None and len(index) == len(hashes) else None
    if np.array_equal(hashes, loaded.hashes) and not _has_reordered_labels(dataset):
        return index
    unique, first, counts = np.unique(loaded.hashes, return_index=True, return_counts=True)
    if not np.isin(hashes, unique).all():
        # X has new values, so only the labels can show that the rows have kept their order.
        before = loaded.label_hashes
        has_kept_order = before is not None and np.array_equal(before, _label_hashes(dataset))
        return index if has_kept_order else None
    found = np.searchsorted(unique, hashes)
    if (counts[found] > 1).any():  # rows with the same features cannot be told apart
        return None
    return pd.Index(first[found]) if index is None else index[first[found]]


def _is_same_index(one: pd.Index | None, other: pd.Index | None) -> bool:
    return one is other if one is None or other is None else one.equals(other)


def _following_rows(
    dataset: Dataset, field: str, values: np.ndarray, hashes: np.ndarray
) -> np.ndarray:
    """``values`` has an entry for each loaded row. Returns the entries of the rows that X now has.

    If X has a row that was never loaded, its rows cannot be traced, and ``values`` is returned.
    """
    loaded = dataset.loaded.hashes if dataset.loaded else hashes
    if np.array_equal(hashes, loaded):
        return values
    if not np.isin(hashes, loaded).all():
        if _has_reordered_labels(dataset):
            raise InputError(
                f"{dataset.name}: X was changed and the rows of Y are in a new order, so {field} "
                f"cannot follow them; give {field}=data.{field}[rows] too, or loaded=None if "
                "it is in the right order"
            )
        return values
    unique, first, inverse = np.unique(loaded, return_index=True, return_inverse=True)
    differs = (values != values[first[inverse]]).reshape(len(values), -1).any(axis=1)
    if np.isin(hashes, loaded[differs]).any():
        raise InputError(
            f"{dataset.name}: rows with the same features differ in {field}, so it cannot follow "
            f"the rows of X; give {field}=data.{field}[rows] too"
        )
    return values[first[np.searchsorted(unique, hashes)]]


def _has_reordered_labels(dataset: Dataset) -> bool:
    if dataset.loaded is None or dataset.loaded.label_hashes is None:
        return False
    before = dataset.loaded.label_hashes
    now = _label_hashes(dataset)
    return not np.array_equal(before, now) and np.array_equal(np.sort(before), np.sort(now))


def _label_hashes(dataset: Dataset) -> np.ndarray:
    """A hash of each row of Y, which does not depend on the order of the labels."""
    by_name = np.argsort(dataset.label_names, kind="stable")
    return hash_rows(dataset.Y[:, by_name].astype(float))


def _with_loaded_rows(dataset: Dataset, hashes: np.ndarray) -> Dataset | None:
    """The data set with its table cut to the rows of X; None unless those were all loaded."""
    encoder = encoder_of(dataset)
    table = dataset.table
    if dataset.loaded is None or not np.isin(hashes, dataset.loaded.hashes).all():
        return None
    if encoder.projection is None:
        encoder = replace(encoder, is_sparse=sparse.issparse(dataset.X))
    if table is not None:
        # The table may have been cut or changed too, so its rows are found by what they give.
        found = hash_rows(encoder.encode(table))
        if not np.array_equal(found, hashes):
            unique, first = np.unique(found, return_index=True)
            if not np.isin(hashes, unique).all():
                return None
            table = table.iloc[first[np.searchsorted(unique, hashes)]].reset_index(drop=True)
    return replace(dataset, table=table, encoder=encoder)


def _with_valid_arrays(dataset: Dataset) -> Dataset:
    name = dataset.name
    Y = dataset.Y
    try:
        X = check_array(dataset.X, "csr", dtype=np.float64, ensure_all_finite="allow-nan")
        Y = check_array(sparse.csr_matrix(Y).toarray() if sparse.issparse(Y) else Y, input_name="Y")
    except (TypeError, ValueError) as error:
        raise InputError(f"{name}: {str(error).splitlines()[0]}") from error
    if not np.isin(Y, (0, 1)).all():
        raise InputError(f"{name}: Y must hold only 0 and 1; known marks unknown labels")
    features = [str(feature) for feature in dataset.feature_names]
    labels = [str(label) for label in dataset.label_names]
    if X.shape != (len(Y), len(features)) or Y.shape[1] != len(labels):
        raise InputError(
            f"{name}: X is {X.shape} and Y is {Y.shape}, with names for {len(features)} "
            f"features and {len(labels)} labels; these must agree"
        )
    if dataset.n_train is not None and not 0 < dataset.n_train < len(Y):
        raise InputError(f"{name}: n_train must leave rows to train and to test on")
    return replace(dataset, X=X, Y=Y.astype(np.int64), feature_names=features, label_names=labels)
