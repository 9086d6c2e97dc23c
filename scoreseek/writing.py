"""Writing files so that a crash or a full disk never leaves half of one."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from scoreseek.errors import InputError


def write_file(path: Path, data: bytes) -> None:
    """Whatever was at `path` stays until the new file is whole and on the disk."""
    try:
        if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
            path.write_bytes(data)  # a pipe or a device takes it as it comes, and a protected file refuses
            return
        target = path.resolve()
        with draft_beside(target) as draft:
            with draft.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            with suppress(OSError):  # nothing to replace, or a disk that knows no permissions
                shutil.copymode(target, draft)
            draft.replace(target)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"{path} cannot be written ({error.strerror})") from error


@contextmanager
def draft_beside(path: Path) -> Iterator[Path]:
    """A hidden name on the same disk. What still bears it at the end is removed."""
    draft = path.with_name(f".{uuid4().hex}.part")
    try:
        yield draft
    finally:
        with suppress(OSError):
            draft.unlink()
