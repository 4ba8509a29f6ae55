"""Find the entries that differ only in one or two parameters, or in a setting of the protocol."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from sence_bench._utils.errors import InputError
from sence_bench.analysis.comparison import Comparison
from sence_bench.analysis.entries import name_of, value_order, varying_parameters
from sence_bench.analysis.ranking import HAS_RESULT
from sence_bench.analysis.trials import PROTOCOL
from sence_bench.analysis.wording import as_typed

MOST_LINES = 8
_FULL_GRID = 0.9  # the share of its points that a grid needs to be drawn as one


@dataclass(frozen=True)
class Sweep:
    axes: dict[str, list[Any]]  # the values of each parameter or setting, in order
    series: dict[str, dict[tuple[int, ...], str]]  # by title, the method at each grid index


def find_sweeps(entries: pd.DataFrame) -> list[Sweep]:
    """Methods swept over the same values of one key share a sweep, up to ``MOST_LINES`` of them."""
    sweeps: list[Sweep] = []
    for family, keys in _families(entries):
        values = {e.method: e.params | e.protocol for e in family.itertuples()}
        axes = {key: _axis(own.get(key, "default") for own in values.values()) for key in keys}
        axes = dict(sorted(axes.items(), key=lambda axis: (len(axis[1]), axis[0]), reverse=True))
        if len(family) < _FULL_GRID * math.prod(map(len, axes.values())):
            continue  # such as two options switched off in turn, which the table of scores shows
        ticks = {key: list(map(as_typed, axis)) for key, axis in axes.items()}
        points = {
            tuple(ticks[key].index(as_typed(own.get(key, "default"))) for key in axes): method
            for method, own in values.items()
        }
        title = name_of(family.iloc[0], without=keys)
        shared = [s for s in sweeps if s.axes == axes and len(s.series) < MOST_LINES]
        if shared and len(keys) == 1:
            shared[0].series[title] = points
        else:
            sweeps.append(Sweep(axes, {title: points}))
    return sweeps


def swept_settings(entries: pd.DataFrame) -> list[str]:
    """The settings of the protocol that were swept over numbers. A seed's size means nothing."""
    keys = (key for own in entries["protocol"] for key, value in own.items() if is_number(value))
    return [key for key in dict.fromkeys(keys) if not key.endswith("seed")]


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value)


def at_each_value(comparison: Comparison, key: str) -> dict[str, Comparison]:
    """A comparison at each value of a setting or parameter. A method without it is in them all."""
    key, entries = key.removeprefix("algorithm."), comparison.entries
    folds = comparison.folds[comparison.folds["status"].isin(HAS_RESULT)]
    columns = {name: column for column, name in PROTOCOL.items()}
    params = {e.method: e.params[key] for e in entries.itertuples() if key in e.params}
    if key in columns:
        axis = _axis(folds[columns[key]])
        values = folds[columns[key]].map(as_typed)
    elif params:
        axis = _axis(params.values())
        values = folds["method"].map({name: as_typed(value) for name, value in params.items()})
    else:
        known = ", ".join(sorted(set(columns).union(*entries["params"])))
        raise InputError(f"no setting or parameter {key!r} to rank by; there are {known}")
    names = {entry.method: name_of(entry, without=[key]) for entry in entries.itertuples()}
    folds = folds.assign(method=folds["method"].map(names))
    return {
        f"{key}={value}": replace(
            comparison,
            folds=folds[values.isna() | (values == value)],
            always_ranked=list(names.values()),
        )
        for value in map(as_typed, axis)
    }


def _families(entries: pd.DataFrame) -> Iterator[tuple[pd.DataFrame, list[str]]]:
    """Entries that are alike but for some keys, with those keys."""
    for key in swept_settings(entries):
        swept = entries[[is_number(protocol.get(key)) for protocol in entries["protocol"]]]
        swept = swept.assign(family=[name_of(entry, [key]) for entry in swept.itertuples()])
        for _, family in swept.groupby("family", sort=False):
            if len(family) > 1:
                yield family, [key]
    alike = ["algorithm", "base_learner", entries["protocol"].map(str)]
    for _, family in entries.groupby(alike, sort=False):
        keys = varying_parameters(family)
        # A tuning grid is a list of candidates, not a point on an axis.
        if len(keys) in (1, 2) and not any(key.startswith("tuning") for key in keys):
            yield family, keys


def _axis(values: Iterable[Any]) -> list[Any]:
    return sorted({as_typed(value): value for value in values}.values(), key=value_order)
