"""Made-up folds.csv files, for testing what reads them."""

import csv
import json
import tempfile
import zlib
from pathlib import Path

import numpy as np

from sence_bench.analysis.options import ReportOptions
from sence_bench.analysis.published import published_table
from sence_bench.analysis.study import compare_folds
from sence_bench.metrics import METRICS, USUAL_METRICS
from sence_bench.results.columns import FOLD_COLUMNS, as_text_cell
from sence_bench.results.folds_file import read_folds, read_stability

COLUMNS = [n for n in FOLD_COLUMNS if "." not in n and n not in set(METRICS) - set(USUAL_METRICS)]
STAND_INS = ("reference", "health", "entertainment", "business", "society")
NO_LEARNER = ("lplc", "llsf", "wrap", "llrd", "mlfe", "ml2", "reliab", "msvr", "kernel_ridge")


def run(dataset, algorithm, loss=0.2, noise=0.01, n_folds=10, means=None, **columns):
    """The rows of one run. Losses lie around ``loss`` and gains around 1 − ``loss``.

    ``loss`` may give each fold's value, and ``means`` each metric's. The noise has mean zero.
    """
    params = columns.pop("params", {})
    seed = columns.get("seed", 0)
    key = json.dumps([dataset, algorithm, params, columns], sort_keys=True)
    errors = np.random.default_rng(zlib.crc32(key.encode())).normal(0, noise, (8, n_folds))
    values = {
        name: (means or {}).get(name, 1 - np.asarray(loss) if metric.higher_is_better else loss)
        + (error - error.mean())
        for (name, metric), error in zip(METRICS.items(), errors, strict=False)
    }
    shared = {
        **dict.fromkeys(COLUMNS, ""),
        **{"dataset": dataset, "algorithm": algorithm, "params": json.dumps(params)},
        "base_learner": "" if algorithm in NO_LEARNER else "svm",
        **{"seed": seed, "cv_seed": seed, "repeat": 0, "n_folds": n_folds, "n_repeats": 1},
        **{"fit_seconds": 0.02 * 3 ** len(algorithm[:6]), "predict_seconds": 0.002 * len(dataset)},
        "reconstruction": algorithm in ("wrap", "llrd"),
        **{"shuffle": True, "stratified": False, "split": f"{seed}-{n_folds}-{dataset}"},
        **{"scaling": "minmax", "ties": "strict", "domain": "Text", "source": "made up"},
        "standing": "stand_in" if dataset in STAND_INS else "paper",
        **{"rows": 100, "features": 5, "labels": 4, "cardinality": 2.0, "density": 0.5},
        **{"label_sets": 10, "label_set_share": 0.1, "n_train": 90, "n_test": 10},
        **{"data_hash": f"{zlib.crc32(dataset.encode()):08x}", "code_hash": "c0de"},
        **{"versions": '{"numpy": "2.0"}', "format_version": 1},
        **columns,
    }
    return [
        {**shared, "fold": fold, **{name: float(values[name][fold]) for name in values}}
        for fold in range(n_folds)
    ]


def repeated(*repeats):
    """One run from the folds of several."""
    return [
        {**fold, "repeat": i, "n_repeats": len(repeats)}
        for i, folds in enumerate(repeats)
        for fold in folds
    ]


def as_read(*runs):
    """The rows as the reader would give them."""
    with tempfile.TemporaryDirectory() as directory:
        folds = read_folds([write_folds(Path(directory), *runs)])
    return [{**fold, "from": "out"} for fold in folds]


def published_runs(table, noise=0.01):
    """Runs whose means are those of one of the paper's tables, without nus_wide_c."""
    means = {}
    for row in published_table(table):
        key = (row["dataset"], row["algorithm"], row.get("base_learner"))
        means.setdefault(key, {})[row["metric"]] = float(row["mean"])
    return [
        run(dataset, algorithm, noise=noise, means=own, **({"base_learner": by} if by else {}))
        for (dataset, algorithm, by), own in means.items()
        if dataset != "nus_wide_c"
    ]


def sweep_runs(datasets, loss, ratios, counts, noise=0.01):
    """SENCE over a grid; ``loss`` is a function of the ratio and the number of clusterings."""
    runs = []
    for ratio in ratios:
        for count in counts:
            params = {"n_clusterings": count, "ratio": ratio}
            defaults = {"n_clusterings": 5, "ratio": 0.4}
            variant = ", ".join(f"{k}={v}" for k, v in params.items() if v != defaults[k])
            runs += [
                run(dataset, "sence", loss(ratio, count), noise, params=params, variant=variant)
                for dataset in datasets
            ]
    return runs


def write_folds(directory, *runs):
    directory.mkdir(parents=True, exist_ok=True)
    with (directory / "folds.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, dict.fromkeys([*COLUMNS, *(k for r in runs for k in r[0])]))
        writer.writeheader()
        writer.writerows({k: _cell(v) for k, v in row.items()} for rows in runs for row in rows)
    return directory


def compared(*directories, **options):
    """The comparison that a report on the directories starts from."""
    rows = read_folds(directories), read_stability(directories)
    return compare_folds(*rows, ReportOptions(**options))


def _cell(value):
    if isinstance(value, float) and np.isnan(value):
        return ""
    return as_text_cell(value) if isinstance(value, str) else value
