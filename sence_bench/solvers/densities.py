"""A mixture's Gaussian log densities, exact only where a point's cluster is in doubt.

Most points belong wholly to one component, and go on doing so from one round of EM to the next.
Bounds on their densities prove that, and cost far less than the densities.

Let N be a component's total responsibility and h(x, x′) = (1 + zᵀΣ⁻¹z′)/N. That is x̃ᵀT⁻¹x̃′ for
x̃ = (x, 1) and T = Σ γₐx̃ₐx̃ₐᵀ + λN·diag(I, 0). In a round, a few responsibilities change much.
Let T₀ be the new T without those changes Δₐ. By Woodbury's identity,

    h(x, x) = h₀(x, x) − vᵀ(sign(Δ) − V)⁻¹v,    vₐ = √|Δₐ| h(xₐ, x),    V_ab = vₐ(x_b) √|Δ_b|.

What is left gives (1 − ε₋)·T_old ⪯ T₀ ⪯ (1 + ε₊)·T_old, where ε₊ is the relative growth of N plus
Σ Δₐ h_old(xₐ, xₐ) over the small gains, and ε₋ is the same for losses. So h₀ lies between
h_old/(1 + ε₊) and h_old/(1 − ε₋), and both bounds carry over to the new round.
"""

from dataclasses import dataclass

import numpy as np

from sence_bench.solvers.distances import Points
from sence_bench.solvers.gaussian import ByFeatures, ByMembers, Gaussian, fill_small
from sence_bench.solvers.jit import kernel

_FEW_MEMBERS = 24
_SMALL_CHANGES = 0.01  # the most that they may add to ε₊ + ε₋; more gives looser bounds
_OVERHEAD = 5e7  # the fixed cost of a component's bounds, in multiplications


@dataclass(frozen=True)
class _Step:
    """A component's move: the large changes Δ at ``movers``, and the factors 1/(1 ± ε)."""

    component: int
    old: Gaussian
    movers: np.ndarray
    changes: np.ndarray
    least: float
    most: float


class Densities:
    """log N(xᵢ | μⱼ, Σⱼ) + ½ d log 2πλ lies between ``values - slack`` and ``values``, at [j, i].

    ``features`` holds the points' centred coordinates in float32. With no more points than
    features it should be None: then no step depends on d.
    """

    def __init__(
        self, points: Points, features: np.ndarray | None, ridge: float, n_components: int
    ) -> None:
        self._points = points
        self._features = features
        self._ridge = ridge
        self._large: dict[int, Gaussian] = {}
        self._bounded: set[int] = set()
        self.values = np.empty((n_components, len(points)), np.float32)
        self.slack = np.zeros_like(self.values)

    def refit(
        self, components: np.ndarray, bounds: np.ndarray, members: np.ndarray, shares: np.ndarray
    ) -> None:
        """Equations 12 and 13 for ``components``, from responsibilities in CSR form."""
        few = np.diff(bounds)[components] <= _FEW_MEMBERS
        squared = self._points.squared
        rows = self._points.rows
        fill_small(
            squared, rows, components[few], bounds, members, shares, self._ridge, self.values
        )
        for component in self._bounded.intersection(components[few].tolist()):
            self._mark_exact(component)
        for component in self._large.keys() & components[few].tolist():
            del self._large[component]

        for component in components[~few].tolist():
            span = slice(*bounds[component : component + 2])
            own_shares = np.zeros(len(rows))
            own_shares[members[span]] = shares[span]
            old = self._large.get(component)
            self._large[component] = self._fit(own_shares, old)
            if old is not None and (step := self._plan_step(component, old)):
                self._carry_bounds(step)
            else:
                self._evaluate_everywhere(component)

    def tighten(self, joint: np.ndarray, reach: float) -> float:
        """Make ``joint`` (the values plus other terms) exact where a responsibility needs it.

        A component's value at a point does not matter if it is over ``reach`` below the best value
        there. Where only one component can own a point, its value matters only to the likelihood.
        Those values stay upper bounds, and the sum by which they are too high is returned.
        """
        if not self._bounded:
            return 0.0
        floor, n_claims = _claims(joint, self.slack, reach)
        excess = 0.0
        for component in sorted(self._bounded):
            gaussian = self._large[component]
            values = self.values[component]
            slack = self.slack[component]
            queries = _contested(joint[component], slack, gaussian.shares, floor, n_claims)
            if len(queries):
                exact = -0.5 * (gaussian.mahalanobis(queries) + gaussian.log_determinant)
                joint[component, queries] += exact - values[queries]
                values[queries] = exact
                slack[queries] = 0
            if joint[component, 0] > -np.inf:  # else the component has lost its last member
                spread = gaussian.summed_mahalanobis() + gaussian.total * gaussian.log_determinant
                excess += gaussian.shares @ values + 0.5 * spread
        return excess

    def _fit(self, shares: np.ndarray, old: Gaussian | None) -> Gaussian:
        if self._features is not None and np.count_nonzero(shares) > self._features.shape[1]:
            return ByFeatures(self._features, shares, self._ridge, old)
        return ByMembers(self._points, shares, self._ridge)

    def _evaluate_everywhere(self, component: int) -> None:
        gaussian = self._large[component]
        self.values[component] = -0.5 * (gaussian.mahalanobis() + gaussian.log_determinant)
        self._mark_exact(component)

    def _mark_exact(self, component: int) -> None:
        self.slack[component] = 0
        self._bounded.discard(component)

    def _plan_step(self, component: int, old: Gaussian) -> _Step | None:
        """How to carry a component's bounds on, or None if they would be too loose or costly."""
        new = self._large[component]
        n_points = len(self._points)
        saving = 0.7 * n_points * new.width**2 - _OVERHEAD
        if saving <= 0:
            return None
        moved = np.flatnonzero(new.shares != old.shares)
        changes = new.shares[moved] - old.shares[moved]
        lowest = self.values[component, moved] - self.slack[component, moved]
        effects = changes * (1 - 2 * lowest - old.log_determinant) / old.total
        order = np.argsort(np.abs(effects))
        n_small = np.searchsorted(np.cumsum(np.abs(effects[order])), _SMALL_CHANGES)
        small = effects[order[:n_small]]
        large = order[n_small:]
        growth = new.total / old.total
        if 2 * n_points * len(large) * (new.width + len(large)) > saving or growth < 0.5:
            return None
        least = 1 / (max(growth, 1) + small[small > 0].sum())
        most = 1 / (min(growth, 1) + small[small < 0].sum())
        return _Step(component, old, moved[large], changes[large], least, most)

    def _carry_bounds(self, step: _Step) -> None:
        new = self._large[step.component]
        drop = np.zeros(len(self._points), np.float32)
        if len(step.movers):
            roots = np.sqrt(np.abs(step.changes))
            v = (1 + new.products(step.movers)) * (roots / new.total).astype(np.float32)[:, None]
            middle = np.linalg.inv(np.diag(np.sign(step.changes)) - v[:, step.movers] * roots)
            if np.abs(middle).max() > 50:  # rounding could then undo the bounds
                self._evaluate_everywhere(step.component)
                return
            drop = np.einsum("ij,ij->j", middle.astype(np.float32) @ v, v)
        _move_bounds(
            self.values[step.component],
            self.slack[step.component],
            drop,
            (step.old.total, step.old.log_determinant, new.total, new.log_determinant),
            (step.least, step.most),
        )
        self._bounded.add(step.component)


