"""LOOStack: logistic models stacked on the leave-one-out scores of kernel ridge regression."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar

import numpy as np
from scipy.special import expit
from sklearn.utils import check_random_state, gen_batches

from sence_bench._utils.rules import COUNT, Number
from sence_bench.algorithms.base import MultiLabelEstimator
from sence_bench.algorithms.copies import keeps_groups_apart, stand_ins, without_artificial_copies
from sence_bench.algorithms.feature_scale import Scale
from sence_bench.solvers.distances import stays_sparse
from sence_bench.solvers.leave_one_out import BLOCK, exact_ridge, landmark_ridge
from sence_bench.solvers.out_of_bag import FEW_LABELS, extra_trees, is_large
from sence_bench.solvers.stacking import MOST_PAIRS, Corrections, SharedModel, rebalanced
from sence_bench.splitting import Splitter

# A fitted regressor, and its scores for the training rows, each made without that row's labels.
Learner = tuple[Any, np.ndarray]
_N_FOLDS = 5


@dataclass(frozen=True, eq=False)
class LeftOut:
    """What level two learns from: each learner's left-out scores, and the rows' labels."""

    scores: list[np.ndarray]
    Y: np.ndarray
    known: np.ndarray
    splitter: Splitter
    positions: np.ndarray  # for each row that was given to fit, its place here, or its copy's

    def out_of_fold_log_odds(self, n_folds: int = _N_FOLDS) -> np.ndarray | None:
        """Fits level two again without each of the folds; level one needs no further fit.

        The log-odds of level two's own training rows will not do. Its corrections have seen their
        labels, and reach an AUC of .6 on 500 rows of random ones.
        """
        if self.splitter.n_groups < n_folds:
            return None
        fold_of_row = self.splitter.fold_numbers(n_folds, seed=0)
        log_odds = np.empty(self.Y.shape)
        for fold in range(n_folds):
            is_test = fold_of_row == fold
            train = [scores[~is_test] for scores in self.scores]
            test = [scores[is_test] for scores in self.scores]
            Y = self.Y[~is_test]
            known = self.known[~is_test]
            shared = SharedModel().fit(train, Y, known)
            corrections = Corrections().fit(train[0], shared.log_odds(train), Y, known)
            log_odds[is_test] = corrections.corrected(test[0], shared.log_odds(test))
        return log_odds[self.positions]


@dataclass(eq=False, repr=False)
class LOOStack(MultiLabelEstimator):
    """Kernel ridge regression, turned into probabilities by models of its leave-one-out scores.

    Level one regresses all labels on the kernel exp(−‖x − x′‖ / the mean distance). The same
    factorisation gives the score that each training row would get if it were left out, so level
    two can learn from these with no inner cross-validation. It is one logistic model shared by all
    labels, which makes their scores comparable, and then a small correction for each label from
    the scores of the others. Scores are log-odds, and a label is predicted where they are positive.

    Parameters
    ----------
    max_exact_rows : int
        Up to this many training rows the kernel is exact, and time grows with their cube.
    n_landmarks : int
        With more rows, the kernel is approximated from this many random ones, and time is linear.
    random_state : int, RandomState or None
        Draws the landmarks. The exact form has nothing random in it.

    Attributes
    ----------
    diagnostics_ : dict
        ``exact`` says which form was used, and ``landmarks`` is their number, or 0.
    out_of_fold_scores_ : array or None
        The training rows' log-odds, each made without that row and its group, when asked for.
        None if there are under five groups, or they were not left out together, as on a checklist.

    Notes
    -----
    This is stacked generalisation (Wolpert, Neural Networks 1992) with ridge regression's closed
    form for the leave-one-out residual. A row is left out with its whole group. Copies of a row
    count once, unless the table's rows recur by nature. Level one replaces an unknown label by that
    label's mean, and level two leaves it out.
    """

    _takes_sparse = True
    _leaves_out_unknown = True
    _sensitive_to = Scale.BALANCE
    _rules: ClassVar = {"max_exact_rows": Number(0, whole=True), "n_landmarks": COUNT}
    _ridge_penalties: ClassVar[tuple[float, ...]] = (0.3,)
    _n_learners: ClassVar[int] = 1

    _: KW_ONLY
    max_exact_rows: int = 15_000
    n_landmarks: int = 4000
    random_state: Any = None

    def _fit(self, X: Any, Y: np.ndarray, splitter: Splitter, known: np.ndarray) -> None:
        kept, kept_splitter = without_artificial_copies(X, Y, known, splitter)
        positions = stand_ins(X, Y, known, kept)
        if not isinstance(kept, slice):
            X = X[kept]
            Y = Y[kept]
            known = known[kept]
        learners = self._learners(X, Y, kept_splitter, known)
        self._level_two(learners, Y, known)
        self._left_out: LeftOut | None = None
        if keeps_groups_apart(splitter, kept, kept_splitter, positions):
            left_out = [scores for _, scores in learners]
            self._left_out = LeftOut(left_out, Y, known, kept_splitter, positions)

    @property
    def out_of_fold_scores_(self) -> np.ndarray | None:
        return None if self._left_out is None else self._left_out.out_of_fold_log_odds()

    def _learners(
        self, X: Any, Y: np.ndarray, splitter: Splitter, known: np.ndarray
    ) -> list[Learner]:
        targets = filled_in(Y, known)
        groups = splitter.larger_groups
        learners = self._level_one(X, targets, splitter, check_random_state(self.random_state))
        return [(model, rebalanced(scores, targets, groups)) for model, scores in learners]

    def _level_one(
        self, X: Any, Y: np.ndarray, splitter: Splitter, rng: np.random.RandomState
    ) -> list[Learner]:
        landmarks = self._landmarks(len(Y), rng)
        self.diagnostics_ = {"exact": not len(landmarks), "landmarks": len(landmarks)}
        kernels = [(penalty, False) for penalty in self._ridge_penalties]
        return self._ridges(X, Y, splitter, landmarks, kernels)

    def _landmarks(self, n_samples: int, rng: np.random.RandomState) -> np.ndarray:
        """The rows from which the kernel is approximated, or none if it is exact."""
        count = self._n_landmarks_for(n_samples)
        return rng.choice(n_samples, count, replace=False) if count else np.arange(0)

    @staticmethod
    def _ridges(
        X: Any,
        Y: np.ndarray,
        splitter: Splitter,
        landmarks: np.ndarray,
        kernels: list[tuple[float, bool]],
    ) -> list[Learner]:
        """A ridge for each of ``kernels``: its penalty, and whether it is Gaussian."""
        groups = splitter.larger_groups
        learners: list[Learner] = []
        for penalty, gaussian in kernels:
            if len(landmarks):
                ridge, scores = landmark_ridge(X, Y, penalty, landmarks, groups, gaussian)
            else:
                ridge, scores = exact_ridge(X, Y, penalty, groups, gaussian)
            if learners:
                ridge = ridge.with_anchors_of(learners[0][0])
            learners.append((ridge, scores))
        return learners

    def _level_two(self, learners: list[Learner], Y: np.ndarray, known: np.ndarray) -> None:
        self.regressors_ = [regressor for regressor, _ in learners]
        left_out = [scores for _, scores in learners]
        self.shared_ = SharedModel().fit(left_out, Y, known)
        log_odds = self.shared_.log_odds(left_out)
        self.corrections_ = Corrections().fit(left_out[0], log_odds, Y, known)

    def _scores(self, X: Any) -> np.ndarray:
        return np.vstack([self._log_odds(X[block]) for block in gen_batches(X.shape[0], BLOCK)])

    def _log_odds(self, X: Any) -> np.ndarray:
        # A forest returns a single label's scores as a vector.
        scores = [each.predict(X).reshape(-1, self.n_labels_) for each in self.regressors_]
        return self.corrections_.corrected(scores[0], self.shared_.log_odds(scores))

    def _probabilities(self, X: Any) -> np.ndarray:
        return expit(self._scores(X))

    def _n_landmarks_for(self, n_samples: int) -> int:
        exact = n_samples <= max(self.max_exact_rows, self.n_landmarks)
        return 0 if exact else int(self.n_landmarks)

    def _peak_bytes(self, n_samples: int, n_features: int, n_labels: int) -> int:
        n_landmarks = self._n_landmarks_for(n_samples)
        n_anchors = n_landmarks or n_samples
        kernel = n_anchors * ((24 if n_landmarks else 5) * n_anchors + 16 * BLOCK)
        rows = 8 * n_features * (2 * n_anchors + 2 * BLOCK)
        n_pairs = n_samples * n_labels
        scores = n_pairs * (40 + 16 * self._n_learners)
        # The shared model has four inputs from each learner, which are copied once.
        design = min(n_pairs, MOST_PAIRS) * (48 + 64 * self._n_learners)
        return kernel + rows + scores + design + 512 * n_samples

    def _sparse_peak_bytes(
        self, n_samples: int, n_features: int, n_labels: int, n_stored: int
    ) -> int:
        if self._takes_sparse and stays_sparse(n_samples, n_features, n_stored):
            return self._peak_bytes(n_samples, 0, n_labels) + 48 * n_stored
        return super()._sparse_peak_bytes(n_samples, n_features, n_labels, n_stored)


class LOOStackForest(LOOStack):
    """LOOStack with two more learners at level one, for tables of mixed or noisy features.

    They are a smoother kernel ridge and a forest of extremely randomised trees, whose out-of-bag
    predictions stand in for leave-one-out scores. The parameters are LOOStack's, and
    ``random_state`` seeds the forest too.
    """

    _takes_sparse = False  # trees grow faster on dense features
    _ridge_penalties = (0.3, 3.0)
    _n_learners = 3
    _n_trees = 200

    def _level_one(
        self, X: Any, Y: np.ndarray, splitter: Splitter, rng: np.random.RandomState
    ) -> list[Learner]:
        n_trees = self._n_trees // 2 if is_large(*Y.shape) else self._n_trees
        forest = extra_trees(X, Y, splitter, n_trees, rng.randint(2**31 - 1))
        return [*super()._level_one(X, Y, splitter, rng), forest]

    def _peak_bytes(self, n_samples: int, n_features: int, n_labels: int) -> int:
        # A tree has fewer nodes than two thirds of the rows. They are copied once, when joined.
        node = 48 + (16 * n_labels if n_labels <= FEW_LABELS else 64)
        trees = self._n_trees * (2 * n_samples // 3 + 1) * node
        forest = trees + n_samples * (4 * n_features + 16 * n_labels + 2 * self._n_trees)
        return forest + super()._peak_bytes(n_samples, n_features, n_labels)


def filled_in(Y: np.ndarray, known: np.ndarray) -> np.ndarray:
    """The labels as numbers, with a label's mean where it is unknown."""
    return np.where(known, Y, Y.sum(axis=0) / np.maximum(known.sum(axis=0), 1))
