"""The outcome of the analysis, which tables, figures and prose all read."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from sence_bench._utils.wording import listed
from sence_bench.analysis.entries import MARKS
from sence_bench.analysis.ranking import (
    OK,
    THRESHOLD_FREE,
    TIMES,
    Ranking,
    by_cell,
    rank,
    repeated_data,
    with_mixed_ties,
)
from sence_bench.analysis.statistics import Difference, paired_t_test
from sence_bench.metrics import Metric

# Past this many methods a diagram or a table of all pairs can no longer be read.
MOST_METHODS_DRAWN = 25


@dataclass(frozen=True, eq=False)
class Comparison:
    """Methods on data sets: their scores, ranks and tests.

    ``folds`` needs the columns dataset, method and status, and a column for each metric. For
    stored results it also has those of ``fold_frame``, and ``entries`` describes the methods.

    If the folds have several training conditions, ``conditions`` holds a comparison for each.
    Ranks and tests must then be read from ``parts``, as the whole has none.
    """

    folds: pd.DataFrame
    metrics: list[Metric]
    datasets: list[str]  # in the order shown; one may have no folds
    alpha: float = 0.05
    control: str | None = None
    notes: list[str] = field(default_factory=list)  # about the scores
    decimals: int = 3
    table_notes: list[str] = field(default_factory=list)  # printed under the tables of scores
    is_control_named: bool = True  # chosen by the user, or the user's own method
    always_ranked: Sequence[str] = ()  # methods to rank even if they have few data sets
    t_test_controls: dict[str, str] = field(default_factory=dict)  # the control of each rival
    corrected: bool = False  # whether the t-tests allow for overlapping training sets
    entries: pd.DataFrame = field(default_factory=pd.DataFrame)
    stability: "Comparison | None" = None  # of the methods' dependence on their seed
    conditions: "dict[str, Comparison]" = field(default_factory=dict)

    def among(self, methods: Sequence[str], datasets: Sequence[str]) -> "Comparison":
        """These methods alone, all of them ranked, on these data sets."""
        return replace(
            self,
            folds=arranged(self.folds, methods, datasets),
            datasets=list(datasets),
            always_ranked=methods,
        )

    @property
    def parts(self) -> "dict[str, Comparison]":
        """The comparison under each training condition. If there is only one, it has no name."""
        return self.conditions or {"": self}

    @cached_property
    def methods(self) -> list[str]:
        return list(self.folds["method"].unique())

    @property
    def is_crowded(self) -> bool:
        return len(self.methods) > MOST_METHODS_DRAWN

    @cached_property
    def trials(self) -> pd.DataFrame:
        """One fold of each method on each data set, for the columns that its folds share."""
        return self.folds.drop_duplicates(["dataset", "method"])

    @cached_property
    def status(self) -> pd.DataFrame:
        """Data sets by methods, like each table of ``means`` and ``stds``."""
        table = self.trials.pivot(index="dataset", columns="method", values="status")
        return table.reindex(index=self.datasets, columns=self.methods).fillna("not run")

    @cached_property
    def means(self) -> dict[str, pd.DataFrame]:
        """By metric, over the folds in which it is defined. NaN where there is no score."""
        return {metric.name: self.by_cell(metric.column) for metric in self.metrics}

    @cached_property
    def stds(self) -> dict[str, pd.DataFrame]:
        """The sample standard deviations over the folds, unless the table gave its own."""
        stds = {}
        for metric in self.metrics:
            stds[metric.name] = self.by_cell(metric.column, _sample_std)
            if metric.std_column in self.folds:
                stds[metric.name].update(self.by_cell(metric.std_column))
        return stds

    @cached_property
    def counts(self) -> dict[str, pd.DataFrame]:
        """The numbers of folds behind ``means``."""
        return {metric.name: self.by_cell(metric.column, len) for metric in self.metrics}

    @cached_property
    def scores(self) -> pd.DataFrame:
        """``means`` and ``stds`` with a row for each metric, data set and method."""
        axes = {"metric": list(self.means), "dataset": self.datasets, "method": self.methods}
        scores = pd.MultiIndex.from_product(axes.values(), names=list(axes)).to_frame(index=False)
        for name, tables in (("mean", self.means), ("std", self.stds)):
            scores[name] = np.ravel(list(tables.values()))
        return scores[["dataset", "method", "metric", "mean", "std"]]

    def by_cell(self, column: str, summary: Callable[..., float] = np.mean) -> pd.DataFrame:
        """Data sets by methods: a summary of a column over each finished trial's folds."""
        return by_cell(self.folds, column, summary).reindex(self.datasets)

    @cached_property
    def has_score(self) -> pd.DataFrame:
        """Data sets by methods: whether there is a score on any metric."""
        return sum(means.notna() for means in self.means.values()) > 0

    @cached_property
    def rankings(self) -> list[Ranking]:
        if self.conditions:
            return []
        kept = [*self.always_ranked, *filter(None, [self.named_control])]
        return [rank(self.folds, metric, self.alpha, kept) for metric in self.metrics]

    @property
    def main_rankings(self) -> list[Ranking]:
        """The rankings behind the mean rank: of the metrics that need no threshold, or else all.

        A metric that some method lacks is left out, since ranks among fewer methods are smaller.
        Times count only if nothing else is shown.
        """
        rankings = [ranking for ranking in self.rankings if ranking.datasets]
        rankings = [r for r in rankings if r.metric.name not in TIMES] or rankings
        threshold_free = [r for r in rankings if r.metric.name in THRESHOLD_FREE]
        n_methods = max((len(ranking.methods) for ranking in rankings), default=0)
        return threshold_free or [r for r in rankings if len(r.methods) == n_methods]

    @property
    def named_control(self) -> str | None:
        return self.control if self.is_control_named else None

    @property
    def own_methods(self) -> list[str]:
        """The user's methods, if they are shown beside shipped results."""
        return [] if self.entries.empty else list(self.entries.index[self.entries["is_own"]])

    @cached_property
    def own_names(self) -> set[str]:
        """``own_methods``, and their short names under each training condition."""
        return set(self.own_methods).union(*(part.own_methods for part in self.parts.values()))

    @property
    def t_test_name(self) -> str:
        return "corrected resampled t-test" if self.corrected else "paired t-test"

    def against_control(
        self, metric: Metric, dataset: str, method: str, corrected: bool | None = None
    ) -> Difference | None:
        """The t-test of a method's control against it: a sign of 1 is a win for the control."""
        if method not in self.t_test_controls:
            return None
        return self.t_test(metric, dataset, self.t_test_controls[method], method, corrected)

    @cached_property
    def tested_datasets(self) -> set[str]:
        """The data sets on which some method has a t-test against its control."""
        pairs = list(product(self.metrics, self.t_test_controls))
        return {
            dataset
            for dataset in self.datasets
            if any(self.against_control(metric, dataset, method) for metric, method in pairs)
        }

    def t_test(
        self, metric: Metric, dataset: str, first: str, second: str, corrected: bool | None = None
    ) -> Difference | None:
        """A t-test over the test sets that both methods have; None with fewer than two."""
        ours = self._paired.get((dataset, first))
        theirs = self._paired.get((dataset, second))
        if not ours or not theirs or (metric.depends_on_ties and ours["ties"] != theirs["ties"]):
            return None
        a, b = ours[metric.column], theirs[metric.column]
        is_shared = ~np.isnan(a + b)
        if is_shared.sum() < 2:
            return None
        if corrected is None:
            corrected = self.corrected
        # The two may train on different shares of the rows. The larger ratio is the safer one.
        test_to_train = max(own["n_test"] / max(own["n_train"], 1) for own in (ours, theirs))
        mean, p = paired_t_test(a[is_shared], b[is_shared], test_to_train if corrected else 0)
        sign = 1 if (mean > 0) == metric.higher_is_better else -1
        return Difference(sign if p < self.alpha else 0, p)

    @cached_property
    def _paired(self) -> dict[tuple[str, str], dict[str, Any]]:
        """By data set and method: the tie rule, the sizes, and each metric's value by test set.

        Folds that test the same rows are no new evidence, so they are averaged.
        """
        if "test_set" not in self.folds or self.conditions:
            return {}
        finished = self.folds[self.folds["status"] == OK]
        facts = {"ties": "first", "n_train": "sum", "n_test": "sum"}
        paired = finished.groupby(["dataset", "method"]).agg(facts).to_dict("index")
        columns = [metric.column for metric in self.metrics]
        for dataset, own in finished.groupby("dataset"):
            table = own.groupby(["test_set", "method"])[columns].mean().unstack()
            for (column, method), values in zip(table.columns, table.to_numpy().T, strict=True):
                paired[dataset, method][column] = values
        return paired

    @cached_property
    def stand_ins(self) -> set[str]:
        if self.entries.empty:
            return set()
        return set(self.trials.loc[self.trials["standing"] == "stand_in", "dataset"])

    def marked(self, dataset: str) -> str:
        """The data set's name as tables and figures show it."""
        return f"{dataset}†" if dataset in self.stand_ins else dataset

    def mark_notes(self, text: str) -> list[str]:
        """What the marks after names mean, for those that occur in the text."""
        named = [entry for entry in self.entries.itertuples() if entry.title in text]
        notes = []
        if any(self.marked(name) in text for name in self.stand_ins):
            notes.append("† A stand-in for the paper's data set, not comparable with its values.")
        for flag, (mark, meaning) in MARKS.items():
            if any(getattr(entry, flag) for entry in named):
                notes.append(f"{mark} {meaning}")
        return notes

    def lacking(self, metric: Metric) -> list[str]:
        """The methods that have finished folds, but no value of this metric in any of them."""
        if self.entries.empty:
            return []
        is_lacking = (self.status == OK).any() & self.means[metric.name].isna().all()
        return list(is_lacking.index[is_lacking])

    @cached_property
    def left_out_notes(self) -> list[str]:
        """Notes on the data sets and methods that are left out of the ranks."""
        if self.conditions:
            return merged_notes({name: own.left_out_notes for name, own in self.parts.items()})
        if len(self.methods) < 2:
            return []
        metrics_of: dict[str, list[str]] = {}
        for ranking in self.rankings:
            lacking = self.lacking(ranking.metric)  # those have a note of their own
            if len(lacking) == len(self.methods):
                continue
            mixed = with_mixed_ties(self.folds, ranking.metric, ranking.methods)
            unranked = [name for name in self.datasets if name not in ranking.datasets]
            repeated = repeated_data(self.folds, self.datasets)
            reasons = {
                "as not every method has a score there": [
                    self.marked(name) for name in unranked if name not in mixed + repeated
                ],
                "as the same data are there under another name": [
                    self.marked(name) for name in unranked if name in repeated
                ],
                "as the tie rules differ there": [
                    self.marked(name) for name in unranked if name in mixed
                ],
                "as they have scores on too few data sets": [
                    name for name in self.methods if name not in ranking.methods + lacking
                ],
            }
            for reason, names in reasons.items():
                if names:
                    text = f"{reason}: {listed(names, limit=20)}."
                    metrics_of.setdefault(text, []).append(ranking.metric.in_sentence)
        notes = []
        for text, metrics in metrics_of.items():
            where = "" if len(metrics) == len(self.metrics) else f" on {listed(metrics)}"
            notes.append(f"Left out of the ranks{where}, {text}")
        return notes

    @property
    def page_notes(self) -> list[str]:
        """All that a report says at its top."""
        notes = self.notes + self.left_out_notes
        if any(part.is_crowded for part in self.parts.values()):
            notes.append(
                f"With over {MOST_METHODS_DRAWN} methods, the diagrams show only some of them, and "
                "the tables of all pairs are left out."
            )
        return notes


def merged_notes(by_condition: dict[str, list[str]]) -> list[str]:
    """Each note once. One that does not hold under every condition names those where it does."""
    merged = []
    for note in dict.fromkeys(note for notes in by_condition.values() for note in notes):
        names = [name for name, notes in by_condition.items() if note in notes]
        is_general = len(names) == len(by_condition)
        merged.append(note if is_general else f"With {' or '.join(names)}: {note}")
    return merged


def _sample_std(values: np.ndarray) -> float:
    return values.std(ddof=1) if values.size > 1 else np.nan


def arranged(folds: pd.DataFrame, methods: Sequence[str], datasets: Sequence[str]) -> pd.DataFrame:
    """The folds of these methods on these data sets, in that order."""
    orders = {"method": pd.Index(methods), "dataset": pd.Index(datasets)}
    chosen = folds[folds["method"].isin(methods) & folds["dataset"].isin(datasets)]
    return chosen.sort_values(list(orders), key=lambda names: orders[names.name].get_indexer(names))


def win_tie_loss(tests: Iterable[Difference | None]) -> tuple[int, int, int]:
    signs = Counter(test.sign for test in tests if test)
    return signs[1], signs[0], signs[-1]
