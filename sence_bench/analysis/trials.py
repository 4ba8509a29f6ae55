"""Gather folds into trials. A trial is one configuration on one data set under one protocol."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from operator import itemgetter
from typing import Any, TypeVar

import numpy as np

from sence_bench._utils.errors import InputError
from sence_bench.metrics import METRICS
from sence_bench.protocol import SETTINGS, n_planned
from sence_bench.results.folds_file import Fold

# Whatever can tell apart two trials of one configuration on one data set, as users know it.
PROTOCOL = {setting.column: setting.key for setting in SETTINGS}
# Another processor or library version moves a mean by about 0.001.
ROUNDING = 0.005
_POSITION = itemgetter("repeat", "fold")
_Item = TypeVar("_Item")
_Key = TypeVar("_Key", bound=Hashable)


@dataclass(frozen=True)
class Trial:
    dataset: str
    folds: list[Fold]
    code_hashes: frozenset[str]  # its own, and those of its copies in other files
    drift: float = 0.0  # by how much a copy's means differ from its own

    def __getitem__(self, column: str) -> Any:
        """The value of a column that all of the trial's folds share."""
        return self.folds[0][column]

    def values(self, column: str) -> np.ndarray:
        """A number for each fold; NaN where it is undefined or its row lacks the column."""
        cells = (fold.get(column) for fold in self.folds)
        return np.array([None if isinstance(cell, str) else cell for cell in cells], dtype=float)

    @property
    def limit(self) -> Fold | None:
        """Its row of limits.csv, if it ran out of time or memory."""
        return next((fold for fold in self.folds if "over_limit" in fold), None)

    @property
    def gap(self) -> str:
        """Why the trial gives no score, or nothing if it is whole."""
        if self.limit:
            return f"out of {self.limit['over_limit']}"
        if len(self.folds) < n_planned(self.folds[0]):
            return f"{len(self.folds)} of {n_planned(self.folds[0])} folds"
        return "partly stale" if len({fold["code_hash"] for fold in self.folds}) > 1 else ""

    @cached_property
    def test_sets(self) -> list[str]:
        """A name for each fold's test rows, which is the same for every method.

        Without shuffling, a repeat tests the rows of the first one again.
        """
        names = {(fold["repeat"], fold["fold"]): fold["fold_hash"] for fold in self.folds}
        if self["shuffle"] and self["n_folds"] > 1:
            return list(names.values())
        return [names.get((0, fold), name) for (_, fold), name in names.items()]

    @cached_property
    def test_to_train(self) -> float:
        return self.values("n_test").sum() / max(self.values("n_train").sum(), 1)


def grouped(items: Iterable[_Item], key: Callable[[_Item], _Key]) -> dict[_Key, list[_Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def configuration(fold: Fold | Trial) -> tuple[str, str, str]:
    return fold["algorithm"], fold["base_learner"], json.dumps(fold["params"], sort_keys=True)


def gather_trials(folds: Sequence[Fold]) -> list[Trial]:
    """Different arrays under one name become different data sets, told apart by their hash.

    A trial that is in several files counts once. If its copies differ by more than rounding can
    explain, each file's trials of that configuration are kept apart.
    """
    folds = _with_hashes(folds)
    n_contents = Counter(name for name, _ in {(f["dataset"], f["content_hash"]) for f in folds})
    groups = [
        [_in_order(own) for own in grouped(group, itemgetter("from")).values()]
        for group in grouped(folds, _trial_key).values()
    ]
    drifts = [max((_drift(*pair) for pair in combinations(g, 2)), default=0.0) for g in groups]
    apart = {configuration(g[0][0]) for g, d in zip(groups, drifts, strict=True) if d > ROUNDING}
    trials = []
    for copies, drift in zip(groups, drifts, strict=True):
        first = copies[0][0]
        name = first["dataset"]
        name += f" [{first['content_hash'][:6]}]" * (n_contents[name] > 1)
        if configuration(first) in apart:
            trials += [_as_one(name, [copy]) for copy in copies]
        else:
            trials.append(_as_one(name, copies, drift))
    return trials


def _with_hashes(folds: Sequence[Fold]) -> list[Fold]:
    """Format 1 has no hash of the arrays or of a fold's test rows.

    Its rows take those of newer rows that come from the same file, recipe and split.
    """
    source = itemgetter("data_hash", "rows", "features", "labels", "label_sets")
    place = itemgetter("split", "repeat", "fold")
    hashed = [fold for fold in folds if fold["content_hash"]]
    contents = {
        key: own[0]["content_hash"]
        for key, own in grouped(hashed, source).items()
        if len({fold["content_hash"] for fold in own}) == 1
    }
    test_rows = {place(fold): fold["fold_hash"] for fold in hashed}
    return [
        {
            **fold,
            "content_hash": fold["content_hash"] or contents.get(source(fold), fold["data_hash"]),
            "fold_hash": fold["fold_hash"] or test_rows.get(place(fold), str(place(fold))),
        }
        for fold in folds
    ]


def _trial_key(fold: Fold) -> tuple[Any, ...]:
    protocol = (fold[column] for column in (*PROTOCOL, "split"))
    return (fold["dataset"], fold["content_hash"], *configuration(fold), *protocol)


def _in_order(folds: list[Fold]) -> list[Fold]:
    """One file's folds of a trial, each once."""
    by_position = grouped(folds, _POSITION)
    for first, *others in by_position.values():
        if any(_drift([first], [other]) for other in others):
            raise InputError(
                f"{first['from']}: a fold of {first['algorithm']} on {first['dataset']} is listed "
                "twice with different results"
            )
    return [by_position[position][0] for position in sorted(by_position)]


def _drift(ours: list[Fold], theirs: list[Fold]) -> float:
    """The largest difference in a metric's mean, over the folds and metrics that both have."""
    at = {_POSITION(fold): fold for fold in theirs}
    pairs = [(fold, at[_POSITION(fold)]) for fold in ours if _POSITION(fold) in at]
    values = np.array([[list(map(f.get, METRICS)) for f in pair] for pair in pairs], dtype=float)
    return float(abs(np.nansum(np.diff(values, axis=1), axis=0)).max() / len(pairs)) if pairs else 0


def _as_one(dataset: str, copies: list[list[Fold]], drift: float = 0.0) -> Trial:
    """The first whole copy or, failing that, what the copies have between them."""
    every = [fold for copy in copies for fold in copy]
    pieced = [own[0] for _, own in sorted(grouped(every, _POSITION).items())]
    whole = (c for c in copies if len(c) >= n_planned(c[0]) and "over_limit" not in c[0])
    folds = next(whole, pieced)
    return Trial(dataset, folds, frozenset(fold["code_hash"] for fold in every), drift)
