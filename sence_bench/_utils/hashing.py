"""Short hashes of plain values and arrays."""

import hashlib
import json
from typing import Any

import numpy as np

_LENGTH = 20
_BLOCK_CELLS = 2**16


def canonical_json(value: Any) -> str:
    return json.dumps(value, sort_keys=True, ensure_ascii=False)


def digest(*values: Any) -> str:
    return digest_bytes(json.dumps(values, sort_keys=True, default=repr).encode())


def digest_bytes(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:_LENGTH]


def digest_arrays(*arrays: np.ndarray) -> str:
    hashed = hashlib.sha256()
    for array in arrays:
        hashed.update(repr(array.shape).encode())
        hashed.update(np.ascontiguousarray(array, dtype=np.float64).data)
    return hashed.hexdigest()[:_LENGTH]


def hash_rows(X: Any) -> np.ndarray:
    """A 64-bit hash of each row's values, the same for an array as for a CSR matrix."""
    n_rows, width = X.shape
    weights = np.random.RandomState(width).randint(2**64, size=width, dtype=np.uint64)
    if not isinstance(X, np.ndarray):
        return type(X)((_bits(X.data), X.indices, X.indptr), X.shape) @ weights
    step = _BLOCK_CELLS // width + 1
    return np.concatenate([_bits(X[at : at + step]) @ weights for at in range(0, n_rows, step)])


def _bits(values: np.ndarray) -> np.ndarray:
    """Whole numbers differ only in their high bits, which a product would push out."""
    bits = (values + 0.0).view(np.uint64)  # adding 0 turns -0 into 0
    return bits ^ (bits >> np.uint64(33))
