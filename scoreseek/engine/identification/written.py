"""A voice or a passage as the pages have it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from scoreseek.engine.pages.records import PageStaff
from scoreseek.manuscript.doubtful_notes import DoubtfulNotes, doubtful_notes
from scoreseek.manuscript.parts import Place, Span
from scoreseek.manuscript.reading import Slot
from scoreseek.matching.lines import Line


@dataclass(frozen=True)
class Written:
    """It equals another only while its staves' readings are the same."""

    spans: tuple[Span, ...]
    staves: tuple[PageStaff, ...]  # one for each span

    @classmethod
    def of(cls, spans: Sequence[Span], staves: Mapping[int, PageStaff]) -> "Written":
        present = tuple(span for span in spans if span.staff in staves)
        return cls(present, tuple(staves[span.staff] for span in present))

    @cached_property
    def slots(self) -> list[tuple[Place, Slot]]:
        return [
            (Place(staff.id, slot.left, slot.right), slot)
            for span, staff in zip(self.spans, self.staves, strict=True)
            for slot in staff.reading.slots
            if span.left <= slot.centre < span.right
        ]

    @cached_property
    def notes(self) -> DoubtfulNotes:
        earlier = self.staves[0].reading.symbols if self.staves else []
        before = [slot.best for slot in earlier if slot.centre < self.spans[0].left]
        return doubtful_notes([slot for _, slot in self.slots], before)

    @cached_property
    def line(self) -> Line:
        """The notes of the best reading."""
        line, read = self.notes.sought.line, [self.notes.events[at].sounds for at in self.notes.places]
        return Line(line.degrees[read], line.lengths[read], line.bars[read]) if read else line
