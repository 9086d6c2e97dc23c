"""Scoring up: the reading of some parts in which they sound together."""

from collections.abc import Sequence

from scoreseek.counterpoint.reading import WIDTH, read_together
from scoreseek.manuscript.parts.choices import doubts_of
from scoreseek.manuscript.parts.clashes import clashes_of
from scoreseek.manuscript.parts.draft import Draft, entries_together
from scoreseek.manuscript.parts.mending import as_read, mended, with_common_end, with_common_metre
from scoreseek.manuscript.parts.part import Part
from scoreseek.manuscript.parts.score import Score


def score_up(parts: Sequence[Part], earlier: Score | None = None, width: int = WIDTH) -> Score:
    """The parts of a work as a score. Chant, and a part with no notes, are left as they were read."""
    drafts = {number: draft for number, part in enumerate(parts) if (draft := Draft(part)).is_mensural}
    entries = entries_together([*drafts.values()])
    asked = list(map(doubts_of, entries))
    readings = read_together([doubts for doubts, _ in asked], width).voices if asked else []
    found = [
        mended(number, own, tokens, taken)
        for number, own, (_, tokens), taken in zip(drafts, entries, asked, readings, strict=True)
    ]
    voices = dict(
        zip(drafts, with_common_end(with_common_metre([voice for voice, _, _ in found])), strict=True)
    )
    changes = sorted((change for _, own, _ in found for change in own), key=lambda change: change.onset)
    clashes = clashes_of(voices, [clash for _, _, own in found for clash in own])
    return Score(
        tuple(voices.get(number) or as_read(part) for number, part in enumerate(parts)),
        tuple(changes),
        clashes,
    )
