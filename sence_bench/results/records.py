"""One file for each finished fold, named by a hash of all that its result depends on."""

import io
import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from filelock import BaseFileLock, FileLock, Timeout

from sence_bench._utils.hashing import digest
from sence_bench.results.files import write_atomically, writing

_FORMAT_VERSION = 2
_STORES_FILE = ".stores"
_ARRAYS = (
    *("test_rows", "truth", "scores", "predictions", "clusters", "known"),
    *("probabilities", "Y_train", "train_known"),
)
_OUT_OF_FOLD = "out_of_fold_"  # starts the names of those arrays


@dataclass(frozen=True)
class Record:
    test_rows: np.ndarray
    truth: np.ndarray
    scores: np.ndarray
    predictions: np.ndarray
    meta: dict[str, Any]
    clusters: np.ndarray | None = None
    known: np.ndarray | None = None  # a mask like ``truth``, unless every label is known
    out_of_fold: dict[str, np.ndarray] | None = None  # of the training rows; only in ``Store.fits``
    probabilities: np.ndarray | None = None  # like ``scores``, if the method has its own
    Y_train: np.ndarray | None = None  # the training rows' labels, before any noise
    train_known: np.ndarray | None = None  # a mask like ``Y_train``, unless every label is known


class DamagedRecord(Exception):
    pass


@dataclass(frozen=True)
class Store:
    directory: Path

    @property
    def fits(self) -> "Store":
        """The fits that kept out-of-fold scores. Each gives a record for any rule of thresholds."""
        return Store(self.directory / "fits")

    def path(self, key: str) -> Path:
        return self.directory / key[:2] / f"{key}.npz"

    def write(self, key: str, record: Record) -> None:
        meta = json.dumps(
            {**record.meta, "key": key, "format_version": _FORMAT_VERSION}, default=repr
        )
        arrays = {name: getattr(record, name) for name in _ARRAYS}
        arrays = {name: array for name, array in arrays.items() if array is not None}
        for name, array in (record.out_of_fold or {}).items():
            arrays[_OUT_OF_FOLD + name] = array
        content = io.BytesIO()
        np.savez_compressed(content, meta=np.array(meta), **arrays)
        write_atomically(self.path(key), content.getvalue())

    def read(self, key: str) -> Record | None:
        """The record, if there is one. The archive's checksums are verified."""
        try:
            content = self.path(key).read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            return None
        try:
            with np.load(io.BytesIO(content), allow_pickle=False) as archive:
                meta = json.loads(archive["meta"].item())
                arrays = {name: archive[name] for name in _ARRAYS if name in archive.files}
                out_of_fold = {
                    name.removeprefix(_OUT_OF_FOLD): archive[name]
                    for name in archive.files
                    if name.startswith(_OUT_OF_FOLD)
                }
                record = Record(**arrays, meta=meta, out_of_fold=out_of_fold or None)
        except Exception as error:  # zip, zlib and numpy each have their own kinds
            raise DamagedRecord(self.path(key)) from error
        if meta.get("key") != key:
            raise DamagedRecord(self.path(key))
        return record

    def recall(self, key: str) -> Any:
        """What ``remember`` was given under this key; None if that is gone or damaged."""
        try:
            checksum, value = json.loads(self._memo_path(key).read_bytes())
        except (OSError, ValueError, TypeError):
            return None
        return value if checksum == digest(value) else None

    def remember(self, key: str, value: Any) -> None:
        """Keep plain values that are slow to work out, such as a data set's statistics."""
        write_atomically(self._memo_path(key), json.dumps([digest(value), value]).encode())

    def claim(self, key: str) -> BaseFileLock | None:
        """Reserve a fold until ``release`` or this process's end; None if another run has it."""
        path = self.directory / "claims" / key
        try:
            with writing(path):
                return FileLock(path).acquire(blocking=False).lock
        except Timeout:
            return None

    def release(self, claim: BaseFileLock) -> None:
        # At worst, removing the file lets two runs fit the same fold, with the same result.
        with suppress(OSError):
            Path(claim.lock_file).unlink()
        claim.release()

    def _memo_path(self, key: str) -> Path:
        return self.directory / "data" / f"{key}.json"


def stores_of(output: Path) -> list[Store]:
    """The output directory's own store, and those elsewhere that its runs have used."""
    listing = output / _STORES_FILE
    others = listing.read_text("utf-8").splitlines() if listing.exists() else []
    return [Store(output / place) for place in ("records", *others)]


def link_store(output: Path, store: Store) -> None:
    """Let readers of the output find a store that lies elsewhere."""
    known = [other.directory.resolve() for other in stores_of(output)]
    if store.directory.resolve() not in known:
        places = [*known[1:], store.directory.resolve()]
        write_atomically(output / _STORES_FILE, "".join(f"{place}\n" for place in places).encode())
