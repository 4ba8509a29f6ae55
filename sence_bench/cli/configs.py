"""The YAML files, composed by Hydra: the user's directories first, then ours.

Hydra's public entry points put the application's directory first, which would silently hide a
user's file of the same name, so the search path is built here.
"""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml
from hydra import version
from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.utils import create_config_search_path
from hydra.core.utils import JobRuntime, setup_globals
from hydra.errors import HydraException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from sence_bench.errors import InputError
from sence_bench.experiment.building import Config
from sence_bench.experiment.settings import GROUPS, Values, as_mapping, flatten, unknown
from sence_bench.resources import CONF_DIR

_FAULTS = (HydraException, OmegaConfBaseException, yaml.YAMLError, ValueError, RecursionError)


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

    def load(self, group: str, name: str) -> Config:
        """One file of a group, merged with the files that it names under ``defaults``."""
        if (group, name) not in self._loaded:
            if name not in (names := self.names(group)):
                hint = (
                    f" (a file of yours must be {self._own[0] / group / name}.yaml)"
                    if self._own
                    else ""
                )
                raise InputError(unknown(group, name, names) + hint)
            where = f"{group}/{name}.yaml"
            composed = self.compose(where)
            if group not in composed and len(composed) > 1:
                raise InputError(f"{where}: remove its '# @package' line")
            self._loaded[group, name] = dict(as_mapping(_plain(composed, where).get(group), where))
        return self._loaded[group, name]

    def load_packaged(self, group: str, name: str) -> Config:
        """Our own file of this name, if there is one, even where the user's hides it."""
        file = Path(group, f"{name}.yaml")
        own_has_group = any((directory / group).is_dir() for directory in self._own)
        hidden = own_has_group and (CONF_DIR / file).exists()
        return (self._packaged if hidden else self).load(group, name)

    def defaults(self) -> Values:
        """The values of config.yaml; a user's config.yaml need hold only those that differ."""
        has_own = any((directory / "config.yaml").exists() for directory in self._own)
        composed = self.compose("config.yaml")
        choices = composed.hydra.runtime.choices
        values = {k: v for k, v in _plain(composed, "config.yaml").items() if k not in choices}
        values.update(
            {group: choices[group] for group in (*GROUPS, "experiment") if group in choices}
        )
        study = {"experiment": values.pop("experiment")} if "experiment" in values else {}
        inherited = self._packaged.defaults() if has_own else {}
        return {**inherited, **flatten(values, "config.yaml"), **study}

    def compose(self, file: str, overrides: Sequence[str] = ()) -> DictConfig:
        try:
            return self.loader.load_configuration(file, list(overrides), RunMode.RUN)
        except (*_FAULTS, OSError) as error:
            raise InputError(f"{file}: {_one_line(error)}") from error

    @cached_property
    def _packaged(self) -> "Configs":
        return Configs()


def _plain(composed: DictConfig, where: str) -> dict[str, Any]:
    keys = [str(key) for key in composed if key != "hydra"]
    try:
        return OmegaConf.to_container(OmegaConf.masked_copy(composed, keys), resolve=True)  # type: ignore[return-value]
    except _FAULTS as error:
        raise InputError(f"{where}: {_one_line(error)}") from error


def _one_line(error: BaseException) -> str:
    text = str(error) or str(error.__cause__)
    return " ".join(text.split("Config search path")[0].split("full_key")[0].split())
