"""A multi-label set that needs no download, from the handwritten digits that scikit-learn ships."""

import numpy as np

from sence_bench.data.dataset import Dataset
from sence_bench.data.encoder import Encoder


def overlaid_digits(name: str) -> Dataset:
    """One, two or three 8×8 images laid over each other, labelled with the digits present.

    Every source image is used exactly once, so none can be in both a training and a test fold.
    """
    from sklearn.datasets import load_digits  # slow to import, and no other set needs it

    images, digits = load_digits(return_X_y=True)
    groups = image_groups(len(images))
    X = np.array([images[group].max(axis=0) for group in groups])
    Y = np.array([np.isin(np.arange(10), digits[group]) for group in groups], dtype=int)
    pixels = [f"pixel_{row}_{column}" for row in range(8) for column in range(8)]
    labels = [f"digit_{digit}" for digit in range(10)]
    encoder = Encoder(pixels, labels=labels, columns=pixels + labels)
    return Dataset(name, X, Y, pixels, labels, encoder=encoder)


def image_groups(n_images: int) -> list[np.ndarray]:
    """A fixed shuffle, cut into groups of one, two and three in turn."""
    ends = np.cumsum(np.resize([1, 2, 3], n_images))
    return np.split(np.random.RandomState(0).permutation(n_images), ends[ends < n_images])