@kernel
def _move_bounds(
    values: np.ndarray,
    slack: np.ndarray,
    drop: np.ndarray,
    fits: tuple[float, float, float, float],
    factors: tuple[float, float],
) -> None:
    old_total, old_determinant, total, determinant = fits
    for point in range(len(values)):
        near = (1 - 2 * values[point] - old_determinant) / old_total
        far = near + 2 * slack[point] / old_total
        near = near * factors[0] - drop[point]
        far = far * factors[1] - drop[point]
        values[point] = -0.5 * (total * near - 1 + determinant)
        slack[point] = 0.5 * total * (far - near) + 0.01  # the 0.01 is for rounding


@kernel
def _claims(joint: np.ndarray, slack: np.ndarray, reach: float) -> tuple[np.ndarray, np.ndarray]:
    """For each point, the least value that could matter, and how many components may reach it."""
    n_points = joint.shape[1]
    floor = np.full(n_points, -np.inf, np.float32)
    n_claims = np.zeros(n_points, np.int32)
    for component in range(len(joint)):
        row = joint[component]
        own = slack[component]
        for point in range(n_points):
            floor[point] = max(floor[point], row[point] - own[point] - np.float32(reach))
    for component in range(len(joint)):
        row = joint[component]
        for point in range(n_points):
            n_claims[point] += row[point] > floor[point]
    return floor, n_claims


@kernel
def _contested(
    joint: np.ndarray,
    slack: np.ndarray,
    shares: np.ndarray,
    floor: np.ndarray,
    n_claims: np.ndarray,
) -> np.ndarray:
    """The points at which a component's density must be computed exactly.

    They are its members and the points that it may gain, except members that no other can claim.
    """
    queries = np.empty(len(joint), np.int64)
    count = 0
    for point in range(len(joint)):
        claimed = joint[point] > floor[point]
        settled = claimed & (n_claims[point] == 1) & (shares[point] == 1)
        queries[count] = point
        count += (claimed | (shares[point] > 0)) & (slack[point] > 0) & (not settled)
    return queries[:count]
