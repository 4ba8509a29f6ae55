"""Which rows each fold tests on. A split depends on the labels and its own seed, not the method."""

import numpy as np

from sence_bench._utils.hashing import digest, digest_arrays
from sence_bench.model.rows import Rows
from sence_bench.protocol import Protocol

Split = list[list[np.ndarray]]  # the sorted test rows, by repeat and fold


def outer_folds(protocol: Protocol, rows: Rows, n_train: int | None = None) -> Split:
    """Cross-validation or, if ``n_train`` is given, a test on the rows after the first so many.

    Unstratified, the folds are those of scikit-learn's ``RepeatedKFold(random_state=cv_seed)``.
    """
    if n_train is not None:
        return [[np.arange(n_train, len(rows))]] * protocol.n_repeats
    splitter, generator = rows.splitter, np.random.RandomState(protocol.cv_seed)
    stratify = rows.Y if protocol.stratified else None
    return [
        splitter.folds(protocol.n_folds, generator, protocol.shuffle, stratify)
        for _ in range(protocol.n_repeats)
    ]


def split_hash(data_hash: str, split: Split) -> str:
    """The first repeat's folds stand for all: the same generator goes on to draw the others."""
    return digest(data_hash, digest_arrays(*split[0]))
