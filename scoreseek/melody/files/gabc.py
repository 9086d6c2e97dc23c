"""gabc, the source text of Gregorio's chant scores: a header, then syllables with their notes in brackets."""

import re
from dataclasses import replace
from fractions import Fraction

from scoreseek.errors import InputError
from scoreseek.notation.pitch import Pitch
from scoreseek.notation.work import MAX_NOTES, Measure, Note, Voice, Work, check_size
from scoreseek.text import one_line

_HEADER_END = re.compile(r"^%%\s*$", re.MULTILINE)
_FIELD = re.compile(r"^([\w-]+):(.*?);+[ \t\r]*$", re.MULTILINE | re.DOTALL)
_NAMES = {"office-part": "genre", "transcriber": "transcription"}
_UNSUNG = re.compile(r"<(v|alt)>[^<]*</\1>|<[^<>]*>|[{}*†+$~]")
_LETTERS = {"ae": "æ", "'ae": "ǽ", "'æ": "ǽ", "oe": "œ", "'oe": "œ", "'œ": "œ"}
_SIGN = re.compile(
    r"(?P<clef>[cf])(?P<flat>b?)(?P<line>[1-5])|(?P<bar>::|[:;])"
    r"|(?P<place>[a-npA-NP])(?:(?P<accidental>[xyXY#])|(?P<custos>\+)|(?P<marks>[vVs~<>._'\d]*))"
)
_PLACES = "abcdefghijklmnp"  # d is the lowest line
_CLEFS = {"c": Pitch.of("C", 5).degree, "f": Pitch.of("F", 4).degree}  # in the octave of Volpiano
_B = Pitch.of("B", 0).degree
_ALTERATIONS = {"x": -1, "y": 0, "#": 1}


def read_gabc(text: str) -> Work:
    """Every note is a quarter note. An accidental lasts to the end of its word, or to a bar line.

    >>> work = read_gabc("name: Amen;\\n%%\\n(c4) A(dixi)men.(hvv) (::)")
    >>> [str(note.spelling) for note in work.voices[0].notes]
    ['D4', 'B♭4', 'A4', 'A4']
    """
    *header, body = _HEADER_END.split(text)
    fields = {_NAMES.get(name, name): one_line(value) for name, value in _FIELD.findall("".join(header))}
    chant = _Chant()
    *syllables, _ = re.sub(r"%.*|<v>[^<]*</v>|\[[^\[\]]*\]", "", body).split(")")
    for syllable in syllables:
        words, _, signs = syllable.rpartition("(")
        chant.read(words, "".join(signs.split("|")[::2]))  # between the strokes stand neumes of St Gall
    measures = tuple(measure for start, measure in chant.measures.items() if start < len(chant.notes))
    voice = Voice("", tuple(chant.notes), measures, signature=0, unmeasured=True)
    return Work(fields.pop("name", ""), (voice,), metadata={name: it for name, it in fields.items() if it})


class _Chant:
    def __init__(self) -> None:
        self.notes: list[Note] = []
        self.measures = {0: Measure(Fraction(0), None)}
        self._lowest: int | None = None  # the degree of the place "a"
        self._flat_clef = False
        self._altered: dict[int, int] = {}
        self._in_word: int | None = None  # the note that has the last syllable, while its word may go on

    def read(self, words: str, signs: str) -> None:
        if re.search(r"\s", words):
            self._altered, self._in_word = {}, None
        first = len(self.notes)
        for sign in _SIGN.finditer(signs):
            self._take(sign)
        spelled = re.sub(r"<sp>([^<]*)</sp>", lambda special: _LETTERS.get(special[1], ""), words)
        if (syllable := one_line(_UNSUNG.sub("", spelled))) and first < len(self.notes):
            if self._in_word is not None:
                before = self.notes[self._in_word]
                self.notes[self._in_word] = replace(before, syllable=f"{before.syllable}-")
            self.notes[first], self._in_word = replace(self.notes[first], syllable=syllable), first

    def _take(self, sign: re.Match[str]) -> None:
        if sign["clef"]:
            self._lowest = _CLEFS[sign["clef"]] - 1 - 2 * int(sign["line"])
            self._flat_clef = bool(sign["flat"])
        elif sign["bar"]:
            self.measures[len(self.notes)] = Measure(Fraction(len(self.notes)), None, sign["bar"] == "::")
            self._altered = {}
        elif self._lowest is None:
            raise InputError("it has notes before any clef, such as (c4)")
        elif not sign["custos"]:
            degree = self._lowest + _PLACES.index(sign["place"].lower())
            if sign["accidental"]:
                self._altered[degree] = _ALTERATIONS[sign["accidental"].lower()]
                return
            pitch = Pitch(degree, self._altered.get(degree, -(self._flat_clef and degree % 7 == _B)))
            repeats = sum(mark in "vVs" for mark in sign["marks"][: MAX_NOTES + 1])  # as in a tristropha
            for _ in range(max(repeats, 1)):
                self.notes.append(Note(Fraction(len(self.notes)), Fraction(1), pitch.midi, pitch))
            check_size(len(self.notes), 0)
