"""`project.staves`: the user's changes to a page's staves and to their readings. All can be undone.

A change of shape reads the page again at once, so run it off the window's thread. If another thread or
program edits the page meanwhile, the change is worked out again from what that left.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from scoreseek.engine.pages.anchors import carry_anchors
from scoreseek.engine.pages.notes import Notes
from scoreseek.engine.pages.openings import mark_openings
from scoreseek.engine.pages.pages import Pages
from scoreseek.engine.pages.records import PageStaff, packed_path
from scoreseek.engine.pages.scanning import Task, scan_page
from scoreseek.manuscript import correction, layout
from scoreseek.manuscript.finder import fit_staff
from scoreseek.manuscript.reading import Reading
from scoreseek.manuscript.search.packing import pack
from scoreseek.manuscript.staff import Box, Staff


@dataclass(frozen=True)
class _Plan:
    """The staves that a page is to have."""

    staves: Sequence[Staff]
    ids: Mapping[Staff, int] = field(
        default_factory=dict
    )  # those that go on as a stored staff of another shape
    drawn: Sequence[Staff] = ()  # those that the user has just shaped
    replaced: PageStaff | None = None  # the staff that they come from
    find: bool = False
    turns: int = 0
    arranged: bool = False


class StaffEditor:
    """Staves and pages are given by id, boxes in page pixels, and columns in pixels of the staff's strip.

    >>> staff = project.pages.staves(page)[0]
    >>> project.staves.confirm(staff.id)
    """

    def __init__(self, pages: Pages) -> None:
        self._pages = pages
        self._tables = pages.tables

    def correct(self, staff: int, reading: Reading, label: str = "Correct symbol") -> None:
        """Store a reading edited with `manuscript.correction`. A staff that was certain stays so."""
        with self._pages.database.transaction(label):
            self._store_reading(staff, reading, self._pages.staff(staff).known)

    def confirm(self, staff: int) -> None:
        """Vouch for the staff's whole best reading."""
        with self._pages.database.transaction("Confirm staff"):
            self._store_reading(staff, correction.accept_all(self._pages.staff(staff).reading), True)

    def discard_corrections(self, staff: int) -> None:
        with self._pages.database.transaction("Discard corrections"):
            self._store_reading(staff, None, False)

    def draw(self, page: int, box: Box) -> int:
        """Add the staff that lies in a box of the page, and return its id."""

        def plan(staves: list[PageStaff]) -> _Plan:
            staff = fit_staff(self._pages.image(page), box)
            return _Plan(layout.inserted(_shapes(staves), staff), drawn=[staff])

        return self._reshape("Draw staff", page, plan)[0]

    def change(self, id: int, staff: Staff) -> None:
        """Move or resize a staff, or change its number of lines or whether it is written on."""
        self._replace("Change staff", id, lambda old: [staff])

    def split(self, id: int, column: float) -> None:
        self._replace("Split staff", id, lambda old: layout.split(old, column))

    def delete(self, id: int) -> None:
        """Finding the staves again does not bring it back."""
        self._replace("Delete staff", id, lambda old: [])

    def reorder(self, id: int, number: int) -> None:
        def plan(staves: list[PageStaff]) -> _Plan:
            others = _shapes([staff for staff in staves if staff.id != id])
            others.insert(max(number - 1, 0), self._pages.staff(id).geometry)
            return _Plan(others, arranged=True)

        self._reshape("Reorder staves", self._pages.staff(id).page, plan)

    def find_again(self, page: int) -> None:
        """Staves that the user has drawn, corrected, deleted or reordered stay so."""
        self._reshape("Find staves", page, lambda staves: _Plan(_shapes(_work(staves)), find=True))

    def rotate(self, page: int, turns: int) -> None:
        """By quarter turns clockwise. The user's staves and notes turn with it; the rest are found again."""

        def plan(staves: list[PageStaff]) -> _Plan:
            height, width = self._pages.image(page).shape[:2]
            kept = {layout.turned(staff.geometry, turns, width, height): staff.id for staff in _work(staves)}
            return _Plan([*kept], kept, find=True, turns=turns % 4, arranged=True)

        self._reshape("Rotate page", page, plan)

    def _replace(self, label: str, id: int, parts_of: Callable[[Staff], Sequence[Staff]]) -> None:
        def plan(staves: list[PageStaff]) -> _Plan:
            old = self._pages.staff(id)
            shapes, parts = _shapes(staves), parts_of(old.geometry)
            shapes[old.number - 1 : old.number] = parts
            return _Plan(shapes, dict.fromkeys(parts[:1], id), parts, old)

        self._reshape(label, self._pages.staff(id).page, plan)

    def _reshape(self, label: str, page: int, make_plan: Callable[[list[PageStaff]], _Plan]) -> list[int]:
        """Returns the ids of the staves that were drawn."""
        pages = self._pages
        while True:
            staves, task = pages.staves(page), pages.task(page)
            plan, image = make_plan(staves), pages.image(page)
            size = image.shape[1], image.shape[0]
            planned = _planned(task, plan, size)
            scan = scan_page(
                planned, pages.model_for(page), np.ascontiguousarray(np.rot90(image, -plan.turns))
            )
            with pages.database.transaction(label):
                if (pages.staves(page), pages.task(page)) == (staves, task):
                    ids = {staff.geometry: staff.id for staff in staves if not plan.turns}
                    ids = {shape: id for shape, id in ids.items() if id not in plan.ids.values()} | {
                        **plan.ids
                    }
                    stored = dict(zip(scan.staves, pages.store(page, scan, ids), strict=True))
                    self._record(page, plan, planned, stored, size)
                    return [stored[staff] for staff in plan.drawn]

    def _record(
        self, page: int, plan: _Plan, task: Task, ids: Mapping[Staff, int], size: tuple[int, int]
    ) -> None:
        """Keep what finding the staves again must respect."""
        tables, old, notes = self._tables, plan.replaced, Notes(self._pages.database)
        if plan.arranged:
            tables.pages.update(page, arranged=True)
        for staff in plan.drawn:
            tables.staves.update(ids[staff], drawn=True)
            if old and old.corrected:
                share = layout.share_of(old.corrected, old.geometry, staff, plan.drawn)
                self._store_reading(ids[staff], share, old.confirmed)
        if old and plan.drawn:
            carry_anchors(self._pages.database, old.id, old.geometry, {ids[it]: it for it in plan.drawn})
        tables.deleted_staves.delete(tables.deleted_staves.ids(page=page))
        for staff in task.deleted:
            tables.deleted_staves.insert(page=page, path=packed_path(staff), lines=staff.lines)
        for note in notes.on(page):
            notes.move(note.id, page, note.box and layout.turned_box(note.box, plan.turns, *size))

    def _store_reading(self, staff: int, reading: Reading | None, confirmed: bool) -> None:
        self._tables.staves.update(
            staff, corrected=pack(reading) if reading else None, fixes=None, confirmed=confirmed
        )
        mark_openings(self._pages, self._tables.staves.row(staff, "page")[0])


def _planned(task: Task, plan: _Plan, size: tuple[int, int]) -> Task:
    deleted = [layout.turned(staff, plan.turns, *size) for staff in task.deleted]
    if plan.replaced and layout.counterpart(plan.replaced.geometry, plan.drawn) is None:
        deleted.append(plan.replaced.geometry)
    return replace(
        task,
        turns=(task.turns + plan.turns) % 4,
        staves=tuple(plan.staves),
        find=plan.find or task.find,
        # The order of the staves of a page that lay on its side or head says nothing.
        present=() if plan.turns else task.present if plan.find else tuple(plan.staves),
        deleted=tuple(deleted),
        may_turn=False,
    )


def _shapes(staves: Sequence[PageStaff]) -> list[Staff]:
    return [staff.geometry for staff in staves]


def _work(staves: Sequence[PageStaff]) -> list[PageStaff]:
    return [staff for staff in staves if staff.is_work]
