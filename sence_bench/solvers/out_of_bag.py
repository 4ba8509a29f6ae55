"""Extremely randomised trees, and each training row's score from the trees that did not see it.

scikit-learn grows the trees, but its trees hold a mean of every label at every node. So only their
splits are kept, beside what the leaves predict.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.tree import ExtraTreeRegressor
from sklearn.utils import gen_batches

from sence_bench.solvers.jit import kernel
from sence_bench.splitting import Splitter

FEW_LABELS = 32
MOST_PAIRS_TO_SPLIT_ON = 2**18
_BLOCK = 2048
_NODE = np.dtype([("left", "i4"), ("right", "i4"), ("feature", "i4"), ("threshold", "f8")])
_LEAF = -1  # as a node's left child


@dataclass(frozen=True)
class Forest:
    """The nodes of all trees in one array. A node's children are counted from its tree's root.

    With few labels, ``values`` has each node's mean of them. With many, it has each training row's
    share in each leaf, as a sparse matrix, and ``labels`` has those rows' labels.
    """

    nodes: np.ndarray
    roots: np.ndarray
    values: Any
    labels: np.ndarray | None = None

    @classmethod
    def of(cls, splits: Sequence[np.ndarray], values: Any, labels: Any = None) -> "Forest":
        roots = np.cumsum([0, *map(len, splits[:-1])])
        return cls(np.concatenate(splits), roots, values, labels)

    def predict(self, X: np.ndarray, voters: np.ndarray | None = None) -> np.ndarray:
        """The mean of all trees, or of those that the mask ``voters`` (rows by trees) marks."""
        voters = np.ones((len(X), len(self.roots)), bool) if voters is None else voters
        leaves = _leaves(self.nodes, self.roots, np.ascontiguousarray(X, np.float32), voters)
        n_votes = voters.sum(axis=1)
        starts = np.append(0, n_votes.cumsum())
        shape = len(X), len(self.nodes)
        visits = sparse.csr_array((np.ones(starts[-1]), leaves[voters], starts), shape)
        sums = visits @ self.values
        if self.labels is not None:
            sums = sums @ self.labels
        return sums / np.maximum(n_votes, 1)[:, np.newaxis]


def is_large(n_rows: int, n_labels: int) -> bool:
    """Whether the trees save time by splitting on ``FEW_LABELS`` random sums of the labels."""
    return n_labels > FEW_LABELS and n_rows * n_labels > MOST_PAIRS_TO_SPLIT_ON


def extra_trees(
    X: np.ndarray, Y: np.ndarray, splitter: Splitter, n_trees: int, seed: int
) -> tuple[Forest, np.ndarray]:
    """The forest and its out-of-bag scores. A tree's sample holds a group whole or not at all."""
    features = np.asfortranarray(X, np.float32)  # a split reads one column
    labels = np.ascontiguousarray(Y, float)
    has_many_labels = Y.shape[1] > FEW_LABELS
    targets = labels
    if is_large(*Y.shape):
        # Random sums keep the distances between rows of labels (Joly et al., ECML PKDD 2014).
        targets = labels @ np.random.default_rng(seed).normal(size=(Y.shape[1], FEW_LABELS))

    splits = []
    values = []
    unseen = []
    for counts, tree_seed in _samples(splitter, len(Y), n_trees, seed):
        tree = ExtraTreeRegressor(min_samples_leaf=2, max_features="sqrt", random_state=tree_seed)
        tree.fit(features, targets, sample_weight=counts, check_input=False)
        splits.append(splits_of(tree))
        values.append(_shares(tree, features, counts) if has_many_labels else means_of(tree))
        unseen.append(counts == 0)
    if has_many_labels:
        forest = Forest.of(splits, sparse.vstack(values, "csr"), labels)
    else:
        forest = Forest.of(splits, np.vstack(values))

    voters = np.column_stack(unseen)
    out_of_bag = np.empty(Y.shape)
    for block in gen_batches(len(Y), _BLOCK):
        out_of_bag[block] = forest.predict(X[block], voters[block])
    return forest, out_of_bag


def splits_of(tree: ExtraTreeRegressor) -> np.ndarray:
    nodes = np.empty(tree.tree_.node_count, _NODE)
    nodes["left"] = tree.tree_.children_left
    nodes["right"] = tree.tree_.children_right
    nodes["feature"] = tree.tree_.feature
    nodes["threshold"] = tree.tree_.threshold
    return nodes


def means_of(tree: ExtraTreeRegressor) -> np.ndarray:
    """Nodes by labels."""
    return tree.tree_.value[:, :, 0].copy()


def _shares(tree: ExtraTreeRegressor, features: np.ndarray, counts: np.ndarray) -> Any:
    """Each row's share of the sample in its leaf, as a sparse matrix of nodes by rows."""
    rows = np.flatnonzero(counts)
    leaves = tree.apply(features, check_input=False)[rows]
    shares = counts[rows] / tree.tree_.weighted_n_node_samples[leaves]
    return sparse.csr_array((shares, (leaves, rows)), (tree.tree_.node_count, len(counts)))


def _samples(
    splitter: Splitter, n_rows: int, n_trees: int, seed: int
) -> Iterator[tuple[np.ndarray, int]]:
    """For each tree, how often each row is in its sample, and the seed of its splits."""
    generator = np.random.RandomState(seed)
    for _ in range(n_trees):
        if splitter.n_groups == n_rows:  # the draws of scikit-learn's own forest
            tree_seed = generator.randint(2**31 - 1)
            counts = Splitter(n_rows).bootstrap(np.random.RandomState(tree_seed))
        else:
            counts = splitter.bootstrap(generator)
            tree_seed = generator.randint(2**31 - 1)
        yield counts, tree_seed


@kernel
def _leaves(nodes: np.ndarray, roots: np.ndarray, X: np.ndarray, voters: np.ndarray) -> np.ndarray:
    """The position in ``nodes`` of each row's leaf in each tree that is among its ``voters``."""
    leaves = np.empty((len(X), len(roots)), np.int64)
    for tree, root in enumerate(roots):
        for row in range(len(X)):
            if not voters[row, tree]:
                continue
            place = root
            while nodes[place].left != _LEAF:
                node = nodes[place]
                goes_left = X[row, node.feature] <= node.threshold
                place = root + (node.left if goes_left else node.right)
            leaves[row, tree] = place
    return leaves
