"""Cross-validation within the training rows, for tuning, calibration and thresholds."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sence_bench._utils.errors import InputError
from sence_bench.algorithms.adapter import FittedMethod
from sence_bench.algorithms.inputs import Input
from sence_bench.model.building import Config
from sence_bench.model.method import fit_method
from sence_bench.model.preprocessing import preprocess
from sence_bench.model.rows import Rows


@dataclass(frozen=True)
class FoldData:
    """All that a method gets to see of a fold. The test rows' labels are not part of it."""

    X_train: Any
    Y_train: np.ndarray
    X_test: Any
    facts: dict[str, Any] = field(default_factory=dict)  # about the training rows

    def fit(self, estimator: Config, seed: int) -> FittedMethod:
        return fit_method(estimator, seed, self.X_train, self.Y_train, **self.facts)


def fold_data(
    rows: Rows, test_rows: np.ndarray, scaling: str, wanted: Input = Input.SPARSE
) -> FoldData:
    training = rows.without(test_rows)
    preprocessor, X_train = preprocess(training, scaling, wanted)
    X_test = preprocessor.transform(rows.take(test_rows).features)
    return FoldData(X_train, training.Y, X_test, preprocessor.facts_about(training))


@dataclass(frozen=True)
class InnerFolds:
    """Yields each fold's test rows and its data, which is preprocessed anew."""

    rows: Rows
    n_folds: int
    scaling: str
    wanted: Input
    seed: int

    def __iter__(self) -> Iterator[tuple[np.ndarray, FoldData]]:
        splitter = self.rows.splitter
        if splitter.n_groups < 2:
            raise InputError(
                "tuning, calibration and thresholds need to hold rows out, but all training rows "
                "are in one group; use more data, or no dataset.groups"
            )
        n_folds = min(self.n_folds, splitter.n_groups)
        for test_rows in splitter.folds(n_folds, np.random.RandomState(self.seed)):
            yield test_rows, fold_data(self.rows, test_rows, self.scaling, self.wanted)

    def scores(self, estimator: Config) -> np.ndarray:
        """Each row's scores under a model that was fitted on the other folds."""
        scores = np.empty(self.rows.Y.shape)
        for test_rows, fold in self:
            scores[test_rows] = fold.fit(estimator, self.seed).scores(fold.X_test)
        return scores
