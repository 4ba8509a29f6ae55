"""The options of a report, shared by ``sence-bench report`` and ``Results.report``."""

from collections.abc import Sequence
from dataclasses import dataclass

from sence_bench.errors import InputError
from sence_bench.metric_table import METRICS


@dataclass(frozen=True)
class ReportOptions:
    control: str | None = None
    metrics: Sequence[str] = tuple(METRICS)
    t_test: str = "paired"
    alpha: float = 0.05

    def __post_init__(self) -> None:
        if unknown := [name for name in self.metrics if name not in METRICS]:
            raise InputError(f"no metric {unknown[0]!r}; choose from {', '.join(METRICS)}")
