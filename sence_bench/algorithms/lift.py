"""LIFT (Zhang and Wu, TPAMI 2015)."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from sence_bench.algorithms.label_specific import (
    Clusterer,
    LabelSpecificEstimator,
    Side,
    TrainingSet,
)
from sence_bench.solvers.kmeans import kmeans


@dataclass(eq=False, repr=False)
class LIFT(LabelSpecificEstimator):
    """Label-specific features from one k-means run on each side of each label.

    Scores are log-odds, and a label is predicted where they are positive.

    Parameters
    ----------
    ratio : float in (0, 1]
        Each side gets ⌈ratio × the smaller side's size⌉ clusters.
    base_learner : "svm", "libsvm", "knn", "cart", "logistic" or a scikit-learn classifier
    sigmoid : "rising" or "libsvm"
        How Platt's sigmoid turns a base learner's margins into log-odds. "rising" keeps their
        order. "libsvm" may reverse it for a label, as the papers' programs do.
    random_state : int, RandomState or None
    n_jobs : int or None
        How many labels to fit at once, in threads; -1 is one for each core. The result is the same.

    Attributes
    ----------
    partitions_ : array, labels by training rows
        Each row's cluster, with the positive side's clusters first.

    Notes
    -----
    This follows the authors' program: k-means starts from k-means++ seeds, and takes at most 100
    steps. A side with fewer distinct rows than clusters gets one cluster for each.

    Memory grows with the square of the rows, and each thread needs its own. Sparse input stays
    sparse if at most 3% of its values are stored, or it has over 10,000 columns.
    """

    ratio: float = 0.1
    _: KW_ONLY
    base_learner: Any = "svm"
    sigmoid: str = "rising"
    random_state: Any = None
    n_jobs: int | None = None

    def _clusterer(self, training: TrainingSet) -> Clusterer:
        return one_kmeans_run


def one_kmeans_run(side: Side) -> np.ndarray:
    return kmeans(side.points, side.n_clusters, side.rng)[0]
