"""A note for everything that a table of scores leaves unsaid."""

from collections.abc import Iterator

import pandas as pd

from sence_bench._utils.wording import listed
from sence_bench.analysis.comparison import Comparison
from sence_bench.analysis.published import is_the_main_study
from sence_bench.analysis.ranking import OK, OVER_LIMIT
from sence_bench.analysis.trials import PROTOCOL
from sence_bench.metrics import Metric

_LARGE_TIE_EFFECT = 0.05


def caveats(comparison: Comparison) -> list[str]:
    folds, trials = comparison.folds, comparison.trials
    return [
        *_unequal_ratios(comparison),
        *status_notes(trials),
        *_ties(folds, [metric for metric in comparison.metrics if metric.depends_on_ties]),
        *_versions(trials),
        *_settings(trials, comparison.entries),
        *_folds(folds),
        *_data(trials),
        *(note for metric in comparison.metrics for note in _missing(folds, metric)),
    ]


def status_notes(trials: pd.DataFrame) -> Iterator[str]:
    places = trials.apply("{0.method} on {0.dataset} ({0.status})".format, axis=1)
    is_over = trials["status"].isin(OVER_LIMIT.values())
    is_unfinished = ~is_over & (trials["status"] != OK)
    if is_over.any():
        yield f"Over a limit, and so ranked last there: {listed(places[is_over], 20)}."
    if is_unfinished.any():
        yield (
            f"Unfinished, and so shown as missing: {listed(places[is_unfinished])}. Run the study "
            "again to finish."
        )


def where(folds: pd.DataFrame, applies: pd.Series) -> str:
    """Such as ``LIFT on flags and yeast; CLR on every data set``. ``applies`` is by fold."""
    if not applies.any():
        return ""
    n_datasets = folds.groupby("method")["dataset"].nunique()
    methods_on: dict[str, list[str]] = {}
    for method, names in folds[applies].groupby("method", sort=False)["dataset"].unique().items():
        datasets = (
            "every data set" if len(names) == n_datasets[method] > 2 else listed(sorted(names))
        )
        methods_on.setdefault(datasets, []).append(method)
    return "; ".join(f"{listed(methods)} on {datasets}" for datasets, methods in methods_on.items())


def _mixed(trials: pd.DataFrame, column: str) -> str:
    """The data sets on which the trials differ in a column."""
    n_values = trials.groupby("dataset")[column].nunique(dropna=False)
    return listed(n_values.index[n_values > 1])


def _unequal_ratios(comparison: Comparison) -> Iterator[str]:
    if is_the_main_study(comparison.entries, comparison.datasets):
        yield (
            "As in the paper, SENCE has four times as many clusters as LIFT. At equal ratio LIFT "
            "ties it in most tests; see the study equal_ratio."
        )


def _ties(folds: pd.DataFrame, metrics: list[Metric]) -> Iterator[str]:
    if not metrics:
        return
    affected = listed(metric.in_sentence for metric in metrics)
    if mixed := _mixed(folds, "ties"):
        yield (
            f"The tie rule differs between methods on {mixed}, so nothing is claimed there about "
            f"{affected}. Run them with the same metrics.ties to compare these."
        )
    effects = folds.groupby("trial")["tie_effect"].transform("mean")
    if places := where(folds, effects > _LARGE_TIE_EFFECT):
        yield (
            f"Warning: many scores are tied for {places}. The other tie rule changes a metric "
            f"there by more than {_LARGE_TIE_EFFECT}, so do not rely on {affected}."
        )
    if ((folds["ties"] == "matlab") & (folds["status"] == OK) & effects.isna()).any():
        yield (
            "With metrics.ties=matlab, a row counts as right if any label tied at the top is "
            "relevant, which flatters the one-error of votes, trees and neighbours. These results "
            f"do not record how much ties change {affected}."
        )


def _versions(trials: pd.DataFrame) -> Iterator[str]:
    for method, own in trials.set_index("dataset").groupby("method", sort=False)["code_hashes"]:
        # Hashes under which one trial gave the same results stand for the same method.
        versions: list[frozenset[str]] = []
        for hashes in own:
            same = [version for version in versions if version & hashes]
            versions = [v for v in versions if v not in same] + [hashes.union(*same)]
        if len(versions) > 1:
            parts = (listed(own.index[own.map(version.issuperset)]) for version in versions)
            yield (
                f"{method} mixes {len(versions)} versions of the code: one on "
                f"{'; another on '.join(parts)}. Run it again on every data set."
            )
    if places := where(trials, trials["drift"] > 1e-12):
        yield (
            f"Found more than once, with means that differ by up to {trials['drift'].max():.1g}: "
            f"{places}. The results that were named first are shown."
        )


def _settings(trials: pd.DataFrame, entries: pd.DataFrame) -> Iterator[str]:
    for column, key in PROTOCOL.items():
        is_in_names = all(key in protocol for protocol in entries["protocol"])
        mixed = _mixed(trials, column)
        if mixed and column != "ties" and not is_in_names:
            yield f"The setting {key} differs between methods on {mixed}."


def _folds(folds: pd.DataFrame) -> Iterator[str]:
    trials = (
        folds[folds["status"] == OK]
        .groupby("trial")
        .agg(
            dataset=("dataset", "first"),
            test_sets=("test_set", frozenset),
            n_test_sets=("test_set", "nunique"),
            n_rows=("test_set", "size"),
            n_folds=("n_folds", "first"),
        )
    )
    if mixed := _mixed(trials, "test_sets"):
        yield (
            f"The folds differ between methods on {mixed}. A t-test uses only the folds that both "
            "methods have; means and ranks use all."
        )
    if same := set(trials.loc[trials["n_test_sets"] < trials["n_rows"], "dataset"]):
        yield (
            f"On {listed(sorted(same))}, the repeats test the same rows, so they are averaged "
            "before any test."
        )
    reshuffled = trials.loc[trials["n_test_sets"] > trials["n_folds"], "dataset"]
    if tested := set(reshuffled[reshuffled.duplicated()]):
        yield (
            f"On {listed(sorted(tested))}, each row is tested in several repeats, so a plain "
            "t-test greatly overstates significance; --t-test corrected allows for that."
        )


def _data(trials: pd.DataFrame) -> Iterator[str]:
    datasets = trials.drop_duplicates("dataset").sort_values("dataset")
    for name, own in datasets.groupby("stored_dataset")["dataset"]:
        if len(own) > 1:
            yield f"Different data were run as {name}, and are kept apart: {listed(own)}."
    for _, own in datasets.groupby("content_hash", sort=False)["dataset"]:
        if len(own) > 1:
            yield f"{listed(own)} are the same data, but the tests take them for separate sets."


def _missing(folds: pd.DataFrame, metric: Metric) -> Iterator[str]:
    name = metric.in_sentence
    is_undefined = folds[metric.column].isna() & folds["over_limit"].isna()
    share = is_undefined.groupby(folds["trial"]).transform("mean")
    if places := where(folds, share == 1):
        yield f"There is no {name} for {places}: it was not stored, or is undefined in every fold."
    described = [own[metric.name] for own in folds["own_metrics"].dropna() if metric.name in own]
    if len({own["code"] for own in described}) > 1:
        yield (
            f"Warning: {name} was computed by different versions of its code. Run each output "
            f"again with the same metric/{metric.name}.yaml, which refits nothing."
        )
    if datasets := set(folds.loc[is_undefined & (share < 1), "dataset"]):
        yield (
            f"On {listed(sorted(datasets))}, {name} is undefined in some folds; means and tests "
            "use the others."
        )
