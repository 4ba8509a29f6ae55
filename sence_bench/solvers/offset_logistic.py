"""Logistic regression that starts from given log-odds, for many rows and a few inputs."""

import numpy as np

_BLOCK = 8192  # rows whose arrays stay in the cache
_MAX_TRIALS = 200
_TOL = 0.01  # stop after a step that is below a tenth of the weights' standard error


def fit_offset_logistic(
    design: np.ndarray,
    y: np.ndarray,
    offset: np.ndarray,
    penalty: float,
    counts: np.ndarray | None = None,
) -> np.ndarray:
    """The w that minimises ½·penalty·‖w‖² + the log-loss of ``offset`` + w·``design``.

    ``design`` is inputs by rows, and ``y`` is boolean. Every weight is penalised, so the minimum
    exists even if ``y`` has one class. Newton's steps are halved until they lower the objective.
    ``counts`` says for how many rows each stands, if the rows are a sample.
    """
    counts = np.ones(len(y)) if counts is None else counts
    weights = np.zeros(len(design))
    step = np.zeros(len(design))
    lowest = np.inf
    for _ in range(_MAX_TRIALS):
        trial = weights - step
        objective, gradient, hessian = _expansion(design, y, offset, counts, penalty, trial)
        if objective > lowest:
            step /= 2
            continue
        weights = trial
        lowest = objective
        step = np.linalg.solve(hessian, gradient)
        if gradient @ step < _TOL:
            return weights - step
    raise ArithmeticError("Newton's method did not converge")


def _expansion(
    design: np.ndarray,
    y: np.ndarray,
    offset: np.ndarray,
    counts: np.ndarray,
    penalty: float,
    weights: np.ndarray,
) -> tuple[float, np.ndarray, np.ndarray]:
    """The objective at ``weights``, with its gradient and Hessian."""
    objective = penalty * (weights @ weights) / 2
    gradient = penalty * weights
    hessian = penalty * np.eye(len(weights))
    for start in range(0, len(y), _BLOCK):
        block = slice(start, start + _BLOCK)
        inputs = design[:, block]
        log_odds = offset[block] + weights @ inputs
        odds = np.exp(-np.abs(log_odds))  # of the less likely class, so that nothing overflows
        likelier = 1 / (1 + odds)
        losses = np.maximum(log_odds, 0) - y[block] * log_odds - np.log(likelier)
        errors = np.where(log_odds > 0, likelier, odds * likelier) - y[block]
        objective += losses @ counts[block]
        gradient += inputs @ (errors * counts[block])
        hessian += (inputs * (odds * likelier**2 * counts[block])) @ inputs.T
    return objective, gradient, hessian
