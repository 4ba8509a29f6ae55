"""Decide which tables and figures the results allow, and in what order they come."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial

import pandas as pd

from sence_bench._utils.errors import InputError
from sence_bench._utils.wording import counted, listed
from sence_bench.analysis import bands
from sence_bench.analysis.comparison import MOST_METHODS_DRAWN, Comparison
from sence_bench.analysis.conditions import CONDITION_KEYS
from sence_bench.analysis.curves import Curve, find_curves
from sence_bench.analysis.options import ReportOptions
from sence_bench.analysis.ranking import Ranking
from sence_bench.analysis.statistics import FEWEST_RESAMPLED
from sence_bench.report import labels, paper, significance_tables, study_tables, times
from sence_bench.report.cd_diagram import cd_figure
from sence_bench.report.curves import Panel, curve_figure
from sence_bench.report.drawing import Picture, pdf_picture, picture, style, wrapped
from sence_bench.report.gaps import gap_figure
from sence_bench.report.reliability import FEWEST_PAIRS, reliability_figure
from sence_bench.report.score_tables import score_tables
from sence_bench.report.sweeps import (
    Sweep,
    at_each_value,
    check_can_rank_by,
    find_sweeps,
    sweep_figure,
    swept_settings,
)
from sence_bench.report.table import Cell, Table, frame_to_csv, stacked

_MOST_SWEEPS = 6
_OVER_FOLDS = "Means over the folds, with their 95% t-intervals. One fold has no interval."
_OVER_DATASETS = (
    "Means over the data sets that have every point, with 95% t-intervals. Each data set is first "
    "centred on its own mean, so that an interval leaves out how hard the data sets are. The "
    "figures of each data set have intervals over its folds."
)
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
    with style():
        # First, so that a bad --ranks-by is refused before anything is drawn.
        ranks_by = list(_ranks_by(comparison, options.ranks_by)) if is_study else []
        found = [_scores(comparison, options), _tests(comparison), *_diagrams(comparison)]
        if is_study:
            entries = comparison.entries
            swept = entries[entries["is_own"]] if options.shipped else entries
            curves = find_curves(comparison)
            sweeps = find_sweeps(swept) if len(swept) > 1 else []
            names = _numbered("sensitivity", len(curves) + len(sweeps))
            curve_sections = [
                section
                for curve, name in zip(curves, names, strict=False)
                for section in _curves(comparison, curve, name)
            ]
            found = [
                *_stability(comparison),
                *curve_sections,
                *found,
                *_sweeps(comparison, sweeps, names[len(curves) :]),
                *ranks_by,
                *_from_records(comparison, options.labels),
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
    own = comparison.own_names
    table = table.with_cells(lambda row: (Cell(c.text, True) if c.text in own else c for c in row))
    return replace(table, notes=table.notes + comparison.mark_notes(table.caption + table.text))


def _of_each(
    comparison: Comparison, make: Callable[[Comparison], Iterable[Table | None]]
) -> list[Table]:
    """The tables that ``make`` gives, with blocks for each training condition."""
    parts = comparison.parts
    return stacked({name: list(filter(None, make(part))) for name, part in parts.items()})


def _numbered(name: str, n: int) -> list[str]:
    return [name] if n == 1 else [f"{name}_{number}" for number in range(1, n + 1)]


def _stability(comparison: Comparison) -> Iterator[Section]:
    scores = _of_each(comparison, lambda p: score_tables(p.stability) if p.stability else [])
    tables = [
        replace(
            table,
            name=table.name.replace("scores", "stability"),
            caption=table.caption.replace("Results", "Stability between seeds", 1),
        )
        for table in scores
    ]
    if tables:
        yield Section("Stability", [_STABILITY], tables=tables)


def _scores(comparison: Comparison, options: ReportOptions) -> Section:
    as_columns = options.methods_as == "columns"
    keep_order = bool(options.methods)
    tables = _of_each(comparison, lambda part: score_tables(part, as_columns, keep_order))
    return Section("Scores", tables=tables)


def _tests(comparison: Comparison) -> Section:
    rankings = [ranking for part in comparison.parts.values() for ranking in part.rankings]
    paragraphs = []
    if not any(ranking.friedman for ranking in rankings):
        paragraphs.append(
            "Friedman's test does not apply, nor do the post-hoc tests and critical-difference "
            f"diagrams that follow it: {rankings[0].why_no_friedman}."
        )
    tables = _of_each(comparison, _test_tables)
    pairs = _of_each(comparison, significance_tables.pairwise_tables)
    return Section("Tests", paragraphs, tables=tables, folded=pairs)


def _test_tables(comparison: Comparison) -> list[Table | None]:
    control = comparison.control
    return [
        significance_tables.standings_table(comparison),
        significance_tables.differences_table(comparison, control) if control else None,
        significance_tables.friedman_table(comparison),
        significance_tables.rank_table(comparison),
        significance_tables.win_tie_loss_table(comparison),
    ]


def _diagrams(comparison: Comparison) -> Iterator[Section]:
    """A figure for each metric, with a diagram for each training condition."""
    rankings = []
    for condition, part in comparison.parts.items():
        for ranking in part.rankings:
            title = f"{ranking.metric.title}, {condition}"
            if ranking.friedman and condition:
                rankings.append(replace(ranking, metric=replace(ranking.metric, title=title)))
            elif ranking.friedman:
                rankings.append(ranking)
    controls = [part.control for part in comparison.parts.values() if part.control]
    control = controls[0] if controls else None
    alpha = comparison.alpha
    own = sorted(comparison.own_names)
    scale = "Average ranks; 1, on the left, is the best."

    def diagrams(chosen: list[Ranking], name: str, centre: str | None) -> Iterator[Picture]:
        for metric in comparison.metrics:
            if of_metric := [ranking for ranking in chosen if ranking.metric.name == metric.name]:
                file = f"{name}_{_file_part(comparison, metric.name)}"
                yield picture(cd_figure(of_metric, centre, own), file, metric.title)

    if drawn := [ranking for ranking in rankings if control in ranking.methods]:
        text = (
            f"{scale} The bar reaches one critical difference (CD) to each side of {control}. "
            "Methods beyond it differ significantly from the control (Bonferroni–Dunn, at "
            f"{alpha:g})."
        )
        pictures = list(diagrams(drawn, "cd_control", control))
        linked = []
        if len(drawn) > 1 and not comparison.conditions:
            figure = cd_figure(drawn, control, own)
            linked.append(pdf_picture(figure, "cd_control", "All in one figure"))
        yield Section(f"Against {control}", [text], pictures, linked=linked)
    if rankings:
        text = f"{scale} Methods that no bar joins differ significantly (Nemenyi, at {alpha:g})."
        yield Section("All against all", [text], list(diagrams(rankings, "cd_nemenyi", None)))


def _file_part(comparison: Comparison, metric: str) -> str:
    """A metric's part of a file name: its name if that is safe there, and else its number."""
    names = [metric.name for metric in comparison.metrics]
    is_plain = metric.isascii() and metric.isidentifier() and len(metric) < 40
    is_unique = sum(name.lower() == metric.lower() for name in names) == 1
    return metric.lower() if is_plain and is_unique else str(names.index(metric) + 1)


