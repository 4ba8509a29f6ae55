"""Which code a result depends on: source files, followed through their imports, and libraries.

A source file counts by its syntax tree, so comments, docstrings and layout change nothing.
"""

import ast
import importlib.metadata
import importlib.util
import sys
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from typing import Any

import sence_bench
from sence_bench._utils.hashing import digest, digest_bytes
from sence_bench.model.building import Config, import_target

_OURS = "sence_bench"
# These can refuse a fit or make it wait, but cannot change its result.
_IGNORED = (f"{_OURS}._utils.memory", f"{_OURS}.results.files", "psutil", "filelock")
# The fields of a syntax tree's node that hold statements.
_BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")
# Dependencies that are installed under another name than they are imported by. Listing them saves
# every run a search through all installed packages.
_INSTALLED_AS = {
    "arff": "liac-arff",
    "iterstrat": "iterative-stratification",
    "sklearn": "scikit-learn",
    "yaml": "PyYAML",
}


@dataclass(frozen=True)
class Source:
    """A module's file."""

    path: Path
    stamp: tuple[int, int]  # its time and size, which reveal even an edit that was undone
    hash: str
    imports: frozenset[str]


@dataclass
class Code:
    """All the code that a result depends on."""

    sources: dict[str, Source] = field(default_factory=dict)  # by module
    libraries: dict[str, str] = field(default_factory=dict)  # distribution -> version
    has_notebook_code: bool = False  # a class or function that is in no module's file

    @property
    def hash(self) -> str:
        return digest({name: source.hash for name, source in self.sources.items()}, self.libraries)

    @property
    def users_modules(self) -> list[str]:
        return [name for name in self.sources if not _is_ours(name)]

    @property
    def is_users(self) -> bool:
        """Whether any of it is neither ours nor an installed library's."""
        return self.has_notebook_code or bool(self.users_modules)

    @property
    def has_foreign_numba(self) -> bool:
        return any("numba" in self.sources[name].imports for name in self.users_modules)


class CodeIndex:
    """Reads each file once, so that one run sees one state of the code."""

    def __init__(self) -> None:
        self._source_of = cache(read_source)
        self._versions_of = cache(_library_versions)

    def of_method(self, config: Config, tuning: Config | None) -> Code:
        """The method, its parts, and the code that makes a fold's record."""
        roots = {f"{_OURS}.experiment.recording", f"{_OURS}.experiment.splits"}
        if "_instance_" in config:
            roots.update(map(_home_of, config["_instance_"].modules))
        for target in targets_in([config, tuning]):
            found = import_target(target)
            roots.add(target.rpartition(".")[0])
            parts = getattr(found, "__mro__", [found])
            roots.update(getattr(part, "__module__", "") for part in parts)  # a ufunc may have none
        # Without a grid the search, and the metrics that it imports, take no part in a fit.
        code = self.of_modules(roots, skip=() if tuning else [f"{_OURS}.model.tuning"])
        code.has_notebook_code = "_instance_" in config and config["_instance_"].has_notebook_code
        return code

    def of_modules(self, roots: Iterable[str], skip: Collection[str] = ()) -> Code:
        """These modules, and all that they import directly or indirectly."""
        code = Code()
        seen = {*_IGNORED, *skip}
        waiting = list(roots)
        while waiting:
            module = waiting.pop() or ""
            top = module.partition(".")[0]
            if module in seen or top in _IGNORED or top in sys.stdlib_module_names or not top:
                continue
            seen.add(module)
            if versions := self._versions_of(top):
                code.libraries.update(versions)
                continue
            if source := self._source_of(module):
                code.sources[module] = source
                waiting.extend(source.imports)
            waiting.append(module.rpartition(".")[0])  # importing a module runs its package too
        return code


def targets_in(node: Any) -> Iterator[str]:
    """Every ``_target_`` in a config, at any depth."""
    if isinstance(node, dict):
        if "_target_" in node:
            yield node["_target_"]
        node = list(node.values())
    if isinstance(node, list):
        for item in node:
            yield from targets_in(item)


