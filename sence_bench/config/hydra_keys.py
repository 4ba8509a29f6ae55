"""Hydra's own keys. Each is either honoured or refused, and none is ignored."""

import uuid
from datetime import datetime
from pathlib import Path
from typing import Any

from omegaconf import DictConfig, OmegaConf

from sence_bench._utils.errors import InputError
from sence_bench.config.files import Configs, explained, quoted
from sence_bench.config.settings import Values, below

_NO_TIMEOUT = 365 * 24 * 60  # submitit would end a local job after an hour
_ANY_RUN = ("hydra/launcher", "hydra.run.dir", "hydra.sweep.dir", "hydra.output_subdir")
_FOR_LAUNCHERS = ("hydra.launcher.", "hydra.job.name", "hydra.job.env_", "hydra.sweep.subdir")
# These values ask for what a run does anyway.
_AS_IT_IS = {
    "hydra.mode": ("RUN", "MULTIRUN"),
    "hydra/sweeper": ("basic",),
    "hydra.job.chdir": (False, None),
    "hydra.verbose": (False,),
    "hydra/job_logging": ("none", "disabled"),
    "hydra/hydra_logging": ("none", "disabled"),
}


def check_hydra_keys(keys: Values) -> None:
    for key, value in keys.items():
        if key.lstrip("+").startswith(_FOR_LAUNCHERS):
            if not has_launcher(keys):
                raise InputError(f"{key} needs a launcher, such as hydra/launcher=submitit_slurm")
        elif key in _ANY_RUN or key.startswith("hydra.sweeper.params."):
            continue
        elif value not in _AS_IT_IS.get(key, ()):
            raise InputError(
                f"{key}={value} is not supported; of Hydra's keys, a run takes "
                f"{', '.join(_ANY_RUN)}, hydra.launcher.* and hydra.sweeper.params"
            )


def has_launcher(keys: Values) -> bool:
    return keys.get("hydra/launcher", "basic") != "basic"


def directory_of(keys: Values, multirun: bool) -> str | None:
    """Where Hydra would put the run's files. If both are set, ``-m`` chooses, as in Hydra."""
    run = keys.get("hydra.run.dir")
    sweep = keys.get("hydra.sweep.dir")
    return (sweep or run) if multirun else (run or sweep)


def sweep_words(keys: Values) -> list[str]:
    """``hydra.sweeper.params`` as the overrides that it stands for."""
    return [f"{key}={values}" for key, values in below("hydra.sweeper.params", keys).items()]


def launcher_config(configs: Configs, keys: Values, directory: Path) -> tuple[DictConfig, Any]:
    """The config and the loader that a launcher is made from. Its logs go below the directory."""
    stamp = f"{datetime.now():%Y-%m-%d_%H-%M-%S}_{uuid.uuid4().hex[:4]}"
    overrides = [
        f"hydra/launcher={quoted(str(keys['hydra/launcher']))}",
        f"hydra.sweep.dir={quoted(str(directory.resolve() / 'launcher' / stamp))}",
        "hydra.output_subdir=null",
        "hydra/hydra_logging=none",
        "hydra/job_logging=none",
    ]
    with explained("hydra"):
        config, loader = configs.compose("blank.yaml", overrides)
    if config.hydra.launcher._target_.endswith(".LocalLauncher"):
        config.hydra.launcher.timeout_min = _NO_TIMEOUT
    for key, value in keys.items():
        if key.lstrip("+").startswith(_FOR_LAUNCHERS):
            with explained(key):
                OmegaConf.update(config, key.lstrip("+"), value, force_add=key.startswith("+"))
    return config, loader
