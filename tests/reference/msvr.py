"""Multi-output SVR by the published method (IRWLS), and by a general constrained solver."""

import numpy as np
from scipy.optimize import minimize
from scipy.spatial.distance import cdist, pdist


def kernel_matrix(queries, X):
    return np.exp(-cdist(queries, X, "sqeuclidean") / (2 * pdist(X).mean() ** 2))


def objective(K, T, A, b, C1, C2, C3, epsilon=0.0):
    P = K @ A + b
    errors = np.maximum(np.linalg.norm(T - P, axis=1) - epsilon, 0)
    wrong_sign, too_many = np.maximum(-np.sign(T) * P, 0), np.maximum(P.sum(axis=1), 0)
    hinges = C2 * wrong_sign.sum() + C3 * too_many.sum()
    return np.trace(A.T @ K @ A) / 2 + C1 * (errors**2).sum() + hinges


def irwls(K, T, C1, C2, C3, epsilon=0.001):
    """A, b and the objective after each round."""
    Y, A, b = np.sign(T), np.zeros(T.shape), np.zeros(T.shape[1])
    history = [objective(K, T, A, b, C1, C2, C3, epsilon)]
    for _ in range(100):
        P = K @ A + b
        u = np.linalg.norm(T - P, axis=1)
        if not (S := u > epsilon).any():
            break
        slack = u[S] / (2 * C1 * (u[S] - epsilon))
        G = C2 * Y * (Y * P < 0) - C3 * (P.sum(axis=1, keepdims=True) > 0)
        ones = np.ones((S.sum(), 1))
        system = np.block([[K[S][:, S] + np.diag(slack), ones], [ones.T, 0]])
        right = T[S] + slack[:, None] * G[S] - K[S][:, ~S] @ G[~S]
        solution = np.linalg.solve(system, np.vstack([right, -G[~S].sum(axis=0)]))
        new_A = G.copy()
        new_A[S] = solution[:-1]
        for step in 10.0 ** -np.arange(17):
            trial = A + step * (new_A - A), b + step * (solution[-1] - b)
            if (value := objective(K, T, *trial, C1, C2, C3, epsilon)) <= history[-1]:
                break
        else:
            break
        A, b = trial
        history.append(value)
        if history[-2] - value < 1e-5 * history[-2]:
            break
    return A, b, history


def least_objective(K, T, C1, C2, C3):
    """The optimum at ε = 0, with a slack variable for each hinge."""
    n, q = T.shape

    def parts(x):
        A, b, sign_slack, count_slack = np.split(x, np.cumsum([n * q, q, n * q]))
        return A.reshape(n, q), K @ A.reshape(n, q) + b, sign_slack, count_slack

    def value(x):
        A, P, sign_slack, count_slack = parts(x)
        smooth = np.trace(A.T @ K @ A) / 2 + C1 * ((T - P) ** 2).sum()
        return smooth + C2 * sign_slack.sum() + C3 * count_slack.sum()

    def margins(x):
        _, P, sign_slack, count_slack = parts(x)
        covered = [sign_slack + (np.sign(T) * P).ravel(), count_slack - P.sum(axis=1)]
        return np.concatenate([*covered, sign_slack, count_slack])

    constraints, options = {"type": "ineq", "fun": margins}, {"maxiter": 1000, "ftol": 1e-10}
    start = np.zeros(2 * n * q + q + n)
    return minimize(value, start, method="SLSQP", constraints=constraints, options=options).fun
