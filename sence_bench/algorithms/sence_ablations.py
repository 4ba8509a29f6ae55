"""The two variants of SENCE in the paper's ablation study (section IV-C, Table VII)."""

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


class SENCEK(LabelSpecificEstimator):
    """SENCE with k-means in place of the mixture. The parameters are those of ``SENCE``.

    The last k-means runs on the features joined with the base assignments. The paper does not say
    how those are coded; we code them one-hot.
    """

    _rules: ClassVar = {**LabelSpecificEstimator._rules, "n_clusterings": COUNT}

    def __init__(
        self,
        ratio: float = 0.4,
        n_clusterings: int = 5,
        *,
        base_learner: Any = "svm",
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.ratio = ratio
        self.n_clusterings = n_clusterings
        self.base_learner = base_learner
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _clusterer(self, training: TrainingSet) -> Clusterer:
        def cluster(side: Side) -> np.ndarray:
            partitions = kmeans(side.points, side.n_clusters, side.rng, self.n_clusterings)
            return kmeans(with_one_hot(side.points, partitions), side.n_clusters, side.rng)[0]

        return cluster


class SENCEG(MixtureBasedEstimator):
    """SENCE without base clusterings: a Gaussian mixture, started from one k-means run.

    The parameters are those of ``SENCE``.
    """

    def __init__(
        self,
        ratio: float = 0.4,
        *,
        reg: float = 1.0,
        max_iter: int = 30,
        tol: float = 1e-3,
        base_learner: Any = "svm",
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.ratio = ratio
        self.reg = reg
        self.max_iter = max_iter
        self.tol = tol
        self.base_learner = base_learner
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _start(self, side: Side) -> tuple[np.ndarray, np.ndarray]:
        one_run = kmeans(side.points, side.n_clusters, side.rng)
        return one_run[0], np.empty((0, len(side.rows)), np.int64)
