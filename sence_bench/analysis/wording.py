"""Small pieces of English and number formats, shared by notes, tables and verdicts."""

from collections.abc import Iterable

from sence_bench.metrics import METRICS, Metric


def listed(items: Iterable[str], limit: int = 8) -> str:
    """``a, b and c``, with a count in place of whatever goes past the limit."""
    names = list(items)
    if len(names) > limit:
        names = [*names[: limit - 1], f"{len(names) - limit + 1} others"]
    return " and ".join([", ".join(names[:-1]), names[-1]] if len(names) > 1 else names)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" + ("" if number == 1 else "s")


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
