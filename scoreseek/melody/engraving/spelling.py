"""Names for a melody's pitches and key: the written ones where it has them, else those usual in its key."""

from scoreseek.melody.model import Melody
from scoreseek.notation.pitch import Pitch, place_in_fifths
from scoreseek.notation.work import Key, Note


def signature(key: Key) -> int:
    """The number of sharps, or minus the number of flats."""
    major_tonic, lowest = (key.tonic + 3, -6) if key.minor else (key.tonic, -5)
    return place_in_fifths(major_tonic, lowest)


def signature_of(melody: Melody) -> int:
    """The signature of a MIDI file, which spells no note, may be only a default."""
    is_written = melody.signature is not None and any(note.spelling for note in melody.notes[:1])
    return max(-7, min(melody.signature or 0, 7)) if is_written else signature(melody.key)


def spell(pitch: int, key: Key) -> Pitch:
    """A MIDI number's commonest name in a key."""
    return Pitch.spelled(pitch, signature(key), key.minor)


def spelling_of(note: Note, key: Key) -> Pitch:
    return note.spelling or spell(note.pitch, key)


def key_name(key: Key) -> str:
    return f"{spell(key.tonic, key).name} {'minor' if key.minor else 'major'}"
