"""From a method's config to a new, seeded estimator."""

import copy
import inspect
import pickle
import pkgutil
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from sence_bench._utils.errors import InputError

# Either {"_target_": "module.Class", **arguments} or {"_instance_": Instance, **changes}.
Config = dict[str, Any]

# Hydra's own keys, and ours. None of them is an argument of the target.
SPECIAL_KEYS = (
    *("_target_", "_args_", "_partial_", "_convert_", "_recursive_"),
    *("_instance_", "_title_"),
)


@dataclass
class Instance:
    """An estimator that was given in Python, in a form that can be sent to a worker.

    The process that made it never unpickles it: that would replace the methods of a class defined
    in a notebook by copies, which no longer see later changes to the notebook's variables.
    """

    fingerprint: str  # of its parameters, and of all code that is not in a module
    modules: list[str] = field(repr=False)  # where the rest of its code is
    pickled: bytes = field(repr=False, compare=False)
    original: Any = field(repr=False, compare=False)
    has_notebook_code: bool = field(default=False, repr=False)

    def get(self) -> Any:
        if self.original is None:
            self.original = pickle.loads(self.pickled)
        return self.original

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "original": None}

    def __deepcopy__(self, memo: Any) -> "Instance":
        return self


def import_target(target: str) -> Any:
    """The class or function with this dotted name."""
    # Python trusts cached bytecode whose source has the same size and second of modification,
    # so it could miss a quick edit to a user's method.
    before = sys.dont_write_bytecode
    sys.dont_write_bytecode = before or not target.startswith("sence_bench.")
    try:
        return pkgutil.resolve_name(target)
    finally:
        sys.dont_write_bytecode = before


def constructor_of(config: Config) -> Any:
    if "_instance_" in config:
        return type(config["_instance_"].get())
    return import_target(config["_target_"])


def parameter_names(config: Config) -> list[str]:
    """The arguments that the config's constructor takes by name."""
    parameters = inspect.signature(constructor_of(config)).parameters.values()
    return [p.name for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)]


def build(config: Config, seed: int) -> Any:
    """A new estimator, in which every ``random_state`` that the config leaves open is ``seed``."""
    if "_instance_" in config:
        estimator = _changed_copy(config, seed)
    else:
        if "random_state" in parameter_names(config) and config.get("random_state") is None:
            config = {**config, "random_state": seed}
        estimator = _instantiate({**config, "_partial_": False})
    # Our methods, and their subclasses, derive their parts' seeds from their own.
    ancestors = type(estimator).__mro__
    seeds_its_parts = any(each.__module__.startswith("sence_bench.") for each in ancestors)
    if hasattr(estimator, "get_params") and not seeds_its_parts:
        for name, value in estimator.get_params().items():
            if name.endswith("__random_state") and value is None:
                estimator.set_params(**{name: seed})
    return estimator


def with_values(config: Config, values: Mapping[str, Any]) -> Config:
    """A copy of ``config`` with new values at dotted paths such as ``base_learner.C``."""
    config = copy.deepcopy(config)
    for path, value in values.items():
        *parents, name = [path] if "_instance_" in config else path.split(".")
        node = config
        for parent in parents:
            if node.get(parent) is None:
                node[parent] = {}
            node = node[parent]
            if not isinstance(node, dict):
                raise InputError(f"cannot set {path}: {parent} is {node!r}, which has no parts")
        node[name] = copy.deepcopy(value)
    return config


def _changed_copy(config: Config, seed: int) -> Any:
    """A copy of the config's instance, with the config's other keys set as its parameters."""
    estimator = copy.deepcopy(config["_instance_"].get())
    changes = {}
    for path, value in config.items():
        if path != "_instance_":
            changes[path.replace(".", "__")] = _instantiate(value)
    if changes.get("random_state", getattr(estimator, "random_state", 0)) is None:
        changes["random_state"] = seed
    if hasattr(estimator, "set_params"):
        if "random_state" not in estimator.get_params(deep=False):
            changes.pop("random_state", None)
        estimator.set_params(**changes)
    elif changes:
        vars(estimator).update(changes)
    return estimator


def _instantiate(node: Any) -> Any:
    """Build what a config describes, as Hydra's ``instantiate`` does, from plain containers."""
    if isinstance(node, list):
        return [_instantiate(item) for item in node]
    if not isinstance(node, dict):
        return node
    if "_target_" not in node:
        return {name: _instantiate(value) for name, value in node.items()}
    convert = _instantiate if node.get("_recursive_", True) else copy.deepcopy
    arguments = {name: convert(value) for name, value in node.items() if name not in SPECIAL_KEYS}
    target = import_target(node["_target_"])
    positional = convert(node.get("_args_", []))
    call = partial(target, *positional, **arguments)
    return call if node.get("_partial_") else call()
