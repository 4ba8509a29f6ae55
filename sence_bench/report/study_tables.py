"""Tables about a study: its data sets, methods and protocol."""

from collections import Counter

from sence_bench._utils.wording import listed
from sence_bench.analysis.entries import as_typed, learner_title
from sence_bench.analysis.scoreboard import Scoreboard
from sence_bench.analysis.trials import PROTOCOL, grouped
from sence_bench.report.table import Table, line, untitled

_STANDINGS = {
    "paper": "the SENCE paper's data",
    "rebuilt": "rebuilt to the SENCE paper's shape",
    "stand_in": "stand-in",
    "other": "not in the SENCE paper",
    "user": "your file",
    "changed": "a changed recipe, not comparable with published values",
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
    """Every setting with its most common value, and where it has another."""
    lines = []
    for column, key in PROTOCOL.items():
        if key == "cv.first_folds" and not any(trial[column] for trial in board.trials):
            continue  # a line of "null" would read as if no fold had been fitted
        counts = Counter(as_typed(trial[column]) for trial in board.trials)
        (usual, _), *others = counts.most_common()
        exceptions = [f"{value} {_users(board, column, value)}" for value, _ in others]
        lines.append(line(key, usual, ". ".join(exceptions) or "–"))
    is_given = any(trial["n_folds"] == 1 for trial in board.trials)
    notes = ["One fold stands for the data set's given train/test split."] * is_given
    header = ["Setting", "Value", "Exceptions"]
    return Table("protocol", "The protocol.", header, untitled(lines), notes, len(header))


def _users(board: Scoreboard, column: str, value: str) -> str:
    """Such as ``on flags; for LLSF on yeast and scene``."""
    parts = []
    users = {}
    for dataset in board.scores.datasets:
        present = [entry for entry in board.entries if dataset in entry.trials]
        if names := [e.name for e in present if as_typed(e.trials[dataset][column]) == value]:
            users[dataset] = "" if len(names) == len(present) else f"for {listed(names)} "
    for who, datasets in grouped(users, users.__getitem__).items():
        parts.append(f"{who}on {listed(map(board.scores.marked, datasets), 20)}")
    return "; ".join(parts)
