"""A job's data set: its config with the user's changes, and the name that it then deserves."""

import os
import re
from dataclasses import asdict, dataclass, field
from typing import Any

from sence_bench._utils.errors import InputError
from sence_bench._utils.hashing import canonical_json, digest, digest_arrays
from sence_bench.config.settings import REMOVED, Values, literal
from sence_bench.data.catalogue import catalogue_names, read_config
from sence_bench.data.checking import checked
from sence_bench.data.dataset import Dataset
from sence_bench.data.loading import dataset_name, load_from_config
from sence_bench.data.recipe import DESCRIPTIVE, parse_recipe
from sence_bench.experiment.datasets import hash_of_arrays
from sence_bench.model.building import Config, with_values

_WHERE_FROM = ("url", "files", "own_copy")


@dataclass(frozen=True)
class GivenData:
    """A file or a Dataset that was passed in Python, in the place of a config's name."""

    config: Config
    dataset: Dataset | None = field(default=None, repr=False, compare=False)


def given_data(data: Any) -> GivenData | str:
    """A config's name, a file or a Dataset, as the value of the key ``dataset``."""
    if isinstance(data, Dataset):
        return _in_memory(checked(data))
    if hasattr(data, "columns"):
        raise InputError("a DataFrame must first go through load_dataset(frame, labels=...)")
    if not isinstance(data, str | os.PathLike):
        raise InputError(f"a data set is a name, a path or a Dataset, not {type(data).__name__}")
    if isinstance(data, str) and re.fullmatch(r"[\w-]+", data):
        return data
    return GivenData(read_config("file") | {"path": literal(os.fspath(data))})


def _in_memory(dataset: Dataset) -> GivenData | str:
    """A catalogue set goes by its name if it is unchanged. If changed, it keeps its scaling."""
    contents = _contents(dataset)
    config = {"name": dataset.name, "standing": "user"}
    if dataset.name == dataset.catalogue_name:
        packaged = read_config(dataset.name)
        original = load_from_config(packaged)
        if _contents(original) == contents:
            return dataset.name
        if dataset.feature_names == original.feature_names:
            config = {key: packaged[key] for key in DESCRIPTIVE if key in packaged}
            config |= {"name": f"{dataset.name} (changed)", "standing": "changed"}
    return GivenData({**config, "in_memory": digest(*contents)}, dataset)


def _contents(dataset: Dataset) -> list[Any]:
    contents = [hash_of_arrays(dataset), dataset.label_names, dataset.n_train]
    return contents if dataset.groups is None else [*contents, digest_arrays(dataset.groups)]


def changed_config(config: Config, changes: Values) -> Config:
    unfit = changes.keys() - set(DESCRIPTIVE)
    if "in_memory" in config and unfit:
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
