"""Reading melody files into rows that are ready to store."""

import hashlib
import os
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from scoreseek.engine.melodies.parts import packed_parts
from scoreseek.engine.melodies.records import pack_features
from scoreseek.engine.processes import process_pool
from scoreseek.errors import Failure, InputError
from scoreseek.melody.files import MAX_XML_MEGABYTES, read_pieces
from scoreseek.melody.interpret import interpret
from scoreseek.melody.model import Melody
from scoreseek.melody.ranking.features import Features
from scoreseek.notation.work import Work
from scoreseek.progress import Progress

READER_VERSION = 2
"""Raise it when the readers make something else of the same file, which is then read again when added."""

_MOST_BYTES = MAX_XML_MEGABYTES << 20  # a larger file will be refused unread
_TRIAL_SECONDS = 0.2
_WORTH_A_POOL = 1.2  # seconds of work left; each new process first has to import the readers


@dataclass(frozen=True)
class Prepared:
    """A work, packed for the project file."""

    title: str
    piece: bytes
    features: tuple[str, bytes]
    parts: tuple[int, bytes]
    warnings: tuple[str, ...]


def file_digests(path: Path) -> tuple[str, str]:
    """Of the file's bytes; and of its name and bytes, which is what format 1 stored."""
    content = b""
    if size := path.stat().st_size:  # a pipe has none, and opening it would wait
        with path.open("rb") as file:
            content = file.read(min(size, _MOST_BYTES))
    return hashlib.sha256(content).hexdigest(), hashlib.sha256(os.fsencode(path.name) + content).hexdigest()


def read_melodies(path: Path) -> list[tuple[Work, Melody] | Failure]:
    """Each piece of a file with its melody, or why it has none."""
    results: list[tuple[Work, Melody] | Failure] = []
    pieces = read_pieces(path)
    for piece in pieces:
        if isinstance(piece, Failure):
            results.append(piece)
            continue
        try:
            results.append((piece, interpret(piece)))
        except InputError as error:
            results.append(Failure(f"{path} ({piece.title})" if len(pieces) > 1 else str(path), str(error)))
    return results


def prepare(piece: Work, melody: Melody) -> Prepared:
    features = pack_features(Features.of(melody))
    return Prepared(piece.title, piece.to_bytes(), features, packed_parts(piece), melody.warnings)


def prepare_file(path: Path) -> list[Prepared | Failure]:
    return [item if isinstance(item, Failure) else prepare(*item) for item in read_melodies(path)]


def prepare_files(paths: Sequence[Path], workers: int, progress: Progress) -> list[list[Prepared | Failure]]:
    """Starts on this thread, and hands the rest to `workers` processes if it proves to be a long job."""
    results: list[list[Prepared | Failure]] = []
    started = time.monotonic()
    for done, path in enumerate(paths):
        elapsed, left = time.monotonic() - started, len(paths) - done
        # The first files also pay for imports, so they say little about the pace.
        if workers > 1 and done > 2 and elapsed > _TRIAL_SECONDS and elapsed / done * left > _WORTH_A_POOL:
            break
        progress(done, len(paths), "Reading melodies")
        results.append(prepare_file(path))
    else:
        return results

    with process_pool(min(workers, left)) as pool:
        for result in pool.map(prepare_file, paths[done:], chunksize=max(1, round(0.1 * done / elapsed))):
            progress(len(results), len(paths), "Reading melodies")
            results.append(result)
    return results
