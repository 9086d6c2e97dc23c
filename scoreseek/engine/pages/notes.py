"""`project.notes`: notes and bookmarks on pages and on places in them."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from scoreseek.engine.pages.records import PageStaff
from scoreseek.errors import decoding
from scoreseek.manuscript.staff import Box
from scoreseek.store.database import Database
from scoreseek.store.manuscripts import ManuscriptTables


@dataclass(frozen=True)
class Note:
    id: int
    page: int
    box: Box | None  # in page pixels; None for the whole page
    text: str  # empty for a bare bookmark
    accepted: bool = False  # of a verdict on a hit

    def place_among(self, staves: Sequence[PageStaff]) -> tuple[PageStaff, float, float] | None:
        """The nearest staff, and the columns that the note covers there. None if it is on the whole page."""
        if not (self.box and staves):
            return None
        x0, y0, x1, y1 = self.box
        staff = min(staves, key=lambda staff: staff.geometry.distance((x0 + x1) / 2, (y0 + y1) / 2))
        left, right = sorted(staff.geometry.to_strip(x, (y0 + y1) / 2)[0] for x in (x0, x1))
        return staff, left, right


def _box_of(stored: str) -> Box:
    with decoding("note"):
        left, top, right, bottom = map(round, json.loads(stored))
        return left, top, right, bottom


class Notes:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._tables = ManuscriptTables(database)

    def all(self) -> list[Note]:
        """Page by page, without those that are set aside, and without verdicts on hits."""
        aside = set(self._tables.pages.ids(aside=True))
        return sorted(
            (note for note in self._select(query=None) if note.page not in aside), key=lambda note: note.page
        )

    def on(self, page: int) -> list[Note]:
        return self._select(page=page)

    def about(self, query: str) -> list[Note]:
        """The verdicts on its hits."""
        return self._select(query=query)

    def add(self, page: int, box: Box | None = None, text: str = "") -> None:
        with self._database.transaction("Add note" if text else "Add bookmark"):
            self._tables.pages.row(page, "id")
            self._tables.notes.insert(page=page, box=box and json.dumps(box), text=text)

    def edit(self, id: int, text: str) -> None:
        with self._database.transaction("Edit note"):
            self._tables.notes.update(id, text=text)

    def move(self, id: int, page: int, box: Box | None) -> None:
        with self._database.transaction("Move note"):
            self._tables.notes.update(id, page=page, box=box and json.dumps(box))

    def delete(self, id: int) -> None:
        with self._database.transaction("Delete note"):
            self._tables.notes.delete([id])

    def _select(self, **equal: Any) -> list[Note]:
        rows = self._tables.notes.rows("id", "page", "box", "text", "accepted", **equal)
        return [
            Note(id, page, _box_of(box) if box else None, text, bool(ok)) for id, page, box, text, ok in rows
        ]
