"""`project.staves`: the user's changes to a page's staves and to their readings. All can be undone.

A change of shape reads the page again at once, so run it off the window's thread.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from scoreseek.engine.pages.models import Models
from scoreseek.engine.pages.pages import Pages
from scoreseek.engine.pages.records import PageStaff
from scoreseek.engine.pages.scanning import scan_page
from scoreseek.manuscript import correction, layout
from scoreseek.manuscript.finder import fit_staff
from scoreseek.manuscript.reading import Reading
from scoreseek.manuscript.search.packing import pack
from scoreseek.manuscript.staff import Box, Staff


class StaffEditor:
    def __init__(self, pages: Pages, models: Models) -> None:
        self._pages = pages
        self._models = models

    def correct(self, staff: int, reading: Reading, label: str = "Correct symbol") -> None:
        """Store a reading edited with `manuscript.correction`. A staff that was certain stays so."""
        self._store_reading(staff, reading, self._pages.staff(staff).truth is not None, label)

    def confirm(self, staff: int) -> None:
        """Vouch for the staff's whole best reading."""
        self._store_reading(
            staff, correction.accept_all(self._pages.staff(staff).reading), True, "Confirm staff"
        )

    def discard_corrections(self, staff: int) -> None:
        self._store_reading(staff, None, False, "Discard corrections")

    def draw(self, page: int, box: Box) -> int:
        """Add the staff that lies in a box of the page, and return its id."""
        staff = fit_staff(self._pages.image(page), box)
        staves = layout.inserted(self._geometry(page), staff)
        return self._reshape("Draw staff", page, staves, {staff: None})[staves.index(staff)]

    def change(self, id: int, staff: Staff) -> None:
        """Move or resize a staff, or change its number of lines or whether it is written on."""
        self._replace("Change staff", id, [staff])

    def split(self, id: int, column: float) -> None:
        self._replace("Split staff", id, layout.split(self._pages.staff(id).geometry, column))

    def delete(self, id: int) -> None:
        self._replace("Delete staff", id, [])

    def reorder(self, id: int, number: int) -> None:
        moved = self._pages.staff(id)
        staves = self._geometry(moved.page)
        staves.insert(max(number - 1, 0), staves.pop(moved.number - 1))
        self._reshape("Reorder staves", moved.page, staves, {})

    def find_again(self, page: int) -> None:
        """Staves that the user has drawn or corrected stay as they are."""
        kept = [staff.geometry for staff in self._pages.staves(page) if staff.is_users]
        self._reshape("Find staves", page, kept, {}, find=True)

    def rotate(self, page: int, turns: int) -> None:
        """By quarter turns clockwise. The user's staves and notes turn with it; the rest are found again."""
        task = self._pages.task(page)
        image = self._pages.image(page)
        height, width = image.shape[:2]
        kept = {
            layout.turned(staff.geometry, turns, width, height): staff.id
            for staff in self._pages.staves(page)
            if staff.is_users
        }
        task = replace(task, turns=(task.turns + turns) % 4, staves=tuple(kept), find=True)
        scan = scan_page(task, self._models.load(), np.ascontiguousarray(np.rot90(image, -turns)))
        with self._pages.database.transaction("Rotate page") as sql:
            sql.execute("UPDATE pages SET turns = ? WHERE id = ?", [task.turns, page])
            self._pages.store(page, scan, kept)
            notes = sql.execute("SELECT id, box FROM notes WHERE page = ? AND box IS NOT NULL", [page])
            for note, text in notes.fetchall():
                box = layout.turned_box(json.loads(text), turns, width, height)
                sql.execute("UPDATE notes SET box = ? WHERE id = ?", [json.dumps(box), note])

    def _geometry(self, page: int) -> list[Staff]:
        return [staff.geometry for staff in self._pages.staves(page)]

    def _replace(self, label: str, id: int, parts: Sequence[Staff]) -> None:
        old = self._pages.staff(id)
        staves = self._geometry(old.page)
        staves[old.number - 1 : old.number] = parts
        self._reshape(label, old.page, staves, dict.fromkeys(parts, old))

    def _reshape(
        self,
        label: str,
        page: int,
        staves: Sequence[Staff],
        drawn: Mapping[Staff, PageStaff | None],
        *,
        find: bool = False,
    ) -> list[int]:
        """`drawn` holds the staves that the user has just shaped, each with the one it comes from."""
        task = self._pages.task(page)
        task = replace(task, staves=tuple(staves), find=find or task.find)
        scan = scan_page(task, self._models.load(), self._pages.image(page))
        ids = {staff.geometry: staff.id for staff in self._pages.staves(page)}
        first, origin = next(iter(drawn.items()), (None, None))
        if first and origin:
            ids[first] = origin.id
        with self._pages.database.transaction(label) as sql:
            stored = self._pages.store(page, scan, ids)
            for staff, origin in drawn.items():
                id = stored[scan.staves.index(staff)]
                sql.execute("UPDATE staves SET drawn = 1 WHERE id = ?", [id])
                if origin and origin.corrected:
                    share = layout.share_of(origin.corrected, origin.geometry, staff, list(drawn))
                    self._store_reading(id, share, origin.confirmed, label)
        return stored

    def _store_reading(self, staff: int, reading: Reading | None, confirmed: bool, label: str) -> None:
        with self._pages.database.transaction(label) as sql:
            sql.execute(
                "UPDATE staves SET corrected = ?, confirmed = ? WHERE id = ?",
                [pack(reading) if reading else None, confirmed, staff],
            )
