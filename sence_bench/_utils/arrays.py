"""A matrix as a dense array, whatever form it came in."""

from typing import Any

import numpy as np


def dense(values: Any) -> np.ndarray:
    return values.toarray() if hasattr(values, "toarray") else np.asarray(values)
