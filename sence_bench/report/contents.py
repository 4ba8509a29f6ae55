"""Decide which tables and figures the results allow, and in what order they come."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from sence_bench._utils.errors import InputError
from sence_bench._utils.wording import counted, listed
from sence_bench.analysis.comparison import MOST_METHODS_DRAWN, Comparison
from sence_bench.analysis.scoreboard import Scoreboard
from sence_bench.analysis.scores import Scores
from sence_bench.analysis.sweeps import find_sweeps, scores_by, swept_settings
from sence_bench.analysis.wording import in_sentence
from sence_bench.report import labels, significance_tables, study_tables, times
from sence_bench.report.answer import Answer, answer
from sence_bench.report.cd_diagram import cd_figure
from sence_bench.report.drawing import Picture, picture, style
from sence_bench.report.options import ReportOptions
from sence_bench.report.score_tables import score_tables
from sence_bench.report.sensitivity import sweep_figure
from sence_bench.report.table import Table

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


def sections(
    comparison: Comparison,
    board: Scoreboard | None,
    further: Sequence[Section],
    options: ReportOptions,
) -> list[Section]:
    """Without a scoreboard, only what a plain table of scores allows."""
    scores = comparison.scores
    ranks_by = _ranks_by(comparison, board, options.ranks_by) if board else []
    with style():
        found = [_scores(comparison, board, options), _tests(comparison), *_diagrams(comparison)]
        if board:
            sweeps = [*_sweeps(board), *ranks_by]
            found = sweeps + found if len(scores.methods) > MOST_METHODS_DRAWN else found + sweeps
            found = [*_stability(comparison, board), *found]
            found += [*_labels(board), *further, _times(board), _making(board)]
    return [
        replace(
            section,
            tables=[explained(table, scores) for table in section.tables],
            folded=[explained(table, scores) for table in section.folded],
        )
        for section in found
    ]


def opening_answer(comparison: Comparison, board: Scoreboard | None) -> Answer:
    """Who is most accurate or, if all results are those of a stability study, most stable."""
    scores, stability = comparison.scores, board.stability if board else None
    if not stability or (stability.methods, stability.datasets) != (
        scores.methods,
        scores.datasets,
    ):
        return answer(comparison)
    lead = answer(_stability_comparison(comparison, stability))
    return replace(lead, headline=f"Stability between seeds. {lead.headline}")


def explained(table: Table, scores: Scores) -> Table:
    """The table with a note for each mark that its names carry."""
    return replace(table, notes=table.notes + scores.mark_notes(table.caption + table.text))


def _scores(comparison: Comparison, board: Scoreboard | None, options: ReportOptions) -> Section:
    tables = score_tables(comparison, board.entries if board else (), options)
    if len(comparison.scores.methods) > MOST_METHODS_DRAWN:
        return Section("Scores", folded=tables)
    return Section("Scores", tables=tables)


def _stability(comparison: Comparison, board: Scoreboard) -> list[Section]:
    if board.stability is None:
        return []
    tables = _stability_tables(_stability_comparison(comparison, board.stability))
    return [Section("Stability", [_STABILITY], tables=tables)]


def _tests(comparison: Comparison) -> Section:
    reasons = dict.fromkeys(ranking.why_no_friedman for ranking in comparison.rankings)
    paragraphs = []
    if "" not in reasons:
        paragraphs.append(
            "Friedman's test does not apply, nor do the post-hoc tests and critical-difference "
            f"diagrams that follow it: {next(iter(reasons))}."
        )
    friedman = significance_tables.friedman_table(comparison)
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


def _sweeps(board: Scoreboard) -> list[Section]:
    scores, sweeps = board.scores, find_sweeps(board.entries)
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
        text = "Means over the folds, with one standard deviation."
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


def _ranks_by(comparison: Comparison, board: Scoreboard, wanted: str | None) -> list[Section]:
    """At each value of the key that was asked for, or else of the first swept setting."""
    if not (key := wanted or next(iter(swept_settings(board.entries)), None)):
        return []
    table = significance_tables.ranks_by_table(comparison, scores_by(board, key))
    if wanted and not table:
        raise InputError(f"nothing to rank by {key}: no two methods have results at one value")
    return [Section(f"Ranks by {key}", tables=[table])] if table else []


def _labels(board: Scoreboard) -> list[Section]:
    """Not for a large sweep, whose records would take long to read."""
    if len(board.entries) > MOST_METHODS_DRAWN:
        return []
    (found, problems), scores = labels.label_results(board), board.scores
    tables = []
    for number, (dataset, by_method) in enumerate(found.items(), 1):
        name = "labels" + f"_{number}" * (len(found) > 1)
        tables.append(labels.label_table(name, scores.marked(dataset), by_method, scores.decimals))
    files = {"per_label.csv": labels.labels_csv(found)} if found else {}
    paragraphs = ["For the methods whose stored predictions are at hand.", *problems]
    return [Section("Each label", paragraphs, folded=tables, files=files)] * bool(found or problems)


def _times(board: Scoreboard) -> Section:
    figure = times.time_figure(board) if len(board.entries) <= MOST_METHODS_DRAWN else None
    caption = "Mean time per fold, on a logarithmic scale"
    text = "Wall-clock times, which depend on the machine and on what else ran on it."
    if len({fold["machine"] for trial in board.trials for fold in trial.folds}) > 1:
        text += " These come from more than one machine, so they cannot all be compared."
    pictures = [picture(figure, "times", caption)] if figure else []
    return Section("Times", [text], pictures, folded=[times.time_table(board)])


def _making(board: Scoreboard) -> Section:
    folds = [fold for trial in board.trials for fold in trial.folds]
    versions: dict[str, set[str]] = {}
    for fold in folds:
        for package, version in fold["versions"].items():
            versions.setdefault(package, set()).add(str(version))
    software = ", ".join(f"{name} {listed(sorted(versions[name]))}" for name in sorted(versions))
    paragraphs = [
        f"Everything here is computed from {counted(len(folds), 'row')} of folds.csv. A cell is "
        "the mean and sample standard deviation over the folds; results under different "
        "protocols are never averaged together.",
        *[f"Fitted with {software}."] * bool(software),
    ]
    tables = [study_tables.protocol_table(board), study_tables.dataset_table(board)]
    folded = [study_tables.method_table(board), study_tables.source_table(board)]
    return Section("How the numbers were made", paragraphs, tables=tables, folded=folded)


def _stability_comparison(accuracy: Comparison, scores: Scores) -> Comparison:
    """The same control and tests, as far as those methods were measured."""
    controls = {
        rival: control
        for rival, control in accuracy.t_test_controls.items()
        if rival in scores.methods and control in scores.methods
    }
    return replace(accuracy, scores=scores, t_test_controls=controls)


def _stability_tables(comparison: Comparison) -> list[Table]:
    return [
        replace(
            table,
            name=table.name.replace("scores", "stability"),
            caption=table.caption.replace("Results", "Stability between seeds", 1),
        )
        for table in score_tables(comparison)
    ]
