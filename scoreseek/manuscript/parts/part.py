"""A part: what one voice has on the page, with the recogniser's doubt. Columns are those of a strip."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import inf
from typing import NamedTuple

from scoreseek.manuscript.reading import Reading, Slot
from scoreseek.manuscript.staff import Staff


@dataclass(frozen=True)
class Span:
    """A staff, by its id, or the symbols whose middles lie between two columns of its strip."""

    staff: int
    left: float = -inf
    right: float = inf


class Place(NamedTuple):
    """Where a symbol stands, or should."""

    staff: int
    left: int
    right: int


@dataclass(frozen=True)
class ReadStaff:
    """`settled` holds the ranges of columns where the user has decided what stands, or that nothing does."""

    id: int
    geometry: Staff
    reading: Reading | None  # None for a blank staff
    settled: tuple[tuple[float, float], ...] = ()

    def is_settled(self, column: float) -> bool:
        return any(left <= column <= right for left, right in self.settled)


@dataclass(frozen=True)
class ReadPage:
    """A page's staves in reading order, blank ones too. Its place in its book is only a hint."""

    staves: tuple[ReadStaff, ...]
    book: int = 0
    place: int = 0


@dataclass(frozen=True)
class Part:
    """The slots of one voice in order, each with its staff."""

    slots: tuple[tuple[ReadStaff, Slot], ...]


def part_of(spans: Sequence[Span], staves: Mapping[int, ReadStaff]) -> Part:
    """The part that some spans hold, one after another. `staves` are by their ids."""
    return Part(
        tuple(
            (staff, slot)
            for span in spans
            if (staff := staves[span.staff]).reading
            for slot in staff.reading.slots
            if span.left <= slot.centre < span.right
        )
    )
