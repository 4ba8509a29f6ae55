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
from sence_bench.splitting import Fold


@dataclass(frozen=True)
class FoldData:
    """All that a method gets to see of a fold. The test rows' labels are not part of it."""

    X_train: Any
    Y_train: np.ndarray
    X_test: Any
    facts: dict[str, Any] = field(default_factory=dict)  # about the training rows

    def fit(self, estimator: Config, seed: int) -> FittedMethod:
        return fit_method(estimator, seed, self.X_train, self.Y_train, **self.facts)


def fold_data(rows: Rows, fold: Fold, scaling: str, wanted: Input = Input.SPARSE) -> FoldData:
    training = rows.take(fold.train)
    preprocessor, X_train = preprocess(training, scaling, wanted)
    X_test = preprocessor.transform(rows.take(fold.test).features)
    return FoldData(X_train, training.Y, X_test, preprocessor.facts_about(training))


@dataclass
class HeldOutScores:
    """Each row's scores from a fit that did not train on it."""

    values: np.ndarray  # rows by labels; NaN in a row that no fold tests
    are_calibrated: bool = True  # whether they are the method's probabilities, or their log-odds

    @classmethod
    def empty(cls, rows: Rows) -> "HeldOutScores":
        return cls(np.full(rows.Y.shape, np.nan))

    def add(self, fold: Fold, method: FittedMethod, X_test: Any, scores: np.ndarray) -> None:
        self.values[fold.test] = scores
        self.are_calibrated = self.are_calibrated and method.has_calibrated_scores(X_test)


@dataclass(frozen=True)
class InnerFolds:
    """Yields each fold with its data, which is preprocessed anew."""

    rows: Rows
    n_folds: int
    scaling: str
    wanted: Input
    seed: int

    def __iter__(self) -> Iterator[tuple[Fold, FoldData]]:
        for fold in self._folds():
            yield fold, fold_data(self.rows, fold, self.scaling, self.wanted)

    def scores(self, estimator: Config) -> HeldOutScores:
        held_out = HeldOutScores.empty(self.rows)
        for fold, data in self:
            method = data.fit(estimator, self.seed)
            held_out.add(fold, method, data.X_test, method.scores(data.X_test))
        return held_out

    def _folds(self) -> list[Fold]:
        splitter = self.rows.splitter
        n_folds = min(self.n_folds, splitter.most_folds)
        folds = splitter.folds(n_folds, np.random.RandomState(self.seed))
        # By time, an early fold may have no row before it that is of another group.
        usable = [fold for fold in folds if len(fold.train)]
        if usable:
            return usable
        if self.rows.times is None:
            cause = "all training rows are in one group; use more data, or no dataset.groups"
        else:
            cause = (
                "no training row has an earlier one outside its group; use more data, fewer "
                "cv.folds, or no dataset.time"
            )
        raise InputError(f"tuning, calibration and thresholds need to hold rows out, but {cause}")
