"""The entries of a comparison, and their names.

An entry is one method as the tables show it, such as ``LIFT (ratio=0.1)``: an algorithm with one
base learner and one set of parameters, on all its data sets. An algorithm's entries are a family.

Entries are the rows of a DataFrame. Beside algorithm, base_learner, variant and the flags of
``MARKS``, it has these columns:

params
    A flat dictionary: a nested key reads ``base_learner.C``.
is_default
    Whether its parameters and its base learner's are the usual ones.
is_own
    Whether it is the user's, and is shown beside shipped results.
is_new
    Whether it is the user's, and no shipped method has the same configuration.
is_ours, is_tuned
    Whether this project designed it, and whether it searches a grid.
protocol
    Such as ``{"seed": 1}``, if its configuration ran under several protocols.
trials, datasets, conditions
    The numbers of its trials, and their data sets and training conditions.
identity
    A text that it shares with the entries that differ from it only in the training condition.
facts
    All that a name could say of it, such as ``ratio=0.1`` or ``kNN``.
method
    Its name in the tables, made of ``title``, ``details`` and ``suffix``.
short_name
    That name without the training condition.
aliases
    What it was called before a selection or a renaming.
"""

import json
import os
from collections.abc import Collection, Mapping, Sequence
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sence_bench._utils.errors import InputError
from sence_bench.analysis.conditions import CONDITION_KEYS, condition_name
from sence_bench.analysis.names import SIGNS, find_entries, matching_entries, rejoined
from sence_bench.analysis.published import ALGORITHM_ORDER, PAPER_VARIANTS
from sence_bench.analysis.trials import CONFIGURATION, PROTOCOL, group_numbers
from sence_bench.results.shipped import OURS

Entry = Any  # a row, as ``itertuples`` gives it

# For each flag of an entry: the mark after its title, and the note that explains the mark.
MARKS = {
    "reconstruction": ("*", "A reconstruction, which may differ from its authors' method."),
    "imported": ("‡", "Imported scores. Their folds were checked, but not how they were made."),
    "chooses_settings": (
        "§",
        "Chooses settings on each training fold, and that time counts. A “tuned” entry does so by "
        "a grid search around the method; in others the choice is part of the method.",
    ),
    "takes_unknown_as_0": ("‖", "Trained on unknown labels as if they were absent."),
    "is_swept": ("¶", "One of several settings tried on the test folds, which flatters the best."),
}
_LEARNER_TITLES = {
    "svm": "SVM",
    "libsvm": "LIBSVM",
    "knn": "kNN",
    "cart": "CART",
    "cart_merged": "merged CART",
}


def make_entries(folds: pd.DataFrame) -> pd.DataFrame:
    entries = []
    for _, trials in folds.drop_duplicates("trial").groupby(CONFIGURATION):
        settings = _distinguishing_settings(trials)
        numbers = group_numbers(settings.assign(all=0), ["all", *settings])
        for _, own in trials.groupby(numbers):
            entries.append(_entry(own, settings.loc[own.index[0]].to_dict()))
    table = pd.DataFrame(sorted(entries, key=_order))
    new = table[table["is_new"]].explode(["datasets", "conditions"])
    n_tried = new.groupby(["algorithm", "datasets", "conditions"])["identity"].transform("nunique")
    table["is_swept"] = table.index.isin(new.index[n_tried > 1])
    table["title"] = [_marked(entry.title, entry) for entry in table.itertuples()]
    return _named(table)


def choose_entries(
    entries: pd.DataFrame, wanted: Sequence[str], rename: Mapping[str, str]
) -> pd.DataFrame:
    """The wanted entries, or else all, under their new names and indexed by those.

    Renaming an algorithm gives its entries a new title, and a single entry a whole new name.
    An entry may be wanted under its old name or its new one.
    """
    rename = dict(_whole_pair(old, new, entries) for old, new in rename.items())
    old_names = {new: old for old, new in rename.items()}
    chosen = entries.index
    if wanted:
        wanted = rejoined(wanted, lambda name: name in old_names or _is_method(name, entries))
        wanted = [n if _is_method(n, entries) else old_names.get(n, n) for n in wanted]
        found = pd.concat([find_entries(name, entries, "to show") for name in wanted])
        chosen = found.index.unique()
        # Names need only tell apart the algorithms that are shown.
        is_shown = entries["algorithm"].isin(found["algorithm"])
        entries = pd.concat([_named(entries[is_shown]), entries[~is_shown]]).sort_index()
    renamed = entries.copy()
    for old, new in rename.items():
        family = find_entries(old, entries, "to rename, and no data set or metric of that name")
        for entry in family.itertuples():
            renamed.at[entry.Index, "title"] = _marked(new.rstrip(SIGNS), entry)
            if family["identity"].nunique() == 1:
                kept = CONDITION_KEYS if len(family) > 1 else ()
                details = {key: text for key, text in entry.details.items() if key in kept}
                renamed.at[entry.Index, "details"] = details
                renamed.at[entry.Index, "suffix"] = ""
    renamed["method"] = [name_of(entry) for entry in renamed.itertuples()]
    renamed["short_name"] = [name_of(entry, CONDITION_KEYS) for entry in renamed.itertuples()]
    renamed = renamed.loc[chosen]
    _check_distinct(renamed)
    return renamed.set_index("method", drop=False).rename_axis(None)


