"""A Dataset that a user hands over, who may have built it from any arrays or changed it."""

from dataclasses import replace

import numpy as np
from scipy import sparse
from sklearn.utils import check_array

from sence_bench._utils.errors import InputError
from sence_bench.data.dataset import Dataset, checksum_of
from sence_bench.data.encoder import encoder_of


def checked(dataset: Dataset) -> Dataset:
    """The data set with valid arrays. If X was changed after loading, X is all that counts."""
    dataset = _with_valid_arrays(dataset)
    if _is_as_loaded(dataset):
        return dataset
    plain = replace(dataset, table=None, encoder=None, checksum=None)
    if dataset.encoder is None:
        return plain
    return replace(plain, encoder=replace(encoder_of(plain), is_edited=True))


def _is_as_loaded(dataset: Dataset) -> bool:
    if dataset.encoder is None or checksum_of(dataset.X) != dataset.checksum:
        return False
    if dataset.table is None:
        return True
    return checksum_of(dataset.encoder.encode(dataset.table)) == dataset.checksum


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
