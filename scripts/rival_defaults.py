"""Choose five rivals' defaults on the suite `core`, and the settings of the tuned entries."""

import argparse
from pathlib import Path
from typing import Any

import joblib
import pandas as pd
from sklearn.base import clone
from threadpoolctl import threadpool_limits

from scripts.rival_fits import FITS, Fold, Scores, Setting, fitted_scores, folds, variants
from sence_bench import evaluate

_LOSSES = ["ranking_loss", "one_error", "coverage"]
_GAINS = ["average_precision", "macro_auc"]
_N_TUNED = 6


def complementary(ranks: pd.DataFrame, count: int, first: Any = None) -> list[Any]:
    """The ``first`` setting, by default the best, and then each that most helps those before it.

    ``ranks`` is data sets by settings. A list is as good, on each set, as its best member there.
    Among equal helpers, the better mean rank wins.
    """
    ranks = ranks[ranks.mean().sort_values(kind="stable").index]
    chosen = [first or ranks.columns[0]]
    while len(chosen) < count:
        best = ranks[chosen].min(axis=1)
        chosen.append(ranks.drop(columns=chosen).clip(upper=best, axis=0).mean().idxmin())
    return chosen


def ranked(rival: str, store: Path) -> pd.DataFrame:
    """Each setting's mean rank and mean scores, and its place in the tuned entry."""
    estimator, settings = FITS[rival]
    all_folds = list(folds(rival))
    records = []
    for setting in settings:
        stored = _scores(rival, setting, all_folds, store)
        for fold, stages in zip(all_folds, stored, strict=True):
            for stage in stages:
                for variant, scores in variants(estimator, fold, stage):
                    values = evaluate(fold.Y_test, scores, scores > 0, metrics=_LOSSES + _GAINS)
                    name = _in_words(setting | variant)
                    records.append({"setting": name, "dataset": fold.dataset, **values})
    means = pd.DataFrame(records).groupby(["dataset", "setting"], sort=False).mean()
    losses = pd.concat([means[_LOSSES], -means[_GAINS]], axis=1)
    ranks = losses.groupby("dataset").rank().mean(axis=1).unstack()
    first = _in_words(settings[0]) if rival == "mlp" else None  # its default is DELA's
    places = {name: place for place, name in enumerate(complementary(ranks, _N_TUNED, first), 1)}
    table = pd.DataFrame({"mean_rank": ranks.mean(), "tuned": pd.Series(places, dtype="Int64")})
    return table.join(means.groupby("setting").mean()).sort_values(["mean_rank", "tuned"])


def _scores(rival: str, setting: Setting, all_folds: list[Fold], store: Path) -> list[list[Scores]]:
    file = store / f"{rival} {_in_words(setting)}.joblib"
    if not file.exists():
        print(f"Fitting {file.stem}", flush=True)
        model = clone(FITS[rival][0]).set_params(**setting, random_state=0)
        partial = file.with_suffix(".partial")
        joblib.dump([fitted_scores(model, fold) for fold in all_folds], partial)
        partial.replace(file)
    return joblib.load(file)


def _in_words(setting: Setting) -> str:
    return " ".join(f"{name}={value}" for name, value in setting.items())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--store", type=Path, default=Path("out/rival_defaults"), help="keeps fits")
    parser.add_argument("--output", type=Path, default=Path("results/rival_defaults.csv"))
    options = parser.parse_args()
    options.store.mkdir(parents=True, exist_ok=True)
    with threadpool_limits(1):
        tables = {rival: ranked(rival, options.store) for rival in FITS}
    pd.concat(tables, names=["rival", "setting"]).round(4).to_csv(options.output)
