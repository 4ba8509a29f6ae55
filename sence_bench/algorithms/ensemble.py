"""A weighted mean of the calibrated probabilities of a few unlike methods."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from scipy.special import expit
from sklearn.utils import check_random_state

from sence_bench._utils.errors import InputError
from sence_bench._utils.rules import Number
from sence_bench.algorithms.base import MultiLabelEstimator
from sence_bench.algorithms.base_learner import fresh_learner
from sence_bench.algorithms.calibrated import bounded
from sence_bench.algorithms.copies import without_artificial_copies
from sence_bench.algorithms.lightgbm import LightGBM
from sence_bench.algorithms.logistic import Logistic
from sence_bench.algorithms.loo_stack import LOOStack, LOOStackForest
from sence_bench.algorithms.members import Member, MembersRule
from sence_bench.solvers.mixing import mixed, mixture_weights
from sence_bench.solvers.shared_calibration import fit_calibration
from sence_bench.splitting import Splitter, other_rows

_WIDE = 5000  # more features than this are taken for counts of words, which trees search slowly


@dataclass(eq=False, repr=False)
class Ensemble(MultiLabelEstimator):
    """A weighted mean of its members' calibrated probabilities. Scores are its log-odds.

    Inner folds give each member's scores for rows that it has not seen. From these it gets one
    calibration for all labels, and the weight that lowers the mean's log-loss. Each member is then
    fitted on all rows.

    Parameters
    ----------
    members : list of estimators, optional
        Any that learn all labels and have ``decision_function`` or ``predict_proba``. By default
        ``LOOStackForest`` and ``LightGBM``; for text, or over 5,000 features, ``LOOStack`` and
        ``Logistic``.
    n_folds : int
        The inner folds.
    random_state : int, RandomState or None
        Draws the folds, and seeds the members that have no seed.

    Attributes
    ----------
    members_ : list
        Each has its fitted ``estimator``.
    weights_ : array
        The members' weights, which sum to 1. ``diagnostics_`` has them by name.
    """

    _extra = LightGBM._extra
    _takes_sparse = True
    _chooses_settings = True  # the weights
    _rules: ClassVar = {"members": MembersRule(), "n_folds": Number(2, 100, whole=True)}

    members: Any = None
    n_folds: int = 3
    random_state: Any = None

    @property
    def _leaves_out_unknown(self) -> bool:
        return all(getattr(each, "_leaves_out_unknown", False) for each in self.members or ())

    def fit(
        self, X: Any, y: Any, groups: Any = None, known: Any = None, column_kinds: Any = None
    ) -> "Ensemble":
        """As for any method. ``column_kinds`` has "table", "tfidf" or "embedding" by column."""
        self._column_kinds = np.asarray([] if column_kinds is None else column_kinds, dtype=str)
        super().fit(X, y, groups, known)
        return self

    def _fit(self, X: Any, Y: np.ndarray, splitter: Splitter, known: np.ndarray) -> None:
        kinds = self._column_kinds
        if len(kinds) not in (0, X.shape[1]):
            raise InputError(f"column_kinds must name each of the {X.shape[1]} columns")
        rows, splitter = without_artificial_copies(X, Y, known, splitter)
        X, Y, known = X[rows], Y[rows], known[rows]
        generator = check_random_state(self.random_state)
        seed = generator.randint(2**31 - 1)
        n_folds = min(self.n_folds, splitter.n_groups)
        folds = splitter.folds(n_folds, generator) if n_folds > 1 else []

        def fitted(estimator: Any, columns: Any, rows: Any) -> Member:
            member = Member(fresh_learner(estimator, len(Y[rows]), seed), columns)
            return member.fit(X[rows], Y[rows], splitter.take(rows), known[rows])

        self.members_, self.calibrations_, held_out = [], [], []
        for estimator, columns in self._plan(X.shape[1], kinds):
            inputs, usable = np.zeros((4, *Y.shape)), np.zeros_like(known)
            for fold in folds:
                member = fitted(estimator, columns, other_rows(len(Y), fold))
                inputs[:, fold] = member.baseline.inputs(member.margins(X[fold]))
                usable[fold] = known[fold] & member.baseline.varies
            self.calibrations_.append(fit_calibration(inputs, Y, usable))
            held_out.append(self.calibrations_[-1] @ inputs[:, usable])
            self.members_.append(fitted(estimator, columns, slice(None)))
        self.weights_ = mixture_weights(np.array(held_out), Y[usable])
        self.diagnostics_ = {
            f"weight_{place + 1}_{type(member.estimator).__name__}": float(self.weights_[place])
            for place, member in enumerate(self.members_)
        }

    def _plan(self, n_features: int, kinds: Any = ()) -> list[tuple[Any, Any]]:
        """Each member, and the columns that it sees."""
        every = slice(None)
        if self.members is not None:
            return [(member, every) for member in self.members]
        if "tfidf" not in kinds and n_features <= _WIDE:
            return [(LOOStackForest(), every), (LightGBM(calibrate=False), every)]
        not_counts = np.flatnonzero(kinds != "tfidf") if "embedding" in kinds else every
        return [(LOOStack(), not_counts), (Logistic(calibrate=False), every)]

    def _member_log_odds(self, X: Any) -> np.ndarray:
        """Calibrated, as members by rows by labels."""
        log_odds = []
        for member, calibration in zip(self.members_, self.calibrations_, strict=True):
            inputs = member.baseline.inputs(member.margins(X))
            log_odds.append(bounded(np.tensordot(calibration, inputs, 1), member.baseline))
        return np.array(log_odds)

    def _scores(self, X: Any) -> np.ndarray:
        return mixed(self._member_log_odds(X), self.weights_)

    def _probabilities(self, X: Any) -> np.ndarray:
        return expit(self._scores(X))

    def _peak_bytes(self, n_samples: int, n_features: int, n_labels: int) -> int:
        return self._sparse_peak_bytes(n_samples, n_features, n_labels, n_samples * n_features)

    def _sparse_peak_bytes(
        self, n_samples: int, n_features: int, n_labels: int, n_stored: int
    ) -> int:
        ours = [each for each, _ in self._plan(n_features) if isinstance(each, MultiLabelEstimator)]
        shape = n_samples, n_features, n_labels, n_stored
        own = 24 * n_stored + 160 * n_samples * n_labels
        needs = [member._sparse_peak_bytes(*shape) for member in ours]
        return own + sum(needs) + max(needs, default=0) // 2  # with the last inner fit
