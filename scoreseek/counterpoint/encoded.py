"""The lengths of encoded mensural parts, where the rules leave a choice that the other voices can make."""

from collections.abc import Sequence

from scoreseek.counterpoint.doubts import Doubt
from scoreseek.counterpoint.harmony import line_of, mean_score
from scoreseek.counterpoint.reading import read_together
from scoreseek.counterpoint.signs import opening_signs
from scoreseek.notation.interpreter import Event

_MOST_VOICES = 16
_POOREST = -0.1  # nats a meeting; parts that fit no better are not a score, or have a canon to resolve


def scored_up(voices: Sequence[Sequence[Event]]) -> Sequence[Sequence[Event]]:
    """The same events, at the times at which the voices fit best. No symbol is changed."""
    figures = [event.figure for events in voices for event in events if event.figure]
    signed = all(map(opening_signs, voices))
    triple = any(event.mensuration.perfect for events in voices for event in events)
    if not 1 < len(voices) <= _MOST_VOICES or all(it.stated for it in figures) or (signed and not triple):
        return voices
    joint = read_together(
        [[Doubt.certain(event.symbol) for event in events] for events in voices], hold_bars=False
    )
    found = [
        [
            event._replace(onset=it.onset, length=it.length)
            for event, it in zip(events, (it for it in taken if it.choice is not None), strict=True)
        ]
        for events, taken in zip(voices, joint.voices, strict=True)
    ]
    return found if mean_score(list(map(line_of, found))) > _POOREST else voices
