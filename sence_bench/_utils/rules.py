"""Rules for parameters and settings. A rule's ``str`` describes the values that it accepts."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, Protocol

from sence_bench._utils.errors import InputError


class Rule(Protocol):
    def accepts(self, value: Any) -> bool: ...


def check_rules(estimator: Any, rules: Mapping[str, Rule]) -> None:
    for name, rule in rules.items():
        value = getattr(estimator, name)
        if not rule.accepts(value):
            raise InputError(f"{type(estimator).__name__}: {name} must be {rule}, not {value!r}")


@dataclass(frozen=True)
class Number:
    """A finite number from ``low`` to ``high``; ``strict`` leaves out ``low`` itself."""

    low: float
    high: float = math.inf
    strict: bool = False
    whole: bool = False
    optional: bool = False

    def accepts(self, value: Any) -> bool:
        if value is None:
            return self.optional
        if isinstance(value, bool) or not isinstance(value, Integral if self.whole else Real):
            return False
        number = float(value)
        excluded = self.strict and number == self.low
        return math.isfinite(number) and self.low <= number <= self.high and not excluded

    def __str__(self) -> str:
        kind = "a whole number" if self.whole else "a number"
        lower = f"above {self.low:g}" if self.strict else f"of at least {self.low:g}"
        upper = f" and at most {self.high:g}" if math.isfinite(self.high) else ""
        return f"{kind} {lower}{upper}{', or None' if self.optional else ''}"


class OneOf:
    """One of a few given values."""

    def __init__(self, *choices: Any) -> None:
        self.choices = choices

    def accepts(self, value: Any) -> bool:
        return any(isinstance(value, type(choice)) and value == choice for choice in self.choices)

    def __str__(self) -> str:
        return "one of " + ", ".join(map(repr, self.choices))


class _Jobs:
    def accepts(self, value: Any) -> bool:
        return Number(-math.inf, whole=True, optional=True).accepts(value) and value != 0

    def __str__(self) -> str:
        return "a number of threads, -1 for one on each core, or None"


JOBS = _Jobs()
POSITIVE = Number(0, strict=True)
NON_NEGATIVE = Number(0)
COUNT = Number(1, whole=True)
FLAG = OneOf(True, False)
