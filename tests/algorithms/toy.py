"""A small learnable problem with correlated labels."""

import numpy as np


def toy_problem(n_samples=60, n_features=8, n_labels=5, seed=0):
    """Features in [0, 1], and labels that are noisy thresholds of three hidden directions."""
    rng = np.random.default_rng(seed)
    X = rng.random((n_samples, n_features))
    signal = X @ rng.normal(size=(n_features, 3)) @ rng.normal(size=(3, n_labels))
    signal = (signal - signal.mean(axis=0)) / signal.std(axis=0)
    return X, (signal + 0.3 * rng.normal(size=signal.shape) > 0.3).astype(int)
