"""The protocol: everything about a comparison that is neither the data nor the method.

A new setting is one new field. Its key on the command line, its place in a record's key, its
column in ``folds.csv`` and the report's grouping all follow from that. Its default must be the
behaviour before it existed, since that is how older results are read; ``RUN_DEFAULTS`` may give
new runs another.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

from sence_bench._utils.errors import InputError
from sence_bench._utils.rules import FLAG, Number, OneOf, Rule
from sence_bench.threshold_rules import SpelledThresholds, spelled

SCALINGS = ("minmax", "none", "standard")
TIE_RULES = ("strict", "matlab")
_NOISE_LEVELS: dict[str, Rule | None] = {
    "none": None,
    "missing": Number(0, 1),
    "flip": Number(0, 1),
    "partial": Number(0, whole=True),
    "single": None,
}
_SEED = Number(0, 2**31 - 1, whole=True)


@dataclass(frozen=True)
class Setting:
    """What the rest of the package knows of one field of ``Protocol``."""

    name: str
    key: str  # on the command line and in configs
    column: str  # in folds.csv
    default: Any
    rule: Rule
    meaning: str
    changes_fit: bool  # if not, its values are not different results, and one replaces another


def _setting(
    key: str, default: Any, rule: Rule, meaning: str, column: str = "", changes_fit: bool = True
) -> Any:
    # The dot lets an older release see that a column which it does not know is a setting.
    column = column or (key if "." in key else f"protocol.{key}")
    facts = {"key": key, "column": column, "rule": rule, "meaning": meaning}
    return field(default=default, metadata={**facts, "changes_fit": changes_fit})


@dataclass(frozen=True)
class Protocol:
    seed: int = _setting("seed", 0, _SEED, "the models' seed", "seed")
    cv_seed: int = _setting("cv.seed", 0, _SEED, "the split's seed; by default, seed", "cv_seed")
    n_folds: int = _setting("cv.folds", 10, Number(2, whole=True), "folds", "n_folds")
    n_repeats: int = _setting(
        "cv.repeats", 1, Number(1, 1000, whole=True), "repeats", "n_repeats", changes_fit=False
    )
    shuffle: bool = _setting("cv.shuffle", True, FLAG, "false cuts folds in file order", "shuffle")
    stratified: bool = _setting(
        "cv.stratified", False, FLAG, "iterative stratification", "stratified"
    )
    scaling: str = _setting(
        "scaling", "minmax", OneOf(*SCALINGS), "or none, standard; a set may differ", "scaling"
    )
    ties: str = _setting(
        "metrics.ties", "strict", OneOf(*TIE_RULES), "or matlab", "ties", changes_fit=False
    )
    noise_kind: str = _setting(
        "noise.kind", "none", OneOf(*_NOISE_LEVELS), "or missing, flip, partial, single"
    )
    noise_level: float | None = _setting(
        "noise.level", None, Number(0, optional=True), "a share; for partial, labels per row"
    )
    first_folds: int | None = _setting(
        "cv.first_folds",
        None,
        Number(1, whole=True, optional=True),
        "fit only so many of the folds",
    )
    copies: str = _setting(
        "cv.copies", "apart", OneOf("together", "apart"), "whether copies of a row share a fold"
    )
    train_share: float = _setting(
        "cv.train_share", 1, Number(0, 1, strict=True), "train on this share of each training fold"
    )
    thresholds: str | None = _setting(
        "thresholds", None, SpelledThresholds(), "or f1, micro_f1, precision@0.9, recall@0.9, 0.3"
    )
    unknown: str | None = _setting(
        "unknown",
        None,
        OneOf(None, "negative"),
        "negative: if need be, train on unknown labels as 0",
    )

    @classmethod
    def from_keys(cls, values: Mapping[str, Any]) -> "Protocol":
        """The checked protocol that these keys describe. Other keys are passed over."""
        given = {setting.name: values.get(setting.key, setting.default) for setting in SETTINGS}
        if values.get("cv.seed") is None:
            given["cv_seed"] = given["seed"]
        given["thresholds"] = spelled(given["thresholds"])
        for setting in SETTINGS:
            value = given[setting.name]
            if not setting.rule.accepts(value):
                raise InputError(f"{setting.key} must be {setting.rule}, not {value!r}")
        _check_noise(given["noise_kind"], given["noise_level"])
        if (given["first_folds"] or 0) >= given["n_folds"]:
            given["first_folds"] = None  # all folds, under the one name that this has
        if given["train_share"] == 1:
            given["train_share"] = 1  # so that 1.0 has the same key
        return cls(**given)

    def for_a_given_split(self) -> "Protocol":
        return replace(self, n_folds=1, first_folds=None, shuffle=False, stratified=False)

    def for_folds_by_time(self) -> "Protocol":
        if self.stratified:
            raise InputError("folds by dataset.time cannot be stratified; set cv.stratified=false")
        return replace(self, shuffle=False)

    def by_key(self) -> dict[str, Any]:
        return {setting.key: getattr(self, setting.name) for setting in SETTINGS}

    def by_column(self) -> dict[str, Any]:
        return {setting.column: getattr(self, setting.name) for setting in SETTINGS}


SETTINGS = [Setting(f.name, default=f.default, **f.metadata) for f in fields(Protocol)]
# What a new run gets. By default the split's seed follows the models'.
RUN_DEFAULTS = {s.key: s.default for s in SETTINGS} | {"cv.seed": None, "cv.copies": "together"}


def n_planned(columns: Mapping[str, Any]) -> int:
    """How many rows a finished configuration has under these settings."""
    return (columns["cv.first_folds"] or columns["n_folds"]) * columns["n_repeats"]


def gets_tuned_timeout(algorithm: str, is_tuned: bool) -> bool:
    """A search and the ensemble fit many models in one fold, so a suite allows them longer."""
    return is_tuned or algorithm == "ensemble"


def _check_noise(kind: str, level: float | None) -> None:
    rule = _NOISE_LEVELS[kind]
    if rule is None and level:
        raise InputError(f"noise.kind={kind} takes no noise.level")
    if rule is not None and not rule.accepts(level):
        raise InputError(f"with noise.kind={kind}, noise.level must be {rule}, not {level!r}")
