"""The losses of a rival's settings on the development splits, kept so that no fit is made twice."""

import json
import time
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from scripts.development import loss, split
from scripts.rival_fits import Outcome, Setting, outcomes
from sence_bench import evaluate

_split = cache(split)


def measured(rival: type, fit: Setting, dataset: str, number: int, store: Path) -> pd.DataFrame:
    """A row for each setting that is read off this fit. ``number`` is that of the split."""
    file = store / rival.__name__ / in_words(fit) / f"{dataset}_{number}.json"
    if not file.exists():
        own_split = _split(dataset, number)
        started = time.process_time()
        found = list(outcomes(rival(**fit, random_state=0), own_split))
        seconds = time.process_time() - started
        rows = [_row(fit, outcome, own_split.Y_test) | {"seconds": seconds} for outcome in found]
        file.parent.mkdir(parents=True, exist_ok=True)
        partial = file.with_suffix(".partial")
        partial.write_text(json.dumps(rows), encoding="utf-8")
        partial.replace(file)
    return pd.DataFrame(json.loads(file.read_text(encoding="utf-8"))).assign(dataset=dataset)


def in_words(setting: Setting) -> str:
    return " ".join(f"{name}={value}" for name, value in setting.items())


def _row(fit: Setting, outcome: Outcome, Y: np.ndarray) -> dict[str, Any]:
    probabilities = outcome.probabilities
    labels = probabilities > 0.5 if outcome.margins is None else outcome.margins > 0
    return {
        "setting": in_words(fit | outcome.setting),
        "loss": loss(Y, probabilities, outcome.margins),
        "micro_f1": evaluate(Y, probabilities, labels, metrics=["micro_f1"])["micro_f1"],
    }
