"""An open project file: transactions, undo and change notices."""

import os
import sqlite3
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scoreseek.errors import InputError
from scoreseek.store.file import connect, connect_beside, copy_beside, explained
from scoreseek.store.journal import Changes, Journal

UNDO_DEPTH = 500
_PATIENCE = 0.001  # seconds


@dataclass(frozen=True)
class _Edit:
    label: str
    reversal: list[str]
    changes: Changes

    def touches(self, changes: Changes) -> bool:
        return any(not rows.isdisjoint(self.changes.get(table, ())) for table, rows in changes.items())


class Database:
    """Any thread may use it. They share one connection, so do slow work outside `transaction`."""

    def __init__(self, path: Path, *, create: bool = False) -> None:
        self.path = path
        self._lock = threading.RLock()
        self._listeners: list[Callable[[Changes], None]] = []
        self._undo: list[_Edit] = []
        self._redo: list[_Edit] = []
        self._connection, self._refusal = connect(path, create=create)
        with explained(path):
            self._journal = Journal(self._connection)
            self._glances = connect_beside(self._connection, path)
        self._connection.row_factory = self._glances.row_factory = sqlite3.Row
        self._version = self.value("PRAGMA data_version")  # moves when another program writes

    def close(self) -> None:
        with self._lock:
            self._connection.close()
            self._glances.close()

    @property
    def read_only(self) -> bool:
        return bool(self._refusal) or not all(
            os.access(path, os.W_OK) for path in (self.path, self.path.parent)
        )

    @contextmanager
    def copy_beside(self, path: Path) -> Iterator[Path]:
        with self._lock, copy_beside(self._connection, path) as draft:
            yield draft

    def compact(self) -> None:
        """Rewrite the file without what has been deleted from it."""
        with self._lock, explained(self.path):
            self._connection.execute("VACUUM")

    def rows(self, sql: str, parameters: Sequence[Any] = ()) -> list[sqlite3.Row]:
        """While another thread has the connection, the main thread reads what was last committed."""
        while not self._lock.acquire(timeout=_PATIENCE if self._may_glance else -1):
            with suppress(sqlite3.Error):  # as during a commit
                return self._glances.execute(sql, parameters).fetchall()
        try:
            with explained(self.path):
                return self._connection.execute(sql, parameters).fetchall()
        finally:
            self._lock.release()

    @property
    def _may_glance(self) -> bool:
        return not self._refusal and threading.current_thread() is threading.main_thread()

    def value(self, sql: str, parameters: Sequence[Any] = ()) -> Any:
        """The first column of the first row, or None."""
        return next((row[0] for row in self.rows(sql, parameters)), None)

    @contextmanager
    def transaction(
        self, undo_label: str | None = None, *, joining: bool = False
    ) -> Iterator[sqlite3.Connection]:
        """All or nothing. With a label, such as "Rename song", it can be undone. It may be nested.

        With `joining`, it is undone together with the last edit, if that has the same label.
        """
        with self._lock:
            if self._connection.in_transaction:
                yield self._connection
                return
            with self._journalled(reversible=undo_label is not None):
                self.follow_others()
                yield self._connection
            changes = self._journal.changes
            if undo_label and changes:
                if joining and self.undo_label == undo_label:
                    self._undo[-1].reversal.extend(self._journal.reversal)
                else:
                    self._undo[:] = [*self._undo, self._last_edit(undo_label)][-UNDO_DEPTH:]
                self._redo.clear()
            elif any(edit.touches(changes) for edit in self._redo):
                self._redo.clear()  # it would be laid over rows that are no longer those it left
        self._announce(changes)

    def subscribe(self, listener: Callable[[Changes], None], *, last: bool = False) -> None:
        """Call `listener` after each change, on the thread that made it. It must not wait.

        One that comes `last` finds that the others, which keep caches, have already been told.
        """
        self._listeners.insert(sys.maxsize if last else 0, listener)

    def follow_others(self) -> None:
        """If another window or a command has written, announce every row, and end the undo history."""
        with self._lock:
            version = self.value("PRAGMA data_version")
            if version != self._version:
                last_ids = self.rows("SELECT name, seq FROM sqlite_sequence")
                self._version = version
                self.forget_edits()
                self._announce({table: set(range(1, last + 1)) for table, last in last_ids})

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
            self._undo.clear()
            self._redo.clear()

    def _reverse(self, source: list[_Edit], target: list[_Edit]) -> None:
        with self._lock:
            if not source:
                return
            edit = source[-1]
            try:
                with self._journalled(reversible=True):
                    self.follow_others()
                    if not source:
                        raise InputError(
                            f"“{edit.label}” cannot be taken back: another program has changed the project"
                        )
                    self._connection.execute("PRAGMA defer_foreign_keys = ON")
                    for statement in reversed(edit.reversal):
                        self._connection.execute(statement)
            except sqlite3.IntegrityError:
                source.pop()
                raise InputError(
                    f"“{edit.label}” cannot be taken back: later work conflicts with it"
                ) from None
            source.pop()
            target.append(self._last_edit(edit.label))
            changes = self._journal.changes
        self._announce(changes)

    def _last_edit(self, label: str) -> _Edit:
        return _Edit(label, self._journal.reversal, self._journal.changes)

    def _announce(self, changes: Changes) -> None:
        if changes:
            for listener in self._listeners.copy():
                listener(dict(changes))

    @contextmanager
    def _journalled(self, *, reversible: bool) -> Iterator[None]:
        if self._refusal:
            raise InputError(self._refusal)
        self._journal.start(reversible=reversible)
        with explained(self.path), self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            yield
