"""SENCE (Wang, Hang and Zhang, IEEE/CAA Journal of Automatica Sinica 2022)."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar

import numpy as np

from sence_bench._utils.rules import COUNT, OneOf
from sence_bench.algorithms.label_specific import Side
from sence_bench.algorithms.mixture_based import MixtureBasedEstimator
from sence_bench.solvers.consensus import consensus
from sence_bench.solvers.kmeans import kmeans


@dataclass(eq=False, repr=False)
class SENCE(MixtureBasedEstimator):
    """Label-specific features from a mixture-based clustering ensemble.

    Each side of each label is clustered r times by k-means (equation 5). EM then fits a mixture
    in which a component is a full-covariance Gaussian for the features times one multinomial for
    each base clustering (equations 6 to 15). The means of its hard clusters (equation 16) take
    the place of LIFT's centres. Scores are log-odds, and a label is predicted where they are
    positive.

    Parameters
    ----------
    ratio : float in (0, 1]
        The paper's ϖ: each side gets ⌈ϖ × the smaller side's size⌉ clusters.
    n_clusterings : int
        The paper's r.
    init : "consensus" or "kmeans"
        EM starts from average linkage on the base clusterings, or from one more k-means run.
    reg : float
        Each covariance gets ``reg`` times the side's mean feature variance added to its diagonal.
    max_iter, tol : int, float
        EM stops after ``max_iter`` rounds, or when the mean log-likelihood changes by less than
        ``tol``. With ``max_iter=0`` the start is the result.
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
    n_iter_, converged_
        The most EM rounds that a side took, and whether all sides met ``tol``.

    Notes
    -----
    The paper does not say how EM starts, nor how a covariance of a few points is inverted: the
    consensus start and ``reg`` are ours. Equation 15 gets a pseudo-count of 1/m, so that a zero
    is not permanent, and equation 14 is divided by the side's size, so that it sums to one.

    The start is average linkage on the share of base clusterings that separate two rows, with ties
    broken by squared distance. The ridge is never below 2·10⁻⁶ of the largest squared distance from
    the side's mean, or rounding would outweigh it. Responsibilities under 10⁻⁶ count as 0, and an
    empty cluster is dropped.

    No code by the authors was found. A fold records ``em_rounds``, and as ``em_moved`` the share of
    rows that EM moved from its start. Both are means over the sides with more than one cluster.
    """

    _rules: ClassVar = {
        **MixtureBasedEstimator._rules,
        "n_clusterings": COUNT,
        "init": OneOf("consensus", "kmeans"),
    }

    ratio: float = 0.4
    n_clusterings: int = 5
    _: KW_ONLY
    init: str = "consensus"
    reg: float = 1.0
    max_iter: int = 30
    tol: float = 1e-3
    base_learner: Any = "svm"
    sigmoid: str = "rising"
    random_state: Any = None
    n_jobs: int | None = None

    def _start(self, side: Side) -> tuple[np.ndarray, np.ndarray]:
        partitions = kmeans(side.points, side.n_clusters, side.rng, self.n_clusterings)
        if self.init == "kmeans":
            return kmeans(side.points, side.n_clusters, side.rng)[0], partitions
        return consensus(side.points, partitions, side.n_clusters), partitions
