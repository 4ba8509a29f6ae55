"""The statistics of the SENCE paper's Table II."""

import numpy as np

from sence_bench.data.dataset import Dataset


def table_2(dataset: Dataset) -> dict[str, float]:
    """The shape, the labels per row (cardinality), and the distinct label sets."""
    n_rows, n_labels = dataset.Y.shape
    cardinality = float(dataset.Y.sum() / n_rows)
    n_label_sets = len({row.tobytes() for row in np.packbits(dataset.Y, axis=1)})
    return {
        "rows": n_rows,
        "features": dataset.X.shape[1],
        "labels": n_labels,
        "cardinality": cardinality,
        "density": cardinality / n_labels,
        "label_sets": n_label_sets,
        "label_set_share": n_label_sets / n_rows,
    }
