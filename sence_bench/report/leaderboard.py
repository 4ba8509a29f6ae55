"""The leaderboard as a table, as Markdown and as one page."""

from pathlib import Path

from sence_bench._utils.wording import counted, listed
from sence_bench.analysis.leaderboard import Contender, Leaderboard, is_behind_leader
from sence_bench.report.answer import Answer
from sence_bench.report.drawing import Picture, picture, style
from sence_bench.report.files import picture_files, template, write_files
from sence_bench.report.plain_text import escape_markdown, to_markdown
from sence_bench.report.rank_and_time import rank_and_time_figure
from sence_bench.report.table import Cell, Table, line, untitled
from sence_bench.report.times import short_number

_PAGE = "leaderboard.html"
_FIGURE = "rank_and_time"
_SHORT_TITLES = {
    **{"hamming_loss": "HL", "ranking_loss": "RL", "one_error": "OE", "coverage": "Cov"},
    **{"average_precision": "AP", "macro_auc": "AUC", "macro_f1": "MaF1", "micro_f1": "MiF1"},
}


def write_leaderboard(directory: Path, leaderboard: Leaderboard) -> Path:
    """Returns the page's path."""
    table, lead = leaderboard_table(leaderboard), leaderboard_answer(leaderboard)
    pictures = _pictures(leaderboard)
    *lines, gaps = table.blocks[0].lines
    page = template(_PAGE).render(
        suite=leaderboard.suite.name,
        datasets=leaderboard.datasets,
        answer=lead,
        table=table,
        rows=list(zip(leaderboard.contenders, lines, strict=True)),
        gaps=gaps,
        notes=leaderboard.notes,
        pictures=pictures,
    )
    markdown = [
        f"# Leaderboard: {leaderboard.suite.name}",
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
    contenders, rankings = leaderboard.contenders, leaderboard.rankings
    sets = counted(len(leaderboard.datasets), "data set")
    if len(contenders) == 1:
        return Answer(f"Only {contenders[0].name} has results on {sets}.", "No test applies.")
    first = [contender.name for contender in contenders if contender.place == 1]
    verb = "share" if first[1:] else "has"
    headline = f"{listed(first)} {verb} the best mean rank of {len(contenders)} methods on {sets}."
    behind = {c.name: sum(is_behind_leader(r, c.name) for r in rankings) for c in contenders}
    if is_tested := any(ranking.friedman for ranking in rankings):
        level = [name for name, count in behind.items() if not count]
        sentences = [
            f"{len(level)} of the {len(contenders)} {'is' if len(level) == 1 else 'are'} not "
            "significantly behind the leader on any metric."
        ]
    else:
        sentences = [f"Friedman's test does not apply: {rankings[0].why_no_friedman}."]
    for own in (contender for contender in contenders if contender.is_own):
        verdict = (
            f", and significantly behind on {behind[own.name] or 'none'} of "
            f"{counted(len(rankings), 'metric')}"
        )
        sentences.append(f"{own.name} is in place {own.place}{verdict * is_tested}.")
    return Answer(headline, " ".join(sentences))


def leaderboard_table(leaderboard: Leaderboard, narrow: bool = False) -> Table:
    """A line for each method, then one of critical differences. ``narrow`` shortens the titles."""
    rankings, machines = leaderboard.rankings, leaderboard.machines
    lines = [
        line(
            str(contender.place),
            Cell(_label(contender), bold=contender.is_own),
            f"{contender.mean_rank:.2f}",
            *(
                Cell(
                    f"{r.average[contender.name]:.2f}",
                    bold=contender.name in r.leaders,
                    mark="•" * is_behind_leader(r, contender.name),
                )
                for r in rankings
            ),
            f"{contender.wins:.0%}",
            str(len(contender.limits)),
            _seconds(contender, machines),
        )
        for contender in leaderboard.contenders
    ]
    gaps = (Cell(f"{r.nemenyi_cd:.2f}" if r.rejects else "–", mark="") for r in rankings)
    lines.append(line("", "Significant gap", "", *gaps, "", "", "", rule_above=True))
    titles = [ranking.metric.title for ranking in rankings]
    header = ["#", "Method", "Mean rank", *titles, "Wins", "Over limit", "Seconds to train"]
    notes = _legend(leaderboard)
    if narrow:
        short = [_SHORT_TITLES.get(r.metric.name, r.metric.title) for r in rankings]
        header = ["#", "Method", "Mean", *short, "Wins", "Over", "Seconds"]
        notes = [f"{a}: {b}." for a, b in zip(short, titles, strict=True) if a != b] + notes
    caption = "Average rank over the data sets for each metric; 1 is the best."
    return Table("leaderboard", caption, header, untitled(lines), notes, n_text_columns=2)


def _label(contender: Contender) -> str:
    return contender.name + " §" * contender.chooses_settings + " (yours)" * contender.is_own


def _seconds(contender: Contender, machines: list[str]) -> str:
    if contender.seconds is None:
        return "–"
    text = short_number(contender.seconds)
    return text if contender.machine == machines[0] else f"({text})"


def _legend(leaderboard: Leaderboard) -> list[str]:
    suite, contenders = leaderboard.suite, leaderboard.contenders
    notes = [
        "Two average ranks differ significantly if they are at least the last line's gap apart "
        f"(Nemenyi, at {leaderboard.rankings[0].alpha:g}; no gap unless Friedman's test finds a "
        "difference).",
        "• Significantly behind that metric's leader.",
        "Wins: the share of data sets and metrics on which a method is the best.",
        f"Over limit: the data sets on which a fold needed more than {suite.seconds:g} seconds or "
        f"{suite.gib:g} GiB. The method ranks last there.",
        "Seconds: to train on one fold, as the median over the data sets.",
    ]
    if leaderboard.machines[1:]:
        notes.append("A time in parentheses is from another machine, and cannot be compared.")
    if any(contender.seconds is None for contender in contenders):
        notes.append(
            "A method has no time if it was imported, ran on several machines, or passed a limit "
            "on half of the sets."
        )
    if any(contender.chooses_settings for contender in contenders):
        notes.append("§ Chooses settings on its training fold; that time counts.")
    over = [
        f"{c.name} on {listed((f'{name} ({kind})' for name, kind in c.limits.items()), 20)}"
        for c in contenders
        if c.limits
    ]
    return notes + [f"Over a limit: {'; '.join(over)}."] * bool(over)


def _pictures(leaderboard: Leaderboard) -> list[Picture]:
    """One for each machine. A single time is no comparison."""
    pictures: list[Picture] = []
    for machine in leaderboard.machines:
        timed = [contender for contender in leaderboard.contenders if contender.machine == machine]
        caption = (
            f"Timed on {machine}. The line joins the methods that no faster one outranks. "
            "Times depend on what else the machine was doing."
        )
        if timed[1:]:
            with style():
                figure = rank_and_time_figure(timed, list(map(_label, timed)))
                pictures.append(picture(figure, f"{_FIGURE}_{len(pictures) + 1}", caption))
    return pictures
