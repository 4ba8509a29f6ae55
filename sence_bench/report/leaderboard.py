"""The leaderboard as one page, as Markdown, as LaTeX and in the terminal."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from sence_bench._utils.wording import counted, listed
from sence_bench.analysis import statistics
from sence_bench.analysis.caveats import about_ours
from sence_bench.analysis.leaderboard import OF_LABELS, Leaderboard
from sence_bench.analysis.ranking import OK, Ranking
from sence_bench.report.answer import TOO_FEW, Answer, about_control, mean_rank
from sence_bench.report.drawing import Picture, picture, style
from sence_bench.report.files import picture_files, show, template, write_files
from sence_bench.report.latex import to_latex
from sence_bench.report.score_tables import rank_cell
from sence_bench.report.significance_tables import (
    STANDING,
    STANDING_NOTES,
    differences_table,
    standing_cells,
)
from sence_bench.report.table import (
    Block,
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
from sence_bench.results.shipped import TUNED_TIME, studies_in, suite_limits

Naming = Callable[[Any], str]  # from a row of the standings to the method's name in a table

_PAGE = "leaderboard.html"
_FIGURE = "rank_and_time"
_TABLES = ("ranking", "others", "differences")
_SECONDS = "Median seconds"
# These notes bear on the whole ranking, so they stand above it and not with the others.
_OPENING_WARNINGS = ("Warning: the pooled suites", "Warning: the times")
_MARKS = {1: "•", 0: "", -1: "∘"}  # by the sign of a significant difference


def publish(directory: Path, board: Leaderboard, inputs: Sequence[Path], text_width: int) -> None:
    comparison = board.comparison
    lead = _answer(board)
    figure = _picture(board)
    tables = _rank_tables(board, _label)
    reference = comparison.named_control or board.standings.index[0]
    duels = _duels_tables(board, reference)
    warnings = [note for note in comparison.notes if note.startswith(_OPENING_WARNINGS)]
    about = [*warnings, _protocol(board), *about_ours(comparison.entries, board.suite)]
    notes = [note for note in comparison.notes if note not in about]
    title = f"Leaderboard: {listed(studies_in(board.suite))}"

    files = {}
    facts = [warning.partition(". ")[0] + "." for warning in warnings]
    # In a user's paper, a reader would take "(ours)" for the authors' own method.
    for table in [*_rank_tables(board, lambda row: row.Index), *duels]:
        named = replace(table, name=f"leaderboard_{table.name}", notes=table.notes + facts)
        files[f"{named.name}.tex"] = to_latex(named, text_width).encode()
    if figure:
        files |= picture_files(figure)
    page = template(_PAGE).render(
        title=title,
        answer=lead,
        about=about,
        tables=tables,
        notes=notes,
        picture=figure,
        files=list(files),
        data=_page_data(board, reference),
    )
    files[_PAGE] = page.encode()

    markdown = [f"# {title}", escape_markdown(f"{lead.headline} {lead.significance}")]
    markdown += map(escape_markdown, about)
    markdown += [to_markdown(table).rstrip() for table in tables]
    markdown += map(escape_markdown, notes)
    if figure:
        markdown += [f"![Rank against time]({_FIGURE}.png)", escape_markdown(figure.caption)]
    for table in duels:
        markdown += ["## One against the others", to_markdown(table).rstrip()]
    files["leaderboard.md"] = ("\n\n".join(markdown) + "\n").encode()

    write_files(directory, files, _earlier_files(directory), inputs)
    show([_narrow(table, board) for table in tables], lead, about + notes, directory / _PAGE)


def _earlier_files(directory: Path) -> list[Path]:
    """The files of an earlier leaderboard that this one may not write again."""
    patterns = [f"leaderboard_{name}.tex" for name in _TABLES]
    patterns += [
        f"{_FIGURE}{number}.{kind}" for number in ("", "_[0-9]") for kind in ("png", "pdf")
    ]
    return [file for pattern in patterns for file in directory.glob(pattern)]


def _answer(board: Leaderboard) -> Answer:
    """The opening verdict. The leader is not tested, since it was picked by these results."""
    standings = board.standings
    control = board.comparison.named_control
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
    trials = board.comparison.trials
    limits = suite_limits(board.suite)
    counts = " or ".join(map(str, sorted(set(trials["n_folds"]))))
    n_fitted = trials["cv.first_folds"].dropna()
    fitted = ""
    if not n_fitted.empty:
        where = "" if len(n_fitted) == len(trials) else " on some data sets"
        fitted = f", of which only {n_fitted.iloc[0]} is fitted{where}"
    return (
        f"The protocol: each data set is cut into the same {counts} folds for all methods"
        f"{fitted}. Everything is fitted on the training fold, with the same settings on every "
        f"data set. A fold may take {limits[MEMORY]:g} GiB and {limits[TIME]:g} seconds on one "
        f"thread ({limits[TUNED_TIME]:g} for a tuned entry or the ensemble). A method that passes "
        "a limit ranks last on that data set."
    )


def _rank_tables(board: Leaderboard, name: Naming) -> list[Table]:
    others = [_others_table(board, name)] if board.other_rankings else []
    return [_ranking_table(board, name), *others]


def _ranking_table(board: Leaderboard, name: Naming) -> Table:
    standings = board.standings
    n_over = (board.comparison.status != OK).sum()
    lines = [
        line(
            str(row.place),
            Cell(name(row), bold=row.is_own),
            *standing_cells(row),
            *(rank_cell(ranking, row.Index) for ranking in board.rankings),
            str(n_over[row.Index]),
            _seconds(row),
        )
        for row in standings.itertuples()
    ]
    titles = [ranking.metric.title for ranking in board.rankings]
    header = ["#", "Method", *STANDING, *titles, "Over limit", _SECONDS]
    notes = [
        *STANDING_NOTES,
        "Over limit: the data sets on which it ran out of time or memory.",
        f"{_SECONDS}: the time to train on one fold, as the median over the data sets.",
    ]
    if standings.dropna(subset="seconds")["is_timed_apart"].any():
        notes.append(OTHER_MACHINE)
    if standings["seconds"].isna().any():
        notes.append(
            "A method has no time if it was imported, or passed a limit on half of the data sets."
        )
    notes += board.comparison.mark_notes(" ".join(board.comparison.methods))
    caption = "The average rank over the data sets on each metric, and their mean; 1 is the best."
    return Table("ranking", caption, header, untitled(lines), notes, n_text_columns=2)


def _others_table(board: Leaderboard, name: Naming) -> Table:
    """The metrics of predicted labels, and any chosen metric that only some methods have."""
    rankings = board.other_rankings

    def cell(ranking: Ranking, method: str) -> Cell:
        if method not in ranking.average:
            return Cell("missing")
        return rank_cell(ranking, method) if len(ranking.methods) > 1 else Cell("–")

    lines = []
    for row in board.standings.itertuples():
        ranks = [cell(ranking, row.Index) for ranking in rankings]
        lines.append(line(str(row.place), Cell(name(row), bold=row.is_own), *ranks))
    header = ["#", "Method", *(ranking.metric.title for ranking in rankings)]
    metrics = {ranking.metric.name for ranking in rankings}
    notes = []
    if metrics.intersection(OF_LABELS):
        notes.append("Hamming loss and F1 of a method's predictions also measure its threshold.")
    if any(metric.endswith("_break_even") for metric in metrics):
        notes.append(
            "Break-even F1 gives every method the same rule: its highest scores are predicted, as "
            "many as there are true labels."
        )
    notes.append("A rank covers the methods and data sets that have that metric.")
    caption = "Average ranks on other metrics, which do not count in the mean rank."
    return Table("others", caption, header, untitled(lines), notes, n_text_columns=2)


def _duels_tables(board: Leaderboard, method: str) -> list[Table]:
    """One method against each other, if there is any other.

    A control has Wilcoxon's tests. The leader was picked by these results, so it gets Nemenyi's,
    which holds for all pairs at once.
    """
    comparison = board.comparison
    table = differences_table(comparison, method)
    if table is None:
        return []
    if comparison.named_control:
        return [table]
    rankings = {ranking.metric.heading: ranking for ranking in comparison.rankings}
    blocks = []
    for block in table.blocks:
        ranking = rankings[block.title]
        lines = []
        for own in block.lines:
            other = own.cells[0].text
            sign = ranking.beyond(method, other, _critical_lead(ranking) or math.inf)
            lead = round(ranking.lead(method, other), 9) + 0  # adding 0 turns −0 into 0
            lines.append(line(*own.cells, Cell(f"{lead:+.2f}", bool(sign), _MARKS[sign])))
        blocks.append(Block(block.title, lines))
    note = (
        f"Lead in rank: by how much the average rank of {method} is better. •/∘: it is "
        f"significantly better/worse, at {comparison.alpha:g}, by Nemenyi's test of all pairs."
    )
    header = [*table.header, "Lead in rank"]
    return [replace(table, header=header, blocks=blocks, notes=[*table.notes, note])]


def _critical_lead(ranking: Ranking) -> float | None:
    """The least lead in average rank that is significant; None if Friedman's test finds nothing."""
    return ranking.nemenyi_cd if ranking.rejects else None


