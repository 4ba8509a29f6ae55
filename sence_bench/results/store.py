"""One file for each finished fold, named by a hash of all that its result depends on."""

import io
import json
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from filelock import BaseFileLock, FileLock, Timeout

from sence_bench.experiment.job import DataSummary
from sence_bench.folds_format import FORMAT_VERSION
from sence_bench.hashing import digest
from sence_bench.results.files import write_atomically, writing

_ARRAYS = ("test_rows", "truth", "scores", "predictions", "clusters")


@dataclass(frozen=True)
class Record:
    test_rows: np.ndarray
    truth: np.ndarray
    scores: np.ndarray
    predictions: np.ndarray
    meta: dict[str, Any]
    clusters: np.ndarray | None = None


class DamagedRecord(Exception):
    pass


@dataclass(frozen=True)
class Store:
    directory: Path

    def path(self, key: str) -> Path:
        return self.directory / key[:2] / f"{key}.npz"

    def write(self, key: str, record: Record) -> None:
        meta = json.dumps({**record.meta, "key": key, "format_version": FORMAT_VERSION})
        arrays = {name: array for name in _ARRAYS if (array := getattr(record, name)) is not None}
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
                record = Record(**arrays, meta=meta)
        except Exception as error:  # zip, zlib and numpy each have their own kinds
            raise DamagedRecord(self.path(key)) from error
        if meta.get("key") != key:
            raise DamagedRecord(self.path(key))
        return record

    def read_summary(self, key: str) -> DataSummary | None:
        try:
            checksum, fields = json.loads(self._summary_path(key).read_bytes())
            return DataSummary(**fields) if checksum == digest(fields) else None
        except (OSError, ValueError, TypeError):  # it is only a cache
            return None

    def write_summary(self, key: str, summary: DataSummary) -> None:
        fields = asdict(summary)
        write_atomically(self._summary_path(key), json.dumps([digest(fields), fields]).encode())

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

    def _summary_path(self, key: str) -> Path:
        return self.directory / "data" / f"{key}.json"
