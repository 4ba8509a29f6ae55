"""A weighted mean of the calibrated probabilities of a few unlike methods."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple

import numpy as np
from scipy.special import expit
from sklearn.utils import check_random_state, gen_batches

from sence_bench._utils.errors import InputError
from sence_bench.algorithms.base import MultiLabelEstimator
from sence_bench.algorithms.base_learner import LOG_ODDS_BOUND, fresh_learner
from sence_bench.algorithms.calibrated import bounded
from sence_bench.algorithms.copies import keeps_groups_apart, stand_ins, without_artificial_copies
from sence_bench.algorithms.default_members import Role, default_peak_bytes, default_roles
from sence_bench.algorithms.inputs import can_use
from sence_bench.algorithms.lightgbm import LightGBM
from sence_bench.algorithms.members import Member, MembersRule
from sence_bench.algorithms.stacks import N_FOLDS
from sence_bench.solvers.mixing import label_weights, mixed, mixture_weights
from sence_bench.solvers.shared_calibration import Baseline, fit_calibration
from sence_bench.splitting import Fold, Splitter

_MOST_PAIRS = 2**20  # of a row and a label, from which the calibrations and weights are learnt


class _HeldOut(NamedTuple):
    """A member's margins for some rows, from a fit without them, and that fit's baseline."""

    rows: np.ndarray
    margins: np.ndarray
    baseline: Baseline


@dataclass(frozen=True)
class _Training:
    """The training rows' labels, and the ways of splitting the rows that all members share."""

    Y: np.ndarray
    known: np.ndarray
    splitter: Splitter
    folds: list[Fold]
    is_sampled: np.ndarray  # the rows from which the calibrations and weights are learnt
    seed: int

    @classmethod
    def of(cls, Y: np.ndarray, known: np.ndarray, splitter: Splitter, seeds: Any) -> "_Training":
        generator = check_random_state(seeds)
        seed = generator.randint(2**31 - 1)
        n_folds = min(N_FOLDS, splitter.n_groups)
        folds = splitter.folds(n_folds, generator) if n_folds > 1 else []
        is_sampled = generator.permutation(len(Y)) <= _MOST_PAIRS // Y.shape[1]
        return cls(Y, known, splitter, folds, is_sampled, seed)

    def commonest(self, count: int | None) -> np.ndarray:
        """A mask of that many labels, or of all."""
        order = np.argsort(-self.Y.sum(axis=0), kind="stable")
        return np.isin(np.arange(len(order)), order[:count])

    def member(self, estimator: Any, X: Any, labels: np.ndarray, rows: Any) -> Member:
        """A copy of the estimator, fitted to these rows."""
        Y = self.Y[rows]
        member = Member(fresh_learner(estimator, len(Y), self.seed))
        return member.fit(X[rows], Y, self.splitter.take(rows), self.known[rows], labels)

    def fit(self, estimator: Any, X: Any, labels: np.ndarray) -> tuple[Member, list[_HeldOut]]:
        """The member for all rows, and out-of-fold margins for all rows."""
        member = self.member(estimator, X, labels, slice(None))
        margins = member.hand_over_out_of_fold_margins()
        if margins is None and not self.folds:  # a single row, so no label varies
            margins = np.zeros(self.Y.shape)
        if margins is not None:
            return member, [_HeldOut(np.arange(len(margins)), margins, member.baseline)]
        parts = []
        for fold in self.folds:
            inner = self.member(estimator, X, labels, fold.train)
            parts.append(_HeldOut(fold.test, inner.margins(X[fold.test]), inner.baseline))
        return member, parts

    def calibration(self, parts: list[_HeldOut], labels: np.ndarray) -> np.ndarray:
        inputs = []
        truth = []
        for rows, margins, baseline in parts:
            is_sampled = self.is_sampled[rows]
            usable = self.known[rows[is_sampled]] & labels & baseline.varies
            inputs.append(baseline.inputs(margins[is_sampled])[:, usable])
            truth.append(self.Y[rows[is_sampled]][usable])
        y = np.concatenate(truth)
        return fit_calibration(np.hstack(inputs), y, np.ones(len(y), bool))


