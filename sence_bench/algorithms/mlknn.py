"""ML-kNN: Bayes' rule on the number of neighbours that have a label."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from sence_bench._utils.rules import COUNT, POSITIVE
from sence_bench.algorithms.base import MultiLabelEstimator
from sence_bench.algorithms.feature_scale import Scale
from sence_bench.solvers.neighbours import nearest_neighbours, search_bytes
from sence_bench.splitting import rows_where


@dataclass(eq=False, repr=False)
class MLkNN(MultiLabelEstimator):
    """Multi-label k nearest neighbours (Zhang and Zhou, Pattern Recognition 2007).

    Learns, for each label, how many of a row's k nearest other rows have it when the row does and
    when it does not. The score is the posterior probability given that number, and a label is
    predicted above 0.5.

    Parameters
    ----------
    n_neighbors : int
        k. With too few training rows, all the others are used.
    smoothing : float
        s, the pseudo-count added to every frequency. 1 is Laplace smoothing.

    Attributes
    ----------
    n_neighbors_ : int
        The k that was used.
    posterior_ : array, k + 1 by labels
        The probability of each label, given how many neighbours have it.

    Notes
    -----
    A training row is not its own neighbour, and equal distances go to the earlier row.
    """

    _threshold = 0.5
    _leaves_out_unknown = True
    _known = None  # the mask of the known labels, if any is unknown
    _sensitive_to = Scale.BALANCE
    _rules: ClassVar = {"n_neighbors": COUNT, "smoothing": POSITIVE}

    n_neighbors: int = 10
    smoothing: float = 1.0

    def _fit(self, X: np.ndarray, Y: np.ndarray, known: np.ndarray) -> None:
        self._known = None if known.all() else known.copy()
        self.X_ = X.copy()
        self.Y_ = Y.copy()
        self.n_neighbors_ = k = min(self.n_neighbors, len(X) - 1)
        frequency = np.zeros((2, k + 1, self.n_labels_))
        cells = Y.astype(np.intp), self._votes(None), np.arange(self.n_labels_)
        np.add.at(frequency, cells, known)
        total = frequency.sum(axis=1, keepdims=True)
        prior = (self.smoothing + total) / (2 * self.smoothing + known.sum(axis=0))
        likelihood = (self.smoothing + frequency) / ((k + 1) * self.smoothing + total)
        absent, present = prior * likelihood
        self.posterior_ = present / (absent + present)

    def _scores(self, X: np.ndarray) -> np.ndarray:
        return self.posterior_[self._votes(X), np.arange(self.n_labels_)]

    def _probabilities(self, X: np.ndarray) -> np.ndarray:
        return self._scores(X)

    def _votes(self, queries: np.ndarray | None) -> np.ndarray:
        """How many neighbours have each label, for ``queries`` or for the training rows."""
        n_rows = len(self.X_ if queries is None else queries)
        votes = np.zeros((n_rows, self.n_labels_), dtype=np.intp)
        known = np.ones_like(self.Y_) if self._known is None else self._known
        # A label's neighbours are the nearest rows where it is known.
        for is_known in {column.tobytes(): column for column in known.T}.values():
            rows = rows_where(is_known)
            labels = (is_known == known.T).all(axis=1)
            k = min(self.n_neighbors_, is_known.sum() - 1)
            if k > 0:
                Y = self.Y_[rows] & labels
                voted = rows if queries is None else slice(None)
                for neighbour in nearest_neighbours(self.X_[rows], k, queries).T:
                    votes[voted] += Y[neighbour]
        return votes

    def _peak_bytes(self, n_samples: int, n_features: int, n_labels: int) -> int:
        k = min(self.n_neighbors, n_samples)
        cells = n_samples * (3 * n_features + 4 * n_labels) + 8 * (k + 1) * n_labels
        return 8 * cells + search_bytes(n_samples, k)
