"""The metrics: ``definitions`` has one function for each, and ``evaluate`` is the way in.

Code that takes part in a fit imports from the modules themselves, since a record's key does not
follow the imports of this file.
"""

from sence_bench.metrics.definitions import (
    METRICS,
    USUAL_METRICS,
    Metric,
    auc_by_label,
    average_precision_by_label,
    f1_by_label,
)
from sence_bench.metrics.evaluation import evaluate
from sence_bench.metrics.outputs import Outputs

__all__ = [
    "METRICS",
    "USUAL_METRICS",
    "Metric",
    "Outputs",
    "auc_by_label",
    "average_precision_by_label",
    "evaluate",
    "f1_by_label",
]
