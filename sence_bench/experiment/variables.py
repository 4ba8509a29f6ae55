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
    """The variables as they are in this process, for those of the modules that it has imported."""
    return {name: _hashes(sys.modules[name]) for name in modules if name in sys.modules}


def changed_variable(callers: Variables) -> str | None:
    """In a worker, the name of a variable that has another value in the caller than in its file."""
    for module_name, callers_hashes in callers.items():
        module = importlib.import_module(module_name)
        for name, value in _plain_variables(module):
            differs = name in callers_hashes and callers_hashes[name] != joblib.hash(value)
            if differs and _is_setting(module, name, value):
                return f"{module_name}.{name}"
    return None


def _hashes(module: ModuleType) -> dict[str, str]:
    return {name: joblib.hash(value) for name, value in _plain_variables(module)}


def _is_setting(module: ModuleType, name: str, value: Any) -> bool:
    """False for a variable that may differ between processes though the user never set it.

    That is a cache or a counter, which starts empty, or a value such as the time of the import.
    """
    is_empty = not isinstance(value, np.ndarray) and not value
    is_container = isinstance(value, list | dict | set)
    is_declared_global = re.search(rf"\bglobal\b.*\b{name}\b", inspect.getsource(module))
    if is_empty and (is_container or is_declared_global):
        return False

    spec: Any = module.__spec__
    imported_again = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(imported_again)
    return _hashes(imported_again).get(name) == joblib.hash(value)


def _plain_variables(module: ModuleType) -> Iterator[tuple[str, Any]]:
    """The names and values of a module's plain data.

    The attributes of its classes and of its objects of settings count too, as in ``OPTIONS.alpha``.
    """
    waiting = list(vars(module).items())
    while waiting:
        name, value = waiting.pop()
        if name.endswith("__") or value is sys.argv:
            continue
        is_own_class = isinstance(value, type) and value.__module__ == module.__name__
        if _is_plain(value):
            yield name, value
        elif (is_own_class or _holds_settings(value)) and name.count(".") < _MAX_DEPTH:
            waiting += [(f"{name}.{field}", part) for field, part in vars(value).items()]


def _holds_settings(value: Any) -> bool:
    """Whether it is an object whose attributes are all plain data."""
    if not hasattr(value, "__dict__") or callable(value) or isinstance(value, ModuleType):
        return False
    return all(map(_is_plain, vars(value).values()))


def _is_plain(value: Any, depth: int = 0) -> bool:
    """Whether it is a number, a text, an array or None, or a container of these."""
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list | tuple | set | frozenset):
        return depth < _MAX_DEPTH and all(_is_plain(part, depth + 1) for part in value)
    return value is None or isinstance(value, str | bytes | Number | np.ndarray | np.generic)
