"""`project.notes`: notes and bookmarks on pages and on places in them."""

import json
from dataclasses import dataclass

from scoreseek.errors import decoding
from scoreseek.manuscript.staff import Box
from scoreseek.store.database import Database


@dataclass(frozen=True)
class Note:
    id: int
    page: int
    box: Box | None  # in page pixels; None for the whole page
    text: str  # empty for a bare bookmark


def _box_of(stored: str) -> Box:
    with decoding("note"):
        left, top, right, bottom = map(round, json.loads(stored))
        return left, top, right, bottom


class Notes:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[Note]:
        rows = self._database.rows("SELECT id, page, box, text FROM notes ORDER BY page, id")
        return [Note(id, page, _box_of(box) if box else None, text) for id, page, box, text in rows]

    def add(self, page: int, box: Box | None = None, text: str = "") -> None:
        with self._database.transaction("Add note" if text else "Add bookmark") as sql:
            sql.execute(
                "INSERT INTO notes (page, box, text) VALUES (?, ?, ?)", [page, box and json.dumps(box), text]
            )

    def edit(self, id: int, text: str) -> None:
        with self._database.transaction("Edit note") as sql:
            sql.execute("UPDATE notes SET text = ? WHERE id = ?", [text, id])

    def delete(self, id: int) -> None:
        with self._database.transaction("Delete note") as sql:
            sql.execute("DELETE FROM notes WHERE id = ?", [id])
