"""Reading a committed study, as its report does."""

from collections.abc import Sequence
from pathlib import Path

from sence_bench.analysis.comparison import Comparison
from sence_bench.analysis.options import ReportOptions
from sence_bench.analysis.study import compare_folds
from sence_bench.metrics import USUAL_METRICS
from sence_bench.results.folds_file import read_folds, read_stability

PAPER_METRICS = USUAL_METRICS[:6]


def compare_study(directory: Path, metrics: Sequence[str]) -> Comparison:
    rows = read_folds([directory])
    stability = read_stability([directory])
    return compare_folds(rows, stability, ReportOptions(metrics=metrics))
