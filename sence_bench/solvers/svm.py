"""LIBSVM's linear C-SVC: min ½‖w‖² + C Σ max(0, 1 − yᵢ(w·xᵢ + b)), with b not penalised.

We solve the dual in β = y∘α: maximise y·β − ½‖Xᵀβ‖² with Σβ = 0 and each yᵢβᵢ in [0, C].
Then w = Xᵀβ, and the gradient is g = y − Xw. At the optimum b ≥ gᵢ wherever βᵢ can rise and
b ≤ gᵢ wherever it can fall; like LIBSVM, we stop when that holds to within ``tol``.

Each round computes g exactly from w, and runs SMO in float32 on a working set of rows.
"""

from dataclasses import dataclass

import numpy as np

from sence_bench.solvers import smo
from sence_bench.solvers.svm_flat import rounded_optimum
from sence_bench.solvers.svm_newton import optimise_free

_MAX_ROUNDS = 1000
_FIRST_VIOLATORS, _MOST_VIOLATORS = 32, 1024
_ROUND_PROGRESS = 0.03  # a round ends at this share of the violation that it began with
_FLAT = 5  # margins whose deviation is below so many tolerances say that w = 0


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
        self._C, self._tol = C, tol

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
        """The one solution that ``svm_flat`` picks, if the margins of ``near`` are flat."""
        if near.margins.std() >= _FLAT * self._tol:
            return None
        kept = ~held_out
        found = rounded_optimum(self._X[kept], self._signs[kept], self._C, self._tol / 2)
        if found is None:
            return None
        beta = np.zeros(len(kept))
        w, bias, beta[kept] = found
        return Solution(w, bias - self._centre @ w, beta, self._X @ w + bias, near.n_steps, True)

    def _continue(self, start: Solution, held_out: np.ndarray) -> Solution:
        distance = np.where(held_out, np.inf, np.abs(start.margins - self._signs))
        nearest_first = np.argsort(distance)
        beta = np.where(held_out, 0.0, start.beta)
        # Restore Σβ = 0 at the expense of the rows nearest their margin.
        side = np.sign(beta.sum())
        available = np.maximum(side * beta[nearest_first], 0)
        still_owed = abs(beta.sum()) - (np.cumsum(available) - available)
        beta[nearest_first] -= side * np.clip(still_owed, 0, available)

        w = start.w.copy()
        smo.add_rows(self._X, np.arange(len(beta)), beta - start.beta, w)
        likely = beta != start.beta
        likely[nearest_first[: 2 * np.count_nonzero(likely)]] = True
        return self._iterate(beta, w, held_out, likely & ~held_out)

    def _iterate(
        self, beta: np.ndarray, w: np.ndarray, held_out: np.ndarray, recent: np.ndarray
    ) -> Solution:
        """Improve ``beta`` and ``w`` in place. The first working set includes ``recent``."""
        bound = np.where(held_out, 0.0, self._C * self._signs)
        lower, upper = np.minimum(bound, 0), np.maximum(bound, 0)
        gradient = np.empty(len(beta))
        n_steps, n_violators = 0, _FIRST_VIOLATORS
        for n_rounds in range(_MAX_ROUNDS + 1):
            smo.fill_gradient(self._X, self._signs, w, gradient)
            least, greatest = smo.bias_interval(beta, lower, upper, gradient)
            if (converged := least - greatest < self._tol) or n_rounds == _MAX_ROUNDS:
                break
            # Violators from both directions and the rows that just moved, or the rounds can stall.
            rows = smo.working_set(
                beta, lower, upper, gradient, least, greatest, recent, n_violators
            )
            before, moved, box = beta[rows], beta[rows], (lower[rows], upper[rows])
            tol = max(0.5 * self._tol, _ROUND_PROGRESS * min(least - greatest, 2))
            n_steps += self._optimise(rows, moved, *box, gradient[rows] - least, w, tol)
            recent = np.zeros(len(beta), bool)
            beta[rows], recent[rows] = moved, moved != before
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
        """One round on ``rows``: SMO, and a Newton step once SMO has used up what that costs."""
        slots, before = self._products.slots(rows), beta.copy()
        n_free = np.count_nonzero((beta > lower) & (beta < upper))
        budget = 500 + 3 * len(rows) + int(n_free) ** 3 // 20_000
        n_steps = smo.optimise_pairs(
            self._products.matrix, slots, beta, lower, upper, gradient, tol, budget
        )
        smo.add_rows(self._X, rows, beta - before, w)
        if n_steps == budget and (free := (beta > lower) & (beta < upper)).sum() > 2:
            X, signs = self._X[rows[free]].astype(np.float64), self._signs[rows[free]]
            moved = optimise_free(X, beta[free], lower[free], upper[free], signs - X @ w)
            w += (moved - beta[free]) @ X
            beta[free] = moved
        return n_steps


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
        old, size = self._size, self._size + len(new)
        if size > len(self.matrix):
            capacity = min(max(2 * size, 512), len(self._X))
            larger = np.empty((capacity, capacity), np.float32)
            larger[:old, :old] = self.matrix[:old, :old]
            self.matrix = larger
        if len(new):
            self._seen[old:size] = self._X[new]
            np.matmul(self._seen[old:size], self._seen[:size].T, out=self.matrix[old:size, :size])
            self.matrix[:old, old:size] = self.matrix[old:size, :old].T
            self._slot[new], self._size = np.arange(old, size), size
        return self._slot[rows]
