"""The default base learner: LIBSVM's linear machine with Platt scaling, by our own solver."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from sence_bench._utils.errors import InputError
from sence_bench._utils.rules import POSITIVE, check_rules
from sence_bench.algorithms.targets import checked_groups
from sence_bench.solvers.platt import fit_rising_sigmoid, held_out_margins
from sence_bench.solvers.svm import Problem
from sence_bench.splitting import Splitter


@dataclass(eq=False, repr=False)
class LinearSVM(ClassifierMixin, BaseEstimator):
    """A binary linear SVM (hinge loss, unpenalised bias) whose scores are log-odds.

    The log-odds are Platt's sigmoid of the margin, fitted on five-fold held-out margins, as in
    LIBSVM with ``-b 1``. Unlike there, its slope is always positive, so the scores keep the order
    of the margins. Predictions follow the log-odds, not the sign of the margin.

    Parameters
    ----------
    C : float
        The weight of the hinge loss.
    tol : float
        The largest violation of the optimality conditions at which to stop; LIBSVM's ``-e``.
    random_state : int, RandomState or None
        Draws the five folds.

    Attributes
    ----------
    coef_, intercept_
        The margin is ``X @ coef_[0] + intercept_[0]``.
    sigmoid_ : (slope, offset)
        The log-odds are ``slope * margin + offset``.
    n_iter_, converged_
        The SMO steps of the six fits, and whether all six met ``tol``.

    Notes
    -----
    For a rare label and few features, the exact optimum is often w = 0. The margins are then only
    what a solver has left undone, about 10⁻⁴, which Platt's sigmoid stretches into scores. So this
    departs from LIBSVM in two ways. Of the solutions within ``tol`` it takes one that does not
    depend on the solver's path: the optimum with the hinge's corner rounded over ``tol / 2``. And
    the sigmoid allows for an error of that size in each margin.
    """

    C: float = 1.0
    tol: float = 1e-3
    random_state: Any = None

    def fit(self, X: Any, y: Any, groups: Any = None) -> "LinearSVM":
        """Rows with the same value in ``groups`` share one of the five folds."""
        self._check_parameters()
        X, y = validate_data(self, X, y, accept_sparse="csr", dtype=[np.float64, np.float32])
        check_classification_targets(y)
        self.classes_ = np.unique(y)
        if len(self.classes_) != 2:
            found = "1 class" if len(self.classes_) == 1 else f"{len(self.classes_)} classes"
            raise InputError(f"Only binary classification is supported. LinearSVM got {found}")
        dense = X.toarray() if sparse.issparse(X) else X
        splitter = Splitter(len(y), checked_groups(groups, len(y)))
        return self._fit(dense, y == self.classes_[1], splitter, self._drawn_seed())

    def decision_function(self, X: Any) -> np.ndarray:
        """The log-odds of the second class."""
        check_is_fitted(self)
        return self._log_odds(validate_data(self, X, reset=False, accept_sparse="csr"))

    def predict_proba(self, X: Any) -> np.ndarray:
        return expit(np.outer(self.decision_function(X), [-1, 1]))

    def predict(self, X: Any) -> np.ndarray:
        second = self.decision_function(X) > 0
        return self.classes_[second.astype(int)]

    def _fit(
        self,
        X: np.ndarray,
        y: np.ndarray,
        splitter: Splitter,
        seed: int,
        fit_sigmoid: Callable[..., tuple[float, float]] = fit_rising_sigmoid,
    ) -> "LinearSVM":
        """Fit checked, dense ``X`` and boolean ``y``."""
        problem = Problem(X, y, self.C, self.tol)
        whole = problem.solve()
        solutions = [whole]

        def refit(held_out: np.ndarray) -> np.ndarray:
            solutions.append(problem.solve_without(held_out, whole))
            return solutions[-1].margins[held_out]

        can_split = splitter.n_groups > 1
        margins = held_out_margins(refit, y, splitter, seed) if can_split else whole.margins
        self.sigmoid_ = fit_sigmoid(margins, y, self.tol / 2)
        self.coef_ = whole.w[None]
        self.intercept_ = np.array([whole.bias])
        self.n_iter_ = sum(solution.n_steps for solution in solutions)
        self.converged_ = all(solution.converged for solution in solutions)
        if not self.converged_:
            warnings.warn(
                "the SVM did not converge; scale the features (scaling=minmax) or lower C",
                ConvergenceWarning,
                stacklevel=3,
            )
        return self

    def _drawn_seed(self) -> int:
        return check_random_state(self.random_state).randint(2**31 - 1)

    def _log_odds(self, X: Any) -> np.ndarray:
        slope, offset = self.sigmoid_
        return slope * (X @ self.coef_[0] + self.intercept_[0]) + offset

    def _check_parameters(self) -> None:
        check_rules(self, {"C": POSITIVE, "tol": POSITIVE})

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.classifier_tags.multi_class = False
        return tags
