"""A data set's config, checked: where its files are, how to read them and how to prepare them."""

import io
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

import numpy as np

from sence_bench._utils.errors import InputError
from sence_bench._utils.text_file import plain_path

LabelChoice = int | Path | list[str] | None

FORMATS = {
    ".arff": "arff",
    ".mat": "matlab",
    ".parquet": "parquet",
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


@dataclass(frozen=True)
class Recipe:
    """Each field is a config key; docs/data.md explains them."""

    path: Path | None = None
    test_path: Path | None = None
    test_labels: Path | None = None
    url: str = ""
    files: list[dict[str, str]] = field(default_factory=list)
    own_copy: str = ""
    built_in: str = ""

    labels: LabelChoice = None
    tag_separator: str | None = None
    drop: list[str] = field(default_factory=list)
    nominal: str = "one_hot"
    encoding: str = "utf-8-sig"
    header: bool | None = None
    decimal: str | None = None
    sheet: str | None = None
    variables: list[str] = field(default_factory=list)
    given_split: bool = False

    drop_labels: list[str] = field(default_factory=list)
    min_positives: int = 0
    drop_unlabelled: bool = False
    sample: int = 0
    pca_variance: float = 0.0


def parse_recipe(config: Mapping[str, Any]) -> Recipe:
    """A key that is null keeps its default."""
    known = [entry.name for entry in fields(Recipe)]
    if unknown := [key for key in config if key not in (*known, *DESCRIPTIVE)]:
        raise InputError(f"dataset has no key {unknown[0]!r}; choose from {', '.join(known)}")
    values = {}
    for key in known:
        if config.get(key) is not None:
            expected, parse = _RULES[key]
            try:
                values[key] = parse(config[key])
            except (LookupError, TypeError, ValueError, RuntimeError) as error:
                shown = " ".join(repr(config[key]).split())[:200]
                raise InputError(f"dataset.{key} must be {expected}, not {shown}") from error
    return Recipe(**values)


def is_data_file(path: Path) -> bool:
    """Whether a value of ``labels`` is a file that holds them, rather than one that names them."""
    return plain_path(path).suffix.lower() in (*FORMATS, ".txt", ".dat")


def _only(is_valid: Callable[[Any], bool]) -> Callable[[Any], Any]:
    def parse(value: Any) -> Any:
        if not is_valid(value):
            raise ValueError(value)
        return value

    return parse


def _path(value: Any) -> Path:
    return Path(value).expanduser()


def _names(value: Any) -> list[str]:
    if isinstance(value, str):
        value = [name.strip() for name in re.sub(r"^\[(.*)\]$", r"\1", value).split(",")]
    if isinstance(value, Mapping) or getattr(value, "ndim", 1) != 1:
        raise TypeError(value)
    return [str(name) for name in value if name != ""]


def _labels(value: Any) -> LabelChoice:
    if isinstance(value, os.PathLike) or (
        isinstance(value, str) and (value.lower().endswith(".xml") or is_data_file(Path(value)))
    ):
        return _path(value)
    if isinstance(value, int | np.integer | str) and re.fullmatch(r"\s*[-+]?\d+\s*", str(value)):
        return int(value)
    return _only(bool)(_names(value))


def _encoding(value: Any) -> str:
    io.TextIOWrapper(io.BytesIO(), encoding=value)  # raises unless this is an encoding of text
    return value


_TEXT = ("text", _only(lambda value: isinstance(value, str)))
_FLAG = ("true or false", _only(lambda value: isinstance(value, bool)))
_COUNT = ("a whole number, 0 or more", _only(lambda value: type(value) is int and value >= 0))
_RULES: dict[str, tuple[str, Callable[[Any], Any]]] = {
    "path": ("a path", _path),
    "test_path": ("a path", _path),
    "test_labels": ("a path", _path),
    "url": _TEXT,
    "files": (
        "a list of {file, sha256}",
        lambda files: [{key: str(entry[key]) for key in ("file", "sha256")} for entry in files],
    ),
    "own_copy": _TEXT,
    "built_in": ("digits", _only(lambda value: value == "digits")),
    "labels": ("a count such as 6 or -6, a list of names, or a file", _labels),
    "tag_separator": (
        "some text, or space, tab or comma",
        lambda value: _SEPARATOR_NAMES.get(value, _only(bool)(_TEXT[1](value))),
    ),
    "drop": ("a list of names", _names),
    "nominal": ("one_hot or codes", _only(lambda value: value in ("one_hot", "codes"))),
    "encoding": ("the name of an encoding, such as latin-1", _encoding),
    "header": _FLAG,
    "decimal": ("point or comma", _only(lambda value: value in ("point", "comma"))),
    "sheet": ("a name", str),
    "variables": ("a list of names", _names),
    "given_split": _FLAG,
    "drop_labels": ("a list of names", _names),
    "min_positives": _COUNT,
    "drop_unlabelled": _FLAG,
    "sample": _COUNT,
    "pca_variance": ("a share from 0 (no PCA) to below 1", _only(lambda value: 0 <= value < 1)),
}
