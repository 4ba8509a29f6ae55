"""A weighted mean of the calibrated probabilities of a few unlike methods."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from scipy.special import expit
from sklearn.utils import check_random_state

from sence_bench._utils.errors import InputError
from sence_bench.algorithms.base import MultiLabelEstimator
from sence_bench.algorithms.base_learner import fresh_learner
from sence_bench.algorithms.calibrated import HELD_OUT, bounded, labels_to_calibrate
from sence_bench.algorithms.copies import without_artificial_copies
from sence_bench.algorithms.inputs import can_use
from sence_bench.algorithms.lightgbm import LightGBM
from sence_bench.algorithms.members import Member, MembersRule
from sence_bench.algorithms.stacks import Stack, TableStack, TextStack
from sence_bench.solvers.mixing import mixed, mixture_weights
from sence_bench.solvers.shared_calibration import fit_calibration, varying_labels
from sence_bench.splitting import Splitter

_WIDE = 5000  # more features than this are taken for counts of words, which trees search slowly
_UNCHANGED = np.array([1.0, 0.0, 0.0, 0.0])  # the calibration of what is calibrated already


@dataclass(eq=False, repr=False)
class Ensemble(MultiLabelEstimator):
    """A weighted mean of its members' calibrated probabilities. Scores are its log-odds.

    Each member is fitted twice: on all rows, and without a third of them. The second fit's scores
    for that third give it one calibration for all labels, and the weight that lowers the mean's
    log-loss.

    Parameters
    ----------
    members : list of estimators, optional
        Any that learn all labels and have ``decision_function`` or ``predict_proba``. By default a
        wider LOOStack and ``LightGBM``. For text, or over 5,000 features, kernel ridge and
        logistic regression are stacked into one member.
    random_state : int, RandomState or None
        Draws the held-out rows, and seeds the members that have no seed.

    Attributes
    ----------
    members_ : list
        Each has its fitted ``estimator``.
    weights_ : array
        The members' weights, which sum to 1. ``diagnostics_`` has them by name.
    out_of_fold_scores_ : array or None
        The training rows' out-of-fold scores, if the only member is the stack for text and no
        row was dropped as a copy.
    """

    _extra = LightGBM._extra
    _takes_sparse = True
    _chooses_settings = True  # the weights
    _rules: ClassVar = {"members": MembersRule()}

    members: Any = None
    random_state: Any = None

    @property
    def _leaves_out_unknown(self) -> bool:
        return all(can_use(each, "known") for each in self.members or ())

    def fit(
        self, X: Any, y: Any, groups: Any = None, known: Any = None, column_kinds: Any = None
    ) -> "Ensemble":
        """As for any method. ``column_kinds`` has "table", "tfidf" or "embedding" by column."""
        self._column_kinds = np.asarray([] if column_kinds is None else column_kinds, dtype=str)
        super().fit(X, y, groups, known)
        return self

    def _fit(self, X: Any, Y: np.ndarray, splitter: Splitter, known: np.ndarray) -> None:
        if len(self._column_kinds) not in (0, X.shape[1]):
            raise InputError(f"column_kinds must name each of the {X.shape[1]} columns")
        n_rows = len(Y)
        rows, splitter = without_artificial_copies(X, Y, known, splitter)
        X, Y, known = X[rows], Y[rows], known[rows]
        self._fit_members(X, Y, splitter, known)
        self.diagnostics_ = {
            f"weight_{place + 1}_{type(member.estimator).__name__}": float(self.weights_[place])
            for place, member in enumerate(self.members_)
        }
        self._kept_all_rows = len(Y) == n_rows

    @property
    def out_of_fold_scores_(self) -> np.ndarray | None:
        # Any member but a stack has scored only a third of the rows without seeing them.
        only_stacks = all(isinstance(member.estimator, Stack) for member in self.members_)
        if not (only_stacks and self._kept_all_rows):
            return None
        log_odds = []
        for member in self.members_:
            margins = member.out_of_fold_margins()
            if margins is None:
                return None
            log_odds.append(bounded(margins, member.baseline))
        return mixed(np.array(log_odds), self.weights_)

    def _fit_members(self, X: Any, Y: np.ndarray, splitter: Splitter, known: np.ndarray) -> None:
        """Fit the members, and learn their calibrations and weights on held-out rows."""
        generator = check_random_state(self.random_state)
        seed = generator.randint(2**31 - 1)
        held = splitter.held_out(HELD_OUT, generator)
        labels = labels_to_calibrate(Y)
        kept_pairs = np.ix_(~held, labels)
        held_pairs = np.ix_(held, labels)
        # The held-out pairs of a row and a label that count: known, and of a label that was learnt.
        usable = known[held_pairs] & varying_labels(Y[kept_pairs], known[kept_pairs])

        self.members_ = []
        self.calibrations_ = []
        held_log_odds = []
        for estimator in self._members(X.shape[1], self._column_kinds):
            member = Member(fresh_learner(estimator, len(Y), seed))
            member.fit(X, Y, splitter, known)
            if isinstance(estimator, Stack):
                calibration = _UNCHANGED
                log_odds = member.training_margins(X)[held_pairs][usable]
            else:
                second = Member(fresh_learner(estimator, len(Y[~held]), seed))
                second.fit(X[~held], Y[kept_pairs], splitter.take(~held), known[kept_pairs])
                inputs = second.baseline.inputs(second.margins(X[held]))
                calibration = fit_calibration(inputs, Y[held_pairs], usable)
                log_odds = calibration @ inputs[:, usable]
            self.members_.append(member)
            self.calibrations_.append(calibration)
            held_log_odds.append(log_odds)
        self.weights_ = mixture_weights(np.array(held_log_odds), Y[held_pairs][usable])

    def _members(self, n_features: int, kinds: Any = ()) -> list[Any]:
        if self.members is not None:
            return list(self.members)
        if "embedding" in kinds and "tfidf" in kinds:
            not_words = np.flatnonzero(kinds != "tfidf")
            not_embedded = np.flatnonzero(kinds != "embedding")
            return [TextStack(ridge_columns=not_words, logistic_columns=not_embedded)]
        if "tfidf" in kinds or n_features > _WIDE:
            return [TextStack()]
        return [TableStack(), LightGBM(calibrate=False)]

    def _member_log_odds(self, X: Any) -> np.ndarray:
        """Each member's calibrated log-odds, as an array of members by rows by labels."""
        log_odds = []
        for member, calibration in zip(self.members_, self.calibrations_, strict=True):
            inputs = member.baseline.inputs(member.margins(X))
            calibrated = np.tensordot(calibration, inputs, 1)
            log_odds.append(bounded(calibrated, member.baseline))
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
        ours = [each for each in self._members(n_features) if isinstance(each, MultiLabelEstimator)]
        shape = n_samples, n_features, n_labels, n_stored
        own = 24 * n_stored + 160 * n_samples * n_labels
        needs = [member._sparse_peak_bytes(*shape) for member in ours]
        return own + sum(needs) + max(needs, default=0) // 2  # with a second fit
