"""Tables about a study: its data sets, methods and protocol."""

from sence_bench.analysis.entries import as_typed, learner_title
from sence_bench.analysis.scoreboard import Scoreboard
from sence_bench.analysis.trials import Trial, grouped
from sence_bench.analysis.wording import counted, listed
from sence_bench.report.table import Table, line, untitled

_STANDINGS = {
    "paper": "the SENCE paper's data",
    "rebuilt": "rebuilt to the SENCE paper's shape",
    "stand_in": "stand-in",
    "other": "not in the SENCE paper",
    "user": "your file",
}


def dataset_table(board: Scoreboard) -> Table:
    counts = ("rows", "features", "labels")
    lines = []
    for name in board.scores.datasets:
        cells = ["not run"] + ["–"] * 7
        if trial := board.any_trial(name):
            cells = [trial["domain"] or "–", *(str(trial[column]) for column in counts)]
            cells += [
                f"{trial['cardinality']:.3f}",
                f"{trial['density']:.3f}",
                str(trial["label_sets"]),
            ]
            cells.append(f"{trial['label_set_share']:.3f}")
        lines.append(line(board.scores.marked(name), *cells))
    header = ["Data set", "Domain", "Rows", "Features", "Labels", "LCard", "LDen", "DL", "PDL"]
    notes = [
        "LCard: labels per row; LDen: LCard per label; DL: distinct label sets; PDL: DL per row."
    ]
    return Table("datasets", "The data sets.", header, untitled(lines), notes, n_text_columns=2)


def source_table(board: Scoreboard) -> Table:
    lines = []
    for name in board.scores.datasets:
        if trial := board.any_trial(name):
            standing = _STANDINGS.get(trial["standing"], trial["standing"])
            cells = (standing, trial["source"], trial["credit"], trial["data_hash"][:12])
            lines.append(line(board.scores.marked(name), *cells))
    header = ["Data set", "Standing", "Source", "Credit", "Hash"]
    return Table("sources", "Where the data come from.", header, untitled(lines), [], len(header))


def method_table(board: Scoreboard) -> Table:
    lines = [
        line(
            entry.name,
            entry.algorithm,
            learner_title(entry.base_learner) or "–",
            ", ".join(f"{key}={as_typed(value)}" for key, value in entry.params.items()) or "–",
            ", ".join(sorted({trial["code_hash"][:12] for trial in entry.trials.values()})),
        )
        for entry in board.entries
    ]
    header = ["Method", "Config", "Base learner", "Parameters", "Code hash"]
    return Table("methods", "The methods.", header, untitled(lines), [], len(header))


def protocol_table(board: Scoreboard) -> Table:
    """Data sets with the same protocol share a row; a setting that differs names its methods."""
    settings = (_splitting, _seeds, lambda trial: trial["scaling"], lambda trial: trial["ties"])

    def described(dataset: str) -> tuple[str, ...]:
        entries = [entry for entry in board.entries if dataset in entry.trials]
        cells = []
        for setting in settings:
            users = grouped(entries, lambda entry: setting(entry.trials[dataset]))  # noqa: B023
            usual, *others = sorted(users, key=lambda value: -len(users[value]))
            exceptions = (f"{value} for {listed(e.name for e in users[value])}" for value in others)
            cells.append("; ".join([usual, *exceptions]))
        return tuple(cells)

    scores = board.scores
    protocols = grouped(filter(board.any_trial, scores.datasets), described)
    lines = [
        line(", ".join(map(scores.marked, names)), *cells) for cells, names in protocols.items()
    ]
    header = ["Data sets", "Folds", "Seeds", "Scaling", "Tie rule"]
    return Table(
        "protocol", "How each data set was used.", header, untitled(lines), [], len(header)
    )


def _splitting(trial: Trial) -> str:
    if trial["n_folds"] == 1:
        return "the given train/test split"
    words = [counted(trial["n_folds"], "fold"), "shuffled" if trial["shuffle"] else "in file order"]
    words += ["stratified"] * trial["stratified"]
    return ", ".join(words + [f"{trial['n_repeats']} repeats"] * (trial["n_repeats"] > 1))


def _seeds(trial: Trial) -> str:
    return trial["seed"] + (
        f" (split {trial['cv_seed']})" if trial["cv_seed"] != trial["seed"] else ""
    )
