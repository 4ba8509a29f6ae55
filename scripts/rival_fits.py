"""A rival's test scores on one development split, for all the settings that share a fit.

Settings that differ only in the rounds of boosting, in the rows that a split needs, or in the
calibration are all read off the same two models.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit
from sklearn.base import clone

from scripts.development import Split
from sence_bench import RBFSVM, LightGBM, RandomForest
from sence_bench.algorithms.calibrated import HELD_OUT, bounded
from sence_bench.algorithms.copies import without_artificial_copies
from sence_bench.solvers.platt import fit_rising_sigmoid
from sence_bench.solvers.shared_calibration import Baseline, as_margins, fit_calibration
from sence_bench.splitting import Splitter

Setting = dict[str, Any]

_ROUNDS = (50, 100, 150)
_ROWS_TO_SPLIT = (2, 3, 5, 8, 12, 20, 32)


class Outcome(NamedTuple):
    setting: Setting  # what differs from the fitted model's parameters
    probabilities: np.ndarray
    margins: np.ndarray | None = None  # only where they rank the labels otherwise


class _SecondModel(NamedTuple):
    """The rows of the model that teaches the calibration, chosen as `Calibrated` does."""

    X: Any
    Y: np.ndarray
    held: np.ndarray
    groups: np.ndarray | None  # of the rows that are not held out

    @classmethod
    def of(cls, split: Split, seed: int) -> "_SecondModel":
        X = split.data.X_train
        Y = split.data.Y_train
        splitter = Splitter(len(Y), split.data.facts.get("groups"))
        rows, splitter = without_artificial_copies(X, Y, np.ones_like(Y), splitter)
        held = splitter.held_out(HELD_OUT, np.random.RandomState(seed))
        return cls(X[rows], Y[rows], held, splitter.take(~held).groups)

    def stages(self, model: Any) -> list[tuple[Setting, np.ndarray]]:
        model.fit(self.X[~self.held], self.Y[~self.held], groups=self.groups)
        return list(_stages(model, self.X))

    def calibration(self, margins: np.ndarray) -> np.ndarray:
        held = self.held
        known = np.ones_like(self.Y)
        baseline = Baseline.of(margins[~held], self.Y[~held], known[~held])
        usable = known[held] & baseline.varies
        return fit_calibration(baseline.inputs(margins[held]), self.Y[held], usable)

    def sigmoids(self, margins: np.ndarray) -> np.ndarray:
        """Each label's slope and offset, which a run would give to an uncalibrated SVM."""
        columns = zip(margins[self.held].T, self.Y[self.held].T, strict=True)
        return np.transpose([fit_rising_sigmoid(column, y) for column, y in columns])


def outcomes(estimator: Any, split: Split) -> Iterator[Outcome]:
    """Each stage of the estimator without the calibration and, if it asks for that, with it."""
    data = split.data
    Y = data.Y_train
    groups = data.facts.get("groups")
    model = clone(estimator).set_params(calibrate=False).fit(data.X_train, Y, groups=groups)
    stages = list(_stages(model, _below_each_other(data.X_train, data.X_test)))
    is_forest = isinstance(model, RandomForest)
    is_svm = isinstance(model, RBFSVM)
    second = _SecondModel.of(split, estimator.random_state)
    second_stages = second.stages(model) if estimator.calibrate or is_svm else []

    for index, (stage, scores) in enumerate(stages):
        tested = scores[len(Y) :]
        uncalibrated = stage | {"calibrate": False}
        if is_svm:
            slopes, offsets = second.sigmoids(second_stages[index][1])
            yield Outcome(uncalibrated, expit(slopes * tested + offsets), tested)
        else:
            yield Outcome(uncalibrated, tested if is_forest else expit(tested))
        if not estimator.calibrate:
            continue
        second_scores = second_stages[index][1]
        margins = as_margins(scores) if is_forest else scores
        weights = second.calibration(as_margins(second_scores) if is_forest else second_scores)
        baseline = Baseline.of(margins[: len(Y)], Y, np.ones_like(Y))
        log_odds = np.tensordot(weights, baseline.inputs(margins[len(Y) :]), 1)
        yield Outcome(stage | {"calibrate": True}, expit(bounded(log_odds, baseline)))


def _below_each_other(first: Any, second: Any) -> Any:
    if sparse.issparse(first):
        return sparse.vstack([first, second], format="csr")
    return np.vstack([first, second])


def _stages(model: Any, X: Any) -> Iterator[tuple[Setting, np.ndarray]]:
    """The scores of the fitted model, and of each smaller model that is part of it."""
    if isinstance(model, LightGBM):
        stops = [rounds for rounds in _ROUNDS if rounds < model.max_rounds] + [model.max_rounds]
        by_label = [_staged_margins(booster, stops, X) for booster in model.boosters_]
        for rounds, margins in zip(stops, np.stack(by_label, axis=2), strict=True):
            yield {"max_rounds": rounds}, margins
    elif isinstance(model, RandomForest):
        X = X.astype(np.float32)
        trees = [(tree.tree_, tree.apply(X)) for tree in model.forests_[0]]
        for rows in _ROWS_TO_SPLIT:
            total = sum(pruned_values(tree, rows)[leaves] for tree, leaves in trees)
            yield {"min_samples_split": rows}, np.divide(total, len(trees))
    else:
        yield {}, model.decision_function(X)


def _staged_margins(booster: Any, stops: list[int], X: Any) -> np.ndarray:
    """One label's log-odds after each number of rounds. Each tree is evaluated once."""
    if isinstance(booster, float):
        return np.full((len(stops), X.shape[0]), booster)
    steps = [
        booster.predict(X, start, stop - start, raw_score=True, num_threads=1)
        for start, stop in zip([0, *stops], stops, strict=False)
    ]
    return np.cumsum(steps, axis=0)


def pruned_values(tree: Any, rows_to_split: int) -> np.ndarray:
    """What each node would predict if no node of fewer rows had been split."""
    source = np.arange(tree.node_count)
    undone = np.flatnonzero((tree.n_node_samples < rows_to_split) & (tree.children_left >= 0))
    source[tree.children_left[undone]] = source[tree.children_right[undone]] = undone
    while (source != source[source]).any():
        source = source[source]
    return tree.value[source, :, 0]
