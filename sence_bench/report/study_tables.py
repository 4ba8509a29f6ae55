"""Tables about a study: its data (the SENCE paper's Table II), methods, times and fidelity."""

from statistics import median

import numpy as np

from sence_bench.analysis.entries import as_typed, learner_title
from sence_bench.analysis.fidelity import SMALLEST_STD, Match
from sence_bench.analysis.results import Results
from sence_bench.analysis.runs import Run, grouped
from sence_bench.analysis.wording import counted, listed, with_arrow
from sence_bench.report.score_tables import mean_and_std
from sence_bench.report.table import Block, Cell, Row, Table, row, untitled

_STANDINGS = {
    "paper": "the SENCE paper's data",
    "rebuilt": "rebuilt to the SENCE paper's shape",
    "stand_in": "stand-in",
    "other": "not in the SENCE paper",
    "user": "your file",
}
_DISTANCE = (
    f"Distances are in published standard deviations (at least {SMALLEST_STD}), and positive where "
    "ours is the better result. Stand-in data sets are left out."
)


def dataset_table(results: Results) -> Table:
    counts = ("rows", "features", "labels")
    rows = []
    for name in results.scores.datasets:
        cells = ["not run"] + ["–"] * 7
        if run := results.any_run(name):
            cells = [run["domain"] or "–", *(str(run[column]) for column in counts)]
            cells += [f"{run['cardinality']:.3f}", f"{run['density']:.3f}", str(run["label_sets"])]
            cells.append(f"{run['label_set_share']:.3f}")
        rows.append(row(results.scores.marked(name), *cells))
    header = ["Data set", "Domain", "Rows", "Features", "Labels", "LCard", "LDen", "DL", "PDL"]
    notes = [
        "LCard: labels per row; LDen: LCard per label; DL: distinct label sets; PDL: DL per row."
    ]
    return Table("datasets", "The data sets.", header, untitled(rows), notes, n_text_columns=2)


def source_table(results: Results) -> Table:
    rows = []
    for name in results.scores.datasets:
        if run := results.any_run(name):
            standing = _STANDINGS.get(run["standing"], run["standing"])
            cells = (standing, run["source"], run["credit"], run["data_hash"][:12])
            rows.append(row(results.scores.marked(name), *cells))
    header = ["Data set", "Standing", "Source", "Credit", "Hash"]
    return Table("sources", "Where the data come from.", header, untitled(rows), [], len(header))


def method_table(results: Results) -> Table:
    rows = [
        row(
            entry.name,
            entry.algorithm,
            learner_title(entry.base_learner) or "–",
            ", ".join(f"{key}={as_typed(value)}" for key, value in entry.params.items()) or "–",
            ", ".join(sorted({run["code_hash"][:12] for run in entry.runs.values()})),
        )
        for entry in results.entries
    ]
    header = ["Method", "Config", "Base learner", "Parameters", "Code hash"]
    return Table("methods", "The methods.", header, untitled(rows), [], len(header))


def protocol_table(results: Results) -> Table:
    """Data sets with the same protocol share a row; a setting that differs names its methods."""
    settings = (_splitting, _seeds, lambda run: run["scaling"], lambda run: run["ties"])

    def described(dataset: str) -> tuple[str, ...]:
        entries = [entry for entry in results.entries if dataset in entry.runs]
        cells = []
        for setting in settings:
            users = grouped(entries, lambda entry: setting(entry.runs[dataset]))  # noqa: B023
            usual, *others = sorted(users, key=lambda value: -len(users[value]))
            exceptions = (f"{value} for {listed(e.name for e in users[value])}" for value in others)
            cells.append("; ".join([usual, *exceptions]))
        return tuple(cells)

    scores = results.scores
    protocols = grouped(filter(results.any_run, scores.datasets), described)
    rows = [row(", ".join(map(scores.marked, names)), *cells) for cells, names in protocols.items()]
    header = ["Data sets", "Folds", "Seeds", "Scaling", "Tie rule"]
    return Table("protocol", "How each data set was used.", header, untitled(rows), [], len(header))


def mean_seconds(run: Run | None) -> tuple[float, float] | None:
    """A whole run's mean time per fold to train and to test."""
    if run is None or run.gap:
        return None
    fit, predict = (float(run.values(name).mean()) for name in ("fit_seconds", "predict_seconds"))
    return None if np.isnan(fit + predict) else (fit, predict)


def time_table(results: Results) -> Table:
    def cell(run: Run | None) -> str:
        seconds = mean_seconds(run)
        return " / ".join(map(short_number, seconds)) if seconds else "–"

    scores = results.scores
    datasets = list(filter(results.any_run, scores.datasets))
    rows = [row(e.name, *(cell(e.runs.get(name)) for name in datasets)) for e in results.entries]
    header = ["Method", *map(scores.marked, datasets)]
    return Table("times", "Seconds per fold, to train / to test.", header, untitled(rows))


def short_number(value: float) -> str:
    return np.format_float_positional(value, precision=2, fractional=False, trim="-")


def fidelity_summary(matches: list[Match]) -> Table:
    by_method = grouped(matches, lambda match: match.entry.name)
    rows = [_summary_row(name, own) for name, own in by_method.items()]
    if len(by_method) > 1:
        rows.append(_summary_row("All", matches, rule_above=True))
        described = [match for match in matches if not match.entry.reconstruction]
        if 0 < len(described) < len(matches):
            rows.append(_summary_row("All but reconstructions", described))
    header = ["Method", "Cells", "Within 1 std", "Share", "Ours better", "Ours worse"]
    caption = "How close our results are to those published in the SENCE paper."
    notes = [_DISTANCE, "“Ours better” and “Ours worse” count the cells beyond one deviation."]
    return Table("fidelity", caption, [*header, "Median distance"], untitled(rows), notes)


def fidelity_table(matches: list[Match]) -> Table:
    blocks = []
    for metric, own in grouped(matches, lambda match: match.metric).items():
        rows = [
            row(
                match.entry.name,
                match.dataset,
                mean_and_std(match.ours),
                mean_and_std(match.published),
                Cell(f"{round(match.distance, 2) + 0:+.2f}", bold=not match.is_close),
            )
            for match in own
        ]
        blocks.append(Block(with_arrow(metric), rows))
    header = ["Method", "Data set", "Ours", "Published", "Distance"]
    notes = [_DISTANCE, "Those beyond one deviation are in bold."]
    return Table("fidelity_cells", "Our results beside the published.", header, blocks, notes, 2)


def _summary_row(name: str, matches: list[Match], rule_above: bool = False) -> Row:
    distances = [match.distance for match in matches]
    close = sum(match.is_close for match in matches)
    return row(
        name,
        *(str(len(matches)), str(close), f"{close / len(matches):.1%}"),
        *(str(sum(d > 1 for d in distances)), str(sum(d < -1 for d in distances))),
        f"{median(map(abs, distances)):.2f}",
        rule_above=rule_above,
    )


def _splitting(run: Run) -> str:
    if run["n_folds"] == 1:
        return "the given train/test split"
    words = [counted(run["n_folds"], "fold"), "shuffled" if run["shuffle"] else "in file order"]
    words += ["stratified"] * run["stratified"]
    return ", ".join(words + [f"{run['n_repeats']} repeats"] * (run["n_repeats"] > 1))


def _seeds(run: Run) -> str:
    return run["seed"] + (f" (split {run['cv_seed']})" if run["cv_seed"] != run["seed"] else "")
