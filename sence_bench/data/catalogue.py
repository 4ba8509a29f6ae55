"""The data sets that have a config in conf/dataset, and how their files are downloaded."""

import hashlib
import os
from pathlib import Path
from typing import Any

import yaml

from sence_bench._utils.errors import InputError
from sence_bench._utils.resources import CONF_DIR

_DIRECTORY = CONF_DIR / "dataset"
_TIMEOUTS = (5, 30)  # seconds to connect, and to wait for the next bytes
_BUSY = (429, 500, 502, 503, 504)
_BACKOFF = 1  # the retries wait 0, 2, 4 and 8 times this many seconds


def catalogue_names() -> list[str]:
    return sorted(path.stem for path in _DIRECTORY.glob("*.yaml") if path.stem != "file")


def read_config(name: str) -> dict[str, Any]:
    """The dict that Hydra composes for ``dataset=NAME``, without starting Hydra.

    These configs use only the simplest defaults list: other files first, then ``_self_``. The
    only section that two files may share is ``settings``.
    """
    config = yaml.safe_load((_DIRECTORY / f"{name}.yaml").read_text(encoding="utf-8"))
    inherited: dict[str, Any] = {}
    for entry in config.pop("defaults", ()):
        if entry != "_self_":
            inherited |= read_config(entry.removesuffix("@_here_"))
    if "settings" in inherited:
        config["settings"] = inherited["settings"] | config.get("settings", {})
    return inherited | config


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
    if path.is_file() and (own_directory() or sha256(path) == checksum):
        return path
    if own_directory():
        raise InputError(
            f"{path} is missing; save {url} there, or unset SENCE_BENCH_DATA to download it"
        )
    import pooch  # slow to import, as requests is
    from filelock import FileLock

    pooch.get_logger().setLevel("WARNING")
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(f"{path}.lock"):
            pooch.retrieve(url, f"sha256:{checksum}", path.name, path.parent, downloader=_download)
    except (OSError, ValueError) as error:
        raise InputError(
            f"could not download {path.name}: {_cause(error)}; try again, or save {url} as {path}"
        ) from error
    return path


def _download(url: str, temporary: str, _: Any) -> None:
    """pooch renames the temporary file only if it has the right checksum."""
    from requests import Session
    from requests.adapters import HTTPAdapter, Retry
    from rich.console import Console

    retry = Retry(
        status=4,
        connect=0,
        read=False,
        other=0,
        status_forcelist=_BUSY,
        backoff_factor=_BACKOFF,
        raise_on_status=False,
        respect_retry_after_header=False,  # which may ask for hours
    )
    with Session() as session, Console(stderr=True).status(f"Downloading {Path(url).name}"):
        session.mount(url, HTTPAdapter(max_retries=retry))
        response = session.get(url, timeout=_TIMEOUTS)
    response.raise_for_status()
    Path(temporary).unlink()  # only its owner may read it; a new file follows the umask
    Path(temporary).write_bytes(response.content)


def _cause(error: Exception) -> str:
    from requests import exceptions

    if isinstance(error, exceptions.HTTPError) and error.response is not None:
        return f"the server answered {error.response.status_code}"
    causes = {
        exceptions.ChunkedEncodingError: "the transfer was cut off",
        exceptions.SSLError: f"no secure connection could be made ({error}); if a proxy of yours "
        "signs the certificate, set REQUESTS_CA_BUNDLE to that proxy's own",
        exceptions.ProxyError: "the proxy that your environment names cannot be reached",
        exceptions.ConnectionError: "the host cannot be reached (are you offline?)",
        exceptions.Timeout: "the host cannot be reached in time",
        OSError: str(error),
        ValueError: "what arrived has the wrong checksum",
    }
    return next(cause for kind, cause in causes.items() if isinstance(error, kind))
