"""What the voices of a score share, although each was read by itself: their metre and their end."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from scoreseek.counterpoint.signs import without_metre
from scoreseek.manuscript.parts.mending import Mended
from scoreseek.notation.interpreter import Event
from scoreseek.notation.mensuration import Mensuration, TimeSign
from scoreseek.notation.work import Metre

_LONGEST_HOLD = 32  # quarter notes that a last note is held for the others


def with_common_metre(voices: Sequence[Mended]) -> list[Mended]:
    """Until its first change of sign, each voice takes the metre that most have. A 3 is easily lost."""
    openings = [
        next((it.mensuration for it in own.voice.events if it.length), Mensuration()) for own in voices
    ]
    found = []
    for own, opening in zip(voices, openings, strict=True):
        events, votes = own.voice.events, Counter[Metre]()
        for other in openings:
            if other.metre and without_metre(other) == without_metre(opening):
                votes[other.metre] += 3 if other.metre.beats % 3 == 0 else 2
        if votes and (metre := votes.most_common(1)[0][0]) != opening.metre:
            signs = (index for index, it in enumerate(events) if it.onset and isinstance(it.symbol, TimeSign))
            stop, common = next(signs, len(events)), replace(opening, metre=metre)
            first = (
                it._replace(mensuration=common) if it.mensuration == opening else it for it in events[:stop]
            )
            events = (*first, *events[stop:])
        found.append(_with_events(own, events))
    return found


def with_common_end(voices: Sequence[Mended]) -> list[Mended]:
    """A last note lasts until the last voice ends, whatever its value."""
    found = []
    for own in voices:
        events, end = own.voice.events, max(it.end for it in voices if it.end <= own.end + _LONGEST_HOLD)
        for last in [index for index, event in enumerate(events) if event.length][-1:]:
            if events[last].sounds and 4 * events[last].length >= (held := end - events[last].onset):
                later = (event._replace(onset=end) for event in events[last + 1 :])
                events = (*events[:last], events[last]._replace(length=held), *later)
        found.append(_with_events(own, events))
    return found


def _with_events(mended: Mended, events: tuple[Event, ...]) -> Mended:
    return mended._replace(voice=replace(mended.voice, events=events))
