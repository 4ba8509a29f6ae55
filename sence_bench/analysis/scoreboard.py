"""From folds to a table of scores, and the entries behind it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

from sence_bench.analysis.caveats import caveats
from sence_bench.analysis.entries import Conventions, Entry, make_entries
from sence_bench.analysis.scores import Scores, summarise
from sence_bench.analysis.selection import Selection, check_distinct
from sence_bench.analysis.stability import Stability
from sence_bench.analysis.trials import Trial, gather_trials
from sence_bench.metrics import METRICS
from sence_bench.results.folds_file import Fold
from sence_bench.results.own_metrics import stored_metrics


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
    selection: Selection,
    conventions: Conventions,
) -> Scoreboard:
    every_trial = gather_trials(folds)
    trials = selection.pick_trials(every_trial)
    stability = Stability(stability_rows, trials)
    trials = [trial for trial in trials if not stability.is_repetition(trial)]
    every_entry = make_entries(trials, conventions)
    entries = selection.pick_entries(every_entry)
    sizes = {trial.dataset: trial["rows"] for entry in entries for trial in entry.trials.values()}
    by_size = sorted(sizes, key=lambda name: (sizes[name], name))
    usual = conventions.datasets(by_size, {entry.algorithm for entry in entries})
    known = METRICS | stored_metrics(folds)
    selection.rename_entries(
        every_entry, {*known, *usual, *(trial.dataset for trial in every_trial)}
    )
    datasets = [selection.rename.get(d, d) for d in dict.fromkeys(selection.datasets or usual)]
    methods = [entry.name for entry in entries]
    check_distinct(datasets)
    check_distinct(methods)
    trials = [trial for entry in entries for trial in entry.trials.values()]
    metrics = selection.pick_metrics(trials, known)
    cells, gaps = {}, {}
    for entry, dataset in product(entries, datasets):
        trial = entry.trials.get(dataset)
        if trial is None or trial.gap:
            gaps[dataset, entry.name] = trial.gap if trial else "not run"
            continue
        for metric in metrics:
            rule = trial["ties"] if metric.depends_on_ties else ""
            if score := summarise(
                trial.values(metric.name), trial.test_sets, trial.test_to_train, rule
            ):
                cells[metric.name, dataset, entry.name] = score
    scores = Scores(
        *(metrics, datasets, methods, cells, gaps),
        stand_ins=frozenset(trial.dataset for trial in trials if trial["standing"] == "stand_in"),
        reconstructions=frozenset(entry.title for entry in entries if entry.reconstruction),
        imported=frozenset(entry.title for entry in entries if entry.is_imported),
        notes=caveats(entries, metrics),
    )
    return Scoreboard(entries, scores, stability.scores(entries, scores))
