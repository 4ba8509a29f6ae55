"""Which rows must stay on one side of every split: declared groups, and copies of a row."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from sence_bench._utils.hashing import hash_rows
from sence_bench.data.encoder import Encoder


def row_groups(
    X: Any,
    declared: np.ndarray | None,
    copies: str,
    *,
    near: bool = False,
    table: pd.DataFrame | None = None,
    encoder: Encoder | None = None,
) -> np.ndarray | None:
    """Each row's group, or None if every row stands alone.

    With ``copies="together"``, groups that share a copy of a row become one.
    """
    if copies == "apart":
        return declared
    originals = _first_of_each(hash_rows(X))
    if not originals.any() or (originals == np.arange(len(originals))).all():
        return declared  # no feature varies, so there is nothing to give away; or no copies
    if declared is None:
        return originals
    rows = np.tile(np.arange(len(originals)), 2)
    partners = np.concatenate([originals, _first_of_each(declared)])
    links = sparse.coo_matrix((np.ones(len(rows)), (rows, partners)), (len(originals),) * 2)
    return connected_components(links, directed=False)[1]


def n_rows_with_copies(X: Any) -> int:
    counts = np.unique(hash_rows(X), return_counts=True)[1]
    return int(counts[counts > 1].sum())


def copies_note(n_with_copies: int, n_rows: int, copies: str) -> str | None:
    """Where most rows have copies, ``cv.copies`` decides what the scores mean."""
    if 2 * n_with_copies <= n_rows:
        return None
    found = f"{n_with_copies:,} of {n_rows:,} rows have the same features as another row"
    if copies == "apart":
        return (
            f"{found}, and with cv.copies=apart they can be tested after training on it; "
            "cv.copies=together shows how a method does on new rows"
        )
    return (
        f"{found}, and are held out together; if new rows will repeat these as often, as on a "
        "checklist, set cv.copies=apart"
    )


def _first_of_each(values: np.ndarray) -> np.ndarray:
    """For each position, the first one that has the same value."""
    _, first, inverse = np.unique(values, return_index=True, return_inverse=True)
    return first[inverse]
