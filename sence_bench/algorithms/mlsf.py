"""MLSF: classifier chains over groups of labels, each group with features of its own."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from scipy.spatial.distance import pdist, squareform
from scipy.special import expit
from sklearn.preprocessing import normalize
from sklearn.utils import check_random_state

from sence_bench._utils.rules import COUNT, NON_NEGATIVE, POSITIVE, Number
from sence_bench.algorithms.base import MultiLabelEstimator
from sence_bench.algorithms.base_learner import (
    SIGMOID,
    BaseLearnerRule,
    BinaryModel,
    fit_binary,
    learner_bytes,
)
from sence_bench.algorithms.feature_scale import Scale
from sence_bench.solvers.distances import Anchors, Points
from sence_bench.solvers.gram import gram_bytes
from sence_bench.solvers.kmeans import kmeans
from sence_bench.solvers.sparse_regression import admm_lasso
from sence_bench.splitting import Splitter

_ADMM_ITERATIONS = 100


@dataclass(eq=False, repr=False)
class MLSF(MultiLabelEstimator):
    """Meta-label-specific features (Sun, Kudo and Kimura, ICPR 2016).

    Groups the labels by spectral clustering, codes each group's label patterns as one number,
    selects the group's features by a lasso on that number, and fits a classifier chain to each
    group in random order. The scores are log-odds.

    Parameters
    ----------
    epsilon : float
        ε. Affinities between labels below this count as 0.
    alpha : float
        α, the weight of two labels' Jaccard overlap in their affinity. The nearness of their mean
        rows gets 1 − α.
    gamma : float
        γ, the lasso's penalty.
    group_size : int
        There are ⌈labels / group_size⌉ groups. With one, ``epsilon`` and ``alpha`` have no effect.
    rho : float
        ρ, the step of the ADMM that solves the lasso.
    base_learner : str or classifier
        "svm", "libsvm", "knn", "cart", "logistic", or a scikit-learn classifier.
    random_state : int, RandomState or None
        Seeds the grouping, the order of the chains and the base learner.
    sigmoid : "rising" or "libsvm"
        How Platt's sigmoid turns a base learner's margins into log-odds. "rising" keeps their
        order. "libsvm" may reverse it for a label, as the papers' programs do.

    Attributes
    ----------
    chains_ : list
        For each group its ``labels`` in the chain's order, its ``features`` and its ``models``.

    Notes
    -----
    The authors' code gives only 0/1 predictions, from the sign of the SVM's margin. Here both the
    predictions and the labels passed down a chain follow the log-odds, which can lower macro F1
    (on emotions, from .626 to .601). A group for which the lasso keeps no feature uses them all.

    k-means may take 100 steps, not 20. The seed matters more than for other methods, since it
    decides the groups and the order of each chain.
    """

    _needs_unit_range = True
    _sensitive_to = Scale.ALL
    _rules: ClassVar = {
        "epsilon": NON_NEGATIVE,
        "alpha": Number(0, 1),
        "gamma": NON_NEGATIVE,
        "group_size": COUNT,
        "rho": POSITIVE,
        "base_learner": BaseLearnerRule(),
        "sigmoid": SIGMOID,
    }

    epsilon: float = 0.01
    alpha: float = 0.8
    gamma: float = 0.01
    group_size: int = 10
    rho: float = 1.0
    base_learner: Any = "svm"
    random_state: Any = None
    sigmoid: str = "rising"

    def _fit(self, X: np.ndarray, Y: np.ndarray, splitter: Splitter) -> None:
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))
        groups = self._groups(X, Y, rng)
        codes = np.column_stack([pattern_ranks(Y[:, group]) for group in groups])
        lasso = admm_lasso(X, codes, sparsity=self.gamma, rho=self.rho, max_iter=_ADMM_ITERATIONS)
        kept = lasso.weights.T != 0
        kept[~kept.any(axis=1)] = True
        self.chains_ = [
            self._fit_chain(X, Y, splitter, rng.permutation(group), np.flatnonzero(features), rng)
            for group, features in zip(groups, kept, strict=True)
        ]
        self.diagnostics_ = {"n_groups": len(groups), "features_kept": float(kept.mean())}

    def _groups(self, X: np.ndarray, Y: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
        n_groups = math.ceil(self.n_labels_ / self.group_size)
        if n_groups == 1:
            return [np.arange(self.n_labels_)]
        points = spectral_points(label_affinity(X, Y, self.alpha, self.epsilon), n_groups)
        squared = Anchors(points).squared_distances()
        (membership,) = kmeans(Points(squared, np.arange(len(points))), n_groups, rng)
        return [np.flatnonzero(membership == group) for group in np.unique(membership)]

    def _fit_chain(
        self,
        X: np.ndarray,
        Y: np.ndarray,
        splitter: Splitter,
        labels: np.ndarray,
        features: np.ndarray,
        rng: np.random.Generator,
    ) -> "_Chain":
        inputs = np.hstack([X.take(features, axis=1), Y.take(labels, axis=1)])
        seed = int(rng.integers(2**31 - 1))
        models = [
            fit_binary(
                self.base_learner, inputs[:, :width], Y[:, label], splitter, seed, self.sigmoid
            )
            for width, label in enumerate(labels, start=len(features))
        ]
        return _Chain(labels, features, models)

    def _scores(self, X: np.ndarray) -> np.ndarray:
        scores = np.empty((len(X), self.n_labels_))
        for chain in self.chains_:
            scores[:, chain.labels] = chain.log_odds(X)
        return scores

    def _probabilities(self, X: np.ndarray) -> np.ndarray:
        return expit(self._scores(X))

    def _peak_bytes(self, n_samples: int, n_features: int, n_labels: int) -> int:
        # Spectral groups are uneven, so one chain may hold nearly all the labels.
        width = n_features + n_labels
        own = 8 * (4 * n_samples * width + 8 * n_labels * width)
        learners = learner_bytes(self.base_learner, n_samples, width, n_models=n_labels)
        return own + max(gram_bytes(n_samples, n_features), learners)


@dataclass(frozen=True)
class _Chain:
    labels: np.ndarray
    features: np.ndarray
    models: list[BinaryModel]

    def log_odds(self, X: np.ndarray) -> np.ndarray:
        scores = np.zeros((len(X), len(self.labels)))
        inputs = np.hstack([X.take(self.features, axis=1), scores])
        for link, model in enumerate(self.models):
            width = len(self.features) + link
            scores[:, link] = model.log_odds(inputs[:, :width])
            inputs[:, width] = scores[:, link] > 0
        return scores


def label_affinity(X: np.ndarray, Y: np.ndarray, alpha: float, epsilon: float) -> np.ndarray:
    """α·Jaccard(y_j, y_l) + (1 − α)·exp(−‖μ_j − μ_l‖), with μ_j the mean of label j's rows."""
    Y = Y.astype(float)
    counts = Y.sum(axis=0)
    together = Y.T @ Y
    jaccard = together / np.maximum(np.add.outer(counts, counts) - together, 1)
    means = Y.T @ X / np.maximum(counts, 1)[:, np.newaxis]
    affinity = alpha * jaccard + (1 - alpha) * np.exp(-squareform(pdist(means)))
    affinity[(affinity < epsilon) | (np.outer(counts, counts) == 0)] = 0
    np.fill_diagonal(affinity, 0)
    return affinity


def spectral_points(affinity: np.ndarray, n_groups: int) -> np.ndarray:
    """The labels' spectral embedding: unit vectors, or zero for a label with no affinity.

    The coordinates are the eigenvectors of D^(−½)·A·D^(−½) with the largest absolute eigenvalues.
    """
    degree = affinity.sum(axis=1)
    scale = 1 / np.sqrt(np.where(degree > 0, degree, 1))
    values, vectors = np.linalg.eigh(affinity * np.outer(scale, scale))
    points = vectors[:, np.argsort(-np.abs(values), kind="stable")[:n_groups]]
    # What should be a zero row holds rounding noise, which scaling would blow up.
    points[np.linalg.norm(points, axis=1) < 1e-10] = 0
    return normalize(points)


def pattern_ranks(Y: np.ndarray) -> np.ndarray:
    """Each row's rank among the distinct rows, scaled to [0, 1].

    A row is read as a binary number whose first label is the lowest bit.
    """
    # Sorting the bits themselves cannot overflow, however many labels there are.
    ranks = np.unique(Y[:, ::-1], axis=0, return_inverse=True)[1].ravel()
    return ranks / max(ranks.max(), 1)
