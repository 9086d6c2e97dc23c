"""A part: what one voice has on the page, with the recogniser's doubt. Columns are those of a strip."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from math import inf
from types import UnionType
from typing import NamedTuple

from scoreseek.manuscript.reading import Reading, Slot
from scoreseek.manuscript.staff import Staff
from scoreseek.notation.symbols import symbol_of
from scoreseek.progress import Piecemeal

SURE = 0.9  # the probability from which a symbol is taken as read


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

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2


@dataclass(frozen=True)
class ReadStaff(Piecemeal):
    """`settled` holds the ranges of columns where the user has decided what stands, or that nothing does."""

    id: int
    geometry: Staff
    reading: Reading | None  # None for a blank staff
    settled: tuple[tuple[float, float], ...] = ()

    def is_settled(self, start: float, end: float | None = None) -> bool:
        """At a column, or anywhere between two."""
        return any(left <= (start if end is None else end) and start <= right for left, right in self.settled)

    def is_decided(self, start: float, end: float) -> bool:
        """Whether the user has dealt with this very place, and not only with the whole staff."""
        return any(-inf < left <= end and start <= right < inf for left, right in self.settled)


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

    @property
    def stretches(self) -> list[tuple[ReadStaff, list[Slot]]]:
        """The slots of each staff in turn."""
        runs = (list(run) for _, run in groupby(self.slots, key=lambda pair: pair[0].id))
        return [(run[0][0], [slot for _, slot in run]) for run in runs]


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


def chance(slot: Slot, kind: type | UnionType) -> float:
    """The probability that a slot holds a symbol of some class."""
    return sum(probability for token, probability in slot.choices if isinstance(symbol_of(token), kind))
