"""Something that is worked out from each melody when it is first needed, and then kept in the project."""

import sqlite3
import threading
import zlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Generic, TypeVar

from scoreseek.engine.changes import Changes
from scoreseek.engine.melodies.records import unpack_choices
from scoreseek.errors import InputError, decoding
from scoreseek.melody.model import Choices
from scoreseek.notation.work import Work
from scoreseek.progress import Progress, tracked
from scoreseek.store.melodies import DerivedTable

T = TypeVar("T")

_SAVED_AT_ONCE = 500  # so that an interruption loses little


class Derived(Generic[T]):
    """What is missing, stale or damaged is made again. `load` gets a melody's row, and what `make` gave."""

    def __init__(
        self,
        table: DerivedTable,
        version: int,
        make: Callable[[Work, Choices], bytes],
        load: Callable[[sqlite3.Row, bytes], T],
        activity: str,
    ) -> None:
        self._table, self._version, self._activity = table, version, activity
        self._make, self._load = make, load
        self._lock = threading.Lock()
        self._values: dict[int, T] | None = None
        self._changed: set[int] = set()
        table.database.subscribe(lambda rows: self._changed.update(Changes.of(rows).melodies))

    def values(self, progress: Progress) -> Mapping[int, T]:
        """By id, ascending. It is the same object for as long as no value changes."""
        self._table.database.follow_others()
        with self._lock:
            changed = self._changed.copy()
            self._changed -= changed
            try:
                if self._values is None:
                    self._values = self._fetch(self._table.ids(), progress)
                elif changed:
                    old, new = self._values, self._fetch(sorted(changed), progress)
                    if any(old.get(id) != new.get(id) for id in changed):
                        ids = sorted(old.keys() - changed | new.keys())
                        self._values = {id: new[id] if id in new else old[id] for id in ids}
            except BaseException:
                self._changed |= changed
                raise
            return self._values

    def _fetch(self, ids: list[int], progress: Progress) -> dict[int, T]:
        values = {}
        for start in tracked(range(0, len(ids), _SAVED_AT_ONCE), progress, self._activity):
            made = []
            for row in self._table.each(ids[start : start + _SAVED_AT_ONCE]):
                with decoding("melody"):
                    data = row["data"]
                    if not isinstance(data, bytes) or row["checksum"] != self._checksum(row, data):
                        progress(start // _SAVED_AT_ONCE, -(-len(ids) // _SAVED_AT_ONCE), self._activity)
                        data = self._make(Work.from_bytes(row["piece"]), unpack_choices(row["choices"]))
                        made.append((row["id"], self._checksum(row, data), data))
                    values[row["id"]] = self._load(row, data)
            with suppress(InputError):  # a project that is read-only or busy is served from memory
                self._table.keep(made)
        return {id: values[id] for id in ids if id in values}

    def _checksum(self, row: sqlite3.Row, data: bytes) -> int:
        return zlib.crc32(row["piece"] + row["choices"].encode() + data, self._version)
