"""Choose five rivals' defaults, and their tuned entries' settings, on the development splits."""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from scripts.development import N_FOLDS, SETS
from scripts.rival_candidates import RIVALS
from scripts.rival_store import in_words, measured

LIMIT = 1.2  # on every data set, a default's loss as a multiple of that of the library's defaults
N_TUNED = 6
# Each data set's split 0. One of ai4i tests under 50 positives, so its loss is the mean of three.
_SPLITS = [(dataset, 0) for dataset in SETS] + [("ai4i", number) for number in range(1, N_FOLDS)]


def best_within_limit(losses: pd.DataFrame, library: str) -> str:
    """The setting with the lowest mean log loss, of those that never pass the limit.

    ``losses`` is data sets by settings, and ``library`` is the column of the library's defaults.
    """
    worst_ratios = losses.div(losses[library], axis=0).max()
    return np.log(losses.loc[:, worst_ratios <= LIMIT]).mean().idxmin()


def complementary(losses: pd.DataFrame, first: list[str], count: int) -> list[str]:
    """The ``first`` settings, and then each that most helps those before it.

    On each data set, a list of settings has the loss of its best one there.
    """
    logs = np.log(losses)
    chosen = list(dict.fromkeys(first))
    while len(chosen) < count:
        best_so_far = logs[chosen].min(axis=1)
        with_each = logs.drop(columns=chosen).clip(upper=best_so_far, axis=0)
        chosen.append(with_each.mean().idxmin())
    return chosen


def compared(name: str, store: Path) -> pd.DataFrame:
    """A row for each setting: its losses as multiples of the library's, and its place if chosen."""
    rival = RIVALS[name]
    parts = []
    for fit in [rival.library, *rival.others]:
        print(name, in_words(fit), flush=True)
        parts += [measured(rival.estimator, fit, *split, store) for split in _SPLITS]
    losses = pd.concat(parts).pivot_table("loss", "dataset", "setting")
    library = in_words(rival.library | {"calibrate": False})
    default = best_within_limit(losses, library)
    chosen = complementary(losses, [default, library], N_TUNED) if rival.is_tuned else [default]

    ratios = losses.div(losses[library], axis=0)
    table = pd.DataFrame(
        {
            "place": pd.Series(range(1, len(chosen) + 1), chosen, "Int64"),
            "mean_ratio": np.exp(np.log(ratios).mean()),
            "worst_ratio": ratios.max(),
        }
    )
    return table.join(ratios.T).sort_values("mean_ratio")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--store", type=Path, default=Path("out/rival_defaults"), help="keeps fits")
    parser.add_argument("--output", type=Path, default=Path("results/rival_defaults.csv"))
    options = parser.parse_args()
    with threadpool_limits(1):
        tables = {name: compared(name, options.store) for name in RIVALS}
    pd.concat(tables, names=["rival", "setting"]).round(3).to_csv(options.output)
