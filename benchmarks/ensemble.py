"""The ensemble beside its members and beside three libraries' defaults: its loss and its time."""

import time
import warnings
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from threadpoolctl import threadpool_limits

from benchmarks.measuring import first_fold, print_row
from scripts import development
from sence_bench import Ensemble
from sence_bench.model.inner_folds import FoldData


def ensemble() -> None:
    """The loss on the 31 development sets, as a multiple of the whole ensemble's"""
    losses = {}
    weights = []
    with threadpool_limits(1), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for name in development.SETS:
            split = development.split(name)
            data = split.data
            model = Ensemble(random_state=0).fit(data.X_train, data.Y_train, data.facts["groups"])
            weights.append(model.weights_)
            probabilities = _of_members(model, data.X_test) | _of_libraries(data)
            probabilities["The ensemble"] = model.predict_proba(data.X_test)
            losses[name] = {
                method: development.loss(split.Y_test, each)
                for method, each in probabilities.items()
            }
    table = pd.DataFrame(losses).T
    table["The best library on each set"] = table.filter(like="library's").min(axis=1)
    ratios = table.div(table["The ensemble"], axis=0)
    mean_weights = dict(zip(table.columns, np.mean(weights, axis=0).round(2), strict=False))
    print_row("Method", "Mean weight", "Mean", "Median", "Least", "Most", header=True)
    for method, column in ratios.items():
        mean = np.exp(np.log(column).mean())
        median = f"{column.median():.3f}"
        least = f"{column.min():.2f} ({column.idxmin()})"
        most = f"{column.max():.2f} ({column.idxmax()})"
        print_row(method, mean_weights.get(method, ""), f"{mean:.3f}", median, least, most)


def ensemble_speed() -> None:
    """Processor seconds for one fold of each set of `core`, beside LightGBM's library defaults"""
    models = {"Ensemble": Ensemble(random_state=0), "LightGBM": _library_lightgbm()}
    rng = np.random.default_rng(0)
    toy = rng.random((80, 300)) * (rng.random((80, 300)) < 0.05)
    models["Ensemble"].fit(toy, rng.integers(2, size=(80, 2)))  # to import and to compile
    print_row("Data set", *models, "Multiple", header=True)
    totals = np.zeros(2)
    with threadpool_limits(1), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for name in development.CORE:
            data = first_fold(name, "ensemble")
            seconds = np.array([_seconds(model, data) for model in models.values()])
            totals += seconds
            print_row(name, *seconds.round(1), f"{seconds[0] / seconds[1]:.2f}")
    print_row("all", *totals.round(), f"{totals[0] / totals[1]:.2f}")


def _library_lightgbm() -> Any:
    from lightgbm import LGBMClassifier

    return OneVsRestClassifier(LGBMClassifier(n_jobs=1, verbose=-1))


def _of_members(model: Ensemble, X: Any) -> dict[str, np.ndarray]:
    names = [type(member.estimator).__name__ for member in model.members_]
    return dict(zip(names, expit(model._member_log_odds(X)), strict=True))


def _of_libraries(data: FoldData) -> dict[str, np.ndarray]:
    lightgbm = _library_lightgbm().fit(data.X_train, data.Y_train)
    logistic = OneVsRestClassifier(LogisticRegression()).fit(data.X_train, data.Y_train)
    forest = RandomForestClassifier(random_state=0).fit(data.X_train, data.Y_train)
    by_label = zip(forest.predict_proba(data.X_test), forest.classes_, strict=True)
    return {
        "LightGBM, at the library's defaults": lightgbm.predict_proba(data.X_test),
        "Logistic regression, at the library's defaults": logistic.predict_proba(data.X_test),
        "Random forest, at the library's defaults": np.column_stack(
            [votes @ classes for votes, classes in by_label]
        ),
    }


def _seconds(model: Any, data: FoldData) -> float:
    started = time.process_time()
    model.fit(data.X_train, data.Y_train).predict_proba(data.X_test)
    return time.process_time() - started
