"""How rows of an earlier format become rows of the present one, as they are read."""

from sence_bench.results.columns import FORMAT_VERSION

ADDED_IN_FORMAT_2 = (
    *("tie_effect", "title", "fold_hash", "label_names"),
    *("origin", "content_hash", "commit", "machine", "record"),
)
# Format 1 had no titles. This list is closed: a new method's title is in its config.
_FORMAT_1_TITLES = {
    **{name: name.upper() for name in ("sence", "lift", "liftace", "llsf", "mlsf", "lplc", "wrap")},
    **{name: name.upper() for name in ("llrd", "mlfe", "ml2", "reliab", "clr", "msvr")},
    "sence_g": "SENCE-G",
    "sence_k": "SENCE-K",
    "rakel": "RAkEL",
    "mlknn": "ML-kNN",
    "binary_relevance": "Binary relevance",
    "classifier_chain": "Classifier chain",
    "label_powerset": "Label powerset",
    "kernel_ridge": "Kernel ridge",
}


def migrated(cells: dict[str, str]) -> dict[str, str]:
    """A row's cells in the present format. What the old row did not record stays empty."""
    if cells["format_version"].strip() != "1" or "seeds" in cells:  # stability.csv is unchanged
        return cells
    added = dict.fromkeys(ADDED_IN_FORMAT_2, "") | {"title": _title(cells["algorithm"])}
    kept = {name: cell for name, cell in cells.items() if cell or name not in added}
    return added | kept | {"format_version": str(FORMAT_VERSION)}


def _title(algorithm: str) -> str:
    stem, tuned, rest = algorithm.partition("_tuned")
    if stem not in _FORMAT_1_TITLES:
        return algorithm
    return _FORMAT_1_TITLES[stem] + (tuned + rest).replace("_", " ")
