"""The catalogue's files: in the directory that SENCE_BENCH_DATA names, or downloaded once."""

import hashlib
import os
from pathlib import Path

from sence_bench._utils.errors import InputError


def own_directory() -> Path | None:
    own = os.environ.get("SENCE_BENCH_DATA")
    return Path(own).expanduser() if own else None


def data_directory() -> Path:
    if own := own_directory():
        return own
    import pooch

    return pooch.os_cache("sence-bench")


def sha256(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(2**20):
            digest.update(block)
    return digest.hexdigest()


def fetch(base_url: str, file: str, checksum: str) -> Path:
    """The local path of a file. The user's own directory is never written to."""
    path = data_directory() / file
    url = f"{base_url.rstrip('/')}/{path.name}"
    if own_directory():
        if not path.is_file():
            raise InputError(
                f"{path} is missing; save {url} there, or unset SENCE_BENCH_DATA to download it"
            )
    elif not _is_intact(path, checksum):
        from filelock import FileLock

        from sence_bench.data.transfer import download  # requests is slow to import

        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{path}.lock"):
            if not _is_intact(path, checksum):  # unless another process fetched it meanwhile
                download(url, path, checksum)
    return path


def _is_intact(path: Path, checksum: str) -> bool:
    return path.is_file() and sha256(path) == checksum
