"""Decide which tables and figures the results allow, and in what order they come."""

from dataclasses import dataclass, field, replace

from sence_bench.analysis.comparison import MOST_METHODS_DRAWN, Comparison
from sence_bench.analysis.fidelity import match_published
from sence_bench.analysis.published import PAPER_ALGORITHMS, published_datasets, published_table
from sence_bench.analysis.results import Results
from sence_bench.analysis.scores import Scores
from sence_bench.analysis.sweeps import find_sweeps
from sence_bench.analysis.wording import counted, in_sentence, listed
from sence_bench.report import plots, significance_tables, study_tables
from sence_bench.report.cd_diagram import cd_figure
from sence_bench.report.drawing import Picture, picture, style
from sence_bench.report.score_tables import score_tables
from sence_bench.report.sensitivity import sweep_figure
from sence_bench.report.stability import EXPLANATION, stability_comparison, stability_tables
from sence_bench.report.table import Table

_MOST_SWEEPS = 6


@dataclass(frozen=True)
class Section:
    title: str
    paragraphs: list[str] = field(default_factory=list)
    pictures: list[Picture] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    folded: list[Table] = field(default_factory=list)  # on the page, shown on request
    linked: list[Picture] = field(default_factory=list)  # on the page, only named


def sections(comparison: Comparison, results: Results | None = None) -> list[Section]:
    """Without ``results``, only what a plain table of scores allows."""
    scores = comparison.scores
    with style():
        found = [_scores(comparison, results), _tests(comparison, results), *_diagrams(comparison)]
        if results:
            sweeps = _sweeps(results)
            found = sweeps + found if len(scores.methods) > MOST_METHODS_DRAWN else found + sweeps
            found = [*_stability(comparison, results), *found]
            found += [*_fidelity(results), _times(results), _making(results)]
    return [
        replace(
            section,
            tables=[explained(table, scores) for table in section.tables],
            folded=[explained(table, scores) for table in section.folded],
        )
        for section in found
    ]


def explained(table: Table, scores: Scores) -> Table:
    """The table with a note for each mark that its names carry."""
    return replace(table, notes=table.notes + scores.mark_notes(table.caption + table.text))


def published_friedman(results: Results) -> dict[str, str] | None:
    """Table V's values, if these are the paper's methods on its data sets."""
    algorithms = sorted(entry.algorithm for entry in results.entries)
    is_the_study = results.scores.datasets == published_datasets("table_2")
    if algorithms != sorted(PAPER_ALGORITHMS) or not is_the_study:
        return None
    return {row["metric"]: row["friedman_f"] for row in published_table("table_5")}


def _scores(comparison: Comparison, results: Results | None) -> Section:
    tables = score_tables(comparison, results.entries if results else ())
    if len(comparison.scores.methods) > MOST_METHODS_DRAWN:
        return Section("Scores", folded=tables)
    return Section("Scores", tables=tables)


def _stability(comparison: Comparison, results: Results) -> list[Section]:
    if results.stability is None:
        return []
    tables = stability_tables(stability_comparison(comparison, results.stability))
    return [Section("Stability", [EXPLANATION], tables=tables)]


def _tests(comparison: Comparison, results: Results | None) -> Section:
    reasons = dict.fromkeys(ranking.why_no_friedman for ranking in comparison.rankings)
    paragraphs = []
    if "" not in reasons:
        paragraphs.append(
            "Friedman's test does not apply, nor do the post-hoc tests and critical-difference "
            f"diagrams that follow it: {next(iter(reasons))}."
        )
    friedman = significance_tables.friedman_table(
        comparison, published_friedman(results) if results else None
    )
    long = [
        significance_tables.rank_table(comparison),
        significance_tables.win_tie_loss_table(comparison),
    ]
    short, pairs = [friedman], significance_tables.pairwise_tables(comparison)
    if len(comparison.scores.methods) <= MOST_METHODS_DRAWN:
        short, long = short + long, []
    tables, folded = list(filter(None, short)), list(filter(None, [*long, *pairs]))
    return Section("Tests", paragraphs, tables=tables, folded=folded)


