"""The notes of a report: what a reader must know that the scores alone do not show."""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from sence_bench._utils.wording import listed
from sence_bench.analysis.comparison import Comparison
from sence_bench.analysis.conditions import KIND, LEVEL, has_several_conditions
from sence_bench.analysis.entries import is_scattered, varying_parameters
from sence_bench.analysis.published import is_the_main_study
from sence_bench.analysis.ranking import OK, OVER_LIMIT, TIMES
from sence_bench.analysis.trials import PROTOCOL, reshuffled_datasets
from sence_bench.metrics import METRICS, Metric
from sence_bench.results.shipped import refit_command, shaped_ours, shipped_datasets, studies_in

_LARGE_TIE_EFFECT = 0.05


class Note(NamedTuple):
    text: str  # for whoever ran the study
    in_paper: str = ""  # for the reader of a table, if it matters there


def _fact(fact: str, advice: str = "") -> Note:
    return Note(f"{fact} {advice}".strip(), fact)


def caveats(comparison: Comparison, shipped: str | None, not_shipped: list[Metric]) -> list[Note]:
    """``not_shipped`` are the metrics that were not stored when the shipped rows were fitted."""
    folds, trials = comparison.folds, comparison.trials
    return [
        *(_beside_shipped(comparison, shipped) if shipped else ()),
        *(_refit(trials, shipped, not_shipped) if shipped else ()),
        *_conditions(trials),
        *machine_notes(comparison),
        *_unequal_ratios(comparison),
        *_parameters(comparison.entries, shipped),
        *_statuses(trials),
        *_ties(folds, [metric for metric in comparison.metrics if metric.depends_on_ties]),
        # Shipped rows may have several code hashes; `make verify-results` checks them by refits.
        *_versions(trials[trials["is_own"]] if shipped else trials),
        *_settings(trials, comparison.entries),
        *_folds(comparison),
        *_data(trials),
        *_missing(comparison, [metric.name for metric in not_shipped]),
        *(note for metric in comparison.metrics for note in _partly_defined(folds, metric)),
    ]


def _beside_shipped(comparison: Comparison, name: str) -> Iterator[Note]:
    n_shown = len(comparison.datasets)
    n_all = len(shipped_datasets(name))
    if n_shown < n_all:
        yield _fact(f"These results cover {n_shown} of the {n_all} data sets of {name}.")
    yield from map(Note, about_ours(comparison.entries, name))


def about_ours(entries: pd.DataFrame, name: str) -> list[str]:
    """Which of the shipped methods this project designed, if any, and on which data."""
    ours = entries.loc[entries["is_ours"], "title"].unique()
    note = f"This project's own: {listed(ours)}. {shaped_ours(name)}".strip()
    return [note] if len(ours) else []


def _refit(trials: pd.DataFrame, shipped: str, metrics: list[Metric]) -> Iterator[Note]:
    """The metrics that the shipped rows lack, with the commands that fit those rows again."""
    rivals = trials[~trials["is_own"]]
    if not metrics or rivals.empty:
        return
    commands = []
    for study in studies_in(shipped):
        algorithms = rivals.loc[rivals["stored_dataset"].isin(shipped_datasets(study)), "algorithm"]
        if not algorithms.empty:
            commands.append(f"`{refit_command(study, list(algorithms.unique()))}`")
    has_own_metric = any(metric.name not in METRICS for metric in metrics)
    config = " with your --config-dir" if has_own_metric else ""
    names = listed((metric.in_sentence for metric in metrics), 20)
    yield Note(
        f"The shipped results of {shipped} lack {names}. To rank their methods there, refit them "
        f"by {listed(commands)}{config}, and report on that output in place of --shipped."
    )


def _conditions(trials: pd.DataFrame) -> Iterator[Note]:
    if has_several_conditions(trials):
        yield _fact(
            "Methods are ranked and tested only against those trained under the same setting."
        )


def timed_on_several_machines(folds: pd.DataFrame) -> str:
    """The data sets whose times come from more than one kind of machine."""
    timed = folds[(folds["status"] == OK) & folds["fit_seconds"].notna()]
    return _mixed(timed, "machine")


