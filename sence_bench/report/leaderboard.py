"""The leaderboard as one page, as Markdown and in the terminal."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from sence_bench._utils.wording import counted, listed
from sence_bench.analysis import statistics
from sence_bench.analysis.caveats import about_ours
from sence_bench.analysis.leaderboard import Leaderboard
from sence_bench.analysis.ranking import OK, Ranking
from sence_bench.report.answer import TOO_FEW, Answer, about_control, mean_rank
from sence_bench.report.drawing import Picture, picture, style
from sence_bench.report.files import picture_files, show, template, write_files
from sence_bench.report.score_tables import rank_cell
from sence_bench.report.significance_tables import (
    STANDING,
    STANDING_NOTES,
    differences_table,
    standing_cells,
)
from sence_bench.report.table import (
    Cell,
    Table,
    escape_markdown,
    line,
    p_value,
    to_markdown,
    untitled,
)
from sence_bench.report.times import OTHER_MACHINE, rank_and_time_figure, short_number
from sence_bench.results.columns import MEMORY, TIME
from sence_bench.results.shipped import TUNED_TIME, suite_limits

_PAGE = "leaderboard.html"
_FIGURE = "rank_and_time"


def publish(directory: Path, board: Leaderboard, inputs: Sequence[Path]) -> None:
    comparison = board.comparison
    lead = _answer(board)
    pictures = _pictures(board)
    tables = [_ranking_table(board), *_label_tables(board)]
    about = [_protocol(board), *about_ours(comparison.entries, board.suite)]
    notes = [note for note in comparison.notes if note not in about]
    reference = comparison.named_control or board.standings.index[0]
    page = template(_PAGE).render(
        suite=board.suite,
        answer=lead,
        about=about,
        tables=tables,
        notes=notes,
        pictures=pictures,
        data=_page_data(board, reference),
    )
    markdown = [
        f"# Leaderboard: {board.suite}",
        *map(escape_markdown, [f"{lead.headline} {lead.significance}", *about]),
        *(to_markdown(table).rstrip() for table in tables),
        *map(escape_markdown, notes),
        *(f"![Rank against time]({p.name}.png)\n\n{escape_markdown(p.caption)}" for p in pictures),
    ]
    if differences := differences_table(comparison, reference):
        markdown += ["## One against the others", to_markdown(differences).rstrip()]
    files = {_PAGE: page.encode(), "leaderboard.md": ("\n\n".join(markdown) + "\n").encode()}
    for figure in pictures:
        files |= picture_files(figure)
    earlier = [f for kind in ("png", "pdf") for f in directory.glob(f"{_FIGURE}_[0-9].{kind}")]
    write_files(directory, files, earlier, inputs)
    show([_narrow(table, board) for table in tables], lead, about + notes, directory / _PAGE)


def _answer(board: Leaderboard) -> Answer:
    """The opening verdict. The leader is not tested, since it was picked by these results."""
    standings, control = board.standings, board.comparison.named_control
    n_datasets = len(board.comparison.datasets)
    first = standings.index[standings["place"] == 1]
    sets = counted(n_datasets, "data set")
    if len(standings) == 1:
        return Answer(f"Only {first[0]} has results on {sets}.", "No test applies.")
    verb = "share" if len(first) > 1 else "has"
    headline = f"{listed(first)} {verb} the best mean rank of {len(standings)} methods on {sets}."
    if control:
        own = about_control(control, board.rankings, board.rankings)
        return Answer(headline, f"{own.headline} {own.significance}")
    if n_datasets < statistics.FEWEST_RESAMPLED:
        return Answer(headline, TOO_FEW)
    best, second = standings.index[:2]
    ranks = [mean_rank(standings, method) for method in (best, second)]
    return Answer(headline, f"{best} has {ranks[0]}; the next, {second}, has {ranks[1]}.")


def _protocol(board: Leaderboard) -> str:
    fold = board.comparison.folds.iloc[0]
    limits = suite_limits(board.suite)
    fitted = f", of which {fold['cv.first_folds']} is fitted" if fold["cv.first_folds"] else ""
    return (
        f"The protocol: each data set is cut into the same {fold['n_folds']} folds for all methods"
        f"{fitted}. Everything is fitted on the training fold, with the same settings on every "
        f"data set. A fold may take {limits[MEMORY]:g} GiB and {limits[TIME]:g} seconds on one "
        f"thread ({limits[TUNED_TIME]:g} for a tuned entry or the ensemble). A method that passes "
        "a limit ranks last on that data set."
    )


def _ranking_table(board: Leaderboard) -> Table:
    n_over = (board.comparison.status != OK).sum()
    machines = board.machines
    lines = [
        line(
            *_names(row),
            *standing_cells(row),
            *(rank_cell(ranking, row.Index) for ranking in board.rankings),
            str(n_over[row.Index]),
            _seconds(row, machines),
        )
        for row in board.standings.itertuples()
    ]
    titles = [ranking.metric.title for ranking in board.rankings]
    header = ["#", "Method", *STANDING, *titles, "Over limit", "Seconds to train"]
    notes = [*STANDING_NOTES, "Seconds: to train on one fold, as the median over the data sets."]
    if len(machines) > 1:
        notes.append(OTHER_MACHINE)
    if board.standings["seconds"].isna().any():
        notes.append(
            "A method has no time if it was imported, ran on several machines, or passed a limit "
            "on half of the sets."
        )
    notes += board.comparison.mark_notes(" ".join(board.comparison.methods))
    caption = "The average rank over the data sets on each metric, and their mean; 1 is the best."
    return Table("ranking", caption, header, untitled(lines), notes, n_text_columns=2)


def _label_tables(board: Leaderboard) -> list[Table]:
    rankings = board.other_rankings

    def cell(ranking: Ranking, method: str) -> Cell:
        if method not in ranking.average:
            return Cell("missing")
        return rank_cell(ranking, method) if len(ranking.methods) > 1 else Cell("–")

    rows = board.standings.itertuples()
    lines = [line(*_names(row), *(cell(r, row.Index) for r in rankings)) for row in rows]
    header = ["#", "Method", *(ranking.metric.title for ranking in rankings)]
    notes = [
        "Break-even F1 gives every method the same rule: its highest scores are predicted, as many "
        "as there are true labels. The other metrics judge a method's own predictions, and so also "
        "measure its threshold. A rank covers the methods and data sets that have that metric."
    ]
    caption = "Average ranks by predicted labels, which do not count in the mean rank."
    return [Table("labels", caption, header, untitled(lines), notes, 2)] if rankings else []


def _narrow(table: Table, board: Leaderboard) -> Table:
    """With short headings, for the terminal."""
    metrics = [m for m in board.comparison.metrics if m.abbreviation and m.title in table.header]
    short = {metric.title: metric.abbreviation for metric in metrics}
    key = [f"{abbreviation}: {title}." for title, abbreviation in short.items()]
    short |= {"Gap to the best": "Gap", "Over limit": "Over", "Seconds to train": "Seconds"}
    return replace(table, header=[short.get(t, t) for t in table.header], notes=key + table.notes)


def _names(row: Any) -> tuple[str, Cell]:
    return str(row.place), Cell(_label(row), bold=row.is_own)


def _label(row: Any) -> str:
    if row.is_own:
        return f"{row.Index} (yours)"
    return f"{row.Index} (ours)" if row.is_ours else row.Index


def _seconds(row: Any, machines: list[str]) -> str:
    if math.isnan(row.seconds):
        return "–"
    text = short_number(row.seconds)
    return text if row.machine == machines[0] else f"({text})"


def _page_data(board: Leaderboard, reference: str) -> dict[str, Any]:
    """What the page's script needs to rank any choice of data sets. Tables are methods by sets."""
    comparison, control = board.comparison, board.comparison.named_control
    domains = comparison.trials.groupby("dataset")["domain"].first()
    machines = {"": None} | {name: name != board.machines[0] for name in board.machines}

    def rows(table: pd.DataFrame, digits: int) -> list[list[float | None]]:
        return table.T.round(digits).astype(object).where(table.T.notna(), None).to_numpy().tolist()

    def p_values(ranking: Ranking) -> dict[str, str]:
        is_tested = control in ranking.methods and ranking.datasets
        tests = ranking.wilcoxon_against(str(control)) if is_tested else {}
        return {method: p_value(test.p) for (_, method), test in tests.items()}

    return {
        "datasets": [{"name": name, "domain": domains[name]} for name in comparison.datasets],
        "methods": [
            {
                "name": row.Index,
                "label": _label(row),
                "isOwn": row.is_own,
                "isTuned": row.is_tuned,
                "isTimedApart": machines[row.machine],
                "status": list(comparison.status[row.Index]),
            }
            for row in board.standings.loc[comparison.methods].itertuples()
        ],
        "metrics": [
            {
                "heading": ranking.metric.heading,
                "isGain": ranking.metric.higher_is_better,
                "orders": ranking in board.rankings,
                "means": rows(comparison.means[ranking.metric.name], 12),
                "stds": rows(comparison.stds[ranking.metric.name], 3),
                "pValues": list(map(p_values(ranking).get, comparison.methods)),
            }
            for ranking in [*board.rankings, *board.other_rankings]
        ],
        "seconds": rows(comparison.by_cell("fit_seconds"), 9),
        "reference": comparison.methods.index(reference),
        "isControl": bool(control),
        "nResamples": statistics.N_RESAMPLES,
        "fewestResampled": statistics.FEWEST_RESAMPLED,
    }


def _pictures(board: Leaderboard) -> list[Picture]:
    """A plot of rank against time for each machine that timed two or more methods."""
    pictures: list[Picture] = []
    for machine in board.machines:
        timed = board.standings[board.standings["machine"] == machine]
        caption = (
            f"On all the data sets, timed on {machine}. The line joins the methods that no faster "
            "one outranks. Times depend on what else the machine was doing."
        )
        if len(timed) > 1:
            with style():
                figure = rank_and_time_figure(timed, list(map(_label, timed.itertuples())))
                pictures.append(picture(figure, f"{_FIGURE}_{len(pictures) + 1}", caption))
    return pictures
