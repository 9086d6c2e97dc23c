"""A work's score broken into systems, each engraved when it is asked for. Lengths are in staff spaces."""

from bisect import bisect_right
from dataclasses import dataclass
from itertools import pairwise
from xml.etree import ElementTree

from scoreseek.engine.works.scores import WorkScore
from scoreseek.engine.works.shapes import original_mei, symbol_id
from scoreseek.melody.engraving.mei import Ensemble
from scoreseek.melody.engraving.pictures import SPACING_POWER, SVG, numbers, picture_of

_QUARTER_ROOM, _LEAST_ROOM, _LETTER_ROOM = 2.3, 2.0, 1.05
_BAR_LINE_ROOM, _METRE_ROOM, _CLEF_ROOM = 1.6, 3, 5.5
_STAFF_PITCH, _WORDS_ROOM = 9.5, 2  # from the top line of one staff to that of the next


@dataclass(frozen=True)
class Glyph:
    """A note head, a rest or a sign in a system's picture."""

    element: str  # its id in the SVG
    voice: int  # its index among the score's voices
    symbol: int  # the index of the symbol that it stands for; a tied note has several glyphs


@dataclass(frozen=True)
class ScoreSystem:
    """`svg` is drawn in `currentColor`. Places are measured from the picture's corner."""

    svg: str
    size: tuple[float, float]
    tops: tuple[float, ...]  # of the staves
    glyphs: tuple[Glyph, ...]


class Engraving:
    """In the original note shapes, the work's reduction and transposition do not apply."""

    def __init__(self, score: WorkScore, *, original: bool = False) -> None:
        self.score, self.original = score, original
        self._ensemble = Ensemble(score.edition)
        self._starts = [bar.start * score.work.reduction for bar in self._ensemble.bars]
        self._starts.append(self._ensemble.bars[-1].end * score.work.reduction)
        self._widths = self._natural_widths()
        sung = any(note.syllable for voice in score.voices for note in voice.music.notes)
        self._pitch = _STAFF_PITCH + _WORDS_ROOM * sung
        self.system_height = len(score.voices) * self._pitch + 3

    def break_lines(self, width: float, indent: float = 0) -> list[range]:
        """The bars of each system, counted from 0. The first system is shorter by `indent`."""
        lines = [self.line_from(0, width - indent)]
        while lines[-1].stop < len(self._widths):
            lines.append(self.line_from(lines[-1].stop, width))
        return lines

    def line_from(self, bar: int, width: float) -> range:
        """As many bars as fit, and at least one."""
        stop = bar + 1
        while stop < len(self._widths) and self.width_of(range(bar, stop + 1)) <= width:
            stop += 1
        return range(bar, stop)

    def width_of(self, bars: range) -> float:
        signature = max(abs(voice.signature or 0) for voice in self.score.edition.voices)
        return _CLEF_ROOM + 1.1 * signature + sum(self._widths[bars.start : bars.stop])

    def bar_of(self, voice: int, symbol: int) -> int:
        own = self.score.voices[voice]
        onset = own.symbols.events[own.note_of(symbol)].onset
        return min(bisect_right(self._starts, onset), len(self._widths)) - 1

    def bar_label(self, bar: int) -> str:
        """Its number. Chant has no bars to count."""
        return str(bar + 1) if self._ensemble.bars[bar].time_signature else ""

    def bar_start(self, bar: int) -> float:
        """In quarter notes, with a minim as a half note."""
        return float(self._starts[bar])

    def engrave(self, bars: range, width: float) -> ScoreSystem:
        mei, page, glyphs = self._shapes(bars) if self.original else self._modern(bars)
        picture = picture_of(mei, page, width, spacingLinear=0.25, spacingStaff=round(2 * (self._pitch - 4)))
        groups = {group.get("id"): group for group in picture.iter(f"{SVG}g")}
        drawn = [glyph for glyph in glyphs if glyph.element in groups]
        for glyph in drawn:  # a note's own group takes in its stem and its syllable
            if (head := groups[glyph.element].find("*[@class='notehead']")) is not None:
                head.set("id", groups[glyph.element].attrib.pop("id"))
        staves = next(picture.iterfind(".//*[@class='staff']/..")).iterfind("*[@class='staff']")
        _, _, across, down = numbers(picture, ".", "viewBox")
        tops = tuple(numbers(staff, f"{SVG}path", "d")[1] for staff in staves)
        return ScoreSystem(
            ElementTree.tostring(picture, encoding="unicode"), (across, down), tops, tuple(drawn)
        )

    def _modern(self, bars: range) -> tuple[str, int, list[Glyph]]:
        # The neighbouring bars go on pages of their own, so that ties and metres carry over the line breaks.
        before = range(max(bars.start - 1, 0), bars.start)
        after = range(bars.stop, min(bars.stop + 1, len(self._widths)))
        mei, layers = self._ensemble.pages([page for page in (before, bars, after) if page])
        glyphs = []
        for at, (layer, voice) in enumerate(zip(layers, self.score.voices, strict=True)):
            timed = [(event.onset, index) for index, event in enumerate(voice.symbols.events) if event.length]
            for name, (bar, sign) in layer.signs.items():
                time = self._starts[bar] + sign.start * self.score.work.reduction
                under_way = max(bisect_right(timed, time, key=lambda entry: entry[0]) - 1, 0)
                glyphs.append(Glyph(name, at, timed[under_way][1]))
        return mei, 2 if before else 1, glyphs

    def _shapes(self, bars: range) -> tuple[str, int, list[Glyph]]:
        voices = self.score.voices
        glyphs = [
            Glyph(symbol_id(at, index), at, index)
            for at, voice in enumerate(voices)
            for index in range(len(voice.symbols.events))
        ]
        return original_mei(voices, self._starts[bars.start], self._starts[bars.stop]), 1, glyphs

    def _natural_widths(self) -> list[float]:
        """An estimate, since engraving every bar to learn its width would be slow."""
        letters = dict.fromkeys(map(float, self._starts), 0)  # of the longest syllable at each onset
        for note in (note for voice in self.score.voices for note in voice.music.notes):
            letters[float(note.onset)] = max(letters.get(float(note.onset), 0), len(note.syllable))
        bars, starts = self._ensemble.bars, [*map(float, self._starts)]
        metres = [None, *(bar.time_signature for bar in bars)]
        widths = [_BAR_LINE_ROOM * (not self.original) + _METRE_ROOM * (a != b) for a, b in pairwise(metres)]
        for time, following in pairwise(sorted(letters)):
            room = _QUARTER_ROOM * (following - time) ** SPACING_POWER
            widths[bisect_right(starts, time) - 1] += max(room, _LEAST_ROOM, _LETTER_ROOM * letters[time])
        return widths
