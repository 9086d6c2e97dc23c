"""Scoring up: the reading of some parts in which they sound together."""

from collections.abc import Sequence

from scoreseek.counterpoint.reading import read_together
from scoreseek.manuscript.parts.agreement import with_common_end, with_common_metre
from scoreseek.manuscript.parts.clashes import clashes_of
from scoreseek.manuscript.parts.draft import Draft
from scoreseek.manuscript.parts.mending import as_read, mended
from scoreseek.manuscript.parts.part import Part
from scoreseek.manuscript.parts.score import Score, ScoredVoice
from scoreseek.manuscript.parts.slips import doubts_of
from scoreseek.manuscript.parts.trials import clefs_together
from scoreseek.notation.symbols import Clef

_WIDTH_AGAIN = 200  # hypotheses, where the changes of an earlier score lead the way


def score_up(parts: Sequence[Part], earlier: Score | None = None) -> Score:
    """The parts of a work as a score. Chant, and a part with no notes, are left as they were read.

    `earlier` is the score of the same parts before a correction, which makes the search quicker.
    """
    drafts = {number: draft for number, part in enumerate(parts) if (draft := Draft(part)).is_mensural}
    if not drafts:
        return Score(tuple(map(as_read, parts)))
    again = earlier if earlier and _is_of(parts, earlier) else None
    if again:
        clefs = [_clef_in(again.voices[number], draft) for number, draft in drafts.items()]
    else:
        clefs = clefs_together([*drafts.values()])
    entries = list(map(Draft.entries_under, drafts.values(), clefs))
    made = [[it for it in again.changes if it.voice == number] if again else [] for number in drafts]
    doubts, tokens = zip(*map(doubts_of, entries, made), strict=True)
    joint = read_together(doubts, [_WIDTH_AGAIN]) if again else read_together(doubts)
    found = list(map(mended, drafts, entries, tokens, joint.voices))
    found = with_common_end(with_common_metre(found))
    voices = {each.number: each.voice for each in found}
    return Score(
        tuple(voices.get(number) or as_read(part) for number, part in enumerate(parts)),
        tuple(sorted((change for each in found for change in each.changes), key=lambda change: change.onset)),
        clashes_of(found),
    )


def _is_of(parts: Sequence[Part], score: Score) -> bool:
    """Whether a score was made of the same staves."""
    ours = [{staff.id for staff, slot in part.slots if slot.best} for part in parts]
    return ours == [{place.staff for place in voice.places} for voice in score.voices]


def _clef_in(voice: ScoredVoice, draft: Draft) -> Clef:
    """The commonest clef of an earlier reading, unless the user has ruled it out."""
    clefs = [event.symbol for event in voice.events if isinstance(event.symbol, Clef)]
    return max(
        (clef for clef in clefs if clef in draft.clefs.doubts), key=clefs.count, default=draft.clefs.commonest
    )
