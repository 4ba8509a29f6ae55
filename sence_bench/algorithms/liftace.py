"""LIFTACE (Zhan and Zhang, DSAA 2017)."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar

import numpy as np
from sklearn.cluster import KMeans, kmeans_plusplus

from sence_bench._utils.rules import NON_NEGATIVE
from sence_bench.algorithms.label_specific import (
    Clusterer,
    LabelSpecificEstimator,
    Side,
    TrainingSet,
)
from sence_bench.algorithms.lift import one_kmeans_run
from sence_bench.solvers.coassociation import Coassociation
from sence_bench.solvers.distances import Points
from sence_bench.solvers.kmeans import MAX_STEPS, kmeans

_CONSTANT_LABEL_CLUSTERS = 50


@dataclass(eq=False, repr=False)
class LIFTACE(LabelSpecificEstimator):
    """LIFT whose clusters for one label also draw on the clusters of similar labels.

    LIFT's partitions of all labels vote on whether two rows belong together, and spectral
    clustering of the votes gives each side's final clusters.

    Parameters
    ----------
    ratio : float in (0, 1]
        Each side gets ⌈ratio × the smaller side's size⌉ clusters.
    gamma : float
        A label's vote has the weight exp(−γδ), where δ is its cosine distance from the label in
        hand, both coded ±1. A large γ gives LIFT.
    base_learner : "svm", "libsvm", "knn", "cart", "logistic" or a scikit-learn classifier
    sigmoid : "rising" or "libsvm"
        How Platt's sigmoid turns a base learner's margins into log-odds. "rising" keeps their
        order. "libsvm" may reverse it for a label, as the papers' programs do.
    random_state : int, RandomState or None
    n_jobs : int or None
        How many labels to fit at once, in threads; -1 is one for each core. The result is the same.

    Notes
    -----
    The authors' program takes the centre of a one-row cluster to be the average of that row's
    entries. Here it is the row.

    The rest follows that program. With a few common labels, each label's own vote outweighs all
    others, and the result is LIFT's.
    """

    _leaves_out_unknown = False  # the other labels vote on each label's clusters
    _rules: ClassVar = {**LabelSpecificEstimator._rules, "gamma": NON_NEGATIVE}

    ratio: float = 0.1
    gamma: float = 10.0
    _: KW_ONLY
    base_learner: Any = "svm"
    sigmoid: str = "rising"
    random_state: Any = None
    n_jobs: int | None = None

    def _clusterer(self, training: TrainingSet) -> Clusterer:
        partitions = self._for_each_label(lambda label: _first_stage(training, label))
        votes = Coassociation(np.array(partitions), training.Y, self.gamma)

        def cluster(side: Side) -> np.ndarray:
            embedding = votes.embed(side.label, side.rows, side.n_clusters, side.rng)
            n_clusters = embedding.shape[1]
            seed = int(side.rng.integers(2**30))
            # With so few columns, k-means is cheaper on the coordinates than on distances.
            seeds, _ = kmeans_plusplus(embedding, n_clusters, random_state=seed, n_local_trials=1)
            return KMeans(n_clusters, init=seeds, max_iter=MAX_STEPS, tol=0).fit_predict(embedding)

        return cluster

    def _peak_bytes(self, n_samples: int, n_features: int, n_labels: int) -> int:
        votes = 4 * n_samples**2 + 32 * n_samples * n_labels + 32 * n_labels**2
        return super()._peak_bytes(n_samples, n_features, n_labels) + votes

    def _label_bytes(self, n_samples: int, n_features: int) -> int:
        embedding = int(24 * self.ratio * n_samples**2)
        return super()._label_bytes(n_samples, n_features) + embedding


def _first_stage(training: TrainingSet, label: int) -> np.ndarray:
    if not training.is_constant(label):
        return training.partition(label, one_kmeans_run)
    everything = Points(training.squared, np.arange(len(training.Y)))
    return kmeans(
        everything, _CONSTANT_LABEL_CLUSTERS, np.random.default_rng([training.seed, label])
    )[0]
