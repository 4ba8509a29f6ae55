"""The training rows' out-of-fold scores, which a fit keeps for calibration and thresholds."""

from dataclasses import dataclass

import numpy as np

from sence_bench.model.calibration import fit_sigmoids
from sence_bench.model.inner_folds import HeldOutScores
from sence_bench.model.rows import Rows


@dataclass(frozen=True)
class OutOfFold:
    """The rows that were held out, with all that a rule for thresholds needs to know of them."""

    scores: np.ndarray  # rows by labels
    Y: np.ndarray
    known: np.ndarray | None = None  # a mask like Y, unless every label is known
    groups: np.ndarray | None = None
    # Each label's slope and offset, from scores to log-odds. None if the scores are calibrated.
    sigmoids: np.ndarray | None = None

    @classmethod
    def of(cls, held_out: HeldOutScores, training: Rows) -> "OutOfFold":
        tested = np.flatnonzero(~np.isnan(held_out.values).any(axis=1))
        scores = held_out.values[tested]
        rows = training.take(tested)
        sigmoids = None if held_out.are_calibrated else fit_sigmoids(scores, rows.Y, rows.known)
        return cls(scores, rows.Y.astype(bool), rows.known, rows.groups, sigmoids)

    def as_arrays(self) -> dict[str, np.ndarray]:
        """What a record stores. ``OutOfFold(**arrays)`` is the way back."""
        return {name: array for name, array in vars(self).items() if array is not None}
