"""Which code a result depends on: source files, followed through their imports, and libraries."""

import ast
import importlib.metadata
import importlib.util
import sys
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from typing import Any

import sence_bench
from sence_bench.experiment.fold.building import Config, locate
from sence_bench.hashing import digest, digest_bytes

_OURS = "sence_bench"


@dataclass
class Code:
    sources: dict[str, str] = field(default_factory=dict)  # module -> hash of its file
    libraries: dict[str, str] = field(default_factory=dict)  # distribution -> version
    foreign_numba: bool = False  # whether a source outside this package imports numba

    @property
    def hash(self) -> str:
        return digest(self.sources, self.libraries)


class CodeIndex:
    """Reads each file once, so that one run sees one state of the code."""

    def __init__(self) -> None:
        self._files: dict[str, tuple[str, set[str]] | None] = {}

    def of_method(self, config: Config, tuning: Config | None) -> Code:
        """The method, its parts, and the code that fits a fold."""
        roots = {f"{_OURS}.experiment.fold.recording"}
        for target in targets_in([config, tuning]):
            found = locate(target)
            roots.add(target.rpartition(".")[0])
            roots.update(part.__module__ for part in getattr(found, "__mro__", [found]))
        # Without a grid the search, and the metrics that it imports, take no part in a fit.
        return self.of_modules(roots, skip=() if tuning else [f"{_OURS}.experiment.fold.tuning"])

    def of_modules(self, roots: Iterable[str], skip: Collection[str] = ()) -> Code:
        code, seen, waiting = Code(), set(skip), list(roots)
        while waiting:
            if (module := waiting.pop()) in seen:
                continue
            seen.add(module)
            top = module.partition(".")[0]
            if top in sys.stdlib_module_names or not top:
                continue
            if versions := _library_versions(top):
                code.libraries.update(versions)
                continue
            if module not in self._files:
                self._files[module] = _read(module)
            if found := self._files[module]:
                code.sources[module], imports = found
                code.foreign_numba |= top != _OURS and "numba" in imports
                waiting.extend(imports)
            waiting.append(module.rpartition(".")[0])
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


def _read(module: str) -> tuple[str, set[str]] | None:
    """A module's hash and what it imports; None if the name is not a module with code."""
    path = _file_of(module)
    if path is None or (module.partition(".")[0] == _OURS and path.name == "__init__.py"):
        return None
    content = path.read_bytes()
    if path.suffix != ".py":
        return digest_bytes(content), set()
    package = module if path.name == "__init__.py" else module.rpartition(".")[0]
    imports = {_home_of(name) for name in _names_used(ast.parse(content, path), package)}
    return digest_bytes(content.replace(b"\r\n", b"\n")), imports


def _names_used(tree: ast.AST, package: str) -> Iterator[str]:
    aliases = {
        alias.asname or _OURS
        for node in ast.walk(tree)
        if isinstance(node, ast.Import)
        for alias in node.names
        if alias.name == _OURS
    }
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            origin = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield origin
            yield from (f"{origin}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Attribute) and getattr(node.value, "id", None) in aliases:
            yield f"{_OURS}.{node.attr}"


def _home_of(name: str) -> str:
    """The module behind a public name such as ``sence_bench.LIFT``, which is imported on use."""
    package, _, public = name.partition(".")
    if package == _OURS and public in dir(sence_bench):
        return getattr(sence_bench, public).__module__
    return name


def _file_of(module: str) -> Path | None:
    top, *parts = module.split(".")
    spec = None if top == "__main__" else importlib.util.find_spec(top)
    if spec is None:
        return None
    if not parts:
        return Path(spec.origin) if spec.origin and spec.has_location else None
    for directory in spec.submodule_search_locations or ():
        for ending in ("/__init__.py", ".py", *EXTENSION_SUFFIXES):
            if (path := Path(f"{Path(directory, *parts)}{ending}")).is_file():
                return path
    return None


@cache
def _library_versions(top: str) -> dict[str, str]:
    """The versions behind an installed library. Empty for this package and for editable code."""
    spec = None if top in (_OURS, "__main__") else importlib.util.find_spec(top)
    places = [spec.origin or "", *(spec.submodule_search_locations or ())] if spec else []
    if not any({"site-packages", "dist-packages"} & set(Path(place).parts) for place in places):
        return {}
    name = "scikit-learn" if top == "sklearn" else top
    try:
        return {name: importlib.metadata.version(name)}
    except importlib.metadata.PackageNotFoundError:  # the slow way: search every distribution
        return {name: importlib.metadata.version(name) for name in _distributions().get(top, ())}


_distributions = cache(importlib.metadata.packages_distributions)
