"""MLFE: Zhang, Zhong and Zhang, "Feature-induced labeling information enrichment", AAAI 2018."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from sence_bench._utils.rules import Number, OneOf, Rule
from sence_bench.algorithms.feature_scale import Scale
from sence_bench.algorithms.msvr import MSVR
from sence_bench.solvers.enrichment import Enrichment, enrich
from sence_bench.solvers.reconstruction import sparse_weights, sparse_weights_bytes
from sence_bench.solvers.reuse import reusable


@dataclass(eq=False, repr=False)
class MLFE(MSVR):
    """Multi-label learning with feature-induced labelling information enrichment.

    1. Rebuild each training row from the others by the lasso, which gives weights W.
    2. Find real-valued labels U of the labels' signs that minimise ‖U − WU‖².
    3. Regress U on the features, as :class:`MSVR` does.

    Parameters
    ----------
    fit_penalty, sign_penalty, count_penalty, kernel_width
        As in :class:`MSVR`. The first three are the paper's β₁, β₂ and β₃.
    sparsity : float
        Each row's lasso penalty, as a share of the least that would make all its weights 0.
    max_magnitude : float
        The paper's c₂: each |U| lies from c₁ = 1 to this.
    solver : {"admm", "exact"}
        For step 1: the authors' ADMM with its loose stopping rule, or the lasso's optimum.

    Attributes
    ----------
    targets_ : array, rows by labels
        U. The others are those of :class:`MSVR`.

    Notes
    -----
    The authors' code rescales the scores by the extremes of the test batch; ours are raw.

    The first two steps follow the authors' code, and the default penalties a third party's script.
    The authors' stopping rule left the objective 9% above the optimum on 32 rows of arts, and on
    slashdot ADMM reaches its 1,000 steps on most rows. "exact" is fast when a row has tens of
    non-zero weights, and slow when it has hundreds. It shares a weight evenly among duplicate rows.
    """

    _sensitive_to = Scale.ALL
    _rules: ClassVar[Mapping[str, Rule]] = {
        **MSVR._rules,
        "sparsity": Number(0, 1, strict=True),
        "max_magnitude": Number(1),
        "solver": OneOf("admm", "exact"),
    }

    sparsity: float = 0.01
    max_magnitude: float = 2.0
    solver: str = "admm"

    def _enrich(self, X: np.ndarray, signs: np.ndarray) -> Enrichment:
        return _sparsely_enriched(X, signs, self.sparsity, self.max_magnitude, self.solver)

    def _peak_bytes(self, n_samples: int, n_features: int, n_labels: int) -> int:
        enriching = sparse_weights_bytes(n_samples, n_features, self.solver)
        regressing = super()._peak_bytes(n_samples, n_features, n_labels)
        return max(enriching + 96 * n_samples * n_labels, regressing)


@reusable
def _sparsely_enriched(
    Z: np.ndarray, signs: np.ndarray, sparsity: float, max_magnitude: float, solver: str
) -> Enrichment:
    return enrich(sparse_weights(Z, sparsity, solver), signs, 1.0, max_magnitude)
