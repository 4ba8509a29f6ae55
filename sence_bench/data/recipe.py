"""A data set's config, checked: where its files are, how to read them and how to prepare them."""

import io
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from sence_bench._utils.errors import InputError
from sence_bench._utils.rules import FLAG, Number, OneOf, Rule
from sence_bench._utils.text_file import plain_path

if TYPE_CHECKING:
    import pandas as pd

LabelChoice = int | Path | list[str] | None

FORMATS = {
    ".arff": "arff",
    ".mat": "matlab",
    ".parquet": "parquet",
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "json"),
    **dict.fromkeys((".npz", ".npy"), "numpy"),
    **dict.fromkeys((".xlsx", ".xlsm"), "workbook"),
    **dict.fromkeys((".csv", ".tsv", ".tab"), "delimited"),
    **dict.fromkeys((".svm", ".libsvm", ".svmlight"), "libsvm"),
}
_SEPARATOR_NAMES = {"space": " ", "tab": "\t", "comma": ",", "semicolon": ";", "bar": "|"}
# Keys that describe a set or its runs, and change nothing in what is loaded.
DESCRIPTIVE = (
    *("name", "standing", "domain", "source", "credit"),
    *("normalised", "settings", "method_settings"),
)
# Keys that say where the bytes are. A fingerprint has the bytes themselves instead.
LOCATIONS = ("path", "test_path", "test_labels", "url", "files", "own_copy")
# What ``cut`` leaves of a catalogue set.
CUT_ROWS = 4000
CUT_LABELS = 30
CUT_TERMS = 2000  # of each kind, for one column of text
CUT_LEAST_ROWS_OF_A_FEATURE = 3


@dataclass(frozen=True, eq=False)
class InMemory:
    """A DataFrame that `load_dataset` was given in the place of a file. No config can hold one."""

    frame: "pd.DataFrame"


@dataclass(frozen=True)
class Recipe:
    """Each field is a config key; docs/data.md explains them."""

    path: Path | None = None
    test_path: Path | InMemory | None = None
    test_labels: Path | None = None
    url: str = ""
    files: list[dict[str, str]] = field(default_factory=list)
    own_copy: str = ""
    built_in: str = ""
    prepared_by: str = ""  # the catalogue's own: a function of catalogue_tables.py
    cut: bool = False  # likewise: whether the set is cut to the sizes above

    labels: LabelChoice = None
    tag_separator: str | None = None
    tag_names: list[str] = field(default_factory=list)
    negative: list[str] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)
    blanks: str | None = None
    features: list[str] = field(default_factory=list)
    text: list[str] = field(default_factory=list)
    embed: str | None = None
    drop: list[str] = field(default_factory=list)
    keep: list[str] = field(default_factory=list)
    groups: str | None = None
    time: str | None = None
    nominal: str = "one_hot"
    encoding: str = "utf-8-sig"
    header: bool | None = None
    decimal: str | None = None
    multiline: bool | None = None
    sheet: str | None = None
    variables: list[str] = field(default_factory=list)
    given_split: bool = False

    drop_labels: list[str] = field(default_factory=list)
    min_positives: int = 0
    drop_unlabelled: bool = False
    sample: int = 0
    pca_variance: float = 0.0


def given_options(recipe: Recipe) -> dict[str, Any]:
    """The keys that differ from their defaults, with their values."""
    defaults = vars(Recipe())
    return {key: value for key, value in vars(recipe).items() if value != defaults[key]}


def parse_recipe(config: Mapping[str, Any]) -> Recipe:
    """Check a data set's config. A key that is null keeps its default."""
    known = [entry.name for entry in fields(Recipe)]
    if unknown := [key for key in config if key not in (*known, *DESCRIPTIVE)]:
        raise InputError(f"dataset has no key {unknown[0]!r}; choose from {', '.join(known)}")
    return Recipe(**{key: _parse(key, config[key]) for key in known if config.get(key) is not None})


