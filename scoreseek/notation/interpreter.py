"""From mensural symbols to events: the one place that says what a staff's music is."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from scoreseek.notation.figures import Figure, figures_of
from scoreseek.notation.lengths import lengths
from scoreseek.notation.mensuration import Mensuration, TimeSign, after_signs
from scoreseek.notation.pitch import Pitch
from scoreseek.notation.staff_pitches import Pitches
from scoreseek.notation.symbols import BarLine, NoteSymbol, Rest, Symbol, Value

Timed = NoteSymbol | Rest
Boundary = BarLine | TimeSign  # where a passage ends, and a bar begins

CHANT_NOTE = Fraction(1)  # quarter notes
_NO_TIME = Fraction(0)


class Event(NamedTuple):
    """What one symbol means where it stands. Times are in quarter notes, and a minim is a half note."""

    symbol: Symbol
    onset: Fraction
    length: Fraction  # zero for all but notes and rests
    pitch: Pitch | None  # of a note or a custos
    signature: int  # in force after the symbol
    mensuration: Mensuration
    figure: Figure | None  # a note's or rest's value and colour; None in chant, and for other symbols

    @property
    def sounds(self) -> bool:
        return isinstance(self.symbol, NoteSymbol)


def interpret(symbols: Sequence[Symbol]) -> list[Event]:
    """One event for each symbol of a voice.

    >>> from scoreseek.notation.symbols import symbols_of
    >>> tokens = "clef.C-L1 metersign.O-L3 note.brevis-L1 note.semibrevis-S1 note.brevis-L2"
    >>> [(str(e.pitch), int(e.length)) for e in interpret(symbols_of(tokens.split())) if e.sounds]
    [('C4', 8), ('D4', 4), ('E4', 12)]
    """
    return Interpreter().read(symbols)


class Interpreter:
    """Reads a voice in stretches. Clef, signature and mensuration last from each stretch to the next."""

    def __init__(self) -> None:
        self._pitches = Pitches()
        self._mensuration = Mensuration()
        self._begun = False

    def read(self, symbols: Sequence[Symbol], start: Fraction = _NO_TIME) -> list[Event]:
        """One event for each symbol. No note's length depends on a note outside the stretch."""
        figures = figures_of(symbols)
        pitches = self._pitches.read(symbols)
        events, time = [], start
        for passage in _passages(symbols):
            timed = self._lengths(symbols, passage, figures)
            mensuration = self._mensuration
            for index in passage:
                symbol = symbols[index]
                figure, length = timed.get(index, (None, _NO_TIME))
                if figure is None and isinstance(symbol, Timed):
                    length = CHANT_NOTE
                events.append(Event(symbol, time, length, *pitches[index], mensuration, figure))
                if length is not _NO_TIME:
                    time = _sum(*time.as_integer_ratio(), *length.as_integer_ratio())
        return events

    def _lengths(
        self, symbols: Sequence[Symbol], passage: range, figures: dict[int, Figure]
    ) -> dict[int, tuple[Figure, Fraction]]:
        """Takes up the signs that open a passage, and gives the lengths of its notes and rests."""
        indices = [index for index in passage if index in figures]
        if signs := [sign for sign in symbols[passage.start : passage.stop] if isinstance(sign, TimeSign)]:
            values = [figures[index].value for index in indices]
            self._mensuration = after_signs(self._mensuration, signs, values, not self._begun)
        self._begun |= bool(indices)
        mensuration, own = self._mensuration, tuple(figures[index] for index in indices)
        if mensuration.black_minims:
            own = tuple(f._replace(value=Value.MINIMA, coloured=True) if f.filled_minim else f for f in own)
        found = lengths(own, mensuration, passage.stop < len(symbols))
        if mensuration.proportion != 1:
            found = tuple(length * mensuration.proportion for length in found)
        return dict(zip(indices, zip(own, found, strict=True), strict=True))


@lru_cache(maxsize=8192)
def _sum(top: int, bottom: int, other_top: int, other_bottom: int) -> Fraction:
    """Fractions are slow to add and to hash, and the same sums recur in every voice."""
    return Fraction(top * other_bottom + other_top * bottom, bottom * other_bottom)


def _passages(symbols: Sequence[Symbol]) -> Iterator[range]:
    """A passage begins with the signs that govern it, and ends at a bar line or before the next signs."""
    start, has_notes = 0, False
    for index, symbol in enumerate(symbols):
        if isinstance(symbol, Timed):
            has_notes = True
        elif has_notes and isinstance(symbol, Boundary):
            yield range(start, index)
            start, has_notes = index, False
    yield range(start, len(symbols))
