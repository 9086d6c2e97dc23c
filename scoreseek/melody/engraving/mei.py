"""Bars of a melody, or of all the voices of a work, as MEI."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from html import escape
from statistics import median_low

from scoreseek.melody.engraving.bars import drawn, drawn_bars
from scoreseek.melody.engraving.layer import Layer
from scoreseek.melody.engraving.spelling import signature_of
from scoreseek.melody.model import Melody
from scoreseek.notation.edition import modern_clef
from scoreseek.notation.work import Key, Metre, Work

_LOWEST_TREBLE_PITCH = 59  # B3
_CLEFS = {
    "treble": 'clef.shape="G" clef.line="2"',
    "tenor": 'clef.shape="G" clef.line="2" clef.dis="8" clef.dis.place="below"',
    "bass": 'clef.shape="F" clef.line="4"',
}


def in_bass_clef(melody: Melody) -> bool:
    return bool(melody.notes) and median_low(note.pitch for note in melody.notes) < _LOWEST_TREBLE_PITCH


class Document:
    """MEI with one page for each range of bars. `signs` maps the id of each note head and rest to it."""

    def __init__(self, melody: Melody, pages: Sequence[range], bass: bool) -> None:
        layer = Layer(melody)
        staff = f'<staffDef n="1" lines="5" {_CLEFS["bass" if bass else "treble"]}/>'
        opening = f'keysig="{key_signature(signature_of(melody))}"'
        self.text = _mei(melody, [layer], pages, opening, f"<staffGrp>{staff}</staffGrp>")
        self.signs = layer.signs  # with the index of its bar


class Ensemble:
    """A work whose voices have common bars, each voice as a melody."""

    def __init__(self, work: Work) -> None:
        self.work = work
        first = work.voices[0]
        *bars, last = drawn_bars(first, first.measures[-1].start, Fraction(0))
        self.bars = (*bars, replace(last, line="end"))
        self.melodies = [
            Melody("", it.notes, self.bars, Key(0), signature=it.signature or 0, unmeasured=it.unmeasured)
            for it in work.voices
        ]

    def pages(self, pages: Sequence[range]) -> tuple[str, list[Layer]]:
        """MEI with one page for each range of bars, and the layer that wrote each voice."""
        layers = self._layers()
        return _mei(self.melodies[0], layers, pages, "", self._staves(named=False)), layers

    def file(self) -> str:
        """All of it, with the title, the composer and the voices' names."""
        work, composer = self.work, escape(self.work.metadata.get("composer", ""))
        head = (
            f"<meiHead><fileDesc><titleStmt><title>{escape(work.title)}</title>"
            f"{composer and f'<composer>{composer}</composer>'}</titleStmt><pubStmt/></fileDesc>"
            "<encodingDesc><appInfo><application><name>scoreseek</name></application></appInfo></encodingDesc>"
            "</meiHead>"
        )
        whole, tempo = [range(len(self.bars))], f'midi.bpm="{work.tempo:g}"'
        text = _mei(self.melodies[0], self._layers(), whole, tempo, self._staves(named=True), head)
        return '<?xml version="1.0" encoding="UTF-8"?>\n' + text.replace("<measure ", "\n<measure ") + "\n"

    def _layers(self) -> list[Layer]:
        return [Layer(melody, f"voice{n}-", words=True) for n, melody in enumerate(self.melodies, 1)]

    def _staves(self, named: bool) -> str:
        staves = ""
        for n, (voice, name) in enumerate(zip(self.work.voices, self.work.voice_names, strict=True), 1):
            clef, signature = _CLEFS[modern_clef(voice)], key_signature(voice.signature or 0)
            label = f"<label>{escape(name)}</label>" * named
            staves += f'<staffDef n="{n}" lines="5" {clef} keysig="{signature}">{label}</staffDef>'
        bracket = ' symbol="bracket"' * (len(self.melodies) > 1)
        return f'<staffGrp{bracket} bar.thru="false">{staves}</staffGrp>'


def key_signature(sharps: int) -> str:
    return f"{abs(sharps)}{'s' if sharps > 0 else 'f' if sharps else ''}"


def _mei(
    barring: Melody,
    layers: Sequence[Layer],
    pages: Sequence[range],
    opening: str,
    staves: str,
    head: str = "",
) -> str:
    """A file with a `head` leaves its page breaks to the program that opens it."""
    first = pages[0].start

    def measure(index: int) -> str:
        bar = drawn(barring, index)
        changes = index != first and bar.time_signature != drawn(barring, index - 1).time_signature
        change = f"<scoreDef {_metre(bar.time_signature)}/>" if changes and bar.time_signature else ""
        irregular = not bar.time_signature or bar.time_signature.length != bar.metre.length
        counted = f' n="{index + 1}"' + ' metcon="false"' * irregular if head else ""
        written = [layer.bar(index) for layer in layers]
        content = "".join(f'<staff n="{n}">{layer}</staff>' for n, (layer, _) in enumerate(written, 1))
        ties = "".join(ties for _, ties in written)
        return f'{change}<measure xml:id="bar{index}"{counted} right="{bar.line}">{content}{ties}</measure>'

    body = "".join("<pb/>" * (not head) + "".join(map(measure, page)) for page in pages)
    return (
        f'<mei xmlns="http://www.music-encoding.org/ns/mei" meiversion="5.0">{head or "<meiHead/>"}'
        f"<music><body><mdiv><score><scoreDef {opening} {_metre(drawn(barring, first).time_signature)}>"
        f"{staves}</scoreDef><section>{body}</section></score></mdiv></body></music></mei>"
    )


def _metre(metre: Metre | None) -> str:
    return f'meter.count="{metre.beats}" meter.unit="{metre.unit}"' if metre else ""
