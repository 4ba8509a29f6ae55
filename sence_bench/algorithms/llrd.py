"""LLRD: Yang et al., "Multilabel classification using low-rank decomposition", 2020."""

import math
from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from sence_bench._utils.errors import InputError
from sence_bench._utils.rules import Number, Rule
from sence_bench.algorithms.mlfe import MLFE
from sence_bench.solvers.enrichment import Enrichment


class LLRD(MLFE):
    """Label low-rank decomposition (section 2.3 of the paper). In part a reconstruction.

    It is :class:`MLFE`, except that the training rows are rebuilt from their features joined with
    a low-rank code of their labels. The regression sees the features alone, since a new row has
    no code.

    Parameters
    ----------
    rank : int or None
        The paper's r, less than the number of labels q. None is ⌈q/2⌉, or 0 for one label. With
        0, this is MLFE.
    fit_penalty, sign_penalty, count_penalty, kernel_width, sparsity, max_magnitude, solver
        As in :class:`MLFE`.

    Notes
    -----
    We had the paper's prose but not its formulas. The truncated SVD of the ±1 labels, the
    unweighted join, and the use of MLFE's constants and regressor are our reading of it.

    The paper solves the lasso by ADMM. With the code joined on, ADMM needs hundreds of steps while
    the optimum has few non-zeros, so the default is the exact solver: closer, and faster.

    So by default LLRD and MLFE differ in the solver too. Give both the same one to isolate the
    code. ``llrd_tuned`` takes 300(q − 1) fits for each fold, and ``llrd_tuned_rank`` searches only
    the rank, up to 173.
    """

    _reconstruction = True
    _rules: ClassVar[Mapping[str, Rule]] = {
        **MLFE._rules,
        "rank": Number(0, whole=True, optional=True),
    }

    # A dataclass would put ``rank`` after the parameters that it inherits.
    def __init__(
        self,
        rank: int | None = None,
        fit_penalty: float = 2.0,
        sign_penalty: float = 10.0,
        count_penalty: float = 1.0,
        kernel_width: float = 1.0,
        sparsity: float = 0.01,
        max_magnitude: float = 2.0,
        solver: str = "exact",
    ) -> None:
        super().__init__(
            fit_penalty, sign_penalty, count_penalty, kernel_width, sparsity, max_magnitude, solver
        )
        self.rank = rank

    def _enrich(self, X: np.ndarray, signs: np.ndarray) -> Enrichment:
        self.rank_ = self._rank_for(signs.shape[1])
        return super()._enrich(np.hstack([X, label_code(signs, self.rank_)]), signs)

    def _rank_for(self, n_labels: int) -> int:
        return min(math.ceil(n_labels / 2), n_labels - 1) if self.rank is None else self.rank

    def _check_shape(self, n_samples: int, n_features: int, n_labels: int) -> None:
        if self._rank_for(n_labels) >= n_labels:
            raise InputError(
                f"LLRD: rank must be less than the number of labels, {n_labels}, not {self.rank}"
            )

    def _peak_bytes(self, n_samples: int, n_features: int, n_labels: int) -> int:
        return super()._peak_bytes(n_samples, n_features + self._rank_for(n_labels), n_labels)


def label_code(signs: np.ndarray, rank: int) -> np.ndarray:
    """B = YF, with F the leading right singular vectors: BFᵀ is the best Y of that rank."""
    directions = np.linalg.svd(signs, full_matrices=False)[2][:rank]
    # One product for each label set, so that equal sets have equal codes to the last bit.
    label_sets, which = np.unique(signs, axis=0, return_inverse=True)
    return (label_sets @ directions.T)[which.ravel()]
