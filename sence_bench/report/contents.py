"""Decide which tables and figures the results allow, and in what order they come."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import pandas as pd

from sence_bench._utils.errors import InputError
from sence_bench._utils.wording import counted, listed
from sence_bench.analysis.comparison import MOST_METHODS_DRAWN, Comparison
from sence_bench.analysis.options import ReportOptions
from sence_bench.analysis.ranking import Ranking
from sence_bench.report import labels, paper, significance_tables, study_tables, times
from sence_bench.report.cd_diagram import cd_figure
from sence_bench.report.drawing import Picture, picture, style, wrapped
from sence_bench.report.score_tables import score_tables
from sence_bench.report.sweeps import at_each_value, find_sweeps, sweep_figure, swept_settings
from sence_bench.report.table import Cell, Table, frame_to_csv

_MOST_SWEEPS = 6
_STABILITY = (
    "Each fold was fitted under several seeds. Agreement is the adjusted Rand index between two "
    "seeds' clusters, over all labels and both sides. Spread is a score's standard deviation "
    "between seeds, as a share of that of all its label's scores. Flips are the test predictions "
    "in which two seeds differ. The last measure is the standard deviation between seeds of the "
    "cross-validated average precision. All other sections show the first seed alone."
)


@dataclass(frozen=True)
class Section:
    title: str
    paragraphs: list[str] = field(default_factory=list)
    pictures: list[Picture] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    folded: list[Table] = field(default_factory=list)  # on the page, shown on request
    linked: list[Picture] = field(default_factory=list)  # on the page, only named
    files: dict[str, str] = field(default_factory=dict)  # further files in tables/, by name


def sections(comparison: Comparison, options: ReportOptions) -> list[Section]:
    is_study = not comparison.entries.empty  # stored results, and not just a table of scores
    # First, so that a bad --ranks-by is refused before anything is drawn.
    ranks_by = list(_ranks_by(comparison, options.ranks_by)) if is_study else []
    with style():
        scores = score_tables(comparison, options.methods_as == "columns", bool(options.methods))
        found = [Section("Scores", tables=scores), _tests(comparison), *_diagrams(comparison)]
        if is_study:
            entries = comparison.entries
            found = [
                *_stability(comparison),
                *found,
                *_sweeps(comparison, entries[entries["is_own"]] if options.shipped else entries),
                *ranks_by,
                *_labels(comparison),
                *_against_the_paper(comparison),
                _times(comparison),
                _making(comparison),
            ]
    return [
        replace(
            section,
            tables=[explained(table, comparison) for table in section.tables],
            folded=[explained(table, comparison) for table in section.folded],
        )
        for section in found
    ]


def explained(table: Table, comparison: Comparison) -> Table:
    """The table with the user's methods in bold, and a note for each mark that its names carry."""
    own = comparison.own_methods
    table = table.with_cells(lambda row: (Cell(c.text, True) if c.text in own else c for c in row))
    return replace(table, notes=table.notes + comparison.mark_notes(table.caption + table.text))


def _stability(comparison: Comparison) -> Iterator[Section]:
    if comparison.stability:
        tables = [
            replace(
                table,
                name=table.name.replace("scores", "stability"),
                caption=table.caption.replace("Results", "Stability between seeds", 1),
            )
            for table in score_tables(comparison.stability)
        ]
        yield Section("Stability", [_STABILITY], tables=tables)


def _tests(comparison: Comparison) -> Section:
    paragraphs = []
    if not any(ranking.friedman for ranking in comparison.rankings):
        paragraphs.append(
            "Friedman's test does not apply, nor do the post-hoc tests and critical-difference "
            f"diagrams that follow it: {comparison.rankings[0].why_no_friedman}."
        )
    control = comparison.control
    tables = [
        significance_tables.standings_table(comparison),
        significance_tables.differences_table(comparison, control) if control else None,
        significance_tables.friedman_table(comparison),
        significance_tables.rank_table(comparison),
        significance_tables.win_tie_loss_table(comparison),
    ]
    pairs = significance_tables.pairwise_tables(comparison)
    return Section("Tests", paragraphs, tables=list(filter(None, tables)), folded=pairs)


def _diagrams(comparison: Comparison) -> Iterator[Section]:
    rankings = [r for r in comparison.rankings if r.friedman]
    control, alpha, own = comparison.control, comparison.alpha, comparison.own_methods
    scale = "Average ranks; 1, on the left, is the best."

    def diagram(ranking: Ranking, name: str, centre: str | None) -> Picture:
        file = f"{name}_{_file_part(comparison, ranking.metric.name)}"
        return picture(cd_figure([ranking], centre, own), file, ranking.metric.title)

    if drawn := [ranking for ranking in rankings if control in ranking.methods]:
        text = (
            f"{scale} The bar reaches one critical difference (CD) to each side of {control}. "
            "Methods beyond it differ significantly from the control (Bonferroni–Dunn, at "
            f"{alpha:g})."
        )
        pictures = [diagram(ranking, "cd_control", control) for ranking in drawn]
        linked = []
        if len(drawn) > 1:
            linked.append(
                picture(cd_figure(drawn, control, own), "cd_control", "All in one figure")
            )
        yield Section(f"Against {control}", [text], pictures, linked=linked)
    if rankings:
        text = f"{scale} Methods that no bar joins differ significantly (Nemenyi, at {alpha:g})."
        yield Section("All against all", [text], [diagram(r, "cd_nemenyi", None) for r in rankings])


