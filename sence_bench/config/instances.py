"""An estimator that is given in Python, and a fingerprint that changes whenever its code does.

A class defined in a notebook or a script has no file that we could hash, and its pickle differs
from one process to the next. So the fingerprint follows the class itself: its methods' bytecode,
and every function, class and variable that they name.

Refitting one stored fold, as ``experiment/recheck.py`` does, cannot replace this: it would miss an
edit to a branch that only another fold or data set takes.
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
# The attributes of a class that do not affect what it does.
_NO_BEHAVIOUR = (
    *("__dict__", "__weakref__", "__doc__", "__firstlineno__", "__slotnames__", "_abc_impl"),
    *("__annotations__", "__annotate_func__", "__annotations_cache__"),
)


def as_instance(estimator: Any) -> Instance:
    """An unfitted copy of the estimator, pickled for the workers and with its fingerprint."""
    if isinstance(estimator, type):
        name = estimator.__name__
        raise InputError(f"{name} is a class; give an instance of it, as in {name}()")
    try:
        fresh = _unfitted_copy(estimator)
        pickled = io.BytesIO()
        _Sender(pickled).dump(fresh)
        hasher = _Fingerprinter()
        fingerprint = hasher.hash(fresh)
        modules = sorted(hasher.modules)
        return Instance(fingerprint, modules, pickled.getvalue(), fresh, hasher.has_notebook_code)
    except Exception as error:  # copying runs the user's code, which may raise anything
        raise InputError(
            f"{type(estimator).__name__} cannot be copied to a worker "
            f"({type(error).__name__}: {' '.join(str(error).split())})"
        ) from error


def _unfitted_copy(estimator: Any) -> Any:
    """As in scikit-learn's own cross-validation, ``clone`` drops what it has learned already."""
    with global_generators_kept():
        seed_global_generators(0)  # a constructor may draw a network's weights
        return clone(estimator) if hasattr(estimator, "get_params") else copy.deepcopy(estimator)


class _Sender(cloudpickle.Pickler):
    """Pickles a notebook's code itself, since no worker could import it by its name.

    cloudpickle does so already, except for a function that is wrapped in ``lru_cache``.
    """

    def sends_code_of(self, definition: Any) -> bool:
        """Whether the code of this class or function is pickled, and not only its name."""
        return super().reducer_override(definition) is not NotImplemented

    def reducer_override(self, part: Any) -> Any:
        if isinstance(part, _CACHED_FUNCTION) and self.sends_code_of(part.__wrapped__):
            return lru_cache(**part.cache_parameters()), (part.__wrapped__,)
        return super().reducer_override(part)


class _Fingerprinter(NumpyHasher):
    """Hashes an object with all the notebook code that it uses.

    Code that lives in a module is not hashed here. The module's name goes into ``modules``, and
    ``experiment/code_identity.py`` hashes its file.
    """

    dispatch_table = cloudpickle.Pickler.dispatch_table

    def __init__(self) -> None:
        super().__init__()
        self.modules: set[str] = set()
        self.has_notebook_code = False
        self._sender = _Sender(io.BytesIO())

    def reducer_override(self, part: Any) -> Any:
        """What to hash in place of a part, in pickle's form: a callable, arguments and a state.

        Nothing is ever unpickled, so ``str`` is only a placeholder. The details go into the state,
        which pickle allows to refer back to the part, as a recursive function does.
        """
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
        if not self._sender.sends_code_of(part) or part.__module__ == "builtins":
            with_ancestors = getattr(part, "__mro__", [part])
            self.modules.update(each.__module__ for each in with_ancestors)
            return NotImplemented
        self.has_notebook_code = True
        if isinstance(part, type):
            members = {k: v for k, v in vars(part).items() if k not in _NO_BEHAVIOUR}
            return str, (part.__qualname__,), [part.__bases__, members]
        return str, (part.__qualname__,), self._of_function(part)

    def _of_function(self, function: FunctionType) -> list[Any]:
        """All that decides what the function does. The modules that it uses are noted too."""
        codes = list(_nested(function.__code__))
        loaded = _operands(codes, "LOAD_GLOBAL", "LOAD_NAME")
        used = {name: value for name, value in function.__globals__.items() if name in loaded}
        closure = [cell.cell_contents for cell in function.__closure__ or ()]

        modules = _operands(codes, "IMPORT_NAME")
        for value in [*used.values(), *closure]:
            if isinstance(value, ModuleType):
                modules.add(value.__name__)
        self.modules |= modules
        # Bytecode does not say whose attribute a name is, so every pairing is noted. This finds
        # `package.submodule` and `sence_bench.LIFT`; a pairing that is no module is ignored later.
        names = {name for code in codes for name in code.co_names}
        self.modules |= {f"{module}.{name}" for module in modules for name in names}

        defaults = function.__defaults__, function.__kwdefaults__
        return [function.__code__, defaults, used, closure, vars(function)]


def _operands(codes: list[CodeType], *operations: str) -> set[str]:
    """The names to which the bytecode applies any of these operations."""
    steps = [step for code in codes for step in dis.get_instructions(code)]
    return {step.argval for step in steps if step.opname in operations}


def _nested(code: CodeType) -> Iterator[CodeType]:
    """The code, and that of the functions, classes and comprehensions within it."""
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
