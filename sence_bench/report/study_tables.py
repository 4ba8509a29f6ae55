"""Tables about a study: its data sets, methods and protocol."""

from collections import Counter

import pandas as pd

from sence_bench._utils.wording import counted, listed
from sence_bench.analysis.caveats import where
from sence_bench.analysis.comparison import Comparison
from sence_bench.analysis.entries import Entry, as_typed, learner_title
from sence_bench.analysis.trials import PROTOCOL
from sence_bench.report.table import Table, line, untitled

_STANDINGS = {
    "paper": "the SENCE paper's data",
    "rebuilt": "rebuilt to the SENCE paper's shape",
    "stand_in": "stand-in",
    "other": "not in the SENCE paper",
    "user": "your file",
    "changed": "a changed recipe, not comparable with published values",
}


def dataset_table(comparison: Comparison) -> Table:
    facts = _facts(comparison)
    lines = []
    for name in comparison.datasets:
        cells = ["not run"] + ["–"] * 7
        if name in facts.index:
            own = facts.loc[name]
            cells = [own["domain"] or "–", *map(str, own[["rows", "features", "labels"]])]
            cells += [f"{own['cardinality']:.3f}", f"{own['density']:.3f}"]
            cells += [str(own["label_sets"]), f"{own['label_set_share']:.3f}"]
        lines.append(line(comparison.marked(name), *cells))
    header = ["Data set", "Domain", "Rows", "Features", "Labels", "LCard", "LDen", "DL", "PDL"]
    notes = [
        "LCard: labels per row; LDen: LCard per label; DL: distinct label sets; PDL: DL per row."
    ]
    return Table("datasets", "The data sets.", header, untitled(lines), notes, n_text_columns=2)


def source_table(comparison: Comparison) -> Table:
    lines = []
    for name, own in _facts(comparison).iterrows():
        standing = _STANDINGS.get(own["standing"], own["standing"])
        cells = (standing, own["source"], own["credit"], own["data_hash"][:12])
        lines.append(line(comparison.marked(name), *cells))
    header = ["Data set", "Standing", "Source", "Credit", "Hash"]
    return Table("sources", "Where the data come from.", header, untitled(lines), [], len(header))


def method_table(comparison: Comparison) -> Table:
    hashes = comparison.trials.groupby("method")["code_hash"].unique()
    lines = [
        line(
            entry.method,
            entry.algorithm,
            learner_title(entry.base_learner) or "–",
            _parameters(entry, comparison.folds) or "–",
            ", ".join(sorted(code[:12] for code in hashes[entry.method])),
        )
        for entry in comparison.entries.itertuples()
    ]
    header = ["Method", "Config", "Base learner", "Parameters", "Code hash"]
    return Table("methods", "The methods.", header, untitled(lines), [], len(header))


def _parameters(entry: Entry, folds: pd.DataFrame) -> str:
    """An entry's parameters. A tuned one shows each chosen value, and in how many folds."""
    winners = folds.loc[folds["method"] == entry.method, "tuned"]
    chosen = Counter((key, as_typed(value)) for own in winners if own for key, value in own.items())
    texts = {key: f"{key}={as_typed(value)}" for key, value in entry.params.items()}
    for key in dict.fromkeys(key for key, _ in chosen):
        counts = (
            f"{value} ({counted(n, 'fold')})" for (k, value), n in chosen.most_common() if k == key
        )
        texts[key] = f"{key} chosen as {listed(counts, 6)}"
        texts.pop(f"tuning.grid.{key}", None)
    return ", ".join(texts.values())


def protocol_table(comparison: Comparison) -> Table:
    """Every setting with its most common value, and where it has another."""
    trials, lines, notes = comparison.trials, [], []
    for column, key in PROTOCOL.items():
        if key == "cv.first_folds" and trials[column].isna().all():
            continue  # a line of "null" would read as if no fold had been fitted
        values = trials[column].map(as_typed)
        usual, *others = (value for value, _ in Counter(values).most_common())
        exceptions = [f"{value} for {where(trials, values == value)}" for value in others]
        lines.append(line(key, usual, ". ".join(exceptions) or "–"))
    if (trials["n_folds"] == 1).any():
        notes.append("One fold stands for the data set's given train/test split.")
    header = ["Setting", "Value", "Exceptions"]
    return Table("protocol", "The protocol.", header, untitled(lines), notes, len(header))


def _facts(comparison: Comparison) -> pd.DataFrame:
    """One fold of each data set that has any, from which to read what the data set is like."""
    facts = comparison.trials.drop_duplicates("dataset").set_index("dataset")
    return facts.loc[[name for name in comparison.datasets if name in facts.index]]
