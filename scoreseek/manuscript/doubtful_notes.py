"""From the slots of a voice to the notes that are sought, with all the doubt that the recogniser had."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scoreseek.manuscript.reading import Slot
from scoreseek.matching.lines import NO_LENGTH, Line, length_codes
from scoreseek.matching.sought import MOST_NOTES, REACH, Sought
from scoreseek.notation.interpreter import Event, interpret
from scoreseek.notation.symbols import Dot, NoteSymbol, symbol_of, symbols_of
from scoreseek.notation.tokens import GAP

_POSSIBLE = 0.1  # the least probability of a note that the best reading lacks
_TEMPER = 0.7  # a power of the probabilities, since the recogniser is too sure of hands that it has not seen


@dataclass(frozen=True)
class DoubtfulNotes:
    sought: Sought
    places: tuple[int, ...]  # the index of each note's slot
    events: tuple[Event, ...]  # of the best reading, one for each slot


def doubtful_notes(slots: Sequence[Slot], before: Sequence[str] = ()) -> DoubtfulNotes:
    """`before` holds the tokens that lead up to the slots, and give their clef and mensuration."""
    symbols = symbols_of(slot.best for slot in slots if slot.best != GAP)
    read = iter(interpret(symbols_of(before) + symbols)[len(before) :])
    nothing = interpret(symbols_of([GAP]))[0]
    events = tuple(nothing if slot.best == GAP else next(read) for slot in slots)
    notes = [(event.symbol, event.pitch, event.length) for event in events if event.sounds]
    bottom_line = next(
        (pitch.degree - it.step for it, pitch, _ in notes if pitch and isinstance(it, NoteSymbol)), 0
    )

    places, rows = [], []
    for place, (slot, event) in enumerate(zip(slots, events, strict=True)):
        choices = [(it, p) for token, p in slot.choices if isinstance(it := symbol_of(token), NoteSymbol)]
        presence = sum(p for _, p in choices)
        if event.pitch and isinstance(event.symbol, NoteSymbol):
            note, bottom_line, length = (
                event.symbol,
                event.pitch.degree - event.symbol.step,
                float(event.length),
            )
        elif presence >= _POSSIBLE:
            note = choices[0][0]
            length = 4.0 if note.value is None else 2.0 ** (5 - note.value)
        else:
            continue
        pitches, lengths = _spread(note, choices or [(note, 1.0)])
        places.append(place)
        rows.append(
            (
                bottom_line + note.step,
                length,
                pitches,
                _with_dot(lengths, slots[place + 1 : place + 3]),
                presence,
            )
        )
    del places[MOST_NOTES:], rows[MOST_NOTES:]

    degrees, quarters, *doubt = map(np.array, zip(*rows, strict=True)) if rows else np.empty((5, 0))
    codes = length_codes(quarters)
    if 2 * sum(event.figure is None for event in events if event.sounds) > len(notes):
        codes[:] = NO_LENGTH
    line = Line(np.clip(degrees, 0, 127).astype(np.int8), codes, np.zeros(len(rows), np.int16))
    return DoubtfulNotes(Sought(line, *doubt), tuple(places), events)


def _spread(note: NoteSymbol, choices: Sequence[tuple[NoteSymbol, float]]) -> np.ndarray:
    """The probabilities of the pitches around a note's, and of the lengths."""
    spread = np.zeros((2, 2 * REACH + 1))
    for other, probability in choices:
        longer = 0 if note.value is None or other.value is None else 2 * (note.value - other.value)
        for row, difference in enumerate((other.step - note.step, longer)):
            if abs(difference) <= REACH:
                spread[row, REACH + difference] += probability
    spread[:, REACH] += 1e-6
    spread **= _TEMPER
    return spread / spread.sum(axis=1, keepdims=True)


def _with_dot(lengths: np.ndarray, following: Sequence[Slot]) -> np.ndarray:
    """A dot that was read may not be there, and one that was not may be."""
    for slot in following:
        dot = sum(p for token, p in slot.choices if isinstance(symbol_of(token), Dot))
        if isinstance(symbol_of(slot.best), Dot):
            return dot * lengths + (1 - dot) * np.append(lengths[1:], 0)
        lengths = (1 - dot) * lengths + dot * np.append(0, lengths[:-1])
        if slot.best != GAP:
            break
    return lengths
