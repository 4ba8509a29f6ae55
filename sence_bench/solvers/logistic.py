"""L2 logistic regression without the cost of a library call, for methods that fit thousands.

It minimises ½‖w‖² + C Σ log(1 + exp(−yᵢ(w·xᵢ + b))), as scikit-learn's LogisticRegression does,
by Newton's method with diagonally preconditioned conjugate gradients.
"""

import numpy as np

from sence_bench.solvers.jit import kernel

_MAX_STEPS = 100
_TOL = 1e-9


def fit_logistic(X: np.ndarray, y: np.ndarray, C: float) -> tuple[np.ndarray, float, bool]:
    """w, b and whether they converged, for boolean ``y`` with both classes."""
    # b is not penalised, so centring changes only b. It makes the problem better conditioned.
    centre = X.mean(axis=0)
    design = np.empty((len(X), X.shape[1] + 1))
    np.subtract(X, centre, out=design[:, :-1])
    design[:, -1] = 1
    coef, converged = _newton(design, np.where(y, 1.0, -1.0), 1 / C)
    return coef[:-1], float(coef[-1] - centre @ coef[:-1]), converged


@kernel
def _newton(design: np.ndarray, signs: np.ndarray, penalty: float) -> tuple[np.ndarray, bool]:
    ridge = np.full(design.shape[1], penalty)
    ridge[-1] = 0
    coef = np.zeros(design.shape[1])
    margins = np.zeros(len(signs))
    loss = _loss(margins, coef, ridge)
    for _ in range(_MAX_STEPS):
        wrong = 1 / (1 + np.exp(margins))
        gradient = ridge * coef - (signs * wrong) @ design
        step = _newton_step(design, np.maximum(wrong * (1 - wrong), 1e-12), ridge, gradient)
        promised = gradient @ step
        if promised <= _TOL * loss:
            return coef - step, True
        change = signs * (design @ step)
        length = 1.0
        while length > 1e-10:
            trial = _loss(margins - length * change, coef - length * step, ridge)
            if trial <= loss - 1e-4 * length * promised:
                break
            length /= 2
        coef = coef - length * step
        margins = margins - length * change
        loss = trial
    return coef, False


@kernel
def _loss(margins: np.ndarray, coef: np.ndarray, ridge: np.ndarray) -> float:
    return np.logaddexp(0.0, -margins).sum() + (ridge * coef) @ coef / 2


@kernel
def _newton_step(
    design: np.ndarray, weights: np.ndarray, ridge: np.ndarray, gradient: np.ndarray
) -> np.ndarray:
    """Roughly H⁻¹·gradient, where H = designᵀ·diag(weights)·design + diag(ridge)."""
    diagonal = ridge.copy()
    for row in range(design.shape[0]):
        for column in range(design.shape[1]):
            diagonal[column] += weights[row] * design[row, column] ** 2
    step = np.zeros(len(gradient))
    residual = gradient.copy()
    direction = residual / diagonal
    size = first_size = residual @ direction
    for _ in range(10 * len(gradient)):
        if size <= 1e-3 * first_size:
            break
        product = (weights * (design @ direction)) @ design + ridge * direction
        length = size / (direction @ product)
        step += length * direction
        residual -= length * product
        scaled = residual / diagonal
        last_size = size
        size = residual @ scaled
        direction = scaled + size / last_size * direction
    return step