def machine_notes(comparison: Comparison) -> Iterator[Note]:
    """A warning, if times are among the metrics and come from different machines."""
    if not any(metric.name in TIMES for metric in comparison.metrics):
        return
    if datasets := timed_on_several_machines(comparison.folds):
        yield _fact(
            f"Warning: the times on {datasets} come from different machines, so their ranks and "
            "tests compare the machines as well as the methods.",
            "Run all the methods on one machine to compare their times.",
        )


def _parameters(entries: pd.DataFrame, shipped: str | None) -> Iterator[Note]:
    advice = "To choose parameters on each training fold instead, give the method a `tuning` grid."
    for _, family in entries.groupby(["algorithm", "base_learner"], sort=False):
        title = family["title"].iloc[0]
        keys = varying_parameters(family)
        if is_scattered(family):
            fact = f"{title} has other values of {listed(keys)} on other data sets."
            yield _fact(fact, f"Each setting is an entry, and none has all the data sets. {advice}")
        elif family["is_swept"].any() or (keys and not shipped and len(family) < len(entries)):
            yield Note(
                f"The {family['identity'].nunique()} entries of {title} are compared on the test "
                f"folds, so the best of them looks better than it is. {advice}"
            )


def _statuses(trials: pd.DataFrame) -> Iterator[Note]:
    places = trials.apply("{0.method} on {0.dataset} ({0.status})".format, axis=1)
    is_over = trials["status"].isin(OVER_LIMIT.values())
    is_unfinished = ~is_over & (trials["status"] != OK)
    if is_over.any():
        yield _fact(f"Over a limit, and so ranked last there: {listed(places[is_over], 20)}.")
    if is_unfinished.any():
        fact = f"Unfinished, and so shown as missing: {listed(places[is_unfinished])}."
        yield _fact(fact, "Run the study again to finish.")


def where(folds: pd.DataFrame, applies: pd.Series) -> str:
    """Name the folds marked by ``applies``, as in ``LIFT on flags; CLR on every data set``."""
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
    """The data sets on which the trials of one training condition differ in a column."""
    if trials[column].nunique(dropna=False) == 1:
        return ""
    n_values = trials.groupby(["dataset", "condition"], observed=True)[column].nunique(dropna=False)
    return listed(n_values.index[n_values > 1].unique("dataset"))


def _unequal_ratios(comparison: Comparison) -> Iterator[Note]:
    if is_the_main_study(comparison.entries, comparison.datasets):
        yield _fact(
            "As in the paper, SENCE has four times as many clusters as LIFT.",
            "At equal ratio LIFT ties it in most tests; see the study equal_ratio.",
        )


def _ties(folds: pd.DataFrame, metrics: list[Metric]) -> Iterator[Note]:
    if not metrics:
        return
    affected = listed(metric.in_sentence for metric in metrics)
    if mixed := _mixed(folds, "ties"):
        yield _fact(
            f"The tie rule differs between methods on {mixed}, so nothing is claimed there about "
            f"{affected}.",
            "Run them with the same metrics.ties to compare these.",
        )
    effects = folds.groupby("trial")["tie_effect"].transform("mean")
    if places := where(folds, effects > _LARGE_TIE_EFFECT):
        yield Note(
            f"Warning: many scores are tied for {places}. Where a row's labels have equal scores, "
            f"metrics.ties decides their order. Its other value would move a mean there by over "
            f"{_LARGE_TIE_EFFECT}, so do not rely on {affected} for those results.",
            f"Many scores are tied for {places}, where the rule for ties affects {affected}.",
        )
    if ((folds["ties"] == "matlab") & (folds["status"] == OK) & effects.isna()).any():
        rule = "a row counts as right if any label tied at the top is relevant"
        yield Note(
            f"With metrics.ties=matlab, {rule}, which flatters the one-error of votes, trees and "
            f"neighbours. These results do not record how much ties change {affected}.",
            f"In one-error, {rule}.",
        )


