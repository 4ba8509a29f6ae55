"""Columns of text as numbers: TF-IDF, and sentence embeddings."""

import copy
from dataclasses import replace
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

from sence_bench._utils.errors import InputError
from sence_bench.data.embeddings import PROBES, are_alike, embeddings
from sence_bench.data.terms import term_settings

if TYPE_CHECKING:
    from sence_bench.data.encoder import Encoder

MOST_TERMS = 250_000  # of each kind, for one column


class TfidfEncoder(TransformerMixin, BaseEstimator):
    """Gives each column a block of words and a block of characters, each of unit length.

    The characters serve misspellings, emoji and codes.
    """

    def __init__(self, most_terms: int = MOST_TERMS) -> None:
        self.most_terms = most_terms

    def fit(self, table: pd.DataFrame, y: Any = None) -> "TfidfEncoder":
        self.fit_transform(table)
        return self

    def fit_transform(self, table: pd.DataFrame, y: Any = None) -> Any:
        self.blocks_ = []
        self.names_: dict[str, list[str]] = {name: [] for name in table.columns}
        blocks = []
        for name, names in self.names_.items():
            texts = table[name].tolist()
            for kind, settings in term_settings(texts).items():
                counter, counts = _count_terms(texts, settings, self.most_terms)
                counts.sort_indices()  # as transform does, so that both round alike
                weights = TfidfTransformer(sublinear_tf=True)
                blocks.append(weights.fit_transform(counts))
                self.blocks_.append((name, counter, weights))
                names += [f"{name}: {kind} [{term}]" for term in counter.get_feature_names_out()]
        return sparse.hstack(blocks, format="csr")

    def transform(self, table: pd.DataFrame) -> Any:
        blocks = [
            weights.transform(counter.transform(table[name]))
            for name, counter, weights in self.blocks_
        ]
        return sparse.hstack(blocks, format="csr")


def _count_terms(
    texts: list[str], settings: dict[str, Any], most_terms: int
) -> tuple[CountVectorizer, Any]:
    """A fitted counter of the commonest terms, and its counts for these texts."""
    counter = CountVectorizer(**settings)
    try:
        counts = counter.fit_transform(texts)
    except ValueError:  # no term is in enough rows, so one column stays 0
        counter = CountVectorizer(vocabulary=[""])
        return counter, counter.fit_transform(texts)
    if counts.shape[1] <= most_terms:
        return counter, counts
    # Ties go to the first term in the alphabet. scikit-learn's max_features leaves them to an
    # unstable sort, whose result depends on the processor.
    totals = np.ravel(counts.sum(axis=0))
    kept = np.sort(np.argsort(-totals, kind="stable")[:most_terms])
    terms = counter.get_feature_names_out()[kept].tolist()
    return CountVectorizer(vocabulary=terms, **settings).fit([]), counts[:, kept]


class EmbeddingEncoder(TransformerMixin, BaseEstimator):
    """Gives each column of text an embedding of unit length. It learns nothing from the rows.

    It holds the embedding model's name or folder, not its weights. So it keeps the vectors of a
    few fixed texts, and refuses a model that gives others.
    """

    def __init__(self, model: str) -> None:
        self.model = model

    def fit(self, table: pd.DataFrame, y: Any = None) -> "EmbeddingEncoder":
        probes = embeddings(PROBES, self.model)
        self.probes_: np.ndarray | None = probes
        self.joins_columns_ = False  # a model cuts a long text off, and the later columns with it
        numbers = range(1, probes.shape[1] + 1)
        self.names_ = {}
        for name in table.columns:
            prefix = f"{name}: " if table.shape[1] > 1 else ""
            self.names_[name] = [f"{prefix}embedding {number}" for number in numbers]
        return self

    def transform(self, table: pd.DataFrame) -> np.ndarray:
        rows = table.to_numpy()
        if self.joins_columns_:
            return self.embed(["\n".join(filter(None, row)) for row in rows])
        return self.embed(rows.ravel().tolist()).reshape(len(rows), -1)

    def embed(self, texts: list[str]) -> np.ndarray:
        """The texts' vectors, if the model is still the one that this encoder was fitted with."""
        probes, vectors = np.split(embeddings(PROBES + texts, self.model), [len(PROBES)])
        width = len(next(iter(self.names_.values())))
        is_changed = self.probes_ is not None and not are_alike(probes, self.probes_)
        if is_changed or probes.shape[1] != width:
            raise InputError(
                f"the embedding model {self.model!r} gives other vectors than it did in training; "
                "give the folder of the original as dataset.embed, or train again"
            )
        return vectors


def with_embedding_model(encoder: "Encoder", place: str | PathLike[str]) -> "Encoder":
    """A copy of a fitted encoder that finds the same embedding model under a new name or folder."""
    if not encoder.embed or encoder.transformer is None:
        raise InputError("dataset.embed is of no use here: the model was trained without it")
    transformer = copy.deepcopy(encoder.transformer)
    step = transformer.named_transformers_["embedding"]
    step.model = str(place)
    step.embed([])  # refuses another model now, and not at the first prediction
    return replace(encoder, embed=str(place), transformer=transformer)
