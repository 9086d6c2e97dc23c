"""The tables of a project's melodies."""

from scoreseek.store.database import Database
from scoreseek.store.table import Table


class MelodyTables:
    def __init__(self, database: Database) -> None:
        self.database = database
        self.melodies = Table(database, "melodies", "melody")
        self.with_features = Table(database, "melodies", "melody", "melodies LEFT JOIN features USING (id)")
        self.with_lines = Table(database, "melodies", "melody", "melodies LEFT JOIN lines USING (id)")
        self.former_songs = Table(database, "former_songs", "song")
        self.regroupings = Table(database, "regroupings", "family")
        self.groupings = Table(database, "groupings", "family")

    def count(self) -> int:
        return self.database.value("SELECT count(*) FROM melodies")

    def rename_song(self, song: str, name: str) -> None:
        """Remembers the old name."""
        with self.database.transaction() as sql:
            moved = sql.execute("UPDATE melodies SET song = ? WHERE song = ?", [name, song]).rowcount
            if moved and song != name:
                sql.execute("UPDATE former_songs SET song = ? WHERE song = ?", [name, song])
                sql.execute("DELETE FROM former_songs WHERE name IN (?, ?)", [song, name])
                sql.execute("INSERT INTO former_songs (name, song) VALUES (?, ?)", [song, name])

    def ids_with_parts(self, *, several: bool) -> list[int]:
        """Of the works in several parts, or in one; and of those whose parts are not counted."""
        rows = self.database.rows(
            "SELECT id FROM melodies EXCEPT SELECT id FROM lines WHERE (parts > 1) != ?", [several]
        )
        return [id for (id,) in rows]

    def keep_lines(self, id: int, checksum: int, parts: int, data: bytes) -> None:
        """Does nothing if the melody has gone meanwhile."""
        with self.database.transaction() as sql:
            sql.execute("DELETE FROM lines WHERE id = ?", [id])
            sql.execute(
                "INSERT INTO lines SELECT id, ?, ?, ? FROM melodies WHERE id = ?", [checksum, parts, data, id]
            )

    def keep_features(self, id: int, version: int, checksum: int, forest: str, traits: bytes) -> None:
        """Does nothing if the melody has gone meanwhile."""
        with self.database.transaction() as sql:
            sql.execute("DELETE FROM features WHERE id = ?", [id])
            sql.execute(
                "INSERT INTO features SELECT id, ?, ?, ?, ? FROM melodies WHERE id = ?",
                [version, checksum, forest, traits, id],
            )


class DerivedTable:
    """The table "descriptions" or "outlines", beside the melodies that its rows are made from."""

    def __init__(self, database: Database, name: str) -> None:
        self.database, self._name = database, name
        self.ids = Table(database, "melodies", "melody").ids
        self.each = Table(database, "melodies", "melody", f"melodies LEFT JOIN {name} USING (id)").each

    def keep(self, rows: list[tuple[int, int, bytes]]) -> None:
        """Each is (id, checksum, data). A melody that has gone meanwhile is passed over."""
        if rows:
            with self.database.transaction() as sql:
                sql.executemany(f"DELETE FROM {self._name} WHERE id = ?", [row[:1] for row in rows])
                sql.executemany(
                    f"INSERT INTO {self._name} SELECT id, ?2, ?3 FROM melodies WHERE id = ?1", rows
                )
