"""The development splits and their loss, by which defaults and designs are chosen."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from sence_bench import evaluate
from sence_bench.algorithms.inputs import Input
from sence_bench.data.catalogue import read_config
from sence_bench.data.loading import load_from_config
from sence_bench.model.inner_folds import FoldData, fold_data
from sence_bench.model.rows import Rows

CORE = (
    *("flags", "emotions", "birds", "cal500", "genbase", "medical", "enron", "llog_raw"),
    *("image", "scene", "yeast", "water_quality", "plant", "gpositive"),
)
HOLDOUT = (
    *("chess", "philosophy", "yelp", "plant_go", "virus_go", "gnegative", "bbc", "myocardial"),
    *("cervical", "drugs", "frogs", "thyroid"),
)
FURTHER = ("ai4i", "boardgames", "flare2", "gnegative_go", "guardian")
SETS = (*CORE, *HOLDOUT, *FURTHER)

MOST_ROWS = 3000
MOST_LABELS = 12
N_FOLDS = 3
_FLOOR = 0.002  # added to each part of the loss, so that none is 0
_LEAST_PROBABILITY = 1e-6  # a forest's 0 would make the log-loss infinite


@dataclass(frozen=True)
class Split:
    name: str
    data: FoldData  # preprocessed as in a run; `data.facts` has the training rows' groups
    Y_test: np.ndarray


def split(name: str, number: int = 0, wanted: Input = Input.SPARSE) -> Split:
    """One of three folds of a data set, cut to 3,000 rows and its 12 commonest labels.

    Choices are made on fold 0. The others tell whether a difference there is noise.
    Declared groups and the copies of a row stay on one side.
    """
    rows = _sample(name)
    fold = rows.splitter.folds(N_FOLDS, np.random.RandomState(0))[number]
    scaling = read_config(name)["settings"]["scaling"]
    return Split(name, fold_data(rows, fold, scaling, wanted), rows.Y[fold.test])


def loss_parts(
    Y: np.ndarray, probabilities: np.ndarray, scores: np.ndarray | None = None
) -> dict[str, float]:
    """Ranking loss, one-error, 1 − average precision, 1 − macro AUC and log-loss.

    ``scores`` are for a method that does not rank by its probabilities.
    """
    scores = probabilities if scores is None else scores
    names = ["ranking_loss", "one_error", "average_precision", "macro_auc"]
    values = evaluate(Y, scores, probabilities > 0.5, metrics=names)
    clipped = probabilities.clip(_LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)
    return {
        "ranking_loss": values["ranking_loss"],
        "one_error": values["one_error"],
        "average_precision_loss": 1 - values["average_precision"],
        "macro_auc_loss": 1 - values["macro_auc"],
        "log_loss": float(-np.log(np.where(Y, clipped, 1 - clipped)).mean()),
    }


def loss(Y: np.ndarray, probabilities: np.ndarray, scores: np.ndarray | None = None) -> float:
    """The geometric mean of the five parts, each with 0.002 added."""
    parts = np.array(list(loss_parts(Y, probabilities, scores).values()))
    return float(np.exp(np.log(parts + _FLOOR).mean()))


@cache
def _sample(name: str) -> Rows:
    rows = Rows.of(load_from_config(read_config(name)), copies="together")
    commonest = np.argsort(-rows.Y.sum(axis=0, dtype=int), kind="stable")[:MOST_LABELS]
    rows = replace(rows, Y=rows.Y[:, commonest].astype(bool))
    if len(rows) <= MOST_ROWS:
        return rows
    # Single rows are drawn, not whole groups, so that the sample keeps every group.
    drawn = np.random.RandomState(0).permutation(len(rows))[:MOST_ROWS]
    return rows.take(np.sort(drawn))
