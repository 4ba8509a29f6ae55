"""SENCE's parts written straight from their definitions, in float64 and feature space."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import cdist, pdist
from scipy.special import logsumexp
from scipy.stats import multivariate_normal


def lloyd(X, clusters):
    for _ in range(100):
        centres = [X[clusters == cluster].mean(axis=0) for cluster in range(clusters.max() + 1)]
        before, clusters = clusters, cdist(X, centres).argmin(axis=1)
        if (before == clusters).all():
            break
    return clusters


def consensus(X, partitions, n_clusters):
    distances = pdist(X, "sqeuclidean")
    separation = pdist(partitions.T, "hamming") + 1e-9 * distances / distances.max()
    return fcluster(linkage(separation, "average"), n_clusters, "maxclust") - 1


def mixture(X, start, partitions, reg, max_iter, tol):
    """Equations 11 to 15 with d × d covariances: responsibilities, log-likelihood and rounds."""
    n_samples, n_features = X.shape
    n_components = start.max() + 1
    gamma, ridge = np.eye(n_components)[start], reg * X.var(axis=0).mean()
    log_likelihood, n_iter = -np.inf, 0
    while n_iter < max_iter:
        joint = np.full(gamma.shape, -np.inf)
        for j, weights in enumerate(gamma.T):
            if weights.sum() == 0:
                continue
            mean = weights @ X / weights.sum()  # 12
            covariance = (X - mean).T * weights @ (X - mean) / weights.sum()  # 13
            gaussian = multivariate_normal(mean, covariance + ridge * np.eye(n_features))
            joint[:, j] = np.log(weights.sum() / n_samples) + gaussian.logpdf(X)  # 14
            for t in partitions:
                counts = np.bincount(t, weights) + 1 / (t.max() + 1)
                joint[:, j] += np.log(counts / counts.sum())[t]  # 15
        evidence = logsumexp(joint, axis=1, keepdims=True)
        gamma = np.exp(joint - evidence)  # 11
        previous, log_likelihood, n_iter = log_likelihood, evidence.mean(), n_iter + 1
        if abs(log_likelihood - previous) < tol:
            break
    return gamma, log_likelihood, n_iter


def liftace_weights(Y, gamma):
    signs = 2.0 * Y.T - 1
    weights = np.exp(-gamma * cdist(signs, signs, "cosine"))
    return weights / weights.sum(axis=1, keepdims=True)


def liftace_votes(partitions, weights, rows):
    return sum(w * (z[rows, None] == z[rows]) for w, z in zip(weights, partitions, strict=True))


def liftace_embedding(votes, count):
    vectors = np.linalg.svd(votes / np.linalg.norm(votes, axis=0))[0][:, :count]
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
