"""Short hashes of plain values and arrays."""

import hashlib
import json
from typing import Any

import numpy as np

_LENGTH = 20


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
