"""A number of features that grows with the square root of a table's width, such as "4sqrt".

One fixed share cannot suit all tables: a fifth is plenty of a thousand features, but of six it
leaves a tree only one.
"""

import math
import re
from dataclasses import dataclass
from typing import Any

from sence_bench._utils.rules import Rule


@dataclass(frozen=True)
class OrSqrtMultiple:
    """A parameter's rule, which accepts a multiple of the square root too."""

    rule: Rule

    def accepts(self, value: Any) -> bool:
        return is_sqrt_multiple(value) or self.rule.accepts(value)

    def __str__(self) -> str:
        return f"{self.rule}, or a multiple of the square root such as '4sqrt'"


def is_sqrt_multiple(value: Any) -> bool:
    return isinstance(value, str) and bool(re.fullmatch(r"[1-9]\d{0,5}sqrt", value))


def as_share(value: Any, n_features: int) -> Any:
    """The share of the features that a value such as "4sqrt" means. Others stay as they are."""
    if not is_sqrt_multiple(value):
        return value
    multiple = int(value.removesuffix("sqrt"))
    return min(1.0, multiple / math.sqrt(max(n_features, 1)))
