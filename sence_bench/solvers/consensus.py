"""One partition from several: average linkage on the share of them that separate two points."""

import numpy as np

from sence_bench.solvers.distances import Points
from sence_bench.solvers.jit import kernel

# The weight of the squared distance, as a share of the largest: enough to break ties, no more.
TIE_WEIGHT = 1e-9
_NEVER = 1e30  # the distance to a cluster that cannot be merged with


def consensus(points: Points, partitions: np.ndarray, n_clusters: int) -> np.ndarray:
    """Cut the linkage of ``partitions`` (runs by points) at ``n_clusters`` clusters.

    Points that no partition separates would be merged first, so they start as one group.
    """
    order = np.lexsort(partitions)
    opens_group = np.append(True, np.diff(partitions[:, order]).any(axis=0))
    groups = np.empty(len(points), np.int64)
    groups[order] = np.cumsum(opens_group) - 1
    n_groups = int(opens_group.sum())
    if n_groups <= n_clusters:
        return groups

    # No two points are more than twice as far apart as the first is from its farthest.
    largest = 4 * float(points.squared[points.rows[0], points.rows].max())
    kept, absorbed, heights = _link(
        points.squared,
        points.rows[order],
        np.append(np.flatnonzero(opens_group), len(points)),
        np.ascontiguousarray(partitions[:, order[opens_group]], np.int32),
        TIE_WEIGHT / largest,
        np.empty((n_groups, n_groups)),
    )
    lowest = np.argsort(heights, kind="stable")[: n_groups - n_clusters]
    return _merged(kept[lowest], absorbed[lowest], n_groups)[groups]


@kernel
def _merged(kept: np.ndarray, absorbed: np.ndarray, n_groups: int) -> np.ndarray:
    """Each group's cluster after these merges. Clusters are numbered by their first groups."""
    parents = np.arange(n_groups)
    numbers = np.full(n_groups, -1)
    for merge in range(len(kept)):
        parents[absorbed[merge]] = kept[merge]  # a group is absorbed at most once
    clusters = np.empty(n_groups, np.int64)
    n_clusters = 0
    for group in range(n_groups):
        root = group
        while parents[root] != root:
            root = parents[root]
        if numbers[root] < 0:
            numbers[root] = n_clusters
            n_clusters += 1
        clusters[group] = numbers[root]
    return clusters


@kernel
def _link(
    squared: np.ndarray,
    members: np.ndarray,
    bounds: np.ndarray,
    signatures: np.ndarray,
    tie_weight: float,
    pool: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """All merges, by the nearest-neighbour chain.

    Returns, for each merge, the cluster that is kept, the one that it absorbs, and their distance.

    A cluster's row of dissimilarities is computed when the chain first meets it, and later merges
    are applied to it only when it is read. That avoids updating a column at each merge. The rows
    live in ``pool`` and are reused, so most of its memory is never touched.
    """
    n_groups = len(pool)
    sizes = np.empty(n_groups)
    groups = np.empty(len(members), np.uint32)
    for group in range(n_groups):
        sizes[group] = bounds[group + 1] - bounds[group]
        for position in range(bounds[group], bounds[group + 1]):
            groups[position] = group
    shares = 1 / sizes
    kept = np.empty(n_groups - 1, np.uint32)
    absorbed = np.empty(n_groups - 1, np.uint32)
    heights = np.empty(n_groups - 1)
    weights = np.empty(n_groups - 1)
    slots = np.full(n_groups, -1)  # each cluster's row of the pool, once it has one
    seen = np.zeros(n_groups, np.int64)  # how many merges have been applied to that row
    spare = np.arange(n_groups)  # from n_used on, the free rows of the pool
    n_used = 0
    chain = np.zeros(n_groups + 1, np.int64)
    length = 1

    n_merges = 0
    while n_merges < n_groups - 1:
        tip = chain[length - 1]
        if slots[tip] < 0:
            slots[tip] = spare[n_used]
            n_used += 1
            own = members[bounds[tip] : bounds[tip + 1]]
            _fill_distances(squared, own, members, groups, pool[slots[tip]])
            _add_separation(signatures, tip, shares, tie_weight / len(own), pool[slots[tip]])
        row = pool[slots[tip]]
        _catch_up(row, kept, absorbed, weights, seen[tip], n_merges)
        seen[tip] = n_merges
        nearest = _argmin(row)
        previous = chain[length - 2] if length > 1 else -1
        # The margin keeps rounding from sending the chain round in a circle.
        if previous < 0 or row[nearest] < row[previous] * (1 - 1e-14):
            chain[length] = nearest
            length += 1
            continue

        other = pool[slots[previous]]
        _catch_up(other, kept, absorbed, weights, seen[previous], n_merges)
        weight = sizes[tip] / (sizes[tip] + sizes[previous])
        kept[n_merges] = previous
        absorbed[n_merges] = tip
        heights[n_merges] = row[previous]
        weights[n_merges] = weight
        for group in range(n_groups):
            other[group] += weight * (row[group] - other[group])
        other[previous] = other[tip] = _NEVER
        sizes[previous] += sizes[tip]
        n_merges += 1
        n_used -= 1
        seen[previous] = n_merges
        spare[n_used] = slots[tip]
        length = max(length - 2, 1)  # an emptied chain starts again from the merged cluster
    return kept, absorbed, heights


@kernel
def _fill_distances(
    squared: np.ndarray, own: np.ndarray, members: np.ndarray, groups: np.ndarray, row: np.ndarray
) -> None:
    """The summed squared distance from the rows ``own`` to each group."""
    totals = np.zeros(len(squared), np.float32)
    for member in own:
        source = squared[member]
        for column in range(len(source)):
            totals[column] += source[column]
    for group in range(len(row)):
        row[group] = 0
    for position in range(len(members)):
        row[groups[position]] += totals[np.uint32(members[position])]


@kernel
def _add_separation(
    signatures: np.ndarray, own: int, shares: np.ndarray, tie_weight: float, row: np.ndarray
) -> None:
    """Shrink ``row`` to a tie-breaker, and add the share of runs that part each from ``own``."""
    for group in range(len(row)):
        row[group] *= tie_weight * shares[group]
    each = 1 / len(signatures)
    for run in range(len(signatures)):
        clusters = signatures[run]
        mine = signatures[run, own]
        for group in range(len(row)):
            row[group] += each if clusters[group] != mine else 0.0
    row[own] = _NEVER


@kernel
def _catch_up(
    row: np.ndarray,
    kept: np.ndarray,
    absorbed: np.ndarray,
    weights: np.ndarray,
    start: int,
    stop: int,
) -> None:
    """Apply the merges from ``start`` to ``stop`` to one row of dissimilarities."""
    for merge in range(start, stop):
        row[kept[merge]] += weights[merge] * (row[absorbed[merge]] - row[kept[merge]])
        row[absorbed[merge]] = _NEVER


@kernel
def _argmin(row: np.ndarray) -> int:
    """The position of the least non-negative float, found by its bits since that vectorises."""
    bits = row.view(np.int64)
    least = bits[0]
    where = len(bits)
    for index in range(len(bits)):
        least = min(least, bits[index])
    for index in range(len(bits)):
        where = min(where, index if bits[index] == least else len(bits))
    return where
