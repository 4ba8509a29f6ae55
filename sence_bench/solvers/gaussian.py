"""One full-covariance Gaussian fitted to weighted points, in whichever form is the smaller.

With members xₐ and weights wₐ (Σ wₐ = 1), the mean is μ = Σ wₐxₐ and the covariance is
Σ = λI + AᵀA, where A has the s rows √wₐ(xₐ − μ). With M = I + AAᵀ/λ = LLᵀ, which is s × s,
Woodbury's identity and the determinant lemma give, for z = x − μ,

    zᵀΣ⁻¹z = ‖z‖²/λ − ‖L⁻¹Az/λ‖²        log|Σ/λ| = 2 Σ log Lₐₐ

and Az needs only distances: (xₐ − μ)·z = ½(‖xₐ − μ‖² + ‖z‖² − ‖xₐ − x‖²). So the d × d matrix
Σ/λ = LLᵀ is formed only when s > d, and the cost stops growing with d.

At a member no product is needed, since AΣ⁻¹Aᵀ = I − M⁻¹ gives zₐᵀΣ⁻¹zₐ = (1 − (M⁻¹)ₐₐ)/wₐ.
"""

import numpy as np

from sence_bench.solvers.cholesky import add_square, inverse_factor, times_lower
from sence_bench.solvers.distances import Points
from sence_bench.solvers.jit import kernel

_BLOCK = 768  # points at a time, so that their whitened coordinates stay in cache
_MEMBER_BLOCK = 96  # members at a time, for the same reason
_LEAST_SHARE = 0.5  # a member with at least this responsibility has its distance read from M⁻¹


class Gaussian:
    """The base of both forms of a Gaussian. ``shares`` is its responsibility for each point."""

    def __init__(self, shares: np.ndarray, ridge: float) -> None:
        self.shares = shares
        self.total = float(shares.sum())
        self.members = shares.nonzero()[0]
        self._ridge = ridge

    def mahalanobis(self, queries: np.ndarray | None = None) -> np.ndarray:
        """zᵀΣ⁻¹z at some points, or at all."""
        raise NotImplementedError

    def products(self, queries: np.ndarray) -> np.ndarray:
        """zᵀΣ⁻¹z′, with a row for each of ``queries`` and a column for every point."""
        raise NotImplementedError

    def summed_mahalanobis(self) -> float:
        """Σ γₐ zₐᵀΣ⁻¹zₐ over the members, which is Σγ · tr(I − (LLᵀ)⁻¹) in both forms."""
        return self.total * (self.width - self._diagonal.sum(dtype=np.float64))

    def _factorise(self, matrix: np.ndarray) -> None:
        self.width = len(matrix)
        self._inverse = inverse_factor(matrix, overwrite=True)
        self._diagonal = _squared_norms(self._inverse.T)  # of (LLᵀ)⁻¹
        self.log_determinant = -2 * float(np.log(self._inverse.diagonal()).sum(dtype=np.float64))


class ByMembers(Gaussian):
    """A Gaussian held as an s × s matrix over its s members."""

    def __init__(self, points: Points, shares: np.ndarray, ridge: float) -> None:
        super().__init__(shares, ridge)
        self._points = points
        self._rows = points.rows[self.members]
        self._weights = shares[self.members] / self.total
        self._to_mean, self._scales, inner = _fit(points.squared, self._rows, self._weights, ridge)
        self._factorise(inner.T)

    def mahalanobis(self, queries: np.ndarray | None = None) -> np.ndarray:
        queries = np.arange(len(self.shares)) if queries is None else queries
        result = np.empty(len(self.shares), np.float32)
        result[self.members] = (1 - self._diagonal) / self._weights
        # Dividing by a small weight would magnify the rounding.
        others = queries[self.shares[queries] < _LEAST_SHARE]
        columns = self._points.rows[others]
        white = times_lower(self._inverse, self._projections(columns))
        result[others] = self._to_mean[columns] / self._ridge - np.einsum("ij,ij->j", white, white)
        return result[queries]

    def products(self, queries: np.ndarray) -> np.ndarray:
        squared = self._points.squared
        to_mean = self._to_mean
        columns = self._points.rows[queries]
        white = times_lower(self._inverse, self._projections(columns))
        mixing = times_lower(self._inverse, white, transposed=True).T
        products = (to_mean[columns, None] + to_mean - squared[columns]) / (2 * self._ridge)
        for start in range(0, self.width, _MEMBER_BLOCK):
            block = slice(start, start + _MEMBER_BLOCK)
            projections = _project_all(squared, self._rows[block], to_mean, self._scales[block])
            products -= mixing[:, block] @ projections
        return products.take(self._points.rows, axis=1)

    def _projections(self, columns: np.ndarray) -> np.ndarray:
        return _project(self._points.squared, self._rows, self._to_mean, self._scales, columns)


