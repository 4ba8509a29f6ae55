"""The entries of a comparison: which trials share a line of the tables, and what it is called."""

import json
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any

from sence_bench.analysis.trials import PROTOCOL, Trial, configuration, grouped

_LEARNER_TITLES = {
    "svm": "SVM",
    "libsvm": "LIBSVM",
    "knn": "kNN",
    "cart": "CART",
    "cart_merged": "merged CART",
}


@dataclass
class Entry:
    algorithm: str
    base_learner: str
    params: dict[str, Any]  # flat: a nested key reads ``base_learner.C``
    variant: str
    reconstruction: bool
    title: str
    is_default: bool  # whether its parameters and its base learner's are the usual ones
    protocol: tuple[str, ...]  # such as ``seed=1``, if the configuration ran under several
    trials: dict[str, Trial]  # by data set
    name: str = ""
    name_without_learner: str = ""


@dataclass(frozen=True)
class Conventions:
    """How the literature orders and names things. By default, nothing is special."""

    algorithms: Sequence[str] = ()  # these come first, in this order
    datasets: Callable[[list[str]], list[str]] = list  # reorders them, and may add absent ones
    usual_variants: Collection[tuple[str, str]] = ()  # an algorithm's variant that goes unnamed


def make_entries(trials: list[Trial], conventions: Conventions) -> list[Entry]:
    entries = []
    for group in grouped(trials, configuration).values():
        columns = _telling_columns(group)
        protocols = [tuple(_setting(trial, column) for column in columns) for trial in group]
        for protocol in dict.fromkeys(protocols):
            own = {r.dataset: r for r, p in zip(group, protocols, strict=True) if p == protocol}
            entries.append(_entry(group[0], protocol, own, conventions))
    entries.sort(key=lambda entry: _order(entry, conventions))
    _name(entries)
    return entries


def varying_parameters(entries: list[Entry]) -> list[str]:
    keys = sorted({key for entry in entries for key in entry.params})
    return [key for key in keys if len({as_typed(e.params.get(key)) for e in entries}) > 1]


def as_typed(value: Any) -> str:
    """A parameter's value as it is typed on the command line."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def value_order(value: Any) -> tuple[int, float, str]:
    """Numbers by size, then everything else by its text."""
    return (0, value, "") if isinstance(value, int | float) else (1, 0, as_typed(value))


def learner_title(base_learner: str) -> str:
    return _LEARNER_TITLES.get(base_learner, base_learner)


def _entry(
    first: Trial, protocol: tuple[str, ...], trials: dict[str, Trial], conventions: Conventions
) -> Entry:
    algorithm, variant, params = first["algorithm"], first["variant"], _flat(first["params"])
    is_usual = not variant or (algorithm, variant) in conventions.usual_variants
    return Entry(
        *(algorithm, first["base_learner"], params, variant, first["reconstruction"]),
        title=first["title"] + "*" * first["reconstruction"],
        is_default=is_usual and not any(key.startswith("base_learner.") for key in params),
        protocol=protocol,
        trials=trials,
    )


def _telling_columns(trials: list[Trial]) -> list[str]:
    """The fewest protocol columns that tell apart one configuration's trials on each data set.

    A setting that differs only between data sets, as scaling often does, splits no entry.
    """

    def n_distinct(columns: list[str]) -> int:
        return len({(trial.dataset, *(trial[column] for column in columns)) for trial in trials})

    columns: list[str] = []
    for column in PROTOCOL:
        if n_distinct([*columns, column]) > n_distinct(columns):
            columns.append(column)
    return columns


def _setting(trial: Trial, column: str) -> str:
    return (
        f"{PROTOCOL[column]}={trial[column][:6] if column == 'split' else as_typed(trial[column])}"
    )


def _flat(params: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in sorted(params.items()):
        nested = isinstance(value, dict)
        flat |= _flat(value, f"{prefix}{key}.") if nested else {prefix + key: value}
    return flat


def _order(entry: Entry, conventions: Conventions) -> tuple[Any, ...]:
    def position(name: str, known: Collection[str]) -> int:
        return list(known).index(name) if name in known else len(known)

    return (
        (position(entry.algorithm.partition("_tuned")[0], conventions.algorithms), entry.algorithm),
        (position(entry.base_learner, _LEARNER_TITLES), entry.base_learner),
        [(key, value_order(value)) for key, value in entry.params.items()],
        [(len(setting), setting) for setting in entry.protocol],
    )


def _name(entries: list[Entry]) -> None:
    several_learners = len({entry.base_learner for entry in entries} - {""}) > 1
    taken: Counter[str] = Counter()
    for siblings in grouped(entries, lambda entry: entry.algorithm).values():
        varying = varying_parameters(siblings)
        for entry in siblings:
            details = [*_parameter_details(entry, varying), *entry.protocol]
            learner = [learner_title(entry.base_learner)] * several_learners
            name = _with_details(entry.title, learner + details)
            taken[name] += 1
            suffix = f" #{taken[name]}" if taken[name] > 1 else ""
            entry.name = name + suffix
            entry.name_without_learner = _with_details(entry.title, details) + suffix


def _parameter_details(entry: Entry, varying: list[str]) -> list[str]:
    """What differs from the algorithm's other entries, then what else is not the default."""
    shown = [f"{key}={as_typed(entry.params[key])}" for key in varying if key in entry.params]
    if entry.is_default:
        return shown
    changed = {part.partition("=")[0].partition(".")[0] for part in entry.variant.split(", ")}
    return shown + [
        f"{key}={as_typed(value)}"
        for key, value in entry.params.items()
        if key not in varying and key.partition(".")[0] in changed | {"base_learner"}
    ]


def _with_details(title: str, details: list[str]) -> str:
    return f"{title} ({text})" if (text := ", ".join(filter(None, details))) else title
