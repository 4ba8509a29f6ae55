"""The leaderboard as a table, as Markdown and as one page."""

import math
from dataclasses import replace
from pathlib import Path
from typing import Any

from sence_bench._utils.wording import counted, listed
from sence_bench.analysis.leaderboard import Leaderboard
from sence_bench.analysis.ranking import Ranking
from sence_bench.report.answer import Answer
from sence_bench.report.drawing import Picture, picture, style
from sence_bench.report.files import picture_files, template, write_files
from sence_bench.report.score_tables import rank_cell
from sence_bench.report.table import Cell, Table, escape_markdown, line, to_markdown, untitled
from sence_bench.report.times import rank_and_time_figure, short_number
from sence_bench.results.columns import MEMORY, TIME
from sence_bench.results.shipped import suite_limits

_PAGE = "leaderboard.html"
_FIGURE = "rank_and_time"


def write_leaderboard(directory: Path, leaderboard: Leaderboard) -> Path:
    """Returns the page's path."""
    table, lead = leaderboard_table(leaderboard), leaderboard_answer(leaderboard)
    pictures = _pictures(leaderboard)
    *lines, gaps = table.blocks[0].lines
    page = template(_PAGE).render(
        suite=leaderboard.suite,
        datasets=leaderboard.comparison.datasets,
        answer=lead,
        table=table,
        rows=list(zip(leaderboard.standings["is_own"], lines, strict=True)),
        gaps=gaps,
        notes=leaderboard.notes,
        pictures=pictures,
    )
    markdown = [
        f"# Leaderboard: {leaderboard.suite}",
        escape_markdown(f"{lead.headline} {lead.significance}"),
        to_markdown(table).rstrip(),
        *map(escape_markdown, leaderboard.notes),
        *(f"![Rank against time]({p.name}.png)\n\n{escape_markdown(p.caption)}" for p in pictures),
    ]
    files = {_PAGE: page.encode(), "leaderboard.md": ("\n\n".join(markdown) + "\n").encode()}
    for figure in pictures:
        files |= picture_files(figure)
    for suffix in ("png", "pdf"):  # an earlier leaderboard may have had more machines
        for file in directory.glob(f"{_FIGURE}_[0-9].{suffix}"):
            file.unlink()
    write_files(directory, files)
    return directory / _PAGE


def leaderboard_answer(leaderboard: Leaderboard) -> Answer:
    standings, rankings = leaderboard.standings, leaderboard.rankings
    sets = counted(len(leaderboard.comparison.datasets), "data set")
    first = standings.index[standings["place"] == 1]
    if len(standings) == 1:
        return Answer(f"Only {first[0]} has results on {sets}.", "No test applies.")
    verb = "share" if len(first) > 1 else "has"
    headline = f"{listed(first)} {verb} the best mean rank of {len(standings)} methods on {sets}."
    behind = {name: sum(r.is_behind_leader(name) for r in rankings) for name in standings.index}
    is_tested = any(ranking.friedman for ranking in rankings)
    if is_tested:
        n_level = list(behind.values()).count(0)
        sentences = [
            f"{n_level} of the {len(standings)} {'is' if n_level == 1 else 'are'} not "
            "significantly behind the leader on any metric."
        ]
    else:
        sentences = [f"Friedman's test does not apply: {rankings[0].why_no_friedman}."]
    for name, place in standings.loc[standings["is_own"], "place"].items():
        sentence = f"{name} is in place {place}"
        if is_tested:
            metrics = counted(len(rankings), "metric")
            sentence += f", and significantly behind on {behind[name] or 'none'} of {metrics}"
        sentences.append(f"{sentence}.")
    return Answer(headline, " ".join(sentences))