class ByFeatures(Gaussian):
    """A Gaussian held as a d × d matrix over its centred float32 ``features``.

    If few shares have changed since an ``earlier`` fit, it updates that fit's sums in place.
    """

    def __init__(
        self, features: np.ndarray, shares: np.ndarray, ridge: float, earlier: Gaussian | None
    ) -> None:
        super().__init__(shares, ridge)
        self._features = features
        n_features = features.shape[1]
        self._sum: np.ndarray
        self._scatter: np.ndarray
        if isinstance(earlier, ByFeatures) and (shares != earlier.shares).sum() < len(self.members):
            change = shares - earlier.shares
            self._sum = earlier._sum
            self._scatter = earlier._scatter
        else:
            change = shares
            self._sum = np.zeros(n_features)
            self._scatter = np.zeros((n_features, n_features), np.float32, order="F")
        for sign in (1.0, -1.0):
            rows = np.flatnonzero(sign * change > 0)
            if rows.size:
                weighted = _weighted_rows(features, rows, change, self._sum)
                add_square(sign, weighted.T, self._scatter)
        self._mean = (self._sum / self.total).astype(np.float32)
        covariance = self._scatter * np.float32(1 / (self.total * ridge))
        add_square(-1 / ridge, self._mean[:, None], covariance)
        covariance[np.diag_indices(n_features)] += 1
        self._factorise(covariance)

    def mahalanobis(self, queries: np.ndarray | None = None) -> np.ndarray:
        queries = np.arange(len(self.shares)) if queries is None else queries
        blocks = (queries[start : start + _BLOCK] for start in range(0, len(queries), _BLOCK))
        norms = np.concatenate([_squared_norms(self._whiten(block).T) for block in blocks])
        return norms / np.float32(self._ridge)

    def products(self, queries: np.ndarray) -> np.ndarray:
        directions = times_lower(self._inverse, self._whiten(queries), transposed=True).T
        directions /= self._ridge
        return directions @ self._features.T - (directions @ self._mean)[:, None]

    def _whiten(self, queries: np.ndarray) -> np.ndarray:
        """L⁻¹z, with a column for each query."""
        return times_lower(self._inverse, _centred_rows(self._features, queries, self._mean).T)


@kernel
def _squared_norms(matrix: np.ndarray) -> np.ndarray:
    norms = np.empty(len(matrix), np.float32)
    for row in range(len(matrix)):
        entries = matrix[row]
        total = np.float32(0)
        for column in range(len(entries)):
            total += entries[column] * entries[column]
        norms[row] = total
    return norms


@kernel
def _centred_rows(features: np.ndarray, rows: np.ndarray, mean: np.ndarray) -> np.ndarray:
    centred = np.empty((len(rows), len(mean)), np.float32)
    for position in range(len(rows)):
        source = features[rows[position]]
        target = centred[position]
        for column in range(len(mean)):
            target[column] = source[column] - mean[column]
    return centred


@kernel
def _weighted_rows(
    features: np.ndarray, rows: np.ndarray, change: np.ndarray, total: np.ndarray
) -> np.ndarray:
    """The rows times √|change|; adds the rows times change to ``total``."""
    weighted = np.empty((len(rows), len(total)), np.float32)
    for position in range(len(rows)):
        source = features[rows[position]]
        target = weighted[position]
        weight = change[rows[position]]
        root = np.float32(np.sqrt(abs(weight)))
        for column in range(len(total)):
            target[column] = root * source[column]
            total[column] += weight * source[column]
    return weighted