def is_data_file(path: Path) -> bool:
    """Whether a value of ``labels`` is a file that holds them, rather than one that names them."""
    return plain_path(path).suffix.lower() in (*FORMATS, ".txt", ".dat")


def _parse(key: str, value: Any) -> Any:
    if isinstance(value, InMemory):
        return value
    shown = " ".join(repr(value).split())[:200]
    if key in _RULES:
        if not _RULES[key].accepts(value):
            raise InputError(f"dataset.{key} must be {_RULES[key]}, not {shown}")
        return value
    expected, parse = _PARSERS.get(key, ("text", str))
    try:
        return parse(value)
    except (LookupError, TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"dataset.{key} must be {expected}, not {shown}") from error


def _path(value: Any) -> Path:
    return Path(value).expanduser()


def _names(value: Any) -> list[str]:
    if isinstance(value, str | int):
        value = [name.strip() for name in re.sub(r"^\[(.*)\]$", r"\1", str(value)).split(",")]
    if isinstance(value, Mapping) or getattr(value, "ndim", 1) != 1:
        raise TypeError(value)
    return [str(name) for name in value if name != ""]


def _values(value: Any) -> list[str]:
    return _names([value] if isinstance(value, float | np.number) else value)


def _distinct_names(value: Any) -> list[str]:
    names = _names(value)
    if len(set(names)) < len(names):
        raise ValueError(value)
    return names


def _model(value: Any) -> str:
    """A folder's path is made absolute, so that a saved model finds it from anywhere."""
    return str(_path(value).resolve()) if _path(value).is_dir() else os.fspath(value)


def _one_name(value: Any) -> str:
    (name,) = [value] if isinstance(value, str) else _names(value)
    return name


def _labels(value: Any) -> LabelChoice:
    if isinstance(value, os.PathLike) or (
        isinstance(value, str) and (value.lower().endswith(".xml") or is_data_file(Path(value)))
    ):
        return _path(value)
    if isinstance(value, int | np.integer | str) and re.fullmatch(r"\s*[-+]?\d+\s*", str(value)):
        return int(value)
    if isinstance(value, bool) or not _names(value):
        raise ValueError(value)
    return _names(value)


def _encoding(value: Any) -> str:
    io.TextIOWrapper(io.BytesIO(), encoding=value)  # raises unless this is an encoding of text
    return value


_RULES: dict[str, Rule] = {
    **dict.fromkeys(("header", "multiline", "given_split", "drop_unlabelled", "cut"), FLAG),
    **dict.fromkeys(("min_positives", "sample"), Number(0, whole=True)),
    "built_in": OneOf("digits"),
    "nominal": OneOf("one_hot", "codes"),
    "blanks": OneOf("negative", "unknown"),
    "decimal": OneOf("point", "comma"),
    "pca_variance": Number(0, 1),
}
_PARSERS: dict[str, tuple[str, Callable[[Any], Any]]] = {
    **dict.fromkeys(("path", "test_path", "test_labels"), ("a path", _path)),
    **dict.fromkeys(("drop", "keep", "text", "variables"), ("a list of names", _names)),
    **dict.fromkeys(("features", "drop_labels"), ("a list of names", _names)),
    **dict.fromkeys(("negative", "unknown"), ("a list of values", _values)),
    "tag_names": ("a list of names that all differ", _distinct_names),
    "embed": ("a model's name or folder", _model),
    "files": (
        "a list of {file, sha256}",
        lambda files: [{key: str(entry[key]) for key in ("file", "sha256")} for entry in files],
    ),
    "labels": ("a count such as 6 or -6, a list of names, or a file", _labels),
    **dict.fromkeys(("groups", "time"), ("one column's name", _one_name)),
    "tag_separator": ("text", lambda value: _SEPARATOR_NAMES.get(value, str(value))),
    "encoding": ("the name of an encoding, such as latin-1", _encoding),
}
