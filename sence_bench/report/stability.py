"""The tables of a stability study."""

from dataclasses import replace

from sence_bench.analysis.comparison import Comparison
from sence_bench.analysis.scores import Scores
from sence_bench.report.score_tables import score_tables
from sence_bench.report.table import Table

EXPLANATION = (
    "Each fold was fitted under several seeds. Agreement is the adjusted Rand index between two "
    "seeds' clusters, over all labels and both sides. Spread is a score's standard deviation "
    "between seeds, as a share of that of all its label's scores. Flips are the test predictions "
    "in which two seeds differ. The last measure is the standard deviation between seeds of the "
    "cross-validated average precision. All other sections show the first seed alone."
)


def stability_comparison(accuracy: Comparison, scores: Scores) -> Comparison:
    """The same control and tests, as far as those methods were measured."""
    controls = {
        rival: control
        for rival, control in accuracy.t_test_controls.items()
        if rival in scores.methods and control in scores.methods
    }
    return replace(accuracy, scores=scores, t_test_controls=controls)


def stability_tables(comparison: Comparison) -> list[Table]:
    return [
        replace(
            table,
            name=table.name.replace("scores", "stability"),
            caption=table.caption.replace("Results", "Stability between seeds", 1),
        )
        for table in score_tables(comparison)
    ]
