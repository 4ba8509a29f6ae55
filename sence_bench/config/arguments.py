"""The arguments of ``benchmark`` and ``train``, as the overrides of a command line."""

import os
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sence_bench._utils.errors import InputError
from sence_bench.config.datasets import given_data
from sence_bench.config.expansion import GivenMethod
from sence_bench.config.files import Configs
from sence_bench.config.instances import as_instance
from sence_bench.config.overrides import Overrides
from sence_bench.config.settings import GROUPS, PROTOCOL_DEFAULTS, as_mapping, flatten


def configs_in(config_dir: Any) -> Configs:
    return Configs([Path(directory) for directory in _as_list(config_dir)])


def as_overrides(datasets: Any, algorithms: Any, settings: Any) -> Overrides:
    """A list sweeps a key of the protocol, or the base learner. Elsewhere it is one value."""
    overrides = Overrides(multirun=True)
    for name, given in as_mapping(settings, "settings").items():
        value, is_special = (
            _plain(name, given),
            str(name).startswith(("hydra", "+hydra", "experiment")),
        )
        for key, part in (
            {name: value} if is_special else flatten({name: value}, "settings")
        ).items():
            is_sweep = isinstance(part, list) and key in (*PROTOCOL_DEFAULTS, *GROUPS, "experiment")
            if is_sweep and not part:
                raise InputError(f"settings: the list of {key} is empty")
            overrides.set(key, part if is_sweep else [part])
            overrides.words.append(f"{key}={part}")
    for key, values in (
        ("dataset", None if datasets is None else list(map(given_data, _as_list(datasets)))),
        ("algorithm", None if algorithms is None else _methods(algorithms)),
    ):
        if values is None:
            continue
        if not values or key in overrides.sweep:
            raise InputError(f"give one {key} or more, and not also under settings")
        overrides.sweep[key] = values
    return overrides


def _methods(algorithms: Any) -> list[Any]:
    if isinstance(algorithms, Mapping):
        if odd := [name for name in algorithms if not isinstance(name, str) or not name.strip()]:
            raise InputError(f"the keys of algorithms must be names, not {odd[0]!r}")
        return [
            GivenMethod(name, method if isinstance(method, str) else as_instance(method))
            for name, method in algorithms.items()
        ]
    methods = [
        method
        if isinstance(method, str)
        else GivenMethod(type(method).__name__, as_instance(method))
        for method in _as_list(algorithms)
    ]
    for name, count in Counter(map(str, methods)).items():
        if count > 1:
            raise InputError(f'two methods are called {name}; give them names, as in {{"A": ...}}')
    return methods


def _as_list(given: Any) -> list[Any]:
    if given is None:
        return []
    return list(given) if isinstance(given, list | tuple) else [given]


def _plain(key: str, value: Any) -> Any:
    """Only what YAML could hold: anything else would escape the key of a record."""
    value = value.tolist() if hasattr(value, "tolist") else value  # NumPy's numbers and arrays
    if isinstance(value, Mapping):
        return {name: _plain(key, part) for name, part in value.items()}
    if isinstance(value, list | tuple | range):
        return [_plain(key, part) for part in value]
    if isinstance(value, os.PathLike):
        return os.fspath(value).replace("${", r"\${")
    if value is None or isinstance(value, str | int | float):
        return value
    raise InputError(
        f"settings: {key} cannot be a {type(value).__name__}; pass it to an estimator instead, "
        "and give that as the algorithm"
    )