def _curves(comparison: Comparison, curve: Curve, name: str) -> Iterator[Section]:
    """A figure for each metric, with a panel for each data set; and, of many, their mean.

    On one data set, the metrics share a figure.
    """
    datasets = [dataset for dataset in comparison.datasets if dataset in curve.datasets]
    has_mean = len(datasets) >= FEWEST_RESAMPLED  # of fewer, the intervals would hide the curves
    shared: list[Panel] = []
    of_each_metric = []
    for metric in comparison.metrics:
        panels = [(comparison.marked(d), metric, *curve.on_dataset(metric, d)) for d in datasets]
        if len(datasets) == 1:
            shared += panels
        elif figure := curve_figure(curve, panels):
            file = f"{name}_{_file_part(comparison, metric.name)}"
            draw = pdf_picture if has_mean else picture
            of_each_metric.append(draw(figure, file, f"{metric.title} on each data set"))
        if has_mean:
            means, errors, n_datasets = curve.overall(metric)
            shared.append((f"Mean of {counted(n_datasets, 'data set')}", metric, means, errors))
    figure = curve_figure(curve, shared)
    pictures = [picture(figure, name, "Each method's curve")] if figure else []
    title = f"Curves over {curve.key}" + (f" ({curve.fixed})" if curve.fixed else "")
    if has_mean and of_each_metric:
        yield Section(title, [_OVER_DATASETS], pictures, linked=of_each_metric)
    elif pictures or of_each_metric:
        yield Section(title, [_OVER_FOLDS], pictures + of_each_metric)


