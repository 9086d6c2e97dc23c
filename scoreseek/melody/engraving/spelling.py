"""Names for pitches and keys. Spellings are places on the line of fifths: F is -1, C is 0, G is 1."""

from dataclasses import dataclass

from scoreseek.melody.model import Key
from scoreseek.notation.pitch import FIFTHS, signature_alterations

_SIGNS = {-2: "♭♭", -1: "♭", 0: "", 1: "♯", 2: "×"}


@dataclass(frozen=True, slots=True)
class Spelling:
    letter: str
    alteration: int  # semitones
    octave: int  # middle C begins octave 4

    @property
    def name(self) -> str:
        return self.letter + _SIGNS[self.alteration]

    @property
    def step(self) -> int:
        """Lines and spaces above middle C."""
        return 7 * (self.octave - 4) + "CDEFGAB".index(self.letter)


def signature(key: Key) -> int:
    """The number of sharps, or minus the number of flats."""
    major_tonic, lowest = (key.tonic + 3, -6) if key.minor else (key.tonic, -5)
    return _place(major_tonic, lowest)


def spell(pitch: int, key: Key) -> Spelling:
    """Chromatic notes take their commonest names: in C major E♭, B♭, F♯, C♯ and G♯, in A minor D♯ for E♭."""
    place = _place(pitch, lowest=signature(key) - (2 if key.minor else 3))
    alteration, letter = divmod(place + 1, 7)
    return Spelling(FIFTHS[letter], alteration, (pitch - alteration) // 12 - 1)


def alteration_in_key(letter: str, key: Key) -> int:
    """What the key signature does to a letter."""
    return signature_alterations(signature(key))[letter]


def key_name(key: Key) -> str:
    return f"{spell(key.tonic, key).name} {'minor' if key.minor else 'major'}"


def _place(pitch: int, lowest: int) -> int:
    """The pitch's place among the twelve fifths that begin at `lowest`."""
    return lowest + (7 * pitch - lowest) % 12
