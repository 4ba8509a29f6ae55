"""Nearest neighbours by sorting every distance."""

import numpy as np


def ranked_rows(X, query):
    """All rows of X from the nearest, ties to the lower index."""
    return sorted(range(len(X)), key=lambda row: (round(np.sum((X[row] - query) ** 2), 10), row))


def nearest_others(X, row, k):
    return [other for other in ranked_rows(X, X[row]) if other != row][:k]
