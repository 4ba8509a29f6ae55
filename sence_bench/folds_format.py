"""The formats of ``folds.csv`` and ``stability.csv``, for the code that writes or reads them."""

from sence_bench.metric_table import METRICS

FORMAT_VERSION = 1
COLUMNS = (
    *("dataset", "algorithm", "base_learner", "params", "seed", "repeat", "fold"),
    *METRICS,
    *("fit_seconds", "predict_seconds", "em_rounds", "em_moved", "diagnostics", "tuned"),
    *("variant", "reconstruction"),
    *("n_folds", "n_repeats", "cv_seed", "shuffle", "stratified", "split", "scaling", "ties"),
    *("standing", "domain", "source", "credit"),
    *("rows", "features", "labels", "cardinality", "density", "label_sets", "label_set_share"),
    *("n_train", "n_test", "data_hash", "code_hash", "versions", "format_version"),
)
STABILITY_FILE = "stability.csv"
STABILITY_COLUMNS = (
    *("dataset", "algorithm", "base_learner", "params", "seeds", "repeat", "fold"),
    *("agreement", "score_spread", "flips"),
    *("n_folds", "n_repeats", "split", "scaling", "code_hash", "format_version"),
)

_FORMULA_STARTS = ("=", "+", "-", "@", "'")


def as_text_cell(text: str) -> str:
    """Mark text that a spreadsheet would otherwise run as a formula."""
    return f"'{text}" if text.startswith(_FORMULA_STARTS) else text


def from_text_cell(cell: str) -> str:
    """The inverse of ``as_text_cell``."""
    return cell.removeprefix("'")