def leaderboard_table(leaderboard: Leaderboard, narrow: bool = False) -> Table:
    """A line for each method, then one of critical differences. ``narrow`` shortens the titles."""
    rankings, machines = leaderboard.rankings, leaderboard.machines
    lines = [
        line(
            str(row.place),
            Cell(_label(row), bold=row.is_own),
            f"{row.mean_rank:.2f}",
            *(_rank_cell(ranking, row.Index) for ranking in rankings),
            f"{row.wins:.0%}",
            str(len(leaderboard.passed_limits(row.Index))),
            _seconds(row, machines),
        )
        for row in leaderboard.standings.itertuples()
    ]
    gaps = (Cell(f"{r.nemenyi_cd:.2f}" if r.rejects else "–", mark="") for r in rankings)
    lines.append(line("", "Significant gap", "", *gaps, "", "", "", rule_above=True))
    metrics = [ranking.metric for ranking in rankings]
    titles = [metric.title for metric in metrics]
    header = ["#", "Method", "Mean rank", *titles, "Wins", "Over limit", "Seconds to train"]
    notes = _legend(leaderboard)
    if narrow:
        short = [metric.abbreviation or metric.title for metric in metrics]
        header = ["#", "Method", "Mean", *short, "Wins", "Over", "Seconds"]
        notes = [f"{m.abbreviation}: {m.title}." for m in metrics if m.abbreviation] + notes
    caption = "Average rank over the data sets for each metric; 1 is the best."
    return Table("leaderboard", caption, header, untitled(lines), notes, n_text_columns=2)


def _rank_cell(ranking: Ranking, method: str) -> Cell:
    return replace(rank_cell(ranking, method), mark="•" if ranking.is_behind_leader(method) else "")


def _label(row: Any) -> str:
    label = row.Index
    if row.chooses_settings:
        label += " §"
    if row.is_own:
        label += " (yours)"
    return label


def _seconds(row: Any, machines: list[str]) -> str:
    if math.isnan(row.seconds):
        return "–"
    text = short_number(row.seconds)
    return text if row.machine == machines[0] else f"({text})"


def _legend(leaderboard: Leaderboard) -> list[str]:
    standings, limits = leaderboard.standings, suite_limits(leaderboard.suite)
    notes = [
        "Two average ranks differ significantly if they are at least the last line's gap apart "
        f"(Nemenyi, at {leaderboard.comparison.alpha:g}; no gap unless Friedman's test finds a "
        "difference).",
        "• Significantly behind that metric's leader.",
        "Wins: the share of data sets and metrics on which a method is the best.",
        f"Over limit: the data sets on which a fold needed more than {limits[TIME]:g} seconds or "
        f"{limits[MEMORY]:g} GiB. The method ranks last there.",
        "Seconds: to train on one fold, as the median over the data sets.",
    ]
    if len(leaderboard.machines) > 1:
        notes.append("A time in parentheses is from another machine, and cannot be compared.")
    if standings["seconds"].isna().any():
        notes.append(
            "A method has no time if it was imported, ran on several machines, or passed a limit "
            "on half of the sets."
        )
    if standings["chooses_settings"].any():
        notes.append("§ Chooses settings on its training fold; that time counts.")
    over = []
    for method in standings.index:
        places = [f"{name} ({kind})" for name, kind in leaderboard.passed_limits(method).items()]
        if places:
            over.append(f"{method} on {listed(places, 20)}")
    if over:
        notes.append(f"Over a limit: {'; '.join(over)}.")
    return notes


def _pictures(leaderboard: Leaderboard) -> list[Picture]:
    """One for each machine. A single time is no comparison."""
    pictures: list[Picture] = []
    for machine in leaderboard.machines:
        timed = leaderboard.standings[leaderboard.standings["machine"] == machine]
        caption = (
            f"Timed on {machine}. The line joins the methods that no faster one outranks. "
            "Times depend on what else the machine was doing."
        )
        if len(timed) > 1:
            with style():
                figure = rank_and_time_figure(timed, list(map(_label, timed.itertuples())))
                pictures.append(picture(figure, f"{_FIGURE}_{len(pictures) + 1}", caption))
    return pictures
