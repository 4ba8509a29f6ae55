"""The data sets that are passed in Python. Their rows stay here; ``config`` gets a description."""

import os
import re
from typing import Any

from sence_bench._utils.errors import InputError
from sence_bench._utils.hashing import digest, digest_arrays
from sence_bench.config.datasets import GivenData
from sence_bench.config.settings import literal
from sence_bench.data.catalogue import read_config
from sence_bench.data.checking import checked
from sence_bench.data.dataset import Dataset
from sence_bench.data.loading import load_from_config
from sence_bench.data.recipe import DESCRIPTIVE
from sence_bench.experiment.datasets import hash_of_arrays, hash_of_order


def describe_all(datasets: list[Any]) -> tuple[list[GivenData | str], dict[str, Dataset]]:
    """The values of the key ``dataset``; and the Datasets behind them, by their ``in_memory``."""
    descriptions = []
    in_memory = {}
    for data in datasets:
        description, dataset = describe(data)
        descriptions.append(description)
        if dataset is not None and isinstance(description, GivenData):
            in_memory[description.config["in_memory"]] = dataset
    return descriptions, in_memory


def describe(data: Any) -> tuple[GivenData | str, Dataset | None]:
    """A name, a path or a Dataset as a value of the key ``dataset``; and the checked Dataset."""
    if isinstance(data, Dataset):
        dataset = checked(data)
        return _in_memory(dataset), dataset
    if hasattr(data, "columns"):
        raise InputError("a DataFrame must first go through load_dataset(frame, labels=...)")
    if not isinstance(data, str | os.PathLike):
        raise InputError(f"a data set is a name, a path or a Dataset, not {type(data).__name__}")
    if isinstance(data, str) and re.fullmatch(r"[\w-]+", data):
        return data, None
    return GivenData(read_config("file") | {"path": literal(os.fspath(data))}), None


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
    return GivenData({**config, "in_memory": digest(*contents)})


def _contents(dataset: Dataset) -> list[Any]:
    contents = [hash_of_arrays(dataset), dataset.label_names, dataset.n_train]
    if dataset.groups is not None:
        contents.append(digest_arrays(dataset.groups))
    if dataset.times is not None:
        contents.append(["times", hash_of_order(dataset.times)])
    return contents
