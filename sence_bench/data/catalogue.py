"""The data sets that have a config in conf/dataset."""

from typing import Any

import yaml

from sence_bench._utils.resources import CONF_DIR

_DIRECTORY = CONF_DIR / "dataset"


def catalogue_names() -> list[str]:
    return sorted(path.stem for path in _DIRECTORY.glob("*.yaml") if path.stem != "file")


def read_config(name: str) -> dict[str, Any]:
    """The dict that Hydra composes for ``dataset=NAME``, without starting Hydra.

    These configs use only the simplest defaults list: other files first, then ``_self_``, with no
    nested key set twice.
    """
    config = yaml.safe_load((_DIRECTORY / f"{name}.yaml").read_text(encoding="utf-8"))
    inherited: dict[str, Any] = {}
    for entry in config.pop("defaults", ()):
        if entry != "_self_":
            inherited |= read_config(entry.removesuffix("@_here_"))
    return inherited | config
