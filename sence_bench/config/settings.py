"""The keys that a command line, a study or a data set's config may set, and their valid values."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Any

from sence_bench._utils.errors import InputError
from sence_bench._utils.rules import COUNT, FLAG, Number, Rule
from sence_bench.protocol import RUN_DEFAULTS

Values = dict[str, Any]  # by dotted key, such as "cv.folds" or "algorithm.ratio"

GROUPS = ("dataset", "algorithm", "base_learner")
RUN_KEYS = (
    "output",
    "store",
    "n_jobs",
    "timeout",
    "tuned_timeout",
    "memory_gib",
    "accept_limits",
    "recheck",
    "dry_run",
)
# Taken as typed: "2024" and "1e3" are names here, not numbers.
TEXT_KEYS = (
    *("output", "store", "dataset.path", "dataset.test_path", "dataset.name"),
    *("hydra.run.dir", "hydra.sweep.dir"),
)
REMOVED = ...  # the value of a key that the user took out with ~key

_KEYS = (*GROUPS, *RUN_DEFAULTS, "stability", *RUN_KEYS)
_SECTIONS = {*GROUPS, *(key.partition(".")[0] for key in _KEYS if "." in key)}
_RULES: dict[str, Rule] = {
    "stability": FLAG,
    "dry_run": FLAG,
    "recheck": FLAG,
    "accept_limits": FLAG,
    "timeout": Number(0, strict=True, optional=True),
    "tuned_timeout": Number(0, strict=True, optional=True),
    "memory_gib": Number(0, strict=True, optional=True),
}


def flatten(mapping: Any, where: str) -> Values:
    """Dotted keys from a mapping that may also be written as ``cv: {shuffle: false}``."""
    values: Values = {}
    for key, value in as_mapping(mapping, where).items():
        if key in _SECTIONS and isinstance(value, Mapping):
            values.update({f"{key}.{name}": part for name, part in value.items()})
        else:
            values[str(key)] = value
    for key in values:
        if key not in _KEYS and key.partition(".")[0] not in GROUPS:
            raise InputError(f"{where}: {unknown('key', key, [*_KEYS, 'experiment'])}")
    return values


def as_mapping(value: Any, where: str) -> Mapping[str, Any]:
    if value is not None and not isinstance(value, Mapping):
        raise InputError(f"{where} must hold 'key: value' pairs, not {value!r}")
    return value or {}


def check_values(values: Values) -> None:
    """The keys that are not the protocol's."""
    for key, rule in _RULES.items():
        if key in values and not rule.accepts(values[key]):
            raise InputError(f"{key} must be {rule}, not {values[key]!r}")
    n_jobs = values.get("n_jobs")
    if n_jobs not in (None, -1) and not COUNT.accepts(n_jobs):
        raise InputError(f"n_jobs must be {COUNT}, or -1 for all cores, not {n_jobs!r}")


def below(group: str, values: Values) -> Values:
    """The values under ``group.``, by the rest of their keys."""
    prefix = f"{group}."
    return {key.removeprefix(prefix): v for key, v in values.items() if key.startswith(prefix)}


def literal(text: str) -> str:
    """``text`` with any ``${`` escaped, so that it is not taken for an interpolation."""
    return text.replace("${", r"\${")


def unknown(kind: str, name: Any, valid: Iterable[str]) -> str:
    """The message about a name that does not exist, with those that do."""
    valid = list(valid)
    close = get_close_matches(str(name).lower(), valid, n=1)
    guess = f" (did you mean {close[0]}?)" if close else ""
    return f"no {kind} {name!r}{guess}; choose from {', '.join(valid) or 'none'}"
