"""Which staves make a voice."""

from collections.abc import Sequence

from scoreseek.manuscript.continuation import runs_on
from scoreseek.manuscript.parts.part import ReadPage, Span


def propose_voices(pages: Sequence[ReadPage]) -> list[tuple[Span, ...]]:
    """Each voice's spans in order. Voices come in the order in which they begin on the pages."""
    voices: list[list[Span]] = []
    for page in pages:
        goes_on = False
        for staff in page.staves:
            if staff.reading:
                voices += [] if goes_on else [[]]
                voices[-1].append(Span(staff.id))
            goes_on = bool(staff.reading and runs_on(staff.reading.best))
    return list(map(tuple, voices))
