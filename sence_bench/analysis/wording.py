"""How numbers, metrics and names are written in notes, tables and verdicts."""

import json
from typing import Any

from sence_bench.metrics import METRICS, Metric


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def p_clause(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def with_arrow(metric: Metric) -> str:
    return f"{metric.title} {'↑' if metric.higher_is_better else '↓'}"


def in_sentence(metric: Metric) -> str:
    """Our own titles lose their capital; a user's is left as typed."""
    title = metric.title
    ours = metric == METRICS.get(metric.name) and metric.name != "hamming_loss"
    return title[0].lower() + title[1:] if ours else title


def as_typed(value: Any) -> str:
    """A parameter's value as it is typed on the command line."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def plain(name: str) -> str:
    """A method's name without its capitals and marks, which a user may well leave out."""
    return name.replace("*", "").replace("‡", "").strip().casefold()
