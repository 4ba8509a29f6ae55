"""How rows of an earlier format become rows of the present one, as they are read."""

import json
from collections.abc import Sequence
from operator import itemgetter
from typing import Any

from sence_bench.metrics import METRICS
from sence_bench.results.columns import FORMAT_VERSION

# The columns that format 2 added. A file may lack them.
ADDED_COLUMNS = (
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
    if "seed" not in cells:  # a row of stability.csv, which has not changed
        return cells
    cells = dict.fromkeys(ADDED_COLUMNS, "") | cells
    if cells["format_version"].strip() == "1":
        cells["title"] = cells["title"] or _title(cells["algorithm"])
        cells["format_version"] = str(FORMAT_VERSION)
    return _with_own_metrics_apart(cells)


def _with_own_metrics_apart(cells: dict[str, str]) -> dict[str, str]:
    """A user's metric whose name has since become built in, such as brier, is read as own_brier."""
    try:
        described = json.loads(cells.get("own_metrics") or "{}")
    except ValueError:  # the reader will name the cell
        return cells
    clashing = [name for name in METRICS if isinstance(described, dict) and name in described]
    for name in clashing:
        new_name = f"own_{name}"
        while cells.get(new_name) or new_name in described:
            new_name += "_"
        described[new_name] = described.pop(name)
        moved = {new_name: cells.get(name, ""), name: "", "own_metrics": json.dumps(described)}
        cells = cells | moved
    return cells


def with_hashes(rows: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """Copies that can be paired by ``content_hash`` and ``fold_hash``, which format 1 lacks.

    An old row takes them from newer rows of the same file, recipe and split. Failing that, it gets
    ones that pair it with other old rows.
    """
    source = itemgetter("data_hash", "rows", "features", "labels", "label_sets")
    place = itemgetter("split", "repeat", "fold")
    contents: dict[Any, str] = {}
    test_rows: dict[Any, str] = {}
    for row in rows:
        if row["content_hash"]:
            test_rows[place(row)] = row["fold_hash"]
            if contents.setdefault(source(row), row["content_hash"]) != row["content_hash"]:
                contents[source(row)] = row["data_hash"]  # the file has given several arrays
    return [
        {
            **row,
            "content_hash": row["content_hash"] or contents.get(source(row), row["data_hash"]),
            "fold_hash": row["fold_hash"] or test_rows.get(place(row), str(place(row))),
        }
        for row in rows
    ]


def _title(algorithm: str) -> str:
    stem, tuned, rest = algorithm.partition("_tuned")
    if stem not in _FORMAT_1_TITLES:
        return algorithm
    return _FORMAT_1_TITLES[stem] + (tuned + rest).replace("_", " ")
