"""scikit-learn's random forests and extra trees: one for all labels, or one for each."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from scipy import sparse
from scipy.special import expit
from sklearn.ensemble import ExtraTreesRegressor, RandomForestRegressor
from sklearn.utils import check_random_state

from sence_bench._utils.rules import COUNT, FLAG, Number, OneOf
from sence_bench.algorithms.calibrated import Calibrated
from sence_bench.algorithms.feature_scale import Scale
from sence_bench.algorithms.feature_share import OrSqrtMultiple, as_share
from sence_bench.solvers.shared_calibration import as_margins
from sence_bench.splitting import Splitter, rows_where

# With a smaller share of non-zero values, scikit-learn's search of sparse columns is the faster.
_SPARSE_BELOW = 0.1
_NODE_BYTES = 96  # from scikit-learn 1.10 on; 64 before


class _FeatureShare:
    def accepts(self, value: Any) -> bool:
        if isinstance(value, float):
            return Number(0, 1, strict=True).accepts(value)
        return OneOf("sqrt", "log2").accepts(value) or COUNT.accepts(value)

    def __str__(self) -> str:
        return "'sqrt', 'log2', a count, a share above 0 and at most 1.0"


@dataclass(eq=False, repr=False)
class _Forests(Calibrated):
    """Regression forests on the 0/1 labels, whose predictions are therefore probabilities.

    A label that is positive in a share p of a node's rows has the variance p(1 − p) there, and the
    Gini impurity 2p(1 − p). So these trees choose the splits of scikit-learn's classifier, but
    store one number for each node and label where it stores two.
    """

    _sensitive_to = Scale.ROUNDING | Scale.ORIGIN  # the trees work in float32
    _takes_sparse = True
    _threshold = 0.5
    _forest: ClassVar = RandomForestRegressor
    min_samples_split = 2  # a parameter of RandomForest, and fixed for ForestPerLabel
    _rules: ClassVar = {
        "n_estimators": COUNT,
        "max_features": OrSqrtMultiple(_FeatureShare()),
        "min_samples_leaf": COUNT,
        "min_samples_split": Number(2, whole=True),
        "calibrate": FLAG,
    }

    n_estimators: int = 100
    max_features: str | float = "sqrt"
    min_samples_leaf: int = 1
    random_state: Any = None

    def _fit_model(self, X: Any, Y: np.ndarray, splitter: Splitter, known: np.ndarray) -> None:
        generator = check_random_state(self.random_state)
        columns = _by_column(X)
        self.forests_ = [
            self._forest(
                self.n_estimators,
                max_features=as_share(self.max_features, X.shape[1]),
                min_samples_leaf=self.min_samples_leaf,
                min_samples_split=self.min_samples_split,
                random_state=generator.randint(2**31 - 1),
            ).fit(columns[rows], target[rows])
            for target, rows in self._targets(Y, known)
        ]

    def _targets(self, Y: np.ndarray, known: np.ndarray) -> list[tuple[np.ndarray, Any]]:
        """What each forest learns (one label as a vector, or several as a matrix), and its rows."""
        raise NotImplementedError

    def _shares(self, X: Any) -> np.ndarray:
        rows = _in_float32(X)
        return np.column_stack([forest.predict(rows) for forest in self.forests_])

    def _margins(self, X: Any) -> np.ndarray:
        return as_margins(self._shares(X))

    def _scores(self, X: Any) -> np.ndarray:
        return self._shares(X) if self.calibration_ is None else expit(super()._scores(X))

    def _probabilities(self, X: Any) -> np.ndarray:
        return self._scores(X)

    def _peak_bytes(self, n_samples: int, n_features: int, n_labels: int) -> int:
        return self._sparse_peak_bytes(n_samples, n_features, n_labels, n_samples * n_features)

    def _sparse_peak_bytes(
        self, n_samples: int, n_features: int, n_labels: int, n_stored: int
    ) -> int:
        copies = min(8 * n_samples * n_features, 80 * n_stored) + 64 * n_samples * n_labels
        leaves = n_samples / self.min_samples_leaf
        return copies + int(self.n_estimators * self._tree_bytes(leaves, n_labels))

    def _tree_bytes(self, most_leaves: float, n_labels: int) -> float:
        """The size of one tree of each forest, together."""
        raise NotImplementedError


@dataclass(eq=False, repr=False)
class RandomForest(_Forests):
    """One random forest for all labels, whose splits lower the sum of the labels' variances.

    This is the criterion of RF-PCT (Kocev, Vens, Struyf and Džeroski, ECML 2007). A label's score
    is its share of positives in a row's leaves, averaged over the trees and then calibrated.

    Parameters
    ----------
    n_estimators : int
        The number of trees.
    max_features : str, int or float
        How many features a split chooses from: "sqrt", "log2", a multiple such as "3sqrt", a count
        or a share.
    min_samples_leaf : int
        The fewest rows in a leaf.
    random_state : int, RandomState or None
    min_samples_split : int
        The fewest rows in a node that is split.
    calibrate : bool
        Whether the labels share a calibration, which is learnt on held-out rows.

    Attributes
    ----------
    forests_ : list
        The one fitted forest.

    Notes
    -----
    The trees are regression trees on the 0/1 labels, which is the Gini criterion in half the
    memory. They store a number for each node and label, so with many rows and labels they take
    gigabytes; raise ``min_samples_leaf`` to lower that.
    """

    _most_calibration_labels = None

    min_samples_split: int = 8
    calibrate: bool = True

    def _targets(self, Y: np.ndarray, known: np.ndarray) -> list[tuple[np.ndarray, Any]]:
        return [(Y if Y.shape[1] > 1 else Y[:, 0], slice(None))]

    def _tree_bytes(self, most_leaves: float, n_labels: int) -> float:
        # A bootstrap sample holds 63% of the rows, and a tree has two nodes for each leaf.
        return 1.3 * most_leaves * (_NODE_BYTES + 8 * n_labels)


@dataclass(eq=False, repr=False)
class ExtraTrees(RandomForest):
    """Extremely randomised trees (Geurts, Ernst and Wehenkel, Machine Learning 2006).

    As ``RandomForest``, but every tree sees all rows, and each feature offers one random cut.
    """

    _forest = ExtraTreesRegressor

    n_estimators: int = 300
    max_features: str | float = "3sqrt"

    def _tree_bytes(self, most_leaves: float, n_labels: int) -> float:
        return 2 * most_leaves * (_NODE_BYTES + 8 * n_labels)


class ForestPerLabel(_Forests):
    """Binary relevance with a random forest for each label, also known as RFDTBR.

    It takes ``RandomForest``'s first four parameters; ``n_estimators`` counts each label's trees.

    Attributes
    ----------
    forests_ : list
        The fitted forests, in the order of the labels.
    """

    _leaves_out_unknown = True

    def _targets(self, Y: np.ndarray, known: np.ndarray) -> list[tuple[np.ndarray, Any]]:
        known = known | ~known.any(axis=0)  # a label that no row has a value for is learnt as 0
        return [(y, rows_where(is_known)) for y, is_known in zip(Y.T, known.T, strict=True)]

    def _tree_bytes(self, most_leaves: float, n_labels: int) -> float:
        # Even on a label of pure noise, a pure leaf holds two of the sample's rows on average.
        return 0.7 * most_leaves * (_NODE_BYTES + 8) * n_labels


def _by_column(X: Any) -> Any:
    """``X`` in column order for the trees: sparse or dense by its values, not by its type."""
    X = _in_float32(X)  # first, since counting a sparse matrix's values reorders them
    n_non_zero = X.count_nonzero() if sparse.issparse(X) else np.count_nonzero(X)
    if n_non_zero < _SPARSE_BELOW * X.shape[0] * X.shape[1]:
        return sparse.csc_matrix(X)
    return X.toarray(order="F") if sparse.issparse(X) else np.asfortranarray(X)


def _in_float32(X: Any) -> Any:
    # SciPy's sparse matrices narrow their indices to the 32 bits that the trees require.
    if sparse.issparse(X):
        return sparse.csr_matrix((X.data, X.indices, X.indptr), X.shape).astype(np.float32)
    return X.astype(np.float32)
