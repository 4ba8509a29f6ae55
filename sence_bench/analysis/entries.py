"""The entries of a comparison: which trials share a line of the tables, and what it is called.

Entries are the rows of a DataFrame. Beside algorithm, base_learner, variant, reconstruction and
imported, which are as in folds.csv, it has these columns:

params
    A flat dictionary: a nested key reads ``base_learner.C``.
is_default
    Whether its parameters and its base learner's are the usual ones.
protocol
    Such as ``{"seed": 1}``, if its configuration ran under several protocols.
trials
    The numbers of its trials.
method
    Its name in the tables, made of ``title``, ``details`` and ``suffix``.
aliases
    What it was called before a selection or a renaming.
"""

import json
import os
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from sence_bench._utils.errors import InputError
from sence_bench._utils.wording import listed
from sence_bench.analysis.published import ALGORITHM_ORDER, PAPER_VARIANTS
from sence_bench.analysis.trials import CONFIGURATION, PROTOCOL, group_numbers

Entry = Any  # a row, as ``itertuples`` gives it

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
        settings = _telling_settings(trials)
        numbers = group_numbers(settings.assign(all=0), ["all", *settings])
        for _, own in trials.groupby(numbers):
            entries.append(_entry(own, settings.loc[own.index[0]].to_dict()))
    return _named(pd.DataFrame(sorted(entries, key=_order)))


def choose_entries(
    entries: pd.DataFrame, wanted: Sequence[str], rename: Mapping[str, str]
) -> pd.DataFrame:
    """The wanted entries, or else all, under their new names and indexed by those.

    Renaming an algorithm gives its entries a new title, and a single entry a whole new name.
    """
    chosen = entries.index
    if wanted:
        found = pd.concat([find_entries(name, entries, "to show") for name in wanted])
        chosen = found.index.unique()
        # Names need only tell apart the algorithms that are shown.
        is_shown = entries["algorithm"].isin(found["algorithm"])
        entries = pd.concat([_named(entries[is_shown]), entries[~is_shown]]).sort_index()
    renamed = entries.copy()
    for old, new in rename.items():
        family = find_entries(old, entries, "to rename, and no data set or metric of that name")
        for entry in family.itertuples():
            title = _marked(new.removesuffix("‡").removesuffix("*"), entry)
            renamed.at[entry.Index, "title"] = title
            if len(family) == 1:
                renamed.at[entry.Index, "details"] = {}
                renamed.at[entry.Index, "suffix"] = ""
    renamed["method"] = [name_of(entry) for entry in renamed.itertuples()]
    return renamed.loc[chosen].set_index("method", drop=False).rename_axis(None)


def find_entries(wanted: str, entries: pd.DataFrame, purpose: str) -> pd.DataFrame:
    """An algorithm's entries, by its config or title, or one entry, by its name in the tables."""
    names = pd.concat([entries["method"], entries["aliases"].explode()])
    for spell in (str, _plain):
        for candidates in (entries["algorithm"], names, entries["title"]):
            matches = candidates.index[candidates.map(spell) == spell(wanted)]
            found = entries[entries.index.isin(matches)]
            if found["algorithm"].nunique() == 1:
                return found
    raise InputError(f"no method {wanted!r} {purpose}; there are {listed(entries['method'], 25)}")


def find_method(wanted: str, names: list[str]) -> str:
    """The name as typed, or else the only one that differs in nothing but case and its mark."""
    matches = [wanted] if wanted in names else [n for n in names if _plain(n) == _plain(wanted)]
    if len(matches) != 1:
        raise InputError(f"no method {wanted!r} to be the control; there are {listed(names, 25)}")
    return matches[0]


def name_of(entry: Entry, without: Collection[str] = ()) -> str:
    """``without`` are parameters, settings or ``base_learner``, whose values are shown apart."""
    details = [text for key, text in entry.details.items() if key not in without]
    if not details:
        return entry.title + entry.suffix
    return f"{entry.title} ({', '.join(details)}){entry.suffix}"


def varying_parameters(entries: pd.DataFrame) -> list[str]:
    every = list(entries["params"])
    keys = sorted({key for params in every for key in params})
    return [key for key in keys if len({as_typed(params.get(key)) for params in every}) > 1]


def value_order(value: Any) -> tuple[int, float, str]:
    """Numbers by size, then everything else by its text."""
    return (0, value, "") if isinstance(value, int | float) else (1, 0, as_typed(value))


def learner_title(base_learner: str) -> str:
    return _LEARNER_TITLES.get(base_learner, base_learner)


def _telling_settings(trials: pd.DataFrame) -> pd.DataFrame:
    """For one configuration's trials, the fewest settings that tell apart those on one data set.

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
    first = trials.iloc[0].copy()
    first["imported"] = trials["imported"].any()
    params = _flat(json.loads(first["params"]))
    is_usual = not first["variant"] or (first["algorithm"], first["variant"]) in PAPER_VARIANTS
    return {
        **first[["algorithm", "base_learner", "variant", "reconstruction", "imported"]],
        "params": params,
        "is_default": is_usual and not any(key.startswith("base_learner.") for key in params),
        "protocol": protocol,
        "trials": list(trials["trial"]),
        "title": _marked(first["title"], first),
        "aliases": [],
    }


def _marked(title: str, entry: Entry) -> str:
    """The title with the marks that the tables explain."""
    if entry.reconstruction:
        title += "*"
    if entry.imported:
        title += "‡"
    return title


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
    """With the details that tell each entry from the others, and a number where they do not."""
    several_learners = len(set(entries["base_learner"]) - {""}) > 1
    varying = {name: varying_parameters(own) for name, own in entries.groupby("algorithm")}
    details = [_details(e, varying[e.algorithm], several_learners) for e in entries.itertuples()]
    named = entries.assign(details=details, suffix="")
    named["method"] = [name_of(entry) for entry in named.itertuples()]
    numbers = named.groupby("method").cumcount() + 1
    named["suffix"] = [f" #{number}" if number > 1 else "" for number in numbers]
    named["method"] += named["suffix"]
    named["aliases"] = [[*entry.aliases, entry.method] for entry in named.itertuples()]
    return named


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


def _plain(name: str) -> str:
    """A method's name without its capitals and marks, which a user may well leave out."""
    return name.replace("*", "").replace("‡", "").strip().casefold()
