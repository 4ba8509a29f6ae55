"""What each of the ensemble's members is worth, on three folds of each set of the suite `core`."""

import time
from collections import Counter
from collections.abc import Iterator
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.measuring import print_row
from sence_bench import Ensemble, LightGBM, evaluate
from sence_bench.algorithms.members import Member
from sence_bench.config.files import Configs
from sence_bench.config.request import Request
from sence_bench.config.resolution import resolve
from sence_bench.data.loading import load_from_config
from sence_bench.model.inner_folds import FoldData, fold_data
from sence_bench.model.rows import Rows
from sence_bench.solvers.mixing import mixed

_LOSSES = ["ranking_loss", "one_error", "coverage"]
_GAINS = ["average_precision", "macro_auc"]
_WHOLE = "ensemble"
_YARDSTICK = "LightGBM at the library's defaults, stopped early"
_AT_THE_LIBRARYS_DEFAULTS = LightGBM(
    learning_rate=0.1,
    num_leaves=31,
    min_child_samples=20,
    max_rounds=1000,
    validation_fraction=0.1,
    feature_fraction=1.0,
    extra_trees=False,
    reg_lambda=0.0,
    max_bin=255,
    calibrate=False,
    random_state=0,
)


def ensemble() -> None:
    """Five losses as multiples of the whole ensemble's, and the seconds for one fold of each set"""
    # A toy fit imports the library, so that the limit on threads reaches it and the clock does not.
    Ensemble().fit(np.eye(20), np.tri(20)[:, 9:11])
    records = []
    weights = []
    seconds = Counter[str]()
    with threadpool_limits(1):
        for name, fold, data, Y in _folds():
            model, own_seconds = _timed_fit(data)
            if fold == 0:
                started = time.process_time()
                _AT_THE_LIBRARYS_DEFAULTS.fit(data.X_train, data.Y_train)
                seconds.update(own_seconds | {_YARDSTICK: time.process_time() - started})
            weights.append(model.weights_)
            for variant, scores in _variants(model, data.X_test):
                values = evaluate(Y, scores, scores > 0, metrics=_LOSSES + _GAINS)
                records.append({"variant": variant, "dataset": name, **values})

    losses = pd.DataFrame(records).groupby(["variant", "dataset"]).mean().drop("genbase", level=1)
    losses[_GAINS] = 1 - losses[_GAINS]
    ratios = np.exp(np.log(losses / losses.loc[_WHOLE]).mean(axis=1).groupby("variant").mean())
    print_row("Member", "Weight", "Loss alone", "Loss without it", "Seconds", header=True)
    for member, weight in zip(map(_name, model.members_), np.mean(weights, axis=0), strict=True):
        alone, without = (f"{ratios[f'{kind} {member}']:.3f}" for kind in ("only", "without"))
        print_row(member, f"{weight:.2f}", alone, without, f"{seconds[member]:.0f}")
    for name in (_WHOLE, _YARDSTICK):
        print_row(name, "", "", "", f"{seconds[name]:.0f}")


def _timed_fit(data: FoldData) -> tuple[Ensemble, dict[str, float]]:
    """The fitted ensemble, and the processor seconds of the whole and of each member."""
    seconds: dict[str, float] = {}
    fit = Member.fit

    def timed(member: Member, *arguments: Any) -> Member:
        started = time.process_time()
        fit(member, *arguments)
        seconds[_name(member)] = seconds.get(_name(member), 0) + time.process_time() - started
        return member

    started = time.process_time()
    with patch.object(Member, "fit", timed):
        model = Ensemble(random_state=0).fit(data.X_train, data.Y_train)
    return model, seconds | {_WHOLE: time.process_time() - started}


def _variants(model: Ensemble, X: Any) -> Iterator[tuple[str, np.ndarray]]:
    """Without a member, the others keep their weights' proportions."""
    log_odds = model._member_log_odds(X)
    yield _WHOLE, mixed(log_odds, model.weights_)
    for place, name in enumerate(map(_name, model.members_)):
        others = np.arange(len(log_odds)) != place
        yield f"only {name}", log_odds[place]
        yield f"without {name}", mixed(log_odds[others], model.weights_[others])


def _name(member: Member) -> str:
    return type(member.estimator).__name__


def _folds() -> Iterator[tuple[str, int, FoldData, np.ndarray]]:
    """Three folds test every row once, which leaves far less noise than three of ten would."""
    request = Request(experiments=["core"], sweep={"algorithm": [_WHOLE]})
    for job in resolve(request, Configs()).jobs:
        rows = Rows.of(load_from_config(job.dataset_config))
        for number, fold in enumerate(rows.splitter.folds(3, np.random.RandomState(0))):
            data = fold_data(rows, fold, job.protocol.scaling)
            yield job.dataset, number, data, rows.Y[fold.test]
