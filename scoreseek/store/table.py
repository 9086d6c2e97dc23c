"""Plain access to one table by its columns' names, so that callers write no SQL."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from typing import Any

from scoreseek.errors import InputError
from scoreseek.store.database import Database

_BATCH = 250  # rows fetched at once, so that the window's own look-ups never wait long


class Table:
    """`kind` names a row in messages. `view` is what is selected from, if that is more than the table."""

    def __init__(self, database: Database, name: str, kind: str, view: str | None = None) -> None:
        self._database, self._name, self._kind = database, name, kind
        self._view = view or name

    def row(self, id: int, *columns: str) -> sqlite3.Row:
        if not (rows := self.rows(*columns, id=id)):
            raise InputError(f"that {self._kind} is no longer in the project")
        return rows[0]

    def rows(self, *columns: str, by: str = "id", **equal: Any) -> list[sqlite3.Row]:
        """Those that hold the given values, sorted by a column. With no columns named, all are given."""
        tests = " AND ".join(f"{column} IS ?" for column in equal) or "true"
        return self._database.rows(f"{self._select(columns)} WHERE {tests} ORDER BY {by}", [*equal.values()])

    def ids(self, **equal: Any) -> list[int]:
        return [id for (id,) in self.rows("id", **equal)]

    def each(self, values: Iterable[int], *columns: str, of: str = "id") -> Iterator[sqlite3.Row]:
        """The rows whose column `of` holds one of many values, in no particular order."""
        select, values = (
            f"{self._select(columns)} WHERE {of} IN (SELECT value FROM json_each(?))",
            list(values),
        )
        for start in range(0, len(values), _BATCH):
            yield from self._database.rows(select, [json.dumps(values[start : start + _BATCH])])

    def all(self, *columns: str) -> list[sqlite3.Row]:
        """By id, for a table that may be long."""
        rows: list[sqlite3.Row] = []
        select = f"{self._select(columns)} WHERE id > ? ORDER BY id LIMIT {_BATCH}"
        while batch := self._database.rows(select, [rows[-1]["id"] if rows else 0]):
            rows += batch
        return rows

    def insert(self, **values: Any) -> int:
        insert = f"INSERT INTO {self._name} ({', '.join(values)}) VALUES ({', '.join('?' * len(values))})"
        with self._database.transaction() as sql:
            return sql.execute(f"{insert} RETURNING id", [*values.values()]).fetchone()[0]

    def update(self, id: int, /, **values: Any) -> None:
        """A row that has gone is an error, or the edit would be lost in silence."""
        update = f"UPDATE {self._name} SET {', '.join(f'{column} = ?' for column in values)} WHERE id = ?"
        with self._database.transaction() as sql:
            if not sql.execute(update, [*values.values(), id]).rowcount:
                self.row(id)

    def delete(self, ids: Iterable[int]) -> None:
        with self._database.transaction() as sql:
            sql.executemany(f"DELETE FROM {self._name} WHERE id = ?", [(id,) for id in ids])

    def _select(self, columns: tuple[str, ...]) -> str:
        return f"SELECT {', '.join(columns) or '*'} FROM {self._view}"
