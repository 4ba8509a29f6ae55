"""Which members the ensemble has by default, and which columns and labels each gets."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import sparse

from sence_bench.algorithms.lightgbm import LightGBM
from sence_bench.algorithms.stacks import (
    RelevanceStack,
    Stack,
    TableStack,
    TextStack,
    plain_logistic,
)
from sence_bench.algorithms.views import Columns, Quantiles

WIDE = 5000  # more features than this are too many to make dense
MANY_LABELS = 64
_FEWEST_LABELS = 4
_MOST_WORK = 2**25  # rows × columns × labels


@dataclass(frozen=True)
class Role:
    """An estimator, the form in which it sees the features, and how many labels it learns."""

    estimator: Any
    view: Columns | Quantiles = field(default_factory=Columns)
    most_labels: int | None = None  # the commonest ones; None for all


def default_roles(X: Any, n_labels: int, kinds: np.ndarray) -> list[Role]:
    """``kinds`` has "table", "tfidf" or "embedding" for each column."""
    n_rows, n_features = X.shape
    if "tfidf" not in kinds and n_features <= WIDE:
        most_labels = n_own_models(n_rows, n_features, n_labels)
        return [
            Role(TableStack()),
            Role(RelevanceStack()),
            Role(sharp_trees(n_features), most_labels=most_labels),
            Role(plain_logistic(), Quantiles(X), most_labels),
        ]

    is_table = kinds == "table"
    # So wide a table is taken for counts of words, which have no outliers.
    ranked = Quantiles(X, is_table) if is_table.sum() <= WIDE else Columns()
    if n_labels <= MANY_LABELS:
        roles = [Role(_text_stack(kinds), ranked)]
    else:
        roles = [Role(Stack(), ranked), Role(plain_logistic(), ranked, MANY_LABELS)]
    if is_table.any():
        columns = _fullest(X, np.flatnonzero(is_table))
        most_labels = n_own_models(n_rows, len(columns), n_labels)
        roles.append(Role(sharp_trees(len(columns)), Columns(columns), most_labels))
    return roles


def default_peak_bytes(n_rows: int, n_features: int, n_labels: int, n_stored: int) -> int:
    """The memory of the first member's fit, and of what the later ones need beside its model."""
    shape = n_rows, n_features, n_labels, n_stored
    n_for_trees = min(n_features, WIDE)
    n_models = n_own_models(n_rows, n_for_trees, n_labels)
    trees = sharp_trees(n_for_trees)._sparse_peak_bytes(n_rows, n_for_trees, n_models, n_stored)
    if n_features <= WIDE:
        return trees + 32 * n_rows * n_features + TableStack()._sparse_peak_bytes(*shape)
    n_models = min(n_labels, MANY_LABELS)
    logistic = plain_logistic()._sparse_peak_bytes(n_rows, n_features, n_models, n_stored)
    return trees + logistic + 16 * n_rows * n_models + Stack()._sparse_peak_bytes(*shape)


def sharp_trees(n_features: int) -> LightGBM:
    """Small trees that can cut a column anywhere. A wide table gets fewer bins and columns."""
    return LightGBM(
        learning_rate=0.08,
        num_leaves=10,
        min_child_samples=5,
        max_rounds=100,
        validation_fraction=0.0,
        feature_fraction=float(np.clip(60 / n_features, 0.15, 1.0)),
        bagging_fraction=0.8,
        extra_trees=False,
        reg_lambda=1.0,
        max_bin=int(np.clip(10_000 / n_features, 63, 255)),
        calibrate=False,
    )


def n_own_models(n_rows: int, n_features: int, n_labels: int) -> int:
    """For how many labels there is time to fit a model each."""
    if n_labels <= MANY_LABELS:
        return n_labels
    return min(max(_MOST_WORK // (n_rows * n_features), _FEWEST_LABELS), n_labels)


def _text_stack(kinds: np.ndarray) -> TextStack:
    if "embedding" not in kinds or "tfidf" not in kinds:
        return TextStack()
    not_words = np.flatnonzero(kinds != "tfidf")
    not_embedded = np.flatnonzero(kinds != "embedding")
    return TextStack(ridge_columns=not_words, logistic_columns=not_embedded)


def _fullest(X: Any, columns: np.ndarray) -> np.ndarray:
    """Up to ``WIDE`` of the columns: those with the fewest zeros."""
    if sparse.issparse(X):
        n_stored = np.bincount(X.indices, X.data != 0, minlength=X.shape[1])
    else:
        n_stored = np.count_nonzero(X, axis=0)
    order = np.argsort(-n_stored[columns], kind="stable")
    return np.sort(columns[order[:WIDE]])
