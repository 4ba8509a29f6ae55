"""Lloyd's k-means from squared distances alone.

For each cluster we keep every point's summed squared distance to its members. That gives the
distances to the centres (see ``distances``), and a step updates it only for the points that moved.
"""

import numpy as np

from sence_bench.solvers.distances import Points
from sence_bench.solvers.jit import kernel

MAX_STEPS = 100  # as in MATLAB's kmeans, which the papers use


def kmeans(
    points: Points, n_clusters: int, rng: np.random.Generator, n_runs: int = 1
) -> np.ndarray:
    """Independent partitions from k-means++ seeds, runs by points.

    There are fewer than ``n_clusters`` clusters only if there are fewer distinct points.
    """
    if n_clusters == 1:
        return np.zeros((n_runs, len(points)), np.int64)
    starts = [_seed(points.squared, points.rows, rng.random(n_clusters)) for _ in range(n_runs)]
    return lloyd(points, np.array(starts))


def lloyd(points: Points, starts: np.ndarray) -> np.ndarray:
    """Improve each row of ``starts``, a partition with no empty cluster, until no point moves."""
    partitions = starts.copy()
    sums = np.zeros((len(starts), starts.max() + 1, len(points.squared)), np.float32)
    _fill_sums(points.squared, points.rows, partitions, sums)
    for clusters, own_sums in zip(partitions, sums, strict=True):
        _iterate(points.squared, points.rows, clusters, own_sums[: clusters.max() + 1])
    return partitions


@kernel
def _seed(squared: np.ndarray, rows: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """k-means++: each point's nearest seed, with one uniform draw per seed."""
    n_columns = len(squared)
    nearest = np.zeros(n_columns, np.int32)
    gap = np.zeros(n_columns, np.float32)  # stays 0 for the columns that are not points
    for row in rows:
        gap[row] = np.inf
    seed = rows[int(draws[0] * len(rows))]
    for cluster in range(len(draws)):
        source = squared[seed]
        total = 0.0
        for column in range(n_columns):
            nearest[column] = np.int32(cluster) if source[column] < gap[column] else nearest[column]
            gap[column] = min(source[column], gap[column])
            total += gap[column]
        if total == 0 or cluster == len(draws) - 1:
            break
        remaining = draws[cluster + 1] * total
        for column in range(n_columns):
            if gap[column] > 0:
                seed = column
                remaining -= gap[column]
                if remaining < 0:
                    break
    clusters = np.empty(len(rows), np.int64)
    for point in range(len(rows)):
        clusters[point] = nearest[rows[point]]
    return clusters


@kernel
def _fill_sums(
    squared: np.ndarray, rows: np.ndarray, partitions: np.ndarray, sums: np.ndarray
) -> None:
    """Fill the cluster sums of all runs in one pass, since reading the matrix is the cost."""
    for point in range(len(rows)):
        source = squared[rows[point]]
        for run in range(len(partitions)):
            target = sums[run, partitions[run, point]]
            for column in range(len(source)):
                target[column] += source[column]


@kernel
def _iterate(squared: np.ndarray, rows: np.ndarray, clusters: np.ndarray, sums: np.ndarray) -> None:
    nearest = np.zeros(len(squared), np.int32)
    gap = np.empty(len(squared), np.float32)
    for _ in range(MAX_STEPS):
        _find_nearest(rows, clusters, sums, nearest, gap)
        _restart_empty(rows, len(sums), nearest, gap)
        settled = True
        for point in range(len(rows)):
            row = rows[point]
            if nearest[row] != clusters[point]:
                source = squared[row]
                left = sums[clusters[point]]
                joined = sums[nearest[row]]
                for column in range(len(source)):
                    left[column] -= source[column]
                    joined[column] += source[column]
                clusters[point] = nearest[row]
                settled = False
        if settled:
            return


@kernel
def _find_nearest(
    rows: np.ndarray, clusters: np.ndarray, sums: np.ndarray, nearest: np.ndarray, gap: np.ndarray
) -> None:
    sizes = np.zeros(len(sums))
    within = np.zeros(len(sums))
    for point in range(len(rows)):
        sizes[clusters[point]] += 1
        within[clusters[point]] += sums[clusters[point], rows[point]]
    for column in range(len(gap)):
        gap[column] = np.inf
    for cluster in range(len(sums)):
        own = sums[cluster]
        share = np.float32(1 / sizes[cluster])
        spread = np.float32(within[cluster] / (2 * sizes[cluster] ** 2))
        for column in range(len(gap)):
            value = own[column] * share - spread
            nearest[column] = np.int32(cluster) if value < gap[column] else nearest[column]
            gap[column] = min(value, gap[column])


@kernel
def _restart_empty(rows: np.ndarray, n_clusters: int, nearest: np.ndarray, gap: np.ndarray) -> None:
    """Give each emptied cluster the point that is farthest from its centre and not alone."""
    sizes = np.zeros(n_clusters, np.int64)
    for row in rows:
        sizes[nearest[row]] += 1
    for cluster in range(n_clusters):
        if sizes[cluster] == 0:
            farthest = -1
            for row in rows:
                if sizes[nearest[row]] > 1 and (farthest < 0 or gap[row] > gap[farthest]):
                    farthest = row
            sizes[nearest[farthest]] -= 1
            nearest[farthest] = cluster
            sizes[cluster] = 1
