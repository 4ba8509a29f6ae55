"""Columns of text as numbers: TF-IDF, and sentence embeddings that are kept on disk."""

import sqlite3
from contextlib import closing
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

from sence_bench._utils.errors import InputError
from sence_bench._utils.hashing import digest

_TERMS: dict[str, dict[str, Any]] = {
    "word": {"analyzer": "word", "ngram_range": (1, 2), "min_df": 2},
    "characters": {"analyzer": "char_wb", "ngram_range": (2, 5), "min_df": 3},
}
_MOST_TERMS = 250_000  # of each kind, for one column
_BATCH = 256


class TfidfEncoder(TransformerMixin, BaseEstimator):
    """Gives each column a block of words and a block of characters, each of unit length.

    The characters serve misspellings, emoji and the languages that are written without spaces.
    """

    def fit(self, table: pd.DataFrame, y: Any = None) -> "TfidfEncoder":
        self.fit_transform(table)
        return self

    def fit_transform(self, table: pd.DataFrame, y: Any = None) -> Any:
        self.blocks_, blocks = [], []
        self.names_: dict[str, list[str]] = {name: [] for name in table.columns}
        for name, names in self.names_.items():
            texts = table[name].tolist()
            # In codes without spaces, such as a molecule's SMILES, letter case has a meaning.
            is_prose = 2 * sum(" " in text for text in texts) >= sum(map(bool, texts))
            for kind, settings in _TERMS.items():
                counter = CountVectorizer(lowercase=is_prose, max_features=_MOST_TERMS, **settings)
                try:
                    counts = counter.fit_transform(texts)
                except ValueError:  # no term is in enough rows, so one column stays 0
                    counter = CountVectorizer(vocabulary=[""])
                    counts = counter.fit_transform(texts)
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


class EmbeddingEncoder(TransformerMixin, BaseEstimator):
    """Gives each row one embedding of all its text. It learns nothing from the rows."""

    def __init__(self, model: str) -> None:
        self.model = model

    def fit(self, table: pd.DataFrame, y: Any = None) -> "EmbeddingEncoder":
        width = embeddings([""], self.model).shape[1]
        self.names_ = {table.columns[-1]: [f"embedding {n + 1}" for n in range(width)]}
        return self

    def transform(self, table: pd.DataFrame) -> np.ndarray:
        texts = ["\n".join(filter(None, row)) for row in table.to_numpy()]
        return embeddings(texts, self.model)


def embeddings(texts: list[str], model: str) -> np.ndarray:
    """Vectors of unit length. The model is loaded only for texts that are not yet in the cache."""
    import pooch
    from rich.console import Console
    from rich.progress import track

    path = pooch.os_cache("sence-bench") / "embeddings" / f"{model_identity(model)}.sqlite"
    keys = {text: digest(text) for text in texts}
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=600)) as cache:
            cache.execute("CREATE TABLE IF NOT EXISTS vectors (key TEXT PRIMARY KEY, vector BLOB)")

            def stored(text: str) -> Any:
                query = "SELECT vector FROM vectors WHERE key = ?"
                return cache.execute(query, [keys[text]]).fetchone()

            new = sorted((text for text in keys if not stored(text)), key=len)
            starts, title = range(0, len(new), _BATCH), f"Embedding {len(new):,} texts"
            for start in track(starts, title, console=Console(stderr=True), disable=len(new) < 2):
                batch = new[start : start + _BATCH]
                vectors = _load(model).encode(batch, normalize_embeddings=True).astype("<f4")
                rows = zip([keys[text] for text in batch], map(bytes, vectors), strict=True)
                with cache:  # commits, so that an interrupted run keeps its work
                    cache.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)
            return np.array([np.frombuffer(stored(text)[0], "<f4") for text in texts], dtype=float)
    except (OSError, sqlite3.Error) as error:
        raise InputError(f"{path}: the cache of embeddings cannot be used: {error}") from error


def model_identity(model: str) -> str:
    """A model in a folder may be trained further, so its files count too."""
    files = [file for file in sorted(Path(model).rglob("*")) if file.is_file()]
    return digest(model, [(file.stat().st_size, file.stat().st_mtime_ns) for file in files])


@lru_cache(1)
def _load(model: str) -> Any:
    try:
        from sentence_transformers import SentenceTransformer

        return SentenceTransformer(model)
    except ImportError as error:
        raise InputError(
            "dataset.embed needs the extra 'text': pip install \"sence-bench[text]\""
        ) from error
    except Exception as error:  # the hub and each format of weights have errors of their own
        cause = " ".join(str(error).split())[:160]
        raise InputError(
            f"cannot load the model {model!r} ({cause}); give its name on huggingface.co or, "
            "without internet access, the folder of a copy"
        ) from error
