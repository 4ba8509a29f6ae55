"""Scores with the choices that their tests depend on, and the t-tests against a control."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from sence_bench._utils.errors import InputError
from sence_bench._utils.wording import listed
from sence_bench.analysis.entries import Entry, find_entries, plain, varying_parameters
from sence_bench.analysis.ranking import Difference, Ranking, left_out_notes, rank
from sence_bench.analysis.scores import Score, Scores
from sence_bench.analysis.statistics import paired_t_test
from sence_bench.analysis.trials import grouped
from sence_bench.metrics import Metric

# Past this many methods a diagram or a table of all pairs can no longer be read.
MOST_METHODS_DRAWN = 25


@dataclass(frozen=True)
class Comparison:
    scores: Scores
    alpha: float = 0.05
    control: str | None = None
    t_test_controls: dict[str, str] = field(default_factory=dict)  # by rival; empty without folds
    corrected: bool = False
    published_f: dict[str, str] = field(default_factory=dict)  # a paper's F_F, by metric
    always_ranked: Sequence[str] | None = None  # however few their data sets; None: the control

    @cached_property
    def rankings(self) -> list[Ranking]:
        kept = [self.control] if self.always_ranked is None else self.always_ranked
        return [rank(self.scores, metric, self.alpha, kept) for metric in self.scores.metrics]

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
                "method or every pair, and the results for each label, are left out."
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


def t_test(
    first: Score | None, second: Score | None, metric: Metric, alpha: float, corrected: bool = False
) -> Difference | None:
    """Over the folds that both scores have; None unless there are two or more."""
    if first is None or second is None or first.tie_rule != second.tie_rule:
        return None
    pairs = [
        (value, second.folds[key]) for key, value in first.folds.items() if key in second.folds
    ]
    if len(pairs) < 2:
        return None
    ours, theirs = np.transpose(pairs)
    mean, p = paired_t_test(ours, theirs, first.test_to_train if corrected else 0.0)
    better = (mean > 0) == metric.higher_is_better
    return Difference((1 if better else -1) if p < alpha else 0, p)


def win_tie_loss(tests: Iterable[Difference | None]) -> tuple[int, int, int]:
    signs = Counter(test.sign for test in tests if test)
    return signs[1], signs[0], signs[-1]


def find_method(wanted: str, names: list[str]) -> str:
    """The name as typed, or else the only one that differs in nothing but case and its mark."""
    matches = [wanted] if wanted in names else [n for n in names if plain(n) == plain(wanted)]
    if len(matches) != 1:
        raise InputError(f"no method {wanted!r} to be the control; there are {listed(names, 25)}")
    return matches[0]


def choose_controls(entries: list[Entry], wanted: str) -> tuple[str, dict[str, str]]:
    """The control of the rank tests, and for each other entry the control of its t-tests.

    An entry's full name makes it the only control. With an algorithm's name, each rival meets the
    entry of that algorithm with its own base learner, protocol and swept parameters.
    """
    family = find_entries(wanted, entries, "to be the control")
    if len(family) == 1:
        return family[0].name, {e.name: family[0].name for e in entries if e is not family[0]}
    main = min(family, key=lambda entry: bool(entry.variant))
    swept = set(varying_parameters(family))
    controls: dict[str, str] = {}
    for algorithm, rivals in grouped(entries, lambda entry: entry.algorithm).items():
        if algorithm != main.algorithm:
            shared = swept & set(varying_parameters(rivals))
            controls |= {e.name: _closest(e, family, main, shared).name for e in rivals}
    in_use = set(controls.values())
    for entry in family:
        control = _closest(entry, family, main, set()) if in_use else main
        if entry.name not in in_use and control is not entry:
            controls[entry.name] = control.name
    return main.name, controls


def _closest(entry: Entry, family: list[Entry], main: Entry, shared: set[str]) -> Entry:
    return max(
        family,
        key=lambda control: (
            control.protocol == entry.protocol,
            control.base_learner == entry.base_learner,
            sum(control.params.get(key) == entry.params.get(key) for key in shared),
            sum(control.params.get(key) == value for key, value in main.params.items()),
            control is main,
        ),
    )
