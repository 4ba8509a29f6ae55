"""The entries of a comparison: which trials share a line of the tables, and what it is called."""

import json
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sence_bench._utils.errors import InputError
from sence_bench._utils.wording import listed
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
    protocol: dict[str, Any]  # such as {"seed": 1}, if the configuration ran under several
    trials: dict[str, Trial]  # by data set
    details: dict[str, str] = field(default_factory=dict)  # what its name says after the title
    suffix: str = ""  # a number, if the name would still be another's
    aliases: list[str] = field(
        default_factory=list
    )  # what it was called before a selection or renaming

    @property
    def is_imported(self) -> bool:
        return any(trial.folds[0].get("imported") for trial in self.trials.values())

    def set_title(self, title: str) -> None:
        """With the marks that the tables explain."""
        self.title = title + "*" * self.reconstruction + "‡" * self.is_imported

    @property
    def name(self) -> str:
        return self.name_without()

    def name_without(self, *keys: str) -> str:
        """Its name where the value of a parameter, a setting or ``base_learner`` is shown apart."""
        text = ", ".join(
            detail for key, detail in self.details.items() if detail and key not in keys
        )
        return self.title + f" ({text})" * bool(text) + self.suffix


@dataclass(frozen=True)
class Conventions:
    """How the literature orders and names things. By default, nothing is special."""

    algorithms: Sequence[str] = ()  # these come first, in this order
    # From the data sets and the algorithms, the sets in their order; it may add absent ones.
    datasets: Callable[[list[str], set[str]], list[str]] = lambda names, _: names
    usual_variants: Collection[tuple[str, str]] = ()  # an algorithm's variant that goes unnamed


def make_entries(trials: list[Trial], conventions: Conventions) -> list[Entry]:
    entries = []
    for group in grouped(trials, configuration).values():
        for protocol, own in _by_protocol(group):
            entries.append(_entry(own, protocol, conventions))
    entries.sort(key=lambda entry: _order(entry, conventions))
    name_entries(entries)
    return entries


def name_entries(entries: list[Entry]) -> None:
    """Give each entry the details that tell it from the others."""
    several_learners = len({entry.base_learner for entry in entries} - {""}) > 1
    taken: Counter[str] = Counter()
    for siblings in grouped(entries, lambda entry: entry.algorithm).values():
        varying = varying_parameters(siblings)
        for entry in siblings:
            shown = {key: entry.params[key] for key in _named_parameters(entry, varying)}
            shown |= {key: value for key, value in entry.protocol.items() if value is not None}
            entry.details = {"base_learner": learner_title(entry.base_learner) * several_learners}
            entry.details |= {k: f"{k}={as_typed(v)}" for k, v in shown.items()}
            entry.suffix = ""
            taken[entry.name] += 1
            entry.suffix = f" #{taken[entry.name]}" * (taken[entry.name] > 1)
            entry.aliases.append(entry.name)


def find_entries(wanted: str, entries: list[Entry], purpose: str) -> list[Entry]:
    """An algorithm's entries, by its config or title, or one entry, by its name in the tables."""
    for spell in (str, plain):
        for names in (
            lambda entry: [entry.algorithm],
            lambda entry: [entry.name, *entry.aliases],
            lambda entry: [entry.title],
        ):
            found = [entry for entry in entries if spell(wanted) in map(spell, names(entry))]
            if len({entry.algorithm for entry in found}) == 1:
                return found
    known = listed((entry.name for entry in entries), 25)
    raise InputError(f"no method {wanted!r} {purpose}; there are {known}")


def plain(name: str) -> str:
    """A name without what a user may well leave out: its capitals and its mark."""
    return name.replace("*", "").replace("‡", "").strip().casefold()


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


def _entry(trials: list[Trial], protocol: dict[str, Any], conventions: Conventions) -> Entry:
    first = trials[0]
    algorithm, variant, params = first["algorithm"], first["variant"], _flat(first["params"])
    is_usual = not variant or (algorithm, variant) in conventions.usual_variants
    entry = Entry(
        *(algorithm, first["base_learner"], params, variant, first["reconstruction"]),
        title="",
        is_default=is_usual and not any(key.startswith("base_learner.") for key in params),
        protocol=protocol,
        trials={trial.dataset: trial for trial in trials},
    )
    entry.set_title(first["title"])
    return entry


def _by_protocol(trials: list[Trial]) -> list[tuple[dict[str, Any], list[Trial]]]:
    """Divide one configuration's trials by the fewest settings that tell them apart.

    A setting that differs only between data sets, as scaling often does, divides nothing.
    """
    places = _short_paths({trial["from"] for trial in trials})

    def values(trial: Trial, keys: list[str]) -> tuple[Any, ...]:
        settings = {key: trial[column] for column, key in PROTOCOL.items()}
        settings |= {"split": trial["split"][:6], "from": places[trial["from"]]}
        return tuple(settings[key] for key in keys)

    def n_distinct(keys: list[str]) -> int:
        return len({(trial.dataset, *values(trial, keys)) for trial in trials})

    telling: list[str] = []
    for key in (*PROTOCOL.values(), "split", "from"):
        if n_distinct([*telling, key]) > n_distinct(telling):
            telling.append(key)
    groups = grouped(trials, lambda trial: values(trial, telling))
    return [(dict(zip(telling, key, strict=True)), own) for key, own in groups.items()]


def _short_paths(paths: set[str]) -> dict[str, str]:
    """The fewest last parts of each path that tell them apart."""
    parts = {path: Path(path).resolve().parts for path in paths}
    for n_parts in range(1, max(map(len, parts.values())) + 1):
        short = {path: "/".join(own[-n_parts:]) for path, own in parts.items()}
        if len(set(short.values())) == len(paths):
            return short
    return {path: path for path in paths}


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
        [(key, value_order(value)) for key, value in entry.protocol.items()],
    )


def _named_parameters(entry: Entry, varying: list[str]) -> list[str]:
    """What differs from the algorithm's other entries, then what else is not the default."""
    shown = [key for key in varying if key in entry.params]
    if entry.is_default:
        return shown
    changed = {part.partition("=")[0].partition(".")[0] for part in entry.variant.split(", ")}
    changed.add("base_learner")
    return shown + [k for k in entry.params if k not in varying and k.partition(".")[0] in changed]
