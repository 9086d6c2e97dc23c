"""The tables of each format version, and the passage from an old version to the present one.

`schema/` holds the present tables, `schema/format-N/` those of a released version, and `schema/from-N/` the
statements that finish its migration.
"""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from functools import cache
from pathlib import Path

APPLICATION_ID = 0x5C02E5EE
VERSION = 2

_SCHEMA = Path(__file__).parent / "schema"


def create_tables(connection: sqlite3.Connection, version: int = VERSION) -> None:
    connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    connection.execute(f"PRAGMA user_version = {version}")
    for statement in _statements(_SCHEMA if version == VERSION else _SCHEMA / f"format-{version}"):
        connection.execute(statement)


def has_tables_of(connection: sqlite3.Connection, version: int) -> bool:
    """Exactly: a trigger, a view or a column's default would be a stranger's SQL, run by our own edits."""
    return _definitions(connection) == _own_definitions(version)


def migrate(connection: sqlite3.Connection, version: int) -> None:
    """Rebuild every table. Call it within a transaction, with foreign keys off."""
    old = tables(connection)
    last_ids = connection.execute("SELECT name, seq FROM sqlite_sequence").fetchall()
    for table in old:
        connection.execute(f"CREATE TEMP TABLE old_{table} AS SELECT * FROM {table}")
        connection.execute(f"CREATE UNIQUE INDEX temp.old_{table}_by_id ON old_{table} (id)")
        connection.execute(f"DROP TABLE {table}")
    create_tables(connection)
    connection.executemany("INSERT INTO sqlite_sequence VALUES (?, ?)", last_ids)  # ids are never used again
    for table, columns in tables(connection).items():
        if shared := ", ".join(f'"{name}"' for name in columns if name in old.get(table, ())):
            connection.execute(f"INSERT INTO {table} ({shared}) SELECT {shared} FROM old_{table}")
    for statement in _statements(_SCHEMA / f"from-{version}"):
        connection.execute(statement)
    for table in old:
        connection.execute(f"DROP TABLE old_{table}")


def tables(connection: sqlite3.Connection) -> dict[str, list[str]]:
    """The names of each table's columns."""
    names = connection.execute(
        "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite_%'"
    )
    return {
        table: [name for (name,) in connection.execute("SELECT name FROM pragma_table_info(?)", [table])]
        for (table,) in names.fetchall()
    }


def _statements(folder: Path) -> Iterator[str]:
    """One at a time, because `executescript` would end the transaction."""
    for script in sorted(folder.glob("*.sql")):
        statement = ""
        for line in script.read_text(encoding="utf-8").splitlines(keepends=True):
            if sqlite3.complete_statement(statement := statement + line):
                yield statement
                statement = ""


@cache
def _own_definitions(version: int) -> set[str]:
    with closing(sqlite3.connect(":memory:")) as connection:
        create_tables(connection, version)
        return _definitions(connection)


def _definitions(connection: sqlite3.Connection) -> set[str]:
    """Without their comments and layout, which may change within a version."""
    rows = connection.execute("SELECT CAST(sql AS BLOB) FROM sqlite_master WHERE sql NOTNULL")
    return {" ".join(re.sub("--.*", "", sql.decode("latin-1")).split()) for (sql,) in rows}
