"""Writing a file so that a reader sees all of it or none."""

import errno
import os
import uuid
from pathlib import Path


def write_atomically(path: Path, content: bytes) -> None:
    temporary = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with temporary.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)
    except OSError as error:
        full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        remedy = "free some space" if full else "make it writable or choose another directory"
        raise OSError(
            f"cannot write {path}: {error.strerror}. Finished folds are kept: {remedy}, "
            "and run the same command again"
        ) from error
    finally:
        if os.path.lexists(temporary):
            temporary.unlink()
