"""`project.symbols`: a book's symbols side by side, and changing many of them at once."""

import threading
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from scoreseek.engine.pages.openings import mark_openings
from scoreseek.engine.pages.pages import Pages
from scoreseek.engine.pages.records import PageStaff, fixes_of, packed_fixes
from scoreseek.manuscript import correction, lookalikes
from scoreseek.manuscript.lookalikes import Place, StaffLooks
from scoreseek.manuscript.reading import Slot
from scoreseek.manuscript.search.packing import pack, unpack
from scoreseek.notation.tokens import GAP, is_note, split_token
from scoreseek.progress import Progress, silent, tracked

SHEET = 150
"""The most look-alikes that one correction brings up."""


class Symbols:
    """Books and staves are given by id.

    Confirmed and transcribed staves, and symbols that the user has decided, are never listed or changed.

    >>> caret = Caret(staff.reading, 3).reshaped("note.minima")
    >>> project.staves.correct(staff.id, caret.reading)
    >>> sheet = project.symbols.look_alikes(staff.id, caret.slot)
    >>> project.symbols.fix(accepted=sheet[:3], rejected=sheet[3:])
    """

    def __init__(self, pages: Pages) -> None:
        self._pages, self._tables = pages, pages.tables
        self._kept: dict[int, tuple[object, StaffLooks]] = {}  # of the last book, with what they were made of
        self._keeping = threading.Lock()
        self._rejected: set[tuple[int, correction.Fix]] = set()

    def look_alikes(self, staff: int, slot: Slot, progress: Progress = silent) -> list[Place]:
        """Where else in the book a correction may be right, the likeliest first.

        `slot` is the one that was changed, inserted or deleted.
        """
        corrected = self._pages.staff(staff)
        change = lookalikes.correction_at(slot, corrected.reading, corrected.recognised)
        tracings = self._tables.tracings.rows("ink", "book", id=staff)
        if not (change and tracings):
            return []
        tracing, book = tracings[0]
        found = lookalikes.like(self._looks(book, progress), *change, tracing)
        return [place for place in found if (place.staff, place.fix) not in self._rejected][:SHEET]

    def shapes(self, book: int, progress: Progress = silent) -> dict[str, int]:
        """How many symbols of each shape can be browsed, the commonest first."""
        counts: Counter[str] = Counter()
        for staff in self._looks(book, progress).values():
            counts.update({shape: len(slots) for shape, slots in staff.read_as.items() if shape != GAP})
        return dict(counts.most_common())

    def browse(self, book: int, shape: str, most: int = 1000, progress: Progress = silent) -> list[Place]:
        """The symbols of one shape, the least typical first."""
        return lookalikes.least_typical(self._looks(book, progress), shape, most)

    def reshape(self, places: Iterable[Place], shape: str) -> int:
        """`fix` these symbols as that shape, each at its own height. GAP deletes them."""
        return self.fix(
            replace(place, token=shape and correction.placed(shape, split_token(place.token)[1]))
            for place in places
        )

    def fix(self, accepted: Iterable[Place], rejected: Iterable[Place] = ()) -> int:
        """Make the accepted changes, as one edit, and return their number.

        A place that has been changed since it was listed is passed over. The rejected changes are not
        proposed again while the project is open.
        """
        by_staff: dict[int, list[Place]] = {}
        for place in accepted:
            by_staff.setdefault(place.staff, []).append(place)
        with self._pages.database.transaction("Fix symbols"):
            rows = list(self._tables.staves.each(by_staff))
            count = sum(self._fix_staff(PageStaff.of(row), row["fixes"], by_staff[row["id"]]) for row in rows)
        self._rejected |= {(place.staff, place.fix) for place in rejected}
        return count

    def _fix_staff(self, staff: PageStaff, earlier: str | None, places: Sequence[Place]) -> int:
        still_open = {
            (slot.left, slot.right, slot.best)
            for slot in lookalikes.open_slots(staff.reading, staff.recognised)
        }
        fixes = [fix for fix in dict.fromkeys(place.fix for place in places) if fix[:3] in still_open]
        if staff.known or not fixes:
            return 0
        by_hand = staff.corrected is not None and not earlier
        self._tables.staves.update(
            staff.id,
            corrected=pack(correction.fixed(staff.reading, fixes)),
            fixes=None if by_hand else packed_fixes([*fixes_of(earlier), *fixes]),
        )
        if not all(is_note(token) or token == GAP for fix in fixes for token in (fix.was, fix.token)):
            mark_openings(self._pages, staff.page)
        return len(fixes)

    def _looks(self, book: int, progress: Progress) -> dict[int, StaffLooks]:
        with self._keeping:
            ids = self._tables.staves.ids(book=book, searched=True, known=False)
            made_of = {
                id: tuple(rest)
                for id, *rest in self._tables.staves.each(ids, "id", "recognised", "corrected")
            }
            kept = self._kept = {id: it for id, it in self._kept.items() if it[0] == made_of.get(id)}
            rows = list(self._tables.tracings.each(made_of.keys() - kept.keys(), "id", "ink"))
            for id, tracing in tracked(rows, progress, "Comparing symbols"):
                recognised, corrected = (packed and unpack(packed) for packed in made_of[id])
                if recognised:
                    slots = lookalikes.open_slots(corrected, recognised) if corrected else recognised.slots
                    kept[id] = made_of[id], StaffLooks(slots, tracing)
            return {id: kept[id][1] for id in ids if id in kept}
