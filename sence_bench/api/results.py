"""Stored or fresh results, as DataFrames and as a report."""

import os
import warnings
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from sence_bench._utils.errors import InputError
from sence_bench._utils.wording import counted
from sence_bench.analysis.caveats import machine_notes
from sence_bench.analysis.comparison import Comparison
from sence_bench.analysis.options import ReportOptions
from sence_bench.analysis.ranking import standings
from sence_bench.analysis.study import compare_folds
from sence_bench.api.predictions import out_of_fold_frame, the_one
from sence_bench.report.labels import record_results
from sence_bench.results.columns import FOLD_COLUMNS
from sence_bench.results.folds_file import (
    FoldRow,
    columns_in_use,
    folds_file,
    read_folds,
    read_stability,
)
from sence_bench.results.shipped import with_shipped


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
        folds: Sequence[FoldRow],
        stability: Sequence[FoldRow],
        homes: Sequence[Path],
        failures: Mapping[str, str] | None = None,
        shipped: str | Sequence[str] | None = None,
        indexes: Mapping[str, pd.Index] | None = None,
    ) -> None:
        self._indexes = dict(indexes or {})  # of the Datasets that were passed, by their hash
        self._stability = stability
        self._homes = homes
        self._shipped = ReportOptions.read(shipped=shipped).shipped
        self._folds = list(folds)
        self._notes: list[str] = []
        if self._shipped is not None:
            self._folds, self._notes = with_shipped(folds, self._shipped)
        self.failures = dict(failures or {})

    def __repr__(self) -> str:
        nouns = {"algorithm": "algorithm", "dataset": "data set"}
        sizes = [counted(len({f[name] for f in self._folds}), noun) for name, noun in nouns.items()]
        return f"<Results of {' on '.join(sizes)}: {counted(len(self._finished), 'fold')}>"

    @cached_property
    def folds(self) -> pd.DataFrame:
        """``folds.csv``: one row for each fold. Changing it changes nothing else."""
        folds = self._finished
        columns = [
            name for name in columns_in_use(folds) if name not in ("from", "is_own", "is_new")
        ]
        rows = [[_as_in_file(name, fold.get(name)) for name in columns] for fold in folds]
        frame = pd.DataFrame(rows, columns=columns)
        for name in set(columns) - set(FOLD_COLUMNS):  # such as a later release's metric
            with suppress(ValueError):
                frame[name] = frame[name].replace("", None).astype(float)
        return frame

    def means(self, metrics: Sequence[str] = ()) -> pd.DataFrame:
        """The mean over the folds: data sets and methods by metrics. NaN where unfinished."""
        comparison = self._compared(ReportOptions(metrics=metrics))
        status = comparison.status
        cells = pd.MultiIndex.from_product([status.index, status.columns])
        columns = {name: means.to_numpy(float).ravel() for name, means in comparison.means.items()}
        frame = pd.DataFrame(columns, cells)[status.to_numpy().ravel() != "not run"]
        return frame.rename(index=_names(comparison), level=1).rename_axis(["dataset", "algorithm"])

    def ranks(self, metrics: Sequence[str] = ()) -> pd.DataFrame:
        """The average rank, where 1 is the best: methods by metrics, the best method first.

        As in the report and the leaderboard, the order is by the metrics that need no threshold,
        and a method ranks last on a data set where it ran out of time or memory. A data set on
        which a method is unfinished is left out. Where the noise or the share of training rows
        was swept, the methods are ranked within each value, and listed one value after another.
        """
        comparison = self._compared(ReportOptions(metrics=metrics))
        for note in machine_notes(comparison):
            warnings.warn(note.text.removeprefix("Warning: "), stacklevel=2)
        frame = pd.concat([_ranks(comparison, condition) for condition in comparison.parts])
        return frame.rename(index=_names(comparison)).rename_axis("algorithm")

    def per_label(self) -> pd.DataFrame:
        """Each label's positives, AUC, average precision, precision, recall and F1, by method.

        They come from the folds' records, so methods whose records are not at hand are left out.
        """
        comparison = self._compared(ReportOptions())
        frame, _, problems = record_results(comparison)
        if problems:
            raise InputError(problems[0])
        if frame.empty:
            raise InputError("results for each label need the folds' records; run the study again")
        frame["algorithm"] = frame.pop("method").map(_names(comparison))
        return frame.set_index(["dataset", "algorithm", "label"])

    def predictions(
        self, algorithm: str | None = None, dataset: str | None = None, kind: str = "probabilities"
    ) -> pd.DataFrame:
        """Each row's outputs from the fold that tested it, with the input's index.

        ``kind`` is "probabilities", "scores" or "labels". Over repeats the first two are averaged,
        and a label counts if most repeats predict it. A row that was never tested is NaN.
        ``algorithm`` and ``dataset`` may be left out if there is only one.
        """
        comparison = self._compared(ReportOptions())
        folds = comparison.folds[comparison.folds["over_limit"].isna()]
        names = folds["method"].map(_names(comparison))
        folds = folds[names == the_one("algorithm", algorithm, names)]
        folds = folds[folds["dataset"] == the_one("dataset", dataset, folds["dataset"])]
        rows = folds.to_dict("records")
        return out_of_fold_frame(rows, kind, self._indexes.get(rows[0]["data_hash"]))

    @property
    def notes(self) -> list[str]:
        """What the report would say beside its tables, such as what was left out of the ranks."""
        return self._compared(ReportOptions()).page_notes

    def report(self, **options: Any) -> Path:
        """Write the tables, figures and page, print the verdict, and return the page's path.

        It takes the options of ``sence-bench report``, such as ``control="Ours"``,
        ``methods=[...]``, ``rename={...}`` or ``output="paper"``.
        """
        chosen = ReportOptions.read(**options)
        if self._folds and chosen.shipped not in (None, self._shipped):
            if self._shipped:
                raise InputError(f"these results already include the shipped {self._shipped}")
            beside = Results(self._folds, self._stability, self._homes, shipped=chosen.shipped)
            return beside.report(**options)
        chosen = replace(chosen, shipped=self._shipped)
        comparison = self._compared(chosen)

        # Matplotlib is slow to import, and neither bad input nor the DataFrames should wait for it.
        from sence_bench.report.files import show, write_report

        names = [*(home.resolve().name for home in self._homes), *filter(None, [self._shipped])]
        directory = chosen.output or Path(*self._homes[:1], "report")
        inputs = {fold["from"] for fold in self._folds} | {options.get("options")}
        title = " + ".join(dict.fromkeys(names))
        files = [Path(p) for p in inputs if p]
        answer = write_report(directory, title, comparison, files, chosen)
        show([], answer, comparison.page_notes, directory / "index.html")
        return directory / "index.html"

    @property
    def _finished(self) -> list[FoldRow]:
        return [fold for fold in self._folds if "over_limit" not in fold]

    def _compared(self, options: ReportOptions) -> Comparison:
        if not self._folds:
            raise InputError("no fold has been fitted yet")
        options = replace(options, shipped=self._shipped)
        return compare_folds(self._folds, self._stability, options, self._notes)