@dataclass(eq=False, repr=False)
class Ensemble(MultiLabelEstimator):
    """A weighted mean of its members' calibrated probabilities. Scores are its log-odds.

    Each member scores every training row without having seen it: in its own fit if it can, and
    otherwise in three inner folds. Those scores give it one calibration for all labels, and the
    weights that lower the mean's log-loss. The mean is then calibrated in the same way.

    Parameters
    ----------
    members : list of estimators, optional
        Any that learn all labels and have ``decision_function`` or ``predict_proba``. By default a
        wider LOOStack, a kernel ridge that weighs the features, ``LightGBM`` and ``Logistic``.
        For text, or over 5,000 features, kernel ridge and logistic regression are stacked into
        one member, and ``LightGBM`` gets the columns that are not text.
    random_state : int, RandomState or None
        Draws the folds, and seeds the members that have no seed.

    Attributes
    ----------
    members_ : list
        Each has its fitted ``estimator``.
    weights_ : array
        The members' weights over all labels, which sum to 1. ``diagnostics_`` has them by name.
    label_weights_ : array
        Members by labels: the weights that are used, which start from ``weights_``.
    out_of_fold_scores_ : array or None
        The training rows' log-odds, from members that saw neither the row nor its group. None if
        the groups were not left out together, as on a checklist.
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
        kept, kept_splitter = without_artificial_copies(X, Y, known, splitter)
        positions = stand_ins(X, Y, known, kept)
        training = _Training.of(Y[kept], known[kept], kept_splitter, self.random_state)
        log_odds, learnt = self._fit_members(X[kept], training)

        # A member is certain only of a label that had one class in its fold, which shows no skill.
        is_certain = np.any([np.abs(each) == LOG_ODDS_BOUND for each in log_odds], axis=0)
        telling = replace(training, known=training.known & ~is_certain)
        self._weigh(log_odds, learnt, telling)
        mean = mixed(log_odds, self.label_weights_)
        # A mean of calibrated probabilities is too timid, so it is calibrated in its turn.
        self.baseline_ = Baseline.of(mean, training.Y, training.known)
        whole = _HeldOut(np.arange(len(mean)), mean, self.baseline_)
        self.calibration_ = telling.calibration([whole], self.baseline_.varies)

        self.out_of_fold_scores_ = None
        if keeps_groups_apart(splitter, kept, kept_splitter, positions):
            out_of_fold = _calibrated(mean, self.baseline_, self.calibration_)
            self.out_of_fold_scores_ = out_of_fold[positions]
        for place, member in enumerate(self.members_):
            name = f"weight_{place + 1}_{type(member.estimator).__name__}"
            self.diagnostics_[name] = float(self.weights_[place])

    def _roles(self, X: Any) -> list[Role]:
        if self.members is not None:
            return [Role(estimator) for estimator in self.members]
        kinds = self._column_kinds if len(self._column_kinds) else np.full(X.shape[1], "table")
        return default_roles(X, self.n_labels_, kinds)

    def _fit_members(self, X: Any, training: _Training) -> tuple[np.ndarray, np.ndarray]:
        """Returns each member's calibrated out-of-fold log-odds, and a mask of its labels."""
        roles = self._roles(X)
        self.views_ = [role.view for role in roles]
        self.members_ = []
        self.calibrations_ = []
        log_odds = np.empty((len(roles), *training.Y.shape))
        learnt = np.array([training.commonest(role.most_labels) for role in roles])
        for role, labels, own_log_odds in zip(roles, learnt, log_odds, strict=True):
            member, parts = training.fit(role.estimator, role.view.transform(X), labels)
            calibration = training.calibration(parts, labels)
            for rows, margins, baseline in parts:
                own_log_odds[rows] = _calibrated(margins, baseline, calibration)
            self.members_.append(member)
            self.calibrations_.append(calibration)
        return log_odds, learnt

    def _weigh(self, log_odds: np.ndarray, learnt: np.ndarray, training: _Training) -> None:
        sample = log_odds[:, training.is_sampled]
        Y = training.Y[training.is_sampled]
        usable = training.known[training.is_sampled]
        shared_pairs = usable & learnt.all(axis=0)
        self.weights_ = mixture_weights(sample[:, shared_pairs], Y[shared_pairs])
        start = self.weights_[:, np.newaxis] * learnt
        self.label_weights_ = label_weights(sample, Y, usable, start / start.sum(axis=0))

    def _member_log_odds(self, X: Any) -> np.ndarray:
        """Each member's calibrated log-odds, as an array of members by rows by labels."""
        log_odds = []
        for member, view, calibration in zip(
            self.members_, self.views_, self.calibrations_, strict=True
        ):
            margins = member.margins(view.transform(X))
            log_odds.append(_calibrated(margins, member.baseline, calibration))
        return np.array(log_odds)

    def _scores(self, X: Any) -> np.ndarray:
        blocks = gen_batches(X.shape[0], max(_MOST_PAIRS // self.n_labels_, 1))
        means = [mixed(self._member_log_odds(X[block]), self.label_weights_) for block in blocks]
        return _calibrated(np.vstack(means), self.baseline_, self.calibration_)

    def _probabilities(self, X: Any) -> np.ndarray:
        return expit(self._scores(X))

    def _peak_bytes(self, n_samples: int, n_features: int, n_labels: int) -> int:
        return self._sparse_peak_bytes(n_samples, n_features, n_labels, n_samples * n_features)

    def _sparse_peak_bytes(
        self, n_samples: int, n_features: int, n_labels: int, n_stored: int
    ) -> int:
        shape = n_samples, n_features, n_labels, n_stored
        if self.members is None:
            n_members = 4
            of_members = default_peak_bytes(*shape)
        else:
            n_members = len(self.members)
            ours = [each for each in self.members if isinstance(each, MultiLabelEstimator)]
            needs = [member._sparse_peak_bytes(*shape) for member in ours]
            of_members = sum(needs) + max(needs, default=0) // 2  # with an inner fold's fit
        n_pairs = n_samples * n_labels
        scores = n_pairs * (32 + 8 * n_members) + min(n_pairs, _MOST_PAIRS) * (96 + 32 * n_members)
        return 24 * n_stored + scores + of_members


def _calibrated(margins: np.ndarray, baseline: Baseline, calibration: np.ndarray) -> np.ndarray:
    """The margins as log-odds. The calibration's other inputs are the same in every row."""
    at_zero = np.tensordot(calibration, baseline.inputs(np.zeros((1, margins.shape[1]))), 1)
    return bounded(calibration[0] * margins + at_zero, baseline)
