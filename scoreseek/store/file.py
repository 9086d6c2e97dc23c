"""Making a project file, telling one from any other file, and naming what goes wrong with it."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path

from scoreseek.errors import InputError

APPLICATION_ID = 0x5C02E5EE
SCHEMA_VERSION = 1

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


def connect(path: Path, *, create: bool) -> sqlite3.Connection:
    """Any file that is not a whole project of a known version is refused untouched."""
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        raise InputError(f"this Python has SQLite {sqlite3.sqlite_version}, and scoreseek needs 3.35")
    with explained(path):
        if not path.is_file() and (path.exists() or not create):
            raise InputError(f"there is no project at {path}")
        connection = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
        try:
            # Counting takes back what a killed program left half made. A file of one byte also has no pages.
            if (
                create
                and not connection.execute("PRAGMA page_count").fetchone()[0]
                and path.stat().st_size != 1
            ):
                _create(connection, path)
            connection.executescript(
                "PRAGMA foreign_keys = ON; PRAGMA trusted_schema = OFF; PRAGMA cell_size_check = ON; BEGIN"
            )
            with connection:
                _check(connection, path)
        except BaseException:
            connection.close()
            raise
    return connection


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


def _create(connection: sqlite3.Connection, path: Path) -> None:
    """In one transaction, which fails harmlessly if another program has just made the tables."""
    try:
        with suppress(sqlite3.OperationalError), explained(path), connection:
            connection.executescript(f"PRAGMA page_size = {_PAGE_BYTES}; BEGIN IMMEDIATE; {_script()}")
    except InputError:
        connection.close()
        with suppress(OSError):
            if path.stat().st_size == 0:
                path.unlink()
        raise


def _check(connection: sqlite3.Connection, path: Path) -> None:
    application, version, pages, page_size = (
        connection.execute(f"PRAGMA {name}").fetchone()[0]
        for name in ("application_id", "user_version", "page_count", "page_size")
    )
    if application != APPLICATION_ID:
        raise InputError(f"{path} {_CAUSES[sqlite3.SQLITE_NOTADB]}")
    if version > SCHEMA_VERSION:
        raise InputError(f"{path} was saved by a newer scoreseek: update to open it")
    if path.stat().st_size < pages * page_size:  # SQLite overlooks a cut within the last page
        raise InputError(f"{path} {_CAUSES[sqlite3.SQLITE_CORRUPT]}")
    # A trigger, a view or a column's default would be a stranger's SQL, run by our own edits.
    if _definitions(connection) != _own_definitions():
        raise InputError(f"{path} has had its tables changed by another program, and is not safe to open")


def _script() -> str:
    scripts = sorted((Path(__file__).parent / "schema").glob("*.sql"))
    marks = f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {SCHEMA_VERSION};"
    return marks + "".join(script.read_text(encoding="utf-8") for script in scripts)


@cache
def _own_definitions() -> set[str]:
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript(_script())
        return _definitions(connection)


def _definitions(connection: sqlite3.Connection) -> set[str]:
    """Without their comments and layout, which may change within a version."""
    rows = connection.execute("SELECT CAST(sql AS BLOB) FROM sqlite_master WHERE sql NOTNULL")
    return {" ".join(re.sub("--.*", "", sql.decode("latin-1")).split()) for (sql,) in rows}
