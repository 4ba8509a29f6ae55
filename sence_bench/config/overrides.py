"""The command line's ``key=value`` words, read by Hydra's grammar."""

from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import yaml
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Glob, Override, Quote, QuotedString, Transformer
from hydra.errors import HydraException

from sence_bench.config.files import Configs
from sence_bench.config.settings import GROUPS, REMOVED, RUN_KEYS, Values, flatten
from sence_bench.config.study import MAX_CONFIGURATIONS, Sweep
from sence_bench.errors import InputError

# Taken as typed: "2024" and "1e3" are names here, not numbers.
_TEXT_KEYS = ("output", "store", "dataset.path", "dataset.test_path", "dataset.name")


@dataclass
class Overrides:
    sweep: Sweep = field(default_factory=dict)
    run: Values = field(default_factory=dict)
    experiments: list[str | None] = field(default_factory=list)
    hydra: list[str] = field(default_factory=list)


def parse_overrides(words: list[str], multirun: bool, configs: Configs) -> Overrides:
    overrides = Overrides()
    for word in words:
        name, equals, text = word.partition("=")
        key = name.lstrip("+~")
        if key.startswith(("hydra.sweeper", "hydra/sweeper")):
            raise InputError(f"{key}: sweepers are not supported; use -m key=a,b or a study")
        if key.startswith(("hydra.", "hydra/")):
            overrides.hydra.append(word if _parse(word) else f"{name}={quoted(text)}")
        elif name.startswith("~") and key.partition(".")[0] in GROUPS and "." in key:
            overrides.sweep[key] = [REMOVED]
        elif not equals or name.startswith("~"):
            raise InputError(f"{word!r} is not of the form key=value; quote a value with spaces")
        elif key == "experiment":
            overrides.experiments = _values(key, text, configs, multirun)
        else:
            _add(overrides, key, _values(key, text, configs, multirun), multirun)
    return overrides


def quoted(text: str) -> str:
    """``text`` as a value that Hydra takes literally."""
    return QuotedString(text.replace("${", r"\${"), Quote.single).with_quotes()


def _add(overrides: Overrides, key: str, values: list[Any], multirun: bool) -> None:
    if len(values) > 1 and key in (*RUN_KEYS, "metrics.ties", "stability"):
        raise InputError(f"{key} takes one value for the whole run")
    if len(values) > 1 and not multirun and key not in GROUPS:
        raise InputError(f"{key} has several values: add -m to run each, or write a list as [a,b]")
    for value in values:
        flat = flatten({key: value}, "command line")
    if key in RUN_KEYS:
        overrides.run[key] = values[0]
    elif len(values) == 1:
        overrides.sweep.update({name: [value] for name, value in flat.items()})
    elif key in flat:
        overrides.sweep[key] = values
    else:
        raise InputError(f"sweep over the keys of {key} one by one, as {next(iter(flat))}=a,b")


def _values(key: str, text: str, configs: Configs, multirun: bool) -> list[Any]:
    if not text:
        raise InputError(f"{key}= needs a value")
    override = _parse(f"key={text}")
    if override is None or (key in _TEXT_KEYS and text[0] not in "'\"" and text != "null"):
        # Hydra's grammar has no accents, and few signs, outside quotes.
        if text[0] in "[{" and key not in _TEXT_KEYS:
            return [_as_yaml(key, text)]
        sweeps = (multirun and key not in RUN_KEYS) or key in GROUPS
        return list(text.split(",")) if sweeps else [text]
    if not override.is_sweep_override():
        return [override.value()]
    if isinstance(glob := override.value(), Glob):
        values = glob.filter(configs.names(key))
    elif override.is_discrete_sweep():
        values = list(islice(override.sweep_iterator(Transformer.encode), MAX_CONFIGURATIONS + 1))
        values = [_plain(value) for value in values]
    else:
        raise InputError(f"{key}={text}: give a list of values or a range(start,stop,step)")
    if not values:
        raise InputError(f"{key}={text} has no values")
    if override.is_range_sweep():  # 0.1 + 0.2 must be 0.3: it decides a number of clusters
        return [float(f"{value:.12g}") if isinstance(value, float) else value for value in values]
    return values


def _plain(value: Any) -> Any:
    """Hydra hands out a sweep's strings, lists and mappings in its own notation."""
    override = _parse(f"key={value}") if isinstance(value, str) else None
    return override.value() if override else value


def _parse(word: str) -> Override | None:
    try:
        return OverridesParser.create().parse_overrides([word])[0]
    except HydraException:
        return None


def _as_yaml(key: str, text: str) -> Any:
    try:
        return yaml.safe_load(text)
    except yaml.YAMLError as error:
        raise InputError(f"{key}={text}: a bracket or a quote is not closed") from error
