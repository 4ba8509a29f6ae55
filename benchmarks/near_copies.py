"""The cost of the search for near copies, beside one fit of LOOStack on the same rows."""

import time
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.growth import synthetic
from benchmarks.measuring import print_row
from sence_bench import LOOStack, load_dataset
from sence_bench.data.dataset import Dataset
from sence_bench.model.groups import with_near_copies
from sence_bench.model.rows import Rows

_COPIED = 10  # one row in so many has a near copy
_N_WORDS = 20_000
_WORDS_PER_TEXT = 15


def near_copies(sizes: tuple[int, ...] = (2000, 20_000, 200_000)) -> None:
    """The search for near copies as the rows grow, of which a tenth have one"""
    header = "Features", "Rows", "Search", "Growth", "Copies found", "One fit of LOOStack"
    print_row(*header, header=True)
    for title, make in [("100 numbers", _numbers), (f"Text of {_WORDS_PER_TEXT} words", _texts)]:
        previous = None
        for n_rows in sizes:
            n_copies = n_rows // _COPIED
            data = make(n_rows - n_copies, n_copies)
            rows = Rows.of(data)
            search = partial(with_near_copies, None, rows.features, rows.encoder)
            groups = search()
            assert groups is not None
            found = np.mean(groups[:n_copies] == groups[-n_copies:])
            seconds = _seconds(search)
            growth = f"{seconds / previous:.1f}×" if previous else ""
            fit = _seconds(partial(LOOStack(random_state=0).fit, data.X, data.Y))
            cells = f"{n_rows:,}", f"{seconds:.2f} s", growth, f"{found:.1%}", f"{fit:.2f} s"
            print_row(title, *cells)
            previous = seconds


def _seconds(work: Callable[[], object]) -> float:
    with threadpool_limits(1):
        started = time.perf_counter()
        work()
        return time.perf_counter() - started


def _numbers(n_originals: int, n_copies: int) -> Dataset:
    """The copies have noise as large as rounding to a tenth of a deviation would add."""
    data = synthetic(n_originals, 100)
    noise = np.random.default_rng(0).uniform(-0.05, 0.05, (n_copies, 100))
    copies = data.X_train[:n_copies] + noise * data.X_train.std(axis=0)
    features = pd.DataFrame(np.vstack([data.X_train, copies])).add_prefix("x")
    return _labelled(features, data.Y_train, n_copies)


def _texts(n_originals: int, n_copies: int) -> Dataset:
    """Random words with Zipf's frequencies. The copies have one more in front."""
    generator = np.random.default_rng(0)
    letters = list("abcdefghiklmnoprstuvwy")
    lengths = generator.integers(2, 10, _N_WORDS)
    words = ["".join(generator.choice(letters, length)) for length in lengths]
    frequencies = 1 / np.arange(1, _N_WORDS + 1)
    shape = n_originals, _WORDS_PER_TEXT
    drawn = generator.choice(_N_WORDS, shape, p=frequencies / frequencies.sum())
    texts = [" ".join(words[number] for number in row) for row in drawn]
    copies = [f"{words[generator.integers(_N_WORDS)]} {text}" for text in texts[:n_copies]]
    Y = np.column_stack([(drawn == number).any(axis=1) for number in (5, 20, 100)])
    return _labelled(pd.DataFrame({"text": texts + copies}), Y, n_copies)


def _labelled(features: pd.DataFrame, Y: np.ndarray, n_copies: int) -> Dataset:
    labels = pd.DataFrame(np.vstack([Y, Y[:n_copies]]).astype(int)).add_prefix("y")
    return load_dataset(features.join(labels), list(labels))
