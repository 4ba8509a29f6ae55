"""Sentence embeddings from a pretrained model, which are kept on disk so that each is made once."""

import hashlib
import os
import sqlite3
from contextlib import closing, suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from sence_bench._utils.errors import InputError
from sence_bench._utils.hashing import digest

# Their vectors tell one model from another. Saved models hold those, so these must never change.
PROBES = ["", "The parcel came two days late, and its lid was broken!", "¿Dónde está? 你好 42"]
_ROUNDING = 0.01  # how far a unit vector may move between processors, also at half precision
_BATCH = 256


def embeddings(texts: list[str], model: str) -> np.ndarray:
    """Vectors of unit length. The model is loaded only for texts that are not yet in the cache."""
    import pooch

    identity = model_identity(model)
    path = pooch.os_cache("sence-bench") / "embeddings" / f"{identity}.sqlite"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=600)) as cache:
            cache.execute("CREATE TABLE IF NOT EXISTS vectors (key TEXT PRIMARY KEY, vector BLOB)")
            if _missing(cache, texts):
                network = _load(model, identity)
                _forget_other_model(cache, network)
                _add(cache, network, _missing(cache, texts))
            return np.array([_stored(cache, text) for text in texts], dtype=float)
    except (OSError, sqlite3.Error) as error:
        raise InputError(f"{path}: the cache of embeddings cannot be used: {error}") from error


def are_alike(vectors: np.ndarray, others: np.ndarray) -> bool:
    """Whether two sets of embeddings of the same texts can be from the same model."""
    if vectors.shape != others.shape:
        return False
    return bool(np.linalg.norm(vectors - others, axis=1).max() < _ROUNDING)


def model_identity(model: str) -> str:
    """A hash of a model's name or, for a model in a folder, of its files, wherever they lie."""
    folder = Path(model)
    contents = {}
    try:
        for file in folder.rglob("*"):
            name = file.relative_to(folder)
            is_hidden = any(part.startswith(".") for part in name.parts)
            if file.is_file() and not is_hidden:
                status = file.stat()
                version = status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
                contents[name.as_posix()] = _hash_file(file, version)
    except OSError as error:
        raise InputError(f"cannot read the model in dataset.embed: {error}") from error
    return digest(contents) if contents else digest(model, [])


@lru_cache(1024)
def _hash_file(file: Path, version: tuple[int, ...]) -> str:
    """``version`` only tells ``lru_cache`` when to read the file again."""
    hashed = hashlib.sha256()
    with file.open("rb") as stream:
        for block in iter(partial(stream.read, 2**20), b""):
            hashed.update(block)
    return hashed.hexdigest()


def _stored(cache: sqlite3.Connection, text: str) -> np.ndarray | None:
    row = cache.execute("SELECT vector FROM vectors WHERE key = ?", [digest(text)]).fetchone()
    return None if row is None else np.frombuffer(row[0], "<f4")


def _missing(cache: sqlite3.Connection, texts: list[str]) -> list[str]:
    return [text for text in dict.fromkeys(texts) if _stored(cache, text) is None]


def _forget_other_model(cache: sqlite3.Connection, network: Any) -> None:
    """Empties the cache if the model behind its name has been replaced."""
    probes = _encode(network, PROBES)
    if not _missing(cache, PROBES):
        stored = np.array([_stored(cache, text) for text in PROBES])
        if are_alike(probes, stored):
            return
        cache.execute("DELETE FROM vectors")
    _store(cache, PROBES, probes)


def _add(cache: sqlite3.Connection, network: Any, texts: list[str]) -> None:
    from rich.console import Console
    from rich.progress import track

    texts = sorted(texts, key=len)  # a batch is padded to its longest text
    starts = range(0, len(texts), _BATCH)
    title = f"Embedding {len(texts):,} texts"
    for start in track(starts, title, console=Console(stderr=True), disable=len(texts) < 2):
        batch = texts[start : start + _BATCH]
        _store(cache, batch, _encode(network, batch))


def _store(cache: sqlite3.Connection, texts: list[str], vectors: np.ndarray) -> None:
    rows = zip(map(digest, texts), map(bytes, vectors), strict=True)
    with cache:  # commits, so that an interrupted run keeps its work
        cache.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)


def _encode(network: Any, texts: list[str]) -> np.ndarray:
    return network.encode(texts, normalize_embeddings=True).astype("<f4")


@lru_cache(1)
def _load(model: str, identity: str) -> Any:
    """``identity`` only tells ``lru_cache`` when a folder holds another model."""
    try:
        from sentence_transformers import SentenceTransformer
    except ImportError as error:
        raise InputError(
            "dataset.embed needs the extra 'text': pip install \"sence-bench[text]\""
        ) from error
    try:
        if _is_downloaded(model):
            # Asking the hub for a newer version takes minutes of retries if there is no network.
            with suppress(Exception):  # an interrupted download is completed below
                return SentenceTransformer(model, local_files_only=True)
        return SentenceTransformer(model)
    except Exception as error:  # the hub and each format of weights have errors of their own
        cause = " ".join(str(error).split())[:160]
        raise InputError(
            f"cannot load the model {model!r} ({cause}); as dataset.embed, give its name on "
            "huggingface.co or, if it has moved or you are offline, the folder of a copy"
        ) from error


def _is_downloaded(model: str) -> bool:
    """Whether the hub's cache has the model's list of layers, or knows that it has none.

    Weights alone will not do: without that list, they would be pooled in the default way.
    """
    from huggingface_hub import try_to_load_from_cache

    name = model if "/" in model else f"sentence-transformers/{model}"
    folder = os.environ.get("SENTENCE_TRANSFORMERS_HOME")
    try:
        return try_to_load_from_cache(name, "modules.json", folder) is not None
    except ValueError:  # a path, which is no valid name
        return False