def stamp_of(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_mtime_ns, status.st_size


def read_source(module: str) -> Source | None:
    """None if the name is not that of a module with code."""
    path = _file_of(module)
    if path is None or (_is_ours(module) and path.name == "__init__.py"):
        return None
    stamp = stamp_of(path)
    content = path.read_bytes()
    if path.suffix != ".py":
        return Source(path, stamp, digest_bytes(content), frozenset())
    package = module if path.name == "__init__.py" else module.rpartition(".")[0]
    try:
        return Source(path, stamp, *_syntax(content, package))
    except SyntaxError:  # whatever imports it will say so
        return Source(path, stamp, digest_bytes(content), frozenset())


@lru_cache(1024)
def _syntax(content: bytes, package: str) -> tuple[str, frozenset[str]]:
    """The hash of a file's tree without its docstrings, and the modules that it uses."""
    tree = ast.parse(content)
    used: set[str] = set()
    aliases: set[str] = set()  # the names that stand for this package, such as sb
    for node in _statements(tree):
        if isinstance(node, ast.Import):
            used.update(alias.name for alias in node.names)
            for alias in node.names:  # "import sence_bench.metrics" binds the package's name too
                if alias.name == _OURS or (_is_ours(alias.name) and not alias.asname):
                    aliases.add(alias.asname or _OURS)
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            origin = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            names = [alias.name for alias in node.names]
            if origin == _OURS and names == ["*"]:
                names = dir(sence_bench)
            used.add(origin)
            used.update(f"{origin}.{name}" for name in names)  # each may be a submodule
    if aliases:
        for node in ast.walk(tree):
            if isinstance(node, ast.Attribute) and getattr(node.value, "id", None) in aliases:
                used.add(f"{_OURS}.{node.attr}")
    tree_hash = digest_bytes(ast.dump(tree).encode())
    return tree_hash, frozenset(map(_home_of, used))


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """Every statement that can run. Docstrings are removed from the tree on the way."""
    for name in _BLOCKS:
        block = getattr(node, name, [])
        block[:] = [part for part in block if not _does_nothing(part)]
        for part in block:
            yield part
            yield from _statements(part)


def _does_nothing(statement: ast.AST) -> bool:
    """Whether it is a docstring, or a block under ``if TYPE_CHECKING``."""
    if isinstance(statement, ast.If):
        return getattr(statement.test, "id", "") == "TYPE_CHECKING" and not statement.orelse
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def _is_ours(module: str) -> bool:
    return module.partition(".")[0] == _OURS


def _home_of(name: str) -> str:
    """The module behind a public name such as ``sence_bench.LIFT``, which is imported on use."""
    package, _, public = name.partition(".")
    if package == _OURS and public in dir(sence_bench):
        return getattr(sence_bench, public).__module__
    return name


def _file_of(module: str) -> Path | None:
    """The module's file, found without importing the module or its package."""
    top, *parts = module.split(".")
    spec = _spec_of(top)
    if spec is None:
        return None
    if not parts:
        return Path(spec.origin) if spec.origin and spec.has_location else None
    for directory in spec.submodule_search_locations or ():
        for ending in ("/__init__.py", ".py", *EXTENSION_SUFFIXES):
            path = Path(f"{Path(directory, *parts)}{ending}")
            if path.is_file():
                return path
    return None


def _spec_of(top: str) -> Any:
    try:
        return None if top == "__main__" else importlib.util.find_spec(top)
    except ValueError:  # a module that was made in memory
        return None


def _library_versions(top: str) -> dict[str, str]:
    """The versions behind an installed library. Empty for this package and for editable code."""
    spec = None if top == _OURS else _spec_of(top)
    places = [spec.origin or "", *(spec.submodule_search_locations or ())] if spec else []
    if not any({"site-packages", "dist-packages"} & set(Path(place).parts) for place in places):
        return {}
    name = _INSTALLED_AS.get(top, top)
    try:
        return {name: importlib.metadata.version(name)}
    except importlib.metadata.PackageNotFoundError:  # the slow way: search every distribution
        return {name: importlib.metadata.version(name) for name in _distributions().get(top, ())}


_distributions = cache(importlib.metadata.packages_distributions)
