"""Gather folds into trials. A trial is one configuration on one data set under one protocol."""

import json
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from sence_bench.analysis.folds import Fold
from sence_bench.errors import InputError
from sence_bench.metric_table import METRICS

# Whatever can tell apart two trials of one configuration on one data set, as users know it.
PROTOCOL = {
    "seed": "seed",
    "cv_seed": "cv.seed",
    "n_folds": "cv.folds",
    "n_repeats": "cv.repeats",
    "shuffle": "cv.shuffle",
    "stratified": "cv.stratified",
    "scaling": "scaling",
    "ties": "metrics.ties",
    "split": "split",
    "from": "from",
}
_Item = TypeVar("_Item")
_Key = TypeVar("_Key", bound=Hashable)


@dataclass(frozen=True)
class Trial:
    dataset: str
    folds: list[Fold]

    def __getitem__(self, column: str) -> Any:
        """The value of a column that all of the trial's folds share."""
        return self.folds[0][column]

    def values(self, column: str) -> np.ndarray:
        return np.array([fold[column] for fold in self.folds], dtype=float)

    @property
    def gap(self) -> str:
        """Why the trial gives no score, or nothing if it is whole."""
        planned = self["n_folds"] * self["n_repeats"]
        if len(self.folds) < planned:
            return f"{len(self.folds)} of {planned} folds"
        return "partly stale" if len({fold["code_hash"] for fold in self.folds}) > 1 else ""


def grouped(items: Iterable[_Item], key: Callable[[_Item], _Key]) -> dict[_Key, list[_Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def configuration(fold: Fold | Trial) -> tuple[str, str, str]:
    return fold["algorithm"], fold["base_learner"], json.dumps(fold["params"], sort_keys=True)


def gather_trials(folds: list[Fold]) -> list[Trial]:
    """Different data under one name become different data sets, told apart by their hash."""
    hashes = {
        name: {fold["data_hash"] for fold in group}
        for name, group in grouped(folds, lambda fold: fold["dataset"]).items()
    }
    trials = []
    for (name, data_hash, *_), group in grouped(folds, _trial_key).items():
        dataset = name if len(hashes[name]) == 1 else f"{name} [{data_hash[:6]}]"
        trials += [Trial(dataset, part) for part in _without_copies(group)]
    return trials


def _trial_key(fold: Fold) -> tuple[Any, ...]:
    protocol = (fold[column] for column in PROTOCOL if column != "from")
    return (fold["dataset"], fold["data_hash"], *configuration(fold), *protocol)


def _without_copies(folds: list[Fold]) -> list[list[Fold]]:
    """A fold found in several files counts once. If the files disagree, each is its own trial."""
    if (merged := _merge(folds)) is not None:
        return [merged]
    parts = []
    for origin, group in grouped(folds, lambda fold: fold["from"]).items():
        if (merged := _merge(group)) is None:
            raise InputError(
                f"{origin}: a fold of {group[0]['algorithm']} on {group[0]['dataset']} is listed "
                "twice with different results"
            )
        parts.append(merged)
    return parts


def _merge(folds: list[Fold]) -> list[Fold] | None:
    copies = grouped(folds, lambda fold: (fold["repeat"], fold["fold"]))
    for group in copies.values():
        if len({tuple(repr(fold[name]) for name in METRICS) for fold in group}) > 1:
            return None
    return [copies[position][0] for position in sorted(copies)]
