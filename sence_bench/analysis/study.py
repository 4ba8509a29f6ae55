"""From stored rows and a report's options to a comparison."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from sence_bench._utils.errors import InputError
from sence_bench._utils.wording import listed
from sence_bench.analysis import stability
from sence_bench.analysis.caveats import caveats, timed_on_several_machines
from sence_bench.analysis.comparison import Comparison, arranged
from sence_bench.analysis.conditions import has_several_conditions, with_conditions
from sence_bench.analysis.entries import (
    Entry,
    choose_entries,
    is_scattered,
    make_entries,
    varying_parameters,
    without_conditions,
)
from sence_bench.analysis.names import find_entries, rejoined
from sence_bench.analysis.options import ReportOptions
from sence_bench.analysis.published import in_paper_order
from sence_bench.analysis.ranking import OK, TIMES
from sence_bench.analysis.trials import fold_frame, reshuffled_datasets
from sence_bench.metrics import METRICS, USUAL_METRICS, Metric
from sence_bench.results.folds_file import FoldRow
from sence_bench.results.own_metrics import stored_metrics
from sence_bench.results.shipped import suite_limits

_USUAL_CONTROLS = ("sence", "llrd")


def compare_folds(
    rows: Sequence[FoldRow],
    stability_rows: Sequence[FoldRow],
    options: ReportOptions,
    notes: Sequence[str] = (),
) -> Comparison:
    """The comparison of the methods, data sets and metrics that the options choose.

    If ``options.shipped`` names a suite, its limits of time and memory hold for all the rows.
    """
    folds = fold_frame(rows, suite_limits(options.shipped))
    if folds["over_limit"].notna().all():
        limits = listed(f"the {kind} limit" for kind in sorted(set(folds["over_limit"])))
        raise InputError(
            f"every fold passed {limits}, so there is no score to show; see limits.csv, and run "
            "again with a higher timeout or memory_gib"
        )
    known_datasets = sorted(set(folds["dataset"]))
    options = replace(options, datasets=_chosen_datasets(folds, options.datasets))
    known_metrics = METRICS | TIMES | stored_metrics(rows)
    _check_known("data set", options.datasets, known_datasets)
    _check_known("metric", options.metrics, list(known_metrics))
    metrics = _metrics(folds, known_metrics, options)
    folds = folds.assign(**{metric.column: folds[name] for name, metric in TIMES.items()})
    folds = folds.reindex(columns=folds.columns.union([m.column for m in metrics], sort=False))
    if options.datasets:
        folds = folds[folds["dataset"].isin(options.datasets)]
    folds = with_conditions(stability.with_measures(folds, stability_rows))

    others = {*known_metrics, *known_datasets, *_datasets(folds, options)}
    new_names = {old: new for old, new in options.rename.items() if old not in others}
    entries = choose_entries(make_entries(folds), options.methods, new_names)
    methods = list(entries.index)
    names = {trial: entry.method for entry in entries.itertuples() for trial in entry.trials}
    folds = folds.assign(method=folds["trial"].map(names)).dropna(subset="method")
    datasets = [options.rename.get(name, name) for name in _datasets(folds, options)]
    folds = folds.assign(dataset=[options.rename.get(name, name) for name in folds["dataset"]])
    _check_distinct(datasets)

    named = options.control or _own_method(entries)
    candidates = find_entries(named or _usual_control(entries), entries, "to be the control")
    control, t_test_controls = _controls(entries, candidates)
    folds = arranged(folds, methods, datasets)
    t_test = options.t_test or ("corrected" if reshuffled_datasets(folds) else "paired")
    comparison = Comparison(
        folds,
        [_with_machines_named(metric, folds) for metric in metrics],
        datasets,
        options.alpha,
        control,
        decimals=options.digits,
        is_control_named=bool(named),
        always_ranked=methods if options.methods else (),
        t_test_controls=t_test_controls,
        corrected=t_test == "corrected",
        entries=entries,
    )
    found = caveats(comparison, options.shipped, _not_shipped(rows, metrics, options.shipped))
    comparison = replace(
        comparison,
        notes=[*notes, *(note.text for note in found)],
        table_notes=[note.in_paper for note in found if note.in_paper],
    )
    if not has_several_conditions(folds):
        return replace(comparison, stability=stability.compare(comparison))
    by_condition = folds.groupby("condition", observed=True)
    conditions = {name: _under_one(comparison, own, candidates) for name, own in by_condition}
    return replace(comparison, conditions=conditions)


def _under_one(whole: Comparison, folds: pd.DataFrame, controls: pd.DataFrame) -> Comparison:
    """The comparison of the folds of one training condition, with short names for the methods."""
    entries = without_conditions(whole.entries.loc[folds["method"].unique()])
    folds = folds.assign(method=folds["method"].map(whole.entries["short_name"]))
    # A method may have run both without noise and at level 0, which is the same.
    finished_first = folds.sort_values("status", key=lambda status: status != OK, kind="stable")
    folds = folds[folds["trial"].isin(finished_first.drop_duplicates(["dataset", "method"]).trial)]

    candidates = entries[entries.index.isin(controls["short_name"])]
    control, t_test_controls = (None, {}) if candidates.empty else _controls(entries, candidates)
    methods = list(entries.index)
    datasets = [name for name in whole.datasets if name in set(folds["dataset"])]
    part = replace(
        whole,
        folds=arranged(folds, methods, datasets),
        datasets=datasets,
        control=control,
        always_ranked=methods if whole.always_ranked else (),
        t_test_controls=t_test_controls,
        entries=entries,
    )
    return replace(part, stability=stability.compare(part))


def _with_machines_named(metric: Metric, folds: pd.DataFrame) -> Metric:
    """Times from different machines say so in their title, which every table and figure shows."""
    if metric.name in TIMES and timed_on_several_machines(folds):
        return replace(metric, title=f"{metric.title} (on different machines)")
    return metric


def _not_shipped(rows: Sequence[FoldRow], metrics: list[Metric], name: str | None) -> list[Metric]:
    """The metrics for which some shipped rows have no column."""
    if not name:
        return []
    shipped = [row for row in rows if not row.get("is_own") and "over_limit" not in row]
    return [metric for metric in metrics if not all(metric.name in row for row in shipped)]


def _chosen_datasets(folds: pd.DataFrame, wanted: Sequence[str]) -> list[str]:
    """The wanted names, with a domain such as ``text`` replaced by all its data sets."""
    facts = folds.sort_values(["rows", "dataset"]).drop_duplicates("dataset")
    chosen = []
    for name in rejoined(wanted, set(facts["dataset"]).__contains__):
        domain = facts.loc[facts["domain"].str.casefold() == name.casefold(), "dataset"]
        chosen += [name] if name in set(facts["dataset"]) or domain.empty else list(domain)
    return chosen


def _own_method(entries: pd.DataFrame) -> str | None:
    """The user's method beside shipped results. Of several, it is never chosen by its scores."""
    whole = entries[entries["is_own"]].groupby("algorithm").filter(lambda f: not is_scattered(f))
    if whole.empty:
        return None
    return min(
        whole.itertuples(), key=lambda e: (-len(e.datasets), not e.is_new, bool(e.variant))
    ).method


