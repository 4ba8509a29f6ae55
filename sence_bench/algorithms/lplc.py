"""LPLC: nearest neighbours with local positive and negative label correlations."""

import hashlib
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from sklearn.utils import check_random_state

from sence_bench._utils.errors import InputError
from sence_bench._utils.rules import COUNT, FLAG, Number, OneOf
from sence_bench.algorithms.base import MultiLabelEstimator
from sence_bench.algorithms.feature_scale import Scale
from sence_bench.solvers.local_parents import count_evidence, find_parents
from sence_bench.solvers.neighbours import nearest_neighbours, search_bytes

_BLOCK_FROM_ROWS = 1800  # the training rows of a data set of 2,000, under ten folds
_JITTER = 0.1


@dataclass(eq=False, repr=False)
class LPLC(MultiLabelEstimator):
    """Local positive and negative pairwise label correlation (Huang et al., Neurocomputing 2017).

    For each relevant label of a training row, finds the other label whose presence (positive
    parent) and the one whose absence (negative parent) best go with it among the row's neighbours.
    A query's score is the share of its neighbours that have the label, pooled with that share
    given each of their parents. A label is predicted from 0.5 up.

    Parameters
    ----------
    n_neighbors : int
        k. Training needs at least k + 1 rows.
    alpha : float
        α, the weight of the positive parents; the negative ones get 1 − α.
    variant : {"main", "block", "by_size"}
        The authors' program changes its rules when memory is short: "block" picks parents by
        Jaccard overlap, counts a training row as its own neighbour, and never jitters. "by_size"
        is "block" from 1,800 training rows and "main" otherwise.
    skip_nearest : bool
        Count labels among a query's neighbours 2 to k + 1, as the authors' code does.
    jitter : bool
        Score a label that no neighbour has at random in [0, 0.1), as the authors' code does,
        rather than 0. The draw depends only on the seed and the row's content.
    random_state : int, RandomState or None
        Seeds the jitter.

    Attributes
    ----------
    variant_ : str
        The variant that was used.
    parents_ : array, rows by labels by 2
        The positive and the negative parent, or −1.

    Notes
    -----
    The authors' driver scales rows to unit length. We do not, since the SENCE paper's values fit
    better without; the boundary of "by_size" is inferred from them too. As in the authors' program,
    the parents depend on the order of the labels.
    """

    _needs_unit_range = True
    _sensitive_to = Scale.BALANCE
    _rules: ClassVar = {
        "n_neighbors": COUNT,
        "alpha": Number(0, 1),
        "variant": OneOf("main", "block", "by_size"),
        "skip_nearest": FLAG,
        "jitter": FLAG,
    }

    n_neighbors: int = 10
    alpha: float = 0.1
    variant: str = "main"
    skip_nearest: bool = True
    jitter: bool = True
    random_state: Any = None

    def _fit(self, X: np.ndarray, Y: np.ndarray) -> None:
        block = len(X) >= _BLOCK_FROM_ROWS if self.variant == "by_size" else self.variant == "block"
        self.variant_ = "block" if block else "main"
        neighbours = nearest_neighbours(X, self.n_neighbors, X if block else None)
        self.X_ = X.copy()
        self.Y_ = Y.copy()
        self.parents_ = find_parents(self.Y_, neighbours, block)
        self.seed_ = int(check_random_state(self.random_state).randint(2**31 - 1))
        self.diagnostics_ = {"block_variant": int(block)}

    def _scores(self, X: np.ndarray) -> np.ndarray:
        k = self.n_neighbors
        block = self.variant_ == "block"
        ranked = nearest_neighbours(self.X_, k + 1, X)
        voters = np.ascontiguousarray(ranked[:, 1:] if self.skip_nearest else ranked[:, :k])
        donors = np.ascontiguousarray(ranked[:, :k]) if block else voters
        evidence = count_evidence(self.Y_, self.parents_, voters, donors)
        scores = _posterior(evidence, k, self.alpha)
        if self.jitter and not block:
            return np.where(evidence[0] == 0, [self._draws(row) for row in X], scores)
        return scores

    def _labels(self, X: np.ndarray) -> np.ndarray:
        return self._scores(X) >= 0.5

    def _probabilities(self, X: np.ndarray) -> np.ndarray:
        return self._scores(X)

    def _draws(self, row: np.ndarray) -> np.ndarray:
        content = hashlib.blake2b((row + 0.0).tobytes(), digest_size=16)  # + 0.0 turns −0 into 0
        rng = np.random.default_rng([self.seed_, int(content.hexdigest(), 16)])
        return rng.uniform(0, _JITTER, self.n_labels_)

    def _check_shape(self, n_samples: int, n_features: int, n_labels: int) -> None:
        if n_samples <= self.n_neighbors:
            raise InputError(
                f"LPLC needs more training rows than n_neighbors={self.n_neighbors}, "
                f"but n_samples={n_samples}; lower n_neighbors"
            )

    def _peak_bytes(self, n_samples: int, n_features: int, n_labels: int) -> int:
        kept = n_samples * (24 * n_features + 32 * n_labels)
        return kept + search_bytes(n_samples, self.n_neighbors)


def _posterior(evidence: np.ndarray, k: int, alpha: float) -> np.ndarray:
    count, positive_for, positive_against, negative_for, negative_against = evidence
    support = alpha * (count + positive_for) + (1 - alpha) * negative_for
    # The square is in the authors' code.
    doubt = alpha * (k - count + positive_against) + (1 - alpha) ** 2 * negative_against
    contested = (count > 0) & (count < k) & (support + doubt > 0)
    return np.divide(support, support + doubt, out=count / k, where=contested)
