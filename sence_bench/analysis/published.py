"""The SENCE paper's printed values and order, and when ours may be set beside them."""

import csv
from collections.abc import Mapping
from functools import cache
from typing import TYPE_CHECKING, Any

from sence_bench._utils.resources import PUBLISHED_DIR
from sence_bench.protocol import SETTINGS

if TYPE_CHECKING:
    import pandas as pd

# Tables list these first, as the two papers do.
ALGORITHM_ORDER = (
    *("sence", "sence_g", "sence_k", "llrd", "mlfe", "ml2", "reliab", "lplc", "lift", "llsf"),
    *("mlsf", "liftace", "wrap", "rakel", "clr", "msvr", "mlknn", "binary_relevance"),
    *("classifier_chain", "label_powerset", "kernel_ridge"),
)
COMPARABLE_STANDINGS = ("paper", "rebuilt")
PAPER_ALGORITHMS = ("sence", "lplc", "lift", "llsf", "mlsf", "liftace", "wrap")
# The paper's LPLC changes its variant with the data set's size.
PAPER_VARIANTS = (("lplc", "variant=by_size"),)
# A base learner with a variant of it, and its name in Table VI, which gives no settings.
PAPER_LEARNERS = {("knn", "base_learner.n_neighbors=5"): "knn", ("cart_merged", ""): "cart"}
# The settings that the paper does not give, or that only cut the same task into other folds.
_UNSAID = (
    *("seed", "scaling", "metrics.ties"),
    *("cv.seed", "cv.folds", "cv.repeats", "cv.shuffle", "cv.stratified", "cv.copies"),
)
_UNAVAILABLE = "nus_wide_c"


@cache
def published_table(name: str) -> list[dict[str, str]]:
    """The rows of ``table_2``, ``tables_3_4``, ``table_5``, ``table_6`` or ``table_7``."""
    with (PUBLISHED_DIR / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def published_datasets(name: str) -> list[str]:
    """The data sets of a table, in its order."""
    return list(dict.fromkeys(row["dataset"] for row in published_table(name)))


def in_paper_order(datasets: list[str], algorithms: set[str]) -> list[str]:
    """The paper's data sets in its order; any others stay as they are.

    A study that reproduces one of its tables also lists nus_wide_c, which is shown as not run.
    """
    for table in ("tables_3_4", "table_6", "table_7"):
        same_methods = algorithms == {row["algorithm"] for row in published_table(table)}
        if same_methods and {*datasets, _UNAVAILABLE} == set(published_datasets(table)):
            return published_datasets(table)
    paper = published_datasets("table_2")
    return sorted(datasets, key=paper.index) if set(datasets) <= set(paper) else datasets


def is_the_main_study(entries: "pd.DataFrame", datasets: list[str]) -> bool:
    """Whether these are the paper's methods, with its parameters, on its data sets."""
    return (
        not entries.empty
        and sorted(entries["algorithm"]) == sorted(PAPER_ALGORITHMS)
        and entries["is_default"].all()
        and datasets == published_datasets("table_2")
    )


def is_a_study_of_the_paper(
    entries: "pd.DataFrame", trials: "pd.DataFrame", datasets: list[str]
) -> bool:
    """Whether all the methods are the paper's, run under its rule for ties or as its main study."""
    if entries.empty or entries["is_new"].any():
        return False
    are_the_papers = entries["algorithm"].isin([*PAPER_ALGORITHMS, "sence_g", "sence_k"]).all()
    has_its_ties = (trials["ties"] == "matlab").all()
    return bool(are_the_papers and has_its_ties) or is_the_main_study(entries, datasets)


def is_comparable_protocol(columns: Mapping[str, Any]) -> bool:
    """Whether these settings, by their columns, are a cross-validation like the paper's.

    The paper leaves some settings unsaid. Any other, such as noisy labels or a smaller share of
    the training rows, changes the task.
    """
    others = (setting for setting in SETTINGS if setting.key not in _UNSAID)
    return columns["n_folds"] > 1 and all(columns[s.column] == s.default for s in others)


def published_value(
    dataset: str, algorithm: str, base_learner: str, variant: str, standing: str, metric: str
) -> tuple[float, float] | None:
    """The mean and standard deviation in Table III, IV, VI or VII, if ours is comparable."""
    if (base_learner, variant) in PAPER_LEARNERS:
        base_learner, variant = PAPER_LEARNERS[base_learner, variant], ""
    has_paper_parameters = not variant or (algorithm, variant) in PAPER_VARIANTS
    if standing not in COMPARABLE_STANDINGS or not has_paper_parameters:
        return None
    learner = "svm" if base_learner in ("", "libsvm") else base_learner
    return _values().get((dataset, algorithm, learner, metric))


@cache
def _values() -> dict[tuple[str, str, str, str], tuple[float, float]]:
    values = {}
    for name in ("tables_3_4", "table_6", "table_7"):
        for row in published_table(name):
            key = (row["dataset"], row["algorithm"], row.get("base_learner", "svm"), row["metric"])
            values[key] = (float(row["mean"]), float(row["std"]))
    return values
