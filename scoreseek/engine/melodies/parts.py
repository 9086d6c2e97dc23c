"""Every part of the project's melodies, indexed as a library's are."""

import threading
import zlib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from scoreseek.engine.changes import Changes
from scoreseek.errors import InputError, decoding
from scoreseek.matching.lines import VERSION, Line, line_of, pack_lines, unpack_lines
from scoreseek.matching.shelf import Shelf
from scoreseek.notation.work import Work
from scoreseek.progress import Progress, silent, tracked
from scoreseek.store.melodies import MelodyTables


@dataclass(frozen=True, eq=False)
class MelodyShelf:
    shelf: Shelf
    ids: tuple[int, ...]  # of its works
    songs: tuple[str | None, ...]


def packed_parts(work: Work) -> tuple[int, bytes]:
    return len(work.voices), pack_lines([line_of(voice) for voice in work.voices])


class Parts:
    """Lines that are missing, stale or damaged are made again, and stored if the project allows it."""

    def __init__(self, tables: MelodyTables) -> None:
        self._tables = tables
        self._lock = threading.Lock()
        self._shelves: dict[bool, MelodyShelf] = {}
        tables.database.subscribe(lambda rows: self._forget(Changes.of(rows)))

    def shelf(self, progress: Progress = silent, *, scores: bool) -> MelodyShelf:
        """Of the works in several parts, or of those in one. The tunes of a song are one kin."""
        self._tables.database.follow_others()
        with self._lock:
            shelves = self._shelves  # an edit meanwhile puts another in its place
            if scores not in shelves:
                rows = self._load(self._tables.ids_with_parts(several=scores), progress)
                rows = [row for row in rows if (len(row[2]) > 1) == scores]
                kins = [id if scores or song is None else song for id, song, _ in rows]
                shelf = Shelf.of([lines for *_, lines in rows], kins)
                shelves[scores] = MelodyShelf(
                    shelf, tuple(row[0] for row in rows), tuple(row[1] for row in rows)
                )
            return shelves[scores]

    def _forget(self, changes: Changes) -> None:
        if changes.melodies:
            self._shelves = {}

    def _load(self, ids: Iterable[int], progress: Progress) -> list[tuple[int, str | None, list[Line]]]:
        rows, made = [], {}
        stored = list(self._tables.with_lines.each(ids, "id", "song", "piece", "checksum", "data"))
        for id, song, piece, checksum, data in tracked(stored, progress, "Indexing parts"):
            with decoding("melody"):
                if not isinstance(data, bytes) or checksum != _checksum(piece, data):
                    made[id] = piece, packed_parts(Work.from_bytes(piece))
                    data = made[id][1][1]
                rows.append((id, song, unpack_lines(data)))
        if made:
            with suppress(InputError), self._tables.database.transaction():
                for id, (piece, parts) in made.items():
                    save_parts(self._tables, id, piece, parts)
        return sorted(rows, key=lambda row: row[0])


def save_parts(tables: MelodyTables, id: int, piece: bytes, parts: tuple[int, bytes]) -> None:
    """Keep the `packed_parts` of this packed work."""
    tables.keep_lines(id, _checksum(piece, parts[1]), *parts)


def _checksum(piece: bytes, data: bytes) -> int:
    return zlib.crc32(piece + data, VERSION)
