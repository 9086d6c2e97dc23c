"""Opening a project file, telling one from any other file, and naming what goes wrong with it."""

import filecmp
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from itertools import count
from pathlib import Path

from scoreseek.errors import InputError
from scoreseek.store import formats
from scoreseek.writing import draft_beside

_PAGE_BYTES = 32768  # a reading fills over half of the usual 4096, which would waste the rest
_OLDEST_SQLITE = (3, 35)  # the first with RETURNING
_CAUSES = {
    sqlite3.SQLITE_NOTADB: "is not a scoreseek project",
    sqlite3.SQLITE_CORRUPT: "is damaged or incomplete: use a backup, or copy it again",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened: check that its folder exists and can be written to",
    sqlite3.SQLITE_READONLY: "is read-only, so nothing was changed",
    sqlite3.SQLITE_READONLY_DIRECTORY: "lies in a read-only folder, so nothing was changed",
    sqlite3.SQLITE_READONLY_DBMOVED: "was moved or deleted while open, so nothing was changed: open it again",
    sqlite3.SQLITE_READONLY_ROLLBACK: "must undo an interrupted edit, but is read-only: make it writable",
    sqlite3.SQLITE_FULL: "cannot grow, because the disk is full; nothing was changed",
    sqlite3.SQLITE_IOERR: "cannot be read or written: the disk may be full or disconnected",
    sqlite3.SQLITE_BUSY: "is being changed by another program; try again",
}


def connect(path: Path, *, create: bool) -> tuple[sqlite3.Connection, str | None]:
    """Any file that is not a whole project of a known version is refused untouched.

    An old project is backed up and migrated. Where that cannot be written, the connection is to a migrated
    temporary copy, and comes with the reason to give for refusing edits.
    """
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        raise InputError(f"this Python has SQLite {sqlite3.sqlite_version}, and scoreseek needs 3.35")
    refusal = None
    with explained(path):
        if not path.is_file() and (path.exists() or not create):
            raise InputError(f"there is no project at {path}")
        connection = _connection(path)
        try:
            # Counting takes back what a killed program left half made. A file of one byte also has no pages.
            if create and not _pragma(connection, "page_count") and path.stat().st_size != 1:
                _create(connection, path)
            with connection:
                connection.execute("BEGIN")
                version = _checked_version(connection, path)
            if version < formats.VERSION and (refusal := _upgrade(connection, path)):
                with closing(connection) as original:
                    original.backup(connection := _connection(""))
                with connection:
                    connection.execute("BEGIN")
                    formats.migrate(connection, version)
            connection.execute("PRAGMA foreign_keys = ON")
        except BaseException:
            connection.close()
            raise
    return connection, refusal


def connect_beside(connection: sqlite3.Connection, path: Path) -> sqlite3.Connection:
    """A second connection, which can read until the first one commits, and fails rather than wait."""
    connection.execute("PRAGMA cache_spill = OFF")  # or a long edit would lock the file until its end
    second = _connection(path)
    second.executescript("PRAGMA busy_timeout = 0; PRAGMA query_only = ON")
    return second


@contextmanager
def copy_beside(connection: sqlite3.Connection, path: Path) -> Iterator[Path]:
    """A whole copy of the database under a hidden name, for the caller to rename to `path`."""
    with explained(path), draft_beside(path) as draft:
        with closing(_connection(draft)) as copy:
            connection.backup(copy)
        yield draft


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turns the errors that lie with the file or the disk into an `InputError`."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", 0)
        if cause := _CAUSES.get(code) or _CAUSES.get(code & 0xFF):
            raise InputError(f"{path} {cause}") from error
        raise


def _connection(path: Path | str) -> sqlite3.Connection:
    """An empty name gives a temporary database."""
    connection = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
    connection.executescript("PRAGMA trusted_schema = OFF; PRAGMA cell_size_check = ON")
    return connection


def _pragma(connection: sqlite3.Connection, name: str) -> int:
    return connection.execute(f"PRAGMA {name}").fetchone()[0]


def _create(connection: sqlite3.Connection, path: Path) -> None:
    """In one transaction, which fails harmlessly if another program has just made the tables."""
    try:
        with suppress(sqlite3.OperationalError), explained(path), connection:
            connection.executescript(f"PRAGMA page_size = {_PAGE_BYTES}; BEGIN IMMEDIATE")
            formats.create_tables(connection)
    except InputError:
        connection.close()
        with suppress(OSError):
            if path.stat().st_size == 0:
                path.unlink()
        raise


def _checked_version(connection: sqlite3.Connection, path: Path) -> int:
    version = _pragma(connection, "user_version")
    if _pragma(connection, "application_id") != formats.APPLICATION_ID or version < 1:
        raise InputError(f"{path} {_CAUSES[sqlite3.SQLITE_NOTADB]}")
    if version > formats.VERSION:
        raise InputError(f"{path} was saved by a newer scoreseek: update to open it")
    # SQLite overlooks a cut within the last page.
    if path.stat().st_size < _pragma(connection, "page_count") * _pragma(connection, "page_size"):
        raise InputError(f"{path} {_CAUSES[sqlite3.SQLITE_CORRUPT]}")
    if not formats.has_tables_of(connection, version):
        raise InputError(f"{path} has had its tables changed by another program, and is not safe to open")
    return version


def _upgrade(connection: sqlite3.Connection, path: Path) -> str | None:
    """In one transaction, so that a kill leaves the old project. Returns why it could not be written."""
    try:
        with explained(path), connection:
            connection.execute("BEGIN IMMEDIATE")
            version = _pragma(connection, "user_version")  # another program may just have migrated it
            if version < formats.VERSION:
                connection.execute(f"PRAGMA user_version = {version}")  # fails now if the file is read-only
                _back_up(path, version)
                formats.migrate(connection, version)
    except InputError as error:
        return str(error)
    return None


def _back_up(path: Path, version: int) -> None:
    """Never in place of another file."""
    with closing(_connection(path)) as original, copy_beside(original, path) as draft:
        for number in count(1):
            backup = path.with_stem(f"{path.stem} (format {version} backup{f' {number}' * (number > 1)})")
            if not backup.exists() or filecmp.cmp(draft, backup, shallow=False):
                draft.replace(backup)
                return
