"""From folds.csv to a table of scores, with a note for everything that the table leaves unsaid."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sence_bench.analysis.entries import Entry, make_entries
from sence_bench.analysis.folds import read_folds, read_stability
from sence_bench.analysis.published import published_datasets
from sence_bench.analysis.runs import Run, gather_runs, grouped
from sence_bench.analysis.scores import Scores, summarise
from sence_bench.analysis.stability import Stability
from sence_bench.analysis.wording import in_sentence, listed
from sence_bench.metric_table import METRICS, Metric

_UNAVAILABLE = "nus_wide_c"
_FIGURE_3_DATASETS = ["emotions", "enron", "image", "corel5k", _UNAVAILABLE]


@dataclass(frozen=True)
class Results:
    entries: list[Entry]
    scores: Scores
    stability: Scores | None

    @property
    def runs(self) -> list[Run]:
        return [run for entry in self.entries for run in entry.runs.values()]

    def any_run(self, dataset: str) -> Run | None:
        """A run from which to read what the data set is like."""
        return next((e.runs[dataset] for e in self.entries if dataset in e.runs), None)


def load_results(paths: Sequence[Path], metrics: Sequence[str] = tuple(METRICS)) -> Results:
    runs = gather_runs(read_folds(paths))
    stability = Stability(read_stability(paths), runs)
    runs = [run for run in runs if not stability.is_repetition(run)]
    entries = make_entries(runs)
    chosen = [METRICS[name] for name in dict.fromkeys(metrics)]
    datasets = _datasets(runs)
    cells, gaps = {}, {}
    for entry in entries:
        for dataset in datasets:
            run = entry.runs.get(dataset)
            if run is None or run.gap:
                gaps[dataset, entry.name] = run.gap if run else "not run"
                continue
            pairing = f"{run['split']} {run['ties']}"
            test_to_train = run.values("n_test").sum() / max(run.values("n_train").sum(), 1)
            for metric in chosen:
                if score := summarise(run.values(metric.name), pairing, test_to_train):
                    cells[metric.name, dataset, entry.name] = score
    stand_ins = frozenset(run.dataset for run in runs if run["standing"] == "stand_in")
    notes = [*_unfinished(entries), *_protocol_differences(runs), *_undefined(runs, chosen)]
    names = [entry.name for entry in entries]
    starred = frozenset(entry.title for entry in entries if entry.reconstruction)
    scores = Scores(chosen, datasets, names, cells, gaps, stand_ins, starred, notes)
    return Results(entries, scores, stability.scores(entries, scores))


def _datasets(runs: list[Run]) -> list[str]:
    """By size, as in the paper. One of its studies keeps a place for the set that is not public."""
    sizes = {run.dataset: run["rows"] for run in runs}
    paper = published_datasets("table_2")
    for study in (paper, published_datasets("table_6"), _FIGURE_3_DATASETS):
        if {*sizes, _UNAVAILABLE} == set(study):
            return study
    if set(sizes) <= set(paper):
        return [name for name in paper if name in sizes]
    return sorted(sizes, key=lambda name: (sizes[name], name))


def _unfinished(entries: list[Entry]) -> list[str]:
    runs = [f"{e.name} on {d} ({run.gap})" for e in entries for d, run in e.runs.items() if run.gap]
    if not runs:
        return []
    return [f"Unfinished, and so shown as missing: {listed(runs)}. Run the study again to finish."]


def _protocol_differences(runs: list[Run]) -> list[str]:
    by_dataset = grouped(runs, lambda run: run.dataset)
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
    if edited := sorted({run["dataset"] for run in runs if run.dataset != run["dataset"]}):
        notes.append(f"Different data were run as {listed(edited)}; a hash tells them apart.")
    return notes


def _undefined(runs: list[Run], metrics: list[Metric]) -> list[str]:
    notes = []
    for metric in metrics:
        if datasets := {run.dataset for run in runs if np.isnan(run.values(metric.name)).any()}:
            notes.append(
                f"On {listed(sorted(datasets))}, {in_sentence(metric)} is undefined in some or all "
                "folds; means and tests use the folds where it is defined."
            )
    return notes
