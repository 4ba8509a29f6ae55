"""One file over HTTP: with retries, a progress bar, a checksum, and the cause if it fails."""

import logging
import re
from pathlib import Path
from typing import Any

import pooch
import requests
from requests.adapters import HTTPAdapter, Retry
from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn

from sence_bench._utils.errors import InputError

_TIMEOUTS = (5, 30)  # seconds to connect, and to wait for the next bytes
_BUSY = (429, 500, 502, 503, 504)
_N_RETRIES = 4
_BACKOFF = 1  # the retries wait 0, 2, 4 and 8 times this many seconds, or as the server asks
_LONGEST_WAIT = 30


class _Retry(Retry):
    def parse_retry_after(self, retry_after: str) -> float:
        return min(super().parse_retry_after(retry_after), _LONGEST_WAIT)


def download(url: str, path: Path, checksum: str) -> None:
    """pooch gives a temporary name, and renames only a file that has the right checksum."""
    pooch.get_logger().setLevel(logging.WARNING)

    def save(url: str, temporary: str, _: Any) -> None:
        Path(temporary).unlink()  # only its owner may read it; a new file follows the umask
        _save(url, Path(temporary), path.name)

    try:
        pooch.retrieve(url, f"sha256:{checksum}", path.name, path.parent, downloader=save)
    except (OSError, ValueError) as error:
        raise InputError(
            f"could not download {path.name}: {_cause(error)}; try again, or save {url} as {path}"
        ) from error


def _save(url: str, target: Path, name: str) -> None:
    retry = _Retry(
        _N_RETRIES,
        connect=0,
        read=False,
        other=0,
        status_forcelist=_BUSY,
        backoff_factor=_BACKOFF,
        raise_on_status=False,
    )
    console = Console(stderr=True)
    title = TextColumn("Downloading {task.description}", markup=False)
    progress = Progress(
        title,
        BarColumn(),
        DownloadColumn(),
        console=console,
        transient=True,
        disable=not console.is_terminal,
    )
    with target.open("xb") as file, requests.Session() as session, progress:
        for scheme in ("http://", "https://"):
            session.mount(scheme, HTTPAdapter(max_retries=retry))
        with session.get(url, stream=True, timeout=_TIMEOUTS) as response:
            response.raise_for_status()
            size = int(response.headers.get("Content-Length", 0))
            # The size of a compressed transfer is not that of the file.
            is_known = size and "Content-Encoding" not in response.headers
            task = progress.add_task(name, total=size if is_known else None)
            for block in response.iter_content(2**16):
                progress.advance(task, file.write(block))


def _cause(error: Exception) -> str:
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"the server answered {error.response.status_code}"
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return "the transfer was cut off"
    if isinstance(error, requests.exceptions.SSLError):
        if found := re.search(r"certificate verify failed: ([^(]*)", str(error)):
            return (
                f"the server's certificate was refused ({found[1].strip()}); if a proxy of yours "
                "signs it, set REQUESTS_CA_BUNDLE to that proxy's certificate"
            )
        return f"no secure connection could be made ({error})"
    if isinstance(error, requests.exceptions.ProxyError):
        return "the proxy that your environment names cannot be reached"
    if isinstance(error, requests.ConnectionError | requests.Timeout):
        return "the host cannot be reached (are you offline?)"
    if isinstance(error, OSError):
        return str(error)
    return "what arrived has the wrong checksum"
