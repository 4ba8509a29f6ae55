"""An exact active-set solver for the lasso that ``reconstruction`` states.

With G the Gram matrix, the correlations of row i's residual are c = Gᵢ − Gw. The weights are
optimal when cⱼ = λ·sign(wⱼ) wherever wⱼ ≠ 0 (the active rows A) and |cⱼ| ≤ λ elsewhere. We keep the
first condition true and bring in rows that violate the second, one by one. This is the dual
method of Goldfarb and Idnani (1983); the objective falls at every step, so it ends.
"""

import numpy as np
from scipy import sparse

from sence_bench.solvers.jit import kernel

# Looking at all rows is the costly part, so each look draws up a shortlist for many steps.
_SHORTLIST = 64
_MAX_LOOKS = 1000
_TOL = 1e-5  # well above the error of the float32 shortlists
# A row with less than this share of its squared norm outside the active rows' span is in it.
_DEPENDENT = 1e-11
_NEGLIGIBLE = 1e-12


def exact_weights(Z: np.ndarray, penalties: np.ndarray) -> tuple[sparse.csr_array, int]:
    """The weights, and the number of rows that did not reach their optimum."""
    gram = Z @ Z.T
    # Scaling the whole problem changes no weight, and keeps float32 from overflowing.
    scale = gram.diagonal().max() or 1.0
    gram /= scale
    rough_gram = gram.astype(np.float32)
    factor = np.empty((min(Z.shape) + 1,) * 2)
    rows = []
    for row, penalty in enumerate(penalties / scale):
        active, values, converged = _lasso_row(gram, rough_gram, row, penalty, _TOL, factor)
        rows.append((active.copy(), values.copy(), converged))
    columns, values, converged = zip(*rows, strict=True)
    starts = np.cumsum([0, *map(len, columns)])
    weights = sparse.csr_array((np.hstack(values), np.hstack(columns), starts), gram.shape)
    return _shared_among_duplicates(weights, Z), converged.count(False)


def _shared_among_duplicates(weights: sparse.csr_array, Z: np.ndarray) -> sparse.csr_array:
    """Share each weight evenly among equal rows, as ADMM does. Any split is optimal."""
    _, group, sizes = np.unique(Z, axis=0, return_inverse=True, return_counts=True)
    group = group.ravel()
    members = sparse.csr_array((np.ones(len(Z)), (np.arange(len(Z)), group)))
    totals = (weights @ members).tocoo()
    totals.data /= sizes[totals.col] - (totals.col == group[totals.row])
    shared = totals.tocsr() @ members.T
    return sparse.csr_array(shared - sparse.diags_array(shared.diagonal()))


@kernel
def _lasso_row(
    gram: np.ndarray,
    rough_gram: np.ndarray,
    row: int,
    penalty: float,
    tol: float,
    factor: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, bool]:
    """The active rows, their weights, and whether every |cⱼ| ≤ (1 + ``tol``)·``penalty``.

    ``rough_gram`` is ``gram`` in float32, and serves only to draw up shortlists. ``factor`` is
    square scratch space, larger than the rank, for the upper Cholesky factor of G_AA.
    """
    active = np.empty(len(factor), np.int64)
    weights = np.empty(len(factor))
    signs = np.empty(len(factor))  # of the correlations: a weight may pass through exactly 0
    cross = np.empty((len(factor), _SHORTLIST))  # G between the active rows and the shortlist
    size = 0
    for _ in range(_MAX_LOOKS):
        shortlist = _violators(rough_gram, row, active[:size], weights[:size], penalty)
        for slot in range(size):
            _gather(gram[active[slot]], shortlist, cross[slot])
        targets = gram[row][shortlist]
        waiting = np.ones(len(shortlist), np.bool_)
        while True:
            pick, correlation = _strongest(targets, cross, weights[:size], waiting)
            if abs(correlation) <= (1 + tol) * penalty:
                break
            waiting[pick] = False
            entering = shortlist[pick]
            size, weight = _make_room(
                factor, cross, active, weights, signs, size, pick, gram[entering, entering],
                abs(correlation) - penalty, np.sign(correlation),
            )  # fmt: skip
            if weight == 0:
                return active[:size], weights[:size], False
            active[size] = entering
            weights[size] = weight
            signs[size] = np.sign(correlation)
            _gather(gram[entering], shortlist, cross[size])
            size += 1
        if waiting.all():
            return active[:size], weights[:size], True
    return active[:size], weights[:size], False


@kernel
def _violators(
    gram: np.ndarray, row: int, active: np.ndarray, weights: np.ndarray, penalty: float
) -> np.ndarray:
    """The inactive rows with the largest |c|, among those above ``penalty``."""
    correlations = gram[row].copy()
    for slot in range(len(active)):
        products = gram[active[slot]]
        weight = np.float32(weights[slot])
        for other in range(len(correlations)):
            correlations[other] -= weight * products[other]
    correlations[active] = 0
    correlations[row] = 0
    largest = np.full(_SHORTLIST, penalty)
    rows = np.full(_SHORTLIST, -1)
    for other in range(len(correlations)):
        strength = abs(correlations[other])
        place = _SHORTLIST - 1
        if strength > largest[place]:
            while place > 0 and strength > largest[place - 1]:
                largest[place] = largest[place - 1]
                rows[place] = rows[place - 1]
                place -= 1
            largest[place] = strength
            rows[place] = other
    return rows[rows >= 0]


