"""From folds to a table of scores, with a note for everything that the table leaves unsaid."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sence_bench.analysis.entries import Conventions, Entry, make_entries
from sence_bench.analysis.folds import Fold
from sence_bench.analysis.scores import Scores, summarise
from sence_bench.analysis.stability import Stability
from sence_bench.analysis.trials import Trial, gather_trials, grouped
from sence_bench.analysis.wording import in_sentence, listed
from sence_bench.metric_table import METRICS, Metric


@dataclass(frozen=True)
class Scoreboard:
    entries: list[Entry]
    scores: Scores
    stability: Scores | None

    @property
    def trials(self) -> list[Trial]:
        return [trial for entry in self.entries for trial in entry.trials.values()]

    def any_trial(self, dataset: str) -> Trial | None:
        """A trial from which to read what the data set is like."""
        return next((e.trials[dataset] for e in self.entries if dataset in e.trials), None)


def make_scoreboard(
    folds: Sequence[Fold],
    stability_rows: Sequence[Fold],
    metrics: Sequence[str],
    conventions: Conventions,
) -> Scoreboard:
    trials = gather_trials(list(folds))
    stability = Stability(stability_rows, trials)
    trials = [trial for trial in trials if not stability.is_repetition(trial)]
    entries = make_entries(trials, conventions)
    chosen = [METRICS[name] for name in dict.fromkeys(metrics)]
    sizes = {trial.dataset: trial["rows"] for trial in trials}
    datasets = conventions.datasets(sorted(sizes, key=lambda name: (sizes[name], name)))
    cells, gaps = {}, {}
    for entry in entries:
        for dataset in datasets:
            trial = entry.trials.get(dataset)
            if trial is None or trial.gap:
                gaps[dataset, entry.name] = trial.gap if trial else "not run"
                continue
            pairing = f"{trial['split']} {trial['ties']}"
            test_to_train = trial.values("n_test").sum() / max(trial.values("n_train").sum(), 1)
            for metric in chosen:
                if score := summarise(trial.values(metric.name), pairing, test_to_train):
                    cells[metric.name, dataset, entry.name] = score
    stand_ins = frozenset(trial.dataset for trial in trials if trial["standing"] == "stand_in")
    notes = [*_unfinished(entries), *_protocol_differences(trials), *_undefined(trials, chosen)]
    names = [entry.name for entry in entries]
    starred = frozenset(entry.title for entry in entries if entry.reconstruction)
    scores = Scores(chosen, datasets, names, cells, gaps, stand_ins, starred, notes)
    return Scoreboard(entries, scores, stability.scores(entries, scores))


def _unfinished(entries: list[Entry]) -> list[str]:
    trials = [
        f"{e.name} on {d} ({trial.gap})"
        for e in entries
        for d, trial in e.trials.items()
        if trial.gap
    ]
    if not trials:
        return []
    return [
        f"Unfinished, and so shown as missing: {listed(trials)}. Run the study again to finish."
    ]


def _protocol_differences(trials: list[Trial]) -> list[str]:
    by_dataset = grouped(trials, lambda trial: trial.dataset)
    consequences = {
        "split": "The folds differ between runs on {}. Only runs on the same folds are paired in "
        "t-tests; ranks compare the means all the same.",
        "ties": "The tie rule differs between runs on {}, so their ranking metrics are not defined "
        "alike, and they are not paired in t-tests.",
        "scaling": "Feature scaling differs between methods on {}.",
    }
    notes = []
    for column, consequence in consequences.items():
        mixed = [name for name, own in by_dataset.items() if len({r[column] for r in own}) > 1]
        if mixed:
            notes.append(consequence.format(listed(sorted(mixed))))
    if edited := sorted(
        {trial["dataset"] for trial in trials if trial.dataset != trial["dataset"]}
    ):
        notes.append(f"Different data were run as {listed(edited)}; a hash tells them apart.")
    return notes


def _undefined(trials: list[Trial], metrics: list[Metric]) -> list[str]:
    notes = []
    for metric in metrics:
        if datasets := {
            trial.dataset for trial in trials if np.isnan(trial.values(metric.name)).any()
        }:
            notes.append(
                f"On {listed(sorted(datasets))}, {in_sentence(metric)} is undefined in some or all "
                "folds; means and tests use the folds where it is defined."
            )
    return notes