def _diagrams(comparison: Comparison) -> list[Section]:
    rankings = [r for r in comparison.rankings if r.friedman and r.size[0] <= MOST_METHODS_DRAWN]
    control, alpha = comparison.control, comparison.alpha
    forms = [
        (
            f"Against {control}",
            "cd_control",
            control,
            [ranking for ranking in rankings if control in ranking.methods],
            f"The bar reaches one critical difference (CD) to each side of {control}. Methods "
            f"beyond it differ significantly from the control (Bonferroni–Dunn, at {alpha:g}).",
        ),
        (
            "All against all",
            "cd_nemenyi",
            None,
            rankings,
            f"Methods that no bar joins differ significantly (Nemenyi, at {alpha:g}).",
        ),
    ]
    found = []
    for title, name, centre, drawn, legend in forms:
        pictures = [
            picture(
                cd_figure([r], centre),
                f"{name}_{_file_part(comparison, r.metric.name)}",
                r.metric.title,
            )
            for r in drawn
        ]
        together = (
            [picture(cd_figure(drawn, centre), name, "All in one figure")]
            if centre and drawn[1:]
            else []
        )
        text = f"Average ranks; 1, on the left, is the best. {legend}"
        found += [Section(title, [text], pictures, linked=together)] * bool(drawn)
    return found


def _file_part(comparison: Comparison, metric: str) -> str:
    """A metric that the user named is numbered instead, unless its name is harmless."""
    names = [metric.name for metric in comparison.scores.metrics]
    is_plain = metric.isascii() and metric.isidentifier() and len(metric) < 40
    is_unique = sum(name.lower() == metric.lower() for name in names) == 1
    return metric.lower() if is_plain and is_unique else str(names.index(metric) + 1)


def _sweeps(results: Results) -> list[Section]:
    scores, sweeps = results.scores, find_sweeps(results.entries)
    found = []
    for number, sweep in enumerate(sweeps[:_MOST_SWEEPS], 1):
        name = "sensitivity" + f"_{number}" * (len(sweeps) > 1)
        # On one data set the metrics share a figure; otherwise each has its own.
        parts = {f"{name}_{metric.name}": [metric] for metric in scores.metrics}
        pictures = [
            picture(figure, file, f"{listed(sweep.series)}: {listed(map(in_sentence, metrics), 3)}")
            for file, metrics in (parts if scores.datasets[1:] else {name: scores.metrics}).items()
            if (figure := sweep_figure(scores, sweep, metrics))
        ]
        text = "Means over the folds, with one standard deviation. Values are evenly spaced."
        if len(sweep.axes) == 2:
            text = (
                "Means over the folds. Lighter is better, and a star marks the best. The colours "
                "span at least one standard deviation over the folds, so that noise looks flat."
            )
        if len(sweeps) > _MOST_SWEEPS == number:
            text += f" There are {len(sweeps)} sweeps; the later ones are only in the tables."
        title = f"{listed(sweep.series)} over {listed(sweep.axes)}"
        found += [Section(title, [text], pictures)] * bool(pictures)
    return found


def _fidelity(results: Results) -> list[Section]:
    if not (matches := match_published(results)):
        return []
    close = sum(match.is_close for match in matches)
    text = (
        f"Of {counted(len(matches), 'result')} that the SENCE paper also reports, {close} "
        f"({close / len(matches):.0%}) lie within one published standard deviation of its mean. "
        "The paper's folds are unknown, so exact agreement is not to be expected."
    )
    distances = f"Each result's distance from the published; triangles lie beyond {plots.FARTHEST}"
    pictures = [picture(plots.distance_figure(matches), "published_distance", distances)]
    if len({match.dataset for match in matches}) > 1:
        caption = "Our means against the published"
        pictures.append(picture(plots.published_figure(matches), "published", caption))
    summary, cells = study_tables.fidelity_summary(matches), study_tables.fidelity_table(matches)
    return [Section("Against the paper", [text], pictures, [summary], [cells])]


def _times(results: Results) -> Section:
    figure = plots.time_figure(results) if len(results.entries) <= MOST_METHODS_DRAWN else None
    caption = "Mean time per fold, on a logarithmic scale"
    text = "Wall-clock times, which depend on the machine and on what else ran on it."
    pictures = [picture(figure, "times", caption)] if figure else []
    return Section("Times", [text], pictures, folded=[study_tables.time_table(results)])


def _making(results: Results) -> Section:
    folds = [fold for run in results.runs for fold in run.folds]
    versions: dict[str, set[str]] = {}
    for fold in folds:
        for package, version in fold["versions"].items():
            versions.setdefault(package, set()).add(str(version))
    software = ", ".join(f"{name} {listed(sorted(versions[name]))}" for name in sorted(versions))
    paragraphs = [
        f"Everything here is computed from {counted(len(folds), 'row')} of folds.csv. A cell is "
        "the mean and sample standard deviation over the folds of one run; runs under different "
        "protocols are never averaged together.",
        *[f"Fitted with {software}."] * bool(software),
    ]
    tables = [study_tables.protocol_table(results), study_tables.dataset_table(results)]
    folded = [study_tables.method_table(results), study_tables.source_table(results)]
    return Section("How the numbers were made", paragraphs, tables=tables, folded=folded)
