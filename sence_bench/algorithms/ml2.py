"""ML2: Hou, Geng and Zhang, "Multi-label manifold learning", AAAI 2016."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from sence_bench._utils.rules import Number, Rule
from sence_bench.algorithms.msvr import LabelRegressor
from sence_bench.solvers.enrichment import Enrichment, enrich
from sence_bench.solvers.neighbours import nearest_neighbours, search_bytes
from sence_bench.solvers.reconstruction import local_weights
from sence_bench.solvers.reuse import reusable


@dataclass(eq=False, repr=False)
class ML2(LabelRegressor):
    """Multi-label manifold learning.

    1. Rebuild each training row from its nearest neighbours, with weights W that sum to 1.
    2. Find real-valued labels U of the labels' signs, with |U| ≥ 1, that minimise ‖U − WU‖².
    3. Regress U on the features, as :class:`MSVR` does, without its count penalty.

    Parameters
    ----------
    n_neighbors : int or None
        The paper's K. None is the number of labels plus 1. At most all other rows are used.
    fit_penalty, sign_penalty, kernel_width
        As in :class:`MSVR`. The first two are the paper's C₁ and C₂.

    Attributes
    ----------
    targets_ : array, rows by labels
        U. The others are those of :class:`MSVR`.

    Notes
    -----
    The authors' code regularises step 1 only when there are more neighbours than features. We
    always do, since duplicate rows make it singular too.
    """

    _rules: ClassVar[Mapping[str, Rule]] = {
        **LabelRegressor._rules,
        "n_neighbors": Number(1, whole=True, optional=True),
    }

    n_neighbors: int | None = None
    fit_penalty: float = 1.0
    sign_penalty: float = 10.0
    kernel_width: float = 1.0

    def _enrich(self, X: np.ndarray, signs: np.ndarray) -> Enrichment:
        if k := self._neighbours_for(*signs.shape):
            return _locally_enriched(X, signs, k)
        return Enrichment(signs, n_iter=0, converged=True)

    def _neighbours_for(self, n_samples: int, n_labels: int) -> int:
        return min(self.n_neighbors or n_labels + 1, n_samples - 1)

    def _peak_bytes(self, n_samples: int, n_features: int, n_labels: int) -> int:
        k = self._neighbours_for(n_samples, n_labels)
        enriching = search_bytes(n_samples, k) + n_samples * (80 * k + 96 * n_labels)
        return max(enriching, super()._peak_bytes(n_samples, n_features, n_labels))


@reusable
def _locally_enriched(X: np.ndarray, signs: np.ndarray, k: int) -> Enrichment:
    return enrich(local_weights(X, nearest_neighbours(X, k)), signs, 1.0, np.inf)
