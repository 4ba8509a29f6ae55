"""A job's data set: its config with the user's changes, and the name that it then deserves."""

from dataclasses import asdict, dataclass, field

from sence_bench.config.settings import REMOVED, Values
from sence_bench.data.catalogue import catalogue_names, read_config
from sence_bench.data.dataset import Dataset, DatasetUnavailable
from sence_bench.data.loading import dataset_name
from sence_bench.data.recipe import DESCRIPTIVE, parse_recipe
from sence_bench.errors import InputError
from sence_bench.experiment.datasets import hash_of_arrays, load_reproducibly
from sence_bench.experiment.fold.building import Config, with_values
from sence_bench.hashing import canonical_json, digest

_WHERE_FROM = ("url", "files", "own_copy")


@dataclass(frozen=True)
class GivenData:
    """A file or a Dataset that was passed in Python, in the place of a config's name."""

    config: Config
    dataset: Dataset | None = field(default=None, repr=False, compare=False)


def given_dataset(dataset: Dataset) -> GivenData | str:
    """A catalogue set that was loaded and not changed goes by its name, with its settings."""
    arrays = hash_of_arrays(dataset)
    if dataset.name in catalogue_names() and dataset.n_train is None:
        try:
            if hash_of_arrays(load_reproducibly(read_config(dataset.name))) == arrays:
                return dataset.name
        except DatasetUnavailable:
            pass
    in_memory = digest(arrays, dataset.label_names, dataset.n_train)
    return GivenData({"name": dataset.name, "standing": "user", "in_memory": in_memory}, dataset)


def changed_config(config: Config, changes: Values) -> Config:
    if "in_memory" in config and (unfit := changes.keys() - set(DESCRIPTIVE)):
        raise InputError(f"dataset.{min(unfit)} cannot change a Dataset; give it to load_dataset")
    return with_values(config, {k: None if v is REMOVED else v for k, v in changes.items()})


def named(config: Config, original: Config) -> tuple[str, Config]:
    """A catalogue set under another recipe is another data set, and not comparable with it."""
    name, catalogue = dataset_name(config), catalogue_names()
    namesake = name if name in catalogue else original.get("name")
    if config.get("standing") in ("user", "not_available") or namesake not in catalogue:
        return name, config
    ours, theirs = (asdict(parse_recipe(c)) for c in (config, read_config(str(namesake))))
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
