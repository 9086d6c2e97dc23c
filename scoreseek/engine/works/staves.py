"""The project's staves in the form that voices are proposed and scored up from."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import inf

from scoreseek.engine.pages.records import PageStaff
from scoreseek.engine.works.markings import Marking
from scoreseek.manuscript.parts import ReadStaff


def read_staff(staff: PageStaff, markings: Sequence[Marking] = ()) -> ReadStaff:
    kept = ((it.place.left, it.place.right) for it in markings if it.kept and it.place.staff == staff.id)
    # Only searches need the spots, which take much memory.
    reading = replace(staff.reading.in_detail(), spots={}) if staff.reading.best else None
    return ReadStaff(staff.id, staff.geometry, reading, (*_decided(staff), *kept))


def _decided(staff: PageStaff) -> Iterator[tuple[float, float]]:
    """The columns where the user has settled a symbol, or deleted one."""
    if staff.known:
        yield -inf, inf
    elif staff.corrected:
        own, read = staff.corrected.slots, staff.recognised.slots
        for slot in {*own} - {*read}:
            if len(slot.choices) == 1:
                yield slot.left, slot.right
        for slot in {*read} - {*own}:
            if not any(other.left <= slot.centre <= other.right for other in own):
                yield slot.left, slot.right