@kernel
def _fit(
    squared: np.ndarray, rows: np.ndarray, weights: np.ndarray, ridge: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """‖z‖² for every column of ``squared``, √w/2λ, and the upper triangle of M."""
    size = len(rows)
    sums = np.zeros(len(squared))
    inner = np.empty((size, size), np.float32)
    for a in range(size):
        source = squared[rows[a]]
        weight = weights[a]
        target = inner[a]
        for column in range(len(sums)):
            sums[column] += weight * source[column]
        for b in range(a, size):
            target[np.uint32(b)] = source[np.uint32(rows[np.uint32(b)])]
    spread = 0.0
    for a in range(size):
        spread += 0.5 * weights[a] * sums[rows[a]]
    to_mean = np.empty(len(sums), np.float32)
    for column in range(len(sums)):
        to_mean[column] = sums[column] - spread
    own = np.empty(size, np.float32)
    roots = np.empty(size, np.float32)
    scales = np.empty(size, np.float32)
    for a in range(size):
        own[a] = to_mean[rows[a]]
        roots[a] = np.sqrt(weights[a])
        scales[a] = 0.5 * roots[a] / ridge
    for a in range(size):
        target = inner[a, a:]
        later_own = own[a:]
        later_roots = roots[a:]
        mine = own[a]
        scale = scales[a]
        for b in range(len(target)):
            target[b] = scale * later_roots[b] * (mine + later_own[b] - target[b])
        target[0] += 1
    return to_mean, scales, inner


@kernel
def _project(
    squared: np.ndarray,
    rows: np.ndarray,
    to_mean: np.ndarray,
    scales: np.ndarray,
    columns: np.ndarray,
) -> np.ndarray:
    """Az/λ, with one column for each of ``columns``."""
    projections = np.empty((len(rows), len(columns)), np.float32)
    theirs = to_mean[columns]
    places = columns.astype(np.uint32)
    for a in range(len(rows)):
        source = squared[rows[a]]
        target = projections[a]
        scale = scales[a]
        own = to_mean[rows[a]]
        for position in range(len(columns)):
            target[position] = scale * (own + theirs[position] - source[places[position]])
    return projections


@kernel
def _project_all(
    squared: np.ndarray, rows: np.ndarray, to_mean: np.ndarray, scales: np.ndarray
) -> np.ndarray:
    projections = np.empty((len(rows), len(squared)), np.float32)
    for a in range(len(rows)):
        source = squared[rows[a]]
        target = projections[a]
        scale = scales[a]
        own = to_mean[rows[a]]
        for column in range(len(source)):
            target[column] = scale * (own + to_mean[column] - source[column])
    return projections


@kernel
def fill_small(
    squared: np.ndarray,
    rows: np.ndarray,
    components: np.ndarray,
    bounds: np.ndarray,
    members: np.ndarray,
    shares: np.ndarray,
    ridge: float,
    log_densities: np.ndarray,
) -> None:
    """The s × s form for many small components at once, where calling LAPACK would dominate.

    Cholesky's factor Lᵀ and the forward substitution advance together, a row at a time.
    """
    for component in components:
        first = bounds[component]
        size = bounds[component + 1] - bounds[component]
        own = np.empty(size, np.int64)
        weights = np.empty(size)
        total = shares[first : first + size].sum()
        for a in range(size):
            own[a] = rows[members[first + a]]
            weights[a] = shares[first + a] / total
        result, scales, factor = _fit(squared, own, weights, ridge)
        white = _project_all(squared, own, result, scales)
        for column in range(len(result)):
            result[column] *= np.float32(1 / ridge)
        log_determinant = np.float32(0)
        for a in range(size):
            target = white[a]
            for b in range(a):
                source = white[b]
                entry = factor[b, a]
                for c in range(a, size):
                    factor[a, c] -= entry * factor[b, c]
                for column in range(len(target)):
                    target[column] -= entry * source[column]
            log_determinant += np.log(factor[a, a])
            scale = np.float32(1 / np.sqrt(factor[a, a]))
            for c in range(a, size):
                factor[a, c] *= scale
            for column in range(len(target)):
                target[column] *= scale
                result[column] -= target[column] * target[column]
        densities = log_densities[component]
        for point in range(len(rows)):
            densities[point] = np.float32(-0.5) * (result[np.uint32(rows[point])] + log_determinant)
