"""Find the entries that differ only in one or two parameters, or in a setting of the protocol."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from sence_bench._utils.errors import InputError
from sence_bench.analysis.entries import Entry, as_typed, value_order, varying_parameters
from sence_bench.analysis.scoreboard import Scoreboard
from sence_bench.analysis.scores import Scores
from sence_bench.analysis.trials import PROTOCOL, grouped

MOST_LINES = 8
_FULL_GRID = 0.9  # the share of its points that a grid needs to be drawn as one


@dataclass(frozen=True)
class Sweep:
    axes: dict[str, list[Any]]  # the values of each parameter or setting, in order
    series: dict[str, dict[tuple[int, ...], str]]  # by title, the entry's name at each grid index


def find_sweeps(entries: list[Entry]) -> list[Sweep]:
    """Methods swept over the same values of one key share a sweep, up to ``MOST_LINES`` of them."""
    sweeps: list[Sweep] = []
    for family, keys in _families(entries):
        axes = {key: _axis([_value(entry, key) for entry in family]) for key in keys}
        axes = dict(sorted(axes.items(), key=lambda axis: (len(axis[1]), axis[0]), reverse=True))
        if len(family) < _FULL_GRID * math.prod(map(len, axes.values())):
            continue  # such as two options switched off in turn, which the table of scores shows
        points = {
            tuple(list(map(as_typed, axes[k])).index(as_typed(_value(e, k))) for k in axes): e.name
            for e in family
        }
        title = family[0].name_without(*keys)
        shared = [s for s in sweeps if s.axes == axes and len(s.series) < MOST_LINES]
        if shared and len(keys) == 1:
            shared[0].series[title] = points
        else:
            sweeps.append(Sweep(axes, {title: points}))
    return sweeps


def swept_settings(entries: list[Entry]) -> list[str]:
    """The settings of the protocol that were swept over numbers. A seed's size means nothing."""
    keys = (key for entry in entries for key, value in entry.protocol.items() if is_number(value))
    return [key for key in dict.fromkeys(keys) if not key.endswith("seed")]


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value)


def scores_by(board: Scoreboard, key: str) -> dict[str, Scores]:
    """The scores at each value of a setting or parameter. A method without it is at every value."""
    key, scores = key.removeprefix("algorithm."), board.scores
    columns = {name: column for column, name in PROTOCOL.items()}
    values = {
        (dataset, entry.name): trial[columns[key]] if key in columns else entry.params[key]
        for entry in board.entries
        for dataset, trial in entry.trials.items()
        if key in columns or key in entry.params
    }
    if not values:
        known = sorted({*columns, *(name for entry in board.entries for name in entry.params)})
        raise InputError(
            f"no setting or parameter {key!r} to rank by; there are {', '.join(known)}"
        )
    names = {entry.name: entry.name_without(key) for entry in board.entries}
    found = {}
    for value in map(as_typed, _axis(list(values.values()))):
        cells = {
            (metric, dataset, names[method]): score
            for (metric, dataset, method), score in scores.cells.items()
            if as_typed(values.get((dataset, method), value)) == value
        }
        if methods := list(dict.fromkeys(method for _, _, method in cells)):
            found[f"{key}={value}"] = replace(scores, methods=methods, cells=cells, gaps={})
    return found


def _families(entries: list[Entry]) -> Iterator[tuple[list[Entry], list[str]]]:
    """Entries that are alike but for some keys, with those keys."""
    for key in swept_settings(entries):
        swept = [entry for entry in entries if is_number(entry.protocol.get(key))]
        for family in grouped(swept, lambda entry: entry.name_without(key)).values():  # noqa: B023
            yield from [(family, [key])] * (len(family) > 1)
    for family in grouped(
        entries, lambda e: (e.algorithm, e.base_learner, str(e.protocol))
    ).values():
        keys = varying_parameters(family)
        # A tuning grid is a list of candidates, not a point on an axis.
        if len(keys) in (1, 2) and not any(key.startswith("tuning") for key in keys):
            yield family, keys


def _value(entry: Entry, key: str) -> Any:
    return (entry.params | entry.protocol).get(key, "default")


def _axis(values: list[Any]) -> list[Any]:
    return sorted({as_typed(value): value for value in values}.values(), key=value_order)
