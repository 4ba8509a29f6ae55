"""From a table or a matrix to what a method gets. Each step is fitted on the training rows."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse
from sklearn.decomposition import TruncatedSVD

from sence_bench._utils.arrays import dense
from sence_bench.algorithms.inputs import Input
from sence_bench.model.rows import Rows
from sence_bench.model.scaling import Scaler

if TYPE_CHECKING:
    from sence_bench.data.encoder import Encoder

N_TEXT_COMPONENTS = 300
_KINDS = ("table", "tfidf", "embedding")


class TextScaler:
    """Scales the columns that are not text, and leaves the text's blocks at their unit length.

    If the method needs dense features, TF-IDF is reduced by truncated SVD.
    """

    def __init__(self, X: Any, kinds: np.ndarray, scaling: str, reduce: bool) -> None:
        self._kinds = kinds
        self._reduce = reduce
        table = X[:, kinds == "table"]
        words = X[:, kinds == "tfidf"]
        self._scaler = Scaler(table, scaling) if table.shape[1] else None
        self._axes = None
        if reduce and words.shape[1] > N_TEXT_COMPONENTS:
            svd = TruncatedSVD(min(N_TEXT_COMPONENTS, X.shape[0]), n_iter=2, random_state=0)
            lengths = svd.fit(words).singular_values_
            axes = svd.components_[lengths > 1e-6 * lengths[0]]  # few distinct texts span fewer
            self._axes = np.ascontiguousarray(axes.T, np.float32)
        n_words = words.shape[1] if self._axes is None else self._axes.shape[1]
        self.kinds_out = np.repeat(_KINDS, [table.shape[1], n_words, (kinds == "embedding").sum()])

    @cached_property
    def _columns(self) -> list[np.ndarray]:
        """The positions of each kind's columns. Finding them takes longer than scaling a row."""
        return [np.flatnonzero(self._kinds == kind) for kind in _KINDS]

    def transform(self, X: Any) -> Any:
        table_columns, word_columns, embedding_columns = self._columns
        if len(word_columns) == X.shape[1] and not self._reduce:
            return sparse.csr_matrix(X, copy=True)
        table = X[:, table_columns]
        words = X[:, word_columns]
        embeddings = X[:, embedding_columns]
        if self._scaler is not None:
            table = self._scaler.transform(table)
        if self._axes is not None:
            words = words.astype(np.float32) @ self._axes
        blocks = [table, words, embeddings]
        if self._reduce:
            return np.hstack([dense(block) for block in blocks], dtype=float)
        return sparse.hstack([sparse.csr_matrix(block) for block in blocks], format="csr")


@dataclass(frozen=True)
class AsTable:
    """In the place of a scaler, for a pipeline that does its own preprocessing."""

    from_table: bool
    names: list[str] | None  # of the columns, if it starts from a matrix

    def transform(self, features: Any) -> Any:
        import pandas as pd  # slow to import, and a worker that fits matrices does not need it

        if self.from_table:
            return features.reset_index(drop=True)
        return pd.DataFrame(dense(features), columns=self.names)


@dataclass(frozen=True)
class Preprocessor:
    encoder: "Encoder | None"
    scaler: Scaler | TextScaler | AsTable

    def facts_about(self, training: Rows) -> dict[str, Any]:
        """What a method may be told beside X and Y."""
        kinds = self.scaler.kinds_out if isinstance(self.scaler, TextScaler) else None
        return {"known": training.known, "groups": training.groups, "column_kinds": kinds}

    def transform(self, features: Any) -> Any:
        return self.scaler.transform(self.encoder.encode(features) if self.encoder else features)


def preprocess(training: Rows, scaling: str, wanted: Input) -> tuple[Preprocessor, Any]:
    """Fit the preprocessing on these rows. Returns it, and what it makes of them."""
    X, encoder = training.features, None
    scaler: Scaler | TextScaler | AsTable
    if wanted is Input.TABLE:
        scaler = AsTable(training.encoder is not None, training.names)
    elif training.encoder is None:
        scaler = Scaler(X, scaling)
    else:
        encoder, X = training.encoder.fit_encode(X)
        kinds = encoder.column_kinds()
        if (kinds == "table").all():
            scaler = Scaler(X, scaling)
        else:
            scaler = TextScaler(X, kinds, scaling, reduce=wanted is Input.DENSE)
    return Preprocessor(encoder, scaler), scaler.transform(X)
