"""Fitting any scikit-learn-style estimator, and reading its outputs as rows by labels.

A fold's method and each member of an ensemble go through this one class.
"""

import time
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from scipy import sparse
from scipy.special import expit
from sklearn import config_context

from sence_bench._utils.arrays import dense
from sence_bench._utils.errors import InputError
from sence_bench.algorithms.inputs import Input, input_of, is_ours, keyword_for

CERTAIN = 1e30  # the score of a label that was left out of the fit
VARIES = -1  # in ``only_class``, for a label that has both classes


@dataclass(frozen=True)
class FittedMethod:
    """A fitted estimator, whose outputs are checked and have one column for every label.

    The estimator may have been given only some of the labels. Each of the others is predicted as
    the one class that it had in training.
    """

    estimator: Any
    only_class: np.ndarray  # for each label, its one class in training, or VARIES
    fitted: np.ndarray  # a mask of the labels that the estimator was given
    seconds: float = 0.0  # that the estimator's fit took
    n_rows: int = 0  # in training

    @classmethod
    def fit(
        cls,
        estimator: Any,
        X: Any,
        Y: np.ndarray,
        labels: np.ndarray,
        known: np.ndarray | None = None,
        **facts: Any,
    ) -> "FittedMethod":
        """Fit the estimator, in place, on the columns of ``Y`` that the mask ``labels`` marks.

        It gets ``known``, and each of the ``facts`` such as ``groups``, if it can use them.
        """
        if known is not None:
            facts["known"] = known[:, labels]
        arguments = {}
        for name, value in facts.items():
            keyword = keyword_for(estimator, name)
            if keyword is not None and value is not None:
                arguments[keyword] = value.copy()
        features = _features_for(estimator, X)
        targets = np.array(Y[:, labels], dtype=np.int64, order="C")

        started = time.perf_counter()
        # With routing, which the caller's program may have turned on, a pipeline refuses keywords.
        with config_context(enable_metadata_routing=False):
            estimator.fit(features, targets, **arguments)
        seconds = time.perf_counter() - started
        return cls(estimator, only_class_of(Y), labels, seconds, len(Y))

    def scores(self, X: Any) -> np.ndarray:
        """Finite scores from ``decision_function`` or, failing that, ``predict_proba``."""
        has_margins = hasattr(self.estimator, "decision_function")
        scores = self._call("decision_function" if has_margins else "predict_proba", X)
        return self._for_all_labels(scores, -CERTAIN, CERTAIN)

    def probabilities(self, X: Any) -> np.ndarray:
        probabilities = self._call("predict_proba", X)
        return self._for_all_labels(probabilities, 0.0, 1.0)

    def labels(self, X: Any, scores: np.ndarray | None = None) -> np.ndarray:
        """The method's own predictions, or else its scores above 0 or its probabilities above ½.

        ``scores`` are those of ``X``, if the caller has them already.
        """
        if not hasattr(self.estimator, "predict"):
            scores = self.scores(X) if scores is None else scores
            return scores > (0.0 if hasattr(self.estimator, "decision_function") else 0.5)
        output = self.estimator.predict(_features_for(self.estimator, X))
        labels = self._rows_by_labels(dense(output), X.shape[0], "predict")
        others = labels[~np.isin(labels, (-1, 0, 1))]
        if others.size:
            raise InputError(f"predict returned {others[0]}; it must return 0 or 1 for each label")
        return self._for_all_labels(labels > 0, False, True)

    def out_of_fold_scores(self) -> np.ndarray | None:
        """The training rows' scores, each made without its own labels, if the estimator kept them.

        They are its attribute ``out_of_fold_scores_``, on the scale of ``scores``.
        """
        kept = getattr(self.estimator, "out_of_fold_scores_", None)
        if kept is None:
            return None
        scores = dense(kept).astype(float)
        shape = (self.n_rows, int(self.fitted.sum()))
        if scores.shape != shape or not np.isfinite(scores).all():
            raise InputError(
                "out_of_fold_scores_ must be None, or hold a finite number for each training row "
                f"and label, in the shape {shape}; its shape is {scores.shape}"
            )
        return self._for_all_labels(scores, -CERTAIN, CERTAIN)

    def has_calibrated_scores(self, X: Any) -> bool:
        return self.meaning_of_scores(X) is not None

    def meaning_of_scores(self, X: Any) -> Literal["log_odds", "probabilities"] | None:
        """What its own probabilities show its scores to be, on the first rows. None if neither."""
        if not hasattr(self.estimator, "predict_proba"):
            return None
        scores = self.scores(X[:20])
        probabilities = self.probabilities(X[:20])
        if np.allclose(probabilities, expit(scores), atol=1e-6):
            return "log_odds"
        if np.allclose(probabilities, scores.clip(0, 1), atol=1e-6):
            return "probabilities"
        return None

    def _call(self, function: str, X: Any) -> np.ndarray:
        """The output of ``decision_function`` or ``predict_proba``, as rows by fitted labels."""
        n_rows = X.shape[0]
        n_labels = int(self.fitted.sum())
        output = getattr(self.estimator, function)(_features_for(self.estimator, X))
        if _is_one_array_per_label(output, n_labels):
            if n_rows == n_labels:
                # The arrays could also be one for each row. Asking again with one more row tells.
                with_first_again = getattr(X, "iloc", X)[[*range(n_rows), 0]]
                return self._call(function, with_first_again)[:-1]
            output = np.column_stack([_last_class(part) for part in output])
        elif n_labels == 1:  # the estimator may have taken it for a binary problem
            output = _last_class(output)

        values = self._rows_by_labels(dense(output).astype(float), n_rows, function)
        if function == "predict_proba":
            # For a label that no training row has, scikit-learn's only column is that of class 0.
            never_seen = self.only_class[self.fitted] == 0
            values[:, never_seen & (values == 1).all(axis=0)] = 0
        n_bad = np.count_nonzero(~np.isfinite(values))
        if n_bad:
            raise InputError(
                f"{function} returned NaN or infinity for {n_bad} of {values.size} scores; "
                "it must return finite numbers"
            )
        return values

    def _rows_by_labels(self, values: np.ndarray, n_rows: int, function: str) -> np.ndarray:
        """Check the shape. A single label may come as a vector."""
        shape = (n_rows, int(self.fitted.sum()))
        if values.ndim == 1 and shape[1] == 1:
            values = values[:, None]
        if values.shape != shape:
            raise InputError(
                f"{function} returned shape {values.shape}; it must return rows by labels, {shape}"
            )
        return values

    def _for_all_labels(self, values: np.ndarray, if_never: Any, if_always: Any) -> np.ndarray:
        """Add the labels that were not fitted, with a constant that depends on their one class."""
        if self.fitted.all():
            return values
        constants = np.where(self.only_class == 1, if_always, if_never)
        whole = np.tile(constants, (len(values), 1))
        whole[:, self.fitted] = values
        return whole


def only_class_of(Y: np.ndarray) -> np.ndarray:
    """For each label 0 or 1 if all rows have that class, and otherwise ``VARIES``."""
    is_constant = (Y[0] == Y).all(axis=0)
    return np.where(is_constant, Y[0].astype(int), VARIES)


def _features_for(estimator: Any, X: Any) -> Any:
    """A method that is not ours gets a copy, since it may write to its input."""
    if is_ours(estimator):
        return X
    if sparse.issparse(X) and input_of(estimator) is not Input.SPARSE:
        return dense(X)
    return X.copy()


def _is_one_array_per_label(output: Any, n_labels: int) -> bool:
    if isinstance(output, np.ndarray):
        return output.ndim == 3 and len(output) == n_labels
    if not isinstance(output, list | tuple) or len(output) != n_labels:
        return False
    return not any(isinstance(part, list) for part in output)  # nested lists are rows


def _last_class(values: Any) -> np.ndarray:
    """One label's scores, from a column for each class that training saw."""
    values = dense(values)
    return values[:, -1] if values.ndim == 2 and values.shape[1] <= 2 else values