def _versions(trials: pd.DataFrame) -> Iterator[Note]:
    for method, own in trials.set_index("dataset").groupby("method", sort=False)["code_hashes"]:
        # Two code hashes count as one version if some trial gave the same results under both.
        versions: list[frozenset[str]] = []
        for hashes in own:
            same = [version for version in versions if version & hashes]
            versions = [v for v in versions if v not in same] + [hashes.union(*same)]
        if len(versions) > 1:
            parts = (listed(own.index[own.map(version.issuperset)]) for version in versions)
            yield _fact(
                f"{method} mixes {len(versions)} versions of the code: one on "
                f"{'; another on '.join(parts)}.",
                "Run it again on every data set.",
            )
    if places := where(trials, trials["drift"] > 1e-12):
        yield Note(
            f"Found more than once, with means that differ by up to {trials['drift'].max():.1g}: "
            f"{places}. The results that were named first are shown."
        )


def _settings(trials: pd.DataFrame, entries: pd.DataFrame) -> Iterator[Note]:
    for column, key in PROTOCOL.items():
        is_in_names = all(key in protocol for protocol in entries["protocol"])
        mixed = _mixed(trials, column)
        if mixed and key not in ("metrics.ties", KIND, LEVEL) and not is_in_names:
            yield _fact(f"The setting {key} differs between methods on {mixed}.")


def _folds(comparison: Comparison) -> Iterator[Note]:
    finished = comparison.folds[comparison.folds["status"] == OK]
    by_trial = finished.groupby(["dataset", "condition", "method"], observed=True)
    test_sets = by_trial["test_set"].agg(frozenset).reset_index()
    if mixed := _mixed(test_sets, "test_set"):
        yield _fact(
            f"The folds differ between methods on {mixed}. A t-test uses only the folds that both "
            "methods have; means and ranks use all."
        )
    if same := set(finished.loc[finished.duplicated(["trial", "test_set"]), "dataset"]):
        yield _fact(
            f"On {listed(sorted(same))}, the repeats test the same rows, so they are averaged "
            "before any test."
        )
    tested = reshuffled_datasets(finished)
    if tested and not comparison.corrected:
        yield _fact(
            f"On {listed(tested)}, each row is tested in several repeats, so a plain t-test "
            "greatly overstates significance.",
            "Leave out --t-test paired to allow for that.",
        )


def _data(trials: pd.DataFrame) -> Iterator[Note]:
    datasets = trials.drop_duplicates("dataset").sort_values("dataset")
    for name, own in datasets.groupby("stored_dataset")["dataset"]:
        if len(own) > 1:
            yield _fact(f"Different data were run as {name}, and are kept apart: {listed(own)}.")


def _missing(comparison: Comparison, not_shipped: list[str]) -> Iterator[Note]:
    """Where metrics have no value in any fold. Those missing in the same places share a note."""
    folds = comparison.folds
    metrics_of: dict[tuple[str, str], list[str]] = {}
    for metric in comparison.metrics:
        is_undefined = folds[metric.column].isna() & folds["over_limit"].isna()
        is_missing = is_undefined.groupby(folds["trial"]).transform("all")
        if metric.name in not_shipped:
            is_missing &= folds["is_own"]
        cause = "it was not stored, or is undefined in every fold"
        if "probabilities" in metric.needs:
            cause = "the method has no probabilities, or it was not stored"
        if places := where(folds, is_missing):
            metrics_of.setdefault((places, cause), []).append(metric.in_sentence)
    for (places, cause), names in metrics_of.items():
        yield Note(
            f"There is no {' or '.join(names)} for {places}: {cause}. A method is not ranked on a "
            "metric that it lacks."
        )


def _partly_defined(folds: pd.DataFrame, metric: Metric) -> Iterator[Note]:
    name = metric.in_sentence
    is_undefined = folds[metric.column].isna() & folds["over_limit"].isna()
    share = is_undefined.groupby(folds["trial"]).transform("mean")
    described = [own[metric.name] for own in folds["own_metrics"].dropna() if metric.name in own]
    if len({own["code"] for own in described}) > 1:
        yield _fact(
            f"Warning: {name} was computed by different versions of its code.",
            f"Run each output again with the same metric/{metric.name}.yaml, which refits nothing.",
        )
    if datasets := set(folds.loc[is_undefined & (share < 1), "dataset"]):
        yield _fact(
            f"On {listed(sorted(datasets))}, {name} is undefined in some folds; means and tests "
            "use the others."
        )
