"""LOOStack and the ensemble with hundreds or thousands of labels: time, memory and saved size."""

import pickle
import tempfile
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer

from benchmarks.growth import synthetic
from benchmarks.measuring import MIB, measure, print_row
from sence_bench import Ensemble, LOOStack, load_dataset
from sence_bench.algorithms.base import is_installed
from sence_bench.model.inner_folds import FoldData

# The sizes of the Extreme Classification Repository's splits.
_TRAINING_ROWS = {"bibtex": 4880, "delicious": 12_920}


class _LabelTree:
    """napkinXC's probabilistic label tree (PLT) on TF-IDF, which scores five labels for a row."""

    def fit(self, X: Any, Y: np.ndarray) -> "_LabelTree":
        from napkinxc.models import PLT

        self.directory = tempfile.TemporaryDirectory()
        self.tfidf = TfidfTransformer().fit(X)
        labels = [np.flatnonzero(row).tolist() for row in Y]
        self.model = PLT(self.directory.name, threads=1, seed=0)
        self.model.fit(self._weighted(X), labels)
        return self

    def decision_function(self, X: Any) -> None:
        self.model.predict_proba(self._weighted(X), top_k=5)
        self.directory.cleanup()

    def _weighted(self, X: Any) -> Any:
        return sparse.csr_matrix(self.tfidf.transform(X), dtype=np.float32)


def many_labels() -> None:
    """bibtex beside napkinXC's PLT, and the size of a saved model"""
    _compare_on("bibtex")
    print()
    print_row("2,000 rows, 500 features, 277 labels", "Saved size", header=True)
    data = synthetic(2000, 500, np.geomspace(0.2, 0.003, 277))
    for model in (LOOStack(), Ensemble(random_state=0)):
        saved = pickle.dumps(model.fit(data.X_train, data.Y_train))
        print_row(type(model).__name__, f"{len(saved) / MIB:.0f} MiB")


def most_labels() -> None:
    """delicious beside napkinXC's PLT, and LOOStack on 20,000 rows with 3,000 labels"""
    _compare_on("delicious")
    print()
    print_row("20,000 rows, 100 features, 3,000 labels", "Cost", "Its estimate", header=True)
    data = synthetic(20_000, 100, np.geomspace(0.05, 0.0005, 3000))
    model = LOOStack(random_state=0)
    print_row("LOOStack", measure(model, data), _estimate(model, data))


def _compare_on(name: str) -> None:
    data = _split(name)
    print_row(name, "Cost", "Its estimate", "Time, as a multiple of LOOStack's", header=True)
    stack = measure(LOOStack(), data)
    print_row("LOOStack", stack, _estimate(LOOStack(), data), 1)
    if is_installed("napkinxc"):
        tree = measure(_LabelTree(), data)
        print_row("napkinXC's PLT", tree, "", f"{tree.seconds / stack.seconds:.2f}")
    whole = measure(Ensemble(random_state=0), data)
    multiple = whole.seconds / stack.seconds
    print_row("Ensemble", whole, _estimate(Ensemble(), data), f"{multiple:.1f}")


def _split(name: str) -> FoldData:
    data = load_dataset(name)
    X = sparse.csr_matrix(data.X)
    order = np.random.RandomState(0).permutation(len(data.Y))
    train, test = np.split(order, [_TRAINING_ROWS[name]])
    return FoldData(X[train], data.Y[train], X[test])


def _estimate(model: Any, data: FoldData) -> str:
    X = data.X_train
    n_stored = X.nnz if sparse.issparse(X) else None
    needed = model._check_size(*X.shape, data.Y_train.shape[1], n_stored)
    return f"{needed / MIB:.0f} MiB"
