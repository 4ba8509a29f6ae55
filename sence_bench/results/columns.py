"""The columns of ``folds.csv`` and the files beside it, and how cells are read and written."""

import json
import math
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

from sence_bench._utils.hashing import canonical_json
from sence_bench.metrics import METRICS
from sence_bench.protocol import SETTINGS, Setting

FORMAT_VERSION = 2
TIME, MEMORY = "time", "memory"  # the values of over_limit

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "'")


def as_text_cell(text: str) -> str:
    """Mark text that a spreadsheet would otherwise run as a formula."""
    return f"'{text}" if text.startswith(_FORMULA_STARTS) else text


def from_text_cell(cell: str) -> str:
    """The inverse of ``as_text_cell``."""
    return cell.removeprefix("'")


@dataclass(frozen=True)
class Kind:
    """``read`` raises ValueError for a cell that is not what ``expected`` says."""

    expected: str
    read: Callable[[str], Any]
    write: Callable[[Any], str] = str


def _read_number(cell: str) -> float:
    number = float(cell.strip() or "nan")
    if math.isinf(number):
        raise ValueError(cell)
    return number


def _write_number(number: float) -> str:
    return str(float(number)) if math.isfinite(number) else ""


def _read_flag(cell: str) -> bool:
    return bool(["false", "true"].index(cell.strip().lower()))  # spreadsheets write TRUE


def _json(expected: str, shape: type, write: Callable[[Any], str] = canonical_json) -> Kind:
    def read(cell: str) -> Any:
        value = json.loads(cell) if cell else shape()
        if not isinstance(value, shape):
            raise ValueError(cell)
        return value

    return Kind(expected, read, write)


def is_free_metric_name(name: str) -> bool:
    """Whether a user's metric may be called so. The name becomes a column, and part of files'."""
    is_taken = name in LIMIT_COLUMNS or name == "from"  # the reader adds that one
    return bool(re.fullmatch("[a-z][a-z0-9_]{0,39}", name)) and not is_taken


def _read_own_metrics(cell: str) -> dict[str, dict[str, str]]:
    metrics = _OBJECT.read(cell)
    for name, own in metrics.items():
        if not (
            is_free_metric_name(name)
            and isinstance(own, dict)
            and own.get("direction") in ("higher", "lower")
            and all(isinstance(own.get(key), str) and own[key] for key in ("title", "code"))
        ):
            raise ValueError(cell)
    return metrics


def _of_setting(setting: Setting) -> Kind:
    @cache  # thousands of rows share a few values
    def read(cell: str) -> Any:
        if not cell and "." in setting.column:
            return setting.default
        for kind in (_COUNT, NUMBER, _FLAG, _TEXT):
            with suppress(ValueError):
                value = kind.read(cell)
                if setting.rule.accepts(value):
                    return value
        raise ValueError(cell)

    def write(value: Any) -> str:
        return as_text_cell(value) if isinstance(value, str) else str(value)

    return Kind(str(setting.rule), read, write)


NUMBER = Kind("a number", _read_number, _write_number)
UNKNOWN = Kind("text", str)  # a column of a later release, or of the user's: kept as it is
_TEXT = Kind("text", from_text_cell, as_text_cell)
_COUNT = Kind("a whole number", int)
_FLAG = Kind("True or False", _read_flag)
_FLAG_OR_EMPTY = Kind(
    "True, False or empty",
    lambda cell: _read_flag(cell or "false"),
    lambda flag: "True" if flag else "",
)
_OBJECT = _json("a JSON object", dict)
_OBJECT_OR_EMPTY = _json("a JSON object", dict, lambda v: canonical_json(v) if v else "")
_NAMES = _json("a JSON list", list, lambda names: canonical_json(names) if names else "")
_OWN_METRICS = Kind(
    "JSON with each metric's title, direction and code", _read_own_metrics, _OBJECT_OR_EMPTY.write
)
_SEEDS = Kind(
    "whole numbers with spaces between them",
    lambda cell: [int(word) for word in cell.split()],
    lambda seeds: " ".join(map(str, seeds)),
)
# A given split counts as one fold, which cv.folds does not allow.
_PROTOCOL = {setting.column: _of_setting(setting) for setting in SETTINGS} | {"n_folds": _COUNT}

FOLD_COLUMNS: dict[str, Kind] = {
    **dict.fromkeys(["dataset", "algorithm", "base_learner"], _TEXT),
    "params": _OBJECT,
    **dict.fromkeys(["seed", "repeat", "fold"], _COUNT),
    **dict.fromkeys(METRICS, NUMBER),
    **dict.fromkeys(["fit_seconds", "predict_seconds", "em_rounds", "em_moved"], NUMBER),
    "diagnostics": _OBJECT,
    "tuned": _OBJECT_OR_EMPTY,
    "chooses_settings": _FLAG_OR_EMPTY,
    "tie_effect": NUMBER,
    **dict.fromkeys(["title", "variant"], _TEXT),
    "reconstruction": _FLAG,
    "imported": _FLAG_OR_EMPTY,
    **_PROTOCOL,
    **dict.fromkeys(["split", "fold_hash", "standing", "domain", "source", "credit"], _TEXT),
    **dict.fromkeys(["rows", "features", "labels"], _COUNT),
    **dict.fromkeys(["cardinality", "density"], NUMBER),
    "label_sets": _COUNT,
    "label_set_share": NUMBER,
    "label_names": _NAMES,
    **dict.fromkeys(["n_train", "n_test"], _COUNT),
    **dict.fromkeys(["origin", "data_hash", "content_hash", "code_hash"], _TEXT),
    **dict.fromkeys(["commit", "machine", "record"], _TEXT),
    "versions": _OBJECT,
    "format_version": _COUNT,
    "own_metrics": _OWN_METRICS,
}
LIMIT_COLUMNS: dict[str, Kind] = {
    **{name: FOLD_COLUMNS[name] for name in ("dataset", "algorithm")},
    "over_limit": _TEXT,
    "allowed": NUMBER,
    "cause": _TEXT,
    **FOLD_COLUMNS,
}
STABILITY_COLUMNS: dict[str, Kind] = {
    **{name: FOLD_COLUMNS[name] for name in ("dataset", "algorithm", "base_learner", "params")},
    "seeds": _SEEDS,
    **dict.fromkeys(["repeat", "fold"], _COUNT),
    **dict.fromkeys(["agreement", "score_spread", "flips"], NUMBER),
    **{name: FOLD_COLUMNS[name] for name in ("n_folds", "n_repeats", "split", "scaling")},
    **{name: kind for name, kind in _PROTOCOL.items() if "." in name},
    "code_hash": _TEXT,
    "format_version": _COUNT,
}
