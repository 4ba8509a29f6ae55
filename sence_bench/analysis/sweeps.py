"""Find the entries that differ only in one or two parameters."""

from dataclasses import dataclass

from sence_bench.analysis.entries import (
    Entry,
    as_typed,
    learner_title,
    value_order,
    varying_parameters,
)
from sence_bench.analysis.trials import grouped


@dataclass(frozen=True)
class Sweep:
    axes: dict[str, list[str]]  # each parameter's values, in order
    series: dict[str, dict[tuple[str, ...], str]]  # by title, the entry's name at each point


MOST_LINES = 4


def find_sweeps(entries: list[Entry]) -> list[Sweep]:
    """Methods swept over the same values of one parameter share a sweep, up to four of them."""
    sweeps: list[Sweep] = []
    families = grouped(entries, lambda entry: (entry.algorithm, entry.base_learner, entry.protocol))
    for (algorithm, learner, protocol), family in families.items():
        # A tuning grid is a list of candidates, not a point on an axis.
        keys = varying_parameters(family)
        if len(keys) not in (1, 2) or any(key.startswith("tuning") for key in keys):
            continue
        axes = {key: _axis(family, key) for key in keys}
        keys.sort(key=lambda key: (len(axes[key]), key), reverse=True)
        methods = {tuple(_position(entry, key) for key in keys): entry.name for entry in family}
        title = family[0].title
        if sum(other == algorithm for other, *_ in families) > 1:
            title += f" ({', '.join(filter(None, [learner_title(learner), *protocol]))})"
        shared = [s for s in sweeps if s.axes == axes and len(s.series) < MOST_LINES]
        if shared and len(keys) == 1:
            shared[0].series[title] = methods
        else:
            sweeps.append(Sweep({key: axes[key] for key in keys}, {title: methods}))
    return sweeps


def _axis(family: list[Entry], key: str) -> list[str]:
    ordered = sorted(family, key=lambda entry: value_order(entry.params.get(key)))
    return list(dict.fromkeys(_position(entry, key) for entry in ordered))


def _position(entry: Entry, key: str) -> str:
    return as_typed(entry.params.get(key, "default"))
