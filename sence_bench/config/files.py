"""The YAML files, composed by Hydra: the user's directories first, then ours.

Hydra's public entry points put the application's directory first, which would silently hide a
user's file of the same name, so the search path is built here.
"""

import copy
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml
from hydra import version
from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.config_repository import CachingConfigRepository
from hydra._internal.defaults_list import create_defaults_list
from hydra._internal.utils import create_config_search_path
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.core.utils import JobRuntime, setup_globals
from hydra.errors import HydraException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from sence_bench._utils.errors import InputError
from sence_bench._utils.resources import CONF_DIR
from sence_bench.config.settings import GROUPS, Values, as_mapping, flatten, unknown
from sence_bench.config.study import SECTIONS
from sence_bench.experiment.fold.building import Config

_FAULTS = (
    HydraException,
    OmegaConfBaseException,
    yaml.YAMLError,
    ValueError,
    RecursionError,
    OSError,
)


class Configs:
    def __init__(self, directories: Sequence[Path] = (), primary: str = "config") -> None:
        for directory in directories:
            if not directory.is_dir():
                raise InputError(f"--config-dir {directory}: no such directory")
        self._primary = f"{primary.removesuffix('.yaml')}.yaml"
        self.directories = [directory.resolve() for directory in directories]
        # Last, so that a stray file cannot stand in for a library.
        places = map(str, (Path.cwd().resolve(), *self.directories))
        sys.path.extend(place for place in places if place not in sys.path)
        self._loaded: dict[tuple[str, str], Config] = {}
        version.setbase("1.3")
        setup_globals()
        JobRuntime().set("name", "sence-bench")
        search_path = create_config_search_path(f"file://{CONF_DIR}")
        for directory in reversed(self.directories):
            search_path.prepend("command-line", f"file://{directory}")
        self.loader = ConfigLoaderImpl(search_path)
        self._repository = CachingConfigRepository(self.loader.repository)

    def names(self, group: str) -> list[str]:
        folders = [directory / group for directory in (*self.directories, CONF_DIR)]
        return sorted({path.stem for folder in folders for path in folder.glob("*.yaml")})

    def load(self, group: str, name: str) -> Config:
        """One file of a group, merged with the files that it names under ``defaults``."""
        if (group, name) not in self._loaded:
            where = self._check_exists(group, name)
            content, _ = self._compose(where)
            if set(content) - {group}:
                raise InputError(f"{where}: remove its '# @package' line")
            config = dict(as_mapping(content.get(group), where))
            if "_title_" not in self._alone(where).config:  # a title is not inherited
                config.pop("_title_", None)
            self._loaded[group, name] = config
        return self._loaded[group, name]

    def packaged(self, group: str, name: str) -> Config | None:
        """Our own file of this name, if there is one, even where the user's hides it."""
        if name not in (path.stem for path in (CONF_DIR / group).glob("*.yaml")):
            return None
        return (self._packaged if self.directories else self).load(group, name)

    def primary(self) -> tuple[Values, Values]:
        """The defaults, and the keys for Hydra. A user's file need hold only those that differ."""
        return copy.deepcopy(self._read_primary)

    @cached_property
    def _read_primary(self) -> tuple[Values, Values]:
        is_own = any((directory / self._primary).exists() for directory in self.directories)
        if not is_own and self._primary != "config.yaml":
            raise InputError(f"--config-name: there is no {self._primary} in a --config-dir")
        content, choices = self._compose(self._primary, whole_run=True)
        values, hydra = _split_off_hydra(content, choices)
        study = {"experiment": values.pop("experiment")} if "experiment" in values else {}
        inherited = self._packaged.primary()[0] if is_own else {}
        return {**inherited, **_with_choices(values, choices, self._primary), **study}, hydra

    def study(self, name: str) -> tuple[Config, Values]:
        """A study's sections, and its keys for Hydra.

        Hydra's usual experiment file, which starts with ``# @package _global_`` and sets keys at
        the top level, is a study with nothing but settings.
        """
        where = self._check_exists("experiment", name)
        if self._alone(where).header.get("package") != "_global_":
            return self.load("experiment", name), {}
        content, choices = self._compose("blank.yaml", [f"experiment={quoted(name)}"], True)
        values, hydra = _split_off_hydra(content, {**choices, "experiment": None})
        sections = values.pop("experiment", None) or {}  # of a study that it builds on
        sections |= {key: values.pop(key) for key in SECTIONS if key in values}
        inherited = flatten(sections.get("settings"), where)
        return {**sections, "settings": inherited | _with_choices(values, choices, where)}, hydra

    def with_hydra_settings(self, overrides: list[str]) -> DictConfig:
        """Hydra's own section, as a launcher needs it."""
        with explained("hydra"):
            return self.loader.load_configuration("blank.yaml", overrides, RunMode.RUN)

    def _check_exists(self, group: str, name: str) -> str:
        where = f"{group}/{name}.yaml"
        if name not in (names := self.names(group)):
            hint = f"; a file of yours must be {where} in the --config-dir"
            raise InputError(unknown(group, name, names) + (hint if self.directories else ""))
        return where

    def _alone(self, file: str) -> Any:
        with explained(file):
            return self._repository.load_config(file)

    def _compose(
        self, file: str, overrides: Sequence[str] = (), whole_run: bool = False
    ) -> tuple[Any, dict[str, Any]]:
        """A file's content and its choices.

        The config of a ``whole_run`` comes without the content of the groups that it chooses from.
        """
        with explained(overrides[0] if overrides else file):
            parsed = OverridesParser.create().parse_overrides(list(overrides))
            # Hydra's own groups are slow to list, and only a user's file can choose from them.
            with_hydra = whole_run and bool(self.directories)
            listed = create_defaults_list(self._repository, file, parsed, with_hydra, False)
            left_out: tuple[str, ...] = () if not whole_run else (*GROUPS, "hydra")
            left_out += ("experiment",) * (whole_run and not overrides)
            parts = [p for p in listed.defaults if str(p.config_path).split("/")[0] not in left_out]
            composed = self.loader._compose_config_from_defaults_list(parts, self._repository)
            return OmegaConf.to_container(composed), listed.overrides.known_choices

    @cached_property
    def _packaged(self) -> "Configs":
        return Configs()


def quoted(text: str) -> str:
    """``text`` as a value that Hydra takes literally."""
    return QuotedString(text.replace("${", r"\${"), Quote.single).with_quotes()


def _with_choices(values: Config, choices: dict[str, Any], where: str) -> Values:
    chosen = {group: choices[group] for group in GROUPS if choices.get(group)}
    return chosen | flatten(values, where)


def _split_off_hydra(content: Config, choices: dict[str, Any]) -> tuple[Config, Values]:
    values = dict(content)
    hydra = dict(_dotted("hydra", values.pop("hydra", None) or {}))
    for group, choice in choices.items():
        if group.startswith("hydra/") and choice not in ("default", "basic", None):
            hydra[group] = choice
    if choices.get("experiment"):
        values["experiment"] = choices["experiment"]
    return values, hydra


def _dotted(key: str, value: Any) -> Iterator[tuple[str, Any]]:
    if not isinstance(value, dict):
        yield key, value
        return
    for name, part in value.items():
        yield from _dotted(f"{key}.{name}", part)


@contextmanager
def explained(where: str) -> Iterator[None]:
    try:
        yield
    except _FAULTS as error:
        raise InputError(f"{where}: {_one_line(error)}") from error


def _one_line(error: BaseException) -> str:
    text = str(error) or str(error.__cause__)
    return " ".join(text.split("Config search path")[0].split("full_key")[0].split())
