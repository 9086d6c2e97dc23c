"""Triggers that report every changed row, with the SQL that would take the change back.

They make undo, redo and change notices general: no operation has to describe its own reverse.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Mapping, Set

from scoreseek.store.formats import tables

Changes = Mapping[str, Set[int]]
"""The ids of the rows inserted, updated or deleted, by table."""


class Journal:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self.start(reversible=False)
        connection.create_function("is_reversible", 0, lambda: self._reversible)
        connection.create_function("record", 3, self._record)
        for table, columns in tables(connection).items():
            for trigger in _triggers(table, columns):
                connection.execute(trigger)

    def start(self, *, reversible: bool) -> None:
        self._reversible = reversible
        self.changes: defaultdict[str, set[int]] = defaultdict(set)
        self.reversal: list[str] = []

    def _record(self, table: str, row: int, reversal: str | None) -> None:
        self.changes[table].add(row)
        if reversal:
            self.reversal.append(reversal)


def _triggers(table: str, columns: list[str]) -> list[str]:
    old_values = " || ',' || ".join(f'quote(old."{name}")' for name in columns)
    # Only the columns that changed: the others may be rewritten by background work in the meantime.
    old_assignments = " || ".join(
        f"""iif(old."{name}" IS new."{name}", '', ',"{name}"=' || quote(old."{name}"))""" for name in columns
    )
    differs = " OR ".join(f'old."{name}" IS NOT new."{name}"' for name in columns)
    reversals = {
        "INSERT": ("new", f"'DELETE FROM {table} WHERE id=' || new.id"),
        "DELETE": ("old", f"'INSERT INTO {table} VALUES (' || {old_values} || ')'"),
        "UPDATE": ("new", f"'UPDATE {table} SET id=id' || {old_assignments} || ' WHERE id=' || old.id"),
    }
    return [
        f"CREATE TEMP TRIGGER journal_{table}_{event} AFTER {event} ON {table} "
        f"WHEN {differs if event == 'UPDATE' else 'true'} BEGIN "
        f"SELECT record('{table}', {row}.id, CASE WHEN is_reversible() THEN {reversal} END); END"
        for event, (row, reversal) in reversals.items()
    ]
