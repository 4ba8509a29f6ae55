"""Extremely randomised trees, and each training row's score from the trees that did not see it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.tree import ExtraTreeRegressor

from sence_bench.splitting import Splitter

_TREE = {"min_samples_leaf": 2, "max_features": "sqrt"}


@dataclass(frozen=True)
class GroupForest:
    trees: list[ExtraTreeRegressor]

    def predict(self, X: np.ndarray) -> np.ndarray:
        rows = X.astype(np.float32)
        return np.divide(sum(tree.predict(rows) for tree in self.trees), len(self.trees))


def extra_trees(
    X: np.ndarray, Y: np.ndarray, splitter: Splitter, n_trees: int, seed: int
) -> tuple[Any, np.ndarray]:
    """The forest and its out-of-bag scores. A tree's sample holds a group whole or not at all."""
    targets = Y if Y.shape[1] > 1 else Y.ravel()
    if splitter.n_groups == len(Y):
        forest = ExtraTreesRegressor(n_trees, bootstrap=True, oob_score=True, **_TREE)
        forest.set_params(random_state=seed).fit(X, targets)
        return forest, forest.oob_prediction_.reshape(Y.shape)
    generator = np.random.RandomState(seed)
    rows = X.astype(np.float32)
    trees = []
    sums = np.zeros(Y.shape)
    n_votes = np.zeros((len(Y), 1))
    for _ in range(n_trees):
        counts = splitter.bootstrap(generator)
        tree = ExtraTreeRegressor(random_state=generator.randint(2**31 - 1), **_TREE)
        trees.append(tree.fit(rows, targets, sample_weight=counts))
        unseen = (counts == 0)[:, np.newaxis]
        sums += unseen * tree.predict(rows).reshape(Y.shape)
        n_votes += unseen
    return GroupForest(trees), sums / np.maximum(n_votes, 1)
