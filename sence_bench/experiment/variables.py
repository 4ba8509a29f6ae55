"""Whether the variables of a user's modules are the same in the caller and in a worker.

A worker imports each module from its file. After ``cfg.ALPHA = 1000`` in a notebook, it would fit
another model than ``train`` does, and say nothing.
"""

import importlib.util
import inspect
import re
import sys
from collections.abc import Iterable, Iterator
from numbers import Number
from types import ModuleType
from typing import Any

import joblib
import numpy as np

Variables = dict[str, dict[str, str]]  # for each module, a hash of each variable
_MAX_DEPTH = 5


def variables_of(modules: Iterable[str]) -> Variables:
    return {
        module: {name: joblib.hash(value) for name, value in _plain_variables(sys.modules[module])}
        for module in modules
        if module in sys.modules
    }


def changed_variable(callers: Variables) -> str | None:
    """A variable that the caller has set to something else than its file does."""
    for module_name, hashes in callers.items():
        module = importlib.import_module(module_name)
        for name, value in _plain_variables(module):
            differs = hashes.get(name, joblib.hash(value)) != joblib.hash(value)
            if differs and _is_constant(module, name, value):
                return f"{module_name}.{name}"
    return None


def _is_constant(module: ModuleType, name: str, value: Any) -> bool:
    """False for a cache or a counter that starts empty, and for what differs at each import."""
    is_set_later = re.search(rf"\bglobal\b.*\b{name}\b", inspect.getsource(module))
    is_empty = not isinstance(value, np.ndarray) and not value
    if is_empty and (is_set_later or isinstance(value, list | dict | set)):
        return False
    spec: Any = module.__spec__
    again = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(again)
    return joblib.hash(dict(_plain_variables(again)).get(name)) == joblib.hash(value)


def _plain_variables(module: ModuleType) -> Iterator[tuple[str, Any]]:
    """The module's own and its classes', with an object's fields as variables of their own."""
    waiting = list(vars(module).items())
    while waiting:
        name, value = waiting.pop()
        if name.endswith("__") or value is sys.argv:
            continue
        is_own_class = isinstance(value, type) and value.__module__ == module.__name__
        is_object = hasattr(value, "__dict__") and not callable(value) and _holds_settings(value)
        if _is_plain(value):
            yield name, value
        elif (is_own_class or is_object) and name.count(".") < _MAX_DEPTH:
            waiting += [(f"{name}.{field}", part) for field, part in vars(value).items()]


def _holds_settings(value: Any) -> bool:
    return not isinstance(value, ModuleType) and all(map(_is_plain, vars(value).values()))


def _is_plain(value: Any, depth: int = 0) -> bool:
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list | tuple | set | frozenset):
        return depth < _MAX_DEPTH and all(_is_plain(part, depth + 1) for part in value)
    return value is None or isinstance(value, str | bytes | Number | np.ndarray | np.generic)
