"""`project.searches`: the queries that were asked, and those saved under a name."""

from dataclasses import dataclass

from scoreseek.store.database import Database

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

    def history(self) -> list[PastSearch]:
        """The latest first."""
        return self._select("WHERE name IS NULL ORDER BY id DESC")

    def saved(self) -> list[PastSearch]:
        return self._select("WHERE name IS NOT NULL ORDER BY name COLLATE NOCASE")

    def remember(self, query: str, tolerance: int = 0) -> None:
        with self._database.transaction() as sql:
            sql.execute("DELETE FROM searches WHERE name IS NULL AND query = ?", [query])
            sql.execute("INSERT INTO searches (query, tolerance) VALUES (?, ?)", [query, tolerance])
            sql.executemany(
                "DELETE FROM searches WHERE id = ?", [[s.id] for s in self.history()[HISTORY_LENGTH:]]
            )

    def save(self, name: str, query: str, tolerance: int = 0) -> None:
        """It replaces any other of the same name."""
        with self._database.transaction("Save search") as sql:
            sql.execute("DELETE FROM searches WHERE name = ?", [name or query])
            sql.execute("INSERT INTO searches VALUES (NULL, ?, ?, ?)", [query, tolerance, name or query])

    def delete(self, id: int) -> None:
        with self._database.transaction("Delete saved search") as sql:
            sql.execute("DELETE FROM searches WHERE id = ?", [id])

    def _select(self, clauses: str) -> list[PastSearch]:
        return [PastSearch(*row) for row in self._database.rows(f"SELECT * FROM searches {clauses}")]
