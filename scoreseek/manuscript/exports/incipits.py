"""The opening of a voice in Plaine & Easie code, version 1, in the four fields that RISM gives it."""

from collections.abc import Sequence
from typing import NamedTuple

from scoreseek.notation.interpreter import Event
from scoreseek.notation.pitch import FIFTHS, signature_alterations
from scoreseek.notation.symbols import Clef, Digit, Dot, MensurationSign, Rest

NOTES = 14
_VALUES = "00912486"  # the code has no maxima
_NEUME = "7."
_ACCIDENTALS = {-1: "b", 0: "n", 1: "x"}


class Incipit(NamedTuple):
    clef: str = ""
    key_signature: str = ""
    time_signature: str = ""
    notes: str = ""

    def __str__(self) -> str:
        fields = (sign + field for sign, field in zip("%$@", self, strict=False) if field)
        return f"{''.join(fields)} {self.notes}".strip()


def incipit_of(events: Sequence[Event]) -> Incipit:
    """Values are those written, as RISM asks for mensural music.

    >>> from scoreseek.notation.interpreter import interpret
    >>> from scoreseek.notation.symbols import symbols_of
    >>> tokens = "clef.C-L3 metersign.C/-L3 note.brevis-L3 rest.minima-L3 note.minima-S2"
    >>> str(incipit_of(interpret(symbols_of(tokens.split()))))
    "%C+3@c/ '9C2-,B"
    """
    sounding = [at for at, event in enumerate(events) if event.sounds][:NOTES]
    if not sounding:
        return Incipit()
    head, sharps = [event.symbol for event in events[: sounding[0]]], events[sounding[0]].signature
    clefs = (f"{it.letter}+{it.step // 2 + 1}" for it in head if isinstance(it, Clef))
    signs = [
        it.letter.lower() + "." * it.dot + "/" * it.stroke for it in head if isinstance(it, MensurationSign)
    ]
    digits = sorted((it for it in head if isinstance(it, Digit)), key=lambda digit: -digit.step)
    key = "x" + FIFTHS[:sharps] if sharps > 0 else "b" + FIFTHS[::-1][:-sharps] if sharps else ""
    time = "".join(signs[-1:]) + "/".join(str(digit.number) for digit in digits[:2])
    return Incipit(next(clefs, ""), key, time, _notes(events[: sounding[-1] + 2], sounding[-1], sharps))


def _notes(events: Sequence[Event], last: int, sharps: int) -> str:
    """An octave or a value is written only where it changes. With no bar lines, so is an accidental."""
    code, octave, value, usual = [], "", "", signature_alterations(sharps)
    standing: dict[int, int] = {}
    for at, event in enumerate(events[: last + 1]):
        if not (event.sounds or isinstance(event.symbol, Rest)):
            continue
        dotted = any(isinstance(after.symbol, Dot) for after in events[at + 1 : at + 2])
        own_value = _VALUES[event.figure.value] + "." * dotted if event.figure else _NEUME
        own_octave, name = octave, "-"
        if pitch := event.pitch:
            own_octave = "'" * (pitch.octave - 3) + "," * (4 - pitch.octave)
            changed = pitch.alteration != standing.get(pitch.degree, usual[pitch.letter])
            name = _ACCIDENTALS.get(pitch.alteration, "") * changed + pitch.letter
            standing[pitch.degree] = pitch.alteration
        code += [own_octave * (own_octave != octave), own_value * (own_value != value), name]
        octave, value = own_octave, own_value
    return "".join(code)
