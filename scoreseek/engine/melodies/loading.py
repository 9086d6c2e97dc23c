"""The project's melodies as the rankings need them: in memory, and up to date."""

import sqlite3
import threading
from collections.abc import Iterable
from contextlib import suppress

from scoreseek.engine.changes import Changes
from scoreseek.engine.melodies.records import checksum, pack_features, unpack_choices, unpack_features
from scoreseek.errors import InputError
from scoreseek.melody.interpret import interpret
from scoreseek.melody.ranking.collection import NO_SONG, Collection, Entry
from scoreseek.melody.ranking.features import VERSION, Features
from scoreseek.notation.work import Work
from scoreseek.progress import Progress, silent, tracked
from scoreseek.store.melodies import MelodyTables

_COLUMNS = "id", "song", "piece", "choices", "version", "checksum", "forest", "traits"
_SAVED_AT_ONCE = 500  # so that an interruption loses little


class Loader:
    """Features that are missing, stale or damaged are computed again, and stored if the project allows it."""

    def __init__(self, tables: MelodyTables) -> None:
        self._tables = tables
        self._lock = threading.Lock()
        self._collection: Collection | None = None
        self._changed: set[int] = set()
        tables.database.subscribe(lambda rows: self._changed.update(Changes.of(rows).melodies))

    def collection(self, progress: Progress = silent) -> Collection:
        """Only the melodies that have changed since the last call are loaded."""
        self._tables.database.follow_others()
        with self._lock:
            changed = self._changed.copy()
            self._changed -= changed
            try:
                if self._collection is None:
                    self._collection = Collection(self.entries(self._tables.melodies.ids(), progress))
                elif changed:
                    self._collection = self._collection.changed(changed, self.entries(changed, progress))
            except BaseException:
                self._changed |= changed
                raise
            return self._collection

    def entries(self, ids: Iterable[int], progress: Progress = silent) -> list[Entry]:
        """Of those that are still there, by id."""
        entries, stale = [], []
        for row in self._tables.with_features.each(ids, *_COLUMNS):
            if features := _stored_features(row):
                entries.append(Entry(row["id"], row["song"] or NO_SONG, features))
            else:
                stale.append(row)
        unsaved = []
        for row in tracked(stale, progress, "Analysing melodies"):
            features = Features.of(interpret(Work.from_bytes(row["piece"]), unpack_choices(row["choices"])))
            entries.append(Entry(row["id"], row["song"] or NO_SONG, features))
            unsaved.append((row, pack_features(features)))
            if len(unsaved) == _SAVED_AT_ONCE or row is stale[-1]:
                self._save_all(unsaved)
                unsaved.clear()
        return sorted(entries, key=lambda entry: entry.id)

    def save(self, id: int, piece: bytes, choices: str, features: tuple[str, bytes]) -> None:
        """Keep the packed features that were made from this packed work and these packed choices."""
        self._tables.keep_features(id, VERSION, checksum(piece, choices, *features), *features)

    def _save_all(self, made: list[tuple[sqlite3.Row, tuple[str, bytes]]]) -> None:
        # A project that is read-only, busy or on a full disk is served from memory.
        with suppress(InputError), self._tables.database.transaction():
            for row, features in made:
                self.save(row["id"], row["piece"], row["choices"], features)


def _stored_features(row: sqlite3.Row) -> Features | None:
    with suppress(InputError):
        sources = row["piece"], row["choices"], row["forest"], row["traits"]
        if row["version"] == VERSION and row["checksum"] == checksum(*sources):
            return unpack_features(row["forest"], row["traits"])
    return None
