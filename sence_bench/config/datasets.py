"""A job's data set: its config with the user's changes, and the name that it then deserves."""

import os
import re
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np
from sklearn.utils import check_array

from sence_bench._utils.errors import InputError
from sence_bench._utils.hashing import canonical_json, digest
from sence_bench.config.settings import REMOVED, Values
from sence_bench.data.catalogue import catalogue_names, read_config
from sence_bench.data.dataset import Dataset, DatasetUnavailable
from sence_bench.data.loading import dataset_name, load_from_config
from sence_bench.data.recipe import DESCRIPTIVE, parse_recipe
from sence_bench.experiment.datasets import hash_of_arrays
from sence_bench.experiment.fold.building import Config, with_values
from sence_bench.experiment.fold.scaling import dense

_WHERE_FROM = ("url", "files", "own_copy")


@dataclass(frozen=True)
class GivenData:
    """A file or a Dataset that was passed in Python, in the place of a config's name."""

    config: Config
    dataset: Dataset | None = field(default=None, repr=False, compare=False)


def given_data(data: Any) -> GivenData | str:
    """A config's name, a file or a Dataset, as the value of the key ``dataset``."""
    if isinstance(data, Dataset):
        return _in_memory(_checked(data))
    if hasattr(data, "columns"):
        raise InputError("a DataFrame must first go through load_dataset(frame, labels=...)")
    if not isinstance(data, str | os.PathLike):
        raise InputError(f"a data set is a name, a path or a Dataset, not {type(data).__name__}")
    if isinstance(data, str) and re.fullmatch(r"[\w-]+", data):
        return data
    return GivenData(read_config("file") | {"path": os.fspath(data).replace("${", r"\${")})


def _in_memory(dataset: Dataset) -> GivenData | str:
    """A catalogue set goes by its name if it is unchanged. If changed, it keeps its scaling."""
    arrays, config = hash_of_arrays(dataset), {"name": dataset.name, "standing": "user"}
    if dataset.name in catalogue_names():
        with suppress(DatasetUnavailable):
            original = load_from_config(packaged := read_config(dataset.name))
            is_same = hash_of_arrays(original) == arrays and dataset.n_train == original.n_train
            if is_same and dataset.label_names == original.label_names:
                return dataset.name
            if dataset.feature_names == original.feature_names:
                config = {key: packaged[key] for key in DESCRIPTIVE if key in packaged}
                config |= {"name": f"{dataset.name} (changed)", "standing": "changed"}
    in_memory = digest(arrays, dataset.label_names, dataset.n_train)
    return GivenData({**config, "in_memory": in_memory}, dataset)


def _checked(dataset: Dataset) -> Dataset:
    """A Dataset may have been built by hand, from any arrays."""
    try:
        X = check_array(dataset.X, "csr", dtype=np.float64, ensure_all_finite="allow-nan")
        Y = check_array(dense(dataset.Y), input_name="Y")
    except (TypeError, ValueError) as error:
        raise InputError(f"{dataset.name}: {str(error).splitlines()[0]}") from error
    if not np.isin(Y, (0, 1)).all():
        raise InputError(f"{dataset.name}: Y must hold only 0 and 1")
    features, labels = (list(map(str, n)) for n in (dataset.feature_names, dataset.label_names))
    if X.shape != (len(Y), len(features)) or Y.shape[1] != len(labels):
        raise InputError(
            f"{dataset.name}: X is {X.shape} and Y is {Y.shape}, with names for {len(features)} "
            f"features and {len(labels)} labels; these must agree"
        )
    if dataset.n_train is not None and not 0 < dataset.n_train < len(Y):
        raise InputError(f"{dataset.name}: n_train must leave rows to train and to test on")
    return replace(dataset, X=X, Y=Y.astype(np.int64), feature_names=features, label_names=labels)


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