def _file_part(comparison: Comparison, metric: str) -> str:
    """A metric's part of a file name: its name if that is safe there, and else its number."""
    names = [metric.name for metric in comparison.metrics]
    is_plain = metric.isascii() and metric.isidentifier() and len(metric) < 40
    is_unique = sum(name.lower() == metric.lower() for name in names) == 1
    return metric.lower() if is_plain and is_unique else str(names.index(metric) + 1)


def _sweeps(comparison: Comparison, entries: pd.DataFrame) -> Iterator[Section]:
    sweeps = find_sweeps(entries) if len(entries) > 1 else []
    for number, sweep in enumerate(sweeps[:_MOST_SWEEPS], 1):
        name = f"sensitivity_{number}" if len(sweeps) > 1 else "sensitivity"
        # On one data set the metrics share a figure; otherwise each has its own.
        parts = {name: comparison.metrics}
        if len(comparison.datasets) > 1:
            parts = {f"{name}_{metric.name}": [metric] for metric in comparison.metrics}
        pictures = []
        for file, metrics in parts.items():
            if figure := sweep_figure(comparison, sweep, metrics):
                if len(sweep.series) == 1:  # several are named by the legend
                    figure.suptitle(wrapped(listed(sweep.series), 40))
                shown = listed((metric.in_sentence for metric in metrics), 3)
                pictures.append(picture(figure, file, f"{listed(sweep.series)}: {shown}"))
        text = "Means over the folds, with one standard deviation."
        if len(sweep.axes) == 2:
            text = (
                "Means over the folds. Lighter is better, and a star marks the best. The colours "
                "span at least one standard deviation over the folds, so that noise looks flat."
            )
        if len(sweeps) > _MOST_SWEEPS == number:
            text += f" There are {len(sweeps)} sweeps; the later ones are only in the tables."
        if pictures:
            yield Section(f"{listed(sweep.series)} over {listed(sweep.axes)}", [text], pictures)


def _ranks_by(comparison: Comparison, wanted: str | None) -> Iterator[Section]:
    """Ranks at each value of the key that was asked for, or else of the first swept setting."""
    for key in [wanted] if wanted else swept_settings(comparison.entries)[:1]:
        table = significance_tables.ranks_by_table(comparison, at_each_value(comparison, key))
        if table:
            yield Section(f"Ranks by {key}", tables=[table])
        elif wanted:
            raise InputError(f"nothing to rank by {key}: no two methods have results at one value")


def _labels(comparison: Comparison) -> Iterator[Section]:
    """Results for each label, except in a large sweep, whose records would take long to read."""
    if len(comparison.own_methods or comparison.methods) > MOST_METHODS_DRAWN:
        return
    results, problems = labels.label_results(comparison)
    by_dataset = results.groupby("dataset", sort=False)
    tables = []
    for number, (dataset, own) in enumerate(by_dataset, 1):
        name = f"labels_{number}" if len(by_dataset) > 1 else "labels"
        tables.append(
            labels.label_table(name, comparison.marked(dataset), own, comparison.decimals)
        )
    files = {"per_label.csv": frame_to_csv(results, "%.10g")} if tables else {}
    paragraphs = ["For the methods whose stored predictions are at hand.", *problems]
    if tables or problems:
        yield Section("Each label", paragraphs, folded=tables, files=files)


def _against_the_paper(comparison: Comparison) -> Iterator[Section]:
    matches = paper.match_published(comparison)
    if not matches.empty:
        summary = paper.summary_table(matches)
        cells = paper.cells_table(matches)
        pictures = [paper.distance_picture(matches)]
        yield Section("Against the paper", [paper.verdict(matches)], pictures, [summary], [cells])


def _times(comparison: Comparison) -> Section:
    figure = None if comparison.is_crowded else times.time_figure(comparison)
    caption = "Mean time per fold, on a logarithmic scale"
    text = "Wall-clock times, which depend on the machine and on what else ran on it."
    pictures = [picture(figure, "times", caption)] if figure else []
    return Section("Times", [text], pictures, folded=[times.time_table(comparison)])


def _making(comparison: Comparison) -> Section:
    paragraphs = [
        f"Everything here is computed from {counted(len(comparison.folds), 'row')} of folds.csv. A "
        "cell is the mean and sample standard deviation over the folds; results under different "
        "protocols are never averaged together."
    ]
    versions: dict[str, set[str]] = {}
    for own in comparison.folds["versions"]:
        for package, version in own.items():
            versions.setdefault(package, set()).add(str(version))
    if versions:
        software = (f"{name} {listed(sorted(versions[name]))}" for name in sorted(versions))
        paragraphs.append(f"Fitted with {', '.join(software)}.")
    tables = [study_tables.protocol_table(comparison), study_tables.dataset_table(comparison)]
    folded = [study_tables.method_table(comparison), study_tables.source_table(comparison)]
    return Section("How the numbers were made", paragraphs, tables=tables, folded=folded)
