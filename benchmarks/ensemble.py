"""The ensemble and its rivals on the first folds of the suite `core`, with all labels."""

import time
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from threadpoolctl import threadpool_limits

from benchmarks.measuring import print_row
from benchmarks.rivals import CORE, FINISHED, sources_hash
from sence_bench import Ensemble, ExtraTrees, LightGBM, LOOStackForest, evaluate
from sence_bench.config.files import Configs
from sence_bench.config.request import Request
from sence_bench.config.resolution import resolve
from sence_bench.data.loading import load_from_config
from sence_bench.experiment.splits import outer_folds
from sence_bench.model.inner_folds import FoldData, fold_data
from sence_bench.model.rows import Rows

_N_FOLDS = 2
_LOSSES = ["ranking_loss", "one_error", "coverage"]
_GAINS = ["average_precision", "macro_auc"]
_REFERENCE = "loo_stack_forest"
_LIBRARY = "LightGBM at the library's defaults"
METHODS = {
    "ensemble": Ensemble(),
    "lightgbm": LightGBM(),
    "extra_trees": ExtraTrees(),
    _LIBRARY: LightGBM(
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
    ),
    _REFERENCE: LOOStackForest(),
}


def ensemble() -> None:
    """Five losses relative to loo_stack_forest's (a geometric mean), and one fold's CPU seconds"""
    records = [
        {"dataset": name, "fold": fold, **record}
        for method in METHODS
        for fold in range(1 if method == _LIBRARY else _N_FOLDS)
        for name in CORE
        for record in measured(method, name, fold, sources_hash())
    ]
    show(pd.DataFrame(records))


def show(records: pd.DataFrame) -> None:
    seconds = records[records.fold == 0].groupby("method").seconds.sum(min_count=1)
    scored = records[(records.dataset != "genbase") & (records.method != _LIBRARY)]
    losses = scored.groupby(["method", "dataset"], sort=False)[_LOSSES + _GAINS].mean()
    losses[_GAINS] = 1 - losses[_GAINS]
    logs = np.log(losses / losses.loc[_REFERENCE]).mean(axis=1).unstack(sort=False)
    print_row("Method", "Loss", "On its worst set", "Sets ahead", "Seconds", header=True)
    for method, own in logs.iterrows():
        worst = f"{np.exp(own.max()):.3f} ({own.idxmax()})"
        ahead = f"{(own < 0).sum()} of {len(own)}"
        cost = "" if np.isnan(seconds[method]) else f"{seconds[method]:.0f}"
        print_row(method, f"{np.exp(own.mean()):.3f}", worst, ahead, cost)
    print_row(_LIBRARY, "", "", "", f"{seconds[_LIBRARY]:.0f}")


@FINISHED.cache
def measured(method: str, name: str, fold: int, sources: str) -> list[dict[str, Any]]:
    """The method's metrics and time. The ensemble's fit also serves for each of its members."""
    data, Y = _folds(name)[fold]
    model = clone(METHODS[method]).set_params(random_state=0)
    # A toy fit imports the library, so that the limit on threads reaches it and the clock does not.
    clone(model).fit(np.eye(20), np.tri(20)[:, 9:11])
    with threadpool_limits(1):
        started = time.process_time()
        scores = {method: model.fit(data.X_train, data.Y_train).decision_function(data.X_test)}
        seconds = time.process_time() - started
        if isinstance(model, Ensemble):
            for member, own in zip(
                model.members_, model._member_log_odds(data.X_test), strict=True
            ):
                scores[f"its member {type(member.estimator).__name__}"] = own
    return [
        {"method": title, "seconds": seconds if title == method else np.nan}
        | evaluate(Y, own, own > 0, metrics=_LOSSES + _GAINS)
        for title, own in scores.items()
    ]


@cache
def _folds(name: str) -> list[tuple[FoldData, np.ndarray]]:
    request = Request(experiments=["core"], sweep={"dataset": [name], "algorithm": [_REFERENCE]})
    (job,) = resolve(request, Configs()).jobs
    rows = Rows.of(load_from_config(job.dataset_config))
    tests = outer_folds(job.protocol, rows)[0][:_N_FOLDS]
    return [(fold_data(rows, test, job.protocol.scaling), rows.Y[test]) for test in tests]
