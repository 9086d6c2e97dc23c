"""What the readers of mensural encodings share: gathering a voice's symbols for the interpreter."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

from scoreseek.melody.files.writer import VoiceWriter
from scoreseek.notation.interpreter import Interpreter
from scoreseek.notation.pitch import Pitch, signature_alterations
from scoreseek.notation.staff_pitches import inflected
from scoreseek.notation.symbols import Dot, Ink, NoteSymbol, Rest, Stated, Symbol, Value
from scoreseek.notation.work import check_size


class MensuralVoice:
    """Symbols wait here, since a note's length depends on the notes after it."""

    def __init__(self, lengths_stated: bool = False) -> None:
        self._lengths_stated = lengths_stated  # so a note that states nothing has its plain length
        self._interpreter = Interpreter()
        self._symbols: list[Symbol] = []
        self._chords: dict[int, Sequence[NoteSymbol]] = {}  # the further notes, by the first's index
        self._syllables: dict[int, str] = {}
        self._latest = -1  # the index of the latest note or rest

    @property
    def waiting(self) -> bool:
        """Whether a note or a rest is yet to be written."""
        return self._latest >= 0

    def add(self, *symbols: Symbol) -> None:
        self._symbols += symbols

    def add_timed(self, first: NoteSymbol | Rest, *others: NoteSymbol) -> None:
        """A rest, a note, or the notes of a chord."""
        self._latest = len(self._symbols)
        self._symbols.append(first)
        if others:
            self._chords[self._latest] = others
        check_size(self._latest // 4, 0)

    def sing(self, syllable: str) -> None:
        self._syllables[self._latest] = syllable

    def write(
        self, writer: VoiceWriter, time: Fraction, sounding: Callable[[Pitch], Pitch] = lambda pitch: pitch
    ) -> Fraction:
        """Write what waits, from `time` on. Returns its end."""
        if not self.waiting:
            return time
        symbols = _with_plain_lengths(self._symbols) if self._lengths_stated else self._symbols
        events = self._interpreter.read(symbols, time)
        if not self._lengths_stated:
            writer.events += events
        for index, event in enumerate(events):
            if isinstance(event.symbol, NoteSymbol) and event.pitch:
                if writer.signature is None:
                    writer.set_key(event.signature or None)
                bottom_line = event.pitch.degree - event.symbol.step
                chord = (_pitch(note, bottom_line, event.signature) for note in self._chords.get(index, ()))
                for pitch in (event.pitch, *chord):
                    writer.add(event.onset, event.length, sounding(pitch))
                writer.sing(event.onset, self._syllables.get(index, ""))
        self._symbols, self._chords, self._syllables, self._latest = [], {}, {}, -1
        return events[-1].onset + events[-1].length


def _pitch(note: NoteSymbol, bottom_line: int, sharps: int) -> Pitch:
    return inflected(note, bottom_line, None, signature_alterations(sharps))


def _with_plain_lengths(symbols: Sequence[Symbol]) -> list[Symbol]:
    """Leaves nothing to infer. A dot of no stated kind lengthens its note only if a shorter one follows."""
    settled = list(symbols)
    timed = [(index, symbol) for index, symbol in enumerate(symbols) if isinstance(symbol, NoteSymbol | Rest)]
    for (index, symbol), (stop, following) in pairwise([*timed, (len(symbols), Rest(0, Value.MAXIMA))]):
        if symbol.stated:
            continue
        if dots := [dot for dot in symbols[index:stop] if isinstance(dot, Dot)]:
            before_shorter = (following.value or 0) > (symbol.value or 0)
            lengthens = before_shorter if dots[-1].divides is None else not dots[-1].divides
        coloured = isinstance(symbol, NoteSymbol) and symbol.ink == Ink.COLOURED
        division = 3 if dots and lengthens else 2 if coloured else None
        settled[index] = replace(symbol, stated=Stated(division))
    return settled
