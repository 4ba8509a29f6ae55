"""Finds the pairs of rows that are almost the same, such as a text and its retweet.

Two rows are near copies if they are much closer to each other than either is to its tenth nearest
distinct row. That yardstick is local, so a crowded part of a table is not taken for copies. A row
and the same row with rounded numbers are near copies too, however crowded the table is.
"""

import re
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.utils import gen_batches

from sence_bench._utils.hashing import hash_rows
from sence_bench.data.terms import is_prose
from sence_bench.model.neighbours import nearest_rows

if TYPE_CHECKING:
    from sence_bench.data.encoder import Encoder

_MOST_COPIES = 10  # what more rows have in common is a kind of row, or a stock phrase
# Near copies are closer than this share of the distance to the tenth nearest row.
_SHARE_FOR_NUMBERS = 0.1
_SHARE_FOR_TEXT = 0.5
_MOST_DECIMALS = 6  # finer rounding moves a row so little that its distance shows it
_TERM_BITS = 18
_BATCH_ROWS = 2048
# What passing a message on adds to it: "RT", @names and links.
_FORWARDING = re.compile(r"^\s*RT\b:?|(?<!\S)@\w+:?|https?://\S+", re.IGNORECASE)
_FINAL_PUNCTUATION = " .!?…。！？"


def near_copies(features: Any, encoder: "Encoder | None" = None) -> np.ndarray:
    """Pairs of row positions, as an array of two columns, with the surest pairs first.

    ``features`` is a matrix or, with an ``encoder`` that is fitted, a table.

    Rows that have a text of their own are compared by that alone. Rows whose text is empty or a
    stock phrase are compared by their other features, and are near copies only if it is the same.
    """
    if encoder is None:
        return _among_numbers(features)
    if not encoder.text:
        return _among_numbers(encoder.encode(features))
    texts = _plain_texts(features[encoder.text])
    numbers_of_texts, distinct_texts = pd.factorize(texts)
    is_stock = (np.bincount(numbers_of_texts) > _MOST_COPIES) | (distinct_texts == "")
    own_rows = np.flatnonzero(~is_stock[numbers_of_texts])
    stock_rows = np.flatnonzero(is_stock[numbers_of_texts])

    by_text = own_rows[_among_texts(texts[own_rows])]
    other_columns = np.flatnonzero(encoder.column_kinds() == "table")
    numbers = encoder.encode(features.iloc[stock_rows])[:, other_columns]
    by_numbers = stock_rows[_among_numbers(numbers)]
    has_same_text = texts[by_numbers[:, 0]] == texts[by_numbers[:, 1]]
    return np.vstack([by_text, by_numbers[has_same_text]])


def _among_texts(texts: np.ndarray) -> np.ndarray:
    numbers, distinct = pd.factorize(texts)
    first_rows = np.unique(numbers, return_index=True)[1]
    equal = np.column_stack([np.arange(len(texts)), first_rows[numbers]])
    equal = equal[equal[:, 0] != equal[:, 1]]
    if len(distinct) < 3:
        return equal
    close = _close_pairs(_trigram_weights(distinct), _SHARE_FOR_TEXT, by_terms=True)
    return np.vstack([equal, first_rows[close]])


def _among_numbers(X: Any) -> np.ndarray:
    """Exact copies count as one row, for which the first of them stands."""
    if 0 in X.shape:
        return _no_pairs()
    X = sparse.csr_matrix(X, dtype=float) if sparse.issparse(X) else np.asarray(X, dtype=float)
    first_rows = np.flatnonzero(~pd.Series(hash_rows(X)).duplicated())
    if len(first_rows) < 3:
        return _no_pairs()
    distinct = X if len(first_rows) == X.shape[0] else X[first_rows]
    rounded = [_rounded_pairs(distinct, decimals) for decimals in range(_MOST_DECIMALS, -1, -1)]
    close = _close_pairs(_scaled(distinct), _SHARE_FOR_NUMBERS)
    return first_rows[np.vstack([close, *rounded])]


