"""The command line's ``key=value`` words, read by Hydra's grammar."""

from itertools import islice
from typing import Any

import yaml
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Glob, Override, Transformer
from hydra.errors import HydraException

from sence_bench._utils.errors import InputError
from sence_bench.config.files import Configs
from sence_bench.config.imported import IMPORTED
from sence_bench.config.request import Request
from sence_bench.config.settings import GROUPS, REMOVED, RUN_KEYS, TEXT_KEYS
from sence_bench.config.study import MAX_CONFIGURATIONS


def parse_overrides(words: list[str], multirun: bool, configs: Configs) -> Request:
    _, hydra = configs.primary
    multirun |= "hydra.mode=MULTIRUN" in words or hydra.get("hydra.mode") == "MULTIRUN"
    request = Request(words=words, multirun=multirun)
    for word in words:
        name, equals, text = word.partition("=")
        key = name.lstrip("+~")
        if name.startswith("~") and key.partition(".")[0] in GROUPS and "." in key:
            request.sweep[key] = [REMOVED]
        elif not equals or name.startswith("~"):
            raise InputError(f"{word!r} is not of the form key=value; quote a value with spaces")
        elif key.startswith("hydra.sweeper.params."):
            request.hydra[key] = text.strip("'\"")
        elif key.startswith("hydra.launcher."):  # here a + decides whether the key may be new
            request.set(
                f"+{key}" if name.startswith("+") else key, _values(key, text, configs, False)
            )
        else:
            request.set(key, _values(key, text, configs, multirun and "hydra" not in key))
    return request


def _values(key: str, text: str, configs: Configs, multirun: bool) -> list[Any]:
    if not text:
        raise InputError(f"{key}= needs a value")
    override = _parse(f"key={text}")
    if override is None or (key in TEXT_KEYS and text[0] not in "'\"" and text != "null"):
        # Hydra's grammar has no accents, and few signs, outside quotes.
        if text[0] in "[{" and key not in TEXT_KEYS:
            return [_as_yaml(key, text)]
        sweeps = (multirun and key not in RUN_KEYS) or key in GROUPS
        return list(text.split(",")) if sweeps else [text]
    if not override.is_sweep_override():
        return [override.value()]
    glob = override.value()
    if isinstance(glob, Glob):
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
