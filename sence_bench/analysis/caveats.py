"""A note for everything that a table of scores leaves unsaid."""

from collections import Counter
from collections.abc import Callable, Iterator

import numpy as np

from sence_bench._utils.wording import listed
from sence_bench.analysis.entries import Entry
from sence_bench.analysis.trials import PROTOCOL, Trial, grouped
from sence_bench.analysis.wording import in_sentence
from sence_bench.metrics import Metric

_LARGE_TIE_EFFECT = 0.05


def caveats(entries: list[Entry], metrics: list[Metric]) -> list[str]:
    trials = [trial for entry in entries for trial in entry.trials.values()]
    return [
        *gap_notes(entries),
        *_ties(entries, [metric for metric in metrics if metric.depends_on_ties]),
        *_versions(entries),
        *_settings(entries),
        *_folds(trials),
        *_data(trials),
        *(note for metric in metrics for note in _missing(entries, metric)),
    ]


def _where(entries: list[Entry], applies: Callable[[Trial], object]) -> str:
    """Such as ``LIFT on flags and yeast; CLR on every data set``."""

    def datasets(entry: Entry) -> str:
        names = [name for name, trial in entry.trials.items() if applies(trial)]
        return "every data set" if len(names) == len(entry.trials) > 2 else listed(sorted(names))

    groups = grouped(entries, datasets).items()
    return "; ".join(f"{listed(e.name for e in own)} on {names}" for names, own in groups if names)


def gap_notes(entries: list[Entry]) -> Iterator[str]:
    places = [(f"{e.name} on {d} ({t.gap})", t) for e in entries for d, t in e.trials.items()]
    if over := [place for place, trial in places if trial.limit]:
        yield f"Over a limit, and so shown as missing: {listed(over)}."
    if gaps := [place for place, trial in places if trial.gap and not trial.limit]:
        yield f"Unfinished, and so shown as missing: {listed(gaps)}. Run the study again to finish."


def _ties(entries: list[Entry], metrics: list[Metric]) -> Iterator[str]:
    if not metrics:
        return
    affected = listed(map(in_sentence, metrics))
    if mixed := _mixed(entries, "ties"):
        yield (
            f"The tie rule differs between methods on {mixed}, so nothing is claimed there about "
            f"{affected}. Run them with the same metrics.ties to compare these."
        )
    if where := _where(entries, lambda t: t.values("tie_effect").mean() > _LARGE_TIE_EFFECT):
        yield (
            f"Warning: many scores are tied for {where}. The other tie rule changes a metric there "
            f"by more than {_LARGE_TIE_EFFECT}, so do not rely on {affected}."
        )
    trials = [trial for entry in entries for trial in entry.trials.values()]
    if any(t["ties"] == "matlab" and np.isnan(t.values("tie_effect")).any() for t in trials):
        yield (
            "With metrics.ties=matlab, a row counts as right if any label tied at the top is "
            "relevant, which flatters the one-error of votes, trees and neighbours. Results of "
            f"format 1 do not record how much ties change {affected}."
        )


def _versions(entries: list[Entry]) -> Iterator[str]:
    for entry in entries:
        trials = list(entry.trials.values())
        # Hashes under which one trial gave the same results stand for the same method.
        versions: list[frozenset[str]] = []
        for trial in trials:
            same = [hashes for hashes in versions if hashes & trial.code_hashes]
            versions = [v for v in versions if v not in same] + [trial.code_hashes.union(*same)]
        if versions[1:]:
            parts = (listed(t.dataset for t in trials if t.code_hashes <= v) for v in versions)
            yield (
                f"{entry.name} mixes {len(versions)} versions of the code: one on "
                f"{'; another on '.join(parts)}. Run it again on every data set."
            )
    if where := _where(entries, lambda trial: trial.drift > 1e-12):
        drift = max(trial.drift for entry in entries for trial in entry.trials.values())
        yield (
            f"Found more than once, with means that differ by up to {drift:.1g}: {where}. The "
            "results that were named first are shown."
        )


def _mixed(entries: list[Entry], column: str) -> str:
    """The data sets on which the trials differ in a column."""
    pairs = {(name, trial[column]) for entry in entries for name, trial in entry.trials.items()}
    return listed(name for name, own in sorted(grouped(pairs, lambda p: p[0]).items()) if own[1:])


def _settings(entries: list[Entry]) -> Iterator[str]:
    for column, key in PROTOCOL.items():
        is_in_names = all(key in entry.protocol for entry in entries)
        if column != "ties" and not is_in_names and (mixed := _mixed(entries, column)):
            yield f"The setting {key} differs between methods on {mixed}."


def _folds(trials: list[Trial]) -> Iterator[str]:
    by_dataset = sorted(grouped(trials, lambda trial: trial.dataset).items())
    cuts = {name: {frozenset(t.test_sets) for t in own if not t.gap} for name, own in by_dataset}
    if differing := [name for name, own in cuts.items() if len(own) > 1]:
        yield (
            f"The folds differ between methods on {listed(differing)}. A t-test uses only the "
            "folds that both methods have; means and ranks use all."
        )
    repeated = [trial for trial in trials if trial["n_repeats"] > 1 and not trial.gap]
    if same := {t.dataset for t in repeated if len(set(t.test_sets)) < len(t.folds)}:
        yield (
            f"On {listed(sorted(same))}, the repeats test the same rows, so they are averaged "
            "before any test."
        )
    n_reshuffled = Counter(t.dataset for t in repeated if len(set(t.test_sets)) > t["n_folds"])
    if reshuffled := [name for name, n_methods in n_reshuffled.items() if n_methods > 1]:
        yield (
            f"On {listed(sorted(reshuffled))}, each row is tested in several repeats, so a plain "
            "t-test greatly overstates significance; --t-test corrected allows for that."
        )


def _data(trials: list[Trial]) -> Iterator[str]:
    contents = {trial.dataset: (trial["dataset"], trial["content_hash"]) for trial in trials}
    for name, own in sorted(grouped(contents, lambda shown: contents[shown][0]).items()):
        if own[1:]:
            yield f"Different data were run as {name}, and are kept apart: {listed(sorted(own))}."
    for own in grouped(sorted(contents), lambda shown: contents[shown][1]).values():
        if own[1:]:
            yield f"{listed(own)} are the same data, but the tests take them for separate sets."


def _missing(entries: list[Entry], metric: Metric) -> Iterator[str]:
    def share(trial: Trial) -> float:
        return np.isnan(trial.values(metric.name)).mean()

    name = in_sentence(metric)
    if where := _where(entries, lambda trial: share(trial) == 1 and not trial.limit):
        yield f"There is no {name} for {where}: it was not stored, or is undefined in every fold."
    folds = (fold for entry in entries for trial in entry.trials.values() for fold in trial.folds)
    described = filter(None, ((fold.get("own_metrics") or {}).get(metric.name) for fold in folds))
    if len({own["code"] for own in described}) > 1:
        yield (
            f"Warning: {name} was computed by different versions of its code. Run each output "
            f"again with the same metric/{metric.name}.yaml, which refits nothing."
        )
    if datasets := {d for entry in entries for d, t in entry.trials.items() if 0 < share(t) < 1}:
        yield (
            f"On {listed(sorted(datasets))}, {name} is undefined in some folds; means and tests "
            "use the others."
        )