def without_conditions(entries: pd.DataFrame) -> pd.DataFrame:
    """Entries that share a training condition, under their short names."""

    def trimmed(values: dict[str, Any]) -> dict[str, Any]:
        return {key: value for key, value in values.items() if key not in CONDITION_KEYS}

    entries = entries.drop_duplicates("short_name")
    entries = entries.assign(
        method=entries["short_name"],
        details=entries["details"].map(trimmed),
        protocol=entries["protocol"].map(trimmed),
    )
    return entries.set_index("method", drop=False).rename_axis(None)


def name_of(entry: Entry, without: Collection[str] = ()) -> str:
    """The entry's name in the tables, ``without`` some parameters, settings or ``base_learner``."""
    details = [text for key, text in entry.details.items() if key not in without]
    if not details:
        return entry.title + entry.suffix
    return f"{entry.title} ({', '.join(details)}){entry.suffix}"


def varying_parameters(entries: pd.DataFrame) -> list[str]:
    every = list(entries["params"])
    keys = sorted({key for params in every for key in params})
    return [key for key in keys if len({as_typed(params.get(key)) for params in every}) > 1]


def is_scattered(family: pd.DataFrame) -> bool:
    """Whether an algorithm's parameters change with the data set, so that no entry has all sets."""
    n_datasets = family["datasets"].explode().nunique()
    return bool(varying_parameters(family)) and n_datasets > family["datasets"].map(len).max()


def value_order(value: Any) -> tuple[int, float, str]:
    """Numbers by size, then everything else by its text."""
    return (0, value, "") if isinstance(value, int | float) else (1, 0, as_typed(value))


def learner_title(base_learner: str) -> str:
    return _LEARNER_TITLES.get(base_learner, base_learner)


def _is_method(name: str, entries: pd.DataFrame) -> bool:
    return not matching_entries(name, entries).empty


def _whole_pair(old: str, new: str, entries: pd.DataFrame) -> tuple[str, str]:
    """The two sides of OLD=NEW, if it was split at an equals sign that belongs to OLD."""
    longer, rest = old, new
    while not _is_method(longer, entries):
        if "=" not in rest:
            return old, new
        value, rest = rest.split("=", 1)
        longer += f"={value}"
    return longer, rest


def _check_distinct(entries: pd.DataFrame) -> None:
    n_configurations = entries.groupby("short_name", sort=False)["identity"].nunique()
    clashes = list(n_configurations.index[n_configurations > 1])
    clashes += list(entries.loc[entries.duplicated("method"), "method"])
    if clashes:
        raise InputError(f"two would be called {clashes[0]!r}; give one another name by --rename")


def _distinguishing_settings(trials: pd.DataFrame) -> pd.DataFrame:
    """The settings that must be in an entry's name, if it ran more than once on a data set.

    A setting that differs only between data sets, as scaling often does, is not among them.
    """
    if trials["dataset"].is_unique:
        return trials[[]]
    settings = trials[["dataset", *PROTOCOL]].rename(columns=PROTOCOL)
    settings["split"] = trials["split"].str[:6]
    paths = [Path(path).resolve() for path in trials["from"]]
    shared = os.path.commonpath([path.parent for path in paths])
    settings["from"] = [path.relative_to(shared).as_posix() for path in paths]
    telling = ["dataset"]
    for key in settings.columns[1:]:
        if settings.duplicated([*telling, key]).sum() < settings.duplicated(telling).sum():
            telling.append(key)
    return settings[telling[1:]]


def _entry(trials: pd.DataFrame, protocol: dict[str, Any]) -> dict[str, Any]:
    first = trials.iloc[0]
    params = _flat(json.loads(first["params"]))
    is_usual = not first["variant"] or (first["algorithm"], first["variant"]) in PAPER_VARIANTS
    is_tuned = any(key.startswith("tuning.") for key in params)
    others = {key: value for key, value in protocol.items() if key not in CONDITION_KEYS}
    return {
        **first[["algorithm", "base_learner", "variant", "title", "reconstruction"]],
        **trials[["imported", "is_own", "is_new"]].any(),
        "params": params,
        "is_default": is_usual and not any(key.startswith("base_learner.") for key in params),
        "is_ours": first["algorithm"] in OURS and not trials["is_new"].any(),
        "is_tuned": is_tuned,
        "chooses_settings": is_tuned or trials["chooses_settings"].any(),
        "takes_unknown_as_0": "negative" in set(trials.get("protocol.unknown", ())),
        "protocol": protocol,
        "trials": list(trials["trial"]),
        "datasets": list(trials["dataset"]),
        "conditions": list(trials["condition"]),
        "identity": repr([*first[CONFIGURATION], others]),
        "facts": _facts(first, params | protocol),
        "aliases": [],
    }


