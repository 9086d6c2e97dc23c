"""The pitches of mensural notes: clefs, signatures and accidentals."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from scoreseek.notation.pitch import FIFTHS, LETTERS, Pitch, signature_alterations
from scoreseek.notation.symbols import Accidental, Clef, Custos, NoteSymbol, Other, Rest, Signature, Symbol

ASSUMED_CLEF = Clef("C", 4)  # for music that has none at all
_FLATS = FIFTHS[::-1]

Integers = NDArray[np.integer]


def bottom_lines(places: Integers, clefs: Integers, their_lines: Integers, starts: Integers) -> Integers:
    """The degree of the bottom line at some places in a row of melodies, which begin at `starts`.

    `clefs` are the places of the clefs. Each holds until the next, within its melody. Notes before a melody's
    first clef take that one, since their own was most likely lost.
    """
    melodies, of_clefs = (np.searchsorted(starts, at, side="right") for at in (places, clefs))
    of_clefs, lines = np.append(of_clefs, -1), np.append(their_lines, ASSUMED_CLEF.bottom_line)
    last = np.searchsorted(clefs, places, side="right") - 1
    last += of_clefs[last] != melodies
    return lines[np.where(of_clefs[last] == melodies, last, -1)]


def note_degrees(symbols: Sequence[Symbol]) -> dict[int, int]:
    """The degree of each note of one melody, by its index."""
    pitches = enumerate(zip(symbols, Pitches().read(symbols), strict=True))
    return {
        index: pitch.degree for index, (it, (pitch, _)) in pitches if pitch and isinstance(it, NoteSymbol)
    }


class Pitches:
    """Follows the clef and the accidentals along a voice."""

    def __init__(self) -> None:
        self._clef: Clef | None = None
        self._signature: dict[str, int] = {}  # alterations by letter
        self._former: dict[str, int] | None = None  # the signature under the clef before
        self._sharps = 0
        self._at_clef = True
        self._accidentals: dict[int, int] = {}  # by step, of those that wait for their note
        self._held: tuple[int, int] | None = None  # the step and accidental of the note before

    def read(self, symbols: Sequence[Symbol]) -> list[tuple[Pitch | None, int]]:
        """Each symbol's pitch, if it has one, and the signature after it."""
        clefs = {-1: self._clef} if self._clef else {}
        clefs |= {index: symbol for index, symbol in enumerate(symbols) if isinstance(symbol, Clef)}
        their_lines = np.array([clef.bottom_line for clef in clefs.values()], int)
        lines = bottom_lines(np.arange(len(symbols)), np.array([*clefs], int), their_lines, np.array([], int))
        found: list[tuple[Pitch | None, int]] = []
        for index, (symbol, bottom_line) in enumerate(zip(symbols, lines.tolist(), strict=True)):
            pitch = None
            if isinstance(symbol, NoteSymbol):
                pitch, self._at_clef = self._note(symbol, bottom_line), False
            elif isinstance(symbol, Rest):
                self._at_clef = False
            elif isinstance(symbol, Clef):
                self._former = self._former if self._at_clef else self._signature
                self._clef, self._at_clef, self._accidentals, self._held = symbol, True, {}, None
                self._sign({})
            elif isinstance(symbol, Signature):
                self._at_clef = False
                self._sign(signature_alterations(symbol.sharps))
            elif isinstance(symbol, Accidental):
                self._accidental(symbol, bottom_line, symbols[index + 1 : index + 9])
            elif isinstance(symbol, Custos):
                pitch = Pitch(bottom_line + symbol.step)
            found.append((pitch, self._sharps))
        return found

    def _note(self, note: NoteSymbol, bottom_line: int) -> Pitch:
        """An accidental that stands on the staff lasts while its note is repeated."""
        held = self._held[1] if self._held and self._held[0] == note.step else None
        standing = self._accidentals.pop(note.step, held)
        self._held = None if standing is None else (note.step, standing)
        return inflected(note, bottom_line, standing, self._signature)

    def _accidental(self, sign: Accidental, bottom_line: int, following: Sequence[Symbol]) -> None:
        ahead = [symbol for symbol in following if not isinstance(symbol, Other)][:2]
        note = next((symbol for symbol in ahead if isinstance(symbol, NoteSymbol)), None)
        on_note = bool(ahead) and ahead[0] is note and note.step == sign.step
        letter = LETTERS[(bottom_line + sign.step) % 7]
        if self._at_clef and sign.alteration < 0 and (letter in "BE" or not on_note):
            self._opening_flat(letter, ahead[0] if ahead else None, bottom_line)
        elif self._at_clef and sign.alteration > 0 and letter in FIFTHS[: self._sharps + 1] and not on_note:
            self._sign(self._signature | {letter: 1})
        elif sign.alteration < 0 and letter in "BE":  # it may stand well ahead of its note
            self._accidentals[sign.step] = sign.alteration
        elif note:  # scribes often put it above or below its note
            self._accidentals[note.step] = sign.alteration

    def _opening_flat(self, letter: str, first: Symbol | None, bottom_line: int) -> None:
        """It joins the signature, unless it is new to the voice and its note follows at once."""
        if letter in "AC" and not self._signature.get("E"):  # no signature has them before E♭
            letter = "B"
        is_new = self._former is not None and not (self._former | self._signature).get(letter)
        if is_new and isinstance(first, NoteSymbol) and LETTERS[(bottom_line + first.step) % 7] == letter:
            self._accidentals[first.step] = -1
        else:
            is_flat = letter in "BEA" or (letter == "D" and self._signature.get("A"))
            self._sign(self._signature | {letter: -1 if is_flat else 0})

    def _sign(self, alterations: dict[str, int]) -> None:
        """The count of a signature is that of its accidentals that come in the usual order."""
        flats = next((n for n, letter in enumerate(_FLATS) if alterations.get(letter, 0) >= 0), 7)
        sharps = next((n for n, letter in enumerate(FIFTHS) if alterations.get(letter, 0) <= 0), 7)
        self._signature, self._sharps = alterations, sharps - flats


def inflected(
    note: NoteSymbol, bottom_line: int, standing: int | None, signature: Mapping[str, int]
) -> Pitch:
    """A note's pitch, given the accidental that stands before it, if any, and the signature by letter.

    The signs say "mi" and "fa": a sharp on B or E, or a flat on C or F, only asks for the natural note,
    and so does either sign against the signature. An encoding's double sharp is the old sign's shape, and
    means one semitone.
    """
    degree = bottom_line + note.step
    if note.alteration is not None:
        return Pitch(degree, note.alteration)
    letter, written = LETTERS[degree % 7], standing if note.accidental is None else note.accidental
    usual = signature.get(letter, 0)
    if written is None:
        return Pitch(degree, usual)
    natural = written * usual < 0 or letter in ("BE" if written > 0 else "CF")
    return Pitch(degree, 0 if natural else max(-1, min(written, 1)))
