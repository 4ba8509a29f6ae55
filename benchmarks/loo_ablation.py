"""What each part of LOOStack is worth on the SENCE paper's sets, and the parts that were left out.

Level one is fitted once for each fold, and every variant of level two is tried on its scores.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logit
from threadpoolctl import threadpool_limits

from benchmarks.measuring import print_row
from sence_bench import LOOStackForest, evaluate
from sence_bench._utils.arrays import dense
from sence_bench.algorithms.loo_stack import Learner
from sence_bench.config.files import Configs
from sence_bench.config.request import Request
from sence_bench.config.resolution import resolve
from sence_bench.data.loading import load_from_config
from sence_bench.experiment.splits import outer_folds
from sence_bench.model.inner_folds import FoldData, fold_data
from sence_bench.model.rows import Rows
from sence_bench.solvers.leave_one_out import Ridge, exact_ridge, landmark_ridge
from sence_bench.solvers.stacking import Corrections, SharedModel, rebalanced
from sence_bench.splitting import Splitter

_YAHOO = ["arts", "reference", "health", "entertainment", "business", "society"]
_SMALL = ["flags", "cal500", "emotions", "medical", "llog", "enron", "image", "scene", "yeast"]
_LARGE = ["slashdot", "corel5k", *_YAHOO]
_LOSSES = {
    "hamming_loss": "Hamming loss",
    "ranking_loss": "Ranking loss",
    "one_error": "One-error",
    "coverage": "Coverage",
    "average_precision": "1 − average precision",
    "macro_auc": "1 − macro AUC",
    "log_loss": "Log-loss",
}
_WHOLE = "LOOStack"

# One learner's scores for the training rows and for the test rows.
Scores = tuple[np.ndarray, np.ndarray]


class _Without(SharedModel):
    def __init__(self, *names: str) -> None:
        self.names = names

    def features(self, scores: Sequence[np.ndarray]) -> dict[str, np.ndarray]:
        features = super().features(scores)
        for name in self.names:
            del features[name]
        return features


class _WithMoreInputs(SharedModel):
    def features(self, scores: Sequence[np.ndarray]) -> dict[str, np.ndarray]:
        positive = np.maximum(scores[0], 0)
        more = {"root": np.sqrt(positive), "sum": positive.sum(axis=1, keepdims=True)}
        return super().features(scores) | more | {"prior": logit(self.shares)}


class _WithoutComponents(Corrections):
    def _inputs(self, scores: np.ndarray, log_odds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        common, own = super()._inputs(scores, log_odds)
        return common[:1], own


def loo_ablation() -> None:
    """LOOStack's variants: the mean change in each loss, and on how many sets the loss rose"""
    with threadpool_limits(1):
        records = [
            {"variant": variant, "dataset": name, **_metrics(Y, log_odds)}
            for name in _SMALL + _LARGE
            for data, Y in _folds(name)
            for variant, log_odds in _variants(data, with_forest=name in _SMALL)
        ]
    losses = pd.DataFrame(records).groupby(["variant", "dataset"], sort=False)[list(_LOSSES)].mean()
    losses[["average_precision", "macro_auc"]] = 1 - losses[["average_precision", "macro_auc"]]
    print_row("Variant", "Sets", *_LOSSES.values(), header=True)
    for variant in losses.index.unique("variant").drop(_WHOLE):
        changes = np.log(losses.loc[variant] / losses.loc[_WHOLE]).dropna()
        cells = (f"{np.expm1(c.mean()):+.1%} ({(c > 0).sum()})" for _, c in changes.items())
        print_row(variant, len(changes), *cells)


def _metrics(Y: np.ndarray, log_odds: np.ndarray) -> dict[str, float]:
    log_loss = np.mean(np.logaddexp(0, log_odds) - Y * log_odds)
    return evaluate(Y, log_odds, log_odds > 0, "matlab") | {"log_loss": log_loss}


