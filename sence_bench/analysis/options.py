"""The options of a report, shared by ``sence-bench report`` and ``Results.report``."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

import yaml

from sence_bench._utils.errors import InputError

CHOICES = {
    "t_test": ("paired", "corrected"),
    "methods_as": ("rows", "columns"),
    "labels": ("commonest", "rarest"),
}
_RANGES = {"alpha": (1e-6, 0.5), "digits": (0, 10), "text_width": (225, 2000)}
_EQUALS = re.compile(r"=(?![^()]*\))")  # one within parentheses is part of an entry's name


@dataclass(frozen=True)
class ReportOptions:
    """The options of ``sence-bench report``, with ``_`` for ``-``.

    A list may also be one text with commas, and ``rename`` a text such as ``"a=A,b=B"``.
    ``shipped`` may be a list of suites, and is kept as one text with commas.
    """

    control: str | None = None
    metrics: Sequence[str] = ()
    t_test: str | None = None
    alpha: float = 0.05
    methods: Sequence[str] = ()
    datasets: Sequence[str] = ()
    rename: Mapping[str, str] = field(default_factory=dict)
    methods_as: str = "rows"
    digits: int = 3
    text_width: int = 345
    ranks_by: str | None = None
    labels: str = "commonest"
    output: Path | None = None
    shipped: str | None = None

    @classmethod
    def read(cls, options: str | Path | None = None, **given: Any) -> "ReportOptions":
        """The options in the YAML file, if there is one, overridden by those that are given."""
        stored = _read_yaml(Path(options)) if options else {}
        known = [option.name for option in fields(cls)]
        for place, values in ((f"{options}: ", stored), ("", given)):
            if unknown := [name for name in values if name not in known]:
                raise InputError(f"{place}no option {unknown[0]!r}; choose from {', '.join(known)}")
        try:
            cls(**stored)
        except InputError as error:
            raise InputError(f"{options}: {error}") from None
        return cls(**stored | {name: value for name, value in given.items() if value is not None})

    def __post_init__(self) -> None:
        for name, convert in _CONVERSIONS.items():
            value = getattr(self, name)
            if value is not None:
                object.__setattr__(self, name, convert(name, value))
        for name, choices in CHOICES.items():
            value = getattr(self, name)
            if value not in (*choices, None):
                raise InputError(f"{name} must be {' or '.join(choices)}, not {value!r}")


def _read_yaml(file: Path) -> dict[str, Any]:
    try:
        # Every value stays text, so that a data set called 2019 or a method called No is found.
        stored = yaml.load(file.read_bytes(), yaml.BaseLoader) or {}
    except yaml.YAMLError as error:
        raise InputError(f"{file} is not YAML: {' '.join(str(error).split())}") from error
    if not isinstance(stored, dict):
        raise InputError(f"{file} must hold lines such as 'control: sence'")
    return {key.replace("-", "_"): value for key, value in stored.items() if value != ""}


def _text(option: str, value: Any) -> str:
    if not isinstance(value, str) or not value.strip():
        raise InputError(f"{option} needs a name, not {value!r}")
    return value.strip()


def _names(option: str, value: Any) -> tuple[str, ...]:
    if isinstance(value, str):  # a comma within parentheses is part of an entry's name
        value = re.split(r",(?![^()]*\))", value)
    if not isinstance(value, list | tuple):
        raise InputError(f"{option} must be a list of names, not {value!r}")
    return tuple(_text(option, name) for name in value)


def _renamings(option: str, value: Any) -> dict[str, str]:
    if isinstance(value, Mapping):
        return {_text(option, old): _text(option, new) for old, new in value.items()}
    texts = value if isinstance(value, list | tuple) else [value]
    pairs = [pair for text in texts for pair in _pairs(option, _text(option, text))]
    return _renamings(option, dict(pairs))


def _pairs(option: str, text: str) -> list[list[str]]:
    """OLD and NEW for each renaming in the text. If there is only one, they may hold commas."""
    items = _names(option, text) if len(_EQUALS.findall(text)) > 1 else [text]
    pairs = [_EQUALS.split(item, maxsplit=1) for item in items]
    if odd := [pair[0] for pair in pairs if len(pair) < 2]:
        raise InputError(
            f"{option} takes OLD=NEW, not {odd[0]!r}; a name with a comma needs a --rename of "
            "its own"
        )
    return pairs


def _suites(option: str, value: Any) -> str | None:
    return ",".join(dict.fromkeys(_names(option, value))) or None


def _number(option: str, value: Any) -> float:
    low, high = _RANGES[option]
    with suppress(ValueError):
        number = type(low)(str(value))
        if low <= number <= high:
            return number
    kind = "a whole number" if isinstance(low, int) else "a number"
    raise InputError(f"{option} must be {kind} from {low} to {high}, not {value!r}")


_CONVERSIONS: dict[str, Any] = {
    **dict.fromkeys(["control", "ranks_by"], _text),
    "shipped": _suites,
    **dict.fromkeys(["metrics", "methods", "datasets"], _names),
    **dict.fromkeys(_RANGES, _number),
    "rename": _renamings,
    "output": lambda option, value: (
        value if isinstance(value, Path) else Path(_text(option, value))
    ),
}
