"""Hydra's ``${...}``, which may name any key of the job, or call a resolver such as ``now``."""

from pathlib import Path
from typing import Any

from omegaconf import OmegaConf

from sence_bench.config.files import explained
from sence_bench.config.settings import GROUPS, REMOVED, Values
from sence_bench.model.building import Config, with_values


class Interpolator:
    """One for a whole run, so that all its jobs agree on what time it is."""

    def __init__(self) -> None:
        self._cache: Any = {}

    def resolve(self, values: Values, files: dict[str, Config]) -> tuple[Values, dict[str, Config]]:
        """A job's values, and the content of its file from each group, without any ``${...}``."""
        if "${" not in repr([values, files]):
            return values, files
        plain = {key: value for key, value in values.items() if value is not REMOVED}
        choices = {group: str(plain.pop(group, None)) for group in GROUPS}
        if plain["cv.seed"] is None:
            plain["cv.seed"] = "${seed}"
        facts = {"runtime": {"choices": choices, "cwd": str(Path.cwd())}, "job": {"name": "run"}}
        own = {group: {} if "_instance_" in file else file for group, file in files.items()}
        # The files are resolved where the user's values have not replaced theirs.
        tree = with_values({**own, "hydra": facts}, plain)
        with explained("${...}"):
            config = OmegaConf.create(_without_hydra_resolver(tree))
            OmegaConf.get_cache(config).update(self._cache)
            resolved = OmegaConf.to_container(config, resolve=True)
            self._cache = OmegaConf.get_cache(config)
        new_values = {k: _at(resolved, k) if k in plain else v for k, v in values.items()}
        return new_values, {
            group: _filled(file, _at(resolved, group)) for group, file in files.items()
        }


def _without_hydra_resolver(node: Any) -> Any:
    """``${hydra:...}`` works only within a Hydra job, so it is looked up as a plain key."""
    if isinstance(node, dict):
        return {key: _without_hydra_resolver(value) for key, value in node.items()}
    if isinstance(node, list):
        return [_without_hydra_resolver(value) for value in node]
    return node.replace("${hydra:", "${hydra.") if isinstance(node, str) else node


def _at(tree: Any, key: str) -> Any:
    for name in key.split("."):
        tree = tree[name]
    return tree


def _filled(original: Any, resolved: Any) -> Any:
    """``original`` with its interpolations replaced, but without the user's changes."""
    if isinstance(original, dict) and isinstance(resolved, dict):
        return {key: _filled(value, resolved.get(key, value)) for key, value in original.items()}
    return resolved if "${" in repr(original) else original
