"""Results for each label, wherever the records behind the folds are at hand."""

import math
from typing import Any

from sence_bench._utils.errors import InputError
from sence_bench.analysis.scoreboard import Scoreboard
from sence_bench.report.plain_text import csv_text
from sence_bench.report.table import Block, Cell, Table, line
from sence_bench.results.per_label import per_label

_MEASURES = {"auc": "AUC ↑", "average_precision": "Average precision ↑", "f1": "F1 ↑"}
_MOST_LABELS = 50
_ByMethod = dict[str, list[dict[str, Any]]]


def label_results(board: Scoreboard) -> tuple[dict[str, _ByMethod], list[str]]:
    """By data set and method, a dictionary for each label; and why records could not be read."""
    found: dict[str, _ByMethod] = {}
    problems = []
    for dataset in board.scores.datasets:
        for entry in board.entries:
            trial = entry.trials.get(dataset)
            try:
                if trial and trial["record"] and not trial.gap and (own := per_label(trial.folds)):
                    found.setdefault(dataset, {})[entry.name] = own
            except InputError as error:  # the rest of a report needs no record
                problems.append(f"{entry.name} on {dataset} is left out: {error}.")
    return found, problems


def label_table(name: str, dataset: str, by_method: _ByMethod, decimals: int) -> Table:
    """Labels by methods, the most frequent label first."""
    labels = sorted(zip(*by_method.values(), strict=True), key=lambda own: -own[0]["support"])
    blocks = []
    for measure, title in _MEASURES.items():
        lines = []
        for own in labels[:_MOST_LABELS]:
            support = " / ".join(dict.fromkeys(str(result["support"]) for result in own))
            cells = _cells([result[measure] for result in own], decimals)
            lines.append(line(own[0]["label"], support, *cells))
        blocks.append(Block(title, lines))
    caption = f"Each label of {dataset}."
    if len(labels) > _MOST_LABELS:
        caption = f"The {_MOST_LABELS} most frequent of the {len(labels)} labels of {dataset}."
    notes = [
        "Support: the test rows that have the label. AUC and average precision are means over the "
        "folds in which they are defined, and F1 pools the folds' predictions."
    ]
    return Table(name, caption, ["Label", "Support", *by_method], blocks, notes)


def labels_csv(found: dict[str, _ByMethod]) -> str:
    """Every label of every data set and method, one a row."""
    rows = [["dataset", "method", "label", "support", *_MEASURES]]
    for dataset, by_method in found.items():
        for method, results in by_method.items():
            for own in results:
                numbers = ("" if math.isnan(own[m]) else f"{own[m]:.10g}" for m in _MEASURES)
                rows.append([dataset, method, own["label"], str(own["support"]), *numbers])
    return csv_text(rows)


def _cells(values: list[float], decimals: int) -> list[Cell]:
    defined = [value for value in values if not math.isnan(value)]
    best = max(defined) if len(set(defined)) > 1 else None
    return [Cell("–" if math.isnan(x) else f"{x:.{decimals}f}", x == best) for x in values]
