"""Gradient-boosted trees by LightGBM, one model for each label."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from scipy import sparse
from sklearn.utils import check_random_state

from sence_bench._utils.rules import COUNT, FLAG, NON_NEGATIVE, POSITIVE, Number
from sence_bench.algorithms.base_learner import LOG_ODDS_BOUND
from sence_bench.algorithms.calibrated import Calibrated
from sence_bench.algorithms.feature_share import OrSqrtMultiple, as_share
from sence_bench.splitting import Splitter

# A fitted tree keeps arrays for its greatest number of leaves.
_LEAF_BYTES = 120
_BIN_BYTES = 16  # a gradient and a Hessian
_SMALLEST_BAG = 30


@dataclass(eq=False, repr=False)
class LightGBM(Calibrated):
    """Binary relevance with LightGBM (Ke et al., NeurIPS 2017). Scores are log-odds.

    Parameters
    ----------
    learning_rate, num_leaves, min_child_samples, reg_lambda, max_bin
        LightGBM's parameters.
    feature_fraction : float or str
        The share of the features that a tree sees. "8sqrt" means 8·√d of the d features, and so
        all of them if there are at most 64.
    bagging_fraction : float
        The share of the rows that a tree sees. If that would be under 30 rows, it sees all.
    extra_trees : bool
        LightGBM's random cuts. They never split off a feature's highest bin, so with them a label
        such as ``x == 2``, for a column of 0, 1 and 2, cannot be learnt.
    max_rounds : int
        The most trees for one label.
    patience : int
    validation_fraction : float
        With 0, every label gets ``max_rounds`` rounds. Otherwise this share of each of the label's
        classes is held out, and boosting on the rest stops when the held-out cross-entropy has not
        fallen for ``patience`` rounds. The model is then fitted again on all rows, with the best
        number of rounds, since a rare label cannot spare any.
    random_state : int, RandomState or None
    calibrate : bool
        Whether the labels share a calibration, which is learnt on held-out rows.

    Attributes
    ----------
    boosters_ : list
        Each label's ``lightgbm.Booster``, or its log-odds if it was constant in training.
    """

    _extra = ("boosting", "lightgbm")
    _takes_sparse = True
    _leaves_out_unknown = True
    _rules: ClassVar = {
        "learning_rate": POSITIVE,
        "num_leaves": Number(2, 2**17, whole=True),
        "min_child_samples": COUNT,
        "max_rounds": COUNT,
        "patience": COUNT,
        "validation_fraction": Number(0, 0.5),
        "feature_fraction": OrSqrtMultiple(Number(0, 1, strict=True)),
        "bagging_fraction": Number(0, 1, strict=True),
        "extra_trees": FLAG,
        "reg_lambda": NON_NEGATIVE,
        "max_bin": Number(2, 2**16, whole=True),
        "calibrate": FLAG,
    }

    learning_rate: float = 0.05
    num_leaves: int = 8
    min_child_samples: int = 5
    max_rounds: int = 150
    patience: int = 20
    validation_fraction: float = 0.0
    random_state: Any = None
    feature_fraction: float | str = "8sqrt"
    extra_trees: bool = False
    reg_lambda: float = 1.0
    max_bin: int = 255
    calibrate: bool = True
    bagging_fraction: float = 0.7

    def _fit_model(self, X: Any, Y: np.ndarray, splitter: Splitter, known: np.ndarray) -> None:
        import lightgbm

        generator = check_random_state(self.random_state)
        feature_fraction = as_share(self.feature_fraction, X.shape[1])
        settings = {
            "objective": "binary",
            "learning_rate": self.learning_rate,
            "num_leaves": self.num_leaves,
            "min_child_samples": self.min_child_samples,
            "feature_fraction": feature_fraction,
            "extra_trees": self.extra_trees,
            "reg_lambda": self.reg_lambda,
            "max_bin": self.max_bin,
            "seed": generator.randint(2**31 - 1),
            "num_threads": 1,
            "deterministic": True,
            # Otherwise LightGBM picks the faster layout by timing, and the two round differently.
            "force_row_wise" if feature_fraction == 1 else "force_col_wise": True,
            "verbosity": -1,
        }
        # The features are sorted into bins once, for all labels.
        rows = lightgbm.Dataset(_as_read(X), Y[:, 0], params=settings).construct()
        self.boosters_: list[Any] = []
        rounds = []
        for column, is_known in zip(Y.T, known.T, strict=True):
            own = np.flatnonzero(is_known)
            y = column[is_known]
            if y.all() or not y.any():
                self.boosters_.append(LOG_ODDS_BOUND if y.any() else -LOG_ODDS_BOUND)
                continue
            rows.set_label(column)
            held_out = splitter.take(own).held_out_by_class(self.validation_fraction, y, generator)
            rounds.append(self._best_rounds(settings, rows, own[~held_out], own[held_out]))
            own_rows = rows if is_known.all() else rows.subset(own.tolist())
            own_settings = settings | self._bagging(len(own))
            self.boosters_.append(lightgbm.train(own_settings, own_rows, rounds[-1]))
        self.diagnostics_ = {"mean_rounds": float(np.mean(rounds or [0]))}

    def _bagging(self, n_rows: int) -> dict[str, Any]:
        """LightGBM draws each row by itself, so a small bag may be empty, and then it fails."""
        if self.bagging_fraction * n_rows < _SMALLEST_BAG:
            return {}
        return {"bagging_fraction": self.bagging_fraction, "bagging_freq": 1}

    def _best_rounds(
        self, settings: dict[str, Any], rows: Any, kept: np.ndarray, held_out: np.ndarray
    ) -> int:
        import lightgbm

        if not len(held_out):
            return self.max_rounds
        return lightgbm.train(
            settings | self._bagging(len(kept)),
            rows.subset(kept),
            self.max_rounds,
            valid_sets=[rows.subset(held_out)],
            callbacks=[lightgbm.early_stopping(int(self.patience), verbose=False)],
        ).best_iteration

    def _margins(self, X: Any) -> np.ndarray:
        X = _as_read(X)
        scores = np.empty((X.shape[0], len(self.boosters_)))
        for label, booster in enumerate(self.boosters_):
            if isinstance(booster, float):
                scores[:, label] = booster
            else:
                log_odds = booster.predict(X, raw_score=True, num_threads=1)
                # Just inside the bound, so that a label never seen ranks strictly last.
                scores[:, label] = np.clip(log_odds, 1 - LOG_ODDS_BOUND, LOG_ODDS_BOUND - 1)
        return scores

    def _peak_bytes(self, n_samples: int, n_features: int, n_labels: int) -> int:
        return self._sparse_peak_bytes(n_samples, n_features, n_labels, n_samples * n_features)

    def _sparse_peak_bytes(
        self, n_samples: int, n_features: int, n_labels: int, n_stored: int
    ) -> int:
        leaves = min(self.num_leaves, n_samples)
        histograms = leaves * min(_BIN_BYTES * self.max_bin * n_features, 32 * n_stored)
        trees = n_labels * self.max_rounds * leaves * _LEAF_BYTES
        return 40 * n_stored + n_samples * (100 + 64 * n_labels) + histograms + trees


def _as_read(X: Any) -> Any:
    """``X`` for LightGBM, which takes SciPy's sparse matrices but warns of sparse arrays."""
    return sparse.csr_matrix(X) if sparse.issparse(X) else X
