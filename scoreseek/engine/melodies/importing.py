"""Reading melody files into rows that are ready to store."""

import hashlib
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from scoreseek.engine.melodies.parts import packed_parts
from scoreseek.engine.melodies.records import pack_features
from scoreseek.engine.processes import shared_out
from scoreseek.errors import Failure, InputError
from scoreseek.melody.files import BOOKS, MAX_XML_MEGABYTES, piece_readers
from scoreseek.melody.interpret import interpret
from scoreseek.melody.model import Melody
from scoreseek.melody.ranking.features import Features
from scoreseek.notation.work import Work
from scoreseek.progress import Progress

READER_VERSION = 2
"""Raise it when the readers make something else of the same file, which is then read again when added."""

_MOST_BYTES = MAX_XML_MEGABYTES << 20  # a larger file will be refused unread
_LARGE_BOOK, _SHARE = 20_000, 25  # bytes, and pieces


@dataclass(frozen=True)
class Prepared:
    """A work, packed for the project file."""

    title: str
    piece: bytes
    features: tuple[str, bytes]
    parts: tuple[int, bytes]
    warnings: tuple[str, ...]


Results = list[Prepared | Failure]
Task = Callable[[], Results]


def file_digests(path: Path) -> tuple[str, str]:
    """Of the file's bytes; and of its name and bytes, which is what format 1 stored."""
    content = b""
    if size := path.stat().st_size:  # a pipe has none, and opening it would wait
        with path.open("rb") as file:
            content = file.read(min(size, _MOST_BYTES))
    return hashlib.sha256(content).hexdigest(), hashlib.sha256(os.fsencode(path.name) + content).hexdigest()


def read_melodies(path: Path) -> list[tuple[Work, Melody] | Failure]:
    """Each piece of a file with its melody, or why it has none."""
    readers = piece_readers(path)
    return [_with_melody(read(), path, len(readers) > 1) for read in readers]


def _with_melody(piece: Work | Failure, path: Path, several: bool) -> tuple[Work, Melody] | Failure:
    if isinstance(piece, Failure):
        return piece
    try:
        return piece, interpret(piece)
    except InputError as error:
        return Failure(f"{path} ({piece.title})" if several else str(path), str(error))


def prepare(piece: Work, melody: Melody) -> Prepared:
    features = pack_features(Features.of(melody))
    return Prepared(piece.title, piece.to_bytes(), features, packed_parts(piece), melody.warnings)


def prepare_file(path: Path) -> Results:
    readers = piece_readers(path)
    return _prepare_pieces(readers, path, len(readers) > 1)


def prepare_files(paths: Sequence[Path], workers: int, progress: Progress) -> list[Results]:
    tasks = [(file, task) for file, path in enumerate(paths) for task in _tasks(path)]
    results: list[Results] = [[] for _ in paths]
    done = shared_out([task for _, task in tasks], workers, progress, "Reading melodies")
    for (file, _), prepared in zip(tasks, done, strict=True):
        results[file] += prepared
    return results


def _tasks(path: Path) -> list[Task]:
    """A large book is shared out, so that all cores read it and the reading can be cancelled."""
    with suppress(OSError):
        if path.suffix.lower() in BOOKS and path.stat().st_size > _LARGE_BOOK:
            readers = piece_readers(path)
            shares = (readers[start : start + _SHARE] for start in range(0, len(readers), _SHARE))
            return [partial(_prepare_pieces, share, path, len(readers) > 1) for share in shares]
    return [partial(prepare_file, path)]


def _prepare_pieces(readers: Sequence[Callable[[], Work | Failure]], path: Path, several: bool) -> Results:
    items = (_with_melody(read(), path, several) for read in readers)
    return [item if isinstance(item, Failure) else prepare(*item) for item in items]
