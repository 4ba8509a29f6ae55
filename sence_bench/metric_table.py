"""The metrics' names and directions, for code that reads results without computing any."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Metric:
    name: str
    title: str
    higher_is_better: bool


METRICS = {
    metric.name: metric
    for metric in (
        Metric("hamming_loss", "Hamming loss", False),
        Metric("ranking_loss", "Ranking loss", False),
        Metric("one_error", "One-error", False),
        Metric("coverage", "Coverage", False),
        Metric("average_precision", "Average precision", True),
        Metric("macro_auc", "Macro AUC", True),
        Metric("macro_f1", "Macro F1", True),
        Metric("micro_f1", "Micro F1", True),
    )
}
TIE_RULES = ("strict", "matlab")
