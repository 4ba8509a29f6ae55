"""What LIFT, LIFTACE and SENCE share: everything but the clustering.

Equation numbers are the SENCE paper's. For each label, the positive and the negative rows (1) are
each cut into m clusters (17). A row's features for that label are its distances to the 2m centres
(2), and a binary classifier learns the label from them (3, 4).
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs
from scipy.special import expit
from sklearn.utils import check_random_state, gen_batches
from threadpoolctl import ThreadpoolController

from sence_bench._utils.rules import JOBS, Number
from sence_bench.algorithms.base import MultiLabelEstimator
from sence_bench.algorithms.base_learner import SIGMOID, BaseLearnerRule, BinaryModel, fit_binary
from sence_bench.algorithms.feature_scale import Scale
from sence_bench.solvers.distances import Anchors, Centres, Points, stays_sparse
from sence_bench.splitting import Splitter, rows_where

_QUERY_BLOCK = 1024


@dataclass(frozen=True)
class Side:
    """The positive or the negative rows of one label, to be cut into ``n_clusters``."""

    label: int
    rows: np.ndarray
    n_clusters: int
    rng: np.random.Generator
    _squared: np.ndarray

    @cached_property
    def points(self) -> Points:
        return Points.select(self._squared, self.rows)


Clusterer = Callable[[Side], np.ndarray]


@dataclass(frozen=True)
class TrainingSet:
    """What the fits of all labels share. ``squared`` holds the rows' squared distances."""

    anchors: Anchors
    squared: np.ndarray
    Y: np.ndarray
    known: np.ndarray
    splitter: Splitter
    ratio: float
    seed: int

    def is_constant(self, label: int) -> bool:
        y = self.Y[self.known[:, label], label]
        return bool(y.all() or not y.any())

    def partition(self, label: int, cluster: Clusterer) -> np.ndarray:
        """Every row's cluster, numbered from 0 with no gaps, the positive side's first.

        It is −1 where the label is unknown.
        """
        clusters = np.where(self.known[:, label], 0, -1)
        n_before = 0
        for side in self._sides(label):
            if side.n_clusters > 1:
                clusters[side.rows] = np.unique(cluster(side), return_inverse=True)[1]
            clusters[side.rows] += n_before
            n_before = clusters[side.rows].max() + 1
        return clusters

    def _sides(self, label: int) -> Iterator[Side]:
        y = self.Y[:, label]
        both = np.flatnonzero(y), np.flatnonzero(~y & self.known[:, label])
        # Rounded first, or 0.1 × 30 = 3.0000000000000004 would give four clusters.
        n_clusters = max(math.ceil(round(self.ratio * min(map(len, both)), 9)), 1)
        for index, rows in enumerate(both):
            rng = np.random.default_rng([self.seed, label, index])
            yield Side(label, rows, n_clusters, rng, self.squared)


class LabelSpecificEstimator(MultiLabelEstimator):
    """Learns each label from distances to cluster centres. A subclass writes ``_clusterer``.

    Attributes
    ----------
    partitions_ : array, labels by training rows
        Each row's cluster, with the positive side's clusters first. All 0 for a constant label,
        and otherwise −1 where the label is unknown.
    """

    _sensitive_to = Scale.BALANCE | Scale.SIZE
    _rules: ClassVar = {
        "ratio": Number(0, 1, strict=True),
        "base_learner": BaseLearnerRule(),
        "sigmoid": SIGMOID,
        "n_jobs": JOBS,
    }
    _takes_sparse = True
    _leaves_out_unknown = True
    ratio: float
    base_learner: Any
    sigmoid: str
    random_state: Any
    n_jobs: int | None

    def _clusterer(self, training: TrainingSet) -> Clusterer:
        raise NotImplementedError

    def _fit(self, X: Any, Y: np.ndarray, splitter: Splitter, known: np.ndarray) -> None:
        self._anchors = Anchors(X)
        seed = int(check_random_state(self.random_state).randint(2**30))
        training = TrainingSet(
            self._anchors, self._anchors.squared_distances(), Y, known, splitter, self.ratio, seed
        )
        self.partitions_ = np.zeros(Y.T.shape, np.int32)
        # The products from here on are small: BLAS threads would only wait for one another.
        libraries = ThreadpoolController()
        with libraries.limit(limits=1):
            cluster = self._clusterer(training)
            openmp = libraries.select(user_api="openmp")

            def fit_label(label: int) -> tuple[Centres | None, BinaryModel]:
                with openmp.limit(limits=1):  # this limit holds only in the thread that sets it
                    return self._fit_label(training, label, cluster)

            self._models = self._for_each_label(fit_label)

    def _for_each_label(self, function: Callable[[int], Any]) -> list[Any]:
        """Work on the labels in ``n_jobs`` threads. Each label has its own random numbers."""
        parallel = Parallel(self.n_jobs, require="sharedmem", pre_dispatch="all")
        return parallel(delayed(function)(label) for label in range(self.n_labels_))

    def _fit_label(
        self, training: TrainingSet, label: int, cluster: Clusterer
    ) -> tuple[Centres | None, BinaryModel]:
        rows = rows_where(training.known[:, label])
        centres = None
        features = training.squared[:, :0]  # a constant label looks at no features
        if not training.is_constant(label):
            self.partitions_[label] = training.partition(label, cluster)
            centres, features = Centres.fit_transform(training.squared, self.partitions_[label])
        y = training.Y[rows, label]
        splitter = training.splitter.take(rows)
        seed = training.seed + label
        model = fit_binary(self.base_learner, features[rows], y, splitter, seed, self.sigmoid)
        return centres, model

    def _scores(self, X: Any) -> np.ndarray:
        scores = np.empty((X.shape[0], self.n_labels_))
        for block in gen_batches(X.shape[0], _QUERY_BLOCK):
            squared = self._anchors.squared_distances_to(X[block])
            for label, (centres, model) in enumerate(self._models):
                features = squared.T if centres is None else centres.transform(squared)
                scores[block, label] = model.log_odds(features)
        return scores

    def _probabilities(self, X: Any) -> np.ndarray:
        return expit(self._scores(X))

    def _peak_bytes(self, n_samples: int, n_features: int, n_labels: int) -> int:
        shared = 4 * n_samples**2 + n_samples * (16 * n_features + 12 * _QUERY_BLOCK)
        n_threads = min(effective_n_jobs(self.n_jobs), n_labels)
        return shared + n_threads * self._label_bytes(n_samples, n_features)

    def _label_bytes(self, n_samples: int, n_features: int) -> int:
        """The memory that fitting one label needs beyond the shared distances."""
        # A side's copy of the distances; then a balanced label's features in float64 and twice in
        # float32, and the SVM's kernel.
        return int((3 + 16 * self.ratio + 4) * n_samples**2)

    def _sparse_peak_bytes(
        self, n_samples: int, n_features: int, n_labels: int, n_stored: int
    ) -> int:
        needed = self._peak_bytes(n_samples, n_features, n_labels)
        if not stays_sparse(n_samples, n_features, n_stored):
            return needed
        # In place of the two dense copies: the rows, a slice of them and its transpose.
        return needed - 16 * n_samples * n_features + 48 * n_stored + 16 * n_features
