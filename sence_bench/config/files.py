"""The YAML files, composed by Hydra: the user's directories first, then ours.

Hydra's public entry points put the application's directory first, which would silently hide a
user's file of the same name, so the search path is built here.
"""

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
from hydra.core.utils import JobRuntime, setup_globals
from hydra.errors import HydraException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from sence_bench.config.settings import GROUPS, Values, as_mapping, flatten, unknown
from sence_bench.errors import InputError
from sence_bench.experiment.fold.building import Config, with_values
from sence_bench.resources import CONF_DIR

_FAULTS = (
    HydraException,
    OmegaConfBaseException,
    yaml.YAMLError,
    ValueError,
    RecursionError,
    OSError,
)


class Configs:
    def __init__(self, directories: Sequence[Path] = ()) -> None:
        for directory in directories:
            if not directory.is_dir():
                raise InputError(f"--config-dir {directory}: no such directory")
        self._own = [directory.resolve() for directory in directories]
        self._loaded: dict[tuple[str, str], Config] = {}
        version.setbase("1.3")
        setup_globals()
        JobRuntime().set("name", "sence-bench")
        search_path = create_config_search_path(f"file://{CONF_DIR}")
        for directory in reversed(self._own):
            search_path.prepend("command-line", f"file://{directory}")
        self.loader = ConfigLoaderImpl(search_path)

    def names(self, group: str) -> list[str]:
        folders = [directory / group for directory in (*self._own, CONF_DIR)]
        return sorted({path.stem for folder in folders for path in folder.glob("*.yaml")})

    def load(self, group: str, name: str, context: Values | None = None) -> Config:
        """One file of a group, merged with the files that it names under ``defaults``.

        ``context`` has the values for interpolations such as ``${seed}``.
        """
        where = f"{group}/{name}.yaml"
        if (group, name) not in self._loaded:
            if name not in (names := self.names(group)):
                hint = f"; a file of yours must be {where} in the --config-dir"
                raise InputError(unknown(group, name, names) + (hint if self._own else ""))
            content, _ = self._compose_alone(where)
            if set(content) - {group}:
                raise InputError(f"{where}: remove its '# @package' line")
            self._loaded[group, name] = dict(as_mapping(content.get(group), where))
        config = self._loaded[group, name]
        if "${" not in repr(config):
            return config
        settings = {k: v for k, v in (context or {}).items() if k.partition(".")[0] not in GROUPS}
        return _interpolated(with_values({group: config}, settings), where)[group]

    def load_packaged(self, group: str, name: str, context: Values | None = None) -> Config:
        """Our own file of this name, if there is one, even where the user's hides it."""
        is_ours = self._own and (CONF_DIR / group / f"{name}.yaml").exists()
        return (self._packaged if is_ours else self).load(group, name, context)

    def defaults(self) -> Values:
        """The values of config.yaml; a user's config.yaml need hold only those that differ."""
        content, choices = self._compose_alone("config.yaml")
        own = {key: value for key, value in content.items() if key not in (*choices, "hydra")}
        values = _interpolated(own, "config.yaml")
        values.update({key: choices[key] for key in (*GROUPS, "experiment") if key in choices})
        study = {"experiment": values.pop("experiment")} if "experiment" in values else {}
        inherited = self._packaged.defaults() if self.has_own_defaults else {}
        return {**inherited, **flatten(values, "config.yaml"), **study}

    @property
    def has_own_defaults(self) -> bool:
        return any((directory / "config.yaml").exists() for directory in self._own)

    def with_hydra_settings(self, overrides: list[str]) -> DictConfig:
        """config.yaml with Hydra's own section, as a launcher needs it."""
        with _explained("hydra"):
            return self.loader.load_configuration("config.yaml", overrides, RunMode.RUN)

    def _compose_alone(self, file: str) -> tuple[Any, dict[str, Any]]:
        """A file's content and its choices. Hydra's own section is slow and not needed here."""
        with _explained(file):
            repository = CachingConfigRepository(self.loader.repository)
            listed = create_defaults_list(repository, file, [], False, False)
            composed = self.loader._compose_config_from_defaults_list(listed.defaults, repository)
            return OmegaConf.to_container(composed), listed.overrides.known_choices

    @cached_property
    def _packaged(self) -> "Configs":
        return Configs()


def _interpolated(content: Config, where: str) -> Any:
    with _explained(where):
        return OmegaConf.to_container(OmegaConf.create(content), resolve=True)


@contextmanager
def _explained(where: str) -> Iterator[None]:
    try:
        yield
    except _FAULTS as error:
        raise InputError(f"{where}: {_one_line(error)}") from error


def _one_line(error: BaseException) -> str:
    text = str(error) or str(error.__cause__)
    return " ".join(text.split("Config search path")[0].split("full_key")[0].split())