@kernel
def _gather(products: np.ndarray, shortlist: np.ndarray, out: np.ndarray) -> None:
    for place in range(len(shortlist)):
        out[place] = products[shortlist[place]]


@kernel
def _strongest(
    targets: np.ndarray, cross: np.ndarray, weights: np.ndarray, waiting: np.ndarray
) -> tuple[int, float]:
    """The place on the shortlist of the waiting row with the largest |c|, and its c."""
    correlations = targets.copy()
    for slot in range(len(weights)):
        weight = weights[slot]
        for place in range(len(correlations)):
            correlations[place] -= weight * cross[slot, place]
    pick = -1
    strongest = 0.0
    for place in range(len(correlations)):
        if waiting[place] and abs(correlations[place]) > abs(strongest):
            pick = place
            strongest = correlations[place]
    return pick, strongest


@kernel
def _make_room(
    factor: np.ndarray,
    cross: np.ndarray,
    active: np.ndarray,
    weights: np.ndarray,
    signs: np.ndarray,
    size: int,
    pick: int,
    squared_norm: float,
    excess: float,
    sign: float,
) -> tuple[int, float]:
    """Grow the weight of row j until |cⱼ| has fallen by ``excess``, and extend ``factor`` by it.

    A step t in wⱼ leaves the active correlations as they are if w_A moves by −t·G_AA⁻¹G_Aj. It
    lowers |cⱼ| by t times the squared distance of row j from the active rows' span. An active row
    whose weight reaches 0 on the way leaves. Returns the number of rows that stay and wⱼ, which is
    0 if rounding left no step to take.
    """
    column = cross[:size, pick].copy()
    _solve_transposed(factor, column)
    grown = 0.0
    while True:
        outside = squared_norm - np.sum(column[:size] ** 2)
        independent = outside > _DEPENDENT * squared_norm and size + 1 < len(factor)
        step = excess / outside if independent else np.inf
        leaving = -1
        direction = _solve(factor, column[:size])
        for slot in range(size):
            rate = sign * signs[slot] * direction[slot]
            room = max(signs[slot] * weights[slot], 0)
            if rate > _NEGLIGIBLE and room < step * rate:
                step = room / rate
                leaving = slot
        if step == np.inf:
            return size, 0.0
        for slot in range(size):
            weights[slot] -= sign * step * direction[slot]
        grown += step
        if leaving < 0:
            for slot in range(size):
                factor[slot, size] = column[slot]
            factor[size, size] = np.sqrt(outside)
            return size, sign * grown
        excess = max(excess - step * outside, 0.0)
        _delete_from_factor(factor, column, size, leaving)
        size -= 1
        for slot in range(leaving, size):
            active[slot] = active[slot + 1]
            weights[slot] = weights[slot + 1]
            signs[slot] = signs[slot + 1]
            _copy(cross[slot + 1], cross[slot])


@kernel
def _solve_transposed(factor: np.ndarray, values: np.ndarray) -> None:
    """values ← factor⁻ᵀ values."""
    size = np.uint64(len(values))  # unsigned indices need no wrap-around, so the loops vectorise
    for i in range(len(values)):
        value = values[i] = values[i] / factor[i, i]
        for j in range(np.uint64(i + 1), size):
            values[j] -= value * factor[i, j]


@kernel
def _solve(factor: np.ndarray, values: np.ndarray) -> np.ndarray:
    """factor⁻¹ values."""
    solution = np.empty(len(values))
    size = np.uint64(len(values))
    for i in range(len(values) - 1, -1, -1):
        total = 0.0
        for j in range(np.uint64(i + 1), size):
            total += factor[i, j] * solution[j]
        solution[i] = (values[i] - total) / factor[i, i]
    return solution


@kernel
def _delete_from_factor(factor: np.ndarray, column: np.ndarray, size: int, slot: int) -> None:
    """Take out a column and restore the triangle by Givens rotations, of ``column`` as well."""
    for i in range(size):
        first = max(slot, i - 1)
        _copy(factor[i, first + 1 : size], factor[i, first : size - 1])
    for i in range(slot, size - 1):
        upper = factor[i, i : size - 1]
        lower = factor[i + 1, i : size - 1]
        length = np.sqrt(upper[0] ** 2 + lower[0] ** 2)
        cos = upper[0] / length
        sin = lower[0] / length
        for j in range(len(upper)):
            upper[j], lower[j] = cos * upper[j] + sin * lower[j], cos * lower[j] - sin * upper[j]
        above = column[i]
        below = column[i + 1]
        column[i] = cos * above + sin * below
        column[i + 1] = cos * below - sin * above


@kernel
def _copy(source: np.ndarray, target: np.ndarray) -> None:
    for j in range(len(source)):
        target[j] = source[j]
