"""Volpiano, the text form of chant in the Cantus databases: a letter a note, and hyphens for spacing."""

import re
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache

from scoreseek.notation.pitch import Pitch
from scoreseek.notation.work import Measure, Note, Voice, Work
from scoreseek.text import one_line

OPENING = re.compile(r"\s*[12]-")  # a clef
_LOWEST = Pitch.of("F", 3).degree
# Capitals and brackets are the liquescent forms.
_DEGREES = {
    letter: degree
    for letters in ("89abcdefghjklmnopqrs", "()ABCDEFGHJKLMNOPQRS")
    for degree, letter in enumerate(letters, _LOWEST)
}
_FLATS = {sign: _DEGREES[letter] for sign, letter in zip("ywixz", "bejmq", strict=True)}
_MOST_SYLLABLES = 255  # a record with no spacing of words is all one
_ONE = Fraction(1)


def split_chants(text: str) -> Iterator[tuple[str, str]]:
    """A chant to a line, each with its title: the line of words before it, if there is one."""
    title = ""
    for line in filter(None, map(one_line, text.splitlines())):
        if OPENING.match(line) or ("--" in line and " " not in line):
            yield title, line
            line = ""
        title = line


def read_volpiano(text: str, title: str = "") -> Work:
    """Every note is a quarter note. A flat lasts to the end of its word, unless a natural comes first.

    >>> [str(note.spelling) for note in read_volpiano("1---f--gh-ij---j---4").voices[0].notes]
    ['F4', 'G4', 'A4', 'B♭4', 'B4']
    """
    notes: list[Note] = []
    word_lengths = []
    measures = {0: Measure(Fraction(0), None)}
    for word in re.split("-{3,}", text):
        if syllables := sum(not _DEGREES.keys().isdisjoint(syllable) for syllable in word.split("--")):
            word_lengths.append(min(syllables, _MOST_SYLLABLES))
        flattened: set[int] = set()
        for sign in word.replace("-", ""):
            if sign in _DEGREES:
                notes.append(_note(len(notes), _DEGREES[sign], _DEGREES[sign] in flattened))
            elif sign in _FLATS:
                flattened.add(_FLATS[sign])
            elif sign.lower() in _FLATS:
                flattened.discard(_FLATS[sign.lower()])
            elif sign in "345":
                measures[len(notes)] = Measure(Fraction(len(notes)), None, sign != "3")
    bars = tuple(measure for start, measure in measures.items() if start < len(notes))
    voice = Voice("", tuple(notes), bars, signature=0, unmeasured=True, word_lengths=tuple(word_lengths))
    return Work(title, (voice,))


@lru_cache(maxsize=1 << 14)
def _note(place: int, degree: int, flat: bool) -> Note:
    pitch = Pitch(degree, -flat)
    return Note(Fraction(place), _ONE, pitch.midi, pitch)