def _close_pairs(points: Any, share: float, by_terms: bool = False) -> np.ndarray:
    """The pairs that are near copies by their distance, the closest first."""
    # In a tiny table, the tenth nearest row would be on its far side.
    count = min(_MOST_COPIES, (points.shape[0] + 1) // 2)
    neighbours, distances = nearest_rows(points, count, by_terms)
    reach = distances.max(axis=1)
    limits = share * np.minimum(reach[:, None], reach[neighbours])
    rows, ranks = np.nonzero(distances < limits)
    closest_first = np.argsort(distances[rows, ranks] / limits[rows, ranks], kind="stable")
    return np.column_stack([rows, neighbours[rows, ranks]])[closest_first]


def _rounded_pairs(X: Any, decimals: int) -> np.ndarray:
    """Each row that has more decimals, with the row that rounding it gives, if there is one."""
    hashes = np.empty(X.shape[0], np.uint64)
    is_round = np.empty(X.shape[0], bool)
    for batch in gen_batches(X.shape[0], _BATCH_ROWS):
        rounded = X[batch].copy()
        values = _values(rounded)
        with np.errstate(over="ignore"):
            values.round(decimals, out=values)
        hashes[batch] = hash_rows(rounded)
        is_round[batch] = hashes[batch] == hash_rows(X[batch])
    if is_round.all() or not is_round.any():
        return _no_pairs()
    cells, _ = pd.factorize(hashes)
    round_row_of_cell = np.full(len(cells), -1)
    round_row_of_cell[cells[is_round]] = np.flatnonzero(is_round)
    partners = round_row_of_cell[cells]
    is_crowded = np.bincount(cells)[cells] > _MOST_COPIES
    rows = np.flatnonzero((partners >= 0) & ~is_round & ~is_crowded)
    return np.column_stack([rows, partners[rows]])


def _scaled(X: Any) -> Any:
    """Each feature divided by its range. A gap counts as the mean, or in a sparse matrix as 0."""
    X = X.copy()
    values = _values(X)
    is_gap = np.isnan(values)
    values[is_gap] = 0
    if sparse.issparse(X):
        ranges = (X.max(axis=0) - X.min(axis=0)).toarray().ravel()
        values /= np.where(ranges > 0, ranges, 1)[X.indices]
        return X
    means = X.sum(axis=0) / np.maximum(len(X) - is_gap.sum(axis=0), 1)
    X -= means
    X[is_gap] = 0
    ranges = np.ptp(X, axis=0)
    X /= np.where(ranges > 0, ranges, 1)
    return X


def _plain_texts(columns: pd.DataFrame) -> np.ndarray:
    """Each row's text from all columns, without what forwarding or retyping it would change."""
    plain_columns = []
    for _, column in columns.items():
        texts = column.fillna("").tolist()
        if is_prose(texts):
            texts = [text.lower() for text in texts]
        plain_columns.append([_plain(text) for text in texts])
    rows = [" ".join(filter(None, row)) for row in zip(*plain_columns, strict=True)]
    return np.array(rows, dtype=object)


def _plain(text: str) -> str:
    words = _FORWARDING.sub(" ", text).split()
    return " ".join(words).rstrip(_FINAL_PUNCTUATION) or text.strip()


def _trigram_weights(texts: np.ndarray) -> Any:
    """The TF-IDF of the texts' runs of three characters, in rows of unit length."""
    batches = [_trigram_counts(texts[batch]) for batch in gen_batches(len(texts), _BATCH_ROWS)]
    counts = sparse.vstack(batches, format="csr")
    return TfidfTransformer(sublinear_tf=True).fit_transform(counts)


def _trigram_counts(texts: np.ndarray) -> Any:
    """Hashes all runs at once, where scikit-learn's vectorisers would loop over them in Python."""
    joined = "".join(f" {text} " for text in texts)
    codes = np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), "<u4").astype(np.uint64)
    # A character has 21 bits, so three fit in one number. Multiplying mixes them into its top bits.
    runs = (codes[:-2] << np.uint64(42)) | (codes[1:-1] << np.uint64(21)) | codes[2:]
    terms = (runs * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(64 - _TERM_BITS)
    row_of_code = np.repeat(np.arange(len(texts)), [len(text) + 2 for text in texts])
    is_within_a_text = row_of_code[:-2] == row_of_code[2:]
    rows = row_of_code[2:][is_within_a_text]
    columns = terms[is_within_a_text].astype(np.int32)
    ones = np.ones(len(rows), np.float32)
    return sparse.csr_matrix((ones, (rows, columns)), (len(texts), 2**_TERM_BITS))


def _values(X: Any) -> np.ndarray:
    return X.data if sparse.issparse(X) else X


def _no_pairs() -> np.ndarray:
    return np.empty((0, 2), dtype=int)
