"""Scores together with the choices that their tests depend on."""

from dataclasses import dataclass, field
from functools import cached_property

from sence_bench.analysis.ranking import Difference, Ranking, left_out_notes, rank
from sence_bench.analysis.results import Results
from sence_bench.analysis.scores import Scores
from sence_bench.analysis.t_tests import choose_controls, t_test
from sence_bench.metric_table import Metric

# Past this many methods a diagram or a table of all pairs can no longer be read.
MOST_METHODS_DRAWN = 25


@dataclass(frozen=True)
class Comparison:
    scores: Scores
    alpha: float = 0.05
    control: str | None = None
    t_test_controls: dict[str, str] = field(default_factory=dict)  # by rival; empty without folds
    corrected: bool = False

    @cached_property
    def rankings(self) -> list[Ranking]:
        return [rank(self.scores, metric, self.alpha) for metric in self.scores.metrics]

    @property
    def t_test_name(self) -> str:
        return "corrected resampled t-test" if self.corrected else "paired t-test"

    @property
    def caveats(self) -> list[str]:
        """What must go with the scores and their ranks, wherever they are shown."""
        ranked = len(self.scores.methods) > 1
        return self.scores.notes + (left_out_notes(self.scores, self.rankings) if ranked else [])

    @property
    def notes(self) -> list[str]:
        notes = self.caveats
        if len(self.scores.methods) > MOST_METHODS_DRAWN:
            notes.append(
                f"With over {MOST_METHODS_DRAWN} methods, diagrams and tables that show every "
                "method or every pair are left out."
            )
        return notes

    def against_control(
        self, metric: Metric, dataset: str, method: str, corrected: bool | None = None
    ) -> Difference | None:
        """The t-test of a method's control against it: a sign of 1 is a win for the control."""
        if method not in self.t_test_controls:
            return None
        return self.between(metric, dataset, self.t_test_controls[method], method, corrected)

    def between(
        self, metric: Metric, dataset: str, first: str, second: str, corrected: bool | None = None
    ) -> Difference | None:
        return t_test(
            self.scores.get(metric, dataset, first),
            self.scores.get(metric, dataset, second),
            metric,
            self.alpha,
            self.corrected if corrected is None else corrected,
        )


def compare_results(
    results: Results, control: str | None = None, alpha: float = 0.05, corrected: bool = False
) -> Comparison:
    return Comparison(results.scores, alpha, *choose_controls(results.entries, control), corrected)
