"""A job's data set: its config with the user's changes, and the name that it then deserves."""

from dataclasses import asdict, dataclass

from sence_bench._utils.errors import InputError
from sence_bench._utils.hashing import canonical_json
from sence_bench.config.settings import REMOVED, Values
from sence_bench.data.catalogue import catalogue_names, read_config
from sence_bench.data.loading import dataset_name
from sence_bench.data.recipe import DESCRIPTIVE, parse_recipe
from sence_bench.model.building import Config, with_values

_WHERE_FROM = ("url", "files", "own_copy")


@dataclass(frozen=True)
class GivenData:
    """The config of a file or a Dataset that was passed in Python, in the place of a name."""

    config: Config


def changed_config(config: Config, changes: Values) -> Config:
    unfit = changes.keys() - set(DESCRIPTIVE)
    if "in_memory" in config and unfit:
        raise InputError(f"dataset.{min(unfit)} cannot change a Dataset; give it to load_dataset")
    return with_values(config, {k: None if v is REMOVED else v for k, v in changes.items()})


def named(config: Config, original: Config) -> tuple[str, Config]:
    """A catalogue set under another recipe is another data set, and not comparable with it."""
    name = dataset_name(config)
    catalogue = catalogue_names()
    namesake = name if name in catalogue else original.get("name")
    if config.get("standing") in ("user", "not_available") or namesake not in catalogue:
        return name, config
    ours = asdict(parse_recipe(config))
    theirs = asdict(parse_recipe(read_config(str(namesake))))
    changes = [key for key in ours if ours[key] != theirs[key]]
    if not changes or (changes == ["url"]):  # a mirror serves the same bytes, or fails its check
        return name, config
    if name == namesake:
        shown = (
            key if key in _WHERE_FROM else f"{key}={_as_typed(config.get(key))}" for key in changes
        )
        name += f" ({', '.join(shown)})"
    return name, {**config, "standing": "changed"}


def _as_typed(value: object) -> str:
    return value if isinstance(value, str) else canonical_json(value).replace('"', "")
