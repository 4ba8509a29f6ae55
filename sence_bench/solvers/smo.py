"""The compiled steps of the SVM solver. ``svm`` states the problem and the symbols."""

import numpy as np

from sence_bench.solvers.jit import kernel

_ZERO = np.float32(0)
_FAR = np.float32(1e30)
_MIN_CURVATURE = np.float32(1e-12)


@kernel
def fill_gradient(X: np.ndarray, signs: np.ndarray, w: np.ndarray, gradient: np.ndarray) -> None:
    """y − Xw, summed in float64."""
    for row in range(X.shape[0]):
        total = 0.0
        for column in range(X.shape[1]):
            total += X[row, column] * w[column]
        gradient[row] = signs[row] - total


@kernel
def add_rows(X: np.ndarray, rows: np.ndarray, amounts: np.ndarray, w: np.ndarray) -> None:
    """w += Σ amount · row, summed in float64."""
    for position in range(len(rows)):
        row, amount = rows[position], amounts[position]
        if amount != 0:
            for column in range(X.shape[1]):
                w[column] += amount * X[row, column]


@kernel
def bias_interval(
    beta: np.ndarray, lower: np.ndarray, upper: np.ndarray, gradient: np.ndarray
) -> tuple[float, float]:
    """The least and the greatest bias that the optimality conditions allow."""
    least, greatest = -np.inf, np.inf
    for row in range(len(beta)):
        if beta[row] < upper[row]:
            least = max(least, gradient[row])
        if beta[row] > lower[row]:
            greatest = min(greatest, gradient[row])
    return least, greatest


@kernel
def working_set(
    beta: np.ndarray,
    lower: np.ndarray,
    upper: np.ndarray,
    gradient: np.ndarray,
    least: float,
    greatest: float,
    recent: np.ndarray,
    n_violators: int,
) -> np.ndarray:
    """The free rows, the ``recent`` ones, and the worst other violators in each direction."""
    rows, size = np.empty(len(beta), np.int64), 0
    violators, counts = np.empty((2, len(beta)), np.int64), np.zeros(2, np.int64)
    for row in range(len(beta)):
        can_rise, can_fall = beta[row] < upper[row], beta[row] > lower[row]
        if recent[row] or (can_rise and can_fall):
            rows[size], size = row, size + 1
        elif (can_rise and gradient[row] > greatest) or (can_fall and gradient[row] < least):
            direction = int(can_fall)
            violators[direction, counts[direction]] = row
            counts[direction] += 1
    for direction in range(2):
        candidates = violators[direction, : counts[direction]]
        _lowest_first(candidates, gradient, 2.0 * direction - 1, n_violators)
        for row in candidates[:n_violators]:
            rows[size], size = row, size + 1
    return rows[:size]


@kernel
def _lowest_first(rows: np.ndarray, values: np.ndarray, sign: float, count: int) -> None:
    """Quickselect. numba's own ``partition`` takes longer to compile than all else here."""
    low, high = 0, len(rows) - 1
    while low < count <= high:
        pivot, left, right = sign * values[rows[(low + high) // 2]], low, high
        while left <= right:
            while sign * values[rows[left]] < pivot:
                left += 1
            while sign * values[rows[right]] > pivot:
                right -= 1
            if left <= right:
                rows[left], rows[right] = rows[right], rows[left]
                left, right = left + 1, right - 1
        low, high = (low, right) if count < left else (left, high)


@kernel
def _tagged(value: np.float32, index: int, mask: np.int32) -> np.int32:
    """A non-negative float's bits with an index in the lowest: an arg-max that vectorises."""
    return np.int32((np.float32(value).view(np.int32) & ~mask) | np.int32(index))


@kernel
def optimise_pairs(
    products: np.ndarray,
    slots: np.ndarray,
    beta: np.ndarray,
    lower: np.ndarray,
    upper: np.ndarray,
    gradient: np.ndarray,
    tol: float,
    max_steps: int,
) -> int:
    """Second-order SMO (Fan, Chen and Lin 2005) on a working set; changes ``beta`` in place.

    The set's kernel is ``products[slots][:, slots]``. Returns the number of steps.
    """
    size = len(slots)
    padded = (size + 31) // 32 * 32  # whole vectors only; the padding can neither rise nor fall
    mask = np.int32(31)
    while mask < padded:
        mask = np.int32(2 * mask + 1)
    K = np.empty((size, padded), np.float32)
    gathered = np.zeros(size, np.bool_)
    g, diagonal = np.zeros(padded, np.float32), np.zeros(padded, np.float32)
    no_rise, no_fall = np.full(padded, _FAR), np.full(padded, _FAR)
    i = -1
    for t in range(size):
        diagonal[t] = products[slots[t], slots[t]]
        no_rise[t] = _ZERO if beta[t] < upper[t] else _FAR
        no_fall[t] = _ZERO if beta[t] > lower[t] else _FAR
        if beta[t] < upper[t] and (i < 0 or gradient[t] > gradient[i]):
            i = t
        g[t] = gradient[t]

    for n_steps in range(max_steps):
        _gather(products, slots, i, K, gathered)
        g_i, K_ii = g[i], diagonal[i]
        best, widest = np.int32(0), np.int32(0)
        for t in range(padded):
            slope = max(g_i - g[t] - no_fall[t], _ZERO)
            curvature = max(K_ii + diagonal[t] - (K[i, t] + K[i, t]), _MIN_CURVATURE)
            best = max(best, _tagged(slope * slope / curvature, t, mask))
            widest = max(widest, np.float32(slope).view(np.int32))
        if np.int32(widest).view(np.float32) < tol:
            return n_steps
        j = int(best & mask)
        _gather(products, slots, j, K, gathered)

        curvature = max(K_ii + diagonal[j] - (K[i, j] + K[i, j]), _MIN_CURVATURE)
        room_i, room_j = upper[i] - beta[i], beta[j] - lower[j]
        step = min(np.float64((g_i - g[j]) / curvature), room_i, room_j)
        beta[i] = upper[i] if step == room_i else beta[i] + step
        beta[j] = lower[j] if step == room_j else beta[j] - step
        no_rise[i], no_fall[i] = _ZERO if beta[i] < upper[i] else _FAR, _ZERO
        no_fall[j], no_rise[j] = _ZERO if beta[j] > lower[j] else _FAR, _ZERO

        # Only differences of g matter. Measuring it from g_j, which can now rise, keeps it small
        # and makes the largest entry non-negative.
        short_step = np.float32(step)
        origin = g[j] - short_step * (K[i, j] - K[j, j])
        best = np.int32(0)
        for t in range(padded):
            g[t] = (g[t] - origin) - short_step * (K[i, t] - K[j, t])
            best = max(best, _tagged(max(g[t] - no_rise[t], _ZERO), t, mask))
        i = int(best & mask) if best > mask else j
    return max_steps


@kernel
def _gather(
    products: np.ndarray, slots: np.ndarray, row: int, K: np.ndarray, gathered: np.ndarray
) -> None:
    if not gathered[row]:
        gathered[row] = True
        source = slots[row]
        for t in range(len(slots)):
            K[row, t] = products[source, slots[t]]
        for t in range(len(slots), K.shape[1]):
            K[row, t] = 0
