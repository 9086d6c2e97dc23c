"""Spelled pitches and key signatures.

A *degree* counts letter names upwards from C0, so middle C is 28. A key signature is a number of sharps,
negative for flats.
"""

from functools import lru_cache
from typing import NamedTuple

LETTERS = "CDEFGAB"
FIFTHS = "FCGDAEB"  # the order of a signature's sharps
_SEMITONES = (0, 2, 4, 5, 7, 9, 11)


class Pitch(NamedTuple):
    """A pitch as it is written, so that B♭ is not A♯.

    >>> pitch = Pitch.of("B", 3, -1)
    >>> str(pitch), pitch.midi, pitch.degree
    ('B♭3', 58, 27)
    """

    degree: int
    alteration: int = 0  # semitones

    @staticmethod
    @lru_cache(maxsize=1024)
    def of(letter: str, octave: int, alteration: int = 0) -> "Pitch":
        """The letter may be in either case. Middle C begins octave 4."""
        return Pitch(7 * octave + LETTERS.index(letter.upper()), alteration)

    @staticmethod
    @lru_cache(maxsize=4096)
    def spelled(midi: int, sharps: int = 0, minor: bool = False) -> "Pitch":
        """The commonest name of a MIDI number under a signature.

        In C major the black keys are E♭, B♭, F♯, C♯ and G♯. A minor has D♯ for E♭.
        """
        alteration, place = divmod(place_in_fifths(midi, sharps - (2 if minor else 3)) + 1, 7)
        return Pitch.of(FIFTHS[place], (midi - alteration) // 12 - 1, alteration)

    @property
    def letter(self) -> str:
        return LETTERS[self.degree % 7]

    @property
    def octave(self) -> int:
        return self.degree // 7

    @property
    def midi(self) -> int:
        octave, letter = divmod(self.degree, 7)
        return 12 * (octave + 1) + _SEMITONES[letter] + self.alteration

    @property
    def name(self) -> str:
        """Without the octave, such as "F♯"."""
        doubles, single = divmod(max(self.alteration, 0), 2)
        return self.letter + "♭" * -self.alteration + "♯" * single + "×" * doubles

    def transposed(self, degrees: int, semitones: int) -> "Pitch":
        """Up by an interval: a major third is 2 degrees and 4 semitones."""
        degree = self.degree + degrees
        return Pitch(degree, self.midi + semitones - Pitch(degree).midi)

    def __str__(self) -> str:
        return f"{self.name}{self.octave}"


def place_in_fifths(midi: int, lowest: int) -> int:
    """A pitch's place among the twelve fifths that begin at `lowest`, where F is -1, C is 0 and G is 1."""
    return lowest + (7 * midi - lowest) % 12


def signature_alterations(sharps: int) -> dict[str, int]:
    """How many semitones a key signature adds to each letter."""
    return {letter: (sharps - place + 6) // 7 for place, letter in enumerate(FIFTHS)}
