"""An estimator that is given in Python, and a fingerprint that changes whenever its code does.

A class defined in a notebook or a script has no file that we could hash, and its pickle differs
from one process to the next. So the fingerprint follows the class itself: its methods' bytecode,
and every function, class and variable that they name.
"""

import copy
import dis
import io
from collections.abc import Iterator
from functools import lru_cache
from types import CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any

import cloudpickle
from joblib.hashing import NumpyHasher
from sklearn.base import clone

from sence_bench._utils.errors import InputError
from sence_bench.model.building import Instance
from sence_bench.model.seeding import global_generators_kept, seed_global_generators

_CACHED_FUNCTION: Any = type(lru_cache(len))
_NO_BEHAVIOUR = (
    *("__dict__", "__weakref__", "__doc__", "__firstlineno__", "__slotnames__", "_abc_impl"),
    *("__annotations__", "__annotate_func__", "__annotations_cache__"),
)


def as_instance(estimator: Any) -> Instance:
    if isinstance(estimator, type):
        name = estimator.__name__
        raise InputError(f"{name} is a class; give an instance of it, as in {name}()")
    try:
        # As in scikit-learn's own cross-validation, whatever it has learned already is dropped.
        with global_generators_kept():
            seed_global_generators(0)  # a constructor may draw a network's weights
            fresh = (
                clone(estimator) if hasattr(estimator, "get_params") else copy.deepcopy(estimator)
            )
        pickled, hasher = io.BytesIO(), _Fingerprinter()
        _Sender(pickled).dump(fresh)
        fingerprint, modules = hasher.hash(fresh), sorted(hasher.modules)
        return Instance(fingerprint, modules, pickled.getvalue(), fresh, hasher.has_notebook_code)
    except Exception as error:  # copying runs the user's code, which may raise anything
        raise InputError(
            f"{type(estimator).__name__} cannot be copied to a worker "
            f"({type(error).__name__}: {' '.join(str(error).split())})"
        ) from error


class _Sender(cloudpickle.Pickler):
    """cloudpickle sends a notebook's cached function by its name, which no worker can import."""

    def reducer_override(self, part: Any) -> Any:
        is_cached = isinstance(part, _CACHED_FUNCTION)
        if is_cached and super().reducer_override(part.__wrapped__) is not NotImplemented:
            return lru_cache(**part.cache_parameters()), (part.__wrapped__,)
        return super().reducer_override(part)


class _Fingerprinter(NumpyHasher):
    """Hashes what cloudpickle would send by value, and notes the modules of everything else."""

    dispatch_table = cloudpickle.Pickler.dispatch_table

    def __init__(self) -> None:
        super().__init__()
        self.modules: set[str] = set()
        self.has_notebook_code = False
        self._sender = _Sender(io.BytesIO())

    def reducer_override(self, part: Any) -> Any:
        # A description is passed as the object's state, since it may lead back to the object.
        if isinstance(part, ModuleType):
            self.modules.add(part.__name__)
            return str, (part.__name__,)
        if isinstance(part, CodeType):
            return str, (part.co_name,), _instructions(part)
        if isinstance(part, MappingProxyType):  # as in a dataclass's fields
            return str, ("mapping",), [dict(part)]
        if isinstance(part, _CACHED_FUNCTION):
            return str, ("cached",), [part.__wrapped__]
        if not isinstance(part, type | FunctionType):
            return NotImplemented
        if self._sender.reducer_override(part) is NotImplemented or part.__module__ == "builtins":
            self.modules.update(c.__module__ for c in getattr(part, "__mro__", [part]))
            return NotImplemented
        self.has_notebook_code = True
        if isinstance(part, type):
            members = {k: v for k, v in vars(part).items() if k not in _NO_BEHAVIOUR}
            return str, (part.__qualname__,), [part.__bases__, members]
        return str, (part.__qualname__,), self._of_function(part)

    def _of_function(self, function: FunctionType) -> list[Any]:
        codes = list(_nested(function.__code__))
        names = {name for code in codes for name in code.co_names}
        loaded, imported = (
            {i.argval for code in codes for i in dis.get_instructions(code) if i.opname in kinds}
            for kinds in (("LOAD_GLOBAL", "LOAD_NAME"), ("IMPORT_NAME",))
        )
        used = {name: value for name, value in function.__globals__.items() if name in loaded}
        closure = [cell.cell_contents for cell in function.__closure__ or ()]
        imported |= {v.__name__ for v in [*used.values(), *closure] if isinstance(v, ModuleType)}
        # Any of its names may be a submodule of one that it uses, or a public name of ours.
        self.modules |= imported | {f"{module}.{name}" for module in imported for name in names}
        defaults = function.__defaults__, function.__kwdefaults__
        return [function.__code__, defaults, used, closure, vars(function)]


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _instructions(code: CodeType) -> list[Any]:
    """What the code does, without its file, its line numbers and its docstring."""
    steps = []
    for step in dis.get_instructions(code):
        # Python 3.11 leaves argval empty for the names of a call's keyword arguments.
        argument = code.co_consts[step.arg or 0] if step.opcode in dis.hasconst else step.argval
        if step.opname != "NOP":
            steps.append((step.opname, _constant(argument)))
    signature = code.co_argcount, code.co_kwonlyargcount, code.co_varnames
    return [signature, steps, getattr(code, "co_exceptiontable", b"")]


def _constant(value: Any) -> Any:
    if isinstance(value, frozenset):  # its order differs between processes
        return sorted(map(repr, value))
    return value if isinstance(value, CodeType) else repr(value)
