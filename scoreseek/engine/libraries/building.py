"""Building a library in batches. Each is kept on disk, so a build that was stopped goes on from there."""

import hashlib
import shutil
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from scoreseek.engine.libraries import file
from scoreseek.engine.libraries.library import About, Packed, arrays_of, blobs_in, library_file
from scoreseek.engine.melodies.importing import READER_VERSION
from scoreseek.engine.processes import process_pool
from scoreseek.errors import Failure, InputError
from scoreseek.matching.blobs import Blobs
from scoreseek.matching.lines import VERSION
from scoreseek.progress import Progress
from scoreseek.writing import write_file

_WORTH_A_POOL = 6  # batches


@dataclass(frozen=True)
class Batch:
    """`items` must say all that the works depend on, such as their files' sizes and times."""

    read: Callable[[Any], Iterable[Packed | Failure]]  # of one item
    items: Sequence[object]

    def file_in(self, folder: Path) -> Path:
        return folder / hashlib.sha256(ascii((VERSION, READER_VERSION, self.items)).encode()).hexdigest()[:32]


def workshop_of(path: Path) -> Path:
    """The folder for a library's downloads and batches, until it is whole."""
    return path.with_suffix(".building")


def build(
    path: Path, about: About, batches: Sequence[Batch], progress: Progress, workers: int
) -> list[Failure]:
    """Any library at `path` stays until the new one is whole. Returns the files that were left out."""
    workshop = workshop_of(path)
    files = [batch.file_in(workshop) for batch in batches]
    undone = {target: batch for target, batch in zip(files, batches, strict=True) if not _is_whole(target)}
    with ExitStack() as held:
        shared = workers > 1 and len(undone) >= _WORTH_A_POOL
        each: Callable[..., Iterable[None]] = held.enter_context(process_pool(workers)).map if shared else map
        for done, _ in enumerate(each(_keep, undone.values(), undone), len(files) - len(undone) + 1):
            progress(done, len(files), f"Reading {about.title}")
    progress(0, 0, f"Indexing {about.title}")
    works = [work for target in files for work in _works_in(target)]
    failures = [Failure(*failure) for target in files for failure in file.header(target)[0]["failures"]]
    if not works:
        raise InputError(f"it holds no music that can be read{''.join(f' ({it})' for it in failures[:1])}")
    write_file(draft := workshop / "whole", library_file(about, works))
    draft.replace(path)
    shutil.rmtree(workshop, ignore_errors=True)
    return failures


def _keep(batch: Batch, target: Path) -> None:
    results = [result for item in batch.items for result in batch.read(item)]
    works = [result for result in results if isinstance(result, Packed)]
    arrays: dict[str, np.ndarray] = {}
    for name in Packed._fields:
        arrays |= arrays_of(name, Blobs.of([getattr(work, name) for work in works]))
    failures = [(result.source, result.cause) for result in results if isinstance(result, Failure)]
    write_file(target, file.packed({"failures": failures}, arrays))


def _is_whole(path: Path) -> bool:
    with suppress(OSError, ValueError, LookupError):
        return bool(file.mapped(path))
    return False


def _works_in(path: Path) -> Iterable[Packed]:
    arrays = file.mapped(path)
    return map(Packed._make, zip(*(blobs_in(arrays, name).each() for name in Packed._fields), strict=True))
