"""The catalogue's files: in the directory that SENCE_BENCH_DATA names, or downloaded once."""

import hashlib
import logging
import os
from pathlib import Path

import pooch
import requests
from filelock import FileLock
from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn

from sence_bench.errors import InputError

_TIMEOUTS = (5, 30)  # seconds to connect, and to wait for the next bytes


def own_directory() -> Path | None:
    own = os.environ.get("SENCE_BENCH_DATA")
    return Path(own).expanduser() if own else None


def data_directory() -> Path:
    return own_directory() or pooch.os_cache("sence-bench")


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
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{path}.lock"):
            if not _is_intact(path, checksum):  # unless another process fetched it meanwhile
                _download(url, path, checksum)
    return path


def _is_intact(path: Path, checksum: str) -> bool:
    return path.is_file() and sha256(path) == checksum


def _download(url: str, path: Path, checksum: str) -> None:
    """pooch writes to a temporary name, and renames only a file that has the right checksum."""
    pooch.get_logger().setLevel(logging.WARNING)
    console = Console(stderr=True)
    columns = (
        TextColumn("Downloading {task.description}", markup=False),
        BarColumn(),
        DownloadColumn(),
    )
    try:
        with Progress(
            *columns, console=console, transient=True, disable=not console.is_terminal
        ) as progress:
            downloader = pooch.HTTPDownloader(_Bar(progress, path.name), 2**16, timeout=_TIMEOUTS)
            pooch.retrieve(url, f"sha256:{checksum}", path.name, path.parent, downloader=downloader)
    except (OSError, ValueError) as error:
        raise InputError(
            f"could not download {path.name}: {_cause(error)}; try again, or save {url} as {path}"
        ) from error


def _cause(error: Exception) -> str:
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"the server answered {error.response.status_code}"
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return "the transfer was cut off"
    if isinstance(error, requests.ConnectionError | requests.Timeout):
        return "the host cannot be reached (are you offline?)"
    if isinstance(error, OSError):
        return str(error)
    return "what arrived has the wrong checksum"


class _Bar:
    """The part of tqdm's interface that pooch uses, drawn by rich."""

    def __init__(self, progress: Progress, name: str) -> None:
        self.total = 0
        self._progress, self._task = progress, progress.add_task(name, total=None)

    def update(self, n_bytes: int) -> None:
        self._progress.update(self._task, advance=n_bytes, total=self.total or None)

    def reset(self) -> None:
        self._progress.reset(self._task)

    def close(self) -> None:
        self._progress.stop_task(self._task)
