"""From a config with a ``_target_`` to a seeded estimator."""

import copy
import inspect
import pkgutil
import sys
from collections.abc import Mapping
from typing import Any

from sence_bench.errors import InputError

Config = dict[str, Any]


def locate(target: str) -> Any:
    """The class or function with this dotted name."""
    # Python trusts cached bytecode whose source has the same size and second of modification,
    # so it could miss a quick edit to a user's method.
    before = sys.dont_write_bytecode
    sys.dont_write_bytecode = before or not target.startswith("sence_bench.")
    try:
        return pkgutil.resolve_name(target)
    finally:
        sys.dont_write_bytecode = before


def parameter_names(target: str) -> list[str]:
    """The arguments that a target takes by name."""
    parameters = inspect.signature(locate(target)).parameters.values()
    return [p.name for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)]


def is_ours(estimator: Any) -> bool:
    return type(estimator).__module__.startswith("sence_bench.")


def build(config: Config, seed: int) -> Any:
    """A new estimator, in which every ``random_state`` that the config leaves open is ``seed``."""
    if "random_state" in parameter_names(config["_target_"]) and config.get("random_state") is None:
        config = {**config, "random_state": seed}
    estimator = _instantiate(config)
    if not is_ours(estimator) and hasattr(estimator, "get_params"):  # ours seed their own parts
        for name, value in estimator.get_params().items():
            if name.endswith("__random_state") and value is None:
                estimator.set_params(**{name: seed})
    return estimator


def with_values(config: Config, values: Mapping[str, Any]) -> Config:
    """A copy of ``config`` with new values at dotted paths such as ``base_learner.C``."""
    config = copy.deepcopy(config)
    for path, value in values.items():
        *parents, name = path.split(".")
        node = config
        for parent in parents:
            if node.get(parent) is None:
                node[parent] = {}
            node = node[parent]
            if not isinstance(node, dict):
                raise InputError(f"cannot set {path}: {parent} is {node!r}, which has no parts")
        node[name] = copy.deepcopy(value)
    return config


def _instantiate(node: Any) -> Any:
    if isinstance(node, list):
        return [_instantiate(item) for item in node]
    if not isinstance(node, dict):
        return node
    arguments = {name: _instantiate(value) for name, value in node.items()}
    if "_target_" not in arguments:
        return arguments
    return locate(arguments.pop("_target_"))(*arguments.pop("_args_", ()), **arguments)
