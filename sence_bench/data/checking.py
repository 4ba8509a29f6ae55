"""A Dataset that a user hands over, who may have built it from any arrays or changed it."""

from dataclasses import replace

import numpy as np
from scipy import sparse
from sklearn.utils import check_array

from sence_bench._utils.errors import InputError
from sence_bench._utils.hashing import hash_rows
from sence_bench.data.dataset import Dataset
from sence_bench.data.encoder import encoder_of


def checked(dataset: Dataset) -> Dataset:
    """The data set with valid arrays, and with a table and an encoder only if they agree with X.

    They do if X holds some of the loaded rows, in any order. After any other change only X counts.
    """
    dataset = _with_valid_arrays(dataset)
    plain = replace(dataset, table=None, encoder=None, row_hashes=None)
    if dataset.encoder is None:
        return plain
    return _with_loaded_rows(dataset) or replace(
        plain, encoder=replace(encoder_of(plain), is_edited=True)
    )


def _with_loaded_rows(dataset: Dataset) -> Dataset | None:
    """The data set with its table cut to the rows of X; None unless those were all loaded."""
    encoder, table, loaded = encoder_of(dataset), dataset.table, dataset.row_hashes
    hashes = hash_rows(dataset.X)
    if loaded is None or not np.isin(hashes, loaded).all():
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
    name, Y = dataset.name, dataset.Y
    try:
        X = check_array(dataset.X, "csr", dtype=np.float64, ensure_all_finite="allow-nan")
        Y = check_array(sparse.csr_matrix(Y).toarray() if sparse.issparse(Y) else Y, input_name="Y")
    except (TypeError, ValueError) as error:
        raise InputError(f"{name}: {str(error).splitlines()[0]}") from error
    if not np.isin(Y, (0, 1)).all():
        raise InputError(f"{name}: Y must hold only 0 and 1")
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
