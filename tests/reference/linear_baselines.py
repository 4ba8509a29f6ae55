"""LLSF, MLSF's parts and WRAP, line by line from their equations."""

import math

import numpy as np
from scipy.linalg import solve_sylvester

EPS = np.finfo(float).eps


def soft(a, t):
    return np.sign(a) * np.maximum(np.abs(a) - t, 0)


def spectral(matrix):
    return np.linalg.norm(matrix, 2)


def cosine_distances(Y):
    columns = [y + EPS for y in Y.T]
    return np.array([[1 - a @ b / math.sqrt((a @ a) * (b @ b)) for b in columns] for a in columns])


def unit_rows(X):
    shifted = [[value + 2.0**-52 for value in row] for row in X]
    return np.array([[value / math.hypot(*row) for value in row] for row in shifted])


def llsf_objective(X, Y, W, alpha, beta):
    coupling = np.trace(W @ cosine_distances(Y) @ W.T)
    return np.sum((X @ W - Y) ** 2) / 2 + alpha / 2 * coupling + beta * np.abs(W).sum()


def llsf(X, Y, alpha, beta, gamma):
    """The weights and the number of steps."""
    G, B, R = X.T @ X, X.T @ Y, cosine_distances(Y)
    L = math.sqrt(2 * spectral(G) ** 2 + 2 * spectral(alpha * R) ** 2)
    W = W_prev = np.linalg.solve(G + gamma * np.eye(len(G)), B)
    t, t_prev, J_prev = 1, 1, 0
    for step in range(1, 101):
        Z = W + (t_prev - 1) / t * (W - W_prev)
        W_prev, W = W, soft(Z - (G @ Z - B + alpha * Z @ R) / L, beta / L)
        t_prev, t = t, (1 + math.sqrt(4 * t * t + 1)) / 2
        J = np.sum((X @ W - Y) ** 2) + alpha * np.trace(W @ R @ W.T) + beta * np.sum(W != 0)
        if abs(J - J_prev) <= 1e-4 or J <= 0:
            return W, step
        J_prev = J
    return W, 100


def admm(X, Z, gamma, rho):
    """The weights and the number of steps."""
    d = X.shape[1]
    V = dual = np.zeros((d, Z.shape[1]))
    for step in range(1, 101):
        Q = np.linalg.solve(X.T @ X + rho * np.eye(d), X.T @ Z + rho * (V - dual)) + dual
        V_old, V = V, soft(Q, gamma / rho)
        dual = Q - V
        floor = 1e-4 * math.sqrt(d)
        primal_ok = spectral(Q - V) < floor + 0.01 * max(spectral(Q), spectral(V))
        if primal_ok and rho * spectral(V - V_old) < floor + 0.01 * rho * spectral(dual):
            return V, step
    return V, 100


def affinity(X, Y, alpha, epsilon):
    rows = [set(np.flatnonzero(y)) for y in Y.T]
    A = np.zeros((len(rows), len(rows)))
    for j, a in enumerate(rows):
        for m, b in enumerate(rows):
            if j != m and a and b:
                gap = np.linalg.norm(X[list(a)].mean(axis=0) - X[list(b)].mean(axis=0))
                value = alpha * len(a & b) / len(a | b) + (1 - alpha) * math.exp(-gap)
                A[j, m] = value if value >= epsilon else 0
    return A


def pattern_code(Y):
    numbers = [sum(int(bit) << place for place, bit in enumerate(row)) for row in Y]
    distinct = sorted(set(numbers))
    return [distinct.index(number) / max(len(distinct) - 1, 1) for number in numbers]


def wrap(X, Y, lambda1, lambda2, lambda3, h):
    """VU, and the objective at the start and after each round. U must keep its full rank."""
    C = Y.T @ Y
    M = np.diag(C.sum(axis=1)) - C
    X, Y = X - X.mean(axis=0), Y - Y.mean(axis=0)
    G, B = X.T @ X, X.T @ Y

    def F(V, U):
        q = U.shape[1]
        pairs = sum(C[j, m] * np.sum((U[:, j] - U[:, m]) ** 2) for j in range(q) for m in range(j))
        smooth = np.sum((X @ V @ U - Y) ** 2) + lambda1 * pairs + lambda2 * np.sum(V**2)
        return smooth / 2 + lambda3 * np.abs(U).sum()

    A, S, T = np.linalg.svd(np.linalg.solve(G + lambda2 * np.eye(len(G)), B))
    V, U = A[:, :h] @ np.diag(S[:h] ** 0.5), np.diag(S[:h] ** 0.5) @ T[:h]
    values = [F(V, U)]
    for _ in range(100):
        inverse = np.linalg.inv(U @ U.T)
        V = solve_sylvester(G, lambda2 * inverse, B @ U.T @ inverse)
        H, E = V.T @ G @ V, V.T @ B
        L = spectral(H) + lambda1 * spectral(M)
        for _ in range(20):
            U = soft(U - (H @ U - E + lambda1 * U @ M) / L, lambda3 / L)
        values.append(F(V, U))
        if values[-2] - values[-1] <= 1e-5 * values[-2]:
            break
    return V @ U, values
