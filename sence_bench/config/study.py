"""A study's file: blocks of data sets, methods and values, and settings that hold for them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Any

from sence_bench._utils.errors import InputError
from sence_bench.config.settings import GROUPS, RUN_KEYS, Values, as_mapping, flatten, unknown
from sence_bench.model.building import Config

Sweep = dict[str, list[Any]]  # every combination of the values is run

MAX_CONFIGURATIONS = 100_000
SECTIONS = ("blocks", "settings", "dataset_settings", "method_settings")
_ADMITS = "admits_others"


@dataclass(frozen=True)
class Scope:
    """Settings for all methods and for single ones, as a study or a data set's config has them."""

    settings: Values
    by_method: dict[str, Values]

    @classmethod
    def read(
        cls, settings: Any, method_settings: Any, where: str, is_general: bool = False
    ) -> "Scope":
        by_method = as_mapping(method_settings, f"{where}: method_settings")
        scope = cls(
            flatten(settings, f"{where}: settings"),
            {name: flatten(v, f"{where}: method_settings.{name}") for name, v in by_method.items()},
        )
        for values in [*scope.by_method.values(), *([] if is_general else [scope.settings])]:
            if misplaced := values.keys() & {"dataset", "algorithm", *RUN_KEYS}:
                raise InputError(
                    f"{where}: {min(misplaced)} cannot be set for a single data set or method"
                )
        return scope

    def of_method(self, names: list[str]) -> Values:
        return {k: v for name in names for k, v in self.by_method.get(name, {}).items()}


@dataclass(frozen=True)
class Study:
    blocks: list[Sweep]
    scope: Scope
    by_dataset: dict[str, Scope]
    admit_others: list[bool]  # for each block, whether it takes a method that the study lacks

    @classmethod
    def read(cls, config: Config, where: str) -> "Study":
        for key in config:
            if key not in SECTIONS:
                raise InputError(f"{where}: {unknown('section', key, SECTIONS)}")
        blocks = config.get("blocks", [{}])
        if not isinstance(blocks, list) or not blocks:
            raise InputError(f"{where}: blocks must be a list, each item starting with '- '")
        by_dataset = {}
        for name, section in as_mapping(config.get("dataset_settings"), where).items():
            settings = dict(as_mapping(section, f"{where}: dataset_settings.{name}"))
            by_method = settings.pop("method_settings", None)
            by_dataset[str(name)] = Scope.read(settings, by_method, f"{where}, for {name}")
        return cls(
            [_sweep(block, f"{where}: block {n}") for n, block in enumerate(blocks, start=1)],
            Scope.read(config.get("settings"), config.get("method_settings"), where, True),
            by_dataset,
            [_admits_others(block, f"{where}: block {n}") for n, block in enumerate(blocks, 1)],
        )

    def settings_for(self, dataset: str, method_names: list[str]) -> Values:
        """The more particular setting wins: data set and method, method, data set, study."""
        local = self.by_dataset.get(dataset, Scope({}, {}))
        return {
            **self.scope.settings,
            **local.settings,
            **self.scope.of_method(method_names),
            **local.of_method(method_names),
        }

    def combinations(self, overrides: Sweep) -> Iterator[Values]:
        """Every block's combinations, with the user's values in place of its own.

        A data set, algorithm or base learner that the study has narrows it to the blocks that
        have it. One that it lacks is run in every block, unless the block admits no other methods.
        """
        sweeps = [{**block, **overrides} for block in self.blocks]
        for group in set(GROUPS) & set(overrides):
            known = [name for block in self.blocks for name in block.get(group, ())]
            for block, sweep, admits in zip(self.blocks, sweeps, self.admit_others, strict=True):
                own = block.get(group, known)
                is_open = admits or group != "algorithm"
                sweep[group] = [n for n in sweep[group] if n in own or (is_open and n not in known)]
        count = sum(prod(map(len, sweep.values())) for sweep in sweeps)
        if not count:
            raise InputError("no block of the study has this data set and this method together")
        if count > MAX_CONFIGURATIONS:
            raise InputError(f"{count:,} configurations; the limit is {MAX_CONFIGURATIONS:,}")
        for sweep in sweeps:
            keys = sorted(
                sweep, key=lambda key: GROUPS.index(key) if key in GROUPS else len(GROUPS)
            )
            for values in product(*(sweep[key] for key in keys)):
                yield dict(zip(keys, values, strict=True))


def _admits_others(block: Mapping[str, Any] | None, where: str) -> bool:
    admits = as_mapping(block, where).get(_ADMITS, True)
    if not isinstance(admits, bool):
        raise InputError(f"{where}: {_ADMITS} must be true or false, not {admits!r}")
    return admits


def _sweep(block: Mapping[str, Any], where: str) -> Sweep:
    values = flatten({k: v for k, v in as_mapping(block, where).items() if k != _ADMITS}, where)
    for key, value in values.items():
        if key in RUN_KEYS:
            raise InputError(f"{where}: {key} holds for a whole run, so it belongs under settings")
        if value == []:
            raise InputError(f"{where}: the list of {key} is empty")
    return {key: value if isinstance(value, list) else [value] for key, value in values.items()}
