"""A part as it reads by itself, before the other voices have a say."""

from functools import cached_property

import numpy as np

from scoreseek.counterpoint.fit import Profile, fit
from scoreseek.counterpoint.harmony import Line, line_of
from scoreseek.manuscript.parts.clefs import Clefs, clefs_of
from scoreseek.manuscript.parts.entries import Entry, entries_of
from scoreseek.manuscript.parts.part import Part
from scoreseek.notation.figures import is_chant
from scoreseek.notation.interpreter import interpret
from scoreseek.notation.mensuration import TimeSign
from scoreseek.notation.symbols import Clef, NoteSymbol, symbol_of, symbols_of
from scoreseek.notation.tokens import GAP
from scoreseek.progress import Piecemeal

_OPENING_DOUBT = 0.3  # rests beside the clef and the sign are often lost


class Draft(Piecemeal):
    def __init__(self, part: Part) -> None:
        self.stretches = part.stretches
        written = symbols_of(slot.best for _, slot in part.slots if slot.best != GAP)
        self.is_mensural = any(isinstance(symbol, NoteSymbol) for symbol in written) and not is_chant(written)

    @cached_property
    def clefs(self) -> Clefs:
        return clefs_of(self.stretches)

    @cached_property
    def entries(self) -> list[Entry]:
        return entries_of(self.stretches, self.clefs.staves)

    def entries_under(self, clef: Clef) -> list[Entry]:
        """With another clef in place of the commonest."""
        same = clef == self.clefs.commonest
        return self.entries if same else entries_of(self.stretches, self.clefs.with_commonest(clef))

    @cached_property
    def lines(self) -> list[Line]:
        """Under its signs, and then without them if that differs, since signs are often misread."""
        symbols = symbols_of(token for entry in self.entries if (token := entry.cheapest) != GAP)
        events = interpret(symbols)
        if all(not event.mensuration.perfect and event.mensuration.proportion == 1 for event in events):
            return [line_of(events)]
        return [line_of(events), line_of(interpret([it for it in symbols if not isinstance(it, TimeSign)]))]

    @cached_property
    def profiles(self) -> list[Profile]:
        notes = [isinstance(symbol_of(entry.cheapest), NoteSymbol) for entry in self.entries]
        doubts = np.bincount(np.cumsum(notes), [entry.doubt for entry in self.entries])[:-1].astype(float)
        doubts[:1] += _OPENING_DOUBT
        return [Profile.of(line, doubts) for line in self.lines]

    def shift(self, clef: Clef) -> int:
        """The degrees by which another clef raises the part."""
        return clef.bottom_line - self.clefs.commonest.bottom_line

    def fit(self, other: "Draft", shift: int = 0) -> float:
        """In nats, with this part raised by some degrees."""
        plain = fit(self.profiles[-1], other.profiles[-1], shift)
        if len(self.profiles) == len(other.profiles) == 1:
            return plain
        return max(plain, fit(self.profiles[0], other.profiles[0], shift))