def _narrow(table: Table, board: Leaderboard) -> Table:
    """With short headings, for the terminal."""
    metrics = [m for m in board.comparison.metrics if m.abbreviation and m.title in table.header]
    short = {metric.title: metric.abbreviation for metric in metrics}
    key = [f"{abbreviation}: {title}." for title, abbreviation in short.items()]
    short |= {"Gap to the best": "Gap", "Over limit": "Over", _SECONDS: "Median s"}
    return replace(table, header=[short.get(t, t) for t in table.header], notes=key + table.notes)


def _label(row: Any) -> str:
    if row.is_own:
        return f"{row.Index} (yours)"
    return f"{row.Index} (ours)" if row.is_ours else row.Index


def _seconds(row: Any) -> str:
    if math.isnan(row.seconds):
        return "–"
    text = short_number(row.seconds)
    return f"({text})" if row.is_timed_apart else text


def _page_data(board: Leaderboard, reference: str) -> dict[str, Any]:
    """What the page's script needs to rank any choice of data sets. Tables are methods by sets."""
    comparison = board.comparison
    control = comparison.named_control
    domains = comparison.trials.groupby("dataset")["domain"].first()

    def rows(table: pd.DataFrame, digits: int) -> list[list[float | None]]:
        return table.T.round(digits).astype(object).where(table.T.notna(), None).to_numpy().tolist()

    def control_tests(ranking: Ranking) -> list[dict[str, Any] | None]:
        tests = ranking.wilcoxon_against(str(control)) if control in ranking.methods else {}
        by_rival = {pair[1]: {"p": p_value(t.p), "sign": int(t.sign)} for pair, t in tests.items()}
        return [by_rival.get(method) for method in comparison.methods]

    return {
        "datasets": [{"name": name, "domain": domains[name]} for name in comparison.datasets],
        "methods": [
            {
                "name": row.Index,
                "label": _label(row),
                "isOwn": row.is_own,
                "isTuned": row.is_tuned,
                "isTimedApart": row.is_timed_apart,
                "status": list(comparison.status[row.Index]),
            }
            for row in board.standings.loc[comparison.methods].itertuples()
        ],
        "metrics": [
            {
                "name": ranking.metric.name,
                "heading": ranking.metric.heading,
                "isGain": ranking.metric.higher_is_better,
                "orders": ranking in board.rankings,
                "means": rows(comparison.means[ranking.metric.name], 12),
                "stds": rows(comparison.stds[ranking.metric.name], 3),
                "controlTests": control_tests(ranking),
                "criticalLead": _critical_lead(ranking),
            }
            for ranking in [*board.rankings, *board.other_rankings]
        ],
        "seconds": rows(comparison.by_cell("fit_seconds"), 9),
        "reference": comparison.methods.index(reference),
        "isControl": bool(control),
        "alpha": f"{comparison.alpha:g}",
        "nResamples": statistics.N_RESAMPLES,
        "fewestResampled": statistics.FEWEST_RESAMPLED,
    }


def _picture(board: Leaderboard) -> Picture | None:
    """The plot of rank against time, if two or more methods have a time."""
    if board.standings["seconds"].count() < 2:
        return None
    caption = (
        f"On all the data sets. Circles were timed on {board.machine or 'one machine'}, and the "
        "line joins those that no faster one outranks. Times depend on what else the machine was "
        "doing."
    )
    with style():
        return picture(rank_and_time_figure(board.standings), _FIGURE, caption)
