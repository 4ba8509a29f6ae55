"""Which of an SVM's equally good solutions to take where its optimum is w = 0.

That is common for rare labels. The margins are then only what the solver has left undone, yet
they become the scores. LIBSVM's remainder still ranks the rows better than chance; a more exact
solver's is closer to noise, and changes with the processor.

So we round the hinge's corner over a width δ, half the tolerance. With zᵢ = 1 − yᵢ(w·xᵢ + b), the
optimum is then unique and has αᵢ = C·clip(zᵢ/δ, 0, 1), which meets the hinge's own optimality
conditions to within δ on each side.
"""

import numpy as np

_MAX_STEPS = 60
_MOST_FEATURES = 1000  # with more, a step is costly, and only a tiny C makes w vanish


def rounded_optimum(
    X: np.ndarray, signs: np.ndarray, C: float, width: float
) -> tuple[np.ndarray, float, np.ndarray] | None:
    """w, b and β = y∘α by Newton's method from w = 0; None if that does not arrive."""
    if X.shape[1] > _MOST_FEATURES:
        return None
    design = np.column_stack([X, np.ones(len(X))]) * signs[:, None]
    penalised = np.append(np.ones(X.shape[1]), 0.0)

    def objective(line: np.ndarray) -> tuple[float, np.ndarray]:
        shortfall = 1 - design @ line
        shares = np.clip(shortfall / width, 0, 1)
        return penalised @ line**2 / 2 + C * shares @ (shortfall - width * shares / 2), shares

    line = np.append(np.zeros(X.shape[1]), np.copysign(1 - width / 2, signs.sum()))
    current, shares = objective(line)
    for _ in range(_MAX_STEPS):
        gradient = penalised * line - C * shares @ design
        rounded = design[(shares > 0) & (shares < 1)]
        if not len(rounded):
            return None
        step = np.linalg.solve(np.diag(penalised) + C / width * rounded.T @ rounded, gradient)
        if gradient @ step < 1e-9 * C * width:
            line -= step
            return line[:-1], float(line[-1]), C * signs * objective(line)[1]
        while (trial := objective(line - step))[0] > current and np.abs(step).max() > 1e-16:
            step /= 2
        line, (current, shares) = line - step, trial
    return None
