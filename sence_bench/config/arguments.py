"""The arguments of ``benchmark`` and ``train``."""

import os
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sence_bench._utils.errors import InputError
from sence_bench.config.datasets import GivenData
from sence_bench.config.files import Configs
from sence_bench.config.instances import as_instance
from sence_bench.config.methods import Choice, load_choice
from sence_bench.config.request import Request
from sence_bench.config.settings import GROUPS, RUN_DEFAULTS, as_mapping, flatten, literal
from sence_bench.threshold_rules import ThresholdRule

# For these a list is a sweep. For any other key it is one value.
_SWEPT = (*RUN_DEFAULTS, *GROUPS, "experiment")


def configs_in(config_dir: Any) -> Configs:
    return Configs([Path(directory) for directory in as_list(config_dir)])


def as_request(
    datasets: list[GivenData | str] | None, algorithms: Any, settings: Any, configs: Configs
) -> Request:
    request = Request(multirun=True)
    for name, given in as_mapping(settings, "settings").items():
        values = {name: _plain(name, given)}
        if not str(name).startswith(("hydra", "+hydra", "experiment")):
            values = flatten(values, "settings")
        for key, value in values.items():
            is_sweep = isinstance(value, list) and key in _SWEPT
            if is_sweep and not value:
                raise InputError(f"settings: the list of {key} is empty")
            request.set(key, value if is_sweep else [value])
    if datasets is not None:
        _choose(request, "dataset", datasets)
    if algorithms is not None:
        _choose(request, "algorithm", _methods(algorithms, configs))
    return request


def _choose(request: Request, group: str, choices: list[Any]) -> None:
    if not choices or group in request.sweep:
        raise InputError(f"give one {group} or more, and not also under settings")
    request.sweep[group] = choices


def _methods(algorithms: Any, configs: Configs) -> list[Choice | str]:
    """A config under its own name stays a name, so that it can narrow a study."""
    if isinstance(algorithms, Mapping):
        return [_named(name, method, configs) for name, method in algorithms.items()]
    methods = [
        method if isinstance(method, str) else _named(type(method).__name__, method, configs)
        for method in as_list(algorithms)
    ]
    names = Counter(method if isinstance(method, str) else method.name for method in methods)
    for name, count in names.items():
        if count > 1:
            raise InputError(f'two methods are called {name}; give them names, as in {{"A": ...}}')
    return methods


def _named(name: Any, method: Any, configs: Configs) -> Choice:
    """A config or an estimator, under the name that its rows will have."""
    if not isinstance(name, str) or not name.strip():
        raise InputError(f"the keys of algorithms must be names, not {name!r}")
    if isinstance(method, str):
        source = load_choice(configs, "algorithm", method)
        config, defaults, file = source.config, source.defaults, source.file
    else:
        config = defaults = {"_instance_": as_instance(method)}
        file = ""
    defaults = configs.packaged("algorithm", name) or defaults
    return Choice(name, {**config, "_title_": name}, defaults, file)


def as_list(given: Any) -> list[Any]:
    if given is None:
        return []
    return list(given) if isinstance(given, list | tuple) else [given]


def _plain(key: str, value: Any) -> Any:
    """Only what YAML could hold: anything else would escape the key of a record."""
    if key == "thresholds" and hasattr(value, "items"):  # a mapping, or a Series by label
        return literal(str(ThresholdRule.parse(value)))
    value = value.tolist() if hasattr(value, "tolist") else value  # NumPy's numbers and arrays
    if isinstance(value, Mapping):
        return {name: _plain(key, part) for name, part in value.items()}
    if isinstance(value, list | tuple | range):
        return [_plain(key, part) for part in value]
    if isinstance(value, os.PathLike):
        return literal(os.fspath(value))
    if value is None or isinstance(value, str | int | float):
        return value
    raise InputError(
        f"settings: {key} cannot be a {type(value).__name__}; pass it to an estimator instead, "
        "and give that as the algorithm"
    )
