"""Bars of a melody as MEI."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import groupby
from statistics import median_low

from scoreseek.melody.engraving.bars import drawn
from scoreseek.melody.engraving.spelling import signature_of, spelling_of
from scoreseek.melody.engraving.values import Group, Sign, beat_length, write_bar
from scoreseek.melody.model import Melody
from scoreseek.notation.pitch import signature_alterations
from scoreseek.notation.work import Metre

_ACCIDENTALS = {-2: "ff", -1: "f", 0: "n", 1: "s", 2: "x"}
_LONG_VALUES = {Fraction(8): "breve", Fraction(16): "long"}
_LOWEST_TREBLE_PITCH = 59  # B3


def in_bass_clef(melody: Melody) -> bool:
    return bool(melody.notes) and median_low(note.pitch for note in melody.notes) < _LOWEST_TREBLE_PITCH


class Document:
    """MEI with one page for each range of bars. `signs` maps the id of each note head and rest to it."""

    def __init__(self, melody: Melody, pages: Sequence[range], bass: bool) -> None:
        self._melody = melody
        self._last_head: dict[int, str] = {}
        self.signs: dict[str, tuple[int, Sign]] = {}  # with the index of its bar
        sharps, first = signature_of(melody), pages[0].start
        self._signature = signature_alterations(sharps)
        self._altered: dict[int, int] = {}  # by degree, since the last bar line
        metre = _metre(drawn(melody, first).time_signature)
        clef = 'clef.shape="F" clef.line="4"' if bass else 'clef.shape="G" clef.line="2"'
        body = "<pb/>".join("".join(self._measure(index, index == first) for index in page) for page in pages)
        self.text = (
            '<mei xmlns="http://www.music-encoding.org/ns/mei" meiversion="5.0"><meiHead/><music><body><mdiv>'
            f'<score><scoreDef keysig="{abs(sharps)}{"s" if sharps > 0 else "f" if sharps else ""}" '
            f'{metre}><staffGrp><staffDef n="1" lines="5" {clef}/></staffGrp>'
            f"</scoreDef><section><pb/>{body}</section></score></mdiv></body></music></mei>"
        )

    def _measure(self, index: int, opens: bool) -> str:
        bar = drawn(self._melody, index)
        changes = not opens and bar.time_signature != drawn(self._melody, index - 1).time_signature
        change = f"<scoreDef {_metre(bar.time_signature)}/>" if changes and bar.time_signature else ""
        self._ties: list[str] = []
        groups = write_bar(self._melody, index)
        is_whole = bar.time_signature and bar.time_signature.length == bar.metre.length
        if is_whole and all(sign.note is None for group in groups for sign in group.signs):
            layer = f'<mRest xml:id="{self._name(index, groups[0].signs[0])}"/>'
        else:
            layer = "".join(self._group(index, group) for group in groups)
        if bar.line != "invis":
            self._altered = {}
        return (
            f'{change}<measure xml:id="bar{index}" right="{bar.line}">'
            f'<staff n="1"><layer n="1">{layer}</layer></staff>{"".join(self._ties)}</measure>'
        )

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
        name = f"sign{len(self.signs)}"
        self.signs[name] = index, sign
        return name

    def _sign(self, index: int, sign: Sign) -> str:
        name = self._name(index, sign)
        duration = _LONG_VALUES.get(sign.value.undotted) or str(4 / sign.value.undotted)
        common = f'xml:id="{name}" dur="{duration}" dots="{sign.value.dots}"'
        if sign.note is None:
            return f"<rest {common}/>"

        pitch = spelling_of(self._melody.notes[sign.note], self._melody.key)
        usual = self._signature[pitch.letter]
        # Without bars an accidental has no limit that a reader could see, so each altered note has its own.
        restated = pitch.alteration != usual and not drawn(self._melody, index).time_signature
        marks = ' stem.visible="false"' if self._melody.unmeasured and sign.value.undotted == 1 else ""
        if sign.note in self._last_head:
            self._ties.append(f'<tie startid="#{self._last_head[sign.note]}" endid="#{name}"/>')
        elif restated or pitch.alteration != self._altered.get(pitch.degree, usual):
            self._altered[pitch.degree] = pitch.alteration
            marks += f' accid="{_ACCIDENTALS[pitch.alteration]}"'
        self._last_head[sign.note] = name
        return f'<note {common} pname="{pitch.letter.lower()}" oct="{max(pitch.octave, 0)}"{marks}/>'


def _metre(metre: Metre | None) -> str:
    return f'meter.count="{metre.beats}" meter.unit="{metre.unit}"' if metre else ""


def _beams(signs: Sequence[Sign], beat: Fraction) -> Iterator[list[Sign]]:
    """Flagged notes of one beat stay together, and every other sign stands alone."""

    def beam(sign: Sign) -> int | Sign:
        return sign.start // beat if sign.note is not None and sign.value.undotted < 1 else sign

    return (list(members) for _, members in groupby(signs, beam))
