"""One voice's notes and rests as MEI, bar by bar."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from html import escape
from itertools import groupby

from scoreseek.melody.engraving.bars import drawn
from scoreseek.melody.engraving.spelling import signature_of, spelling_of
from scoreseek.melody.engraving.values import Group, Sign, beat_length, write_bar
from scoreseek.melody.model import Melody
from scoreseek.notation.pitch import Pitch, signature_alterations

ACCIDENTALS = {-2: "ff", -1: "f", 0: "n", 1: "s", 2: "x"}
_SOUNDING = ACCIDENTALS | {2: "ss"}
_LONG_VALUES = {Fraction(8): "breve", Fraction(16): "long"}


class Layer:
    """Ask for the bars in order. `signs` maps the id of each note head and rest to its bar and to it."""

    def __init__(self, melody: Melody, prefix: str = "sign", *, words: bool = False) -> None:
        self.signs: dict[str, tuple[int, Sign]] = {}
        self._melody, self._prefix, self._words = melody, prefix, words
        self._last_head: dict[int, str] = {}
        self._signature = signature_alterations(signature_of(melody))
        self._altered: dict[int, int] = {}  # by degree, since the last bar line
        self._ties: list[str] = []
        self._in_word = False

    def bar(self, index: int) -> tuple[str, str]:
        """The layer, and the ties that end in it."""
        bar, groups, self._ties = drawn(self._melody, index), write_bar(self._melody, index), []
        is_whole = bar.time_signature and bar.time_signature.length == bar.metre.length
        if is_whole and all(sign.note is None for group in groups for sign in group.signs):
            layer = f'<mRest xml:id="{self._name(index, groups[0].signs[0])}"/>'
        else:
            layer = "".join(self._group(index, group) for group in groups)
        if bar.line != "invis":
            self._altered = {}
        return f'<layer n="1">{layer}</layer>', "".join(self._ties)

    def _group(self, index: int, group: Group) -> str:
        beat = beat_length(drawn(self._melody, index).time_signature)
        content = ""
        for signs in _beams(group.signs, beat):
            written = "".join(self._sign(index, sign) for sign in signs)
            content += f"<beam>{written}</beam>" if len(signs) > 1 else written
        if group.count == 1:
            return content
        return f'<tuplet num="{group.count}" numbase="{group.in_time_of}">{content}</tuplet>'

    def _name(self, index: int, sign: Sign) -> str:
        name = f"{self._prefix}{len(self.signs)}"
        self.signs[name] = index, sign
        return name

    def _sign(self, index: int, sign: Sign) -> str:
        name = self._name(index, sign)
        duration = _LONG_VALUES.get(sign.value.undotted) or str(4 / sign.value.undotted)
        common = f'xml:id="{name}" dur="{duration}" dots="{sign.value.dots}"'
        if sign.note is None:
            return f"<rest {common}/>"

        note = self._melody.notes[sign.note]
        pitch = spelling_of(note, self._melody.key)
        usual = self._signature[pitch.letter]
        # Without bars an accidental has no limit that a reader could see, so each altered note has its own.
        restated = pitch.alteration != usual and not drawn(self._melody, index).time_signature
        marks = ' stem.visible="false"' if self._melody.unmeasured and sign.value.undotted == 1 else ""
        inside, shown = "", False
        if sign.note in self._last_head:
            self._ties.append(f'<tie startid="#{self._last_head[sign.note]}" endid="#{name}"/>')
        else:
            inside = editorial(pitch.alteration) if note.editorial else ""
            shown = not inside and (restated or pitch.alteration != self._altered.get(pitch.degree, usual))
            inside += self._verse(note.syllable)
        if shown:
            self._altered[pitch.degree] = pitch.alteration
            marks += f' accid="{ACCIDENTALS[pitch.alteration]}"'
        elif pitch.alteration and "<accid" not in inside:
            marks += f' accid.ges="{_SOUNDING[pitch.alteration]}"'
        self._last_head[sign.note] = name
        return f"<note {common} {named(pitch)}{marks}>{inside}</note>"

    def _verse(self, syllable: str) -> str:
        if not (self._words and syllable):
            return ""
        written, self._in_word = verse(syllable, self._in_word), syllable.endswith("-")
        return written


def named(pitch: Pitch) -> str:
    return f'pname="{pitch.letter.lower()}" oct="{max(pitch.octave, 0)}"'


def editorial(alteration: int) -> str:
    """An accidental above its note."""
    return f'<accid accid="{ACCIDENTALS[alteration]}" func="edit"/>'


def verse(syllable: str, in_word: bool) -> str:
    """`in_word` says whether the syllable before ended in a hyphen."""
    goes_on = syllable.endswith("-")
    place = f' wordpos="{"m" if in_word else "i"}" con="d"' if goes_on else ' wordpos="t"' * in_word
    return f'<verse n="1"><syl{place}>{escape(syllable.removesuffix("-"))}</syl></verse>'


def _beams(signs: Sequence[Sign], beat: Fraction) -> Iterator[list[Sign]]:
    """Flagged notes of one beat stay together, and every other sign stands alone."""

    def beam(sign: Sign) -> int | Sign:
        return sign.start // beat if sign.note is not None and sign.value.undotted < 1 else sign

    return (list(members) for _, members in groupby(signs, beam))