def _check_known(kind: str, wanted: Sequence[str], known: list[str]) -> None:
    for name in wanted:
        if name not in known:
            raise InputError(f"no {kind} {name!r} to show; there are {listed(known, 25)}")


def _check_distinct(names: list[str]) -> None:
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"after renaming, two would be called {name!r}")


def _metrics(folds: pd.DataFrame, known: dict[str, Metric], options: ReportOptions) -> list[Metric]:
    """Those that were asked for, or else the usual ones among those that are stored."""
    stored = [name for name in METRICS if name in folds]
    usual = [name for name in stored if name in USUAL_METRICS] or stored or USUAL_METRICS
    return [
        replace(known[name], title=options.rename.get(name, known[name].title))
        for name in dict.fromkeys(options.metrics or usual)
    ]


def _datasets(folds: pd.DataFrame, options: ReportOptions) -> list[str]:
    if options.datasets:
        return list(dict.fromkeys(options.datasets))
    by_size = folds.sort_values(["rows", "dataset"])["dataset"].unique()
    return in_paper_order(list(by_size), set(folds["algorithm"]))


def _usual_control(entries: pd.DataFrame) -> str:
    present = {algorithm.lower() for algorithm in entries["algorithm"]}
    return next((name for name in _USUAL_CONTROLS if name in present), entries["algorithm"].iloc[0])


def _controls(entries: pd.DataFrame, found: pd.DataFrame) -> tuple[str, dict[str, str]]:
    """The control of the rank tests, and for each other entry the control of its t-tests.

    ``found`` are the entries that the control's name matches. If there are several, a rival is
    tested against the one that has the rival's base learner, protocol and swept parameters:
    LIFT (kNN) against SENCE (kNN), for example.
    """
    family = list(found.itertuples())
    main = min(family, key=lambda entry: bool(entry.variant))
    if len(family) == 1:
        return main.method, dict.fromkeys(entries.index.drop(main.method), main.method)

    def closest(entry: Entry, shared: set[str]) -> str:
        def likeness(control: Entry) -> tuple[int, ...]:
            return (
                control.protocol == entry.protocol,
                control.base_learner == entry.base_learner,
                sum(control.params.get(key) == entry.params.get(key) for key in shared),
                sum(control.params.get(key) == value for key, value in main.params.items()),
                control is main,
            )

        return max(family, key=likeness).method

    controls: dict[str, str] = {}
    for algorithm, rivals in entries.groupby("algorithm", sort=False):
        if algorithm != main.algorithm:
            shared = set(varying_parameters(found)) & set(varying_parameters(rivals))
            controls |= {entry.method: closest(entry, shared) for entry in rivals.itertuples()}
    in_use = set(controls.values())
    for entry in family:
        control = closest(entry, set()) if in_use else main.method
        if entry.method not in {*in_use, control}:
            controls[entry.method] = control
    return main.method, controls
