"""The command line's ``key=value`` words, read by Hydra's grammar."""

import os
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import yaml
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Glob, Override, Transformer
from hydra.errors import HydraException

from sence_bench._utils.errors import InputError
from sence_bench.config.files import Configs
from sence_bench.config.settings import GROUPS, REMOVED, RUN_KEYS, Values, flatten
from sence_bench.config.study import MAX_CONFIGURATIONS, Sweep
from sence_bench.experiment.importing import IMPORTED

# Taken as typed: "2024" and "1e3" are names here, not numbers.
_TEXT_KEYS = (
    *("output", "store", "dataset.path", "dataset.test_path", "dataset.name"),
    *("hydra.run.dir", "hydra.sweep.dir"),
)


@dataclass
class Overrides:
    sweep: Sweep = field(default_factory=dict)
    run: Values = field(default_factory=dict)
    experiments: list[str | None] = field(default_factory=list)
    hydra: Values = field(default_factory=dict)
    words: list[str] = field(default_factory=list)  # as typed
    multirun: bool = False

    def set(self, key: str, values: list[Any]) -> None:
        """Give a key one value, or several to sweep over."""
        if key in _TEXT_KEYS:
            values = [_literal_if_it_exists(value) for value in values]
        if key.startswith(("hydra.", "hydra/", "+hydra.")):
            if len(values) > 1:
                raise InputError(f"{key} takes one value for the whole run")
            self.hydra[key] = values[0]
        elif key == "experiment":
            self.experiments = values
        else:
            _add(self, key, values, self.multirun)


def parse_overrides(words: list[str], multirun: bool, configs: Configs) -> Overrides:
    multirun |= (
        "hydra.mode=MULTIRUN" in words or configs.primary()[1].get("hydra.mode") == "MULTIRUN"
    )
    overrides = Overrides(words=words, multirun=multirun)
    for word in words:
        name, equals, text = word.partition("=")
        key = name.lstrip("+~")
        if name.startswith("~") and key.partition(".")[0] in GROUPS and "." in key:
            overrides.sweep[key] = [REMOVED]
        elif not equals or name.startswith("~"):
            raise InputError(f"{word!r} is not of the form key=value; quote a value with spaces")
        elif key.startswith("hydra.sweeper.params."):
            overrides.hydra[key] = text.strip("'\"")
        elif key.startswith("hydra.launcher."):  # here a + decides whether the key may be new
            overrides.set("+" * name.startswith("+") + key, _values(key, text, configs, False))
        else:
            overrides.set(key, _values(key, text, configs, multirun and "hydra" not in key))
    return overrides


def _literal_if_it_exists(path: Any) -> Any:
    """A file or directory that really has ``${`` in its name is not an interpolation."""
    is_literal = isinstance(path, str) and "${" in path and os.path.lexists(path)
    return path.replace("${", r"\${") if is_literal else path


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
        values = glob.filter([name for name in configs.names(key) if name != IMPORTED])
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
