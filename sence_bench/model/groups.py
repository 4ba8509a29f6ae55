"""Which rows must stay on one side of every split: declared groups, copies and near copies."""

from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from sence_bench._utils.hashing import hash_rows

if TYPE_CHECKING:
    from sence_bench.data.encoder import Encoder

# Near copies make no group that has both more rows than this, and a larger share of all rows.
_ALWAYS_JOINED_ROWS = 20
_LARGEST_SHARE = 0.05


def row_groups(X: Any, declared: np.ndarray | None, copies: str) -> np.ndarray | None:
    """Each row's group, or None if every row stands alone.

    With ``copies="together"``, groups that share an exact copy of a row become one.
    """
    if copies == "apart":
        return declared
    originals = _first_of_each(hash_rows(X))
    rows = np.arange(len(originals))
    if not originals.any() or (originals == rows).all():
        return declared  # no feature varies, so there is nothing to give away; or no copies
    if declared is None:
        return originals
    partners = np.concatenate([originals, _first_of_each(declared)])
    links = sparse.coo_matrix(
        (np.ones(len(partners)), (np.tile(rows, 2), partners)), (len(rows),) * 2
    )
    return connected_components(links, directed=False)[1]


def with_near_copies(
    groups: np.ndarray | None, features: Any, encoder: "Encoder | None" = None
) -> np.ndarray | None:
    """The groups, joined where they share a near copy. With an encoder, ``features`` is a table."""
    # It imports pandas, which is slow, and which a worker does not need for a catalogue set.
    from sence_bench.model.near_copies import near_copies

    pairs = near_copies(features, encoder)
    if not len(pairs):
        return groups
    return _joined(np.arange(features.shape[0]) if groups is None else groups, pairs)


def _joined(groups: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """Joins the groups of each pair of rows in turn, unless the new group would be too large.

    Some rows are close by chance. Without a limit, a few such pairs would chain large declared
    groups, such as ten hospitals, into one, and leave nothing to split.
    """
    most_rows = max(_ALWAYS_JOINED_ROWS, _LARGEST_SHARE * len(groups))
    first_rows = _first_of_each(groups)
    parents = first_rows.tolist()  # each row leads, through its parents, to its group's first row
    sizes = np.bincount(first_rows, minlength=len(groups)).tolist()

    def root(row: int) -> int:
        while parents[row] != row:
            parents[row] = parents[parents[row]]
            row = parents[row]
        return row

    for pair in pairs.tolist():
        first, second = sorted(map(root, pair))
        if first != second and sizes[first] + sizes[second] <= most_rows:
            parents[second] = first
            sizes[first] += sizes[second]
    return np.array([root(row) for row in range(len(groups))])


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
