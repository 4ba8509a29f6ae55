"""Stored or fresh results, as DataFrames and as a report."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sence_bench._utils.errors import InputError
from sence_bench._utils.wording import counted
from sence_bench.analysis.comparison import Comparison
from sence_bench.analysis.scoreboard import Scoreboard
from sence_bench.papers.reports import compare_folds, draw_report
from sence_bench.report.options import ReportOptions
from sence_bench.results.columns import FOLD_COLUMNS, as_frame_value
from sence_bench.results.folds_file import (
    Fold,
    columns_in_use,
    folds_file,
    read_stability,
)
from sence_bench.results.limits import read_with_limits
from sence_bench.results.per_label import per_label
from sence_bench.results.shipped import contributed_to, set_beside, shipped_directory

if TYPE_CHECKING:
    import pandas as pd


class Results:
    """What ``benchmark`` and ``load_results`` return.

    In the DataFrames, a method goes by its ``algorithm``. If that ran under several parameters
    or settings, those follow in parentheses.

    Attributes
    ----------
    failures : dict
        For each fold of a ``benchmark`` call that did not finish, the cause.
    """

    def __init__(
        self,
        folds: Sequence[Fold],
        stability: Sequence[Fold],
        homes: Sequence[Path],
        failures: Mapping[str, str] | None = None,
        shipped: str | None = None,
    ) -> None:
        self._stability, self._homes, self._shipped = stability, homes, shipped
        self._folds, self._notes = list(folds), list[str]()
        if shipped is not None:
            suite = shipped_directory(shipped)
            theirs = read_with_limits([suite, *contributed_to(suite)])
            self._folds, self._notes = set_beside(folds, theirs, shipped)
        self.failures = dict(failures or {})

    def __repr__(self) -> str:
        nouns = {"algorithm": "algorithm", "dataset": "data set"}
        sizes = [counted(len({f[name] for f in self._folds}), noun) for name, noun in nouns.items()]
        return f"<Results of {' on '.join(sizes)}: {counted(len(self._finished), 'fold')}>"

    @cached_property
    def folds(self) -> "pd.DataFrame":
        """``folds.csv``: one row for each fold. Changing it changes nothing else."""
        folds = self._finished
        columns = [name for name in columns_in_use(folds) if name != "from"]
        rows = [[as_frame_value(name, fold.get(name)) for name in columns] for fold in folds]
        frame = _frame(rows, columns)
        for name in set(columns) - set(FOLD_COLUMNS):  # such as a later release's metric
            with suppress(ValueError):
                frame[name] = frame[name].replace("", None).astype(float)
        return frame

    def means(self, metrics: Sequence[str] = ()) -> "pd.DataFrame":
        """The mean over the folds: data sets and methods by metrics. NaN where unfinished."""
        _, board = self._compared(metrics)
        scores, names = board.scores, _names(board)
        rows = [
            [dataset, names[entry.name]]
            + [getattr(scores.get(m, dataset, entry.name), "mean", None) for m in scores.metrics]
            for dataset in scores.datasets
            for entry in board.entries
            if dataset in entry.trials
        ]
        index = ["dataset", "algorithm"]
        return _frame(rows, index + [m.name for m in scores.metrics]).set_index(index).astype(float)

    def ranks(self, metrics: Sequence[str] = ()) -> "pd.DataFrame":
        """The average rank, where 1 is the best: methods by metrics, the best method first.

        As in the report, the ranks are over the data sets on which every method has finished.
        """
        comparison, board = self._compared(metrics)
        rankings = comparison.rankings
        rows = [
            [own, *(r.average.get(name) for r in rankings)] for name, own in _names(board).items()
        ]
        frame = _frame(rows, ["algorithm", *(r.metric.name for r in rankings)])
        frame = frame.set_index("algorithm").astype(float)
        return frame.loc[frame.mean(axis=1).sort_values(kind="stable").index]

    def per_label(self) -> "pd.DataFrame":
        """Support, AUC, average precision and F1, by data set, method and label.

        They come from the folds' records, so methods whose records are not at hand are left out.
        """
        _, board = self._compared(())
        names = _names(board)
        rows = [
            {"dataset": dataset, "algorithm": names[entry.name], **label}
            for dataset in board.scores.datasets
            for entry in board.entries
            if (trial := entry.trials.get(dataset)) and not trial.gap
            for label in per_label(trial.folds)
        ]
        if not rows:
            raise InputError("results for each label need the folds' records; run the study again")
        return _frame(rows, list(rows[0])).set_index(["dataset", "algorithm", "label"])

    @property
    def notes(self) -> list[str]:
        """What the report would say beside its tables, such as what was left out of the ranks."""
        return self._compared(())[0].notes

    def report(self, **options: Any) -> Path:
        """Write the tables, figures and page, print the verdict, and return the page's path.

        It takes the options of ``sence-bench report``, such as ``control="Ours"``,
        ``methods=[...]``, ``rename={...}`` or ``output="paper"``.
        """
        from sence_bench.report.terminal import show

        self._check_not_empty()
        chosen = ReportOptions.read(**options)
        if chosen.shipped not in (None, self._shipped):
            if self._shipped:
                raise InputError(f"these results stand beside {self._shipped} already")
            beside = Results(self._folds, self._stability, self._homes, shipped=chosen.shipped)
            return beside.report(**options)
        names = [*(home.resolve().name for home in self._homes), *filter(None, [self._shipped])]
        title, directory = " + ".join(dict.fromkeys(names)), Path(*self._homes[:1], "report")
        report = draw_report(self._folds, self._stability, chosen, directory, title, self._notes)
        show([], report.answer, report.notes, report.page)
        return report.page

    @property
    def _finished(self) -> list[Fold]:
        return [fold for fold in self._folds if "over_limit" not in fold]

    def _compared(self, metrics: Sequence[str]) -> tuple[Comparison, Scoreboard]:
        self._check_not_empty()
        return compare_folds(
            self._folds, self._stability, ReportOptions(metrics=metrics), self._notes
        )

    def _check_not_empty(self) -> None:
        if not self._folds:
            raise InputError("no fold has been fitted yet")


def load_results(*outputs: str | os.PathLike[str], shipped: str | None = None) -> Results:
    """The results in one or more output directories, or ``folds.csv`` files. Nothing is fitted.

    ``shipped`` adds results that come with the package: ``"core"``, ``"large"`` or
    ``"sence_paper"``. Only the data sets that both have are kept, and there the data, folds, tie
    rule and noise must be the same. With no output, it gives the shipped results alone.
    """
    paths = [Path(output).expanduser() for output in outputs]
    if not paths and shipped is None:
        raise InputError("name a directory that holds a folds.csv, or the shipped results to show")
    homes = [folds_file(path).parent for path in paths]
    return Results(read_with_limits(paths), read_stability(paths), homes, shipped=shipped)


def _names(board: Scoreboard) -> dict[str, str]:
    """Each entry's name in the DataFrames, by its name in the report."""
    counts = Counter(entry.algorithm for entry in board.entries)
    return {
        e.name: e.algorithm + e.name.removeprefix(e.title) * (counts[e.algorithm] > 1)
        for e in board.entries
    }


def _frame(rows: list[Any], columns: list[str]) -> "pd.DataFrame":
    import pandas as pd  # slow to import, and the report command does without it

    return pd.DataFrame(rows, columns=columns)
