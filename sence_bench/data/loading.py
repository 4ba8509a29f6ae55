"""Load a data set by its name, its path or its config."""

import hashlib
import json
import os
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sence_bench._utils.errors import InputError
from sence_bench._utils.text_file import plain_path
from sence_bench.data.catalogue import catalogue_names, read_config, sha256
from sence_bench.data.dataset import Dataset
from sence_bench.data.embeddings import model_identity
from sence_bench.data.files import find_files
from sence_bench.data.options import check_formats, check_source
from sence_bench.data.recipe import LOCATIONS, InMemory, Recipe, given_options, parse_recipe

if TYPE_CHECKING:
    import pandas as pd

# Part of every fingerprint. A change to a reader needs no new number: a stored fold is served only
# if the arrays that it was fitted to are the same too.
_READING_VERSION = 1


def load_dataset(
    name_or_path: "str | os.PathLike[str] | pd.DataFrame",
    labels: int | str | os.PathLike[str] | Sequence[str] | None = None,
    **options: Any,
) -> Dataset:
    """A catalogue set, downloaded on first use, a file or a DataFrame.

    A file may be ARFF, CSV, TSV, JSON lines, LIBSVM, MATLAB, NumPy, Parquet or a workbook.
    Whatever was left out, is missing or was overridden while reading is also given as a warning.

    Parameters
    ----------
    name_or_path : str, path or DataFrame
        A name that ``sence-bench datasets`` lists, a file, or a DataFrame. A table of polars or
        pyarrow counts as a DataFrame.
    labels : int, list of str, or path, optional
        The label columns: 6 for the first six, -6 for the last six, or their names. One column
        may hold each row's tags. A path is a Mulan XML file that names the columns, or a second
        file that holds the labels. By default, an XML file beside the data says, or else the
        file's own header.
    **options
        Any other key of a data set's config, such as ``name``, ``drop`` or ``test_path``.
        Here, ``test_path`` may also be a DataFrame.

    Examples
    --------
    >>> load_dataset("digits")
    <Dataset digits: 899 rows, 64 features, 10 labels>
    """
    given = {key: value for key, value in dict(options, labels=labels).items() if value is not None}
    if isinstance(name_or_path, str | os.PathLike):
        frame = None
        config = config_for(name_or_path)
        catalogue_name = config["name"] or ""
    else:
        frame = _frame(name_or_path, "a data set must be a name, a path")
        config = {"name": "data"}
        catalogue_name = ""
    if not isinstance(given.get("test_path", ""), str | os.PathLike):
        given["test_path"] = InMemory(_frame(given["test_path"], "test_path must be a path"))
    config |= given
    recipe = parse_recipe(config)
    dataset = _read(dataset_name(config), recipe, frame)
    for note in dataset.notes:
        warnings.warn(f"{dataset.name}: {note}", stacklevel=2)
    return replace(_prepared(dataset, recipe), catalogue_name=catalogue_name)


def _frame(rows: Any, expected: str) -> "pd.DataFrame":
    from sence_bench.data.readers.frame import as_frame

    frame = as_frame(rows)
    if frame is None:
        raise InputError(f"{expected} or a pandas DataFrame, not {type(rows).__name__}")
    return frame


def config_for(name_or_path: str | os.PathLike[str], **options: Any) -> dict[str, Any]:
    """The config of a catalogue set or of a file, with the options that are not None."""
    names = catalogue_names()
    text = os.fspath(name_or_path)
    is_name = isinstance(name_or_path, str) and text.replace("_", "").replace("-", "").isalnum()
    if is_name and (text in names or (text.lower() in names and not Path(text).is_file())):
        config = read_config(text.lower())
    elif is_name and not Path(text).exists():
        hint = "".join(f" (did you mean {name}?)" for name in get_close_matches(text, names, 1))
        raise InputError(f"no data set or file {text!r}{hint}; choose from {', '.join(names)}")
    else:
        config = read_config("file") | {"path": text}
    return config | {key: value for key, value in options.items() if value is not None}


def load_from_config(config: Mapping[str, Any]) -> Dataset:
    """Load what a conf/dataset config describes. The caller shows the data set's notes."""
    recipe = parse_recipe(config)
    return _prepared(_read(dataset_name(config), recipe), recipe)


def dataset_name(config: Mapping[str, Any]) -> str:
    """The config's name, or else its file's stem."""
    if config.get("name") is not None:
        return str(config["name"])
    path = parse_recipe(config).path
    return plain_path(path).stem.encode(errors="replace").decode() if path else "file"


def fingerprint(config: Mapping[str, Any]) -> str:
    """A hash of the files' bytes and of how they are read and prepared, wherever they lie."""
    recipe = parse_recipe(config)
    # Defaults are left out, so that a new key does not change the fingerprints of old runs.
    identity = {key: value for key, value in given_options(recipe).items() if key not in LOCATIONS}
    if recipe.embed:
        identity["embed"] = model_identity(recipe.embed)
    if not recipe.built_in:
        files = find_files(recipe)
        labels = files.labels
        identity["labels"] = {"xml": sha256(labels)} if isinstance(labels, Path) else labels
        identity["bytes"] = [sha256(path) for path in files.paths]
        if files.label_files:
            identity["labels"] = {"files": [sha256(path) for path in files.label_files]}
        identity["given_split"] = recipe.given_split or recipe.test_path is not None
    text = json.dumps([_READING_VERSION, identity], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()


def _read(name: str, recipe: Recipe, frame: "pd.DataFrame | None" = None) -> Dataset:
    # The readers are imported on use: a run whose folds are all stored needs only fingerprints.
    from sence_bench.data.catalogue_tables import prepared_table
    from sence_bench.data.digits import overlaid_digits
    from sence_bench.data.reading import read_dataset

    has_frame = frame is not None
    check_source(recipe, has_frame)
    if recipe.built_in:
        return overlaid_digits(name)
    files = find_files(recipe, has_frame)
    if not has_frame:
        check_formats(recipe, files)
    if recipe.prepared_by:
        frame, files = prepared_table(recipe, files)
    return read_dataset(name, files, recipe, frame)


def _prepared(dataset: Dataset, recipe: Recipe) -> Dataset:
    from sence_bench._utils.hashing import hash_rows
    from sence_bench.data.checking import as_loaded
    from sence_bench.data.preparation import apply_steps

    dataset = apply_steps(dataset, recipe)
    return as_loaded(dataset, hash_rows(dataset.X))
