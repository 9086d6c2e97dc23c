"""What the readers of notated formats share: pitch spelling, signatures, and collecting a part."""

import re
from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction

from scoreseek.errors import InputError
from scoreseek.melody.model import Key, Metre, Note
from scoreseek.notation.work import DEFAULT_TEMPO, Measure, Voice, Work, check_size

SEMITONES = {"C": 0, "D": 2, "E": 4, "F": 5, "G": 7, "A": 9, "B": 11}
FIFTHS = "FCGDAEB"
Place = tuple[str, int]  # on the staff, as a step and an octave
# What each mode adds to the signature of the major key on the same tonic.
MODE_SHARPS = {"lyd": 1, "maj": 0, "ion": 0, "mix": -1, "dor": -2, "min": -3, "aeo": -3, "phr": -4, "loc": -5}
FINEST_DIVISION = 10**12  # of a quarter note; beyond it, exact arithmetic on nested tuplets grows slow


def midi_pitch(step: str, octave: int, alteration: int = 0) -> int:
    """The MIDI number of a spelt pitch. Middle C is ("C", 4)."""
    return 12 * (octave + 1) + SEMITONES[step.upper()] + alteration


def signature_alterations(sharps: int) -> dict[str, int]:
    """How many semitones a key signature adds to each step."""
    return {step: (sharps - place + 6) // 7 for place, step in enumerate(FIFTHS)}


def transposed_signature(sharps: int, semitones: int) -> int:
    return (sharps + 7 * semitones + 5) % 12 - 5 if semitones else sharps


def mensural_alteration(written: int | None, in_signature: int) -> int:
    """What a written accidental, or none, does in mensural notation.

    A sharp on a step that the signature flattens only cancels the flat. Encodings write a double sharp for
    the old sign's shape, and mean one semitone.
    """
    if written is None:
        return in_signature
    return 0 if written > 0 > in_signature else max(-1, min(written, 1))


def modal_key(sharps: int, mode: str) -> Key | None:
    """The key of a signature in a named mode. Modes with a minor third count as minor."""
    offset = MODE_SHARPS.get(mode.strip().lower()[:3])
    return None if offset is None else Key(7 * (sharps - offset) % 12, offset < -1)


def metre_of(beats: int, unit: int) -> Metre | None:
    """The metre of a time signature, or None for one that bars cannot be drawn in."""
    return Metre(beats, unit) if 1 <= beats <= 64 and unit in (1, 2, 4, 8, 16, 32, 64) else None


def summed(beats: str) -> int:
    """The top of a time signature, which may be a sum such as 3+2."""
    return sum(map(int, re.findall(r"\d+", beats)))


def dotted(duration: Fraction, dots: int) -> Fraction:
    return duration * (2 - Fraction(1, 2 ** min(dots, 8))) if dots else duration


class PartWriter:
    """Collects the notes, bar lines and signatures of one part, joining ties as they come."""

    def __init__(self, name: str = "") -> None:
        self.name = name
        self.key: Key | None = None
        self.signature: int | None = None
        self.notes: list[Note] = []
        self.measures = [Measure(Fraction(0), None)]
        self.grace_notes = 0
        self.warnings: list[str] = []
        self._tied: dict[tuple[int, Fraction], int] = {}  # (pitch, end) -> index of the note to continue

    def add(self, onset: Fraction, duration: Fraction, pitch: int, tied: bool = False) -> None:
        """Add a note. `tied` says that it is tied to a note of its pitch that starts as it ends."""
        if not 0 <= pitch <= 127:
            raise InputError("a note lies outside the range of any instrument")
        if onset < 0 or duration < 0:
            raise InputError("a note or rest has a negative length")
        if onset.denominator > FINEST_DIVISION:
            raise InputError("its tuplets divide the beat too finely")
        if not duration:
            self.grace_notes += 1
            return
        index = self._tied.pop((pitch, onset), None) if self._tied else None
        if index is not None:
            self.notes[index] = replace(self.notes[index], duration=self.notes[index].duration + duration)
        else:
            index = len(self.notes)
            self.notes.append(Note(onset, duration, pitch))
            check_size(index + 1, 0)
        if tied:
            self._tied[pitch, onset + duration] = index

    def bar_line(self, time: Fraction, opens_section: bool = False) -> None:
        last = self.measures[-1]
        if time > last.start:
            check_size(0, time)
            self.measures.append(Measure(time, last.metre, opens_section))
        elif opens_section:
            self.measures[-1] = replace(last, opens_section=True)

    def set_metre(self, time: Fraction, metre: Metre | None) -> None:
        if metre != self.measures[-1].metre:
            self.bar_line(time)
            self.measures[-1] = replace(self.measures[-1], metre=metre)

    def set_key(self, signature: int | None = None, key: Key | None = None) -> None:
        """Record the opening key. A melody has one tonic, so later changes only affect spelling."""
        if not self.notes:
            self.signature = self.signature if signature is None else signature
            self.key = key or self.key

    def part(self) -> Voice:
        notes = tuple(sorted(self.notes, key=lambda note: (note.onset, note.pitch)))
        return Voice(self.name, notes, tuple(self.measures), self.key, self.signature)


def written_piece(title: str, writers: Iterable[PartWriter], tempo: float | None = None) -> Work:
    """The piece made of the parts that have notes, top part first."""
    sounding = [writer for writer in writers if writer.notes]
    remarks = list(dict.fromkeys(warning for writer in sounding for warning in writer.warnings))
    if graces := sum(writer.grace_notes for writer in sounding):
        remarks.append(f"Grace notes left out: {graces}.")
    parts = tuple(writer.part() for writer in sounding)
    return Work(" ".join(title.split()), parts, usable_tempo(tempo), warnings=tuple(remarks))


def usable_tempo(tempo: float | None) -> float:
    return float(tempo) if tempo and 10 <= tempo <= 1000 else DEFAULT_TEMPO
