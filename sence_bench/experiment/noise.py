"""Noise in the training labels, for the work on missing, partial and noisy labels."""

import numpy as np

from sence_bench.protocol import Protocol

_STREAM = 1  # keeps these draws apart from a fold's random_state when the two seeds are equal


def noisy_labels(Y: np.ndarray, protocol: Protocol, repeat: int, fold: int) -> np.ndarray:
    """A fold's training labels as every method sees them, whatever the models' seed.

    All levels share one draw, so a higher level only adds to the errors of a lower one.
    """
    kind = protocol.noise_kind
    if kind == "none":
        return Y
    level = protocol.noise_level or 0
    truth = Y.astype(bool)
    draws = np.random.default_rng([protocol.cv_seed, repeat, fold, _STREAM]).random(Y.shape)
    if kind == "missing":
        noisy = truth & (draws >= level)
    elif kind == "flip":
        noisy = truth ^ (draws < level)
    elif kind == "partial":
        noisy = truth | _first(level, draws, among=~truth)
    else:
        noisy = _first(1, draws, among=truth)
    return noisy.astype(Y.dtype)


def _first(count: float, draws: np.ndarray, among: np.ndarray) -> np.ndarray:
    """In each row, the ``count`` cells with the smallest draws; all, if it has fewer."""
    places = np.where(among, draws, np.inf).argsort(axis=1).argsort(axis=1)
    return among & (places < count)
