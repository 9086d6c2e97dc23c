"""An edition as proofreader. Every step can be undone."""

from collections.abc import Sequence
from dataclasses import replace

from scoreseek.engine.identification.collation import Collated, Collation, Kind, collate
from scoreseek.engine.identification.results import Link
from scoreseek.engine.identification.written import Written
from scoreseek.engine.pages.editing import StaffEditor
from scoreseek.engine.pages.pages import Pages
from scoreseek.engine.works.markings import Markings
from scoreseek.errors import InputError
from scoreseek.manuscript import correction
from scoreseek.manuscript.parts import Place, Span
from scoreseek.manuscript.reading import Reading
from scoreseek.manuscript.staff import SPACING
from scoreseek.notation.tokens import GAP


class Proofreader:
    """Each edit returns the collation as it has become.

    >>> link = project.identifier.work(work).candidates[0].links[0]
    >>> collation = project.proofreader.confirm_agreeing(project.proofreader.collate(link))
    >>> [item.kind for item in collation.items if item.is_open]
    """

    def __init__(self, pages: Pages, markings: Markings) -> None:
        self._pages, self._markings, self._editor = pages, markings, StaffEditor(pages)

    def collate(self, link: Link) -> Collation:
        """With the readings as they are now."""
        staves = {staff.id: self._pages.staff(staff.id) for staff in link.written.staves}
        if (written := Written.of(link.written.spans, staves)) != link.written:
            link = replace(link, written=written)
        kept = [it for it in self._markings.on(staves) if it.kept]
        return collate(link, lambda place: staves[place.staff].known or any(it.is_at(place) for it in kept))

    def confirm_agreeing(self, collation: Collation) -> Collation:
        """Settle every symbol that agrees. A staff with nothing left open is confirmed, and so can teach."""
        if not collation.link.is_telling:
            raise InputError("that match may be chance, so it cannot confirm a reading")
        with self._pages.database.transaction("Confirm by edition"):
            self._check(collation)
            for staff in dict.fromkeys(it for it in collation.link.written.staves if not it.known):
                reading = staff.reading
                for item in collation.items:
                    if item.kind is Kind.AGREES:
                        reading = _with(reading, staff.id, item.places, item.tokens)
                if reading != staff.reading:
                    self._editor.correct(staff.id, reading)
            return self._finished(collation, {staff.id for staff in collation.link.written.staves})

    def follow_edition(self, collation: Collation, item: Collated) -> Collation:
        """It was misread: the page has what the edition has."""
        if not item.can_follow_edition:
            raise InputError("the edition does not say which symbols stand there: correct them on the page")
        staff = item.places[0].staff
        with self._pages.database.transaction("Correct by edition"):
            self._check(collation)
            self._editor.correct(
                staff, _with(self._pages.staff(staff).reading, staff, item.places, item.edition)
            )
            return self._finished(collation, {staff})

    def keep(self, collation: Collation, item: Collated) -> Collation:
        """It was read rightly: the source has a variant there."""
        staff = item.places[0].staff
        with self._pages.database.transaction("Keep as a variant"):
            self._check(collation)
            if item.tokens:
                self._editor.correct(
                    staff, _with(self._pages.staff(staff).reading, staff, item.places, item.tokens)
                )
            self._markings.keep(item.places[0])
            return self._finished(collation, {staff})

    def _check(self, collation: Collation) -> None:
        if any(self._pages.staff(staff.id) != staff for staff in collation.link.written.staves):
            raise InputError("those staves have changed in the meantime: look at them again")

    def _finished(self, old: Collation, staves: set[int]) -> Collation:
        """Confirms those of the staves that lie wholly in the voice, and whose every note is settled."""
        new = self.collate(old.link)
        written = new.link.written
        for span, staff in zip(written.spans, written.staves, strict=True):
            own = [item for item in new.items if any(place.staff == staff.id for place in item.places)]
            sure = {(slot.left, slot.right) for slot in staff.reading.slots if len(slot.choices) == 1}
            agreed = (place for item in own if item.kind is Kind.AGREES for place in item.places)
            if (
                staff.id in staves
                and span == Span(staff.id)
                and not staff.known
                and own
                and not any(item.is_open for item in own)
                and all(place[1:] in sure for place in agreed if place.staff == staff.id)
            ):
                self._editor.confirm(staff.id)
        return self.collate(new.link)


def _with(reading: Reading, staff: int, places: Sequence[Place], tokens: Sequence[str]) -> Reading:
    """With some tokens for certain at some places. A place left over is emptied, and a token is added."""
    for number in range(max(len(places), len(tokens))):
        token = tokens[number] if number < len(tokens) else GAP
        at, left, right = places[min(number, len(places) - 1)]
        slots = [(slot.left, slot.right) for slot in reading.slots]
        if at != staff:
            continue
        if number < len(places) and (left, right) in slots:
            reading = correction.choose(reading, slots.index((left, right)), token)
        else:
            middle = (left + right) // 2 + SPACING * (number >= len(places))
            index = sum(slot.centre < middle for slot in reading.slots)
            reading = correction.insert(reading, index, middle, token)
    return reading
