"""LPLC and ML-kNN, one row and one label at a time."""

import numpy as np

from tests.reference.neighbours import nearest_others, ranked_rows


def count(Y, rows, *labels):
    return sum(all(Y[row, label] for label in labels) for row in rows)


def main_parents(Y, i, j, rows):
    k, c_j = len(rows), count(Y, rows, j)
    best, positive, negative = c_j / k, None, None
    for m in (m for m in range(Y.shape[1]) if m != j):
        c_m, c_jm = count(Y, rows, m), count(Y, rows, j, m)
        if Y[i, m]:
            if c_m > 0 and c_jm / c_m >= best:
                best, positive = c_jm / c_m, m
        else:
            best = c_j / k
            if c_m < k and (c_j - c_jm) / (k - c_m) >= best:
                best, negative = (c_j - c_jm) / (k - c_m), m
    return positive, negative


def block_parents(Y, i, j, rows):
    k, c_j = len(rows), count(Y, rows, j)
    positive, negative = [(0.5, -1)], [(0.5, -1)]
    for m in (m for m in range(Y.shape[1]) if m != j):
        c_m, c_jm = count(Y, rows, m), count(Y, rows, j, m)
        if Y[i, m] and c_j + c_m > 0:
            positive.append((c_jm / (c_j + c_m - c_jm), m))
        elif not Y[i, m] and c_m < k:
            negative.append(((c_j - c_jm) / (k - c_m + c_jm), m))
    return tuple(max(found)[1] if max(found)[1] >= 0 else None for found in (positive, negative))


def lplc(X, Y, queries, k, alpha, block, skip_nearest):
    """The scores, with 0 where no neighbour has the label."""
    parents = {}
    for i in range(len(X)):
        rows = ranked_rows(X, X[i])[:k] if block else nearest_others(X, i, k)
        for j in np.flatnonzero(Y[i]):
            parents[i, j] = (block_parents if block else main_parents)(Y, i, j, rows)

    def score(ranked, j):
        rows = ranked[1 : k + 1] if skip_nearest else ranked[:k]
        c_j = count(Y, rows, j)
        if c_j in (0, k):
            return c_j / k
        found = [parents[i, j] for i in (ranked[:k] if block else rows) if Y[i, j]]
        u, v = alpha * c_j, alpha * (k - c_j)
        for m in {positive for positive, _ in found} - {None}:
            u += alpha * count(Y, rows, j, m)
            v += alpha * (count(Y, rows, m) - count(Y, rows, j, m))
        for m in {negative for _, negative in found} - {None}:
            u += (1 - alpha) * (c_j - count(Y, rows, j, m))
            v += (1 - alpha) ** 2 * (k - count(Y, rows, m) - c_j + count(Y, rows, j, m))
        return u / (u + v) if u + v else c_j / k

    rankings = [ranked_rows(X, query) for query in queries]
    return np.array([[score(ranked, j) for j in range(Y.shape[1])] for ranked in rankings])


def mlknn(X, Y, queries, k, s):
    others = [nearest_others(X, i, k) for i in range(len(X))]

    def joint(j, value, votes):
        alike = [count(Y, others[i], j) for i in range(len(X)) if Y[i, j] == value]
        prior = (s + len(alike)) / (2 * s + len(X))
        return prior * (s + alike.count(votes)) / (s * (k + 1) + len(alike))

    def score(rows, j):
        votes = count(Y, rows, j)
        return joint(j, 1, votes) / (joint(j, 0, votes) + joint(j, 1, votes))

    nearest = [ranked_rows(X, query)[:k] for query in queries]
    return np.array([[score(rows, j) for j in range(Y.shape[1])] for rows in nearest])
