"""`project.searches`: the queries that were asked, and those saved under a name."""

from dataclasses import dataclass

from scoreseek.store.database import Database
from scoreseek.store.manuscripts import ManuscriptTables

HISTORY_LENGTH = 30


@dataclass(frozen=True)
class PastSearch:
    id: int
    query: str
    tolerance: int
    name: str | None


class Searches:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._table = ManuscriptTables(database).searches

    def history(self) -> list[PastSearch]:
        """The latest first."""
        return [PastSearch(*row) for row in reversed(self._table.rows(name=None))]

    def saved(self) -> list[PastSearch]:
        named = (PastSearch(*row) for row in self._table.rows() if row["name"] is not None)
        return sorted(named, key=lambda search: str(search.name).casefold())

    def remember(self, query: str, tolerance: int = 0) -> None:
        with self._database.transaction():
            self._table.delete(self._table.ids(name=None, query=query))
            self._table.insert(query=query, tolerance=tolerance)
            self._table.delete(self._table.ids(name=None)[:-HISTORY_LENGTH])

    def save(self, name: str, query: str, tolerance: int = 0) -> None:
        """It replaces any other of the same name."""
        with self._database.transaction("Save search"):
            self._table.delete(self._table.ids(name=name or query))
            self._table.insert(query=query, tolerance=tolerance, name=name or query)

    def delete(self, id: int) -> None:
        with self._database.transaction("Delete saved search"):
            self._table.delete([id])
