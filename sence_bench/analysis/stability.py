"""How much each method depends on its seed, from stability.csv."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from sence_bench._utils.hashing import canonical_json
from sence_bench.analysis.comparison import Comparison
from sence_bench.analysis.trials import CONFIGURATION, group_numbers
from sence_bench.metrics import Metric
from sence_bench.protocol import SETTINGS
from sence_bench.results.columns import STABILITY_COLUMNS
from sence_bench.results.folds_file import FoldRow

_MEASURES = [
    Metric("stability.agreement", "Agreement of clusters", True),
    Metric("stability.score_spread", "Spread of scores", False),
    Metric("stability.flips", "Flipped predictions (%)", False),
    Metric("stability.deviation", "Std of average precision (%)", False),
]
# The columns by which a row of stability.csv is matched to its trials, which differ in the seed.
_IDENTITY = [
    *("stored_dataset", *CONFIGURATION, "split", "code_hash"),
    *(s.column for s in SETTINGS if s.changes_fit and s.column in STABILITY_COLUMNS),
]


def with_measures(folds: pd.DataFrame, rows: Sequence[FoldRow]) -> pd.DataFrame:
    """The first seed's folds get the measures, and the other seeds' folds are dropped.

    A row of stability.csv is not used if folds.csv no longer has its code or data.
    """
    if not rows:
        return folds
    measured = pd.DataFrame(rows, dtype=object).rename(columns={"dataset": "stored_dataset"})
    measured["params"] = measured["params"].map(canonical_json)
    identities = group_numbers(pd.concat([folds, measured], keys=["folds", "rows"]), _IDENTITY)
    folds = folds.copy()
    repetitions = []
    for identity, own in measured.groupby(identities["rows"]):
        seeds = own["seeds"].iloc[0]
        runs = folds[(identities["folds"] == identity) & folds["seed"].isin(seeds)]
        if runs.empty:
            continue
        first_trial = min(runs.itertuples(), key=lambda fold: seeds.index(fold.seed)).trial
        first = runs[runs["trial"] == first_trial]
        repetitions += list(runs.index.difference(first.index))

        place = ["repeat", "fold"]
        values = first[place].merge(own.drop_duplicates(place, keep="last"), how="left", on=place)
        precisions = runs.reindex(columns=["trial", "average_precision"]).groupby("trial").mean()
        values["deviation"] = 100 * precisions.std().reset_index(drop=True)  # in one fold alone
        values["flips"] *= 100
        columns = [metric.name.removeprefix("stability.") for metric in _MEASURES]
        folds.loc[first.index, [m.column for m in _MEASURES]] = values[columns].to_numpy(float)
    return folds.drop(repetitions)


def compare(accuracy: Comparison) -> Comparison | None:
    """A comparison on the measures of stability, for the methods that have them."""
    folds = accuracy.folds
    metrics = [m for m in _MEASURES if m.column in folds and folds[m.column].notna().any()]
    if not metrics:
        return None
    measured = folds.dropna(subset=[metric.column for metric in metrics], how="all")
    methods = list(measured["method"].unique())
    datasets = [name for name in accuracy.datasets if name in set(measured["dataset"])]
    controls = {
        rival: control
        for rival, control in accuracy.t_test_controls.items()
        if rival in methods and control in methods
    }
    return replace(
        accuracy.among(methods, datasets),
        metrics=metrics,
        table_notes=[],  # those are about the scores
        always_ranked=accuracy.always_ranked,
        t_test_controls=controls,
    )
