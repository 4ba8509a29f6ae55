"""What ``thresholds=`` may be. Each value has one spelling as text, which keys and results hold."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

from sence_bench._utils.errors import InputError
from sence_bench._utils.rules import Number
from sence_bench._utils.wording import listed

_BY_F1 = ("f1", "micro_f1")
_BY_TARGET = ("precision", "recall")
_GIVEN = "given"
_PROBABILITY = Number(0, 1)
_TARGET = Number(0, 1, strict=True)
_FORMS = (
    "one of f1, micro_f1, precision@0.9, recall@0.9, a probability, or a mapping from labels to "
    "probabilities"
)


@dataclass(frozen=True)
class ThresholdRule:
    kind: str  # f1, micro_f1, precision or recall; or "given", if the cuts are numbers
    number: float = 0.5  # the precision or recall to reach, or the cut of a label that is not named
    by_label: dict[str, float] = field(default_factory=dict)

    @classmethod
    def parse(cls, value: Any) -> "ThresholdRule":
        """From the user's value, or from its own spelling."""
        if isinstance(value, str):
            return _from_text(value.strip())
        if hasattr(value, "items"):  # a mapping or a Series
            return _from_mapping(dict(value.items()))
        if isinstance(value, bool) or not isinstance(value, Real):
            raise InputError(f"thresholds must be {_FORMS}, not {value!r}")
        return cls(_GIVEN, _checked(value, _PROBABILITY, "thresholds"))

    def __str__(self) -> str:
        if self.by_label:
            return json.dumps(self.by_label, sort_keys=True, ensure_ascii=False)
        if self.kind in _BY_TARGET:
            return f"{self.kind}@{self.number}"
        return str(self.number) if self.is_given else self.kind

    @property
    def is_given(self) -> bool:
        """Whether the user gave the cuts. Any other rule chooses them on out-of-fold scores."""
        return self.kind == _GIVEN

    @property
    def is_by_f1(self) -> bool:
        return self.kind in _BY_F1

    def check_labels(self, label_names: list[str]) -> None:
        for name in self.by_label:
            if name not in label_names:
                raise InputError(
                    f"thresholds names the label {name!r}, which does not exist; there are "
                    f"{listed(label_names, 20)}"
                )

    def given_cuts(self, label_names: list[str]) -> list[float]:
        """For each label, the probability above which it is predicted."""
        self.check_labels(label_names)
        return [self.by_label.get(name, self.number) for name in label_names]


def spelled(value: Any) -> str | None:
    """The one spelling of a value of ``thresholds``. None stands for the method's own."""
    return None if value is None else str(ThresholdRule.parse(value))


class SpelledThresholds:
    """The rule of the protocol's setting: it holds a value as ``spelled`` gives it."""

    def accepts(self, value: Any) -> bool:
        try:
            return spelled(value) == value
        except InputError:
            return False

    def __str__(self) -> str:
        return _FORMS


def _from_text(text: str) -> ThresholdRule:
    kind, at, target = text.lower().partition("@")
    if kind in _BY_F1 and not at:
        return ThresholdRule(kind)
    if kind in _BY_TARGET and at:
        return ThresholdRule(kind, _checked(target, _TARGET, f"the {kind} in thresholds"))
    try:
        value = json.loads(text) if text.startswith("{") else float(text)
    except ValueError:
        raise InputError(f"thresholds must be {_FORMS}, not {text!r}") from None
    return ThresholdRule.parse(value)


def _from_mapping(cuts: Mapping[Any, Any]) -> ThresholdRule:
    by_label = {
        str(label): _checked(cut, _PROBABILITY, f"the threshold of {str(label)!r}")
        for label, cut in cuts.items()
    }
    return ThresholdRule(_GIVEN, by_label=by_label)


def _checked(value: Any, rule: Number, name: str) -> float:
    try:
        number = None if isinstance(value, bool) else float(value)
    except (TypeError, ValueError):
        number = None
    if number is None or not rule.accepts(number):
        raise InputError(f"{name} must be {rule}, not {value!r}")
    return number
