"""Sparse reconstruction and label enrichment, one row or one label at a time."""

import numpy as np
from scipy.optimize import lsq_linear
from sklearn.linear_model import Lasso


def _row_by_row(Z, sparsity, solve):
    W = np.zeros((len(Z), len(Z)))
    for i in range(len(Z)):
        others = np.arange(len(Z)) != i
        A = Z[others].T
        W[i, others] = solve(A, Z[i], sparsity * np.abs(A.T @ Z[i]).max())
    return W


def admm_weights(Z, sparsity=0.01):
    """Scaled ADMM with ρ = 1 and relaxation ½, under Boyd's stopping rule."""

    def solve(A, target, penalty):
        size, norm = A.shape[1], np.linalg.norm
        inverse = np.linalg.inv(A.T @ A + np.eye(size))
        w, u = np.zeros(size), np.zeros(size)
        for _ in range(1000):
            v = inverse @ (A.T @ target + w - u)
            relaxed, previous = 0.5 * v + 0.5 * w, w
            w = np.sign(relaxed + u) * np.maximum(np.abs(relaxed + u) - penalty, 0)
            u = u + relaxed - w
            floor = 1e-4 * np.sqrt(size)
            primal = norm(v - w) < floor + 0.01 * max(norm(v), norm(w))
            if primal and norm(w - previous) < floor + 0.01 * norm(u):
                break
        return w

    return _row_by_row(Z, sparsity, solve)


def lasso_weights(Z, sparsity=0.01):
    def solve(A, target, penalty):
        lasso = Lasso(penalty / len(A), fit_intercept=False, tol=1e-13, max_iter=10**6)
        return lasso.fit(A, target).coef_

    return _row_by_row(Z, sparsity, solve)


def lasso_objectives(Z, W, sparsity=0.01):
    penalties = sparsity * np.abs(Z @ Z.T * (1 - np.eye(len(Z)))).max(axis=1)
    return ((Z - W @ Z) ** 2).sum(axis=1) / 2 + penalties * np.abs(W).sum(axis=1)


def local_weights(X, k):
    W = np.zeros((len(X), len(X)))
    for i, x in enumerate(X):
        near = [j for j in np.argsort(((X - x) ** 2).sum(axis=1), kind="stable") if j != i][:k]
        gram = (X[near] - x) @ (X[near] - x).T
        w = np.linalg.inv(gram + 1e-3 * np.trace(gram) * np.eye(k)).sum(axis=1)
        W[i, near] = w / w.sum()
    return W


def enriched_labels(W, signs, low, high):
    error = np.eye(len(W)) - W
    magnitudes = [
        lsq_linear(error * y, np.zeros(len(W)), (low, high), method="bvls", tol=1e-14).x
        for y in signs.T
    ]
    return signs * np.transpose(magnitudes)