def _facts(trial: pd.Series, values: dict[str, Any]) -> list[str]:
    settings = {key: trial[column] for column, key in PROTOCOL.items()}
    facts = [f"{key}={as_typed(value)}" for key, value in (settings | values).items()]
    facts += [condition_name({key: settings[key]}) for key in CONDITION_KEYS]
    facts += [trial["base_learner"], learner_title(trial["base_learner"]), trial["variant"]]
    return list(filter(None, facts))


def _marked(title: str, entry: Entry) -> str:
    return title + "".join(mark for flag, (mark, _) in MARKS.items() if getattr(entry, flag))


def _flat(params: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in sorted(params.items()):
        if isinstance(value, dict):
            flat |= _flat(value, f"{prefix}{key}.")
        else:
            flat[prefix + key] = value
    return flat


def _order(entry: dict[str, Any]) -> tuple[Any, ...]:
    def position(name: str, known: Collection[str]) -> int:
        return list(known).index(name) if name in known else len(known)

    algorithm, learner = entry["algorithm"], entry["base_learner"]
    return (
        (position(algorithm.partition("_tuned")[0], ALGORITHM_ORDER), algorithm),
        (position(learner, _LEARNER_TITLES), learner),
        [(key, value_order(value)) for key, value in entry["params"].items()],
        [(key, value_order(value)) for key, value in entry["protocol"].items()],
    )


def _named(entries: pd.DataFrame) -> pd.DataFrame:
    """Name each entry by what differs from the others. Names that still clash get #2, #3, ..."""
    several_learners = len(set(entries["base_learner"]) - {""}) > 1
    varying = {name: varying_parameters(own) for name, own in entries.groupby("algorithm")}
    details = [_details(e, varying[e.algorithm], several_learners) for e in entries.itertuples()]
    named = entries.assign(details=details, suffix="")
    named["method"] = [name_of(entry) for entry in named.itertuples()]
    numbers = named.groupby("method").cumcount() + 1
    named["suffix"] = [f" #{number}" if number > 1 else "" for number in numbers]
    named["method"] += named["suffix"]
    named["aliases"] = [[*entry.aliases, entry.method] for entry in named.itertuples()]
    for _, family in named.groupby("algorithm"):
        for index, keys in _shared_with_full_method(family).items():
            own = named.at[index, "details"]
            named.at[index, "details"] = {key: own[key] for key in own if key not in keys}
    named["method"] = [name_of(entry) for entry in named.itertuples()]
    named["short_name"] = [name_of(entry, CONDITION_KEYS) for entry in named.itertuples()]
    named["aliases"] = [[*e.aliases, e.method, e.short_name] for e in named.itertuples()]
    return named


def _shared_with_full_method(family: pd.DataFrame) -> dict[int, list[str]]:
    """For an ablation's entries, the varying parameters that are as in the full method.

    Entries are an ablation if they differ in switches alone, or if several parameters were changed
    one at a time. The full method has the default parameters, or else is nearest to the others.
    """
    keys = varying_parameters(family)
    values = np.array([[as_typed(own.get(key)) for key in keys] for own in family["params"]], str)
    distances = (values[:, None] != values).sum(axis=2)
    n_off = (values == "false").sum(axis=1)
    is_changed = family["variant"] != ""
    full = np.lexsort([n_off, distances.sum(axis=1), is_changed])[0]
    are_switches = np.isin(values, ["true", "false"]).all()
    if not (are_switches or (len(keys) > 1 and distances[full].max() == 1)):
        return {}
    shared = (list(compress(keys, own == values[full])) for own in values)
    return dict(zip(family.index, shared, strict=True))


def _details(entry: Entry, varying: list[str], several_learners: bool) -> dict[str, str]:
    """What differs from the algorithm's other entries, then what else is not the default."""
    keys = [key for key in varying if key in entry.params]
    if not entry.is_default:
        changed = {part.partition("=")[0].partition(".")[0] for part in entry.variant.split(", ")}
        changed.add("base_learner")
        keys += [key for key in entry.params if key.partition(".")[0] in changed]
    shown = {key: entry.params[key] for key in keys}
    shown |= {key: value for key, value in entry.protocol.items() if value is not None}
    details = {key: f"{key}={as_typed(value)}" for key, value in shown.items()}
    if several_learners and entry.base_learner:
        return {"base_learner": learner_title(entry.base_learner), **details}
    return details


def as_typed(value: Any) -> str:
    """A parameter's value as it is typed on the command line."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
