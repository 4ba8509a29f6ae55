"""Accelerated projected gradient steps (FISTA), with O'Donoghue and Candès's gradient restart."""

from collections.abc import Callable, Iterator

import numpy as np


def accelerated(
    step: Callable[[np.ndarray], np.ndarray], start: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Without end, each new point and the move that ``step`` made to reach it."""
    point, ahead, pace = start, start, 1.0
    while True:
        new = step(ahead)
        move, progress = new - ahead, new - point
        yield new, move
        if np.vdot(move, progress) < 0:
            pace = 1.0
        next_pace = (1 + np.sqrt(1 + 4 * pace**2)) / 2
        point, ahead, pace = new, new + (pace - 1) / next_pace * progress, next_pace
