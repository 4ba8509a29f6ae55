"""LIBSVM's linear C-SVC: min ½‖w‖² + C Σ max(0, 1 − yᵢ(w·xᵢ + b)), with b not penalised.

We solve the dual in β = y∘α: maximise y·β − ½‖Xᵀβ‖² with Σβ = 0 and each yᵢβᵢ in [0, C].
Then w = Xᵀβ, and the gradient is g = y − Xw. At the optimum b ≥ gᵢ wherever βᵢ can rise and
b ≤ gᵢ wherever it can fall; like LIBSVM, we stop when that holds to within ``tol``.

Each round computes g exactly from w, and runs SMO in float32 on a working set of rows.
Where SMO is slow, a Newton step in float64 finishes the round.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import blas, lapack
from sklearn.utils.extmath import row_norms

from sence_bench.solvers.jit import kernel

_MAX_ROUNDS = 1000
_FIRST_VIOLATORS = 32
_MOST_VIOLATORS = 1024
_ROUND_PROGRESS = 0.03  # a round ends when the violation has fallen to this share of its start
_FLAT = 5  # w counts as 0 if the margins' standard deviation is below this many times tol
_NEAR = 50  # with a violation below this many times tol, few rows are on the wrong bound
_PATIENCE = 8  # the rounds that SMO may spend on violations that float32 cannot resolve
_MAX_FLAT_STEPS = 60
_MOST_FLAT_FEATURES = 1000  # with more, a step is costly, and only a tiny C makes w vanish
_DAMPING = 1e-10  # relative to the kernel's trace; it makes a singular kernel factorisable
_ZERO = np.float32(0)
_FAR = np.float32(1e30)
_MIN_CURVATURE = np.float32(1e-12)


@dataclass(frozen=True)
class Solution:
    w: np.ndarray
    bias: float
    beta: np.ndarray
    margins: np.ndarray
    n_steps: int
    converged: bool


class Problem:
    """One data set's SVM, to be solved on all rows and then again with some held out."""

    def __init__(self, X: np.ndarray, y: np.ndarray, C: float, tol: float) -> None:
        # Since Σβ = 0, centring changes only the bias. It makes float32 products safe.
        self._centre = X.mean(axis=0, dtype=np.float64)
        self._X = np.subtract(X, self._centre, out=np.empty(X.shape, np.float32))
        self._products = _Products(self._X)
        self._signs = np.where(y, 1.0, -1.0)
        self._C = C
        self._tol = tol
        # What rounding the products to float32 can do to the gradient in one full step.
        self._blur = C * np.finfo(np.float32).eps * float(row_norms(self._X, squared=True).max())

    def solve(self) -> Solution:
        n_samples, n_features = self._X.shape
        nowhere = np.zeros(n_samples, bool)
        solution = self._iterate(np.zeros(n_samples), np.zeros(n_features), nowhere, nowhere)
        return self._settled(solution, nowhere) or solution

    def solve_without(self, held_out: np.ndarray, start: Solution) -> Solution:
        """The optimum for the other rows, which must have both classes, reached from ``start``."""
        if settled := self._settled(start, held_out):
            return settled
        solution = self._continue(start, held_out)
        return self._settled(solution, held_out) or solution

    def _settled(self, near: Solution, held_out: np.ndarray) -> Solution | None:
        """The result of ``_rounded_optimum`` if the margins of ``near`` show w = 0, else None."""
        if near.margins.std() >= _FLAT * self._tol:
            return None
        kept = ~held_out
        found = _rounded_optimum(self._X[kept], self._signs[kept], self._C, self._tol / 2)
        if found is None:
            return None
        beta = np.zeros(len(kept))
        w, bias, beta[kept] = found
        return Solution(w, bias - self._centre @ w, beta, self._X @ w + bias, near.n_steps, True)

    def _continue(self, start: Solution, held_out: np.ndarray) -> Solution:
        """Solve without the ``held_out`` rows, warm-started from the solution for all rows."""
        distance = np.where(held_out, np.inf, np.abs(start.margins - self._signs))
        nearest_first = np.argsort(distance)
        beta = np.where(held_out, 0.0, start.beta)
        # Restore Σβ = 0 at the expense of the rows nearest their margin.
        side = np.sign(beta.sum())
        available = np.maximum(side * beta[nearest_first], 0)
        still_owed = abs(beta.sum()) - (np.cumsum(available) - available)
        beta[nearest_first] -= side * np.clip(still_owed, 0, available)

        w = start.w.copy()
        _add_rows(self._X, np.arange(len(beta)), beta - start.beta, w)
        likely = beta != start.beta
        likely[nearest_first[: 2 * np.count_nonzero(likely)]] = True
        return self._iterate(beta, w, held_out, likely & ~held_out)

    def _iterate(
        self, beta: np.ndarray, w: np.ndarray, held_out: np.ndarray, recent: np.ndarray
    ) -> Solution:
        """Improve ``beta`` and ``w`` in place. The first working set includes ``recent``."""
        bound = np.where(held_out, 0.0, self._C * self._signs)
        lower = np.minimum(bound, 0)
        upper = np.maximum(bound, 0)
        gradient = np.empty(len(beta))
        nowhere = np.zeros(len(beta), bool)
        n_steps = 0
        n_violators = _FIRST_VIOLATORS
        n_blurred = 0
        for n_rounds in range(_MAX_ROUNDS + 1):
            _fill_gradient(self._X, self._signs, w, gradient)
            least, greatest = _bias_interval(beta, lower, upper, gradient)
            converged = least - greatest < self._tol
            if converged or n_rounds == _MAX_ROUNDS:
                break
            blurred = least - greatest < min(self._blur, _NEAR * self._tol)
            if blurred:
                n_blurred += 1
            if blurred and n_blurred > _PATIENCE:
                # SMO only undoes what Newton's step gained, so free the worst violators directly.
                rows = _working_set(beta, lower, upper, gradient, least, greatest, nowhere, 1)
                beta[rows] = self._newton_step(rows, beta[rows], lower[rows], upper[rows], w)
                continue
            # Violators from both directions and the rows that just moved, or the rounds can stall.
            rows = _working_set(beta, lower, upper, gradient, least, greatest, recent, n_violators)
            before = beta[rows]
            moved = beta[rows]
            box = (lower[rows], upper[rows])
            tol = max(0.5 * self._tol, _ROUND_PROGRESS * min(least - greatest, 2))
            n_steps += self._optimise(rows, moved, *box, gradient[rows] - least, w, tol)
            recent = np.zeros(len(beta), bool)
            beta[rows] = moved
            recent[rows] = moved != before
            n_violators = min(n_violators * 3 // 2, _MOST_VIOLATORS)
        free = (beta > lower) & (beta < upper)
        bias = gradient[free].mean() if free.any() else (least + greatest) / 2
        margins = self._signs - gradient + bias
        return Solution(w, float(bias - self._centre @ w), beta, margins, n_steps, converged)

    def _optimise(
        self,
        rows: np.ndarray,
        beta: np.ndarray,
        lower: np.ndarray,
        upper: np.ndarray,
        gradient: np.ndarray,
        w: np.ndarray,
        tol: float,
    ) -> int:
        """One round on ``rows``: SMO, then a Newton step if SMO has already cost as much as one."""
        slots = self._products.slots(rows)
        before = beta.copy()
        n_free = np.count_nonzero((beta > lower) & (beta < upper))
        budget = 500 + 3 * len(rows) + int(n_free) ** 3 // 20_000
        n_steps = _optimise_pairs(
            self._products.matrix, slots, beta, lower, upper, gradient, tol, budget
        )
        _add_rows(self._X, rows, beta - before, w)
        free = (beta > lower) & (beta < upper)
        if n_steps == budget and free.sum() > 2:
            beta[free] = self._newton_step(rows[free], beta[free], lower[free], upper[free], w)
        return n_steps

    def _newton_step(
        self,
        rows: np.ndarray,
        beta: np.ndarray,
        lower: np.ndarray,
        upper: np.ndarray,
        w: np.ndarray,
    ) -> np.ndarray:
        """A better ``beta`` for ``rows``, in float64. ``w`` follows it in place."""
        X = self._X[rows].astype(np.float64)
        moved = _optimise_free(X, beta, lower, upper, self._signs[rows] - X @ w)
        w += (moved - beta) @ X
        return moved


class _Products:
    """The inner products among all rows that have been in a working set so far."""

    def __init__(self, X: np.ndarray) -> None:
        self._X = X
        self._slot = np.full(len(X), -1)
        self._seen = np.empty_like(X)
        self._size = 0
        self.matrix = np.empty((0, 0), np.float32)

    def slots(self, rows: np.ndarray) -> np.ndarray:
        """Where ``rows`` are in ``matrix``, which grows to hold them."""
        new = rows[self._slot[rows] < 0]
        old = self._size
        size = self._size + len(new)
        if size > len(self.matrix):
            capacity = min(max(2 * size, 512), len(self._X))
            larger = np.empty((capacity, capacity), np.float32)
            larger[:old, :old] = self.matrix[:old, :old]
            self.matrix = larger
        if len(new):
            self._seen[old:size] = self._X[new]
            np.matmul(self._seen[old:size], self._seen[:size].T, out=self.matrix[old:size, :size])
            self.matrix[:old, old:size] = self.matrix[old:size, :old].T
            self._slot[new] = np.arange(old, size)
            self._size = size
        return self._slot[rows]


@kernel
def _fill_gradient(X: np.ndarray, signs: np.ndarray, w: np.ndarray, gradient: np.ndarray) -> None:
    """y − Xw, summed in float64."""
    for row in range(X.shape[0]):
        total = 0.0
        for column in range(X.shape[1]):
            total += X[row, column] * w[column]
        gradient[row] = signs[row] - total


@kernel
def _add_rows(X: np.ndarray, rows: np.ndarray, amounts: np.ndarray, w: np.ndarray) -> None:
    """w += Σ amount · row, summed in float64."""
    for position in range(len(rows)):
        row = rows[position]
        amount = amounts[position]
        if amount != 0:
            for column in range(X.shape[1]):
                w[column] += amount * X[row, column]


@kernel
def _bias_interval(
    beta: np.ndarray, lower: np.ndarray, upper: np.ndarray, gradient: np.ndarray
) -> tuple[float, float]:
    """The least and the greatest bias that the optimality conditions allow."""
    least = -np.inf
    greatest = np.inf
    for row in range(len(beta)):
        if beta[row] < upper[row]:
            least = max(least, gradient[row])
        if beta[row] > lower[row]:
            greatest = min(greatest, gradient[row])
    return least, greatest


@kernel
def _working_set(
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
    rows = np.empty(len(beta), np.int64)
    size = 0
    violators = np.empty((2, len(beta)), np.int64)
    counts = np.zeros(2, np.int64)
    for row in range(len(beta)):
        can_rise = beta[row] < upper[row]
        can_fall = beta[row] > lower[row]
        if recent[row] or (can_rise and can_fall):
            rows[size] = row
            size += 1
        elif (can_rise and gradient[row] > greatest) or (can_fall and gradient[row] < least):
            direction = int(can_fall)
            violators[direction, counts[direction]] = row
            counts[direction] += 1
    for direction in range(2):
        candidates = violators[direction, : counts[direction]]
        _lowest_first(candidates, gradient, 2.0 * direction - 1, n_violators)
        for row in candidates[:n_violators]:
            rows[size] = row
            size += 1
    return rows[:size]


@kernel
def _lowest_first(rows: np.ndarray, values: np.ndarray, sign: float, count: int) -> None:
    """Move the ``count`` rows with the lowest ``sign * values`` to the front, by quickselect.

    numba's own ``partition`` would take longer to compile than the rest of this module.
    """
    low = 0
    high = len(rows) - 1
    while low < count <= high:
        pivot = sign * values[rows[(low + high) // 2]]
        left = low
        right = high
        while left <= right:
            while sign * values[rows[left]] < pivot:
                left += 1
            while sign * values[rows[right]] > pivot:
                right -= 1
            if left <= right:
                rows[left], rows[right] = rows[right], rows[left]
                left += 1
                right -= 1
        low, high = (low, right) if count < left else (left, high)


@kernel
def _tagged(value: np.float32, index: int, mask: np.int32) -> np.int32:
    """The bits of a non-negative float, with ``index`` written into the lowest of them.

    The largest such integer holds the index of the largest value, and unlike an arg-max a plain
    maximum vectorises.
    """
    return np.int32((np.float32(value).view(np.int32) & ~mask) | np.int32(index))


@kernel
def _optimise_pairs(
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
    g = np.zeros(padded, np.float32)
    diagonal = np.zeros(padded, np.float32)
    no_rise = np.full(padded, _FAR)
    no_fall = np.full(padded, _FAR)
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
        g_i = g[i]
        K_ii = diagonal[i]
        best = np.int32(0)
        widest = np.int32(0)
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
        room_i = upper[i] - beta[i]
        room_j = beta[j] - lower[j]
        step = min(np.float64((g_i - g[j]) / curvature), room_i, room_j)
        beta[i] = upper[i] if step == room_i else beta[i] + step
        beta[j] = lower[j] if step == room_j else beta[j] - step
        no_rise[i] = _ZERO if beta[i] < upper[i] else _FAR
        no_fall[i] = _ZERO
        no_fall[j] = _ZERO if beta[j] > lower[j] else _FAR
        no_rise[j] = _ZERO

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
    """Copy one row of the working set's kernel into ``K``, the first time that it is needed."""
    if not gathered[row]:
        gathered[row] = True
        source = products[slots[row]]
        target = K[row]
        for t in range(len(slots)):
            target[t] = source[np.uint32(slots[t])]
        for t in range(len(slots), K.shape[1]):
            K[row, t] = 0


def _optimise_free(
    X: np.ndarray, beta: np.ndarray, lower: np.ndarray, upper: np.ndarray, gradient: np.ndarray
) -> np.ndarray:
    """A better ``beta`` with the same sum for the rows ``X``, by Newton's method.

    Distance features are nearly collinear, and SMO then zigzags for thousands of steps. With the
    other rows held at their bounds the dual is a quadratic, which one factorisation solves.
    """
    products = blas.dsyrk(1.0, X.T, trans=1)
    products[np.diag_indices(len(X))] += _DAMPING * products.trace()
    factor, failed = lapack.dpotrf(products, overwrite_a=1, clean=0)
    moved = beta.copy()
    if not failed:  # it fails only if all the rows are zero
        _descend(factor.T, moved, lower, upper, gradient - gradient.mean())
    return moved


@kernel
def _descend(
    factor: np.ndarray, beta: np.ndarray, lower: np.ndarray, upper: np.ndarray, gradient: np.ndarray
) -> None:
    """Step towards the optimum, fixing each row that reaches its bound on the way.

    With K = LLᵀ, the step is L⁻ᵀr, where r is L⁻¹g less its parts along L⁻¹c for each constraint
    c·step = 0: first the sum, then one for each stopped row.
    """
    size = len(beta)
    residual = _forward(factor, gradient, 0)
    normals = np.empty((size, size))
    moving = np.ones(size, np.bool_)
    constraint = np.ones(size)
    first = 0
    for n_stopped in range(size - 1):
        normal = _forward(factor, constraint, first)
        for earlier in range(n_stopped):
            _remove_part(normal, normals[earlier])
        scale = 1 / np.sqrt(_dot(normal, normal))
        for row in range(size):
            normals[n_stopped, row] = scale * normal[row]
        _remove_part(residual, normals[n_stopped])
        step = _backward(factor, residual)

        drift = 0.0
        for row in range(size):
            drift += step[row] / (size - n_stopped) if moving[row] else 0.0
        length = 1.0
        first = -1
        for row in range(size):
            step[row] = step[row] - drift if moving[row] else 0.0
            room = (upper[row] if step[row] > 0 else lower[row]) - beta[row]
            if abs(room) < length * abs(step[row]):
                length = abs(room / step[row])
                first = row
        for row in range(size):
            beta[row] = min(max(beta[row] + length * step[row], lower[row]), upper[row])
            residual[row] *= 1 - length
            constraint[row] = row == first
        if first < 0:
            return
        beta[first] = upper[first] if step[first] > 0 else lower[first]
        moving[first] = False


@kernel
def _dot(a: np.ndarray, b: np.ndarray) -> float:
    total = 0.0
    for index in range(len(a)):
        total += a[index] * b[index]
    return total


@kernel
def _remove_part(vector: np.ndarray, unit: np.ndarray) -> None:
    part = _dot(vector, unit)
    for index in range(len(vector)):
        vector[index] -= part * unit[index]


@kernel
def _forward(factor: np.ndarray, right: np.ndarray, first: int) -> np.ndarray:
    """L⁻¹ right, where ``right`` is zero before ``first``."""
    result = np.zeros(len(right))
    for row in range(first, len(right)):
        known = _dot(factor[row, first:row], result[first:row])
        result[row] = (right[row] - known) / factor[row, row]
    return result


@kernel
def _backward(factor: np.ndarray, right: np.ndarray) -> np.ndarray:
    """L⁻ᵀ right."""
    result = right.copy()
    for row in range(len(right) - 1, -1, -1):
        value = result[row] = result[row] / factor[row, row]
        for column in range(row):
            result[column] -= value * factor[row, column]
    return result


def _rounded_optimum(
    X: np.ndarray, signs: np.ndarray, C: float, width: float
) -> tuple[np.ndarray, float, np.ndarray] | None:
    """w, b and β = y∘α where the optimum is w = 0, or None if Newton's method does not arrive.

    That optimum is common for rare labels. The margins are then only the solver's remaining error,
    yet they become the scores. LIBSVM's error still ranks the rows better than chance; a more exact
    solver's is closer to noise, and changes with the processor.

    So we round the hinge's corner over a ``width`` δ. With zᵢ = 1 − yᵢ(w·xᵢ + b), the optimum is
    then unique and has αᵢ = C·clip(zᵢ/δ, 0, 1), which meets the hinge's own optimality conditions
    to within δ on each side.
    """
    if X.shape[1] > _MOST_FLAT_FEATURES:
        return None
    design = np.column_stack([X, np.ones(len(X))]) * signs[:, None]
    penalised = np.append(np.ones(X.shape[1]), 0.0)

    def objective(coef: np.ndarray) -> tuple[float, np.ndarray]:
        shortfall = 1 - design @ coef
        shares = np.clip(shortfall / width, 0, 1)
        return penalised @ coef**2 / 2 + C * shares @ (shortfall - width * shares / 2), shares

    coef = np.append(np.zeros(X.shape[1]), np.copysign(1 - width / 2, signs.sum()))
    current, shares = objective(coef)
    for _ in range(_MAX_FLAT_STEPS):
        gradient = penalised * coef - C * shares @ design
        rounded = design[(shares > 0) & (shares < 1)]
        if not len(rounded):
            return None
        step = np.linalg.solve(np.diag(penalised) + C / width * rounded.T @ rounded, gradient)
        if gradient @ step < 1e-9 * C * width:
            coef -= step
            return coef[:-1], float(coef[-1]), C * signs * objective(coef)[1]
        trial = objective(coef - step)
        while trial[0] > current and np.abs(step).max() > 1e-16:
            step /= 2
            trial = objective(coef - step)
        coef = coef - step
        current, shares = trial
    return None
