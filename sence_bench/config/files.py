"""The YAML files, composed by Hydra: the user's directories first, then ours."""

import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml
from hydra import compose, initialize_config_dir
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.errors import HydraException
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from sence_bench._utils.errors import InputError
from sence_bench._utils.resources import CONF_DIR
from sence_bench.config.settings import GROUPS, Values, as_mapping, flatten, literal, unknown
from sence_bench.config.study import SECTIONS
from sence_bench.model.building import Config

_FAULTS = (
    HydraException,
    OmegaConfBaseException,
    yaml.YAMLError,
    ValueError,
    RecursionError,
    OSError,
)
_PACKAGE_LINE = re.compile(r"^\s*#\s*@package\s+(\S+)", re.MULTILINE)
# These are filled in for each composition.
_HYDRAS_OWN = (
    "hydra.runtime.",
    "hydra.overrides.",
    "hydra.job.config_name",
    "hydra.job.override",
    "hydra.searchpath",
)


class Configs:
    def __init__(self, directories: Sequence[Path] = (), primary: str = "config") -> None:
        for directory in directories:
            if not directory.is_dir():
                raise InputError(f"--config-dir {directory}: no such directory")
        self._primary = f"{primary.removesuffix('.yaml')}.yaml"
        self.directories = [directory.resolve() for directory in directories]
        self._search_path = [*self.directories, CONF_DIR]
        # Last, so that a stray file cannot stand in for a library.
        places = map(str, (Path.cwd().resolve(), *self.directories))
        sys.path.extend(place for place in places if place not in sys.path)
        self._loaded: dict[tuple[str, str], Config] = {}

    def names(self, group: str) -> list[str]:
        folders = [directory / group for directory in self._search_path]
        return sorted({path.stem for folder in folders for path in folder.glob("*.yaml")})

    def load(self, group: str, name: str) -> Config:
        """One file of a group, merged with the files that it names under ``defaults``."""
        if (group, name) not in self._loaded:
            self._loaded[group, name] = self._load(group, name)
        return self._loaded[group, name]

    def packaged(self, group: str, name: str) -> Config | None:
        """Our own file of this name, if there is one, even where the user's hides it."""
        if name not in (path.stem for path in (CONF_DIR / group).glob("*.yaml")):
            return None
        return (self._packaged if self.directories else self).load(group, name)

    @cached_property
    def primary(self) -> tuple[Values, Values]:
        """The defaults, and the keys for Hydra. A user's file need hold only those that differ."""
        ours = yaml.safe_load((CONF_DIR / "config.yaml").read_text("utf-8"))
        entries = [entry for entry in ours.pop("defaults") if entry != "_self_"]
        defaults = ours | {group: name for e in entries for group, name in e.items() if name}
        if any((directory / self._primary).exists() for directory in self.directories):
            content, hydra = self._whole_run(self._primary, self._primary, [])
            study = content.pop("experiment", None)
            return defaults | flatten(content, self._primary) | {"experiment": study}, hydra
        if self._primary != "config.yaml":
            raise InputError(f"--config-name: there is no {self._primary} in a --config-dir")
        return defaults, {}

    def study(self, name: str) -> tuple[Config, Values]:
        """A study's sections, and its keys for Hydra.

        Hydra's usual experiment file, which starts with ``# @package _global_`` and sets keys at
        the top level, is a study with nothing but settings.
        """
        where = self._check_exists("experiment", name)
        if self._package_of(where) != "_global_":
            return self.load("experiment", name), {}
        content, hydra = self._whole_run(where, "blank.yaml", [f"experiment={quoted(name)}"])
        sections = content.pop("experiment", None) or {}  # of a study that it builds on
        sections |= {key: content.pop(key) for key in SECTIONS if key in content}
        settings = flatten(sections.get("settings"), where) | flatten(content, where)
        return {**sections, "settings": settings}, hydra

    def compose(self, primary: str | None, overrides: Sequence[str]) -> tuple[Any, Any]:
        """What Hydra makes of these files, with its own section; and the loader that it used."""
        # Hydra looks for a primary config in its first directory only.
        first = self._directory_of(primary) if primary else self._search_path[0]
        others = ",".join(quoted(f"file://{path}") for path in self._search_path if path != first)
        overrides = [*overrides, f"hydra.searchpath=[{others}]"]
        with _own_hydra(), initialize_config_dir(str(first), "sence-bench", version_base="1.3"):
            config = compose(primary, overrides, return_hydra_config=True)
            return config, GlobalHydra.instance().config_loader()

    def _load(self, group: str, name: str) -> Config:
        where = self._check_exists(group, name)
        if self._package_of(where) not in (None, group, "_group_"):
            raise InputError(f"{where}: remove its '# @package' line")
        config = dict(as_mapping(OmegaConf.to_container(self._read(where)), where))
        if "defaults" not in config:  # then there is nothing to compose, which takes 60 ms
            return config
        content = self._composed(where, None, [f"+{group}={quoted(name)}"])
        if content.keys() != {group, "hydra"}:
            raise InputError(f"{where}: a file that it builds on has a '# @package' line")
        if "_title_" not in config:  # a title is not inherited
            content[group].pop("_title_", None)
        return content[group]

    def _whole_run(self, where: str, primary: str, overrides: list[str]) -> tuple[Config, Values]:
        """What a file sets for a whole run, with each group's choice by name; and Hydra's keys."""
        choices = self._composed(where, primary, overrides)["hydra"]["runtime"]["choices"]
        groups = GROUPS if overrides else (*GROUPS, "experiment")
        chosen = {group: choices[group] for group in groups if choices.get(group)}
        # An empty list chooses no file, so that only what the user wrote is left.
        content = self._composed(where, primary, [*overrides, *(f"{g}=[]" for g in chosen)])
        hydra = {
            group: choice
            for group, choice in choices.items()
            if group.startswith("hydra/") and choice not in ("default", "basic", None)
        }
        plain = self._composed(where, None, [f"{g}={quoted(c)}" for g, c in hydra.items()])
        usual = dict(_dotted("hydra", plain["hydra"]))
        for key, value in _dotted("hydra", content.pop("hydra")):
            if value != usual.get(key) and not key.startswith(_HYDRAS_OWN):
                hydra[key] = value
        if searchpath := OmegaConf.select(self._read(where), "hydra.searchpath"):
            hydra["hydra.searchpath"] = searchpath  # ours took its place above
        for group in GROUPS:
            if isinstance(content.get(group), dict):
                content |= {f"{group}.{key}": value for key, value in content.pop(group).items()}
        return content | chosen, hydra

    def _composed(self, where: str, primary: str | None, overrides: Sequence[str]) -> Any:
        with explained(where):
            return OmegaConf.to_container(self.compose(primary, overrides)[0])

    def _check_exists(self, group: str, name: str) -> str:
        where = f"{group}/{name}.yaml"
        names = self.names(group)
        if name not in names:
            hint = f"; a file of yours must be {where} in the --config-dir"
            raise InputError(unknown(group, name, names) + (hint if self.directories else ""))
        return where

    def _read(self, file: str) -> Any:
        with explained(file):
            return OmegaConf.load(self._directory_of(file) / file)

    def _directory_of(self, file: str) -> Path:
        return next(directory for directory in self._search_path if (directory / file).exists())

    def _package_of(self, file: str) -> str | None:
        with explained(file):
            line = _PACKAGE_LINE.search((self._directory_of(file) / file).read_text("utf-8"))
        return line[1] if line else None

    @cached_property
    def _packaged(self) -> "Configs":
        return Configs()


def quoted(text: str) -> str:
    """``text`` as a value that Hydra takes literally."""
    return QuotedString(literal(text), Quote.single).with_quotes()


@contextmanager
def explained(where: str) -> Iterator[None]:
    """Turn Hydra's and YAML's errors into one line."""
    try:
        yield
    except _FAULTS as error:
        text = str(error) or str(error.__cause__)
        cause = " ".join(text.split("Config search path")[0].split("full_key")[0].split())
        raise InputError(f"{where}: {cause}") from error


@contextmanager
def _own_hydra() -> Iterator[None]:
    """The caller may be a Hydra application itself, and Hydra allows one at a time."""
    callers = GlobalHydra.instance().hydra
    GlobalHydra.instance().clear()
    try:
        yield
    finally:
        GlobalHydra.instance().hydra = callers


def _dotted(key: str, value: Any) -> Iterator[tuple[str, Any]]:
    if not isinstance(value, dict):
        yield key, value
        return
    for name, part in value.items():
        yield from _dotted(f"{key}.{name}", part)
