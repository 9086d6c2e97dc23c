"""Bars of a melody as MEI."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import groupby
from statistics import median_low

from scoreseek.melody.engraving.spelling import alteration_in_key, signature, spell
from scoreseek.melody.engraving.values import Group, Sign, beat_length, write_bar
from scoreseek.melody.model import Melody, Metre

_ACCIDENTALS = {-2: "ff", -1: "f", 0: "n", 1: "s", 2: "x"}
_LOWEST_TREBLE_PITCH = 59  # B3


def in_bass_clef(melody: Melody) -> bool:
    return bool(melody.notes) and median_low(note.pitch for note in melody.notes) < _LOWEST_TREBLE_PITCH


class Document:
    """MEI with one page for each range of bars. `signs` maps the id of each note head and rest to it."""

    def __init__(self, melody: Melody, pages: Sequence[range], bass: bool) -> None:
        self._melody = melody
        self._last_head: dict[int, str] = {}
        self.signs: dict[str, tuple[int, Sign]] = {}  # with the index of its bar
        sharps, first = signature(melody.key), pages[0].start
        clef = 'clef.shape="F" clef.line="4"' if bass else 'clef.shape="G" clef.line="2"'
        body = "<pb/>".join("".join(self._measure(index, index == first) for index in page) for page in pages)
        self.text = (
            '<mei xmlns="http://www.music-encoding.org/ns/mei" meiversion="5.0"><meiHead/><music><body><mdiv>'
            f'<score><scoreDef keysig="{abs(sharps)}{"s" if sharps > 0 else "f" if sharps else ""}" '
            f'{_metre(melody.bars[first].metre)}><staffGrp><staffDef n="1" lines="5" {clef}/></staffGrp>'
            f"</scoreDef><section><pb/>{body}</section></score></mdiv></body></music></mei>"
        )

    def _measure(self, index: int, opens: bool) -> str:
        bars = self._melody.bars
        metre = bars[index].metre
        change = "" if opens or metre == bars[index - 1].metre else f"<scoreDef {_metre(metre)}/>"
        self._ties: list[str] = []
        self._altered: dict[int, int] = {}
        groups = write_bar(self._melody, index)
        if all(sign.note is None for group in groups for sign in group.signs):
            layer = f'<mRest xml:id="{self._name(index, groups[0].signs[0])}"/>'
        else:
            layer = "".join(self._group(index, group) for group in groups)
        bar_line = "end" if index == len(bars) - 1 else "single"
        return (
            f'{change}<measure xml:id="bar{index}" right="{bar_line}">'
            f'<staff n="1"><layer n="1">{layer}</layer></staff>{"".join(self._ties)}</measure>'
        )

    def _group(self, index: int, group: Group) -> str:
        beat = beat_length(self._melody.bars[index].metre)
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
        duration = "breve" if sign.value.undotted == 8 else str(4 / sign.value.undotted)
        common = f'xml:id="{name}" dur="{duration}" dots="{sign.value.dots}"'
        if sign.note is None:
            return f"<rest {common}/>"

        key = self._melody.key
        pitch = spell(self._melody.notes[sign.note].pitch, key)
        accidental = ""
        if sign.note in self._last_head:
            self._ties.append(f'<tie startid="#{self._last_head[sign.note]}" endid="#{name}"/>')
        elif pitch.alteration != self._altered.get(pitch.step, alteration_in_key(pitch.letter, key)):
            self._altered[pitch.step] = pitch.alteration
            accidental = f' accid="{_ACCIDENTALS[pitch.alteration]}"'
        self._last_head[sign.note] = name
        return f'<note {common} pname="{pitch.letter.lower()}" oct="{max(pitch.octave, 0)}"{accidental}/>'


def _metre(metre: Metre) -> str:
    return f'meter.count="{metre.beats}" meter.unit="{metre.unit}"'


def _beams(signs: Sequence[Sign], beat: Fraction) -> Iterator[list[Sign]]:
    """Flagged notes of one beat stay together, and every other sign stands alone."""

    def beam(sign: Sign) -> int | Sign:
        return sign.start // beat if sign.note is not None and sign.value.undotted < 1 else sign

    return (list(members) for _, members in groupby(signs, beam))