def load_results(
    *outputs: str | os.PathLike[str], shipped: str | Sequence[str] | None = None
) -> Results:
    """The results in one or more output directories, or ``folds.csv`` files. Nothing is fitted.

    ``shipped`` adds results that come with the package: a suite or study, such as ``"core"`` or
    ``"noise"``, or a list of suites to pool. Only the data sets that both have are kept, and there
    the data, folds and tie rule must be the same. With no output, it gives the shipped ones alone.
    """
    paths = [Path(output).expanduser() for output in outputs]
    if not paths and not shipped:
        raise InputError("name a directory that holds a folds.csv, or the shipped results to show")
    homes = [folds_file(path).parent for path in paths]
    return Results(read_folds(paths), read_stability(paths), homes, shipped=shipped)


def _ranks(comparison: Comparison, condition: str) -> pd.DataFrame:
    """The average ranks under one training condition, by the methods' full names."""
    part = comparison.parts[condition]
    averages = {ranking.metric.name: ranking.average for ranking in part.rankings}
    frame = pd.DataFrame(averages, part.methods, dtype=float)
    order = standings(part.main_rankings or part.rankings)["mean"]
    frame = frame.loc[order.reindex(frame.index).sort_values(kind="stable").index]
    if not condition:
        return frame
    trials = comparison.trials[comparison.trials["condition"] == condition]
    short_names = comparison.entries.loc[trials["method"].unique(), "short_name"]
    short_names = short_names.sort_values(key=frame.index.get_indexer, kind="stable")
    return frame.loc[short_names].set_axis(short_names.index)


def _names(comparison: Comparison) -> dict[str, str]:
    """Each method's name in the DataFrames, by its name in the report."""
    entries = comparison.entries
    names = entries["algorithm"].to_dict()
    for entry in entries[entries.duplicated("algorithm", keep=False)].itertuples():
        names[entry.method] += entry.method.removeprefix(entry.title)
    return names


def _as_in_file(column: str, value: Any) -> Any:
    """JSON stays text in a DataFrame, so that rows can be grouped by it."""
    return FOLD_COLUMNS[column].write(value) if isinstance(value, dict | list) else value
