"""What SENCE and its Gaussian-only ablation share: EM on each side, and its diagnostics."""

import warnings
from typing import Any, ClassVar

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

from sence_bench._utils.rules import NON_NEGATIVE, POSITIVE, Number
from sence_bench.algorithms.label_specific import (
    Clusterer,
    LabelSpecificEstimator,
    Side,
    TrainingSet,
)
from sence_bench.solvers.mixture import fit_mixture
from sence_bench.splitting import Splitter


class MixtureBasedEstimator(LabelSpecificEstimator):
    """Clusters each side by EM. A subclass says in ``_start`` where EM begins."""

    _rules: ClassVar = {
        **LabelSpecificEstimator._rules,
        "reg": POSITIVE,
        "max_iter": Number(0, whole=True),
        "tol": NON_NEGATIVE,
    }
    reg: float
    max_iter: int
    tol: float

    def _start(self, side: Side) -> tuple[np.ndarray, np.ndarray]:
        """The partition that EM starts from, and the base clusterings, runs by points."""
        raise NotImplementedError

    def _clusterer(self, training: TrainingSet) -> Clusterer:
        X = training.anchors.X

        def cluster(side: Side) -> np.ndarray:
            start, partitions = self._start(side)
            if self.max_iter == 0 or not start.any():
                return start
            features = None
            if X.shape[1] < len(side.rows):
                features = X[side.rows].toarray() if sparse.issparse(X) else X[side.rows]
            fit = fit_mixture(
                side.points,
                features,
                X.shape[1],
                start,
                partitions,
                self.reg,
                self.max_iter,
                self.tol,
            )
            self._em_runs.append((fit.n_iter, fit.converged, (fit.clusters != start).mean()))
            return fit.clusters

        return cluster

    def _fit(self, X: Any, Y: np.ndarray, splitter: Splitter, known: np.ndarray) -> None:
        self._em_runs: list[tuple[int, bool, float]] = []
        super()._fit(X, Y, splitter, known)
        # Sorted, since threads finish in any order and a sum depends on it.
        rounds, converged, moved = np.transpose(sorted(self._em_runs) or [(0, True, 0.0)])
        self.n_iter_ = int(rounds.max())
        self.converged_ = bool(converged.all())
        self.diagnostics_.update(
            em_rounds=float(rounds.mean()),
            em_moved=float(moved.mean()),
            em_converged=float(converged.mean()),
        )
        if not self.converged_:
            message = f"EM stopped at max_iter={self.max_iter} before it converged, on some labels"
            warnings.warn(message, ConvergenceWarning, stacklevel=3)

    def _label_bytes(self, n_samples: int, n_features: int) -> int:
        covariances = 16 * n_samples * min(n_samples, n_features)
        return super()._label_bytes(n_samples, n_features) + covariances
