"""From the events of a voice to its notes and bars."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from scoreseek.notation.interpreter import Boundary, Event
from scoreseek.notation.symbols import BarLine
from scoreseek.notation.work import Measure, Note, Voice


def notes_of(events: Sequence[Event]) -> tuple[Note, ...]:
    """Timed from the first event. A note too far from the staff for any instrument is left out."""
    return tuple(
        Note(event.onset - events[0].onset, event.length, event.pitch.midi, event.pitch)
        for event in events
        if event.sounds and event.pitch and 0 <= event.pitch.midi <= 127
    )


def voice_of(events: Sequence[Event], name: str = "") -> Voice:
    """The events as a voice from time 0. Its bars begin at the written bar lines and changes of metre.

    >>> from scoreseek.notation.interpreter import interpret
    >>> from scoreseek.notation.symbols import symbols_of
    >>> tokens = "clef.G-L2 accidental.flat-L3 metersign.O-L3 note.brevis-L3".split()
    >>> voice = voice_of(interpret(symbols_of(tokens)))
    >>> str(voice.notes[0].spelling), voice.signature, str(voice.measures[0].metre)
    ('B♭4', -1, '3/1')
    """
    sounding = [event for event in events if event.sounds]
    chant = bool(sounding) and all(event.figure is None for event in sounding)
    measures: dict[Fraction, Measure] = {}
    for event in events:
        if not measures or isinstance(event.symbol, Boundary):
            start = event.onset - events[0].onset
            doubled = isinstance(event.symbol, BarLine) and bool(start) and start in measures
            opens = doubled or (isinstance(event.symbol, BarLine) and bool(event.symbol.kind))
            measures[start] = Measure(start, None if chant else event.mensuration.metre, opens)
    signature = sounding[0].signature if sounding else None
    return Voice(name, notes_of(events), tuple(measures.values()), signature=signature, unmeasured=chant)


def retimed(voice: Voice, events: Sequence[Event], others: Sequence[Event]) -> Voice:
    """A voice that was made of some events, at the times that other events give the same symbols."""
    moved = {old.onset: new for old, new in zip(events, others, strict=True) if old.length}
    starts = {onset: new.onset for onset, new in moved.items()}
    starts[events[-1].onset + events[-1].length] = others[-1].onset + others[-1].length
    return replace(
        voice,
        notes=tuple(note.at(moved[note.onset].onset, moved[note.onset].length) for note in voice.notes),
        measures=tuple(
            replace(bar, start=starts[bar.start]) for bar in voice.measures if bar.start in starts
        ),
    )


def pickup(events: Sequence[Event], index: int, since: int = 0) -> Fraction | None:
    """The time from an event to the next bar, counted from the last bar line or sign.

    None if there is no metre, or if that line lies before the event `since` in duple time: over such a
    distance one misread length would shift every bar. The rules of triple time keep count by themselves.
    """
    mensuration = events[index].mensuration
    start = next((at for at in range(index, -1, -1) if isinstance(events[at].symbol, Boundary)), None)
    if mensuration.metre is None or start is None or (start < since and not mensuration.perfect):
        return None
    return (events[start].onset - events[index].onset) % mensuration.metre.length