def _sweeps(comparison: Comparison, sweeps: list[Sweep], names: list[str]) -> Iterator[Section]:
    for number, sweep in enumerate(sweeps[:_MOST_SWEEPS], 1):
        name = names[number - 1]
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
    """Ranks by the property or key that was asked for, or else by the first swept setting."""
    for key in [wanted] if wanted else swept_settings(comparison.entries)[:1]:
        pictures = []
        if key in bands.PROPERTIES:
            tables = _of_each(comparison, partial(_band_tables, name=key))
            pictures = list(_gap_pictures(comparison, key))
        elif key in CONDITION_KEYS and comparison.conditions:
            table = significance_tables.ranks_by_table(comparison, comparison.conditions)
            tables = [table] if table else []
        else:
            check_can_rank_by(comparison.entries, key)
            tables = _of_each(comparison, partial(_value_tables, key=key))
        if tables:
            yield Section(f"Ranks by {key}", [], pictures, tables)
        elif wanted:
            raise InputError(f"nothing to rank by {key}: no two methods have results at one value")


def _value_tables(comparison: Comparison, key: str) -> list[Table | None]:
    return [significance_tables.ranks_by_table(comparison, at_each_value(comparison, key))]


def _band_tables(comparison: Comparison, name: str) -> Iterator[Table]:
    by_band = bands.in_each_band(comparison, name)
    if table := significance_tables.ranks_by_table(comparison, by_band, "in each band"):
        notes = [f"With {band}: {listed(own.datasets, 20)}." for band, own in by_band.items()]
        yield replace(table, notes=notes, blocks_are="Band")


def _gap_pictures(comparison: Comparison, name: str) -> Iterator[Picture]:
    files = _numbered(f"gap_by_{name}", len(comparison.parts))
    for file, (condition, part) in zip(files, comparison.parts.items(), strict=True):
        gaps, metrics = bands.gaps_by_dataset(part)
        if len(gaps.columns) < 2:
            continue
        always = [str(part.control), *part.own_methods]
        figure = gap_figure(gaps, bands.property_values(part, name), name, always)
        where = f", with {condition}" if condition else ""
        caption = (
            f"Each method's gap to the best, over {listed(metrics)}{where}. A dot is a data set. "
            "The dark line joins the method's means in the bands, and the pale lines the others'."
        )
        yield picture(figure, file, caption)


def _from_records(comparison: Comparison, first_labels: str) -> Iterator[Section]:
    """What only the records can give, except in a large sweep, where they take long to read."""
    parts = comparison.parts
    if any(len(part.own_methods or part.methods) > MOST_METHODS_DRAWN for part in parts.values()):
        return
    results = {name: labels.record_results(part) for name, part in parts.items()}
    yield from _labels(comparison, results, first_labels)
    yield from _reliability(results)


def _labels(
    comparison: Comparison, results: dict[str, labels.RecordResults], first: str
) -> Iterator[Section]:
    frames = {name: own.labels for name, own in results.items() if not own.labels.empty}
    present = {dataset for frame in frames.values() for dataset in frame["dataset"].unique()}
    datasets = [dataset for dataset in comparison.datasets if dataset in present]
    names = dict(zip(datasets, _numbered("labels", len(datasets)), strict=True))
    tables = {
        condition: [
            labels.label_table(names[d], comparison.marked(d), own, comparison.decimals, first)
            for d, own in frame.groupby("dataset", sort=False)
        ]
        for condition, frame in frames.items()
    }
    files = {}
    if frames:
        every = pd.concat(frames, names=["setting"]).reset_index("setting")
        every = every if comparison.conditions else every.drop(columns="setting")
        files["per_label.csv"] = frame_to_csv(every, "%.10g")
    problems = [problem for own in results.values() for problem in own.problems]
    if frames or problems:
        paragraphs = ["For the methods whose stored predictions are at hand.", *problems]
        yield Section("Each label", paragraphs, folded=stacked(tables), files=files)


def _reliability(results: dict[str, labels.RecordResults]) -> Iterator[Section]:
    pictures = []
    files = _numbered("reliability", len(results))
    for file, (condition, own) in zip(files, results.items(), strict=True):
        if figure := reliability_figure(own.bins):
            pictures.append(picture(figure, file, condition or "Reliability on each data set"))
    text = (
        f"For the methods whose stored probabilities are at hand. The tested row-label pairs are "
        f"put into {labels.N_BINS} bins by their probability, and bins of under {FEWEST_PAIRS} "
        "pairs are left out. On the diagonal, a probability of 0.3 is true 30% of the time; "
        "below it, the method's probabilities are too high."
    )
    if pictures:
        yield Section("Reliability of the probabilities", [text], pictures)


def _against_the_paper(comparison: Comparison) -> Iterator[Section]:
    matches = paper.reproduced(comparison)
    if not matches.empty:
        text = f"{paper.verdict(matches)} {paper.INFERRED}"
        summary = paper.summary_table(matches)
        cells = paper.cells_table(matches)
        pictures = [paper.distance_picture(matches)]
        yield Section("Against the paper", [text], pictures, [summary], [cells])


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
