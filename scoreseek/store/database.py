"""The SQLite file behind a project: opening it, transactions, undo and change notices."""

import sqlite3
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scoreseek.errors import InputError
from scoreseek.store.journal import Changes, Journal

APPLICATION_ID = 0x5C02E5EE
SCHEMA_VERSION = 1
UNDO_DEPTH = 500

_CAUSES = {
    sqlite3.SQLITE_NOTADB: "is not a scoreseek project",
    sqlite3.SQLITE_CORRUPT: "is damaged",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened: check that its folder exists and can be written to",
    sqlite3.SQLITE_READONLY: "is read-only, so nothing was changed",
    sqlite3.SQLITE_FULL: "cannot grow, because the disk is full; nothing was changed",
    sqlite3.SQLITE_IOERR: "cannot be read or written: the disk may be full or disconnected",
    sqlite3.SQLITE_BUSY: "is being changed by another program; try again",
}


@dataclass(frozen=True)
class _Edit:
    label: str
    reversal: list[str]


class Database:
    """Any thread may use it. They share one connection, so do slow work outside `transaction`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.RLock()
        self._listeners: list[Callable[[Changes], None]] = []
        self._undo: list[_Edit] = []
        self._redo: list[_Edit] = []
        with self._explained():
            self._connection = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
            try:
                self._prepare()
                self._journal = Journal(self._connection)
            except BaseException:
                self._connection.close()
                raise
        self._connection.row_factory = sqlite3.Row

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def rows(self, sql: str, parameters: Sequence[Any] = ()) -> list[sqlite3.Row]:
        with self._lock, self._explained():
            return self._connection.execute(sql, parameters).fetchall()

    def value(self, sql: str, parameters: Sequence[Any] = ()) -> Any:
        """The first column of the first row, or None."""
        return next((row[0] for row in self.rows(sql, parameters)), None)

    @contextmanager
    def transaction(self, undo_label: str | None = None) -> Iterator[sqlite3.Connection]:
        """All or nothing. With a label, such as "Rename song", it can be undone. It may be nested."""
        with self._lock:
            if self._connection.in_transaction:
                yield self._connection
                return
            with self._journalled(reversible=undo_label is not None):
                yield self._connection
            changes = self._journal.changes
            if undo_label and changes:
                self._undo = [*self._undo[-UNDO_DEPTH:], _Edit(undo_label, self._journal.reversal)]
                self._redo.clear()
        self._announce(changes)

    def subscribe(self, listener: Callable[[Changes], None]) -> None:
        """Call `listener` after each commit that changed something, on the thread that made it."""
        self._listeners.append(listener)

    def setting(self, key: str) -> str | None:
        return self.value("SELECT value FROM settings WHERE key = ?", [key])

    def set_setting(self, key: str, value: str) -> None:
        with self.transaction() as sql:
            sql.execute(
                "INSERT INTO settings (key, value) VALUES (?, ?) "
                "ON CONFLICT (key) DO UPDATE SET value = excluded.value",
                [key, value],
            )

    @property
    def undo_label(self) -> str | None:
        return self._undo[-1].label if self._undo else None

    @property
    def redo_label(self) -> str | None:
        return self._redo[-1].label if self._redo else None

    def undo(self) -> None:
        self._reverse(self._undo, self._redo)

    def redo(self) -> None:
        self._reverse(self._redo, self._undo)

    def forget_edits(self) -> None:
        """Make what has been done so far final."""
        with self._lock:
            self._undo, self._redo = [], []

    def _reverse(self, source: list[_Edit], target: list[_Edit]) -> None:
        with self._lock:
            if not source:
                return
            edit = source[-1]
            try:
                with self._journalled(reversible=True):
                    self._connection.execute("PRAGMA defer_foreign_keys = ON")
                    for statement in reversed(edit.reversal):
                        self._connection.execute(statement)
            except sqlite3.IntegrityError:
                source.pop()
                raise InputError(
                    f"“{edit.label}” cannot be taken back: later work conflicts with it"
                ) from None
            source.pop()
            target.append(_Edit(edit.label, self._journal.reversal))
            changes = self._journal.changes
        self._announce(changes)

    def _announce(self, changes: Changes) -> None:
        if changes:
            for listener in self._listeners:
                listener(dict(changes))

    @contextmanager
    def _journalled(self, *, reversible: bool) -> Iterator[None]:
        self._journal.start(reversible=reversible)
        with self._explained(), self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            yield

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            primary_code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if primary_code not in _CAUSES:
                raise
            raise InputError(f"{self.path} {_CAUSES[primary_code]}") from error

    def _prepare(self) -> None:
        """Create the tables in an empty file, and refuse any file that is not ours to change."""
        self._connection.executescript("PRAGMA foreign_keys = ON; PRAGMA trusted_schema = OFF")
        application, version, pages = (
            self.value(f"PRAGMA {name}") for name in ("application_id", "user_version", "page_count")
        )
        if pages == 0 and self.path.stat().st_size == 0:  # SQLite takes a one-byte file for empty
            scripts = sorted((Path(__file__).parent / "schema").glob("*.sql"))
            self._connection.executescript(
                f"BEGIN; PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {SCHEMA_VERSION};"
                + "".join(script.read_text(encoding="utf-8") for script in scripts)
                + "COMMIT"
            )
        elif application != APPLICATION_ID:
            raise InputError(f"{self.path} {_CAUSES[sqlite3.SQLITE_NOTADB]}")
        elif version > SCHEMA_VERSION:
            raise InputError(f"{self.path} was saved by a newer scoreseek: update to open it")
