"""A weight for each feature, from how much a kernel ridge's predictions change with it.

This is the diagonal form of the recursive feature machine (Radhakrishnan et al., Science 2024).
All labels share the weights, so a rare label gains from what the others show to matter.
"""

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from sence_bench._utils.arrays import dense
from sence_bench.solvers.sparse_distances import anchors_of

MOST_ROWS = 2000
_N_ROUNDS = 2
_N_DRAWS = 2
_PENALTY = 0.3
_NEAREST = 0.01  # of the mean distance; the kernel has no slope at a row's own place


def feature_weights(X: np.ndarray, Y: np.ndarray, rng: np.random.RandomState) -> np.ndarray:
    """Factors for the columns of ``X``, of which the largest is 1.

    Each round fits a ridge to the weighted columns, and multiplies each weight by the root mean
    square of the predictions' slope along that column.
    """
    rows = rng.permutation(len(Y))[:MOST_ROWS]
    features = dense(X[rows])
    targets = Y[rows] - Y[rows].mean(axis=0)
    weights = np.ones(X.shape[1])
    for _ in range(_N_ROUNDS):
        updated = weights * _slopes(features * weights, targets, rng)
        if not updated.any():  # the labels or the features are constant
            break
        weights = updated / updated.max()
    return weights


def _slopes(X: np.ndarray, targets: np.ndarray, rng: np.random.RandomState) -> np.ndarray:
    """For each column, a multiple of the root of the sum of squared slopes over rows and labels.

    With the kernel exp(−d/w) and coefficients α, the gradient at row i is a multiple of
    Σⱼ αⱼ·exp(−dᵢⱼ/w)·(xⱼ − xᵢ)/dᵢⱼ. Each row adds up the labels with random signs, which keeps
    the expected square, so the time hardly grows with the labels.
    """
    distances = np.sqrt(anchors_of(X).squared_distances())
    width = distances.mean()
    if width == 0:
        return np.zeros(X.shape[1])
    kernel = np.exp(distances / -width)
    pulls = kernel / np.where(distances > _NEAREST * width, distances, np.inf)
    np.fill_diagonal(kernel, 1 + _PENALTY)
    coef = cho_solve(cho_factor(kernel.T, overwrite_a=True), targets.astype(np.float32))

    centred = (X - X.mean(axis=0)).astype(np.float32)
    squares = np.zeros(X.shape[1])
    for _ in range(_N_DRAWS):
        signs = rng.choice(np.array([-1, 1], np.float32), coef.shape)
        factors = pulls * (signs @ coef.T)
        gradients = factors @ centred - factors.sum(axis=1, keepdims=True) * centred
        squares += np.square(gradients).sum(axis=0)
    return np.sqrt(squares)
