"""A decision tree pruned as MATLAB's is by default. Its scores tie less than a full tree's."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.tree import DecisionTreeClassifier

_NO_CHILD = -1


@dataclass(eq=False, repr=False)
class MergedTree(ClassifierMixin, BaseEstimator):
    """CART that merges two sibling leaves unless they err less in training than their parent."""

    min_samples_split: int = 10
    random_state: int | None = None

    def fit(self, X: Any, y: np.ndarray) -> "MergedTree":
        self.grown_ = DecisionTreeClassifier(**self.get_params()).fit(X, y)
        self.classes_ = self.grown_.classes_
        tree = self.grown_.tree_
        shares = tree.value[:, 0].copy()
        n_wrong = np.rint((1 - shares.max(axis=1)) * tree.n_node_samples)
        children = np.column_stack([tree.children_left, tree.children_right])
        is_leaf = children[:, 0] == _NO_CHILD
        branches = np.flatnonzero(~is_leaf)  # a node is numbered before its children
        for node in branches[::-1]:
            pair = children[node]
            is_leaf[node] = is_leaf[pair].all() and n_wrong[pair].sum() >= n_wrong[node]
        for node in branches[is_leaf[branches]]:
            shares[children[node]] = shares[node]
        self.shares_ = shares
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        return self.shares_[self.grown_.apply(X)]

    def predict(self, X: Any) -> np.ndarray:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]
