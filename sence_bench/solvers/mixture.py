"""EM for SENCE's mixture (equations 11 to 15): a Gaussian for the features of each component,
times one multinomial for each base clustering."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sence_bench.solvers.densities import Densities
from sence_bench.solvers.distances import Points
from sence_bench.solvers.jit import kernel

# A smaller responsibility counts as 0, and so does a smaller change in one.
NEGLIGIBLE = 1e-6
# A log posterior this far below the point's best is negligible, even allowing for rounding.
_REACH = 1 - np.log(NEGLIGIBLE)
# λ is at least this share of any squared distance from the centre, or rounding would outweigh it.
_LEAST_RIDGE = 2e-6


class Responsibilities(NamedTuple):
    """Component j has the points ``members[bounds[j]:bounds[j + 1]]``, each by its share."""

    bounds: np.ndarray
    members: np.ndarray
    shares: np.ndarray


@dataclass(frozen=True)
class MixtureFit:
    clusters: np.ndarray
    responsibilities: Responsibilities
    log_likelihood: float
    n_iter: int
    converged: bool


def fit_mixture(
    points: Points,
    features: np.ndarray | None,
    n_features: int,
    start: np.ndarray,
    partitions: np.ndarray,
    reg: float,
    max_iter: int,
    tol: float,
) -> MixtureFit:
    """Alternate M- and E-steps from the hard partition ``start``.

    ``partitions`` holds the base clusterings, runs by points, and may have no runs. ``features``
    holds the points' coordinates; leave it out unless there are more points than features.
    """
    n_points = len(start)
    n_components = int(start.max()) + 1
    if features is None:
        to_centre = points.to_centre()
    else:
        features = np.subtract(
            features, features.mean(axis=0), np.empty(features.shape, np.float32)
        )
        to_centre = np.einsum("ij,ij->i", features, features).astype(float)
    ridge = float(max(reg * to_centre.mean() / n_features, _LEAST_RIDGE * to_centre.max()))
    densities = Densities(points, features, ridge, n_components)
    base = _index(partitions)
    joint = np.empty_like(densities.values)

    clusters = start
    changed = np.arange(n_components)
    gamma = Responsibilities(
        np.append(0, np.bincount(start).cumsum()),
        np.argsort(start, kind="stable"),
        np.ones(n_points),
    )
    log_likelihood = -np.inf
    n_iter = 0
    converged = False
    while n_iter < max_iter and not converged:
        densities.refit(changed, *gamma)
        _fill_joint(densities.values, *gamma, *base, joint)
        excess = densities.tighten(joint, _REACH)
        clusters, total, *posterior = _posterior(joint)
        changed = _changed(*gamma, *posterior)
        gamma = Responsibilities(*posterior)
        previous = log_likelihood
        log_likelihood = (total - excess) / n_points
        n_iter += 1
        converged = bool(abs(log_likelihood - previous) < tol)
    log_likelihood -= 0.5 * n_features * np.log(2 * np.pi * ridge)
    return MixtureFit(clusters, gamma, log_likelihood, n_iter, converged)


def _index(partitions: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The partitions, each one's points sorted by cluster, and where each cluster starts there."""
    n_clusters = partitions.max(initial=0) + 1
    starts = np.zeros((len(partitions), n_clusters + 1), np.int64)
    for run, clusters in enumerate(partitions):
        starts[run, 1:] = np.bincount(clusters, minlength=n_clusters).cumsum()
    return partitions, np.argsort(partitions, axis=1, kind="stable"), starts


@kernel
def _fill_joint(
    log_densities: np.ndarray,
    bounds: np.ndarray,
    members: np.ndarray,
    shares: np.ndarray,
    partitions: np.ndarray,
    by_cluster: np.ndarray,
    cluster_bounds: np.ndarray,
    joint: np.ndarray,
) -> None:
    """The logarithm of equation 11's numerator, with α from equation 14 and v from 15.

    With a pseudo-count of 1/m, v(l) = (1 + m·count(l)) / (m·(total + 1)). So every point gets the
    denominator, and only the base clusters that a component meets add anything to it.
    """
    n_points = joint.shape[1]
    n_clusters = cluster_bounds.shape[1] - 1
    counts = np.zeros(n_clusters)
    for component in range(len(joint)):
        first = bounds[component]
        last = bounds[component + 1]
        row = joint[component]
        if first == last:
            row[:] = -np.inf
            continue
        total = shares[first:last].sum()
        common = np.log(total / n_points) - len(partitions) * np.log(n_clusters * (total + 1))
        source = log_densities[component]
        for point in range(n_points):
            row[point] = source[point] + np.float32(common)
        for run in range(len(partitions)):
            for entry in range(first, last):
                counts[partitions[run, members[entry]]] += shares[entry]
            for entry in range(first, last):
                cluster = partitions[run, members[entry]]
                if counts[cluster] > 0:
                    gain = np.float32(np.log1p(n_clusters * counts[cluster]))
                    for at in range(cluster_bounds[run, cluster], cluster_bounds[run, cluster + 1]):
                        row[np.uint32(by_cluster[run, at])] += gain
                    counts[cluster] = 0


@kernel
def _posterior(joint: np.ndarray) -> tuple[np.ndarray, float, np.ndarray, np.ndarray, np.ndarray]:
    """Equations 16 and 11: hard clusters, the log-likelihood, and the responsibilities."""
    n_components, n_points = joint.shape
    clusters = np.zeros(n_points, np.int32)
    best = np.full(n_points, -np.inf, np.float32)
    for component in range(n_components):
        row = joint[component]
        for point in range(n_points):
            clusters[point] = np.int32(component) if row[point] > best[point] else clusters[point]
            best[point] = max(best[point], row[point])

    cut = np.float32(np.log(NEGLIGIBLE))
    bounds = np.zeros(n_components + 1, np.int64)
    for component in range(n_components):
        row = joint[component]
        count = 0
        for point in range(n_points):
            count += row[point] - best[point] > cut
        bounds[component + 1] = bounds[component] + count
    members = np.empty(bounds[-1], np.int64)
    shares = np.empty(bounds[-1])
    totals = np.zeros(n_points)
    for component in range(n_components):
        row = joint[component]
        entry = bounds[component]
        for point in range(n_points):
            if row[point] - best[point] > cut:
                members[entry] = point
                shares[entry] = np.exp(np.float64(row[point] - best[point]))
                totals[point] += shares[entry]
                entry += 1
    for entry in range(len(members)):
        shares[entry] /= totals[members[entry]]
    log_likelihood = 0.0
    for point in range(n_points):
        log_likelihood += best[point] + np.log(totals[point])
    return clusters, log_likelihood, bounds, members, shares


@kernel
def _changed(
    old_bounds: np.ndarray,
    old_members: np.ndarray,
    old_shares: np.ndarray,
    bounds: np.ndarray,
    members: np.ndarray,
    shares: np.ndarray,
) -> np.ndarray:
    """The components whose Gaussian must be fitted again."""
    changed = np.zeros(len(bounds) - 1, np.bool_)
    for component in range(len(changed)):
        first = bounds[component]
        size = bounds[component + 1] - bounds[component]
        old_first = old_bounds[component]
        if size != old_bounds[component + 1] - old_first:
            changed[component] = size > 0
            continue
        for offset in range(size):
            moved = abs(shares[first + offset] - old_shares[old_first + offset]) > NEGLIGIBLE
            changed[component] |= (
                moved or members[first + offset] != old_members[old_first + offset]
            )
    return np.flatnonzero(changed)
