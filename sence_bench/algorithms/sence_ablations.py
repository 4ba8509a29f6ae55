"""The two variants of SENCE in the paper's ablation study (section IV-C, Table VII)."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar

import numpy as np

from sence_bench._utils.rules import COUNT
from sence_bench.algorithms.label_specific import (
    Clusterer,
    LabelSpecificEstimator,
    Side,
    TrainingSet,
)
from sence_bench.algorithms.mixture_based import MixtureBasedEstimator
from sence_bench.solvers.distances import with_one_hot
from sence_bench.solvers.kmeans import kmeans


@dataclass(eq=False, repr=False)
class SENCEK(LabelSpecificEstimator):
    """SENCE with k-means in place of the mixture. The parameters are those of ``SENCE``.

    The last k-means runs on the features joined with the base assignments. The paper does not say
    how those are coded; we code them one-hot.
    """

    _rules: ClassVar = {**LabelSpecificEstimator._rules, "n_clusterings": COUNT}

    ratio: float = 0.4
    n_clusterings: int = 5
    _: KW_ONLY
    base_learner: Any = "svm"
    sigmoid: str = "rising"
    random_state: Any = None
    n_jobs: int | None = None

    def _clusterer(self, training: TrainingSet) -> Clusterer:
        def cluster(side: Side) -> np.ndarray:
            partitions = kmeans(side.points, side.n_clusters, side.rng, self.n_clusterings)
            return kmeans(with_one_hot(side.points, partitions), side.n_clusters, side.rng)[0]

        return cluster


@dataclass(eq=False, repr=False)
class SENCEG(MixtureBasedEstimator):
    """SENCE without base clusterings: a Gaussian mixture, started from one k-means run.

    The parameters are those of ``SENCE``.
    """

    ratio: float = 0.4
    _: KW_ONLY
    reg: float = 1.0
    max_iter: int = 30
    tol: float = 1e-3
    base_learner: Any = "svm"
    sigmoid: str = "rising"
    random_state: Any = None
    n_jobs: int | None = None

    def _start(self, side: Side) -> tuple[np.ndarray, np.ndarray]:
        one_run = kmeans(side.points, side.n_clusters, side.rng)
        return one_run[0], np.empty((0, len(side.rows)), np.int64)
