"""Reading a committed study, as its report does."""

from collections.abc import Sequence
from pathlib import Path

from sence_bench.analysis.comparison import Comparison
from sence_bench.analysis.options import ReportOptions
from sence_bench.analysis.study import compare_folds
from sence_bench.results.folds_file import read_stability
from sence_bench.results.limits import read_with_limits


def compare_study(directory: Path, metrics: Sequence[str]) -> Comparison:
    rows, stability = read_with_limits([directory]), read_stability([directory])
    return compare_folds(rows, stability, ReportOptions(metrics=metrics))
