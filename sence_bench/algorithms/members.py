"""Any multi-label estimator as a member of an ensemble: its fit, and its margins."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.validation import has_fit_parameter

from sence_bench._utils.arrays import dense
from sence_bench._utils.errors import InputError
from sence_bench.algorithms.base import MultiLabelEstimator
from sence_bench.algorithms.base_learner import LOG_ODDS_BOUND, gives_scores
from sence_bench.algorithms.stacks import Stack
from sence_bench.solvers.shared_calibration import Baseline, as_margins, varying_labels
from sence_bench.splitting import Splitter


class MembersRule:
    """What the parameter ``members`` accepts."""

    def accepts(self, value: Any) -> bool:
        if not isinstance(value, list | tuple):
            return value is None
        return len(value) > 0 and all(map(gives_scores, value))

    def __str__(self) -> str:
        return "None, or a list of scikit-learn estimators that give scores for all labels"


class Member:
    """An estimator that is given only the labels that have both classes."""

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def fit(self, X: Any, Y: np.ndarray, splitter: Splitter, known: np.ndarray) -> "Member":
        self.labels = varying_labels(Y, known)
        arguments: dict[str, Any] = {}
        if splitter.groups is not None and has_fit_parameter(self.estimator, "groups"):
            arguments["groups"] = splitter.groups
        if not known.all():
            arguments["known"] = known[:, self.labels]
        if self.labels.any():
            self.estimator.fit(self._features(X), Y[:, self.labels].astype(int), **arguments)
        self.baseline = Baseline.of(self.training_margins(X), Y, known)
        return self

    def training_margins(self, X: Any) -> np.ndarray:
        """A stack gives those that it made without each row's own labels."""
        if not (isinstance(self.estimator, Stack) and self.labels.any()):
            return self.margins(X)
        margins = np.zeros((X.shape[0], len(self.labels)))
        margins[:, self.labels] = self.estimator.left_out_.clip(-LOG_ODDS_BOUND, LOG_ODDS_BOUND)
        return margins

    def margins(self, X: Any) -> np.ndarray:
        margins = np.zeros((X.shape[0], len(self.labels)))
        if not self.labels.any():
            return margins
        scores = self._scores(self._features(X))
        if scores.shape != margins[:, self.labels].shape or np.isnan(scores).any():
            raise InputError(
                f"the member {type(self.estimator).__name__} must give a number for each row and "
                "label; wrap a binary classifier in MultiOutputClassifier"
            )
        margins[:, self.labels] = scores.clip(-LOG_ODDS_BOUND, LOG_ODDS_BOUND)
        return margins

    def _scores(self, X: Any) -> np.ndarray:
        model = self.estimator
        scores_are_shares = getattr(model, "_threshold", 0) == 0.5
        if hasattr(model, "predict_proba") and (
            scores_are_shares or not hasattr(model, "decision_function")
        ):
            return as_margins(self._by_label(model.predict_proba(X)))
        return self._by_label(model.decision_function(X))

    def _by_label(self, output: Any) -> np.ndarray:
        """Rows by labels, also from a column for each class of each label, or of a single one."""
        if isinstance(output, list) and all(np.ndim(part) == 2 for part in output):
            return np.column_stack([part[:, -1] for part in output])
        values = dense(output).astype(float, copy=False)
        return values.reshape(len(values), -1)[:, -1:] if self.labels.sum() == 1 else values

    def _features(self, X: Any) -> Any:
        if isinstance(self.estimator, MultiLabelEstimator):
            return X
        # Another library's estimator may write to its input, or refuse a sparse one.
        return X.toarray() if sparse.issparse(X) and not _takes_sparse(self.estimator) else X.copy()


def _takes_sparse(estimator: Any) -> bool:
    try:
        return estimator.__sklearn_tags__().input_tags.sparse
    except AttributeError:  # it, or a part of it, is not built on scikit-learn's BaseEstimator
        return False
