"""Writing a file so that a reader sees all of it or none."""

import errno
import glob
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock


class FileInUse(OSError):
    """Windows will not replace a file that another program, such as a spreadsheet, has open."""


def write_atomically(path: Path, content: bytes) -> None:
    """Also removes the temporary files that killed writers of this path have left.

    One of them may be a live writer's, which then writes again.
    """
    with writing(path):
        for left in path.parent.glob(f".{glob.escape(path.name)}.{'[0-9a-f]' * 8}.tmp"):
            with suppress(OSError):
                left.unlink()
        is_written = False
        while not is_written:
            is_written = _write_and_rename(path, content)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Wait until no other process is changing the file, and keep them out meanwhile."""
    with writing(path), FileLock(path.with_name(f".{path.name}.lock")):
        yield


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Make the file's directory, and say what to do if that or the writing fails."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        if error.errno is None:  # explained already, or a lock's timeout
            raise
        full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        remedy = "free some space" if full else "make it writable or choose another directory"
        raise OSError(
            f"cannot write {path}: {error.strerror}. Finished folds are kept: {remedy}, "
            "and run the same command again"
        ) from error


def _write_and_rename(path: Path, content: bytes) -> bool:
    """False if another writer removed the temporary file meanwhile."""
    temporary = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.tmp")
    file = temporary.open("wb")
    try:
        with file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        _replace(temporary, path)
    except OSError as error:
        if error.errno not in (errno.ENOENT, errno.ESTALE):  # the second is how NFS says it
            raise
        return False
    finally:
        temporary.unlink(missing_ok=True)
    return True


def _replace(temporary: Path, path: Path) -> None:
    try:
        temporary.replace(path)
    except PermissionError as error:
        raise FileInUse(
            f"cannot replace {path}, most likely because another program has it open. Finished "
            "folds are kept: close it, and run the same command again"
        ) from error