def _folds(name: str) -> Iterator[tuple[FoldData, np.ndarray]]:
    """As many of the paper's ten folds as hold 500 test rows, each with its test labels."""
    chosen = {"dataset": [name], "algorithm": ["loo_stack"]}
    (job,) = resolve(Request(experiments=["sence_paper"], sweep=chosen), Configs()).jobs
    data = load_from_config(job.dataset_config)
    n_folds = math.ceil(500 / (len(data.Y) / 10))
    for fold in outer_folds(job.protocol, Rows.of(data))[0][:n_folds]:
        yield fold_data(Rows.of(data), fold, job.protocol.scaling), data.Y[fold.test]


def _variants(data: FoldData, with_forest: bool) -> Iterator[tuple[str, np.ndarray]]:
    """Each variant's name, and its log-odds for the test rows."""
    if with_forest:  # it takes no sparse features
        data = replace(data, X_train=dense(data.X_train), X_test=dense(data.X_test))
    X = data.X_train
    Y = data.Y_train.astype(bool)
    splitter = Splitter(len(Y))
    known = np.ones_like(Y)

    def scores(learner: Learner) -> Scores:
        return rebalanced(learner[1], Y), learner[0].predict(data.X_test)

    def stacked(*learners: Scores, shared: Any = None, corrections: Any = None) -> np.ndarray:
        train, test = zip(*learners, strict=True)
        shared = (shared or SharedModel()).fit(train, Y, known)
        corrections = (corrections or Corrections()).fit(train[0], shared.log_odds(train), Y, known)
        return corrections.corrected(test[0], shared.log_odds(test))

    model, left_out = exact_ridge(X, Y, 0.3)
    train, test = ridge = scores((model, left_out))
    yield _WHOLE, stacked(ridge)
    # The small term keeps the order of the scores that are clipped.
    yield "Level one alone", logit(test.clip(0.001, 0.999)) + 1e-6 * (test - 0.5)
    yield "Fitted scores in place of left-out ones", stacked((model.predict(X), test))
    yield "No corrections", SharedModel().fit([train], Y, known).log_odds([test])
    yield "No principal components", stacked(ridge, corrections=_WithoutComponents())
    for name in ("best in row 0", "standardised 0", "square 0", "excess 0"):
        yield f"No input “{name.removesuffix(' 0')}”", stacked(ridge, shared=_Without(name))
    yield "Neither “square” nor “excess”", stacked(ridge, shared=_Without("square 0", "excess 0"))
    yield "No rebalancing", stacked((left_out, test))
    yield "With three more inputs", stacked(ridge, shared=_WithMoreInputs())
    yield "With votes of 10 and 50 neighbours", stacked(ridge, *_votes(model, data))
    quarter = np.random.RandomState(0).choice(len(Y), len(Y) // 4, replace=False)
    yield "A quarter of the rows as landmarks", stacked(scores(landmark_ridge(X, Y, 0.3, quarter)))
    if with_forest:
        learners = LOOStackForest()._level_one(X, Y, splitter, np.random.RandomState(0))
        _, smoother, forest = map(scores, learners)
        yield "With the smoother ridge", stacked(ridge, smoother)
        yield "With the forest", stacked(ridge, forest)
        yield "With both: `loo_stack_forest`", stacked(ridge, smoother, forest)


def _votes(model: Ridge, data: FoldData) -> Iterator[Scores]:
    """The labels of a row's nearest other rows, weighted by exp(−(d − the least) / 2·std(d))."""
    anchors = model.kernel.anchors
    n_train = len(data.Y_train)
    squared = np.vstack([anchors.squared_distances(), anchors.squared_distances_to(data.X_test).T])
    np.fill_diagonal(squared, np.inf)
    for k in (10, 50):
        nearest = np.argpartition(squared, k, axis=1)[:, :k]
        distances = np.sqrt(np.take_along_axis(squared, nearest, axis=1))
        excess = distances - distances.min(axis=1, keepdims=True)
        weights = np.exp(-excess / (2 * distances.std(axis=1, keepdims=True) + 1e-9))
        weights /= weights.sum(axis=1, keepdims=True)
        votes = np.einsum("ij,ijk->ik", weights, data.Y_train[nearest], dtype=float)
        yield votes[:n_train], votes[n_train:]
