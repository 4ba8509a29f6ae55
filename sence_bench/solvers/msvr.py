"""Multi-output support vector regression of targets T whose signs are the labels Y.

With the kernel matrix K and the outputs P = KA + 1bᵀ, it minimises

    J = ½ tr(AᵀKA) + C₁ Σᵢ ‖Tᵢ − Pᵢ‖² + C₂ Σᵢⱼ (−YᵢⱼPᵢⱼ)₊ + C₃ Σᵢ (Σⱼ Pᵢⱼ)₊.

The published solver, IRWLS, factorises an n × n matrix in every round, because errors below
ε = 0.001 go free. With ε = 0 one factorisation is enough. Give the hinges multipliers g in [0, C₂]
and h in [0, C₃], and let G = g∘Y − h1ᵀ. What is left is kernel ridge regression of T + G/(2C₁),
and we climb the dual in (g, h) until the duality gap is small.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from sence_bench._utils.errors import InputError

_MAX_STEPS = 5000
_STEPS_PER_CHECK = 10


@dataclass(frozen=True)
class Regression:
    coefficients: np.ndarray  # A
    bias: np.ndarray  # b
    n_iter: int
    converged: bool


def fit_msvr(
    K: np.ndarray, targets: np.ndarray, C1: float, C2: float, C3: float, tol: float = 1e-4
) -> Regression:
    """Minimise J to within the share ``tol`` of its value. ``K`` is overwritten."""
    ridge = _Ridge(K, 1 / (2 * C1))
    signs = np.sign(targets)
    n_labels = targets.shape[1]
    # The multipliers lie side by side, as g and √q·h: in those units one step length suits both.
    root = np.sqrt(n_labels)
    bounds = np.append(np.full(n_labels, C2), root * C3)

    def forces(multipliers: np.ndarray) -> np.ndarray:
        return multipliers[:, :-1] * signs - multipliers[:, -1:] / root

    def violations(outputs: np.ndarray) -> np.ndarray:
        return np.column_stack([-signs * outputs, outputs.sum(axis=1) / root])

    def step(multipliers: np.ndarray) -> np.ndarray:
        outputs = ridge.fit(targets + ridge.penalty * forces(multipliers))[2]
        return np.clip(multipliers + C1 * violations(outputs), 0, bounds)

    multipliers = np.zeros((len(targets), n_labels + 1))
    steps = _accelerated(step, multipliers)
    n_iter = 0
    while True:
        coefficients, bias, outputs = ridge.fit(targets + ridge.penalty * forces(multipliers))
        violation = violations(outputs)
        hinges = np.sum(bounds * np.maximum(violation, 0))
        smooth = np.vdot(coefficients, outputs - bias) / 2 + C1 * np.sum((targets - outputs) ** 2)
        gap = hinges - np.vdot(multipliers, violation)
        converged = bool(gap <= tol * (smooth + hinges) + 1e-12)
        if converged or n_iter >= _MAX_STEPS:
            return Regression(coefficients, bias, n_iter, converged)
        for _ in range(_STEPS_PER_CHECK):
            multipliers = next(steps)
        n_iter += _STEPS_PER_CHECK


def _accelerated(
    step: Callable[[np.ndarray], np.ndarray], start: np.ndarray
) -> Iterator[np.ndarray]:
    """The iterates of FISTA, whose momentum restarts whenever it works against ``step``.

    ``ahead`` is the extrapolated point, and ``pace`` is FISTA's t.
    """
    point = start
    ahead = start
    pace = 1.0
    while True:
        new = step(ahead)
        yield new
        if np.vdot(new - ahead, new - point) < 0:
            pace = 1.0
        next_pace = (1 + np.sqrt(1 + 4 * pace**2)) / 2
        ahead = new + (pace - 1) / next_pace * (new - point)
        point = new
        pace = next_pace


class _Ridge:
    """Kernel ridge regression with an unpenalised bias, for one set of targets after another."""

    def __init__(self, K: np.ndarray, penalty: float) -> None:
        K[np.diag_indices_from(K)] += penalty
        factor, failed = lapack.dpotrf(K.T, overwrite_a=True)
        if failed:
            raise InputError("fit_penalty is too large to solve for these rows; lower it")
        inverse = lapack.dpotri(factor, overwrite_c=True)[0].T
        for row in range(len(inverse)):  # LAPACK fills one triangle
            inverse[row, row + 1 :] = inverse[row + 1 :, row]
        self.penalty = penalty
        self._inverse = inverse
        self._sums = inverse.sum(axis=1)

    def fit(self, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """A, b and P, from (K + penalty·I)A + 1bᵀ = targets and 1ᵀA = 0."""
        bias = self._sums @ targets / self._sums.sum()
        coefficients = self._inverse @ (targets - bias)
        return coefficients, bias, targets - self.penalty * coefficients
